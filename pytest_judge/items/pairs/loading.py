"""A user's own pairs as items: as labelled, or taken as good and given wrong twins."""

import hashlib
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_judge.errors import JudgeError, unknown
from pytest_judge.items.mutations.mutator import mutate
from pytest_judge.items.pairs.columns import PairRow, find_columns, read_pair, required_names
from pytest_judge.items.pairs.copies import mark_copies, plain, tidy
from pytest_judge.items.pairs.data_files import read_rows
from pytest_judge.items.pairs.label_columns import find_label_column
from pytest_judge.items.pairs.labels import PLAIN_LABELS, as_grade, read_labels
from pytest_judge.items.pairs.rows import JUDGE_COLUMNS, MAX_MEGABYTES, DataFile, listing
from pytest_judge.items.pairs.sheets import as_drawn, has_keys, read_sheet_labels, require_random
from pytest_judge.records import Item, Label, RelationName
from pytest_judge.support.counting import counted
from pytest_judge.support.decoding import read_bytes
from pytest_judge.support.texts import is_blank

# The wrong text made from row 12 is item 1000012. No file may have that many rows.
MUTATED_OFFSET = 1_000_000

_OPTIONAL = ("label", "question", "id")  # with no name, these mean that there is no such column
_KEYS = ("reference", "text", *_OPTIONAL, "by", "cutoff", *PLAIN_LABELS)


@dataclass(frozen=True)
class Pairs:
    items: tuple[Item, ...]
    notes: tuple[str, ...]  # one-line sentences for the terminal summary
    sha256: str  # of the file
    is_unlabelled: bool = False  # taken as good, though neither a label nor `label=` says so


def parse_columns(
    given: str, option: str = JUDGE_COLUMNS.name
) -> tuple[dict[str, str], dict[str, Label]]:
    """Read `reference=a,text=b,label=c,pass=SUPPORTS,fail=REFUTES` as columns and labels.

    The columns hold `cutoff` too, and every `by` with commas between them.
    """
    columns: dict[str, str] = {}
    labels: dict[str, Label] = {}
    for part in filter(str.strip, given.split(",")):
        key, equals, value = (each.strip() for each in part.partition("="))
        if not equals or not (value or key in _OPTIONAL):
            raise JudgeError(
                f"{option}: cannot read {part.strip()!r}. Write it as "
                "reference=COLUMN,text=COLUMN,label=COLUMN."
            )
        if key not in _KEYS:
            raise JudgeError(f"{option}: {unknown('key', key, _KEYS)}")
        if key in PLAIN_LABELS:
            if labels.setdefault(value, PLAIN_LABELS[key]) != key:
                raise JudgeError(f"{option}: {value!r} is both pass and fail. Keep one.")
        elif key == "by" and key in columns:
            columns[key] += f",{value}"
        elif columns.setdefault(key, value) != value:
            raise JudgeError(f"{option}: {key} is given twice. Keep one.")
    if "cutoff" in columns and as_grade(columns["cutoff"]) is None:
        raise JudgeError(f"{option}: cutoff takes a number, as in cutoff=4 or cutoff=0.8.")
    if columns.get("label") == "" and (labels or "cutoff" in columns):
        raise JudgeError(
            f"{option}: label= with no name ignores all labels. Name their column, or leave "
            "out pass, fail and cutoff."
        )
    return columns, labels


def load_pairs(
    path: Path,
    *,
    columns: Mapping[str, str],
    labels: Mapping[str, Label],
    seed: int,
    relation: RelationName = "same",
) -> Pairs:
    """Items in file order, each numbered by its row, line or record."""
    sha256 = hashlib.sha256(read_bytes(path, max_megabytes=MAX_MEGABYTES)).hexdigest()
    file = read_rows(path, required_names(columns))
    rows = list(file.rows)
    if is_sheet := has_keys(rows):
        rows = [as_drawn(file, row) for row in rows]
    found = find_columns(file, rows, columns)
    verdicts: Sequence[Label | None] = ["pass"] * len(rows)
    if label_column := find_label_column(file, rows, found, columns, labels):
        cutoff = as_grade(columns.get("cutoff", ""))
        read = read_sheet_labels if is_sheet else read_labels
        verdicts = read(file, rows, label_column, labels, cutoff)
    if is_sheet:
        require_random(file, rows, verdicts)
    labelled = [
        _item(file, read_pair(file, row, found), label, relation)
        for row, label in zip(rows, verdicts, strict=True)
        if label
    ]
    items = mark_copies(_distinct(file, labelled))
    remarks = _copy_notes(items, dropped=len(labelled) - len(items))
    if left_out := len(rows) - len(labelled):
        remarks.insert(0, f"Left out {counted(left_out, 'row')} with no label.")
    if "fail" in verdicts:
        notes = [_balance(items)]
    else:
        good, items = len(items), list(_with_wrong_twins(items, seed))
        notes = _mutation_notes(good, len(items) - good)
    is_unlabelled = not label_column and "label" not in columns
    return Pairs(tuple(items), (*notes, *remarks, *file.notes), sha256, is_unlabelled)


