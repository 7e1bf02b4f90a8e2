"""Tables as CSV that is safe to open in a spreadsheet."""

import csv
import io

from pytest_judge.analysis.tables.table import Table
from pytest_judge.support.formulas import inert


def render_csv(table: Table) -> str:
    """Numbers stay numbers. Text that could pass for a formula gets an apostrophe before it."""
    text = io.StringIO()
    rows = [table.columns, *table.rows]
    csv.writer(text, lineterminator="\n").writerows(map(inert, row) for row in rows)
    return text.getvalue()
