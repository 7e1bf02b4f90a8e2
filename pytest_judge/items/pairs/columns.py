"""Which columns hold what, and the pair that they give for each row. Labels play no part."""

import datetime
import decimal
import itertools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs.fields import Unusable, leaves, loose, pick, unpacked
from pytest_judge.items.pairs.rows import DataFile, FileRow, listing, shown
from pytest_judge.support.texts import join_passages

MAX_CHARACTERS = 1_000_000

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
# Where LangChain, LlamaIndex, deepeval and chat APIs keep the words of a passage.
_PASSAGE_FIELDS = (
    "page_content",
    "pageContent",
    "text",
    "content",
    "context",
    "kwargs.page_content",
    "node.text",
)


class PairRow(NamedTuple):
    """One row, as a judge meets it. The reference and the text may be empty."""

    number: int
    reference: str
    text: str
    question: str = ""
    row_id: str = ""
    slices: Mapping[str, str] = frozendict()


@dataclass(frozen=True)
class Columns:
    """The name of each role's column. It is empty if the file has none."""

    reference: str
    text: str
    question: str
    id: str
    by: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return list(filter(None, (self.reference, self.text, self.question, self.id, *self.by)))


def required_names(named: Mapping[str, str]) -> list[str]:
    return [named.get(role, role) for role in ("reference", "text")]


def find_columns(file: DataFile, rows: Sequence[FileRow], named: Mapping[str, str]) -> Columns:
    if not rows and not file.header:
        raise JudgeError(f"{file.path} is empty. Give it a reference and a text in each row.")
    reference, text = required_names(named)
    by = tuple(filter(None, named.get("by", "").split(",")))
    # Results may be broken down by a column that has another role too.
    others = [(role, named[role]) for role in ("question", "id", "label") if named.get(role)]
    given = [reference, text, *(name for _, name in others)]
    for name in (reference, text):
        require_column(file, rows, name, "reference", "text")
    for role, name in (*others, *(("by", name) for name in by)):
        require_column(file, rows, name, role)
    if not rows:
        raise JudgeError(f"{file.path} has no pairs under its header. Add some.")
    taken = list(map(loose, given))
    for name in given:
        if taken.count(loose(name)) > 1:
            raise JudgeError(f"{file.path}: {name!r} is named for two roles. Give each its column.")

    def by_default(role: str) -> str:
        cells = [cell for row in rows if (cell := pick(row.fields, role)) is not Unusable.MISSING]
        fits = cells and role not in taken and all(as_text(cell) is not None for cell in cells)
        return role if fits else ""

    question, row_id = (
        named[role] if role in named else by_default(role) for role in ("question", "id")
    )
    return Columns(reference, text, question, row_id, by)


def has_column(file: DataFile, rows: Sequence[FileRow], name: str) -> bool:
    records = itertools.chain([dict.fromkeys(file.header)], (row.fields for row in rows))
    return any(pick(fields, name) is not Unusable.MISSING for fields in records)


def require_column(file: DataFile, rows: Sequence[FileRow], name: str, *roles: str) -> None:
    if not has_column(file, rows, name):
        nested = (leaf for row in rows[:100] for leaf, _ in leaves(row.fields))
        # A list is named whole, as its first element would be only one of the passages.
        names = dict.fromkeys(re.sub(r"\.0\b", "", leaf) for leaf in nested) or file.header
        raise JudgeError(
            f"{file.path} has no column {name!r}. Its columns are "
            f"{listing([shown(each) for each in names if each], 30)}. Choose among them with "
            f"{file.option.name} {','.join(f'{role}=COLUMN' for role in roles)}"
            f"{file.option.otherwise}."
        )


def read_cell(file: DataFile, row: FileRow, name: str) -> object:
    cell = pick(row.fields, name) if name else None
    if cell is Unusable.REPEATED:
        raise JudgeError(f"{file.path} has two columns named {name!r}. Rename one.")
    return None if cell is Unusable.MISSING else cell


def read_pair(file: DataFile, row: FileRow, columns: Columns) -> PairRow:
    def read(role: str, name: str) -> str:
        return _checked(file, row, role, name, as_text(read_cell(file, row, name)))

    text = read("text", columns.text)
    reference = _reference(read_cell(file, row, columns.reference), text)
    return PairRow(
        row.number,
        _checked(file, row, "reference", columns.reference, reference),
        text,
        read("question", columns.question),
        read("ID", columns.id).strip(),
        frozendict({name: read(f"field {name!r}", name).strip() for name in columns.by}),
    )


def as_text(cell: object) -> str | None:
    """None for what is no one plain value."""
    match cell:
        case str():
            return cell
        case None:
            return ""
        case bool():
            return str(cell).lower()
        case float():
            return "" if math.isnan(cell) else f"{cell:.15g}"  # the digits that a spreadsheet keeps
        case int() | decimal.Decimal() | datetime.date() | datetime.time() | datetime.timedelta():
            return str(cell)
        case bytes():
            return cell.decode(errors="surrogateescape")
        case [only] if not isinstance(only, list):
            return as_text(only)
    return None


def _reference(cell: object, text: str) -> str | None:
    if not isinstance(cell, str):
        return _passages(cell)
    # A CSV holds a list as a string. But where the text is one too, lists are what is compared.
    saved = unpacked(cell)
    if isinstance(saved, list) and isinstance(unpacked(text), str):
        joined = _passages(saved)
        if joined is not None and (not saved or any(map(str.isalpha, joined))):
            return joined
    return cell


def _passages(cell: object, depth: int = 4) -> str | None:
    if isinstance(cell, dict) and depth:
        found = (pick(cell, name) for name in _PASSAGE_FIELDS)
        words = next((each for each in found if isinstance(each, str | list)), Unusable.MISSING)
        return _passages(words, depth - 1)
    if isinstance(cell, list) and depth:
        passages = [_passages(each, depth - 1) for each in cell]
        return None if None in passages else join_passages(filter(None, passages))
    return as_text(cell)


def _checked(file: DataFile, row: FileRow, role: str, name: str, text: str | None) -> str:
    if text is None:
        problem = (
            "is a list, an object or a formula's error. Replace it with text, or name the field "
            f"inside it, as in {name}.FIELD"
        )
    elif len(text) > MAX_CHARACTERS:
        problem = f"is over the limit of {MAX_CHARACTERS:,} characters. Shorten it"
    elif not text.isascii() and _HALF_CHARACTER.search(text):
        problem = "holds half of a surrogate pair, or a byte that is no UTF-8. Remove it"
    else:
        return text
    raise JudgeError(f"{file.where(row.number)}: the {role} {problem}.")
