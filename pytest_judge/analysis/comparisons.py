"""Paired sign tests: framings, thinking and models against each other, on the same items."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from math import fsum
from typing import Literal, NamedTuple

from pytest_judge.analysis.grouping import ItemScore, RowKey
from pytest_judge.analysis.statistics import ALPHA, holm, sign_test
from pytest_judge.records import Source, base_model
from pytest_judge.support.counting import grouped

Respect = Literal["framing", "thinking", "model"]
Scores = Mapping[int, ItemScore]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """`model` asked as `framing`, against `against_model` asked as `against_framing`."""

    kind: Respect
    task: str
    source: Source
    model: str
    framing: str
    against_model: str
    against_framing: str
    items: int  # that both were asked
    better: int  # items
    worse: int
    references_better: int  # on balance, since items that share a reference get one vote
    references_worse: int
    p: float  # two-sided, on the references
    corrected_p: float  # by Holm's method, over the run's comparisons of this kind
    cut_offs_matter: bool  # had one side's been right, the test would find otherwise


class Paired(NamedTuple):
    items: int
    better: int
    worse: int
    references_better: int
    references_worse: int
    p: float


def paired(first: Scores, second: Scores) -> Paired:
    gains = [
        (item.group, item.score - second[number].score)
        for number, item in first.items()
        if number in second
    ]
    groups = grouped(gains, lambda each: each[0]).values()
    # Rounded, because thirds of a pick that cancel do not sum to zero as floats.
    nets = [round(fsum(gain for _, gain in group), 9) for group in groups]
    up, down = sum(net > 0 for net in nets), sum(net < 0 for net in nets)
    better, worse = sum(gain > 0 for _, gain in gains), sum(gain < 0 for _, gain in gains)
    return Paired(len(gains), better, worse, up, down, sign_test(up, down))


def compare(rows: Mapping[RowKey, Scores]) -> tuple[Comparison, ...]:
    found = []
    for kind, key, against in _pairs(rows):
        test = paired(rows[key], rows[against])
        if test.items:
            found.append(
                Comparison(
                    kind=kind,
                    task=key.task,
                    source=key.source,
                    model=key.model,
                    framing=key.framing,
                    against_model=against.model,
                    against_framing=against.framing,
                    **test._asdict(),
                    corrected_p=test.p,
                    cut_offs_matter=_cut_offs_matter(test, rows[key], rows[against]),
                )
            )
    return tuple(
        replace(comparison, corrected_p=corrected)
        for family in grouped(found, lambda each: each.kind).values()
        for comparison, corrected in zip(family, holm([each.p for each in family]), strict=True)
    )


def _pairs(rows: Mapping[RowKey, Scores]) -> Iterator[tuple[Respect, RowKey, RowKey]]:
    """Each later row against each earlier one that differs from it in one respect."""
    verdicts = [key for key, items in rows.items() if any(item.label for item in items.values())]
    for keys in grouped(verdicts, lambda key: key._replace(framing="")).values():
        for against, key in combinations(keys, 2):
            yield "framing", key, against
    for keys in grouped(rows, lambda key: key._replace(model="")).values():
        for against, key in combinations(keys, 2):
            same_model = base_model(key.model) == base_model(against.model)
            yield "thinking" if same_model else "model", key, against


def _cut_offs_matter(test: Paired, first: Scores, second: Scores) -> bool:
    outcomes = [test]
    if uncut := _uncut(first):
        outcomes.append(paired({**first, **uncut}, second))
    if uncut := _uncut(second):
        outcomes.append(paired(first, {**second, **uncut}))
    winners = {
        each.references_better > each.references_worse if each.p < ALPHA else None
        for each in outcomes
    }
    return len(winners) > 1


def _uncut(items: Scores) -> Scores:
    """The items that would score higher had their cut-off replies been right."""
    return {
        number: replace(item, score=item.best_score)
        for number, item in items.items()
        if item.best_score != item.score
    }
