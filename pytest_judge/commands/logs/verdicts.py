"""Each row of a log with its verdict: from the journal where it has one, else from the checker."""

import itertools
import time
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pytest_judge.checker import Checker, Decision
from pytest_judge.commands.logs.journal import Journal, digest
from pytest_judge.commands.logs.tables import Record, as_lines
from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs.columns import PairRow
from pytest_judge.items.pairs.logs import BadRow, Log
from pytest_judge.records import FAIL, PASS, UNSURE, Weakest
from pytest_judge.support.files import encode

# A batch is what a kill can cost, so its size follows the checker's speed.
_SECONDS = 5.0
_FEWEST_ROWS, _MOST_ROWS = 16, 1024
_MOST_CHARACTERS = 8_000_000

_NOT_JUDGED = "-"
_VERDICTS = {"P": PASS, "F": FAIL, "U": UNSURE, _NOT_JUDGED: UNSURE}

type Rows = Iterator[PairRow | BadRow]


class Checked(NamedTuple):
    row: PairRow | BadRow
    verdict: str
    is_judged: bool  # and not UNSURE for being empty, too long or unreadable
    is_earlier: bool  # an earlier run checked it


def check_log(checker: Checker, log: Log, journal: Journal, out: Path) -> Iterator[Checked]:
    rows = yield from _replayed(log.rows, journal)
    for batch in _batches(rows):
        decisions = _decided(checker, batch)
        marks = "".join(each.verdict[0] if each.stage else _NOT_JUDGED for each in decisions)
        lines = [_line(*each, log.by) for each in zip(batch, decisions, strict=True)]
        journal.add(marks, _digest(batch), as_lines(out, lines, is_first=journal.is_empty))
        yield from _checked(batch, marks, is_earlier=False)
    journal.finish()


def content(row: PairRow | BadRow) -> bytes:
    """All that a verdict's line depends on."""
    return encode(repr(tuple(row)))


def _replayed(rows: Rows, journal: Journal) -> Generator[Checked, None, Rows]:
    """Returns the rows that are still to be checked."""
    for earlier in journal.earlier():
        batch = list(itertools.islice(rows, len(earlier.marks)))
        if _digest(batch) != earlier.read:
            journal.require_same_log()
            return itertools.chain(batch, rows)
        journal.keep(earlier)
        yield from _checked(batch, earlier.marks, is_earlier=True)
    return rows


def _batches(rows: Rows) -> Iterator[list[PairRow | BadRow]]:
    batch: list[PairRow | BadRow] = []
    size, characters = _FEWEST_ROWS, 0
    try:
        for row in rows:
            batch.append(row)
            characters += sum(len(part) for part in row if isinstance(part, str))
            if len(batch) >= size or characters >= _MOST_CHARACTERS:
                began = time.monotonic()
                yield batch
                fitting = int(len(batch) * _SECONDS / max(time.monotonic() - began, 1e-6))
                size = max(_FEWEST_ROWS, min(fitting, 2 * size, _MOST_ROWS))
                batch, characters = [], 0
    except JudgeError:
        yield from filter(None, [batch])  # the rows before the one that cannot be read
        raise
    yield from filter(None, [batch])


def _decided(checker: Checker, batch: Sequence[PairRow | BadRow]) -> list[Decision]:
    pairs = [(row.reference, row.text, row.question) for row in batch if isinstance(row, PairRow)]
    decisions = iter(checker.check_many(pairs))
    return [
        next(decisions) if isinstance(row, PairRow) else Decision(UNSURE, None, None, row.problem)
        for row in batch
    ]


def _line(row: PairRow | BadRow, decision: Decision, by: Sequence[str]) -> Record:
    weakest = decision.weakest or Weakest("", "")
    line = {
        "row": row.number,
        "id": row.row_id or str(row.number),
        "verdict": decision.verdict,
        "score": decision.score,
        "weakest": weakest.sentence,
        "passage": weakest.passage,
        "reason": decision.reason,
    }
    slices = row.slices if isinstance(row, PairRow) else {}
    return line | {f"log.{name}" if name in line else name: slices.get(name, "") for name in by}


def _checked(
    batch: Sequence[PairRow | BadRow], marks: str, *, is_earlier: bool
) -> Iterator[Checked]:
    for row, mark in zip(batch, marks, strict=True):
        yield Checked(row, _VERDICTS[mark], mark != _NOT_JUDGED, is_earlier)


def _digest(batch: Sequence[PairRow | BadRow]) -> str:
    return digest(b"".join(map(content, batch)))
