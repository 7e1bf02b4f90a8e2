"""The sheets of an xlsx file, as grids."""

import functools
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

lazy from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs.grids import HEADER_ROWS, Grid
from pytest_judge.items.pairs.rows import check_size, check_unpacked, shown

_FILLED_CELL = re.compile(rb"<(?:\w+:)?c\s[^<>]*?\br=[\"']([A-Za-z]+)(\d{1,20})[^<>]*+(?<!/)>")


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
            f"{path} is not a readable xlsx file ({shown(error, 100)}). Save it again, without a "
            "password."
        ) from error


def _check_workbook(path: Path, content: bytes) -> None:
    """Calamine allocates gigabytes for one far-off cell, and aborts the process if it cannot."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_unpacked(path, sum(part.file_size for part in archive.infolist()))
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
