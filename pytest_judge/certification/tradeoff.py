"""What the test's rows would have given at other thresholds. It is shown, and proves nothing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pytest_judge.certification.selection import thresholds
from pytest_judge.certification.trial import Trial
from pytest_judge.deciding.decisions import Decision
from pytest_judge.voting import by_band

MOST_POINTS = 200


@dataclass(frozen=True)
class Point:
    threshold: float  # of the last stage
    let_through: float
    accepted: float


@dataclass(frozen=True)
class Tradeoff:
    points: tuple[Point, ...]
    chosen: Point


def tradeoff(trial: Trial, decisions: Sequence[Decision]) -> Tradeoff | None:
    """`decisions` are those of the trial's items. None if no one score has the last word."""
    last = trial.design.stages[-1]
    is_right = np.array([item.label == "pass" for item in trial.items])
    if not last.has_threshold or is_right.all() or not is_right.any():
        return None

    def score(made: Decision) -> float:
        is_open = made.stage == last.name and made.score is not None
        return made.score or 0.0 if is_open else math.inf if made else -math.inf

    def point(threshold: float) -> Point:
        passed = by_band(scores, threshold, threshold) > 0
        return Point(threshold, float(passed[~is_right].mean()), float(passed[is_right].mean()))

    scores = np.array([score(made) for made in decisions])
    edges = thresholds(scores)
    spaced = edges[:: edges.size // MOST_POINTS + 1].tolist()
    return Tradeoff(tuple(map(point, spaced)), point(last.bands[0][1]))
