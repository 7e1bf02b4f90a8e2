"""Two rows' answers on the same items, side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import fsum
from typing import Literal, NamedTuple

from pytest_judge.analysis.grouping import ItemScore, OfRow, RowKey, Scores
from pytest_judge.analysis.statistics import sign_test
from pytest_judge.items.pairs.copies import tidy
from pytest_judge.records import Label, Result
from pytest_judge.support.counting import grouped


class Match(NamedTuple):
    item: ItemScore
    other: ItemScore

    @property
    def gain(self) -> float:
        return self.item.score - self.other.score


class Paired(NamedTuple):
    items: int
    better: int
    worse: int
    references_better: int
    references_worse: int
    p: float  # two-sided, on the references

    @property
    def lead(self) -> int:
        """1 if the first side is ahead, -1 if the other is, and else 0."""
        margin = self.references_better - self.references_worse
        return (margin > 0) - (margin < 0)


@dataclass(frozen=True, kw_only=True)
class Flip(OfRow):
    """An item that a row got right and the row it is set against did not, or the reverse."""

    against: Literal["task", "baseline"]
    against_model: str
    against_task: str
    against_framing: str
    item: int
    row_id: str
    change: Literal["fixed", "broke"]
    label: Label | None
    reference: str
    text: str


def by_number(items: Scores, others: Scores) -> list[Match]:
    """Within one task of one run, a number names an item."""
    return [Match(item, others[number]) for number, item in items.items() if number in others]


def by_pair(items: Scores, others: Scores) -> list[Match]:
    """By what was asked, since a file's rows get sorted, added and removed."""
    # A question column that only one side read does not make the pairs different ones.
    with_question = all(
        any(item.first_run.question for item in side.values()) for side in (items, others)
    )
    unmatched = grouped(others.values(), lambda item: _pair(item.first_run, with_question))
    return [
        Match(item, partners.pop())
        for item in items.values()
        if (partners := unmatched.get(_pair(item.first_run, with_question)))
    ]


def _pair(result: Result, with_question: bool) -> tuple[object, ...]:
    if result.label is None:
        return result.messages[-1]["content"], result.expected
    texts = result.reference, result.text, result.question if with_question else ""
    return result.label, result.gives_verdict, *map(tidy, texts)


def with_label(matches: Sequence[Match], label: Label | None) -> list[Match]:
    return [match for match in matches if match.item.label == label]


def paired(matches: Sequence[Match]) -> Paired:
    groups = grouped(matches, lambda match: match.item.group).values()
    # Rounded, because thirds of a pick that cancel do not sum to zero as floats.
    nets = [round(fsum(match.gain for match in group), 9) for group in groups]
    up, down = sum(net > 0 for net in nets), sum(net < 0 for net in nets)
    better, worse = sum(each.gain > 0 for each in matches), sum(each.gain < 0 for each in matches)
    return Paired(len(matches), better, worse, up, down, sign_test(up, down))


def flips(
    key: RowKey, other: RowKey, matches: Sequence[Match], against: Literal["task", "baseline"]
) -> Iterator[Flip]:
    for match in matches:
        if match.gain:
            result = match.item.first_run
            yield Flip(
                **key._asdict(),
                against=against,
                against_model=other.model,
                against_task=other.task,
                against_framing=other.framing,
                item=result.item,
                row_id=result.row_id,
                change="fixed" if match.gain > 0 else "broke",
                label=match.item.label,
                reference=result.reference,
                text=result.text,
            )
