"""Exact tests and bounds, on scipy.special because scipy.stats takes a second to import.

Counts may be fractional, so that a share can be bounded at its effective sample size.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import special
lazy from scipy import stats

ALPHA = 0.05
# Dropping smaller probabilities keeps a convolution narrow, and clear of slow subnormal floats.
_NEGLIGIBLE = 1e-100


def lower_bound(successes: float, n: float, alpha: float = ALPHA) -> float:
    """The one-sided Clopper-Pearson bound under a share."""
    if successes <= 0:
        return 0.0
    return float(special.betaincinv(successes, n - successes + 1, alpha))


def upper_bound(successes: float, n: float) -> float:
    """The one-sided 95% Clopper-Pearson bound over a share."""
    return 1 - lower_bound(n - successes, n)


def binomial_test(successes: float, n: float, chance: float) -> float:
    """One-sided: the probability of at least this many successes by chance."""
    if successes <= 0:
        return 1.0
    return float(special.betainc(successes, n - successes + 1, chance))


def sign_test(better: int, worse: int) -> float:
    """Two-sided: the probability of a split at least this uneven, either way."""
    return min(1.0, 2 * binomial_test(max(better, worse), better + worse, 0.5))


def fisher_tests(counts: Sequence[tuple[int, int, int, int]]) -> list[float]:
    """One-sided: for each (hits, of, other hits, of), the probability of so few hits by chance."""
    if not counts:
        return []
    hits, size, other_hits, other_size = np.array(counts).T
    found = stats.hypergeom.cdf(hits, size + other_size, hits + other_hits, size)
    return [float(p) for p in np.where(size * other_size > 0, found, 1.0)]


def pick_test(right: int, picks: Sequence[Sequence[int]]) -> float:
    """One-sided: the probability of at least `right` right picks for a judge with no skill.

    `picks` holds, for each item, how often each of its options was picked. With no skill, any of
    them is as likely to be the right one, so an item is one draw however many runs it had.
    """
    least, probabilities = _total(picks)
    return min(1.0, float(probabilities[max(0, right - least) :].sum()))


def _total(draws: Sequence[Sequence[int]]) -> tuple[int, NDArray[np.float64]]:
    """The distribution of the sum of one value from each draw, and the sum that it starts at."""
    if len(draws) == 1:
        return 0, np.bincount(draws[0]) / len(draws[0])
    half = len(draws) // 2
    (left_least, left), (right_least, right) = _total(draws[:half]), _total(draws[half:])
    joint = np.convolve(left, right)
    kept = np.flatnonzero(joint > _NEGLIGIBLE)
    return left_least + right_least + int(kept[0]), joint[kept[0] : kept[-1] + 1]


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values corrected for their number, in the order given."""
    corrected = [1.0] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        corrected[index] = min(1.0, highest)
    return corrected


def auc(higher: Collection[float], lower: Collection[float]) -> float | None:
    """How often a value of `higher` exceeds one of `lower`; a tie is half. None without both."""
    if not len(higher) or not len(lower):
        return None
    ordered = sorted(lower)
    halves = sum(bisect_left(ordered, value) + bisect_right(ordered, value) for value in higher)
    return halves / (2 * len(higher) * len(lower))


def effective_size(group_sizes: Collection[int]) -> float:
    """Kish's sample size, for groups whose members may all stand or fall together."""
    return sum(group_sizes) ** 2 / sum(size**2 for size in group_sizes) if group_sizes else 0.0
