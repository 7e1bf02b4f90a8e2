"""Cells in rows and columns, and finding the header that names them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs.fields import Unusable, loose
from pytest_judge.items.pairs.rows import DataFile, FileRow, shown
from pytest_judge.support.texts import is_blank

HEADER_ROWS = 30  # titles and notes may stand above the header

_COLUMN_NAME = re.compile(r"[^,;|\t]{0,40}")


class Grid(NamedTuple):
    """One way to see a file as cells: under one delimiter, or one of its sheets."""

    top: Sequence[Sequence[object]]  # the rows that may be the header
    below: Callable[[int], Iterable[Sequence[object]]]  # all rows after that one of them
    sheet: str = ""


def grid_file(path: Path, grids: Iterable[Grid], required: Sequence[str]) -> DataFile:
    """The header is the first row with the required names, which settles the delimiter or sheet."""

    def likeness(candidate: tuple[Grid, int]) -> tuple[bool, bool]:
        grid, at = candidate
        cells = list(map(str, grid.top[at]))
        names = set(map(loose, cells)) - {""}
        # A nested field's column is named by the start of its name.
        if all(any(f"{loose(each)}.".startswith(f"{n}.") for n in names) for each in required):
            return True, True
        # Failing that, the row that the error message should quote: several names, no sentences.
        return False, len(names) > 1 and all(map(_COLUMN_NAME.fullmatch, cells))

    candidates = [
        (grid, at) for grid in grids for at, cells in enumerate(grid.top) if not _is_empty(cells)
    ]
    if not candidates:
        return DataFile(path, ())
    grid, at = best = max(candidates, key=likeness)
    header = [str(cell).strip() for cell in grid.top[at]]
    if not likeness(best)[0]:
        return DataFile(path, (), header=header)
    others = {each[0].sheet for each in candidates if likeness(each)[0]} - {grid.sheet}
    note = f"Only the sheet {shown(grid.sheet)} was read, though others have the same columns."
    rows = _body(path, header, enumerate(grid.below(at), at + 2))
    return DataFile(path, rows, header=header, notes=(note,) if others else ())


def _is_empty(cells: Iterable[object]) -> bool:
    return all(is_blank(str(cell)) for cell in cells)


def _body(
    path: Path, header: Sequence[str], rows: Iterable[tuple[int, Sequence[object]]]
) -> Iterator[FileRow]:
    width = len(header)
    names = [name or f"Unnamed: {at}" for at, name in enumerate(header)]  # as pandas has it
    repeated = {name: Unusable.REPEATED for name, count in Counter(names).items() if count > 1}
    for number, cells in rows:
        # Joined files repeat their header, and their byte-order mark.
        if _is_empty(cells) or all(
            at < len(cells) and str(cells[at]).strip(' \ufeff"') == name
            for at, name in enumerate(header)
        ):
            continue
        if len(cells) > width and not _is_empty(cells[width:]):
            raise JudgeError(
                f"{path}, row {number}: {len(cells)} cells under {width} columns. Put double "
                "quotes around text that holds the delimiter."
            )
        yield FileRow(number, dict(zip(names, cells, strict=False)) | repeated)
