"""Tables as CSV that is safe to open in a spreadsheet."""

import csv
import io
import re

from pytest_judge.analysis.tables.table import Cell, Table
from pytest_judge.support.printing import harmless

# Where a spreadsheet could see a formula begin. One that splits at semicolons or tabs ignores our
# quotes, so for it a cell also starts after those, and after a line break.
_FORMULA = re.compile(r'(?:^|(?<=[;\t\n]))(?=(?:[^\S\t\n]|")*[-=+@－＝＋＠])')


def render_csv(table: Table) -> str:
    """Numbers stay numbers. Text that could pass for a formula gets an apostrophe before it."""
    text = io.StringIO()
    rows = [table.columns, *table.rows]
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: Cell) -> Cell:
    return _FORMULA.sub("'", harmless(cell)) if isinstance(cell, str) else cell
