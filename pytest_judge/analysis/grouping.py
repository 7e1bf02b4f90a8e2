"""Results in a fixed order: grouped into rows, each reply once, each item's runs collapsed."""

from collections import Counter
from collections.abc import Iterable, Sequence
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


@dataclass(frozen=True)
class ItemScore:
    """One item, with its runs collapsed."""

    label: Label | None  # None where no verdict was asked for
    group: str | int  # items with nearly the same reference share this
    verdict: Label | None  # by majority
    score: float  # 1 or 0 for a verdict; otherwise the share of its distinct prompts
    best_score: float  # had every cut-off reply been right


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
    return {number: _collapse(runs) for number, runs in items.items()}


def _collapse(runs: Sequence[Result]) -> ItemScore:
    first = runs[0]
    group = first.reference or first.item if first.group is None else first.group
    if not first.gives_verdict:
        prompts = distinct_replies(runs)
        right = count_right(prompts)
        cut_off = sum(result.needed_more_tokens for result in prompts)
        return ItemScore(None, group, None, right / len(prompts), (right + cut_off) / len(prompts))
    verdict = _majority([run.verdict for run in runs])
    best = _majority([run.label if run.needed_more_tokens else run.verdict for run in runs])
    return ItemScore(first.label, group, verdict, verdict == first.label, best == first.label)


def _majority(verdicts: Sequence[Label | None]) -> Label | None:
    """More than half of all the runs: one that gave no verdict still counts as a run."""
    verdict, votes = Counter(verdicts).most_common(1)[0]
    return verdict if 2 * votes > len(verdicts) else None
