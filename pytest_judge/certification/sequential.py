"""The rules that decide when to stop asking. They see verdicts only, so they can be simulated."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pytest_judge.certification.promise import (
    LABELS,
    MOST_UNSURE,
    Tally,
    is_broken,
    is_kept,
    is_over,
    log_ratio,
    texts_needed,
)
from pytest_judge.records import Label
from pytest_judge.running.progress import Progress, Say, say_nothing

ROUND = 8  # items asked between two looks
SCREENING = 24
DEFAULT_BUDGET = 1200
# Even a panel has no use for a voter that errs more often than this.
USELESS = 0.3

Tallies = Mapping[Label, Tally]


@dataclass(frozen=True)
class Trial:
    ending: Literal["kept", "broken", "out of budget", "out of data"]
    tallies: Tallies


def is_guessing(tallies: Tallies, tolerance: float) -> bool:
    """Whether a judge with no score can be dropped from calibration."""
    texts, decided, errors = (
        sum(getattr(tally, name) for tally in tallies.values())
        for name in ("texts", "decided", "errors")
    )
    # A coin and a constant both err half of the time. Is that 100 times as likely as a good judge?
    if texts <= SCREENING and log_ratio(errors, decided, 0.5, tolerance / 2) >= math.log(100):
        return True
    return is_over(errors, decided, max(USELESS, tolerance)) or is_over(
        texts - decided, texts, MOST_UNSURE
    )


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
        asked = sum(tally.texts for tally in tallies.values())
        left = {label: available[label] - tallies[label].texts for label in unproven}
        if asked >= budget or not all(left.values()):
            return Trial("out of budget" if asked >= budget else "out of data", tallies)
        if progress.is_due:
            more = [more_needed(tallies[label], tolerance) or budget for label in unproven]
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
