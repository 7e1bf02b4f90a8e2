"""A row's verdicts taken apart: by kind of change, by level and by the odds behind them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pytest_judge.analysis.grouping import item_scores
from pytest_judge.analysis.scores import scores_of
from pytest_judge.records import Label, Result

# A certain judge has infinite odds, which no axis can show.
LONGEST_ODDS = 1e6


class Part(NamedTuple):
    label: Label
    kind: str | None  # of change; None for all the texts with this label
    level: int


class Hits(NamedTuple):
    right: int  # items, by the majority of their runs
    of: int


def by_change(results: Sequence[Result]) -> dict[Part, Hits]:
    """Each level's right texts, its wrong texts, and those again by their kind of change."""
    hits: dict[Part, Hits] = {}
    for item in item_scores(results).values():
        assert item.label is not None
        change, level = item.first_run.change, item.first_run.level
        for kind in [None, change.kind] if change else [None]:
            right, of = hits.get(part := Part(item.label, kind, level), (0, 0))
            hits[part] = Hits(right + (item.score == 1), of + 1)
    return hits


def pass_odds(results: Sequence[Result], label: Label) -> list[float]:
    """How many times likelier PASS was than FAIL, for each text with this label."""
    limit = math.log(LONGEST_ODDS)
    return [math.exp(min(max(score, -limit), limit)) for score in scores_of(results, label)]
