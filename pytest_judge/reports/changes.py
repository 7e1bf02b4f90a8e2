"""Is the new prompt better, and did anything get worse? Sentences that are not yet wrapped."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal

from pytest_judge.analysis.baseline import Pairing, Shift
from pytest_judge.analysis.comparisons import Comparison
from pytest_judge.analysis.grouping import RowKey
from pytest_judge.analysis.pairing import Flip
from pytest_judge.analysis.summary import Summary
from pytest_judge.records import Label, base_model
from pytest_judge.reports.misses import excerpt, row_name
from pytest_judge.reports.numbers import p_value
from pytest_judge.support.counting import counted, grouped, share_of

_MOST_FLIPS = 10  # of each kind, for one pair of rows
_MOST_ROWS = 3  # in one sentence
_MEASURES = {"caught": "wrong texts caught", "accepted": "right texts accepted", "right": "right"}
_FINDINGS = {
    "better": "is better than",
    "worse": "is worse than",
    "trade-off": "trades one kind of error for the other against",
    "no clear difference": "is not clearly better or worse overall than",
}
_NOW: dict[tuple[Literal["fixed", "broke"], Label | None], str] = {
    ("broke", "fail"): "no longer caught",
    ("broke", "pass"): "no longer accepted",
    ("broke", None): "no longer right",
    ("fixed", "fail"): "now caught",
    ("fixed", "pass"): "now accepted",
    ("fixed", None): "now right",
}


def on_tasks(summary: Summary) -> Iterator[str]:
    """Each later task against each earlier one. Details are indented."""
    tests = [test for test in summary.comparisons if test.kind == "task"]
    for test in tests:
        new, old = test.task, test.against_task
        if test.framing != test.against_framing:
            new, old = f"{new} ({test.framing})", f"{old} ({test.against_framing})"
        yield (
            f"{new} {_FINDINGS[test.finding]} {old} on the same {counted(test.items, 'pair')}, "
            f"for {test.model} as {test.framing} (sign test, corrected {p_value(test.corrected_p)})"
        )
        yield from _directions(test)
        yield from _listed(_flips_of(summary, "task", test.row, test.against))
    generated = {row.task for row in summary.rows if row.source == "generated" and row.can_check}
    own = [task.name for task in summary.tasks if task.file and task.name in generated]
    if len(own) == 2 and not tests:
        yield (
            f"{own[0]} and {own[1]} share no pairs. To compare them, give {own[1]} the key "
            f"same_items_as: {own[0]}"
        )


def on_baseline(summary: Summary) -> Iterator[str]:
    if not (check := summary.baseline):
        return
    held = (
        "Accepted as the new baseline in" if check.accepted else "Nothing is clearly worse than in"
    )
    yield baseline_failure(summary) or f"{held} {check.file}."
    for pairing in check.pairings:
        if against := pairing.against:
            changed = [old for old, new in zip(against, pairing.row, strict=True) if old != new]
            other = f", against {', '.join(changed)}" if changed else ""
            yield f"{pairing.row}{other}: {_partners(pairing)}"
            yield from (f"  {_shift(shift)}" for shift in pairing.shifts)
            flips = _flips_of(summary, "baseline", pairing.row, against)
            yield from _listed([flip for flip in flips if flip.change == "broke"])
    if check.not_run:
        yield f"in the baseline, but not in this run: {_first(check.not_run)}"


def baseline_failure(summary: Summary) -> str | None:
    """Why this run does not hold its baseline, if it does not."""
    assert summary.baseline
    file, pairings = summary.baseline.file, summary.baseline.pairings
    if summary.partial:
        return f"Only a whole run can be held to {file}, and {summary.partial_reason}."
    asked = {base_model(row.model) for row in summary.rows}
    if unasked := [name for name in summary.judges if name not in asked]:
        return f"{', '.join(unasked)} cannot be held to {file}: nothing was asked."
    if summary.baseline.accepted:
        return None
    worse = [
        f"{pairing.row}: {_MEASURES[shift.measure]} fell from {_moved(shift)}"
        for pairing in pairings
        for shift in pairing.shifts
        if shift.is_worse
    ]
    if worse:
        return f"Worse than in {file}: {_first(worse)}. If that is meant, add --judge-accept."
    if thin := [f"{each.row}: {_too_few(each)}" for each in pairings if each.has_too_few]:
        return (
            f"Too few pairs can be compared with {file}: {_first(thin)}. Run on the baseline's "
            "pairs, or make this run the baseline with --judge-accept."
        )
    return None


def _first(parts: Sequence[object]) -> str:
    more = [f"and {len(parts) - _MOST_ROWS} more"] * (len(parts) > _MOST_ROWS)
    return "; ".join([*map(str, parts[:_MOST_ROWS]), *more])


def _directions(test: Comparison) -> Iterator[str]:
    for measure, better, worse, p in (
        ("caught", test.caught_better, test.caught_worse, test.caught_p),
        ("accepted", test.accepted_better, test.accepted_worse, test.accepted_p),
    ):
        yield f"  {_MEASURES[measure]}: better on {better:,}, worse on {worse:,}, {p_value(p)}"


def _partners(pairing: Pairing) -> str:
    return (
        f"{counted(pairing.matched, 'pair')} in both; no partner for {pairing.only_now:,} of "
        f"this run's and {pairing.only_before:,} of the baseline's"
    )


def _too_few(pairing: Pairing) -> str:
    blind = [shift for shift in pairing.shifts if shift.least_visible_drop is None]
    if blind and not (pairing.only_now or pairing.only_before):
        shift = blind[0]
        return f"no drop in {_MEASURES[shift.measure]} could show on {counted(shift.items, 'pair')}"
    return _partners(pairing)


def _moved(shift: Shift) -> str:
    return f"{share_of(shift.before)} to {share_of(shift.after)}"


def _shift(shift: Shift) -> str:
    if not shift.items:
        return f"{_MEASURES[shift.measure]}: there are none in both"
    drop = shift.least_visible_drop
    seen = f"a drop of {counted(math.ceil(round(100 * drop, 6)), 'point')}" if drop else "no drop"
    return (
        f"{_MEASURES[shift.measure]}: {_moved(shift)} of {shift.items:,} ({shift.broke:,} broke, "
        f"{shift.fixed:,} fixed), one-sided sign test {p_value(shift.corrected_p)}; "
        f"this sample could show {seen}{' or more' if drop else ''}"
    )


def _flips_of(summary: Summary, against: str, row: RowKey, other: RowKey) -> list[Flip]:
    return [
        flip
        for flip in summary.flips
        if (flip.against, flip.key) == (against, row)
        and (flip.against_model, flip.against_task, flip.against_framing) == other[:3]
    ]


def _listed(flips: Sequence[Flip]) -> Iterator[str]:
    kinds = grouped(flips, lambda flip: (flip.change, flip.label))
    for kind, now in _NOW.items():
        own = kinds.get(kind, [])
        for flip in own[:_MOST_FLIPS]:
            start = f"  {now}: {row_name(flip)}"
            yield (
                f"{start} “{excerpt(flip.text, max(20, 96 - len(start)))}”" if flip.text else start
            )
        if len(own) > _MOST_FLIPS:
            yield f"  {now}: {len(own) - _MOST_FLIPS:,} more, in flips.csv"
