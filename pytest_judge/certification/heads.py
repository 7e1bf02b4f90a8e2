"""Heads: small linear models over the members' outputs, fitted to the calibration labels."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.model_selection import GroupKFold

from pytest_judge.analysis.statistics import auc
from pytest_judge.certification.selection import Calibrated
from pytest_judge.deciding.design import Head, Stage
from pytest_judge.deciding.opinions import Floats, Opinion, head_inputs
from pytest_judge.records import Item

FOLDS = 5
LEAST_REFERENCES = 10  # with each label
# Inputs are standardised, and the hidden state's hundreds are then shrunk by one of these, so that
# the one penalty holds them back more than the few scores.
HIDDEN_SCALES = (0.03, 0.1, 0.3)
FREE_SECONDS = 0.005


class _Fit(NamedTuple):
    coefficients: Floats  # the intercept, then the weights
    held_out: Floats  # each row's score from a fit that never saw its reference
    auc: float


def fit_heads(
    members: Sequence[Calibrated], opinions: Mapping[str, Sequence[Opinion]], items: Sequence[Item]
) -> Iterator[Calibrated]:
    """Each model with the judges that cost nothing, and all together. Scores are out of fold."""
    free = [each for each in members if each.seconds < FREE_SECONDS]
    dear = [each for each in members if each.seconds >= FREE_SECONDS]
    teams = [[each, *free] for each in dear] + [[*dear, *free]] * (len(dear) != 1)
    for team in teams:
        by_item = list(zip(*(opinions[each.stage.name] for each in team), strict=True))
        answered = [
            n for n, own in enumerate(by_item) if not np.isnan([o.score for o in own]).any()
        ]
        if not _can_be_fitted([items[n] for n in answered]):
            continue
        example = by_item[answered[0]]
        has_scores = any(each.stage.has_threshold for each in team)
        if not has_scores or (len(team) == 1 and not example[0].signals):
            continue
        inputs = np.array([head_inputs(by_item[n], items[n], hidden=True) for n in answered])
        plain = inputs.shape[1] - sum(len(each.hidden) for each in example)
        own = [items[n] for n in answered]
        fits = [_fit(inputs[:, :plain], np.ones(plain), own)]
        if (hidden := inputs.shape[1] - plain) > 0:
            scales = (np.repeat([1, scale], [plain, hidden]) for scale in HIDDEN_SCALES)
            fits.append(max((_fit(inputs, each, own) for each in scales), key=lambda fit: fit.auc))
        for fit in fits:
            scores = np.full(len(items), np.nan)
            scores[answered] = fit.held_out
            intercept, *weights = fit.coefficients.tolist()
            head = Head(reads_hidden=len(weights) > plain, weights=(*weights,), intercept=intercept)
            stage = Stage(members=tuple(each.stage.members[0] for each in team), head=head)
            seconds, noise = sum(each.seconds for each in team), max(each.noise for each in team)
            yield Calibrated(stage, scores, seconds, noise)


def _can_be_fitted(items: Sequence[Item]) -> bool:
    right = {item.reference_group for item in items if item.label == "pass"}
    wrong = {item.reference_group for item in items if item.label == "fail"}
    return min(len(right), len(wrong)) >= LEAST_REFERENCES


def _fit(inputs: Floats, scales: Floats, items: Sequence[Item]) -> _Fit:
    """The mean of the folds' fits, so that its scores are on the scale of theirs."""
    is_right = np.array([item.label == "pass" for item in items])
    folds = GroupKFold(FOLDS).split(inputs, groups=[item.reference_group for item in items])
    fits, scores = [], np.empty(len(items))
    for fitted, held_out in folds:
        mean, spread = inputs[fitted].mean(0), inputs[fitted].std(0)
        factors = np.divide(scales, spread, out=np.zeros_like(spread), where=spread > 1e-9)
        model = LogisticRegression(class_weight="balanced", max_iter=1000)
        model.fit((inputs[fitted] - mean) * factors, is_right[fitted])
        weights = model.coef_[0] * factors
        intercept = model.intercept_[0] - mean @ weights
        scores[held_out] = inputs[held_out] @ weights + intercept
        fits.append([intercept, *weights])
    return _Fit(np.mean(fits, axis=0), scores, auc(scores[is_right], scores[~is_right]) or 0)
