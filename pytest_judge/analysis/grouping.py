"""Results in a fixed order: grouped into rows, each reply once, each item's runs collapsed."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pytest_judge.records import Label, Result, Source, base_model
from pytest_judge.support.counting import grouped

# Other names follow these, alphabetically.
_TASKS = ("data", "judgment", "framing", "formats", "shuffle", "why", "scored", "persuasion")
_FRAMINGS = ("verdict", "which-fact", "fact-by-fact", "ab-verdict", "scored", "contrast", "choice")


class RowKey(NamedTuple):
    model: str
    task: str
    framing: str
    source: Source

    def __str__(self) -> str:
        return f"{self.model}, {task_name(self.task, self.source)}, {self.framing}"


@dataclass(frozen=True, kw_only=True)
class OfRow:
    """The base of a record about one row, whose table starts with these columns."""

    model: str
    task: str
    framing: str
    source: Source

    @property
    def key(self) -> RowKey:
        return RowKey(self.model, self.task, self.framing, self.source)


@dataclass(frozen=True)
class ItemScore:
    """One item, with its runs collapsed."""

    first_run: Result
    label: Label | None  # None where no verdict was asked for
    group: str | int  # items with nearly the same reference share this
    verdict: Label | None  # by majority
    score: float  # 1 or 0 for a verdict; otherwise the share of its distinct prompts
    best_score: float  # had every cut-off reply been right


type Scores = Mapping[int, ItemScore]


def task_name(task: str, source: Source) -> str:
    return task if source == "generated" else f"{task} ({source})"


def by_row(results: Iterable[Result], models: Sequence[str]) -> dict[RowKey, list[Result]]:
    """Each row's results by item and run, with the rows by model, task and framing."""

    def place(key: RowKey) -> tuple[object, ...]:
        model = _rank(base_model(key.model), models), key.model
        return model, _rank(key.task, _TASKS), key.source, _rank(key.framing, _FRAMINGS)

    rows = grouped(results, lambda each: RowKey(each.model, each.task, each.framing, each.source))
    return {
        key: sorted(rows[key], key=lambda each: (each.item, each.run, each.id))
        for key in sorted(rows, key=place)
    }


def _rank(name: str, order: Sequence[str]) -> tuple[int, str]:
    return order.index(name) if name in order else len(order), name


def without_probes(results: Iterable[Result]) -> list[Result]:
    return [result for result in results if result.probe is None]


def distinct_replies(results: Iterable[Result]) -> list[Result]:
    """One result for each computed reply."""
    shared = grouped(results, lambda each: (each.model, each.request or each.id))
    return [sharing[0] for sharing in shared.values()]


def distinct_prompts(results: Iterable[Result]) -> list[Result]:
    """A row's results without the runs that repeat an earlier prompt of the same item."""
    items = grouped(results, lambda each: each.item)
    return [result for runs in items.values() for result in distinct_replies(runs)]


def count_right(results: Iterable[Result]) -> int:
    return sum(result.outcome == "right" for result in results)


def item_scores(results: Iterable[Result]) -> dict[int, ItemScore]:
    """A row's items, by number."""
    items = grouped(results, lambda each: each.item)
    leaders = {runs[0].group for runs in items.values()}
    return {number: _collapse(runs, _group(runs[0], leaders)) for number, runs in items.items()}


def _group(result: Result, leaders: Collection[int | None]) -> str | int:
    """The loader's group, whose first item names none. Elsewhere, the very same reference."""
    if result.group is not None:
        return result.group
    return result.item if result.item in leaders else result.reference or result.item


def _collapse(runs: Sequence[Result], group: str | int) -> ItemScore:
    first = runs[0]
    if not first.gives_verdict:
        prompts = distinct_replies(runs)
        right = count_right(prompts)
        at_best = right + sum(result.needed_more_tokens for result in prompts)
        return ItemScore(first, None, group, None, right / len(prompts), at_best / len(prompts))
    label, verdict = first.label, _majority([run.verdict for run in runs])
    best = _majority([label if run.needed_more_tokens else run.verdict for run in runs])
    return ItemScore(first, label, group, verdict, verdict == label, best == label)


def _majority(verdicts: Sequence[Label | None]) -> Label | None:
    """More than half of all the runs: one that gave no verdict still counts as a run."""
    verdict = max(verdicts, key=verdicts.count)
    return verdict if 2 * verdicts.count(verdict) > len(verdicts) else None
