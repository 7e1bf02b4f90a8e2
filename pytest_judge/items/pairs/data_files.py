"""Opening a user's file, by its extension."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs import rows
from pytest_judge.items.pairs.delimited import delimited_grids
from pytest_judge.items.pairs.grids import grid_file
from pytest_judge.items.pairs.json_files import json_file
from pytest_judge.items.pairs.parquet_files import parquet_rows
from pytest_judge.items.pairs.rows import DataFile, FileRow, check_size
from pytest_judge.items.pairs.workbooks import sheet_grids
from pytest_judge.support.decoding import find_encoding, is_unicode, read_bytes, reading

_JSON = (".json", ".jsonl", ".ndjson")
DELIMITED = (".csv", ".tsv", ".tab", ".txt")


def open_rows(path: Path, required: Sequence[str], *, is_limited: bool = False) -> DataFile:
    """The table that has the `required` columns, or else the likeliest one.

    Rows are read as they are asked for, but for those of a workbook or of one JSON document.
    """
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xlsm"):
        content = read_bytes(path, max_megabytes=rows.MAX_MEGABYTES)
        return grid_file(path, sheet_grids(path, content), required)
    if suffix in (".parquet", ".pq"):
        return DataFile(path, parquet_rows(path, is_limited))
    if suffix in _JSON + DELIMITED:
        return _text_file(path, required)
    raise JudgeError(
        f"{path}: name it .csv, .tsv, .json, .jsonl, .parquet or .xlsx, after what it holds."
    )


def read_rows(path: Path, required: Sequence[str]) -> DataFile:
    """As `open_rows`, with every row in memory, and so within the limits."""
    file = open_rows(path, required, is_limited=True)
    kept: list[FileRow] = []
    for row in file.rows:
        check_size(path, row.number, len(row.fields))
        kept.append(row)
    return replace(file, rows=kept)


def _text_file(path: Path, required: Sequence[str]) -> DataFile:
    with reading(path) as content:
        encoding = find_encoding(path, content)

    @contextmanager
    def opened() -> Iterator[TextIO]:
        with reading(path) as content, io.TextIOWrapper(content, encoding, newline="") as text:
            yield text

    if path.suffix.lower() in _JSON:
        file = json_file(path, opened, required)
    else:
        file = grid_file(path, delimited_grids(path, opened), required)
    if is_unicode(encoding):
        return file
    note = f"The file is not UTF-8, and was read as {encoding}. If that is wrong, save it as UTF-8."
    return replace(file, notes=(*file.notes, note))
