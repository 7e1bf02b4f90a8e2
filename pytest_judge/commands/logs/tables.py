"""Rows as CSV, JSON Lines or a workbook. No cell is a formula."""

import io
import itertools
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

lazy from xlsxwriter import Workbook  # type: ignore[import-untyped]

from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs.sheets import CONTINUED
from pytest_judge.support.files import encode
from pytest_judge.support.formulas import as_csv

type Record = Mapping[str, object]

STREAMED = (".csv", ".jsonl", ".ndjson")

# Excel holds 32,767 units of UTF-16 in a cell, and a character may take two.
_CELL_CHARACTERS = 16_000
_WIDTHS = {"reference": 80, "text": 60, "question": 30}


def require_suffix(path: Path, suffixes: Sequence[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise JudgeError(f"cannot tell what to write in {path}. Name it {' or '.join(suffixes)}.")


def as_lines(path: Path, rows: Sequence[Record], *, is_first: bool) -> bytes:
    """More of a file of the kind that `path` names. Every row has the same columns."""
    if path.suffix.lower() != ".csv":
        return encode("".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows))
    return encode(as_csv([*rows[:is_first], *(row.values() for row in rows)]))


def as_sheet(path: Path, rows: Sequence[Mapping[str, str]]) -> bytes:
    if path.suffix.lower() == ".xlsx":
        return _workbook(list(rows[0]), list(map(_in_pieces, rows)))
    # Without a byte-order mark, Excel reads CSV in a code page.
    mark = "\ufeff" if path.suffix.lower() == ".csv" else ""
    return encode(mark) + as_lines(path, rows, is_first=True)


def _in_pieces(row: Mapping[str, str]) -> dict[str, str]:
    return {
        CONTINUED.format(name, at) if at else name: "".join(piece)
        for name, cell in row.items()
        for at, piece in enumerate(
            itertools.batched(cell, _CELL_CHARACTERS, strict=False) if cell else [()]
        )
    }


def _workbook(first: Sequence[str], rows: Sequence[Mapping[str, str]]) -> bytes:
    names = list(dict.fromkeys(itertools.chain(first, *rows)))
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet("to label")
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        for column, name in enumerate(names):
            sheet.set_column(column, column, _WIDTHS.get(name, 14), wrapped)
            for number, cell in enumerate([name, *(row.get(name, "") for row in rows)]):
                if cell:
                    sheet.write_string(number, column, cell)
        sheet.freeze_panes(1, 0)
        label = names.index("label")
        choices = {
            "validate": "list",
            "source": ["pass", "fail"],
            "input_message": "pass if the text is right, fail if it is wrong",
            "show_error": False,
        }
        sheet.data_validation(1, label, len(rows), label, choices)
    return content.getvalue()
