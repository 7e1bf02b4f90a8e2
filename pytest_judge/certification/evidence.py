"""Evidence that a share of rows is under a limit, from units that are independent of each other.

A unit is the rows that may stand or fall together, such as those on one reference. We bet, unit by
unit, that its rows will do better than the limit, and stake no more than the largest unit could
lose. While the share of rows is at or over the limit, the bets are at best fair, so the wealth
reaches 20 at most one time in 20, however often one looks (Ville's inequality). With units of one
row, the wealth is a likelihood ratio.
"""

import bisect
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from pytest_judge.analysis.statistics import binomial_test
from pytest_judge.deciding.certificate import CONFIDENCE, Tally
from pytest_judge.records import Label

RISK = 1 - CONFIDENCE
LABELS: tuple[Label, Label] = ("pass", "fail")

# Shares of the wealth that the worst unit would lose. The wealth is split evenly among them.
_STAKES_ON_UNDER = (0.95, 0.8, 0.65, 0.5, 0.35, 0.2)
_STAKES_ON_OVER = (0.05, 0.1, 0.2, 0.4)
_STEPS = 10_000


@dataclass(frozen=True)
class Rate:
    units: Mapping[tuple[int, int], float]  # how many units showed (count, of)
    largest: int = 1  # the most rows that a unit can have

    @classmethod
    def of_rows(cls, count: float, of: float, largest: int = 1) -> Self:
        return cls({(1, 1): count, (0, 1): of - count}, largest)

    def times(self, factor: float) -> Self:
        return replace(self, units={unit: factor * n for unit, n in self.units.items()})

    def is_under(self, limit: float) -> bool:
        """Proven, at any stopping time."""
        return self._wins([stake / (1 - limit) for stake in _STAKES_ON_UNDER], limit, RISK)

    def is_over(self, limit: float) -> bool:
        return self._wins([-stake / limit for stake in _STAKES_ON_OVER], limit, RISK)

    def ends_under(self, limit: float, risk: float) -> bool:
        """Proven by one look, at a number of units that was fixed beforehand. It needs fewer."""
        rows = sum(of * n for (_, of), n in self.units.items())
        if self.largest == 1:
            return binomial_test(rows - self.units.get((1, 1), 0), rows, 1 - limit) <= risk
        # The bet that needs the least lead over the limit to win with this many rows.
        bet = self.largest * math.sqrt(-2 * math.log(risk) / (max(rows, 1) * limit * (1 - limit)))
        return self._wins([min(bet, max(_STAKES_ON_UNDER) / (1 - limit))], limit, risk)

    def _wins(self, bets: Sequence[float], limit: float, risk: float) -> bool:
        leads = [((limit * of - count) / self.largest, n) for (count, of), n in self.units.items()]
        logs = [sum(n * math.log1p(bet * lead) for lead, n in leads) for bet in bets]
        most = max(logs)
        return most + math.log(sum(math.exp(each - most) for each in logs) / len(bets) * risk) >= 0


@dataclass(frozen=True)
class Evidence:
    """What a checker did with the units of right texts, or with those of wrong ones."""

    largest: int
    units: Mapping[Tally, int] = frozendict()

    def plus(self, units: Iterable[Tally]) -> Self:
        return replace(self, units=Counter(self.units) + Counter(units))

    @property
    def total(self) -> Tally:
        each = (Tally(n * u.texts, n * u.unsure, n * u.errors) for u, n in self.units.items())
        return sum(each, Tally())

    def rate(self, of_a_unit: Callable[[Tally], tuple[int, int]]) -> Rate:
        units: Counter[tuple[int, int]] = Counter()
        for unit, count in self.units.items():
            units[of_a_unit(unit)] += count
        return Rate(units, self.largest)


def lowest_limit(is_proven: Callable[[float], bool]) -> float:
    """Rounded up."""
    found = bisect.bisect(range(1, _STEPS), False, key=lambda step: is_proven(step / _STEPS))
    return (found + 1) / _STEPS


def highest_rate(texts: int, largest: int, is_proven: Callable[[Rate], bool]) -> float:
    """The most that a judge can err on this many texts and still pass a test."""
    fails = bisect.bisect(
        range(texts + 1), False, key=lambda n: not is_proven(Rate.of_rows(n, texts, largest))
    )
    return max(fails - 0.5, 0) / max(texts, 1)


def fewest_texts(is_proven: Callable[[int], bool]) -> int | None:
    most = 1_000_000
    needed = bisect.bisect(range(most), False, key=is_proven)
    return needed if needed < most else None
