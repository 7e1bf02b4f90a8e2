"""Heads: small linear models over the members' outputs, fitted to the calibration labels."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.model_selection import GroupKFold

from pytest_judge.analysis.statistics import auc
from pytest_judge.certification.selection import Calibrated
from pytest_judge.certification.strays import opinions_on, strays_of
from pytest_judge.deciding.design import Head, Stage
from pytest_judge.deciding.opinions import Ask, Floats, Opinion, head_inputs
from pytest_judge.records import Item

FOLDS = 5
LEAST_REFERENCES = 10  # with each label
# Inputs are standardised, and the hidden state's hundreds are then shrunk by one of these, so that
# the one penalty holds them back more than the few scores.
HIDDEN_SCALES = (0.03, 0.1, 0.3)
FREE_SECONDS = 0.005


class _Row(NamedTuple):
    place: int
    item: Item
    opinions: Sequence[Opinion]


class _Fit(NamedTuple):
    head: Head
    held_out: Floats  # each labelled row's score from a fit that never saw its reference
    auc: float


def fit_heads(
    members: Sequence[Calibrated],
    opinions: Mapping[str, Sequence[Opinion]],
    items: Sequence[Item],
    ask_strays: Ask,
) -> Iterator[Calibrated]:
    """Each model with the judges that cost nothing, and all together. Scores are out of fold."""
    free = [each for each in members if each.seconds < FREE_SECONDS]
    dear = [each for each in members if each.seconds >= FREE_SECONDS]
    teams = [[each, *free] for each in dear] + [[*dear, *free]] * (len(dear) != 1)
    strays = strays_of(items)
    for team in teams:
        rows = _answered(items, [opinions[each.stage.name] for each in team])
        if not _can_be_fitted([row.item for row in rows]):
            continue
        has_scores = any(each.stage.has_threshold for each in team)
        if not has_scores or (len(team) == 1 and not rows[0].opinions[0].signals):
            continue
        judges = tuple(each.stage.members[0] for each in team)
        stray_rows = _answered(strays, [opinions_on(strays, each, ask_strays) for each in judges])
        seconds, noise = sum(each.seconds for each in team), max(each.noise for each in team)
        for fit in _fits(rows, stray_rows):
            scores = np.full(len(items), np.nan)
            scores[[row.place for row in rows]] = fit.held_out
            yield Calibrated(Stage(members=judges, head=fit.head), scores, seconds, noise)


def _answered(items: Sequence[Item], by_member: Sequence[Sequence[Opinion]]) -> list[_Row]:
    rows = (
        _Row(place, item, [own[place] for own in by_member]) for place, item in enumerate(items)
    )
    return [row for row in rows if not np.isnan([each.score for each in row.opinions]).any()]


def _can_be_fitted(items: Sequence[Item]) -> bool:
    right = {item.reference_group for item in items if item.label == "pass"}
    wrong = {item.reference_group for item in items if item.label == "fail"}
    return min(len(right), len(wrong)) >= LEAST_REFERENCES


def _fits(labelled: Sequence[_Row], strays: Sequence[_Row]) -> Iterator[_Fit]:
    """One without the hidden state, and the best one with it."""
    rows = [*labelled, *strays]
    inputs = np.array([head_inputs(row.opinions, row.item, hidden=True) for row in rows])
    hidden = sum(len(each.hidden) for each in rows[0].opinions)
    plain = inputs.shape[1] - hidden

    def fit(scales: Floats) -> _Fit:
        (intercept, *weights), scores = _regress(inputs[:, : scales.size], scales, rows)
        head = Head(reads_hidden=scales.size > plain, weights=(*weights,), intercept=intercept)
        held_out = scores[: len(labelled)]
        is_right = _is_right(labelled)
        return _Fit(head, held_out, auc(held_out[is_right], held_out[~is_right]) or 0)

    yield fit(np.ones(plain))
    if hidden:
        fits = (fit(np.repeat([1, scale], [plain, hidden])) for scale in HIDDEN_SCALES)
        yield max(fits, key=lambda each: each.auc)


def _regress(inputs: Floats, scales: Floats, rows: Sequence[_Row]) -> tuple[list[float], Floats]:
    """The intercept and weights are the mean of the folds', and so on the scale of their scores."""
    is_right = _is_right(rows)
    folds = GroupKFold(FOLDS).split(inputs, groups=[row.item.reference_group for row in rows])
    fits, scores = [], np.empty(len(rows))
    for fitted, held_out in folds:
        mean, spread = inputs[fitted].mean(0), inputs[fitted].std(0)
        factors = np.divide(scales, spread, out=np.zeros_like(spread), where=spread > 1e-9)
        model = LogisticRegression(class_weight="balanced", max_iter=1000)
        model.fit((inputs[fitted] - mean) * factors, is_right[fitted])
        weights = model.coef_[0] * factors
        intercept = model.intercept_[0] - mean @ weights
        scores[held_out] = inputs[held_out] @ weights + intercept
        fits.append([intercept, *weights])
    return np.mean(fits, axis=0).tolist(), scores


def _is_right(rows: Sequence[_Row]) -> NDArray[np.bool]:
    return np.array([row.item.label == "pass" for row in rows])
