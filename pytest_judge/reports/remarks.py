"""What the terminal summary says around its figures, as sentences that are not yet wrapped."""

import math
from collections.abc import Iterator, Sequence

from pytest_judge.analysis.comparisons import Comparison
from pytest_judge.analysis.grouping import task_name
from pytest_judge.analysis.scores import Row
from pytest_judge.analysis.statistics import ALPHA
from pytest_judge.analysis.summary import Repeat, Summary
from pytest_judge.support.counting import counted, grouped

_BASELINE = "literal"


def on_block(rows: Sequence[Row], summary: Summary, *, brief: bool) -> Iterator[str]:
    """On one model and task. `brief` keeps only findings, and what the task is about."""
    yield from (_score(row) for row in rows if row.kind != "verdict")
    yield from _paired(rows, summary, brief=brief)
    if not brief:
        yield from _chance_and_size([row for row in rows if row.kind == "verdict"])
    for row in rows:
        details = [
            *(_odds(row) if not brief or row.by_odds or row.task == "why" else ()),
            *(_habit(row) if not brief or row.task == "shuffle" else ()),
            *(_thinking(row) if not brief else ()),
            *_replies(row),
        ]
        if details:
            yield f"{row.framing}: {'; '.join(details)}"
    if repeats := [each for each in summary.repeats if _place(each) == _place(rows[0])]:
        changed = sum(each.changed_answers for each in repeats)
        ties = sum(each.changed_near_ties for each in repeats)
        yield (
            f"asked again, alone: {changed} of {sum(each.prompts for each in repeats)} answers "
            f"changed{f' ({ties} on a near-tie)' if changed else ''}"
        )


def on_models(summary: Summary) -> Iterator[str]:
    """One sentence for each pair of models that differ, on the clearest evidence."""
    tests = [test for test in summary.comparisons if test.kind == "model"]
    telling = [
        test
        for test in tests
        if test.references_better != test.references_worse
        and (test.corrected_p < ALPHA or _sides(test)[0] == _BASELINE)
    ]
    for (winner, loser), wins in grouped(telling, _sides).items():
        test = min(wins, key=lambda each: each.p)
        certain = sum(each.corrected_p < ALPHA for each in wins)
        name = f"{winner}, which uses no model," if winner == _BASELINE else winner
        more = f" and {certain - 1} more" if certain > 1 else ""
        own, other = (
            (test.better, test.worse) if winner == test.model else (test.worse, test.better)
        )
        yield (
            f"{name} {'beats' if certain else 'is ahead of'} {loser} in "
            f"{task_name(test.task, test.source)}/{test.framing} "
            f"({counted(own, 'item')} to {other}, "
            f"corrected {_p(test.corrected_p)}){more}"
        )
    if tests and all(test.corrected_p >= ALPHA for test in tests):
        yield f"no two models differ beyond chance ({counted(len(tests), 'sign test')}, corrected)"
    if changeable := sum(test.cut_offs_matter for test in tests):
        yield f"cut-offs could change {counted(changeable, 'comparison')} of models"


def on_run(summary: Summary) -> Iterator[str]:
    """The footnotes, the notes and the cost."""
    rows, tokens = summary.rows, summary.tokens
    if any(row.needs_rewording for row in rows):
        yield (
            "* needs a known-correct rewording, so it measures the model but cannot check real "
            "output"
        )
    if any(row.chance_p is not None for row in rows):
        yield "bounds (95% each) and tests against chance are one-sided, sign tests two-sided"
    if any(row.shared_references for row in rows):
        yield "some items share a reference, so the bounds and tests count them as fewer"
    if any(row.cut_offs_matter for row in rows) or any(
        test.cut_offs_matter for test in summary.comparisons
    ):
        yield "to see whether the token limit is the result, raise --judge-max-tokens"
    if ties := sum(row.near_ties for row in rows):
        tests = sum(row.tests for row in rows)
        yield f"near-ties, which another batch may answer differently: {ties} of {tests} tests"
    yield from (f"note: {note}" for note in summary.notes)
    if tokens.prompt or tokens.generated:
        yield (
            f"tokens: {tokens.prompt:,} in the prompts; this run computed {tokens.computed:,} "
            f"and generated {tokens.generated:,}"
        )


