"""A user's file as a table: CSV, TSV, JSON, JSON Lines or xlsx."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs.grids import Grid, check_size, delimited_grids, sheet_grids
from pytest_judge.support.decoding import decode, read_bytes

MAX_MEGABYTES = 200

_COLUMN_NAME = re.compile(r"[^,;|\t]{0,40}")
_NOT_SPACE = re.compile(r"[^\s\ufeff]")

Row = tuple[int, Sequence[object]]


@dataclass(frozen=True)
class Table:
    path: Path
    columns: Sequence[str]
    rows: Sequence[Row]  # numbered as `unit` says; none is blank, and each has every column
    unit: str  # row, line or record
    sha256: str
    notes: tuple[str, ...] = ()

    def find(self, name: str) -> int | None:
        """The place of a column, whatever its case or spacing."""
        places = [at for at, column in enumerate(self.columns) if _key(column) == _key(name)]
        if len(places) > 1:
            places = [at for at in places if self.columns[at] == name]
            if len(places) != 1:
                raise JudgeError(f"{self.path} has two columns named {name!r}. Rename one.")
        return places[0] if places else None

    def where(self, number: int) -> str:
        return f"{self.path}, {self.unit} {number}"


def read_table(path: Path, required: Sequence[str]) -> Table:
    """Read the table that has the `required` columns, or else the likeliest one."""
    suffix = path.suffix.lower()
    content = read_bytes(path, max_megabytes=MAX_MEGABYTES)
    sha256 = hashlib.sha256(content).hexdigest()
    wanted = {_key(name) for name in required}
    if suffix in (".json", ".jsonl", ".ndjson"):
        return _json_table(path, decode(path, content), wanted, sha256)
    if suffix in (".xlsx", ".xlsm"):
        return _grid_table(path, sheet_grids(path, content), wanted, sha256)
    if suffix in (".csv", ".tsv", ".tab", ".txt"):
        return _grid_table(path, delimited_grids(path, decode(path, content)), wanted, sha256)
    raise JudgeError(f"{path}: name it .csv, .tsv, .json, .jsonl or .xlsx, after what it holds.")


def _key(name: object) -> str:
    return re.sub(r"[\s_-]+", " ", str(name)).strip().casefold()


def _is_blank(cells: Iterable[object]) -> bool:
    return not any(map(str.strip, map(str, cells)))


def _grid_table(path: Path, grids: Iterable[Grid], wanted: set[str], sha256: str) -> Table:
    """The header is the first row with the wanted names, which settles the delimiter or sheet."""

    def likeness(candidate: tuple[Grid, int]) -> tuple[bool, bool]:
        grid, at = candidate
        names = set(map(_key, grid.top[at])) - {""}
        if wanted <= names:
            return True, True
        # Failing that, the row that the error message should quote: several names, no sentences.
        return False, len(names) > 1 and all(map(_COLUMN_NAME.fullmatch, map(str, grid.top[at])))

    candidates = [
        (grid, at) for grid in grids for at, cells in enumerate(grid.top) if not _is_blank(cells)
    ]
    if not candidates:
        return Table(path, (), (), "row", sha256)
    grid, at = best = max(candidates, key=likeness)
    header = grid.top[at]
    columns = [str(cell).strip() for cell in header]
    if not likeness(best)[0]:
        return Table(path, columns, (), "row", sha256)
    others = {each[0].sheet for each in candidates if likeness(each)[0]} - {grid.sheet}
    notes = (f"Only the sheet {grid.sheet!r} was read, though others have the same columns.",)
    rows = list(_body(path, header, enumerate(grid.below(at), at + 2)))
    return Table(path, columns, rows, "row", sha256, notes if others else ())


def _body(path: Path, header: Sequence[object], rows: Iterable[Row]) -> Iterator[Row]:
    width = len(header)
    for number, cells in rows:
        check_size(path, number, width)
        if cells == header or _is_blank(cells):  # joined files repeat their header
            continue
        if len(cells) > width and not _is_blank(cells[width:]):
            raise JudgeError(
                f"{path}, row {number}: {len(cells)} cells under {width} columns. Put double "
                "quotes around text that holds the delimiter."
            )
        yield number, cells if len(cells) == width else [*cells, *[""] * width][:width]


def _json_table(path: Path, text: str, wanted: set[str], sha256: str) -> Table:
    values: list[tuple[int, object]] = []
    for line, value in _json_values(path, text):
        values.append((line, value))
        check_size(path, max(line, len(values)), 1)
    unit = "line"
    if len(values) == 1 and (records := _records(path, values[0][1], wanted)) is not None:
        values, unit = list(enumerate(records, 1)), "record"
    objects: list[tuple[int, dict[str, object]]] = []
    for number, value in values:
        if not isinstance(value, dict):
            raise JudgeError(
                f'{path}, {unit} {number}: expected an object such as {{"reference": "...", '
                '"text": "..."}.'
            )
        objects.append((number, value))
    columns = list(dict.fromkeys(key for _, record in objects for key in record))
    check_size(path, len(objects), len(columns))
    rows = [(number, list(map(record.get, columns))) for number, record in objects]
    return Table(path, columns, rows, unit, sha256)


def _json_values(path: Path, text: str) -> Iterator[tuple[int, object]]:
    """Each top-level value, with the line that it starts on."""
    # Numbers stay as they were written.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
    line, start, end = 1, 0, 0
    while following := _NOT_SPACE.search(text, end):
        line += text.count("\n", start, following.start())
        start = following.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise JudgeError(
                f"{path}, line {error.lineno}, column {error.colno}: not valid JSON "
                f"({error.msg.removesuffix(' at')}). Correct it there."
            ) from error
        except RecursionError:
            raise JudgeError(f"{path}, line {line}: nested too deeply. Flatten it.") from None
        except MemoryError:
            raise JudgeError(f"{path} does not fit in memory. Use a sample of it.") from None
        yield line, value


def _records(path: Path, document: object, wanted: set[str]) -> list[object] | None:
    """The records of a whole document. None when it is a single record itself."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else None
    found = [value for key, value in document.items() if _key(key) in wanted]
    if found and all(isinstance(value, dict) for value in document.values()):
        # One object a column, which is what pandas writes unless told otherwise.
        check_size(path, len(found[0]), len(document))
        return [{name: cells.get(key) for name, cells in document.items()} for key in found[0]]
    lists = [v for v in document.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    return lists[0] if len(lists) == 1 and not found else None
