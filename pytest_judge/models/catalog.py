"""The models that can be named: the built-in models.toml, and the user's own."""

import functools
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from pytest_judge.errors import JudgeError, unknown
from pytest_judge.models.entries import FUNCTION_NAME, SOURCES, FunctionEntry, HubEntry, ModelEntry
from pytest_judge.records import THINK_SUFFIX
from pytest_judge.support.decoding import read_text
from pytest_judge.support.files import expand_home, packaged
from pytest_judge.support.schemas import first_problem

MAX_MEGABYTES = 1

_ENTRIES: TypeAdapter[ModelEntry] = TypeAdapter(ModelEntry)


def load_catalog(rootdir: Path) -> dict[str, ModelEntry]:
    """Every entry by its name. The user's entry adjusts or replaces a built-in one."""
    entries = _built_in()
    if (own := rootdir / "models.toml").exists():
        entries |= _read(own, entries)
    return {entry.name: entry for entry in entries.values()}


def has_built_in_source(entry: HubEntry) -> bool:
    """Under any name and settings."""
    hosted = (each for each in _built_in().values() if isinstance(each, HubEntry))
    return any((each.repo, each.file) == (entry.repo, entry.file) for each in hosted)


def find_model(spec: str, catalog: Mapping[str, ModelEntry], folder: Path) -> ModelEntry:
    """The entry for a name, a .gguf path relative to `folder`, or a module:function."""
    for name, entry in catalog.items():
        if name.casefold() == spec.casefold():
            return entry
    if spec.lower().endswith(".gguf"):
        if not (path := folder / expand_home(spec)).is_file():
            raise JudgeError(f"there is no model file {path}. Check the path.")
        return _entry(spec, {"name": Path(spec).stem, "path": spec}, folder)
    if re.fullmatch(FUNCTION_NAME, spec):
        return FunctionEntry(name=spec, function=spec)
    if "/" in spec:
        raise JudgeError(
            "a folder, a repository or a server needs an entry in models.toml: write a table "
            "[models.NAME] with its path, repo or url, and ask for NAME."
        )
    if ":" in spec:
        raise JudgeError(
            f"unknown model {spec!r}: write a function as module:function, and give a server's "
            "model an entry in models.toml."
        )
    raise JudgeError(unknown("model", spec, catalog))


@functools.cache
def _built_in() -> frozendict[str, ModelEntry]:
    return frozendict(_read(packaged("models.toml"), {}))


def _read(path: Path, adjustable: Mapping[str, ModelEntry]) -> dict[str, ModelEntry]:
    """A file's entries, by their names without letter case."""
    entries: dict[str, ModelEntry] = {}
    for name, table in _tables(path).items():
        where = f"{path}, [models.{name}]"
        if not isinstance(table, dict):
            raise JudgeError(f"{path}: {name!r} is not a model. Put it under [models.NAME].")
        if (dotted := _dotted(name, table)) != name:
            raise JudgeError(f'{path}: a name with a dot needs quotes. Write [models."{dotted}"].')
        if not re.fullmatch(r"[^\s,]+", name) or name.endswith(THINK_SUFFIX):
            raise JudgeError(f"{where}: choose a name without spaces, commas or {THINK_SUFFIX!r}.")
        if name.casefold() in entries:
            raise JudgeError(f"{where}: another name differs only in letter case. Rename one.")
        if "name" in table:
            raise JudgeError(f"{where}: the table's heading is the name. Remove 'name'.")
        base = {"name": name}
        if table.keys().isdisjoint(SOURCES):
            base = _adjusted(where, name, adjustable)
        entries[name.casefold()] = _entry(where, base | table, path.parent)
    return entries


def _adjusted(where: str, name: str, adjustable: Mapping[str, ModelEntry]) -> dict[str, Any]:
    """The keys of the built-in entry that a table with no source adjusts."""
    if entry := adjustable.get(name.casefold()):
        return entry.model_dump(exclude_unset=True)
    raise JudgeError(
        f"{where}: give exactly one of {', '.join(SOURCES)}. Without one it would adjust an "
        f"{unknown('built-in model', name, adjustable)}"
    )


def _dotted(name: str, table: dict[str, Any]) -> str:
    """The heading as it was typed: TOML reads [models.big-1.7b] as a table "7b" in "big-1"."""
    while inner := [key for key, value in table.items() if isinstance(value, dict)]:
        if len(inner) < len(table):
            break
        name, table = f"{name}.{inner[0]}", table[inner[0]]
    return name


def _tables(path: Path) -> dict[str, Any]:
    try:
        document = tomllib.loads(read_text(path, max_megabytes=MAX_MEGABYTES))
    except tomllib.TOMLDecodeError as error:
        raise JudgeError(
            f"{path}: {error}. Give each table and key once, and put text in quotes: single "
            "ones if it holds a backslash."
        ) from error
    except (RecursionError, ValueError) as error:
        raise JudgeError(f"{path}: a value is too long or too deeply nested. Remove it.") from error
    tables = document.pop("models", {})
    if document or not isinstance(tables, dict):
        stray = next(iter(document), "models")
        raise JudgeError(f"{path}: {stray!r} is out of place. Start each entry with [models.NAME].")
    return tables


def _entry(where: str, table: Mapping[str, Any], folder: Path) -> ModelEntry:
    try:
        return _ENTRIES.validate_python(table, context={"folder": folder})
    except ValidationError as error:
        # Not chained: pydantic's own message quotes the values, and one may be a pasted key.
        raise JudgeError(f"{where}: {first_problem(error, ModelEntry)[1]}") from None
