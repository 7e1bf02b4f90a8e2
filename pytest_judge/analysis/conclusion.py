"""The answer to the user's question: which is the smallest judge whose PASS can be trusted?"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from pytest_judge.analysis.grouping import base_model, grouped
from pytest_judge.analysis.scores import Row
from pytest_judge.analysis.trust import Trust
from pytest_judge.records import JudgeInfo


@dataclass(frozen=True)
class Conclusion:
    trust: Trust
    text: str  # the whole of it, in plain words
    # The smallest judge that is trusted, or failing that the smallest that still could be.
    model: str | None = None
    framing: str | None = None
    items_to_settle: int | None = None


def conclude(
    rows: Sequence[Row], judges: Mapping[str, JudgeInfo], target: float, *, partial: bool
) -> Conclusion:
    if partial:
        return Conclusion("undecided", "Undecided: this run is partial.")
    usable = [row for row in rows if row.kind == "verdict" and not row.needs_rewording]
    if not usable:
        return Conclusion("undecided", "Trust was not measured: no framing here can check output.")

    def size(row: Row) -> float:
        judge = judges.get(base_model(row.model))
        return judge.parameters if judge and judge.parameters else math.inf

    # One task that rejects a way of asking outweighs any number that do not.
    standing = [
        row
        for tasks in grouped(usable, lambda row: (row.model, row.framing)).values()
        if all(row.trust != "not trusted" for row in tasks)
        for row in tasks
    ]
    standing.sort(key=lambda row: (size(row), row.think, -row.weaker_share))
    level = f"at {percent(target)}"
    models = list(dict.fromkeys(row.model for row in usable))
    if not standing:
        return Conclusion("not trusted", _nobody(models, level, usable))
    best = next((row for row in standing if row.trust == "trusted"), standing[0])
    if best.trust == "undecided":
        text = _undecided(best, level)
    else:
        trusted = [row for row in standing if row.trust == "trusted"]
        tasks = _names(
            r.task for r in trusted if (r.model, r.framing) == (best.model, best.framing)
        )
        text = f"The PASS of {best.model} can be trusted {level}, asked as {best.framing}"
        text += f" (measured on {tasks})."
        if len(models) > 1 and all(math.isfinite(size(row)) for row in trusted):
            text += " No smaller model here is trusted."
        if smaller := _names(row.model for row in standing if size(row) < size(best)):
            text += f" Smaller and still undecided: {smaller}."
    return Conclusion(best.trust, text, best.model, best.framing, best.items_to_settle)


def percent(share: float) -> str:
    return f"{share * 100:g}%"


def _nobody(models: Sequence[str], level: str, rows: Sequence[Row]) -> str:
    if len(models) == 1:
        framings = _names(row.framing for row in rows)
        text = f"The PASS of {models[0]} cannot be trusted {level}, asked as {framings}."
    else:
        text = f"None of these {len(models)} judges gives a PASS that can be trusted {level}."
    if any(row.cut_offs_matter and row.trust == "not trusted" for row in rows):
        text += " Cut-off replies could change that."
    return text


def _undecided(row: Row, level: str) -> str:
    text = f"Undecided whether the PASS of {row.model}, asked as {row.framing}, can be trusted"
    if row.items_to_settle is None:
        return f"{text} {level}: {row.trust_reason} in {row.task}."
    return f"{text} {level}: about {row.items_to_settle} items of {row.task} would settle it."


def _names(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names))
