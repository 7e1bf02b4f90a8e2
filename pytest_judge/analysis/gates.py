"""Gates: bounds on the observed shares, written as `choice:caught>=0.9,accepted>=0.8`."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor

from pytest_judge.analysis.grouping import task_name
from pytest_judge.analysis.scores import Row
from pytest_judge.analysis.summary import Summary
from pytest_judge.errors import JudgeError, unknown
from pytest_judge.support.counting import counted

_BOUND = re.compile(r"([a-z]+)\s*(>=?)\s*(-?(?:\d{1,20}(?:\.\d{0,20})?|\.\d{1,20}))\s*(%?)")
_EXAMPLE = "'caught>=0.9,accepted>=0.8'"
_COUNTED = {"caught": "wrong texts", "accepted": "right texts", "right": "prompts"}


@dataclass(frozen=True)
class Bound:
    measure: str  # caught, accepted or right
    share: Fraction  # exact, so that 9 of 10 meets >=0.9 and misses >0.9
    strict: bool


@dataclass(frozen=True)
class Gate:
    text: str  # as the user wrote it
    framing: str | None
    bounds: tuple[Bound, ...]

    @property
    def on_verdicts(self) -> bool:
        return self.bounds[0].measure != "right"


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
    if measure not in _COUNTED:
        raise JudgeError(unknown("measure", measure, _COUNTED))
    bound = Bound(measure, Fraction(number) / (100 if percent else 1), strict=operator == ">")
    if not 0 <= bound.share <= 1:
        raise JudgeError(f"{number}{percent} is not between 0 and 1. Write a share as 0.9 or 90%.")
    if _meets(Fraction(0), bound):
        raise JudgeError(f"{part} cannot fail. Give a share above 0.")
    if not _meets(Fraction(1), bound):
        raise JudgeError(f"{part} cannot pass. Write {measure}>=1 to allow no miss.")
    return bound


def _check_measures(measures: list[str]) -> None:
    if len(set(measures)) < len(measures):
        raise JudgeError("a measure is bounded twice. Keep one bound for each.")
    if "right" in measures:
        if len(measures) > 1:
            raise JudgeError(
                "right is for picks and exercises, caught and accepted for verdicts. "
                "Give them as two gates."
            )
    elif len(measures) == 1:
        constant = "FAIL" if measures == ["caught"] else "PASS"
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
    rows = [row for row in summary.rows if _matches(gate, row)]
    if not rows:
        return GateResult(False, f"{name} matches no row. {_what_ran(gate, summary)}")
    failures = [failure for row in rows if (failure := _failure(gate, row))]
    count = counted(len(rows), "row")
    if not failures:
        return GateResult(True, f"{name} holds in {count}")
    if len(rows) == 1:
        return GateResult(False, f"{name} fails in {failures[0]}")
    return GateResult(
        False, "\n  ".join([f"{name} fails in {len(failures)} of {count}", *failures])
    )


def _matches(gate: Gate, row: Row) -> bool:
    return gate.framing in (None, row.framing) and gate.on_verdicts == (row.kind == "verdict")


def _meets(share: Fraction, bound: Bound) -> bool:
    return share > bound.share if bound.strict else share >= bound.share


def _failure(gate: Gate, row: Row) -> str | None:
    counts = {
        "caught": (row.caught, row.wrong_texts),
        "accepted": (row.accepted, row.right_texts),
        "right": (row.right, row.of),
    }
    misses = []
    for bound in gate.bounds:
        hits, of = counts[bound.measure]
        if not of:
            misses.append(f"there are no {_COUNTED[bound.measure]}")
        elif not _meets(Fraction(hits, of), bound):
            least = floor(bound.share * of) + 1 if bound.strict else ceil(bound.share * of)
            unit = _COUNTED[bound.measure]
            misses.append(f"{bound.measure} {hits} of {of} {unit}, needs {least}")
    if not misses:
        return None
    if row.cut_off:
        misses.append(f"{row.cut_off} of {row.tests} replies were cut off")
    return f"{row.model}, {task_name(row.task, row.source)}, {row.framing}: {'; '.join(misses)}"


def _what_ran(gate: Gate, summary: Summary) -> str:
    fitting = [row.framing for row in summary.rows if gate.on_verdicts == (row.kind == "verdict")]
    if fitting:
        return f"Name a framing that ran: {', '.join(dict.fromkeys(fitting))}."
    if gate.on_verdicts:
        return "Nothing that ran gives verdicts: gate picks and exercises as 'right>=0.8'."
    return f"No picks or exercises ran: gate verdicts as {_EXAMPLE}."
