"""The rows of JSON Lines, which are read as they are needed, or of one JSON document."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs.delimited import Opener
from pytest_judge.items.pairs.fields import JSON, Unusable, pick
from pytest_judge.items.pairs.rows import (
    MAX_MEGABYTES,
    DataFile,
    FileRow,
    check_size,
    listing,
    shown,
)

_PIECE = 2**20  # characters
_NOT_SPACE = re.compile(r"[^\s\ufeff]")


def json_file(path: Path, opened: Opener, required: Sequence[str]) -> DataFile:
    values = _values(path, opened)
    first = list(itertools.islice(values, 2))
    if len(first) == 1 and (records := _records(path, first[0][1], required)) is not None:
        return DataFile(path, _rows(path, "record", enumerate(records, 1)), "record")
    return DataFile(path, _rows(path, "line", itertools.chain(first, values)), "line")


def _rows(path: Path, unit: str, values: Iterable[tuple[int, object]]) -> Iterator[FileRow]:
    for number, value in values:
        if not isinstance(value, dict):
            raise JudgeError(
                f'{path}, {unit} {number}: expected an object such as {{"reference": "...", '
                '"text": "..."}.'
            )
        yield FileRow(number, value)


def _values(path: Path, opened: Opener) -> Iterator[tuple[int, object]]:
    """Each top-level value, with the line that it starts on."""
    limit = MAX_MEGABYTES * 1_000_000
    text, line = "", 1
    with opened() as file:
        while True:
            # Whole lines, so that a value that is cut short fails at the very end of the text.
            more = file.read(max(_PIECE, len(text))) + file.readline(limit)
            text += more
            if len(text) > limit:
                raise JudgeError(
                    f"{path}, line {line}: one JSON value is over the limit of {MAX_MEGABYTES} MB. "
                    "Save it as JSON Lines."
                )
            start = end = 0
            while following := _NOT_SPACE.search(text, end):
                line += text.count("\n", start, following.start())
                start = following.start()
                decoded = _decode(path, text, start, line, is_last=not more)
                if decoded is None:
                    end = start
                    break
                value, end = decoded
                yield line, value
            if not more:
                return
            line += text.count("\n", start, end)
            text = text[end:]


def _decode(
    path: Path, text: str, start: int, line: int, *, is_last: bool
) -> tuple[object, int] | None:
    """A value and where it ends. None if it goes on in the rest of the file."""
    try:
        return JSON.raw_decode(text, start)
    except json.JSONDecodeError as error:
        if not is_last and not _NOT_SPACE.search(text, error.pos):
            return None
        line += text.count("\n", start, error.pos)
        found = text[error.pos : error.pos + 30].partition("\n")[0].rstrip()
        raise JudgeError(
            f"{path}, line {line}, column {error.colno}: not valid JSON "
            f"({error.msg.removesuffix(' at')} at {shown(found) if found else 'the end'}). "
            "Correct it there."
        ) from error
    except RecursionError:
        raise JudgeError(f"{path}, line {line}: nested too deeply. Flatten it.") from None
    except MemoryError:
        raise JudgeError(f"{path} does not fit in memory. Use a sample of it.") from None


def _records(path: Path, document: object, required: Sequence[str]) -> list[object] | None:
    """The records of a whole document. None when it is a single record itself."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else None

    def has_any(record: object) -> bool:
        return any(pick(record, name) is not Unusable.MISSING for name in required)

    if any(has_any({name: None}) for name in document) and (rows := _by_column(path, document)):
        return rows
    if all(isinstance(pick(document, name), str | list) for name in required):
        return None
    lists = dict(_lists_of_objects(document))
    fitting = {name: each for name, each in lists.items() if has_any(each[0])}
    if len(fitting) > 1:
        raise JudgeError(
            f"{path} has pairs under {listing(list(map(shown, fitting)))}. Put them in one list."
        )
    # If none fits, the longest is the one whose columns the error message should name.
    return max((fitting or ({} if has_any(document) else lists)).values(), key=len, default=None)


def _by_column(path: Path, document: dict[str, Any]) -> list[object]:
    """One object a column, as pandas writes, or one list a column, as `datasets` does."""
    columns = {
        name: dict(enumerate(cells)) if isinstance(cells, list) else cells
        for name, cells in document.items()
    }
    first = next(iter(columns.values()))
    if not all(isinstance(each, dict) and each.keys() == first.keys() for each in columns.values()):
        return []
    check_size(path, len(first), len(columns))
    return [{name: cells[key] for name, cells in columns.items()} for key in first]


def _lists_of_objects(
    document: dict[str, Any], depth: int = 3
) -> Iterator[tuple[str, list[object]]]:
    for name, value in document.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield name, value
        elif isinstance(value, dict) and depth:
            for inner, records in _lists_of_objects(value, depth - 1):
                yield f"{name}.{inner}", records
