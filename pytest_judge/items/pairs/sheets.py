"""Reading the sheets that we wrote to be labelled. Each row's key says how it was drawn."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs.columns import read_cell
from pytest_judge.items.pairs.data_files import DELIMITED
from pytest_judge.items.pairs.labels import NO_LABEL, YES_NO, label_value, read_labels
from pytest_judge.items.pairs.rows import DataFile, FileRow, listing
from pytest_judge.records import Label
from pytest_judge.support.counting import grouped
from pytest_judge.support.formulas import unguarded

KEY = "sample key"
CONTINUED = "{} (continued {})"  # a column for what one cell of a workbook cannot hold

_KEY = re.compile(r"(random|stratified)-(\d{1,5})-of-(\d{1,5})-seed-(\d{1,18})-([0-9a-f]+)")
_CONTINUED = re.compile(r"(.+) \(continued \d+\)")
# We ask whether the text is right, so the direction of these is known.
_TYPED: dict[str, Label] = {
    **YES_NO,
    **dict.fromkeys(("p", "passed", "right", "correct", "ok", "good", "supported"), "pass"),
    **dict.fromkeys(("failed", "wrong", "incorrect", "bad", "unsupported"), "fail"),
}


class Key(NamedTuple):
    kind: str  # random, or stratified by a checker's verdict
    place: int  # in the sheet as it was written, from 1
    size: int
    seed: int
    digest: str  # of what the sheet was drawn from

    @classmethod
    def of(cls, row: FileRow) -> Self | None:
        """In any column, as one may have been renamed."""
        cells = (cell.strip() for cell in row.fields.values() if isinstance(cell, str))
        found = next(filter(None, map(_KEY.fullmatch, cells)), None)
        if found is None:
            return None
        return cls(found[1], int(found[2]), int(found[3]), int(found[4]), found[5])

    def __str__(self) -> str:
        return f"{self.kind}-{self.place}-of-{self.size}-seed-{self.seed}-{self.digest}"


def has_keys(rows: Sequence[FileRow]) -> bool:
    return any(map(Key.of, rows))


def as_drawn(file: DataFile, row: FileRow) -> FileRow:
    """A row, without what was done to its texts to fit them in a spreadsheet."""
    is_guarded = file.path.suffix.lower() in DELIMITED
    fields: dict[str, object] = {}
    for name, cell in row.fields.items():
        whole = unguarded(cell) if is_guarded and isinstance(cell, str) else cell
        if not (continued := _CONTINUED.fullmatch(name)):
            fields[name] = whole
        elif whole:
            fields[continued[1]] = f"{fields.get(continued[1], '')}{whole}"
    return FileRow(row.number, fields)


def read_sheet_labels(
    file: DataFile,
    rows: Sequence[FileRow],
    name: str,
    labels: Mapping[str, Label],
    cutoff: float | None,
) -> list[Label | None]:
    if all(label_value(read_cell(file, row, name)) in NO_LABEL for row in rows):
        raise JudgeError(
            f"{file.path} has no labels yet. In the column {name!r}, write pass for each right "
            "text and fail for each wrong one."
        )
    return read_labels(file, rows, name, labels or (_TYPED if cutoff is None else {}), cutoff)


def read_keys(file: DataFile, rows: Sequence[FileRow]) -> list[Key]:
    """One for each row, if no row was added."""
    keys: dict[Key, int] = {}
    for row in rows:
        key = Key.of(row)
        if key is None or key in keys:
            problem = f"repeats {file.unit} {keys[key]}" if key else f"has no {KEY}"
            raise JudgeError(
                f"{file.where(row.number)} {problem}, so it was not drawn with the others. Remove "
                "the rows that were added."
            )
        keys[key] = row.number
    return list(keys)


def require_random(file: DataFile, rows: Sequence[FileRow], labels: Sequence[Label | None]) -> None:
    """A sheet is shuffled, so its first rows are a random sample too, and no other part is."""
    if any(key and key.kind != "random" for key in map(Key.of, rows)):
        raise JudgeError(
            f"{file.path} has rows that were picked by a checker's verdict, so it is no random "
            "sample. Give it to pytest-judge check --labels. To measure or certify, label the "
            "sheet of pytest-judge sample LOG --to-label N."
        )
    labelled = [key for key, label in zip(read_keys(file, rows), labels, strict=True) if label]
    for keys in grouped(labelled, lambda key: (key.seed, key.digest)).values():
        places = {key.place for key in keys}
        if skipped := [str(place) for place in range(1, max(places)) if place not in places]:
            raise JudgeError(
                f"{file.path} is no random sample while rows are skipped: there is no label for "
                f"number {listing(skipped)} in the column {KEY!r}. Restore and label those rows. "
                "Only the end of a sheet may be left out."
            )
