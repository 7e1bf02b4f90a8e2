"""The misses as misses.js reads them: one card for each that the scores count."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pytest_judge.analysis.grouping import RowKey, distinct_replies, item_scores, task_name
from pytest_judge.analysis.summary import Summary
from pytest_judge.items.pairs.loading import MUTATED_OFFSET
from pytest_judge.records import UNSURE, Result
from pytest_judge.reports import misses
from pytest_judge.support.counting import grouped
from pytest_judge.support.printing import harmless

_WRONG_VERDICTS = {"pass": "wrong text let through", "fail": "right text rejected"}
_OUTCOMES = {
    "wrong": "wrong answer",
    "unsure": UNSURE,
    "unreadable": "unreadable",
    "cut_off": "cut off",
}
_LONGEST_SLICE = 100


class Miss(NamedTuple):
    outcome: str
    runs: Sequence[Result]  # those that missed; the first is shown


def misses_of(results: Sequence[Result]) -> Iterator[Miss]:
    """A row's misses. As in its score, a verdict counts by item, and all else by prompt."""
    items = grouped(results, lambda each: each.item)
    for number, item in item_scores(results).items():
        runs = misses.missed(items[number])
        if item.label is None:
            for first in distinct_replies(runs):
                yield Miss(_OUTCOMES[first.outcome], [r for r in runs if _repeats(r, first)])
        elif item.verdict is None:
            undecided = [run for run in runs if run.verdict is None]
            yield Miss(_OUTCOMES[undecided[0].outcome] if undecided else "tied", undecided or runs)
        elif item.verdict != item.label:
            yield Miss(_WRONG_VERDICTS[item.verdict], [run for run in runs if run.verdict])


def pack(rows: Mapping[RowKey, Sequence[Result]], summary: Summary) -> dict[str, Any]:
    """The cards of these rows, with no line of text twice."""
    texts, files = _Texts(), {task.name: task.data for task in summary.tasks}
    cards = [
        (miss.runs[0].messages, _fields(miss, files.get(key.task)))
        for key, results in rows.items()
        for miss in misses_of(results)
    ]
    packed = [
        [
            [texts.number(part[key]) for part in messages for key in ("role", "content")],
            *map(texts.number, fields.values()),
        ]
        for messages, fields in cards
    ]
    return {"fields": list(cards[0][1]) if cards else [], "rows": packed, "texts": texts.entries}


class _Texts:
    """Numbers each distinct text. One of several lines is kept as the numbers of those lines."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self.entries: list[str | list[int]] = []

    def number(self, text: str) -> int:
        if text not in self._numbers:
            lines = harmless(text).split("\n")
            self.entries.append(lines[0] if len(lines) == 1 else [*map(self.number, lines)])
            self._numbers[text] = len(self.entries) - 1
        return self._numbers[text]


def _repeats(result: Result, first: Result) -> bool:
    return result is first or bool(first.request and result.request == first.request)


def _fields(miss: Miss, file: str | None) -> dict[str, str]:
    result = miss.runs[0]
    change, task = misses.missed_change(result), task_name(result.task, result.source)
    labelled = f"labelled {result.label}" if result.source == "labelled" else ""
    runs = f"run{'s' * (len(miss.runs) > 1)} {', '.join(str(run.run) for run in miss.runs)}"
    place = [
        result.model,
        task,
        result.framing,
        f"level {result.level}" if result.level else "",
        runs if result.options else "",
    ]
    slices = (f"{column}={value or '(empty)'}" for column, value in result.slices.items())
    return {
        "outcome": miss.outcome,
        "title": ", ".join(filter(None, [file, misses.row_name(result), labelled])),
        "row": str(result.item % MUTATED_OFFSET),
        "rowId": result.row_id,
        "place": " · ".join(filter(None, place)),
        "model": result.model,
        "task": task,
        "framing": result.framing,
        "slices": "\n".join(misses.excerpt(each, _LONGEST_SLICE) for each in slices),
        "kind": change.kind if change else "",
        "change": misses.describe_change(change) if change else "",
        "before": change.before if change else "",
        "after": change.after if change else "",
        "question": result.question,
        "reference": result.reference,
        "text": result.text if result.gives_verdict else "",
        "weakest": result.weakest.sentence if result.weakest else "",
        "nearest": result.weakest.passage if result.weakest else "",
        "picked": _option(result, result.answer or ""),
        "key": _option(result, result.expected),
        **_answer(result),
        "thinking": result.thinking,
        "test": result.id,
    }


def _option(result: Result, letter: str) -> str:
    text = result.options.get(letter, "")
    return "(the text above)" if result.gives_verdict and text == result.text else text


def _answer(result: Result) -> dict[str, str]:
    """A judge that has no prompt gives a verdict or a score, which no grader has to read."""
    is_read = bool(result.messages) or result.outcome in ("unreadable", "cut_off")
    is_unsure = result.outcome == "unsure"
    is_explained = is_unsure or result.stated is not None or result.score is not None
    answer = result.answer or (UNSURE if is_unsure else "none")
    return {
        "answer": f"{answer}, expected {result.expected}",
        "score": "" if is_read or result.score is None else misses.describe_reading(result),
        "reason": result.reply if is_explained and not is_read else "",
        "reply": (result.reply or "(empty)") if is_read or not is_explained else "",
        "reading": misses.describe_reading(result) if is_read else "",
    }
