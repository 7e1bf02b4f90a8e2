"""The one rule by which scores become verdicts, in a checker and in every simulation of one.

A vote is 1 for PASS, -1 for FAIL and 0 for UNSURE. The last axis of an array is the items.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pytest_judge.records import FAIL, PASS, UNSURE

type Votes = NDArray[np.int8]

VERDICTS = frozendict({1: PASS, -1: FAIL, 0: UNSURE})
VOTES = frozendict({"pass": 1, "fail": -1, None: 0})


def by_band(scores: ArrayLike, low: ArrayLike, high: ArrayLike) -> Votes:
    """PASS above the band, and FAIL below it. NaN is neither."""
    return np.subtract(np.greater(scores, high), np.less(scores, low), dtype=np.int8)


def by_count(cast: ArrayLike, to_pass: int | None, to_fail: int | None) -> Votes:
    """The votes of a panel, whose members are the first axis. None is never reached."""
    passes = np.greater(cast, 0).sum(0) >= (to_pass or np.inf)
    fails = np.less(cast, 0).sum(0) >= (to_fail or np.inf)
    return np.subtract(passes, fails, dtype=np.int8)


def in_turn(earlier: Votes, later: Votes) -> Votes:
    """What an earlier stage is unsure of, a later one decides."""
    return np.where(earlier == 0, later, earlier)
