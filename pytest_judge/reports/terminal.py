"""The terminal summary: the answer first, then each model's scores, then what to do next."""

import shlex
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from pytest_judge.analysis.grouping import task_name
from pytest_judge.analysis.scores import Row
from pytest_judge.analysis.summary import Summary
from pytest_judge.reports import answer, changes, numbers, remarks
from pytest_judge.reports.advice import Advice, advise
from pytest_judge.support.counting import counted, grouped, percent, share_of

WIDTH = 100
# With more blocks than this, the tests that found nothing are left to the tables.
_MOST_BLOCKS_IN_FULL = 8
_ASKED_AS, _CAUGHT, _ACCEPTED = "asked as", "wrong texts caught", "right texts accepted"


def summary_lines(summary: Summary) -> list[str]:
    advice = advise(summary)
    answers = _answer(summary, advice), changes.on_baseline(summary), changes.on_tasks(summary)
    sections = [*map(_wrapped, answers), *_blocks(summary)]
    sections += [_wrapped(remarks.on_models(summary)), _wrapped(remarks.on_run(summary))]
    sections = list(_explained(sections))
    if advice and advice.arguments:
        sections[-1] += _command("next: pytest", advice.arguments)
    return [line for section in sections if section for line in ["", *section]][1:]


def _answer(summary: Summary, advice: Advice | None) -> list[str]:
    lines = [summary.conclusion.text]
    if advice:
        lines.append(advice.text + " The command is at the end." * bool(advice.arguments))
    if len(summary.conclusion.standings) > 1:
        lines += (f"  {line}" for line in answer.on_judges(summary))
    return [*lines, answer.on_sources(summary)] if summary.rows else lines


def _blocks(summary: Summary) -> Iterator[list[str]]:
    blocks = grouped(summary.rows, lambda row: (row.model, row.task, row.source)).values()
    brief = len(blocks) > _MOST_BLOCKS_IN_FULL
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
            lines += _wrapped(f"  {remark}" for remark in said)
        yield lines


def _explained(sections: Iterable[list[str]]) -> Iterator[list[str]]:
    """Each term's meaning, under the first section that uses it."""
    unexplained = dict(answer.TERMS)
    for lines in sections:
        text = " ".join(" ".join(lines).split())
        terms = [term for term in unexplained if term in text]
        yield [*lines, *_wrapped(f"  ({term}: {unexplained.pop(term)})" for term in terms)]


def _wrapped(paragraphs: Iterable[str]) -> list[str]:
    """A paragraph keeps its indent, and its further lines hang under that."""
    return [
        line
        for paragraph in paragraphs
        for line in textwrap.wrap(
            paragraph,
            WIDTH,
            subsequent_indent="    " if paragraph.startswith(" ") else "  ",
            break_on_hyphens=False,
        )
    ]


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
            remarks.framing_name(row), caught, accepted, numbers.seconds(row.seconds_per_item)
        )
        start += remarks.trust_name(row)
        whole = ": ".join(filter(None, [start, row.trust_reason]))
        fits = len(whole) <= WIDTH or not row.trust_reason
        return [whole] if fits else [f"{start}:", row.trust_reason.rjust(WIDTH)]

    def _start(self, name: str, caught: str, accepted: str, seconds: str) -> str:
        left = name + caught.rjust(self._left_width - len(name))
        return f"  {left}  {accepted:>{self._right_width}}  {seconds:>6}  "

    def _shares(self, row: Row) -> list[tuple[str, str]]:
        return [
            (f"{hits}/{of} {share_of(hits / of):>4}", f"({numbers.interval(bounds, self._target)})")
            if bounds and of
            else (f"{hits}/{of}", "")
            for hits, of, bounds in (
                (row.caught, row.wrong_texts, row.caught_bounds),
                (row.accepted, row.right_texts, row.accepted_bounds),
            )
        ]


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
