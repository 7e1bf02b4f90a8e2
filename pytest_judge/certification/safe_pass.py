"""The promise `let_through<=a,accepted>=b`: a PASS is safe, and the rest may go elsewhere.

Calibration fixes a ladder of thresholds. The test goes down it from the strictest, and stops at the
first that it cannot prove. An unsafe threshold is reached only through the first unsafe one, so
the ladder needs no correction for its length.
"""

import functools
import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import betainc

from pytest_judge.certification.evidence import (
    RISK,
    Evidence,
    Rate,
    fewest_texts,
    highest_rate,
    lowest_limit,
)
from pytest_judge.certification.selection import Candidate, thresholds
from pytest_judge.certification.trial import Fresh, Trial, Unit, tallied
from pytest_judge.deciding.certificate import Tally
from pytest_judge.deciding.decisions import decide
from pytest_judge.deciding.design import Design
from pytest_judge.deciding.opinions import Ask, Floats
from pytest_judge.records import Label
from pytest_judge.running.progress import Progress, Say
from pytest_judge.voting import Votes

DEFAULT_ACCEPTED = 0.25
RUNGS = 24
_BETWEEN_LINES = 64  # items asked between two chances to show progress
# The threshold is pushed to the one limit and the share accepted is stated at its bound, so either
# may be wrong, and they share the risk.
_LET_THROUGH_RISK = 0.8 * RISK
_ACCEPTED_RISK = RISK - _LET_THROUGH_RISK


@dataclass(frozen=True)
class SafePass:
    let_through: float
    accepted: float = DEFAULT_ACCEPTED

    least_auc = 0.6
    stage_price = 0.02  # of merit: each further band also fits the calibration items' luck

    def __str__(self) -> str:
        return f"let_through<={self.let_through:g},accepted>={self.accepted:g}"

    def least_texts(self, label: Label) -> int:
        """For a judge that never errs."""
        limit, risk = {
            "fail": (self.let_through, _LET_THROUGH_RISK),
            "pass": (1 - self.accepted, _ACCEPTED_RISK),
        }[label]
        return fewest_texts(lambda n: Rate.of_rows(0, n).ends_under(limit, risk)) or 10**6

    def is_hopeless(self, right: Tally, wrong: Tally) -> bool:
        passed, withheld = wrong.errors, right.texts - right.correct
        return Rate.of_rows(passed, wrong.texts).is_over(self.let_through) or Rate.of_rows(
            withheld, right.texts
        ).is_over(1 - min(self.accepted, DEFAULT_ACCEPTED))

    def merit(
        self, votes: Votes, truth: Votes, fresh: Mapping[Label, Fresh], budget: int
    ) -> Floats:
        """The share accepted, times the chance that the test proves the share let through."""
        on_wrong, on_right = votes[..., truth < 0], votes[..., truth > 0]
        texts = sum(map(len, _within(fresh, budget)["fail"]))
        provable = _provable(texts, fresh["fail"].largest, self.let_through)
        passed = (on_wrong > 0).sum(-1)
        power: Floats = betainc(passed + 1, on_wrong.shape[-1] - passed + 1, provable)
        accepted: Floats = (on_right > 0).sum(-1) / max(on_right.shape[-1], 1)
        return power * accepted

    def enough(self, most: float) -> float:
        return 0.98 * most

    def test(
        self,
        design: Design,
        candidate: Candidate,
        fresh: Mapping[Label, Fresh],
        budget: int,
        ask: Ask,
        say: Say,
    ) -> Trial:
        units = _within(fresh, budget)
        items = [item for own in units.values() for unit in own for item in unit]

        def tested(rung: Design, label: Label) -> Evidence:
            return Evidence(fresh[label].largest).plus(tallied(rung, units[label], ask))

        def is_safe(rung: Design) -> bool:
            passed = tested(rung, "fail").rate(lambda unit: (unit.errors, unit.texts))
            return passed.ends_under(self.let_through, _LET_THROUGH_RISK)

        # Every rung reads the same replies.
        progress = Progress(say)
        for done in range(0, len(items), _BETWEEN_LINES):
            progress.update(f"testing: {done} of {len(items)} items", done, len(items) - done)
            decide(design, items[done : done + _BETWEEN_LINES], ask)

        ladder = self._ladder(design, candidate)
        safe = list(itertools.takewhile(is_safe, ladder))
        design = safe[-1] if safe else ladder[0]
        seen = {label: tested(design, label) for label in units}
        if not safe:
            return Trial("broken", design, seen, items)

        # Wrong texts chose the rung. Where right ones share their units, any rung could be lucky.
        risk = _ACCEPTED_RISK / (len(ladder) if fresh["pass"].shares_units else 1)
        withheld = seen["pass"].rate(lambda unit: (unit.texts - unit.correct, unit.texts))
        most_withheld = lowest_limit(lambda limit: withheld.ends_under(limit, risk))
        accepted = math.floor(round(1000 * (1 - most_withheld), 6)) / 1000
        return Trial(
            "kept" if accepted >= self.accepted else "broken", design, seen, items, accepted
        )

    def _ladder(self, design: Design, candidate: Candidate) -> list[Design]:
        """The design with ever lower thresholds in its last stage, closer together at the end."""
        *earlier, last = design.stages
        edges, truth = thresholds(candidate.scores), candidate.truth
        if not (last.has_threshold and edges.size):
            return [design]
        scores = np.fmax(candidate.scores, -np.inf)  # no answer is no PASS
        wrong, right = np.sort(scores[truth < 0]), np.sort(scores[truth > 0])
        # From where a tenth of the right texts pass, to where too many wrong ones surely do.
        loosest = wrong[-min(math.ceil(1.5 * self.let_through * wrong.size) + 1, wrong.size)]
        strictest = max(right[-math.ceil(right.size / 10)], loosest)
        first, final = np.minimum(np.searchsorted(edges, [strictest, loosest]), edges.size - 1)
        places = final + (first - final) * np.linspace(1, 0, RUNGS) ** 2
        # FAIL is no part of the promise. It is kept for scores that few right texts have.
        few_right = max(right[int(self.let_through * right.size)], edges[0])
        bands = (
            (round(float(min(few_right - 0.001, high - candidate.noise)), 6), float(high))
            for high in dict.fromkeys(edges[places.round().astype(int)].round(6))
        )
        return [design.model_copy(update={"stages": (*earlier, last.with_band(b))}) for b in bands]


def _within(fresh: Mapping[Label, Fresh], budget: int) -> dict[Label, Sequence[Unit]]:
    """Each label gets half of the budget, and what the other leaves."""
    everything = sum(own.texts for own in fresh.values())
    shares = {
        label: max(budget // 2, budget - everything + own.texts) for label, own in fresh.items()
    }
    return {
        label: own.units[: len(own.units) * shares[label] // max(own.texts, 1)]
        for label, own in fresh.items()
    }


@functools.cache
def _provable(texts: int, largest: int, limit: float) -> float:
    return highest_rate(texts, largest, lambda rate: rate.ends_under(limit, _LET_THROUGH_RISK))
