"""A stratified sheet that has come back with labels, held against the sample that was drawn."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pytest_judge.analysis.logs.strata import Stratum
from pytest_judge.commands.logs.sampling import Draw
from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs.columns import as_text, read_cell, require_column
from pytest_judge.items.pairs.copies import plain
from pytest_judge.items.pairs.data_files import read_rows
from pytest_judge.items.pairs.logs import COLUMNS
from pytest_judge.items.pairs.rows import listing
from pytest_judge.items.pairs.sheets import (
    KEY,
    Key,
    as_drawn,
    has_keys,
    read_keys,
    read_sheet_labels,
)
from pytest_judge.records import Label
from pytest_judge.support.counting import counted, grouped

_COMPARED = 2000  # characters
_FEW_WORDS = 3


class Answer(NamedTuple):
    place: str  # in the file, for a message
    text: str
    label: Label | None


class Filled(NamedTuple):
    path: Path
    answers: Mapping[Key, Answer]


def read_filled(
    path: Path, column: str, meanings: Mapping[str, Label], cutoff: float | None
) -> Filled:
    file = replace(read_rows(path, ["text"]), option=COLUMNS)
    rows = [as_drawn(file, row) for row in file.rows]
    if not rows:
        raise JudgeError(f"{path} has no rows. Name the sheet that you labelled.")
    if not has_keys(rows):
        raise JudgeError(
            f"{path} has no column {KEY!r}, so nothing shows that its rows were drawn at random. "
            "Label the sheet that --to-label N writes, and keep that column."
        )
    keys = read_keys(file, rows)
    if keys[0].kind == "random":
        raise JudgeError(
            f"{path} was drawn by pytest-judge sample. Give it to pytest --judge-data, or label "
            "the sheet that check --to-label N writes."
        )
    require_column(file, rows, column, "label")
    labels = read_sheet_labels(file, rows, column, meanings, cutoff)
    answers = (
        Answer(file.where(row.number), plain(as_text(read_cell(file, row, "text")) or ""), label)
        for row, label in zip(rows, labels, strict=True)
    )
    return Filled(path, dict(zip(keys, answers, strict=True)))


def strata_of(filled: Filled, draw: Draw) -> dict[str, Stratum]:
    """`draw` has been made again, with the size and the seed in the sheet's keys."""
    sample = draw.sample()
    texts = {each.key: plain(each.pair.text) for each in sample}
    _require_same_rows(filled, texts)
    strata = {}
    for verdict, own in grouped(sample, lambda each: each.stratum).items():
        labels = Counter(filled.answers[each.key].label for each in own)
        strata[verdict] = Stratum(draw.rows[verdict], len(own), labels["fail"], labels["pass"])
    return strata


def _require_same_rows(filled: Filled, texts: Mapping[Key, str]) -> None:
    everyone = set(texts.values())
    for key, answer in filled.answers.items():
        if key not in texts:
            raise JudgeError(
                f"{answer.place} was not drawn from this log with this checker's verdicts. Use the "
                "log, the --columns and the checker of that sheet, or draw a new one."
            )
        is_moved = answer.text != texts[key] and answer.text in everyone
        if is_moved or not _is_like(answer.text, texts[key]):
            raise JudgeError(
                f"{answer.place}: the text is not the one that was drawn with this key. Undo the "
                "edit, or the sort that moved only some of the columns."
            )
    if dropped := [str(key.place) for key in texts if key not in filled.answers]:
        raise JudgeError(
            f"{filled.path} lacks {counted(len(dropped), 'row')} of the sample (number "
            f"{listing(dropped)}), and the rest are no random sample. Put them back."
        )


def _is_like(found: str, drawn: str) -> bool:
    """Excel rewrites a number or a date, cuts a long cell, and loses what a code page lacks."""
    words = [word for word in drawn[:_COMPARED].split() if word.isascii() and word.isalpha()]
    return len(words) < _FEW_WORDS or all(word in found for word in words)
