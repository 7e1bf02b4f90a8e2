"""What a certification could be expected to prove, so that none is suggested in vain."""

from bisect import bisect_left
from collections.abc import Collection

from pytest_judge.analysis.grouping import ItemScore
from pytest_judge.analysis.statistics import lower_bound, upper_bound

LET_THROUGH = 0.1
LEAST_ACCEPTED = 0.25
LEAST_WRONG_TEXTS, LEAST_RIGHT_TEXTS = 50, 20  # for a flawless judge to prove those two
MOST_LABELS = 100_000

# A file's share that is left to test on, once a band or a threshold has been fitted.
_TESTED = 2 / 3
# Stricter than the tests' own 5%, since they stop when they like and a forecast has its own luck.
_RISK = 0.0125
_KEPT = 0.8  # of the share accepted, when the threshold has to be fitted on other rows


def labels_needed(share: float, target: float) -> int:
    """Of one label, for a judge with this share right to be certified at a bare target."""
    # The tested rows may hold more than their part of the errors.
    share -= min(1 - share, max(share - target, 0) / 2) / 2

    def proves(texts: int) -> bool:
        tested = texts * _TESTED
        return lower_bound(share * tested, tested, _RISK) >= target

    return bisect_left(range(MOST_LABELS), True, key=proves)


def safely_accepted(items: Collection[ItemScore]) -> float:
    """The share of right texts above a threshold whose let-through these labels could prove."""
    wrong = sorted((_score(item) for item in items if item.label == "fail"), reverse=True)
    right = [_score(item) for item in items if item.label == "pass"]
    if not (wrong and right):
        return 0.0
    # With too few labels, it is what that many more might show.
    tested = max(len(wrong), LEAST_WRONG_TEXTS) * _TESTED
    too_many = bisect_left(
        range(len(wrong)),
        True,
        key=lambda passed: upper_bound(passed / len(wrong) * tested, tested) > LET_THROUGH,
    )
    threshold = wrong[max(too_many - 1, 0)]
    return sum(score > threshold for score in right) / len(right)


def could_prove_accepted(share: float, right_texts: float) -> bool:
    tested, share = right_texts * _TESTED, share * _KEPT
    return lower_bound(share * tested, tested, _RISK) >= LEAST_ACCEPTED


def _score(item: ItemScore) -> float:
    """A verdict with no score stands above or below every score."""
    score = item.first_run.score
    return float("inf" if item.verdict == "pass" else "-inf") if score is None else score
