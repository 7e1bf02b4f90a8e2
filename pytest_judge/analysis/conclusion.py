"""The answer to the user's question: which is the smallest judge whose PASS can be trusted?"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from pytest_judge.analysis.grouping import task_name
from pytest_judge.analysis.scores import Row
from pytest_judge.analysis.trust import Trust
from pytest_judge.records import JudgeInfo, base_model
from pytest_judge.support.counting import grouped


@dataclass(frozen=True)
class Conclusion:
    trust: Trust
    text: str  # the whole of it, in plain words
    # The smallest judge that is trusted, or failing that the smallest that still could be.
    model: str | None = None
    framing: str | None = None
    items_to_settle: int | None = None


def conclude(
    rows: Sequence[Row], judges: Mapping[str, JudgeInfo], target: float, *, partial: str | None
) -> Conclusion:
    if partial is not None:
        text = f"Undecided: a partial run earns no trust and satisfies no gate ({partial})."
        return Conclusion("undecided", text)
    usable = [row for row in rows if row.kind == "verdict" and not row.needs_rewording]
    if not usable:
        return Conclusion("undecided", "Trust was not measured: no framing here can check output.")

    def size(model: str) -> float:
        judge = judges.get(base_model(model))
        return judge.parameters if judge and judge.parameters else math.inf

    def rank(tasks: Sequence[Row]) -> tuple[object, ...]:
        """Trusted first, then on course to be; within each, the smallest."""
        share = min(row.weaker_share for row in tasks)
        standing = 0 if _trusted(tasks) else 1 if share >= target else 2
        return standing, size(tasks[0].model), tasks[0].think, -share

    # One task that rejects a way of asking outweighs any number that do not.
    ways = grouped(usable, lambda row: (row.model, row.framing)).values()
    standing = [tasks for tasks in ways if all(row.trust != "not trusted" for row in tasks)]
    if not standing:
        return Conclusion("not trusted", _rejected(usable, target))
    tasks = min(standing, key=rank)
    model, framing = tasks[0].model, tasks[0].framing
    sizes = [size(other[0].model) for other in standing if _trusted(other)]
    if sizes:
        smallest = len({row.model for row in usable}) > 1 and max(sizes) < math.inf
        found = Conclusion("trusted", _accepted(tasks, target, smallest=smallest), model, framing)
    else:
        row = min(tasks, key=lambda row: (row.weaker_share, -row.items))
        found = Conclusion("undecided", _open(row, target), model, framing, row.items_to_settle)
    smaller = _names(other[0].model for other in standing if size(other[0].model) < size(model))
    return (
        replace(found, text=f"{found.text} Smaller, and undecided: {smaller}.")
        if smaller
        else found
    )


def percent(share: float) -> str:
    return f"{share * 100:g}%"


def _trusted(tasks: Sequence[Row]) -> list[Row]:
    return [row for row in tasks if row.trust == "trusted"]


def _accepted(tasks: Sequence[Row], target: float, *, smallest: bool) -> str:
    model, trusted = tasks[0].model, f"can be trusted at {percent(target)}"
    text = (
        f"{model} is the smallest model here whose PASS {trusted}"
        if smallest
        else f"The PASS of {model} {trusted}"
    )
    measured = _names(task_name(row.task, row.source) for row in _trusted(tasks))
    undecided = _names(task_name(row.task, row.source) for row in tasks if row.trust != "trusted")
    others = f"; undecided on {undecided}" if undecided else ""
    return f"{text}, asked as {tasks[0].framing} (measured on {measured}{others})."


def _rejected(rows: Sequence[Row], target: float) -> str:
    level = f"at {percent(target)}"
    if (judges := len({row.model for row in rows})) > 1:
        text = f"None of these {judges} judges gives a PASS that can be trusted {level}."
    else:
        framings = _names(row.framing for row in rows)
        text = f"The PASS of {rows[0].model} cannot be trusted {level}, asked as {framings}."
    if any(row.cut_offs_matter and row.trust == "not trusted" for row in rows):
        text += " Cut-off replies could change that."
    return text


def _open(row: Row, target: float) -> str:
    task = task_name(row.task, row.source)
    text = (
        f"Undecided whether the PASS of {row.model} can be trusted at {percent(target)}, "
        f"asked as {row.framing}"
    )
    if row.items_to_settle is None:
        return f"{text}: {row.trust_reason} in task {task}."
    outcome = "rule it out" if row.weaker_share < target else "confirm it"
    return f"{text}: at these shares, {row.items_to_settle} items in task {task} would {outcome}."


def _names(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names))
