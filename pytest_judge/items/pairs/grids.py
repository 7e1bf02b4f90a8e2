"""The cells of a delimited file or a workbook, before anything is known of their meaning."""

import csv
import functools
import io
import itertools
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

lazy from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from pytest_judge.errors import JudgeError

MAX_ROWS = 500_000
MAX_CELLS = 20_000_000
MAX_UNPACKED_MEGABYTES = 500
HEADER_ROWS = 30  # titles and notes may stand above the header

_TOP_CHARACTERS = 100_000
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_FILLED_CELL = re.compile(rb"<(?:\w+:)?c\s[^<>]*?\br=[\"']([A-Za-z]+)(\d{1,20})[^<>]*+(?<!/)>")


class Grid(NamedTuple):
    """One way to see a file as cells: under one delimiter, or one of its sheets."""

    top: Sequence[Sequence[object]]  # the rows that may be the header
    below: Callable[[int], Iterable[Sequence[object]]]  # all rows after that one of them
    sheet: str = ""


def check_size(path: Path, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise JudgeError(
            f"{path} is over the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells, empty ones "
            "included. Use a sample of it, with only the columns that are needed."
        )


def delimited_grids(path: Path, text: str) -> Iterator[Grid]:
    for delimiter in ",\t;|":
        lines = io.StringIO(text[:_TOP_CHARACTERS], newline="")
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        top, starts = [], [0]
        with _any_cell_length():
            for cells in itertools.islice(reader, HEADER_ROWS):
                top.append(cells)
                starts.append(lines.tell())
        yield Grid(top, functools.partial(_rows_below, path, text, delimiter, starts))


def _rows_below(
    path: Path, text: str, delimiter: str, starts: Sequence[int], at: int
) -> list[list[str]]:
    header, table = text[starts[at] : starts[at + 1]], text[starts[at] :]
    if delimiter == "\t":
        rows = _parse(path, table, at, delimiter, quoted=False)
        if not _has_csv_quoting(rows):
            return rows[1:]
    # A space after a delimiter is part of the text, unless the header has one too.
    return _parse(path, table, at, delimiter, spaced=f"{delimiter} " in header)[1:]


def _has_csv_quoting(rows: Sequence[Sequence[str]]) -> bool:
    """Spreadsheets quote TSV as they do CSV, while in most data sets a quote is just a quote."""
    if any(map(_QUOTED.fullmatch, rows[0])):
        return True
    with_quotes = [cell for cells in rows for cell in cells if '"' in cell]
    if any(len(cells) != len(rows[0]) for cells in rows if '"' in "".join(cells)):
        # A quoted cell that holds a tab or a line break was cut in two.
        return any(cell[0] == '"' and _QUOTED.fullmatch(cell + '"') for cell in with_quotes)
    needs_quoting = any('"' in cell[1:-1] or "," in cell for cell in with_quotes)
    return needs_quoting and all(map(_QUOTED.fullmatch, with_quotes))


def _parse(
    path: Path, text: str, above: int, delimiter: str, *, quoted: bool = True, spaced: bool = False
) -> list[list[str]]:
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=spaced,
        strict=True,
    )
    rows: list[list[str]] = []
    try:
        with _any_cell_length():
            for cells in reader:
                rows.append(cells)
                check_size(path, len(rows), len(cells))
    except csv.Error as error:
        raise JudgeError(
            f"{path}, row {above + len(rows) + 1}: a quoted cell does not end where it should. "
            'Put quotes around the whole cell, and write each quote inside it twice: "".'
        ) from error
    return rows


@contextmanager
def _any_cell_length() -> Iterator[None]:
    # The limit is the whole process's, so the user's own tests get theirs back.
    previous = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(previous)


def sheet_grids(path: Path, content: bytes) -> Iterator[Grid]:
    try:
        _check_workbook(path, content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for about in workbook.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=True)
                rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                yield _sheet_grid(about.name, rows, sheet.merged_cell_ranges)
    except JudgeError:
        raise
    except Exception as error:  # a damaged archive fails in many ways, in zipfile and in calamine
        raise JudgeError(
            f"{path} is not a readable xlsx file ({error}). Save it again, without a password."
        ) from error


def _check_workbook(path: Path, content: bytes) -> None:
    """Calamine allocates gigabytes for one far-off cell, and aborts the process if it cannot."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_MEGABYTES * 1_000_000:
            raise JudgeError(
                f"{path} unpacks to over the limit of {MAX_UNPACKED_MEGABYTES} MB. Split it."
            )
        cells = 0
        for part in archive.infolist():
            places = _FILLED_CELL.findall(archive.read(part))
            rows = max((int(row) for _, row in places), default=1)
            cells += rows * max(map(_column_number, {column for column, _ in places}), default=0)
            check_size(path, rows, cells // max(rows, 1))


def _column_number(letters: bytes) -> int:
    return functools.reduce(lambda number, letter: number * 26 + letter % 32, letters[:9], 0)


def _sheet_grid(
    name: str, rows: Sequence[list[Any]], merged: Iterable[tuple[tuple[int, int], tuple[int, int]]]
) -> Grid:
    # A reference that is merged down the side of several texts belongs to each of them.
    for (first, column), (last, _) in merged:
        for cells in rows[first + 1 : last + 1]:
            cells[column : column + 1] = rows[first][column : column + 1]
    return Grid(rows[:HEADER_ROWS], lambda at: rows[at + 1 :], name)
