"""Paired sign tests: framings, thinking, models and tasks against each other, on the same pairs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Literal

from pytest_judge.analysis.grouping import RowKey, Scores
from pytest_judge.analysis.pairing import Match, Paired, by_number, by_pair, paired, with_label
from pytest_judge.analysis.statistics import ALPHA, holm
from pytest_judge.questions.tasks import builtin_task_files
from pytest_judge.records import Source, base_model
from pytest_judge.support.counting import grouped

Respect = Literal["framing", "thinking", "model", "task"]
Upshot = Literal["better", "worse", "trade-off", "no clear difference"]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """One row against another, which differs from it in the respect that `kind` names."""

    kind: Respect
    task: str
    source: Source
    model: str
    framing: str
    against_model: str
    against_framing: str
    against_task: str
    items: int  # that both were asked
    better: int  # items
    worse: int
    references_better: int  # on balance, since items that share a reference get one vote
    references_worse: int
    p: float  # two-sided, on the references
    corrected_p: float  # by Holm's method, over the run's comparisons of this kind
    # The same test on the wrong texts alone, and on the right ones.
    caught_better: int
    caught_worse: int
    caught_p: float
    accepted_better: int
    accepted_worse: int
    accepted_p: float
    finding: Upshot
    cut_offs_matter: bool  # had one side's been right, the test would find otherwise

    @property
    def row(self) -> RowKey:
        return RowKey(self.model, self.task, self.framing, self.source)

    @property
    def against(self) -> RowKey:
        return RowKey(self.against_model, self.against_task, self.against_framing, self.source)


def compare(rows: Mapping[RowKey, Scores], tasks: Sequence[str] = ()) -> tuple[Comparison, ...]:
    """Of `tasks`, a later one is set against an earlier one."""
    found = [*_within_tasks(rows), *_across_tasks(rows, tasks)]
    families = grouped((each for each in found if each[3]), lambda each: each[0]).values()
    return tuple(
        _comparison(*each, corrected)
        for family in families
        for each, corrected in zip(family, holm([paired(own[3]).p for own in family]), strict=True)
    )


type _Rivals = tuple[Respect, RowKey, RowKey, list[Match]]


def _with_verdicts(rows: Mapping[RowKey, Scores]) -> list[RowKey]:
    return [key for key, items in rows.items() if any(item.label for item in items.values())]


def _within_tasks(rows: Mapping[RowKey, Scores]) -> Iterator[_Rivals]:
    """Each later row against each earlier one that differs from it in one respect."""
    for keys in grouped(_with_verdicts(rows), lambda key: key._replace(framing="")).values():
        for against, key in combinations(keys, 2):
            yield "framing", key, against, by_number(rows[key], rows[against])
    for keys in grouped(rows, lambda key: key._replace(model="")).values():
        for against, key in combinations(keys, 2):
            same_model = base_model(key.model) == base_model(against.model)
            kind: Respect = "thinking" if same_model else "model"
            yield kind, key, against, by_number(rows[key], rows[against])


def _across_tasks(rows: Mapping[RowKey, Scores], tasks: Sequence[str]) -> Iterator[_Rivals]:
    """One judge's verdicts in two tasks: framing by framing, where they have any in common."""
    for keys in grouped(_with_verdicts(rows), lambda key: (key.model, key.source)).values():
        by_task = grouped(keys, lambda key: key.task)
        for earlier, later in combinations([task for task in tasks if task in by_task], 2):
            # Built-in tasks share items only to share their replies.
            if {earlier, later} <= builtin_task_files().keys():
                continue
            crossed = list(product(by_task[later], by_task[earlier]))
            alike = [(key, against) for key, against in crossed if key.framing == against.framing]
            for key, against in alike or crossed:
                yield "task", key, against, by_pair(rows[key], rows[against])


def _comparison(
    kind: Respect, key: RowKey, against: RowKey, matches: Sequence[Match], corrected_p: float
) -> Comparison:
    test = paired(matches)
    caught, accepted = paired(with_label(matches, "fail")), paired(with_label(matches, "pass"))
    return Comparison(
        kind=kind,
        **key._asdict(),
        against_model=against.model,
        against_framing=against.framing,
        against_task=against.task,
        **test._asdict(),
        corrected_p=corrected_p,
        caught_better=caught.better,
        caught_worse=caught.worse,
        caught_p=caught.p,
        accepted_better=accepted.better,
        accepted_worse=accepted.worse,
        accepted_p=accepted.p,
        finding=_finding(test.lead if corrected_p < ALPHA else 0, matches, caught, accepted),
        cut_offs_matter=_cut_offs_matter(matches),
    )


def _finding(lead: int, matches: Sequence[Match], caught: Paired, accepted: Paired) -> Upshot:
    """More items right is not enough: saying FAIL more often gets that where most are wrong."""
    clear_leads = {each.lead for each in (caught, accepted) if each.p < ALPHA}
    if len(clear_leads) == 2 or (lead and -lead in clear_leads):
        return "trade-off"
    if not lead:
        return "no clear difference"
    if matches[0].item.label:
        own, other = (_balanced_share(matches, side) for side in (0, 1)[::lead])
        if own <= max(other, 0.5):
            return "trade-off" if caught.lead * accepted.lead < 0 else "no clear difference"
    return "better" if lead > 0 else "worse"


def _balanced_share(matches: Sequence[Match], side: int) -> float:
    """A half for any constant judge, however many texts are wrong."""
    directions = grouped(matches, lambda match: match.item.label).values()
    return sum(sum(match[side].score for match in own) / len(own) for own in directions) / 2


def _cut_offs_matter(matches: Sequence[Match]) -> bool:
    if all(item.best_score == item.score for match in matches for item in match):
        return False
    versions = [
        matches,
        [Match(replace(item, score=item.best_score), other) for item, other in matches],
        [Match(item, replace(other, score=other.best_score)) for item, other in matches],
    ]
    return len({test.lead if test.p < ALPHA else 0 for test in map(paired, versions)}) > 1
