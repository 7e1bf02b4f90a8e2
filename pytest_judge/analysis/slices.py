"""A row's scores for each value of the user's `by=` columns, and which are clearly worse."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import batched

from pytest_judge.analysis.grouping import OfRow, RowKey, Scores
from pytest_judge.analysis.statistics import ALPHA, fisher_tests, holm
from pytest_judge.analysis.trust import Direction, direction
from pytest_judge.support.counting import grouped


@dataclass(frozen=True, kw_only=True)
class Slice(OfRow):
    column: str
    value: str
    caught: int
    wrong_texts: int
    caught_bounds: tuple[float, float]
    accepted: int
    right_texts: int
    accepted_bounds: tuple[float, float]
    # One-sided, against the row's other items, and corrected over all the run's slices.
    caught_p: float = 1.0
    accepted_p: float = 1.0
    is_worse: bool = False


type _Counts = tuple[int, int, int, int]


def slice_rows(rows: Mapping[RowKey, Scores]) -> tuple[Slice, ...]:
    found = [each for key, items in rows.items() for each in _slices(key, items)]
    p_values = holm(fisher_tests([counts for _, *both in found for counts in both]))
    return tuple(
        replace(own, caught_p=caught, accepted_p=accepted, is_worse=min(caught, accepted) < ALPHA)
        for (own, *_), (caught, accepted) in zip(
            found, batched(p_values, 2, strict=True), strict=True
        )
    )


def _slices(key: RowKey, scores: Scores) -> Iterator[tuple[Slice, _Counts, _Counts]]:
    items = [item for item in scores.values() if item.label and item.first_run.slices]
    all_caught, all_accepted = direction(items, "fail"), direction(items, "pass")
    members = ((place, item) for item in items for place in item.first_run.slices.items())
    for (column, value), own in sorted(grouped(members, lambda member: member[0]).items()):
        inside = [item for _, item in own]
        caught, accepted = direction(inside, "fail"), direction(inside, "pass")
        found = Slice(
            **key._asdict(),
            column=column,
            value=value,
            caught=caught.hits,
            wrong_texts=caught.texts,
            caught_bounds=caught.bounds,
            accepted=accepted.hits,
            right_texts=accepted.texts,
            accepted_bounds=accepted.bounds,
        )
        yield found, _against_rest(caught, all_caught), _against_rest(accepted, all_accepted)


def _against_rest(part: Direction, whole: Direction) -> _Counts:
    """Hits and texts, inside and outside, at their effective sizes and rounded for the slice."""
    others = whole.texts - part.texts
    if not (part.texts and others):
        return 0, 0, 0, 0
    inside = round(part.effective_texts)
    outside = round(whole.effective_texts * others / whole.texts)
    hits = math.ceil(part.hits * inside / part.texts)
    return hits, inside, (whole.hits - part.hits) * outside // others, outside
