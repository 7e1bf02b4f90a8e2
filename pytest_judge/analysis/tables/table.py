"""A table of plain values, for the reports to render and the regrade gate to compare."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pytest_judge.support.formulas import as_csv

Cell = str | int | float | bool | None
Cells = Mapping[str, Cell]


@dataclass(frozen=True)
class Table:
    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]  # None where nothing was measured
    key_columns: int = 1  # this many leading columns identify a row

    @property
    def csv(self) -> str:
        return as_csv([self.columns, *self.rows])


def table(title: str, rows: Iterable[Cells], *, key_columns: int = 1) -> Table:
    """Line up rows by column name."""
    rows = list(rows)
    fullest_first = sorted(rows, key=len, reverse=True)
    columns = tuple(dict.fromkeys(column for row in fullest_first for column in row))
    cells = tuple(tuple(_rounded(row.get(column)) for column in columns) for row in rows)
    return Table(title, columns, cells, key_columns)


def prefixed(prefix: str, cells: Cells) -> Cells:
    return {f"{prefix}_{column}": value for column, value in cells.items()}


def _rounded(cell: Cell) -> Cell:
    if not isinstance(cell, float):
        return cell
    return float(f"{cell:.4g}") if abs(cell) < 1 else round(cell, 3)
