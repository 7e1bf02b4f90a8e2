"""From the logits of each claim to one score for a text, and the signals that a head reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pytest_judge.engines.classifier.passages import Novelty
from pytest_judge.records import Reply, Weakest


@dataclass(frozen=True)
class ClaimScore:
    """What the model made of one claim."""

    sentence: str
    passage: str
    support: float  # the log-odds of the passing label
    contradiction: float  # the log-odds of that label; without one, of any but the passing label
    novelty: Novelty
    hidden: Any


def log_odds(logits: Any, label: int) -> float:
    """One label against all the others. A single logit is that already."""
    if len(logits) == 1:
        return float(logits[0])
    return float(logits[label] - np.logaddexp.reduce(np.delete(logits, label)))


def combine(directions: Sequence[Sequence[ClaimScore]]) -> Reply:
    """A text is as supported as its weakest claim. `same` has two directions, and so the lower."""
    ranked = sorted(directions, key=lambda scores: _weakest(scores).support)
    weakest = _weakest(ranked[0])
    hidden = sum(_weakest(scores).hidden.astype(float) for scores in ranked)
    return Reply(
        text="",
        score=weakest.support,
        weakest=Weakest(weakest.sentence, weakest.passage),
        signals=tuple(signal for scores in ranked for signal in _signals(scores)),
        hidden=tuple(np.round(hidden, 3).tolist()),
    )


def _weakest(scores: Sequence[ClaimScore]) -> ClaimScore:
    return min(scores, key=lambda score: score.support)


def _signals(scores: Sequence[ClaimScore]) -> list[float]:
    support, contradiction, words, new, numbers, swaps = np.array(
        [(s.support, s.contradiction, *s.novelty) for s in scores]
    ).T
    doubt = np.exp(-np.logaddexp(0, support))
    # The model doubts many a fair summary, and a fair summary has new words. An invention has both.
    amounts = [
        doubt.sum(),
        (doubt * new).sum(),
        (doubt * new).max(),
        (doubt * new * new / (words + 2)).sum(),
        (doubt * numbers).sum(),
        (new / (words + 1)).max(),
        swaps.sum(),
    ]
    return [float(each) for each in (support.mean(), contradiction.max(), *np.log1p(amounts))]
