"""Finding the label column, so that an overlooked one never has wrong texts taken as good."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs import label_names
from pytest_judge.items.pairs.columns import Columns, has_column, require_column
from pytest_judge.items.pairs.fields import leaves, loose
from pytest_judge.items.pairs.labels import NO_LABEL, PLAIN_LABELS, YES_NO, hint, label_value
from pytest_judge.items.pairs.rows import DataFile, FileRow, listing, shown
from pytest_judge.records import Label

_FEW_VALUES = 20
_SHORT = 40  # characters
_SCORE = re.compile(r"[-+]?[\d.,]+(?:e-\d+| ?%| ?/ ?\d+)?")


def find_label_column(
    file: DataFile,
    rows: Sequence[FileRow],
    columns: Columns,
    named: Mapping[str, str],
    labels: Mapping[str, Label],
) -> str:
    """Its name, which is empty if every pair is to be taken as good."""
    if "label" in named:
        return named["label"]
    is_free = "label" not in map(loose, (columns.reference, columns.text))
    if labels or "cutoff" in named or (is_free and has_column(file, rows, "label")):
        require_column(file, rows, "label", "label")
        return "label"
    if suspects := _possible_label_columns(rows, columns):
        name = max(suspects, key=label_names.sounds_like_labels)
        others = [shown(other) for other in suspects if other != name]
        raise JudgeError(
            f"{file.path} has no column 'label', but {shown(name)} seems to hold labels"
            f"{f' (or {listing(others, 5)})' if others else ''}. Use it with {file.option.name} "
            f"{hint(name, suspects[name])}. If every text is known to be right, say so with "
            f"{file.option.name} label= and no name."
        )
    return ""


def _possible_label_columns(rows: Sequence[FileRow], columns: Columns) -> dict[str, Counter[str]]:
    """Each column that is not in use and might mark wrong texts, with its values."""
    seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
    used = set(map(loose, columns.names))
    for row in rows:
        unused = {key: cell for key, cell in row.fields.items() if loose(key) not in used}
        for name, cell in leaves(unused):
            if (value := label_value(cell)) not in NO_LABEL:
                seen[name][value[: _SHORT + 1]] += 1
    inside_used = tuple(f"{_unindexed(name)}." for name in columns.names)
    return {
        name: values
        for name, values in seen.items()
        if not f"{_unindexed(name)}.".startswith(inside_used)
        and _might_be_labels(name, values, len(rows))
    }


def _unindexed(name: str) -> str:
    return loose(re.sub(r"\.-?\d+\b", "", name))


def _might_be_labels(name: str, values: Counter[str], rows: int) -> bool:
    meanings = {(PLAIN_LABELS | YES_NO).get(value) for value in values}
    if label_names.is_bookkeeping(name):
        return None not in meanings and not all(map(str.isdigit, values))
    if len(values) == 1 and values.total() == rows:  # it tells no row from another
        if meanings == {"pass"}:
            return label_names.sounds_wrong(name)
        is_bad = meanings == {"fail"} or label_names.sounds_wrong(*values)
        return is_bad or label_names.sounds_like_labels(name)
    is_graded = all(map(_SCORE.fullmatch, values))
    is_short = sum(n for value, n in values.items() if len(value) <= _SHORT) > values.total() / 2
    is_repeating = len(values) <= max(_FEW_VALUES, values.total() / 2)
    return is_graded or (is_short and is_repeating) or label_names.sounds_like_labels(name)
