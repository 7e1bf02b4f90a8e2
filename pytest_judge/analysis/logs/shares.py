"""Shares with their intervals, and how far a weighted sum of several can be off."""

import math
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

lazy from scipy import stats

from pytest_judge.analysis.statistics import ALPHA, lower_bound

EACH_SIDE = ALPHA / 2


@dataclass(frozen=True)
class Share:
    estimate: float
    lower: float
    upper: float


def binomial_share(share: float, n: float) -> Share:
    """Clopper-Pearson, for a sample that is worth `n` independent rows."""
    count = share * n
    return Share(share, lower_bound(count, n, EACH_SIDE), 1 - lower_bound(n - count, n, EACH_SIDE))


def least_count(found: int, drawn: int, among: int, risk: float) -> int:
    """The exact bound under the number of such rows `among` all, if `found` were in a draw."""
    return bisect_right(
        range(among + 1), risk, key=lambda n: float(stats.hypergeom.sf(found - 1, among, n, drawn))
    )


def weighted_sum(terms: Iterable[tuple[float, Share]]) -> Share:
    """Of independent shares. Their margins add in squares, on each side (the MOVER method)."""
    total, below, above = 0.0, [], []
    for weight, share in terms:
        total += weight * share.estimate
        least, most = sorted(weight * (end - share.estimate) for end in (share.lower, share.upper))
        below.append(least)
        above.append(most)
    return Share(total, total - math.hypot(*below), total + math.hypot(*above))
