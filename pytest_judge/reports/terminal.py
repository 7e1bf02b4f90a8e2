"""The terminal summary: the answer first, then each model's scores, then what to do next."""

import shlex
import textwrap
from collections.abc import Iterable, Sequence
from statistics import fmean

from pytest_judge.analysis.conclusion import percent
from pytest_judge.analysis.grouping import task_name
from pytest_judge.analysis.scores import Row
from pytest_judge.analysis.summary import Summary
from pytest_judge.records import base_model
from pytest_judge.reports import remarks
from pytest_judge.support.counting import counted, grouped

WIDTH = 100
# With more blocks than this, the tests that found nothing are left to the tables.
_MOST_BLOCKS_IN_FULL = 8
_ASKED_AS, _CAUGHT, _ACCEPTED = "asked as", "wrong texts caught", "right texts accepted"


def summary_lines(summary: Summary, same_items: Sequence[str] = ()) -> list[str]:
    """`same_items` are the arguments that name the user's own task and data."""
    blocks = grouped(summary.rows, lambda row: (row.model, row.task, row.source)).values()
    brief = len(blocks) > _MOST_BLOCKS_IN_FULL
    sections = [_wrapped([summary.conclusion.text])]
    columns = _Columns(summary)
    # In brief, a model's blocks run together under one heading, and only its first is in full.
    for together in grouped(blocks, lambda rows: rows[0].model if brief else _title(rows)).values():
        lines: list[str] = []
        for rows in together:
            lines += _wrapped([_title(rows)])
            verdicts = [row for row in rows if row.kind == "verdict"]
            if verdicts and columns.heading not in lines:
                lines.append(columns.heading)
            lines += [line for row in verdicts for line in columns.lines(row)]
            said = remarks.on_block(rows, summary, brief=rows is not together[0])
            lines += _wrapped(said, indent=2)
        sections.append(lines)
    sections.append(_wrapped(remarks.on_models(summary)))
    sections.append([*_wrapped(remarks.on_run(summary)), *_next_step(summary, same_items)])
    return [line for section in sections if section for line in ["", *section]][1:]


def _wrapped(paragraphs: Iterable[str], indent: int = 0) -> list[str]:
    wrapper = textwrap.TextWrapper(WIDTH, " " * indent, " " * (indent + 2), break_on_hyphens=False)
    return [line for paragraph in paragraphs for line in wrapper.wrap(paragraph)]


def _title(rows: Sequence[Row]) -> str:
    items, runs = max(row.items for row in rows), max(row.runs for row in rows)
    size = counted(items, "item") + (f", {runs} runs" if runs > 1 else "")
    return f"{rows[0].model}, {task_name(rows[0].task, rows[0].source)}: {size}"


class _Columns:
    """Lays out the rows that give verdicts, lined up across all blocks."""

    def __init__(self, summary: Summary) -> None:
        self._target = summary.target
        rows = [row for row in summary.rows if row.kind == "verdict"]
        shares = [share for row in rows for share in self._shares(row)]
        self._count_width = max((len(count) for count, _ in shares), default=0)
        self._bounds_width = max((len(bounds) for _, bounds in shares), default=0)
        cell = self._count_width + 1 + self._bounds_width
        # A long framing name reaches under the next heading, which is wider than its figures.
        name = max((len(remarks.framing_name(row)) for row in rows), default=0)
        self._left_width = max(name + 1 + cell, len(f"{_ASKED_AS}  {_CAUGHT}"))
        self._right_width = max(cell, len(_ACCEPTED))
        start = self._start(_ASKED_AS, _CAUGHT, _ACCEPTED, "s/item")
        self.heading = f"{start}trust at {percent(summary.target)}"

    def lines(self, row: Row) -> list[str]:
        caught, accepted = (
            f"{count:>{self._count_width}} {bounds:<{self._bounds_width}}"
            for count, bounds in self._shares(row)
        )
        start = self._start(
            remarks.framing_name(row), caught, accepted, remarks.seconds(row.seconds_per_item)
        )
        if not row.trust_reason:
            return [start + row.trust]
        whole = f"{start}{row.trust}: {row.trust_reason}"
        if len(whole) <= WIDTH:
            return [whole]
        return [f"{start}{row.trust}:", row.trust_reason.rjust(WIDTH)]

    def _start(self, name: str, caught: str, accepted: str, seconds: str) -> str:
        left = name + caught.rjust(self._left_width - len(name))
        return f"  {left}  {accepted:>{self._right_width}}  {seconds:>6}  "

    def _shares(self, row: Row) -> list[tuple[str, str]]:
        return [
            (f"{hits}/{of}", f"({remarks.interval(bounds, self._target)})" if bounds and of else "")
            for hits, of, bounds in (
                (row.caught, row.wrong_texts, row.caught_bounds),
                (row.accepted, row.right_texts, row.accepted_bounds),
            )
        ]


def _next_step(summary: Summary, same_items: Sequence[str]) -> list[str]:
    """The command that certifies the most promising judge."""
    rows = [
        row
        for row in summary.rows
        if row.kind == "verdict" and summary.conclusion.model in (None, row.model)
    ]
    if not rows:
        return []
    models = {name for name, judge in summary.judges.items() if judge.parameters}

    def promise(own: Sequence[Row]) -> tuple[bool, bool, float]:
        """Over all of a judge's rows: among many small ones, even a coin has a good one."""
        usable = [row for row in own if not row.needs_rewording]
        share = fmean(row.weaker_share for row in usable or own)
        return base_model(own[0].model) in models, bool(usable), share

    best = max(grouped(rows, lambda row: row.model).values(), key=promise)[0]
    name = base_model(best.model)
    judge = summary.judges.get(name)
    spec = str(judge.settings.get("spec", name) if judge else name)
    # pytest takes a path that stands alone for a test path, and moves its rootdir.
    is_path = spec.lower().endswith(".gguf") or "/" in spec or "\\" in spec
    words = [f"--judge-model={spec}"] if is_path else ["--judge-model", spec]
    if best.think:
        words += ["--judge-think", "on"]
    return _command("next: pytest", [*same_items, *words, "--judge-certify", f"{summary.target:g}"])


def _command(start: str, words: Sequence[str]) -> list[str]:
    """Continued with backslashes, so that a long command can still be pasted into a shell."""
    lines = [start]
    for word in words:
        if len(f"{lines[-1]} {shlex.quote(word)} \\") <= WIDTH:
            lines[-1] += f" {shlex.quote(word)}"
            continue
        lines[-1] += " \\"
        # The pieces of one word stay unindented: a space would split it.
        size = WIDTH // 6 if "'" in word else WIDTH - 10  # quoting makes five characters of a '
        pieces = [shlex.quote(word[at : at + size]) for at in range(0, len(word), size)]
        pieces[0] = f"  {pieces[0]}"
        lines += [*(f"{piece}\\" for piece in pieces[:-1]), pieces[-1]]
    return lines
