"""What went wrong in one result, in words for the terminal and the page."""

from collections.abc import Iterable

from pytest_judge.analysis.pairing import Flip
from pytest_judge.items.pairs.loading import MUTATED_OFFSET
from pytest_judge.records import Change, Result
from pytest_judge.support.printing import harmless

_MOST_CHARACTERS = 2000  # of one text in the terminal
_NO_ANSWER = {
    "cut_off": "cut off before an answer",
    "unreadable": "no answer was read",
    "unsure": "UNSURE",
}
_ENDINGS = {"length": "cut off at the token limit", "loop": "stopped in a loop", "too_long": ""}


def missed(results: Iterable[Result]) -> list[Result]:
    """What the scores count as not right. A probe feeds no score."""
    return [result for result in results if result.outcome != "right" and not result.probe]


def row_name(placed: Result | Flip) -> str:
    """How the user finds an item again: "row 12 (ID a7)"."""
    if placed.source == "generated":
        return f"item {placed.item}"
    is_twin, row = divmod(placed.item, MUTATED_OFFSET)
    own_name = f" (ID {excerpt(placed.row_id, 100)})" if placed.row_id else ""
    return f"row {row}{own_name}{', changed' if is_twin else ''}"


def excerpt(text: str, most: int) -> str:
    """The start of a text, on one line."""
    line = harmless(" ".join(text.split()))
    return line if len(line) <= most else f"{line[: most - 1]}…"


def describe_miss(result: Result, file: str | None = None) -> list[str]:
    """`file` is the data file that its pair came from."""
    change = missed_change(result)
    place = f"{file}, " * bool(file) + row_name(result)
    if result.source == "labelled":
        place += f", labelled {result.label}"
    parts = {
        "from": "" if result.source == "generated" else place,
        "changed": describe_change(change) if change else "",
        **(
            {"prompt": result.messages[-1]["content"]}
            if result.messages
            else {"question": result.question, "reference": result.reference, "text": result.text}
        ),
        "thinking": result.thinking,
        "reply": result.reply or ("(empty)" if result.messages else ""),
        "weakest": result.weakest.sentence if result.weakest else "",
        "nearest": result.weakest.passage if result.weakest else "",
        "reading": describe_reading(result),
    }
    lines = harmless(f"{result.id}: {headline(result)}").split("\n")
    for name, text in parts.items():
        if text:
            first, *others = harmless(_shortened(text)).split("\n")
            lines += [f"  {name + ':':<9} {first}", *(f"{'':12}{line}".rstrip() for line in others)]
    return lines


def headline(result: Result) -> str:
    """The answer against the key, as in "passed a wrong text: answered B, expected A"."""
    if result.answer is None:
        return f"{_NO_ANSWER[result.outcome]}, expected {result.expected}"
    answers = f"answered {result.answer}, expected {result.expected}"
    if result.verdict in (None, result.label):
        return answers
    what = "passed a wrong text" if result.verdict == "pass" else "failed a right text"
    return f"{what}: {answers}"


def missed_change(result: Result) -> Change | None:
    """The change in the option that was picked, or else in the text that was checked."""
    if picked := result.option_changes.get(result.answer or ""):
        return picked
    return result.change if result.gives_verdict else None


def describe_change(change: Change) -> str:
    before, after = (f"“{text}”" if text else "nothing" for text in (change.before, change.after))
    return f"{change.fact}, from {before} to {after} ({change.kind})"


def describe_reading(result: Result) -> str:
    notes = [
        result.reason,
        "" if result.is_whole else _ENDINGS[result.finish],
        "not in the form asked for" if result.format_slip else "",
        "a near-tie" if result.near_tie else "",
    ]
    return "; ".join(filter(None, notes))


def _shortened(text: str) -> str:
    """Both ends of a long text, since an answer may be at either."""
    if len(text) <= _MOST_CHARACTERS:
        return text
    half = _MOST_CHARACTERS // 2
    gap = f"[{len(text) - 2 * half:,} more characters in results.jsonl]"
    return f"{text[:half]}\n{gap}\n{text[-half:]}"
