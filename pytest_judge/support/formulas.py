"""Text in a CSV file that no spreadsheet takes for a formula."""

import csv
import io
import re
from collections.abc import Iterable

from pytest_judge.support.printing import harmless

# Where a spreadsheet could see a formula begin. One that splits at semicolons or tabs ignores our
# quotes, so for it a cell also starts after those, and after a line break.
_START, _SIGN = r"(?:^|(?<=[;\t\n]))", r'(?=(?:[^\S\t\n]|")*[-=+@－＝＋＠])'
_FORMULA = re.compile(_START + _SIGN)
_GUARD = re.compile(f"{_START}'{_SIGN}")


def as_csv(lines: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(inert, line) for line in lines)
    return text.getvalue()


def inert[Cell](cell: Cell) -> Cell | str:
    """Numbers stay numbers. Text that could pass for a formula gets an apostrophe before it."""
    return _FORMULA.sub("'", harmless(cell)) if isinstance(cell, str) else cell


def unguarded(text: str) -> str:
    """Without the apostrophes that `inert` adds."""
    return _GUARD.sub("", text)
