"""Which columns of a table hold the reference, the text and the label, and what labels mean."""

import datetime
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs.tables import Table
from pytest_judge.records import Label

MAX_CHARACTERS = 100_000

PLAIN_LABELS: dict[str, Label] = {"pass": "pass", "fail": "fail"}
_USUAL_LABELS: dict[str, Label] = {
    **PLAIN_LABELS,
    **{"true": "pass", "false": "fail", "yes": "pass", "no": "fail", "1": "pass", "0": "fail"},
}
_LABEL_COLUMN = re.compile(r"label|verdict|judge?ment", re.IGNORECASE)
_ROW_ID_COLUMN = re.compile(r"|#|id|idx|index|unnamed: 0", re.IGNORECASE)
_SOUNDS_WRONG = {"bad", "contradiction", "fail", "failed", "incorrect", "refutes", "wrong"}
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


class LabelledRow(NamedTuple):
    number: int
    reference: str
    text: str
    label: Label


def labelled_rows(
    table: Table, columns: Mapping[str, str], labels: Mapping[str, Label]
) -> Iterator[LabelledRow]:
    """Every row of the table. Without a label column, each is a pass."""
    if not any(table.columns):
        raise JudgeError(f"{table.path} is empty. Give it a reference and a text in each row.")
    reference_at, text_at = (_place(table, role, columns) for role in ("reference", "text"))
    label_at = _label_place(table, columns, labels, {reference_at, text_at})
    if reference_at == text_at or label_at in (reference_at, text_at):
        name = table.columns[reference_at if label_at == reference_at else text_at]
        raise JudgeError(f"{table.path}: {name!r} is named for two roles. Give each its column.")
    if not table.rows:
        raise JudgeError(f"{table.path} has no pairs under its header. Add some.")
    meanings = _meanings(labels)
    for number, cells in table.rows:
        reference = _text(table, number, "reference", cells[reference_at])
        text = _text(table, number, "text", cells[text_at])
        label = "pass" if label_at is None else meanings.get(_label_key(cells[label_at]))
        if label is None:
            assert label_at is not None
            raise _unknown_label(table, number, label_at, cells[label_at])
        # An empty text is a real way to fail, but nothing else may be empty.
        if not reference.strip() or not (text.strip() or label == "fail"):
            role = "text" if reference.strip() else "reference"
            raise JudgeError(
                f"{table.where(number)}: the {role} is empty. Fill it in, or remove the "
                f"{table.unit}."
            )
        yield LabelledRow(number, reference, text, label)


def listing(entries: Sequence[str], limit: int = 10) -> str:
    more = f" and {len(entries) - limit:,} more" if len(entries) > limit else ""
    return ", ".join(entries[:limit]) + more


def _shown(value: str) -> str:
    return repr(value if len(value) <= 40 else value[:37] + "...")


def _place(table: Table, role: str, columns: Mapping[str, str]) -> int:
    name = columns.get(role, role)
    place = table.find(name)
    if place is None:
        raise JudgeError(
            f"{table.path} has no column {name!r}. Its columns are "
            f"{listing([_shown(column) for column in table.columns if column], 20)}. Name the "
            "right ones with --judge-columns reference=COLUMN,text=COLUMN,label=COLUMN, or under "
            "'columns:' in a task."
        )
    return place


def _label_place(
    table: Table, columns: Mapping[str, str], labels: Mapping[str, Label], used: set[int]
) -> int | None:
    if columns.get("label") == "":
        return None
    if "label" in columns or labels or table.find("label") is not None:
        return _place(table, "label", columns)
    for place, name in enumerate(table.columns):
        if place not in used and _holds_labels(table, place):
            raise JudgeError(
                f"{table.path} has no column 'label', but {_shown(name)} seems to hold labels. Use "
                f"it with --judge-columns label={name}, or take every pair as good with "
                "--judge-columns label= and no name."
            )
    return None


def _holds_labels(table: Table, place: int) -> bool:
    """Whether ignoring this column might take wrong texts for good ones."""
    values = {_label_key(cells[place]) for _, cells in table.rows} - {""}
    meanings = {_USUAL_LABELS.get(value) for value in values}
    name = table.columns[place]
    if meanings <= {"pass"} or (_ROW_ID_COLUMN.fullmatch(name) and len(values) == len(table.rows)):
        return False
    return None not in meanings or bool(_LABEL_COLUMN.search(name) or values & _SOUNDS_WRONG)


def _meanings(labels: Mapping[str, Label]) -> Mapping[str, Label]:
    # A mapping replaces the usual labels: after pass=0, a 1 must not quietly be a pass too.
    mapped: dict[str, Label] = {}
    for value, label in labels.items():
        if mapped.setdefault(_label_key(value), label) != label:
            raise JudgeError(f"the label {value!r} is both pass and fail, case aside. Keep one.")
    return PLAIN_LABELS | mapped if mapped else _USUAL_LABELS


def _label_key(cell: object) -> str:
    # A column of 1 and 0 turns into 1.0 and 0.0 in spreadsheets and data frames.
    return "" if cell is None else str(cell).strip().casefold().removesuffix(".0")


def _unknown_label(table: Table, number: int, place: int, cell: object) -> JudgeError:
    if not _label_key(cell):
        return JudgeError(f"{table.where(number)}: the label is empty. Write pass or fail.")
    found = {_label_key(cells[place]): str(cells[place]) for _, cells in table.rows}
    return JudgeError(
        f"{table.where(number)}: unknown label {_shown(str(cell))}. The column holds "
        f"{listing([_shown(value) for key, value in found.items() if key])}. Say what each "
        "means, as in --judge-columns pass=SUPPORTS,fail=REFUTES (a key may repeat), or under "
        "'columns:' in a task."
    )


def _text(table: Table, number: int, role: str, cell: object) -> str:
    if isinstance(cell, str):
        if len(cell) > MAX_CHARACTERS:
            problem = f"is over the limit of {MAX_CHARACTERS:,} characters. Shorten it"
        elif not cell.isascii() and _HALF_CHARACTER.search(cell):
            problem = "holds half of a surrogate pair. Remove that \\u escape"
        else:
            return cell
    elif cell is None:
        return ""
    elif isinstance(cell, bool):
        return str(cell).lower()
    elif isinstance(cell, float):
        return f"{cell:.15g}"  # as many digits as a spreadsheet keeps
    elif isinstance(cell, int | datetime.date | datetime.time | datetime.timedelta):
        return str(cell)
    else:
        problem = "is a list, an object or a formula's error. Replace it with text"
    raise JudgeError(f"{table.where(number)}: the {role} {problem}.")
