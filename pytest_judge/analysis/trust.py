"""Whether a judge's PASS can be trusted, from its share right in each direction."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from pytest_judge.analysis.grouping import ItemScore
from pytest_judge.analysis.statistics import ALPHA, effective_size, lower_bound, upper_bound
from pytest_judge.records import Label

Trust = Literal["trusted", "not trusted", "undecided"]

INVERTED = "is inverted"

_MOST_TEXTS = 1_000_000  # a share that needs more to settle is as good as at the target
_NEARLY_ALL = 0.8


@dataclass(frozen=True)
class Direction:
    """The wrong texts and how many were caught, or the right texts and how many were accepted."""

    hits: int
    errors: int  # the opposite verdict; the remaining texts got none
    texts: int
    effective_texts: float  # fewer than `texts` where some share a reference

    @property
    def share(self) -> float:
        return self.hits / self.texts if self.texts else 0.0

    @property
    def bounds(self) -> tuple[float, float]:
        return self.bounds_at(self.effective_texts)

    def bounds_at(self, size: float, among: int = 1) -> tuple[float, float]:
        """The lower bound pays for a pick `among` rows. To reject them all takes no pick."""
        hits = self.share * size
        return lower_bound(hits, size, ALPHA / among), upper_bound(hits, size)


def direction(items: Iterable[ItemScore], label: Label) -> Direction:
    own = [item for item in items if item.label == label]
    sizes = Counter(item.group for item in own).values()
    hits = sum(item.score == 1 for item in own)
    errors = sum(item.score == 0 and item.verdict is not None for item in own)
    return Direction(hits, errors, len(own), effective_size(sizes))


def trust(caught: Direction, accepted: Direction, target: float, among: int = 1) -> Trust:
    bounds = (each.bounds_at(each.effective_texts, among) for each in (caught, accepted))
    lower, upper = zip(*bounds, strict=True)
    if min(lower) >= target:
        return "trusted"
    return "not trusted" if min(upper) < target else "undecided"


def shortfall(caught: Direction, accepted: Direction, target: float) -> str:
    """In plain words, how a judge that is not trusted falls short."""
    short = [each for each in (caught, accepted) if each.bounds[1] < target]
    if 2 * sum(each.errors for each in short) < sum(each.texts - each.hits for each in short):
        return "often gives no verdict"
    if caught.texts and accepted.texts:
        if all(each.bounds[1] < 0.5 < each.errors / each.texts for each in (caught, accepted)):
            return INVERTED
        if min(caught.errors / caught.texts, accepted.share) >= _NEARLY_ALL:
            return "passes nearly everything"
        if min(caught.share, accepted.errors / accepted.texts) >= _NEARLY_ALL:
            return "fails nearly everything"
    if len(short) == 2:
        return "errs both ways"
    return "misses wrong texts" if short[0] is caught else "rejects right texts"


def items_to_settle(
    caught: Direction, accepted: Direction, target: float, among: int
) -> int | None:
    """The items in all that would decide an undecided row, if both shares held."""
    both = caught, accepted
    if not all(each.texts for each in both):
        return None
    # One direction under the target rejects a judge; it takes both to trust one.
    under = [_growth(each, target, among) for each in both if each.share < target]
    growth = min(under) if under else max(_growth(each, target, among) for each in both)
    if math.isinf(growth):
        return None
    return sum(math.ceil(round(growth * each.texts, 6)) for each in both)


def _growth(seen: Direction, target: float, among: int) -> float:
    """How many times its texts a direction needs for its bounds to clear the target."""

    def settles(size: int) -> bool:
        lower, upper = seen.bounds_at(size, among)
        return lower >= target or upper < target

    size = bisect_left(range(_MOST_TEXTS), True, key=settles)
    return size / seen.effective_texts if size < _MOST_TEXTS else math.inf
