"""CSV and its kin, as one grid for each delimiter that it might have."""

import csv
import functools
import io
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TextIO

from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs.grids import HEADER_ROWS, Grid
from pytest_judge.items.pairs.rows import MAX_MEGABYTES

type Opener = Callable[[], AbstractContextManager[TextIO]]

_TOP_CHARACTERS = 100_000
_QUOTING_SAMPLE = 10_000  # rows with a quote in them
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_LINE_BREAKS = re.compile(r"[\r\n]+")


def delimited_grids(path: Path, opened: Opener) -> Iterator[Grid]:
    with opened() as file:
        start = file.read(_TOP_CHARACTERS)
    for delimiter in ",\t;|":
        lines = io.StringIO(start, newline="")
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        top, starts = [], [0]
        for cells in itertools.islice(_of_any_length(reader), HEADER_ROWS):
            top.append(cells)
            starts.append(lines.tell())
        written = [start[begin:end] for begin, end in itertools.pairwise(starts)]
        yield Grid(top, functools.partial(_rows_below, path, opened, delimiter, written))


def _rows_below(
    path: Path, opened: Opener, delimiter: str, top: Sequence[str], at: int
) -> Iterator[list[str]]:
    # A space after a delimiter is part of the text, unless the header has one too.
    is_spaced = f"{delimiter} " in top[at]

    def parse(*, is_quoted: bool) -> Iterator[list[str]]:
        with opened() as file:
            file.read(sum(map(len, top[:at])))
            reader = csv.reader(
                file,
                delimiter=delimiter,
                quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
                skipinitialspace=is_spaced and is_quoted,
                strict=True,
            )
            yield from _of_any_length(reader)

    rows = parse(is_quoted=delimiter != "\t" or _has_csv_quoting(parse(is_quoted=False)))
    number = at
    try:
        width = len(next(rows))
        number += 1
        for cells in rows:
            number += 1
            # A quoted header shows that a program did the quoting.
            if top[at][0] != '"' and _swallows_rows(cells, delimiter, width, is_spaced):
                raise JudgeError(
                    f"{path}, row {number}: a quote seems to join several rows into one cell. Put "
                    'quotes around the whole cell, and write each quote inside it twice: "". If '
                    "the cell is meant so, put quotes around the header's first name."
                )
            yield cells
    except csv.Error as error:
        raise JudgeError(
            f"{path}, row {number + 1}: a quoted cell does not end where it should. "
            'Put quotes around the whole cell, and write each quote inside it twice: "".'
        ) from error


def _swallows_rows(cells: Sequence[str], delimiter: str, width: int, is_spaced: bool) -> bool:
    """Whether each line of this row would be a whole row, but for two stray quotes."""
    broken = [cell if "\n" in cell or "\r" in cell else "" for cell in cells]
    if not any(broken) or (not is_spaced and any(f"{delimiter} " in cell for cell in broken)):
        return False  # the commas of prose have a space after them
    lines = _LINE_BREAKS.split(delimiter.join(broken))
    return all(line.count(delimiter) == width - 1 for line in lines)


def _has_csv_quoting(rows: Iterator[list[str]]) -> bool:
    """Spreadsheets quote TSV as they do CSV, while in most data sets a quote is just a quote."""
    header = next(rows)
    if any(map(_QUOTED.fullmatch, header)):
        return True
    sample = list(itertools.islice((row for row in rows if '"' in "".join(row)), _QUOTING_SAMPLE))
    with_quotes = [cell for cells in sample for cell in cells if '"' in cell]
    if any(len(cells) != len(header) for cells in sample):
        # A quoted cell that holds a tab or a line break was cut in two.
        return any(cell[0] == '"' and _QUOTED.fullmatch(cell + '"') for cell in with_quotes)
    needs_quoting = any('"' in cell[1:-1] or "," in cell for cell in with_quotes)
    return needs_quoting and all(map(_QUOTED.fullmatch, with_quotes))


def _of_any_length(reader: Iterable[list[str]]) -> Iterator[list[str]]:
    rows = iter(reader)
    while True:
        # The limit is the whole process's, so the user's own tests get theirs back.
        previous = csv.field_size_limit(MAX_MEGABYTES * 1_000_000)
        try:
            cells = next(rows, None)
        finally:
            csv.field_size_limit(previous)
        if cells is None:
            return
        yield cells