def _item(file: DataFile, pair: PairRow, label: Label, relation: RelationName) -> Item:
    # An empty text is a real way to fail, but nothing else may be empty.
    if is_blank(pair.reference) or (is_blank(pair.text) and label == "pass"):
        role = "reference" if is_blank(pair.reference) else "text"
        raise JudgeError(
            f"{file.where(pair.number)}: the {role} is empty. Fill it in, or remove the "
            f"{file.unit}."
        )
    return Item(**pair._asdict(), label=label, source="labelled", relation=relation)


def _distinct(file: DataFile, items: Iterable[Item]) -> list[Item]:
    first_seen: dict[tuple[str, ...], Item] = {}
    conflicts = []
    for item in items:
        pair = tuple(map(plain, _words(item)))
        first_seen.setdefault((*pair, item.label), item)
        other = first_seen.get((*pair, "pass" if item.label == "fail" else "fail"))
        # Case may be the very error: 5 mW is not 5 MW.
        if other and list(map(tidy, _words(other))) == list(map(tidy, _words(item))):
            conflicts.append(f"{file.unit}s {other.number} and {item.number}")
    if conflicts:
        raise JudgeError(
            f"{file.path}: the same pair is labelled both pass and fail in "
            f"{listing(conflicts)}. Keep one label for each pair."
        )
    return list(first_seen.values())


def _words(item: Item) -> tuple[str, str, str]:
    return item.reference, item.question, item.text


def _with_wrong_twins(items: Sequence[Item], seed: int) -> Iterator[Item]:
    seen = set(map(_words, items))
    first_twins: dict[int, int] = {}
    for item in items:
        yield replace(item, source="mutated")
        # Seeded by the pair, so that adding or sorting rows keeps the stored replies useful.
        rng = random.Random(f"{seed}\n{item.reference}\n{item.text}")
        mutation = mutate(item.text, item.reference, rng, item.relation)
        if mutation and (item.reference, item.question, mutation[0]) not in seen:
            wrong, change = mutation
            seen.add((item.reference, item.question, wrong))
            number = item.number + MUTATED_OFFSET
            first = first_twins.setdefault(item.original or item.number, number)
            yield replace(
                item,
                number=number,
                text=wrong,
                label="fail",
                source="mutated",
                change=change,
                group=item.group or item.number,
                original=None if first == number else first,
            )


def _copy_notes(items: Sequence[Item], dropped: int) -> list[str]:
    notes = [f"Dropped {counted(dropped, 'duplicate row')}."] if dropped else []
    if copies := sum(item.original is not None for item in items):
        notes.append(f"Found {counted(copies, 'row')} that nearly copied an earlier one.")
    sizes = Counter(item.group or item.number for item in items)
    if shared := [size for size in sizes.values() if size > 1]:
        notes.append(
            f"{sum(shared):,} pairs share {counted(len(shared), 'reference')}, so they are not "
            "independent."
        )
    return notes


def _balance(rows: Sequence[Item]) -> str:
    wrong = sum(row.label == "fail" for row in rows)
    right = len(rows) - wrong
    remark = ", unbalanced" if min(right, wrong) < 0.4 * len(rows) else ""
    if not right:
        remark = ", so nothing shows how often right texts are accepted"
    return f"{counted(len(rows), 'labelled pair')}: {right:,} pass and {wrong:,} fail{remark}."


def _mutation_notes(good: int, wrong: int) -> list[str]:
    notes = [
        f"{counted(good, 'pair')} taken as good, and {counted(wrong, 'wrong text')} made by "
        "changing one fact."
    ]
    if wrong < good:
        notes.append(f"{counted(good - wrong, 'row')} gave nothing to change.")
    return notes
