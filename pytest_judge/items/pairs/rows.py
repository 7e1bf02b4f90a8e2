"""What every form of data file comes to: numbered rows of named fields, within limits."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pytest_judge.errors import JudgeError

MAX_MEGABYTES = 200
MAX_UNPACKED_MEGABYTES = 500
MAX_ROWS = 500_000
MAX_CELLS = 20_000_000


class FileRow(NamedTuple):
    number: int
    fields: Mapping[str, object]


class ColumnsOption(NamedTuple):
    """Where the user names a file's columns, for a message to send them to."""

    name: str
    otherwise: str = ""


JUDGE_COLUMNS = ColumnsOption("--judge-columns", ", or under 'columns:' in a task")


@dataclass(frozen=True)
class DataFile:
    path: Path
    rows: Iterable[FileRow]  # none is blank, and they may be there to read only once
    unit: str = "row"  # what their numbers count: row, line or record
    header: Sequence[str] = ()  # if the form has one
    notes: tuple[str, ...] = ()
    option: ColumnsOption = JUDGE_COLUMNS

    def where(self, number: int) -> str:
        return f"{self.path}, {self.unit} {number}"


def check_size(path: Path, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise JudgeError(
            f"{path} is over the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells, empty ones "
            "included. Use a sample of it, with only the columns that are needed."
        )


def check_unpacked(path: Path, size: int) -> None:
    if size > MAX_UNPACKED_MEGABYTES * 1_000_000:
        raise JudgeError(
            f"{path} unpacks to over the limit of {MAX_UNPACKED_MEGABYTES} MB. Split it."
        )


def shown(value: object, limit: int = 60) -> str:
    """Something from a file, quoted for a message: short, and with no escape codes."""
    text = str(value)
    return repr(text if len(text) <= limit else text[: limit - 3] + "...")


def listing(entries: Sequence[str], limit: int = 10) -> str:
    more = f" and {len(entries) - limit:,} more" if len(entries) > limit else ""
    return ", ".join(entries[:limit]) + more
