"""Each row's label. What might turn a wrong text into a right one is asked, and never guessed."""

import re
from collections.abc import Collection, Mapping, Sequence

from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs import label_names
from pytest_judge.items.pairs.columns import as_text, read_cell
from pytest_judge.items.pairs.copies import plain
from pytest_judge.items.pairs.rows import DataFile, FileRow, listing, shown
from pytest_judge.records import Label
from pytest_judge.support.texts import is_blank

PLAIN_LABELS: dict[str, Label] = {"pass": "pass", "fail": "fail"}
# These mean what the column's name makes them mean.
YES_NO: dict[str, Label] = {
    **dict.fromkeys(("true", "t", "yes", "y", "1"), "pass"),
    **dict.fromkeys(("false", "f", "no", "n", "0"), "fail"),
}
NO_LABEL = {"", "nan", "null", "na", "n/a"}
_GRADE = re.compile(r"[-+]?(?:[0-9]+(?:[.,][0-9]+)?|\.[0-9]+)(?:e[-+]?[0-9]+)?")


def as_grade(value: str) -> float | None:
    return float(value.replace(",", ".")) if _GRADE.fullmatch(value) else None


def read_labels(
    file: DataFile,
    rows: Sequence[FileRow],
    name: str,
    labels: Mapping[str, Label],
    cutoff: float | None,
) -> list[Label | None]:
    """One for each row: None where nobody gave one."""
    values = [label_value(read_cell(file, row, name)) for row in rows]
    found = dict.fromkeys(values)
    meanings = _mapped(labels)
    if cutoff is not None:
        meanings = _graded(file, name, found, meanings, cutoff) | meanings
    elif not meanings:
        # A mapping replaces these: after pass=0, a 1 must not quietly be a pass too.
        meanings = YES_NO
        if found.keys() - NO_LABEL <= YES_NO.keys() | PLAIN_LABELS.keys():
            _check_direction(file, name, found)
    meanings = PLAIN_LABELS | meanings
    for row, value in zip(rows, values, strict=True):
        if value not in meanings and value not in NO_LABEL:
            given = [each for each in found if each not in NO_LABEL]
            raise JudgeError(
                f"{file.where(row.number)}: unknown label {shown(value)}. The column holds "
                f"{listing(list(map(shown, given)))}. Say what each means with {file.option.name} "
                f"{hint(name, given, is_asked=True)}{file.option.otherwise}."
            )
    if meanings.keys().isdisjoint(found):
        raise JudgeError(
            f"{file.path}: the column {name!r} has no labels. Write pass or fail in some rows. If "
            f"every text is known to be right, say so with {file.option.name} label= and no name."
        )
    return list(map(meanings.get, values))


def label_value(cell: object) -> str:
    """A label in one spelling. Several in a list are one if they agree."""
    pending, values = [cell], set()
    while pending:
        each = pending.pop()
        if isinstance(each, list):
            pending += each
            continue
        text = as_text(each)
        text = "{...}" if text is None else plain(text)
        # A column of 1 and 0 turns into 1.0 and 0.0 in spreadsheets and data frames.
        values.add("" if is_blank(text) else re.sub(r"(?<=\d)[.,]0{1,2}$|(?<=\w)\.$", "", text))
    return " + ".join(sorted(values - {""}))


def _mapped(labels: Mapping[str, Label]) -> dict[str, Label]:
    mapped: dict[str, Label] = {}
    for value, label in labels.items():
        if mapped.setdefault(label_value(value), label) != label:
            raise JudgeError(f"the label {value!r} is both pass and fail, case aside. Keep one.")
    return mapped


def _check_direction(file: DataFile, name: str, found: Collection[str]) -> None:
    answers = [value for value in found if value in YES_NO]
    if answers and not label_names.means_right(name):
        raise JudgeError(
            f"{file.path}: which way do the labels of {name!r} run? It holds "
            f"{listing(list(map(shown, answers)))}. Say so with {file.option.name} "
            f"{hint(name, answers)}."
        )


def _graded(
    file: DataFile, name: str, found: Collection[str], mapped: Mapping[str, Label], cutoff: float
) -> dict[str, Label]:
    is_low_right = mapped.get("low") == "pass" or mapped.get("high") == "fail"
    if label_names.sounds_wrong(name) and mapped.keys().isdisjoint(("low", "high")):
        raise JudgeError(
            f"{file.path}: which way do the grades of {name!r} run? Add pass=low to "
            f"{file.option.name} if right texts are under the cutoff, or else pass=high."
        )
    grades = {value: grade for value in found if (grade := as_grade(value)) is not None}
    meanings: dict[str, Label] = {
        value: "pass" if (grade < cutoff) == is_low_right else "fail"
        for value, grade in grades.items()
    }
    if len(meanings) > 1 and "fail" not in meanings.values():
        raise JudgeError(
            f"{file.path}: every grade passes cutoff={cutoff:g}, as they run from "
            f"{min(grades.values()):g} to {max(grades.values()):g}. Move the cutoff. If every text "
            f"is known to be right, say so with {file.option.name} label= and no name."
        )
    return meanings


def hint(name: str, values: Collection[str], *, is_asked: bool = False) -> str:
    """What to write in the option. Which values are the right ones is left to the user."""
    option = f"label={name if name.isprintable() and len(name) < 200 else 'COLUMN'}"
    is_yes_no = all(value in YES_NO for value in values)
    if not is_yes_no and all(as_grade(value) is not None for value in values):
        if label_names.sounds_wrong(name):
            return f"{option},cutoff=GRADE,pass=low (right texts are under that grade)"
        return f"{option},cutoff=GRADE (the least grade of a right text)"
    is_plain = all(value in PLAIN_LABELS for value in values)
    if not is_asked and (is_plain or (is_yes_no and label_names.means_right(name))):
        return option
    return f"{option},pass=VALUE,fail=VALUE (pass= marks the right texts, and a key may repeat)"