def framing_name(row: Row) -> str:
    """With the star of the footnote on rewordings."""
    return f"{row.framing} *" if row.needs_rewording else row.framing


def interval(bounds: tuple[float, float], target: float) -> str:
    shown = []
    for bound in bounds:
        rounded = round(100 * bound)
        # 28 of 28 has a lower bound of 89.85%, which must not read as reaching 90%.
        misleads = bound < target <= rounded / 100
        shown.append(math.floor(1000 * bound) / 10 if misleads else rounded)
    return f"{shown[0]}-{shown[1]}%"


def seconds(value: float) -> str:
    return f"{value:.1f}" if value < 1000 else f"{value:.0f}"


def _p(value: float | None) -> str:
    assert value is not None
    if value < 0.0001:
        return "p < 0.0001"
    return f"p = {value:.1g}" if value < 0.01 else f"p = {value:.{3 if value < 0.1 else 2}f}"


def _place(record: Row | Comparison | Repeat) -> tuple[str, str, str]:
    return record.model, record.task, record.source


def _sides(test: Comparison) -> tuple[str, str]:
    """The model that is ahead, then the other."""
    if test.references_better > test.references_worse:
        return test.model, test.against_model
    return test.against_model, test.model


def _paired(rows: Sequence[Row], summary: Summary, *, brief: bool) -> Iterator[str]:
    for test in summary.comparisons:
        if _place(test) != _place(rows[0]) or (brief and test.p >= ALPHA):
            continue
        if test.kind == "thinking":
            yield f"{test.framing}, thinking on against off: {_sign_test(test)}"
        elif test.kind == "framing" and test.against_framing == rows[0].framing:
            yield f"{test.framing} against {test.against_framing}: {_sign_test(test)}"


def _sign_test(test: Comparison) -> str:
    text = f"better on {counted(test.better, 'item')}, worse on {test.worse}"
    if (test.references_better, test.references_worse) != (test.better, test.worse):
        text += f" (by reference, {test.references_better} and {test.references_worse})"
    text += f", sign test {_p(test.p)}"
    return f"{text}; cut-offs could change that" if test.cut_offs_matter else text


def _chance_and_size(rows: Sequence[Row]) -> Iterator[str]:
    if rows:
        tests = (f"{row.framing} {row.right}/{row.of} right, {_p(row.chance_p)}" for row in rows)
        # The rows of a task have the same items, unless the run is partial.
        chances = dict.fromkeys(f"{row.chance:.0%}" for row in rows)
        yield f"against chance ({', '.join(chances)}): {'; '.join(tests)}"
    if sizes := [f"{row.items_to_settle} for {row.framing}" for row in rows if row.items_to_settle]:
        yield f"items that would settle it, at these shares: {', '.join(sizes)}"


def _score(row: Row) -> str:
    text = f"{row.framing}: {row.right}/{row.of} right ({row.right / row.of:.0%})"
    if row.chance is not None:
        text += f"; chance {row.chance:.0%}, {_p(row.chance_p)}"
    if row.consensus_right is not None:
        text += f"; consensus solver {row.consensus_right / row.of:.0%}"
    return f"{text}; {seconds(row.seconds_per_item)} s/item"


def _odds(row: Row) -> Iterator[str]:
    if row.auc is not None:
        yield f"AUC {row.auc:.2f} for its odds of PASS"


def _habit(row: Row) -> Iterator[str]:
    if letter := row.habit:
        yield (
            f"favours {letter} (its answer to {row.letters[letter]} of {row.prompts} prompts, "
            f"the right one in {row.right_letters[letter]})"
        )


def _thinking(row: Row) -> Iterator[str]:
    if row.thinking_tokens_per_item:
        yield f"{row.thinking_tokens_per_item:.0f} thinking tokens an item"


def _replies(row: Row) -> Iterator[str]:
    counts = {
        "unsure" if row.by_odds else "unreadable": row.unreadable,
        "cut off": row.cut_off,
        "not in the form asked for": row.format_slips,
    }
    if found := [f"{count} {kind}" for kind, count in counts.items() if count]:
        yield f"of {row.tests} replies, {', '.join(found)}"
    if row.cut_offs_matter:
        yield "cut-offs could change the conclusion"
