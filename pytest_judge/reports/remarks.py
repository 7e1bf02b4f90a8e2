"""What the terminal summary says around its figures, as sentences that are not yet wrapped."""

from collections.abc import Iterator, Sequence

from pytest_judge.analysis.comparisons import Comparison
from pytest_judge.analysis.grouping import task_name
from pytest_judge.analysis.scores import Row
from pytest_judge.analysis.statistics import ALPHA
from pytest_judge.analysis.summary import Repeat, Summary
from pytest_judge.reports.numbers import p_value, seconds
from pytest_judge.reports.slices import on_slices
from pytest_judge.support.counting import counted, grouped, share_of

NO_MODEL = ("literal", "new-words")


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
        yield from on_slices(row, summary, named=len(rows) > 1)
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
    best = [standing.model for standing in summary.conclusion.standings[:1]]
    clear = [test for test in tests if test.finding != "no clear difference"]
    for (first, second, is_win), own in grouped(clear, _sides).items():
        test = min(own, key=lambda each: each.p)
        side = 1 if first == test.model else -1
        caught = "{:,} to {:,}".format(*(test.caught_better, test.caught_worse)[::side])
        accepted = "{:,} to {:,}".format(*(test.accepted_better, test.accepted_worse)[::side])
        name = f"{first}, which uses no model," if first in NO_MODEL else first
        where = f"{task_name(test.task, test.source)}/{test.framing}"
        more = f" and {len(own) - 1} more" if len(own) > 1 else ""
        if is_win:
            ahead, behind = (test.better, test.worse)[::side]
            yield (
                f"{name} beats {second} in {where} ({counted(ahead, 'item')} to {behind:,}, "
                f"sign test, corrected {p_value(test.corrected_p)}){more}"
            )
        elif first in best or second in best:  # nearly any two weak judges err differently
            yield (
                f"{name} catches more than {second} ({caught}) but accepts fewer ({accepted}) "
                f"in {where}{more}"
            )
    if tests and not clear:
        yield f"no model is clearly better than another ({counted(len(tests), 'sign test')})"
    if changeable := sum(test.cut_offs_matter for test in tests):
        yield f"cut-offs could change {counted(changeable, 'comparison')} of models"


def on_run(summary: Summary) -> Iterator[str]:
    """The footnotes, the notes and the cost."""
    rows = summary.rows
    for each in summary.yardsticks:
        longer = each.shortness_auc < 0.5
        yield (
            f"with no model, on {task_name(each.task, each.source)}: new-words has AUC "
            f"{each.new_words_auc:.2f}, and length alone {abs(longer - each.shortness_auc):.2f} "
            f"(passing the {'longer' if longer else 'shorter'} texts)"
        )
    if any(row.needs_rewording for row in rows):
        yield (
            "* needs a known-correct rewording, so it measures the model but cannot check real "
            "output"
        )
    if any(row.chance_p is not None for row in rows):
        yield "the bounds in brackets (95% each) and the tests against chance are one-sided"
    if summary.comparisons:
        yield "the tests between two rows are two-sided"
    if any(row.shared_references for row in rows):
        yield "some items share a reference, so the bounds and tests count them as fewer"
    if any(row.cut_offs_matter for row in rows) or any(
        test.cut_offs_matter for test in summary.comparisons
    ):
        yield "to see whether the token limit is the result, raise --judge-max-tokens"
    if ties := sum(row.near_ties for row in rows):
        tests = sum(row.tests for row in rows)
        yield f"near-ties, which another batch may answer differently: {ties} of {tests} tests"
    yield from _circumstances(summary)


def _circumstances(summary: Summary) -> Iterator[str]:
    tokens = summary.tokens
    for judge in summary.judges.values():
        if judge.chats and (precision := judge.settings.get("precision")):
            yield f"{judge.name} ran in {precision.upper()} precision"
    yield from (f"note: {note}" for note in summary.notes)
    if tokens.prompt or tokens.generated:
        yield (
            f"tokens: {tokens.prompt:,} in the prompts; this run computed {tokens.computed:,} "
            f"and generated {tokens.generated:,}"
        )


def framing_name(row: Row) -> str:
    """With the star of the footnote on rewordings."""
    return f"{row.framing} *" if row.needs_rewording else row.framing


def trust_name(row: Row) -> str:
    """A trusted row has a reason only if it falls short once the other rows are paid for."""
    return "trusted alone" if row.trust == "trusted" and row.trust_reason else row.trust


def _place(record: Row | Comparison | Repeat) -> tuple[str, str, str]:
    return record.model, record.task, record.source


def _sides(test: Comparison) -> tuple[str, str, bool]:
    """The better model, or in a trade-off the one that catches more, then the other."""
    is_win = test.finding != "trade-off"
    is_first = test.finding == "better" if is_win else test.caught_better > test.caught_worse
    first, second = (test.model, test.against_model)[:: 1 if is_first else -1]
    return first, second, is_win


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
    text += f", sign test {p_value(test.p)}"
    if test.finding == "trade-off":
        text += ", but only by trading one kind of error for the other"
    return f"{text}; cut-offs could change that" if test.cut_offs_matter else text


def _chance_and_size(rows: Sequence[Row]) -> Iterator[str]:
    if rows:
        tests = (
            f"{row.framing} {row.right}/{row.of} right, {p_value(row.chance_p)}" for row in rows
        )
        # The rows of a task have the same items, unless the run is partial.
        chances = dict.fromkeys(f"{row.chance:.0%}" for row in rows)
        yield f"against chance ({', '.join(chances)}): {'; '.join(tests)}"
    if sizes := [f"{row.items_to_settle} for {row.framing}" for row in rows if row.items_to_settle]:
        yield f"items that would settle it, at these shares: {', '.join(sizes)}"


def _score(row: Row) -> str:
    text = f"{row.framing}: {row.right}/{row.of} right ({share_of(row.right / row.of)})"
    if row.chance is not None:
        text += f"; chance {row.chance:.0%}, {p_value(row.chance_p)}"
    if row.consensus_right is not None:
        text += f"; consensus solver {row.consensus_right / row.of:.0%}"
    return f"{text}; {seconds(row.seconds_per_item)} s/item"


def _odds(row: Row) -> Iterator[str]:
    if row.auc is not None:
        inverted = ", which is inverted: wrong texts get the higher ones" * row.is_inverted
        yield f"AUC {row.auc:.2f} for its odds of PASS{inverted}"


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
        "UNSURE": row.unsure,
        "unreadable": row.unreadable,
        "cut off": row.cut_off,
        "not in the form asked for": row.format_slips,
    }
    if found := [f"{count} {kind}" for kind, count in counts.items() if count]:
        yield f"of {row.tests} replies, {', '.join(found)}"
    if row.cut_offs_matter:
        yield "cut-offs could change the conclusion"
