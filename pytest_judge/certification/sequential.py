"""The rules that decide when to stop asking. They see verdicts only, so they can be simulated."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Literal

from pytest_judge.certification.promise import (
    LABELS,
    Tally,
    is_broken,
    is_kept,
    log_ratio,
    texts_needed,
)
from pytest_judge.records import Label
from pytest_judge.running.progress import Progress, Say, say_nothing

ROUND = 8  # items asked between two looks
SCREENING = 24
DEFAULT_BUDGET = 1200

Tallies = Mapping[Label, Tally]


@dataclass(frozen=True)
class Trial:
    ending: Literal["kept", "broken", "out of budget", "out of data"]
    tallies: Tallies


def pooled(tallies: Tallies) -> Tally:
    return Tally(*map(sum, zip(*map(astuple, tallies.values()), strict=True)))


def is_guessing(tallies: Tallies, tolerance: float) -> bool:
    """A coin and a constant both err half of the time. Is that far likelier than a good judge?"""
    seen = pooled(tallies)
    likelihood = log_ratio(seen.errors, seen.decided, 0.5, tolerance / 2)
    return seen.texts <= SCREENING and likelihood >= math.log(100)


def run_trial(
    check: Callable[[Sequence[Label]], Sequence[str]],
    available: Mapping[Label, int],
    budget: int,
    tolerance: float,
    say: Say = say_nothing,
) -> Trial:
    """Ask until the promise is proven or disproven. `check` decides a fresh text of each label."""
    tallies = {label: Tally() for label in LABELS}
    progress = Progress(say)
    while unproven := [label for label in LABELS if not is_kept(tallies[label], tolerance)]:
        if any(is_broken(tally, tolerance) for tally in tallies.values()):
            return Trial("broken", tallies)
        asked = pooled(tallies).texts
        left = {label: available[label] - tallies[label].texts for label in unproven}
        if asked >= budget or not all(left.values()):
            return Trial("out of budget" if asked >= budget else "out of data", tallies)
        if progress.is_due:
            more = [min(more_needed(tallies[k], tolerance) or budget, left[k]) for k in unproven]
            progress.update(f"testing: {asked} items", asked, min(sum(more), budget - asked))

        # A direction that is proven costs no more questions.
        turns = range(ROUND // len(unproven))
        labels = [label for turn in turns for label in unproven if turn < left[label]]
        labels = labels[: budget - asked]
        verdicts = list(zip(labels, check(labels), strict=True))
        for label in unproven:
            own = (verdict for each, verdict in verdicts if each == label)
            tallies[label] = tallies[label].plus(own, label)
    return Trial("kept", tallies)


def more_needed(tally: Tally, tolerance: float) -> int | None:
    needed = texts_needed(tally, tolerance)
    return None if needed is None else max(needed - tally.texts, 1)
