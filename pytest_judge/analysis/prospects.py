"""What a certification could be expected to prove, so that none is suggested in vain."""

from bisect import bisect_left
from collections.abc import Collection

from pytest_judge.analysis.grouping import ItemScore
from pytest_judge.analysis.statistics import lower_bound, upper_bound
from pytest_judge.analysis.trust import Direction

LET_THROUGH = 0.1
LEAST_ACCEPTED = 0.25
LEAST_WRONG_TEXTS, LEAST_RIGHT_TEXTS = 50, 20  # for a flawless judge to prove those two

# The shares of a file that are left to test on, once a band or a threshold has been fitted.
_TESTED_BOTH_WAYS, _TESTED_LET_THROUGH = 0.47, 0.58


def labels_needed(share: float, target: float) -> int | None:
    """Of one label, for a judge with this share right to be certified at a bare target."""
    most = 1_000_000
    found = bisect_left(range(most), True, key=lambda texts: _proves(share, texts, target))
    return found if found < most else None


def could_certify(caught: Direction, accepted: Direction, target: float) -> bool:
    return all(_proves(each.share, each.effective_texts, target) for each in (caught, accepted))


def _proves(share: float, texts: float, target: float) -> bool:
    tested = texts * _TESTED_BOTH_WAYS
    return lower_bound(share * tested, tested) >= target


def safely_accepted(items: Collection[ItemScore], caught: Direction) -> float:
    """The share of right texts above a threshold whose let-through these labels could prove."""
    wrong = sorted((_score(item) for item in items if item.label == "fail"), reverse=True)
    right = [_score(item) for item in items if item.label == "pass"]
    if not (wrong and right):
        return 0.0
    # With too few labels, it is what that many more might show.
    tested = max(caught.effective_texts, LEAST_WRONG_TEXTS) * _TESTED_LET_THROUGH
    too_many = bisect_left(
        range(len(wrong)),
        True,
        key=lambda passed: upper_bound(passed / len(wrong) * tested, tested) > LET_THROUGH,
    )
    threshold = wrong[max(too_many - 1, 0)]
    return sum(score > threshold for score in right) / len(right)


def has_labels(caught: Direction, accepted: Direction) -> bool:
    return (
        caught.effective_texts >= LEAST_WRONG_TEXTS
        and accepted.effective_texts >= LEAST_RIGHT_TEXTS
    )


def could_prove_accepted(share: float, right_texts: float) -> bool:
    tested = right_texts * _TESTED_LET_THROUGH
    return lower_bound(share * tested, tested) >= LEAST_ACCEPTED


def _score(item: ItemScore) -> float:
    """A verdict with no score stands above or below every score."""
    score = item.first_run.score
    return float("inf" if item.verdict == "pass" else "-inf") if score is None else score
