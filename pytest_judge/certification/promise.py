"""What a certificate promises, and the evidence that it takes.

Evidence is a likelihood ratio, averaged over several alternatives. While a rate is at or over its
limit, the evidence that it is under reaches 20 at most one time in 20, however often one looks
(Ville's inequality). So the test may stop whenever it likes. A checker must clear all four limits,
and for that reason they need no correction for being four.
"""

import bisect
import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pytest_judge.records import UNSURE, Label

CONFIDENCE = 0.95
MOST_UNSURE = 0.5
LABELS: tuple[Label, Label] = ("pass", "fail")

_ENOUGH = -math.log(1 - CONFIDENCE)
# The alternatives: shares of the limit, and shares of the way from the limit to 1.
_BELOW = (0.05, 0.2, 0.35, 0.5, 0.65, 0.8)
_ABOVE = (0.05, 0.1, 0.2, 0.4)
_MOST_ITEMS = 1_000_000


@dataclass(frozen=True)
class Tally:
    """What a checker did with the right texts, or with the wrong ones."""

    texts: int = 0
    unsure: int = 0
    errors: int = 0

    @property
    def decided(self) -> int:
        return self.texts - self.unsure

    def plus(self, verdicts: Iterable[str], label: Label) -> Tally:
        given = list(verdicts)
        unsure = given.count(UNSURE)
        errors = len(given) - unsure - given.count(label.upper())
        return Tally(self.texts + len(given), self.unsure + unsure, self.errors + errors)


def is_under(count: float, of: float, limit: float) -> bool:
    """Whether `count` in `of` proves that the rate is under `limit`."""
    return _is_enough([log_ratio(count, of, limit * share, limit) for share in _BELOW])


def is_over(count: float, of: float, limit: float) -> bool:
    return _is_enough([log_ratio(count, of, limit + (1 - limit) * way, limit) for way in _ABOVE])


def _is_enough(log_ratios: list[float]) -> bool:
    return bool(np.logaddexp.reduce(log_ratios) - math.log(len(log_ratios)) >= _ENOUGH)


def log_ratio(count: float, of: float, rate: float, other: float) -> float:
    """How much likelier the count is at `rate` than at `other`."""
    return count * math.log(rate / other) + (of - count) * math.log((1 - rate) / (1 - other))


def proven_bound(count: int, of: int) -> float:
    """The lowest limit that the count proves, rounded up. It holds at any stopping time."""
    steps = 10_000
    limits = range(1, steps)
    return (bisect.bisect(limits, False, key=lambda n: is_under(count, of, n / steps)) + 1) / steps


def is_kept(tally: Tally, tolerance: float) -> bool:
    return is_under(tally.errors, tally.decided, tolerance) and is_under(
        tally.unsure, tally.texts, MOST_UNSURE
    )


def is_broken(tally: Tally, tolerance: float) -> bool:
    return is_over(tally.errors, tally.decided, tolerance) or is_over(
        tally.unsure, tally.texts, MOST_UNSURE
    )


def texts_needed(tally: Tally, tolerance: float) -> int | None:
    """How many texts in all would prove the promise at the rates seen. None if none would."""
    unsure, errors = (count / max(tally.texts, 1) for count in (tally.unsure, tally.errors))

    def proves(texts: int) -> bool:
        return is_under(errors * texts, (1 - unsure) * texts, tolerance) and is_under(
            unsure * texts, texts, MOST_UNSURE
        )

    needed = bisect.bisect(range(_MOST_ITEMS), False, key=proves)
    return needed if needed < _MOST_ITEMS else None
