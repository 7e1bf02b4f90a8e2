"""A log: any number of rows, which have no labels and are read one at a time."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs.columns import (
    Columns,
    PairRow,
    as_text,
    find_columns,
    read_pair,
    required_names,
)
from pytest_judge.items.pairs.data_files import open_rows
from pytest_judge.items.pairs.fields import pick
from pytest_judge.items.pairs.rows import ColumnsOption, DataFile, FileRow

COLUMNS = ColumnsOption("--columns")
_SAMPLE_ROWS = 1000  # in which the columns are sought


class BadRow(NamedTuple):
    """A row that holds no pair. The rows after it can still be read."""

    number: int
    row_id: str
    problem: str


class Log(NamedTuple):
    rows: Iterator[PairRow | BadRow]
    by: Sequence[str]
    notes: Sequence[str]


def open_log(path: Path, named: Mapping[str, str]) -> Log:
    """Under the columns that `parse_columns` gave."""
    file = replace(open_rows(path, required_names(named)), option=COLUMNS)
    rows = iter(file.rows)
    sample = list(itertools.islice(rows, _SAMPLE_ROWS))
    columns = find_columns(file, sample, named)
    pairs = (_read(file, row, columns) for row in itertools.chain(sample, rows))
    return Log(pairs, columns.by, file.notes)


def count_rows(path: Path, named: Mapping[str, str]) -> int | None:
    """None if the log cannot be read to its end."""
    with suppress(JudgeError):
        return sum(1 for _ in open_rows(path, required_names(named)).rows)
    return None


def _read(file: DataFile, row: FileRow, columns: Columns) -> PairRow | BadRow:
    try:
        return read_pair(file, row, columns)
    except JudgeError as error:
        row_id = as_text(pick(row.fields, columns.id)) or ""
        return BadRow(row.number, row_id, str(error).removeprefix(f"{file.where(row.number)}: "))
