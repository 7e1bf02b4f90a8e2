"""A user's own pairs as items: as labelled, or taken as good and given wrong twins."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_judge.errors import JudgeError, unknown
from pytest_judge.items.mutations.mutator import mutate
from pytest_judge.items.pairs.columns import PLAIN_LABELS, LabelledRow, labelled_rows, listing
from pytest_judge.items.pairs.copies import mark_copies, plain, tidy
from pytest_judge.items.pairs.tables import Table, read_table
from pytest_judge.records import Item, Label, RelationName
from pytest_judge.support.counting import counted

# The wrong text made from row 12 is item 1000012. No file may have that many rows.
MUTATED_OFFSET = 1_000_000

_ROLES = ("reference", "text", "label")


@dataclass(frozen=True)
class Pairs:
    items: tuple[Item, ...]
    notes: tuple[str, ...]  # one-line sentences for the terminal summary
    sha256: str  # of the file
    is_unlabelled: bool = False  # taken as good, though neither a label nor `label=` says so


def parse_columns(option: str) -> tuple[dict[str, str], dict[str, Label]]:
    """Read `reference=a,text=b,label=c,pass=SUPPORTS,fail=REFUTES` as columns and labels."""
    columns: dict[str, str] = {}
    labels: dict[str, Label] = {}
    for part in filter(str.strip, option.split(",")):
        key, equals, value = (each.strip() for each in part.partition("="))
        if not equals or not (value or key == "label"):
            raise JudgeError(
                f"--judge-columns: cannot read {part.strip()!r}. Write it as "
                "reference=COLUMN,text=COLUMN,label=COLUMN."
            )
        if key in _ROLES:
            if columns.setdefault(key, value) != value:
                raise JudgeError(f"--judge-columns: {key} is given twice. Keep one.")
        elif key not in PLAIN_LABELS:
            raise JudgeError(f"--judge-columns: {unknown('key', key, [*_ROLES, *PLAIN_LABELS])}")
        elif labels.setdefault(value, PLAIN_LABELS[key]) != key:
            raise JudgeError(f"--judge-columns: {value!r} is both pass and fail. Keep one.")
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
    table = read_table(path, [columns.get(role, role) for role in ("reference", "text")])
    rows = _distinct(table, labelled_rows(table, columns, labels))
    items = mark_copies([Item(*row, source="labelled", relation=relation) for row in rows])
    remarks = _copy_notes(items, dropped=len(table.rows) - len(rows))
    if any(row.label == "fail" for row in rows):
        notes = [_balance(rows)]
    else:
        items = list(_with_wrong_twins(items, seed))
        notes = _mutation_notes(len(rows), len(items) - len(rows))
    is_unlabelled = "label" not in columns and table.find("label") is None
    return Pairs(tuple(items), (*notes, *remarks, *table.notes), table.sha256, is_unlabelled)


def _distinct(table: Table, rows: Iterable[LabelledRow]) -> list[LabelledRow]:
    first_seen: dict[tuple[str, ...], LabelledRow] = {}
    conflicts = []
    for row in rows:
        pair = plain(row.reference), plain(row.text)
        first_seen.setdefault((*pair, row.label), row)
        other = first_seen.get((*pair, "pass" if row.label == "fail" else "fail"))
        # Case may be the very error: 5 mW is not 5 MW.
        if other and (tidy(other.reference), tidy(other.text)) == (
            tidy(row.reference),
            tidy(row.text),
        ):
            conflicts.append(f"{table.unit}s {other.number} and {row.number}")
    if conflicts:
        raise JudgeError(
            f"{table.path}: the same pair is labelled both pass and fail in "
            f"{listing(conflicts)}. Keep one label for each pair."
        )
    return list(first_seen.values())


def _with_wrong_twins(items: Sequence[Item], seed: int) -> Iterator[Item]:
    seen = {(item.reference, item.text) for item in items}
    first_twins: dict[int, int] = {}
    for item in items:
        yield replace(item, source="mutated")
        # Seeded by the pair, so that adding or sorting rows keeps the stored replies useful.
        rng = random.Random(f"{seed}\n{item.reference}\n{item.text}")
        mutation = mutate(item.text, item.reference, rng)
        if mutation and (item.reference, mutation[0]) not in seen:
            wrong, change = mutation
            seen.add((item.reference, wrong))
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


def _balance(rows: Sequence[LabelledRow]) -> str:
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
