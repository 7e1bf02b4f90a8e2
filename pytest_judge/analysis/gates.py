"""Gates: bounds on a run's scores, written as `choice:caught>=0.9,accepted>=0.8`."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor

from pytest_judge.analysis.scores import Row
from pytest_judge.analysis.summary import Summary
from pytest_judge.errors import JudgeError, unknown
from pytest_judge.records import base_model
from pytest_judge.support.counting import counted

_BOUND = re.compile(r"([a-z_]+)\s*(>=?)\s*(-?(?:\d{1,20}(?:\.\d{0,20})?|\.\d{1,20}))\s*(%?)")
_EXAMPLE = "'caught>=0.9,accepted>=0.8'"
_COUNTED = {"caught": "wrong texts", "accepted": "right texts", "right": "prompts"}
_LOWER = "_lower"
_MEASURES = (*_COUNTED, "caught_lower", "accepted_lower", "auc")
_CHANCE_AUC = Fraction(1, 2)


@dataclass(frozen=True)
class Bound:
    measure: str
    share: Fraction  # exact, so that 9 of 10 meets >=0.9 and misses >0.9
    strict: bool

    def __str__(self) -> str:
        return f"{'over ' * self.strict}{float(self.share):g}"


@dataclass(frozen=True)
class Gate:
    text: str  # as the user wrote it
    framing: str | None
    bounds: tuple[Bound, ...]

    @property
    def on_verdicts(self) -> bool:
        return self.bounds[0].measure != "right"

    def covers(self, framing: str, gives_verdicts: bool) -> bool:
        return self.framing in (None, framing) and self.on_verdicts == gives_verdicts


@dataclass(frozen=True)
class GateResult:
    passed: bool
    message: str  # its first line stands alone


def parse_gate(text: str, framings: Collection[str] | None = None) -> Gate:
    """Read a gate. A framing that it names must be among `framings`, where those are given."""
    named, colon, rest = text.lower().rpartition(":")
    framing = named.strip() if colon else None
    try:
        if framing is not None and framings is not None and framing not in framings:
            raise JudgeError(unknown("framing", framing, framings))
        bounds = tuple(_parse_bound(part.strip()) for part in rest.split(","))
        _check_measures([bound.measure for bound in bounds])
    except JudgeError as error:
        raise JudgeError(f"gate {text!r}: {error}") from None
    return Gate(text.strip(), framing, bounds)


def _parse_bound(part: str) -> Bound:
    match = _BOUND.fullmatch(part)
    if not match:
        raise JudgeError(
            f"cannot read {part!r}. Write it as {_EXAMPLE}, with the quotes: a shell takes a "
            "bare > for a redirection."
        )
    measure, operator, number, percent = match.groups()
    if measure not in _MEASURES:
        raise JudgeError(unknown("measure", measure, _MEASURES))
    bound = Bound(measure, Fraction(number) / (100 if percent else 1), strict=operator == ">")
    if not 0 <= bound.share <= 1:
        raise JudgeError(f"{number}{percent} is not between 0 and 1. Write a share as 0.9 or 90%.")
    if measure == "auc" and _meets(_CHANCE_AUC, bound):
        raise JudgeError(f"a judge with one score for all would pass {part}. Give more than 0.5.")
    if _meets(Fraction(0), bound):
        raise JudgeError(f"{part} cannot fail. Give a share above 0.")
    if measure.endswith(_LOWER) and bound.share == 1:
        raise JudgeError(f"{part} cannot pass, as no sample proves it. Give a share under 1.")
    if not _meets(Fraction(1), bound):
        raise JudgeError(f"{part} cannot pass. Write {measure}>=1 to allow no miss.")
    return bound


def _check_measures(measures: list[str]) -> None:
    if len(set(measures)) < len(measures):
        raise JudgeError("a measure is bounded twice. Keep one bound for each.")
    if "right" in measures and len(measures) > 1:
        raise JudgeError(
            "right is for picks and exercises, the other measures for verdicts. "
            "Give them as two gates."
        )
    directions = {measure.removesuffix(_LOWER) for measure in measures} & {"caught", "accepted"}
    if len(directions) == 1:
        constant = "FAIL" if "caught" in directions else "PASS"
        raise JudgeError(
            f"a judge that always says {constant} would pass it. Bound both directions, "
            f"as in {_EXAMPLE}."
        )


def check_gate(gate: Gate, summary: Summary) -> GateResult:
    name = f"gate {gate.text!r}"
    if summary.partial:
        return GateResult(
            False, f"{name} needs a whole run, and this one is partial: {summary.partial_reason}"
        )
    rows = [row for row in summary.rows if gate.covers(row.framing, row.kind == "verdict")]
    unasked = list(_unasked(gate, rows, summary))
    if not rows:
        advice = f"{'; '.join(unasked)}." if unasked else _what_ran(gate, summary)
        return GateResult(False, f"{name} matches no row. {advice}")
    failures = [failure for row in rows if (failure := _failure(gate, row))]
    count = counted(len(rows), "row")
    if unasked:
        first = f"{name} cannot be applied to every judge: {'; '.join(unasked)}. Gate those apart."
        return GateResult(False, "\n  ".join([first, *failures]))
    if not failures:
        return GateResult(True, f"{name} holds in {count}")
    if len(rows) == 1:
        return GateResult(False, f"{name} fails in {failures[0]}")
    return GateResult(
        False, "\n  ".join([f"{name} fails in {len(failures)} of {count}", *failures])
    )


def _unasked(gate: Gate, rows: Collection[Row], summary: Summary) -> Iterator[str]:
    """Each judge must answer in each task that the gate covers."""
    covered = [
        task.name
        for task in summary.tasks
        if any(gate.covers(*framing) for framing in task.framings.items())
    ]
    tasks = dict.fromkeys([*covered, *(row.task for row in rows)])
    answered = {(base_model(row.model), row.task) for row in rows}
    for judge in summary.judges:
        if missing := [task for task in tasks if (judge, task) not in answered]:
            yield f"{judge} was asked nothing that it covers in {', '.join(missing)}"


def _meets(share: Fraction, bound: Bound) -> bool:
    return share > bound.share if bound.strict else share >= bound.share


def _failure(gate: Gate, row: Row) -> str | None:
    checks = (_auc_miss(b, row) if b.measure == "auc" else _miss(b, row) for b in gate.bounds)
    misses = list(dict.fromkeys(filter(None, checks)))
    if not misses:
        return None
    if row.cut_off:
        misses.append(f"{row.cut_off} of {row.tests} replies were cut off")
    return f"{row.key}: {'; '.join(misses)}"


def _miss(bound: Bound, row: Row) -> str | None:
    measure = bound.measure.removesuffix(_LOWER)
    hits, of, bounds = {
        "caught": (row.caught, row.wrong_texts, row.caught_bounds),
        "accepted": (row.accepted, row.right_texts, row.accepted_bounds),
        "right": (row.right, row.of, None),
    }[measure]
    if not of:
        return f"there are no {_COUNTED[measure]}"
    seen = f"{measure} {hits} of {of} {_COUNTED[measure]}"
    if bounds and bound.measure.endswith(_LOWER):
        proven = f"{seen}, whose lower bound is {_floored(bounds[0])}, needs {bound}"
        return None if _meets(Fraction(bounds[0]), bound) else proven
    least = floor(bound.share * of) + 1 if bound.strict else ceil(bound.share * of)
    return None if hits >= least else f"{seen}, needs {least}"


def _auc_miss(bound: Bound, row: Row) -> str | None:
    if not (row.wrong_texts and row.right_texts):
        return f"there are no {'right' if row.wrong_texts else 'wrong'} texts"
    if row.auc is None:
        return "it gives no score, so it has no AUC"
    # A text with no score ties with every other, or a judge could pass by scoring the easy few.
    auc = 0.5 + (row.auc - 0.5) * row.auc_coverage
    if _meets(Fraction(f"{auc:.12f}"), bound):
        return None
    ties = " with its unscored texts as ties" if row.auc_coverage < 1 else ""
    return f"AUC {_floored(auc)}{ties}, needs {bound}"


def _floored(value: float) -> str:
    return f"{floor(round(value * 1000, 9)) / 1000:.3f}"


def _what_ran(gate: Gate, summary: Summary) -> str:
    fitting = [row.framing for row in summary.rows if gate.on_verdicts == (row.kind == "verdict")]
    if fitting:
        return f"Name a framing that ran: {', '.join(dict.fromkeys(fitting))}."
    if not summary.rows:
        return "Nothing was measured."
    if gate.on_verdicts:
        return "Nothing that ran gives verdicts: gate picks and exercises as 'right>=0.8'."
    return f"No picks or exercises ran: gate verdicts as {_EXAMPLE}."
