"""The whole statistical procedure. It sees only opinions, so simulations can run all of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from pytest_judge.certification.calibration import SCREENING, Entrant, Tried, calibrate
from pytest_judge.certification.promises import Promise
from pytest_judge.certification.selection import Outlook
from pytest_judge.certification.supply import Supply
from pytest_judge.certification.trial import Fresh, Trial
from pytest_judge.deciding.design import Design, Lengths
from pytest_judge.deciding.opinions import Ask
from pytest_judge.records import Item, Label
from pytest_judge.running.progress import Say, say_nothing
from pytest_judge.voting import VOTES

# The parts of a certification, which its results carry as their task.
CALIBRATION, STRAYS, TEST = "calibration", "strays", "certification"

# A candidate with less merit than this, even in an ample test, is not worth any questions.
LEAST_MERIT = 0.01
AMPLE = 5000
# A checker answers for texts up to this many times the longest that it was calibrated on.
LENGTH_ALLOWANCE = 2


class AskFor(Protocol):
    def __call__(self, part: str) -> Ask:
        """The way to ask during this part of a certification."""


@dataclass(frozen=True)
class Proof:
    """As far as it got."""

    promise: Promise
    budget: int
    supply: Supply
    tried: Sequence[Tried] = ()
    trial: Trial | None = None
    merit: float = 0.0  # of the candidate that was tested, as calibration saw it

    @property
    def is_kept(self) -> bool:
        return self.trial is not None and self.trial.ending == "kept"

    def lacking(self, label: Label) -> int:
        """How many more fresh texts even a judge that never errs would need."""
        fresh = self.supply.fresh[label]
        return max(self.promise.least_texts(label) * fresh.largest - fresh.texts, 0)

    @property
    def least_budget(self) -> int:
        fresh = self.supply.fresh
        return 2 * max(self.promise.least_texts(label) * fresh[label].largest for label in fresh)


def prove(
    entrants: Sequence[Entrant],
    supply: Supply,
    promise: Promise,
    budget: int,
    ask_for: AskFor,
    say: Say = say_nothing,
) -> Proof:
    proof = Proof(promise, budget, supply)
    items = supply.calibration
    has_both = len({item.label for item in items}) == 2
    if not has_both or budget < proof.least_budget or any(map(proof.lacking, supply.fresh)):
        return proof

    if len(entrants) == 1 and not entrants[0].member.by_odds:
        # With nothing to fit and nothing to choose, more calibration would only delay the test.
        items = items[:SCREENING]
    truth = np.array([VOTES[item.label] for item in items], np.int8)
    outlook = Outlook(
        truth,
        lambda votes: promise.merit(votes, truth, supply.fresh, budget),
        promise.enough,
        promise.stage_price,
    )
    best, tried = calibrate(
        entrants, items, promise, outlook, ask_for(CALIBRATION), ask_for(STRAYS), say
    )
    proof = replace(proof, tried=tried)
    ample = {label: Fresh([items[:1]] * AMPLE, 1) for label in supply.fresh}
    if best is None or promise.merit(best.votes, truth, ample, 2 * AMPLE) < LEAST_MERIT:
        return proof

    design = Design(
        stages=best.stages,
        relation=items[0].relation,
        longest=_longest(supply.calibration),
        needs_question=all(item.question for item in supply.calibration),
    )
    say(f"testing {design.name} on fresh items")
    trial = promise.test(design, best, supply.fresh, budget, ask_for(TEST), say)
    return replace(proof, trial=trial, merit=best.merit)


def _longest(items: Sequence[Item]) -> Lengths:
    lengths = {
        part: max(len(getattr(item, part)) for item in items) for part in Lengths.model_fields
    }
    return Lengths(**{part: LENGTH_ALLOWANCE * length for part, length in lengths.items()})
