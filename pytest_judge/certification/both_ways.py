"""The promise of a bare target: few errors and not too much UNSURE, on right and on wrong texts.

A checker must clear all four limits, and for that reason they need no correction for being four.
"""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import betainc

from pytest_judge.certification.evidence import LABELS, Evidence, Rate, fewest_texts, highest_rate
from pytest_judge.certification.selection import Candidate
from pytest_judge.certification.trial import ROUND, Fresh, Trial, Unit, tallied
from pytest_judge.deciding.certificate import Tally
from pytest_judge.deciding.design import Design
from pytest_judge.deciding.opinions import Ask, Floats
from pytest_judge.records import Item, Label
from pytest_judge.running.progress import Progress, Say
from pytest_judge.voting import VOTES, Votes

MOST_UNSURE = 0.5
ENOUGH_POWER = 0.9


@dataclass(frozen=True)
class BothWays:
    target: float

    least_auc = 0.75  # no band can keep the promise with scores that part the labels less well
    stage_price = 0.0

    def __str__(self) -> str:
        return f"{self.target:g}"

    @property
    def tolerance(self) -> float:
        return round(1 - self.target, 9)

    def least_texts(self, label: Label) -> int:
        """For a judge that never errs."""
        return fewest_texts(lambda n: Rate.of_rows(0, n).is_under(self.tolerance)) or 10**6

    def is_hopeless(self, right: Tally, wrong: Tally) -> bool:
        seen = right + wrong
        # A coin and a constant both err half of the time. Is that far likelier than a good judge?
        good = self.tolerance / 2
        guessing = seen.errors * math.log(0.5 / good) + seen.correct * math.log(0.5 / (1 - good))
        return (
            (seen.texts <= 3 * ROUND and guessing >= math.log(100))
            or Rate.of_rows(seen.errors, seen.decided).is_over(self.tolerance)
            or Rate.of_rows(seen.unsure, seen.texts).is_over(MOST_UNSURE)
        )

    def merit(
        self, votes: Votes, truth: Votes, fresh: Mapping[Label, Fresh], budget: int
    ) -> Floats:
        """The chance of passing the test, from a flat prior on each rate."""
        power = np.ones(votes.shape[:-1])
        for label, own in fresh.items():
            cast = votes[..., truth == VOTES[label]]
            total, texts = cast.shape[-1], min(own.texts, budget // 2)
            unsure, errors = (cast == 0).sum(-1), (cast == -VOTES[label]).sum(-1)
            decided = texts * (total - unsure + 1) // (total + 1)
            provable = np.vectorize(_provable, otypes=[float])(decided, own.largest, self.tolerance)
            power *= betainc(errors + 1, total - unsure - errors + 1, provable)
            power *= betainc(
                unsure + 1, total - unsure + 1, _provable(texts, own.largest, MOST_UNSURE)
            )
        return power

    def enough(self, most: float) -> float:
        """The merit above which the cheapest candidate wins, if the best one has `most`."""
        return min(ENOUGH_POWER, 0.95 * most)

    def test(
        self,
        design: Design,
        candidate: Candidate,
        fresh: Mapping[Label, Fresh],
        budget: int,
        ask: Ask,
        say: Say,
    ) -> Trial:
        """Ask until the promise is proven or disproven."""
        seen = {label: Evidence(fresh[label].largest) for label in LABELS}
        waiting = {label: list(reversed(fresh[label].units)) for label in LABELS}
        items: list[Item] = []
        progress = Progress(say)
        # A direction that is proven costs no more questions.
        while unproven := [label for label in LABELS if not self.is_kept(seen[label])]:
            if any(self.is_broken(seen[label]) for label in unproven):
                return Trial("broken", design, seen, items)
            if len(items) >= budget:
                return Trial("out of budget", design, seen, items)
            if not all(waiting[label] for label in unproven):
                return Trial("out of data", design, seen, items)
            if progress.is_due:
                more = sum(self.more_needed(seen[label]) or budget for label in unproven)
                left = min(more, budget - len(items))
                progress.update(f"testing: {len(items)} items", len(items), left)

            turns = (unproven * (ROUND // len(unproven)))[: budget - len(items)]
            units: list[Unit] = [waiting[label].pop() for label in turns if waiting[label]]
            items += (item for unit in units for item in unit)
            for unit, tally in zip(units, tallied(design, units, ask), strict=True):
                seen[unit[0].label] = seen[unit[0].label].plus([tally])
        return Trial("kept", design, seen, items)

    def limits(self, seen: Evidence) -> tuple[tuple[Rate, float], tuple[Rate, float]]:
        """The errors and the UNSUREs, each with its limit."""
        errors = seen.rate(lambda unit: (unit.errors, unit.decided))
        unsure = seen.rate(lambda unit: (unit.unsure, unit.texts))
        return (errors, self.tolerance), (unsure, MOST_UNSURE)

    def is_kept(self, seen: Evidence, times: float = 1) -> bool:
        return all(rate.times(times).is_under(limit) for rate, limit in self.limits(seen))

    def is_broken(self, seen: Evidence) -> bool:
        return any(rate.is_over(limit) for rate, limit in self.limits(seen))

    def more_needed(self, seen: Evidence) -> int | None:
        """How many more texts would prove the promise at the rates seen. None if none would."""
        texts = seen.total.texts
        needed = fewest_texts(lambda n: self.is_kept(seen, times=n / max(texts, 1)))
        return None if needed is None else max(needed - texts, 1)


@functools.cache
def _provable(texts: int, largest: int, limit: float) -> float:
    return highest_rate(texts, largest, lambda rate: rate.is_under(limit))
