"""Simulates certification: how often a judge is certified, and how many questions that takes."""

import random
import statistics
from collections.abc import Callable, Sequence

from pytest_judge.certification.promise import LABELS, Tally
from pytest_judge.certification.sequential import (
    DEFAULT_BUDGET,
    ROUND,
    SCREENING,
    is_guessing,
    run_trial,
)
from pytest_judge.records import FAIL, PASS, UNSURE, Label

TRIALS = 2000
TOLERANCE = 0.1

Check = Callable[[Sequence[Label]], list[str]]


def simulated(rng: random.Random, on_right: float, on_wrong: float, unsure: float = 0) -> Check:
    """A judge with no score, and these error rates on the texts that it decides."""

    def verdict(label: Label) -> str:
        if rng.random() < unsure:
            return UNSURE
        errs = rng.random() < (on_right if label == "pass" else on_wrong)
        return PASS if (label == "pass") != errs else FAIL

    return lambda labels: [verdict(label) for label in labels]


def certify(check: Check) -> tuple[bool, int]:
    """Whether it is certified, and the questions asked in screening and test together."""
    tallies = {label: Tally() for label in LABELS}
    for asked in range(ROUND, SCREENING + 1, ROUND):
        tallies = {k: tally.plus(check([k] * (ROUND // 2)), k) for k, tally in tallies.items()}
        if is_guessing(tallies, TOLERANCE):
            return False, asked
    trial = run_trial(check, dict.fromkeys(LABELS, DEFAULT_BUDGET), DEFAULT_BUDGET, TOLERANCE)
    return trial.ending == "kept", SCREENING + sum(t.texts for t in trial.tallies.values())


def trials(*rates: float, count: int = TRIALS) -> list[tuple[bool, int]]:
    rng = random.Random(0)
    return [certify(simulated(rng, *rates)) for _ in range(count)]


def main() -> None:
    judges = {f"{rate:.0%} error both ways": (rate, rate) for rate in (0, 0.01, 0.03, 0.05, 0.07)}
    judges |= {
        "3% error, UNSURE on a third": (0.03, 0.03, 1 / 3),
        "10.1% error on wrong texts only": (0, 0.101),
        "no error, UNSURE on 50.1%": (0, 0, 0.501),
        "20% error both ways": (0.2, 0.2),
        "a coin": (0.5, 0.5),
        "always PASS": (0, 1),
    }
    print("| True judge | Certified | Median questions | 95th percentile |\n|---|---|---|---|")
    for name, rates in judges.items():
        certified, asked = zip(*trials(*rates), strict=True)
        figures = statistics.median(asked), statistics.quantiles(asked, n=20)[-1]
        print(
            f"| {name} | {statistics.fmean(certified):.1%} | {figures[0]:.0f} | {figures[1]:.0f} |"
        )


if __name__ == "__main__":
    main()
