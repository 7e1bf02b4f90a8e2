"""The models that can be named: the built-in models.toml, and the user's own."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    Field,
    SerializerFunctionWrapHandler,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_serializer,
    model_validator,
)

from pytest_judge.errors import JudgeError, unknown
from pytest_judge.records import THINK_SUFFIX, Thinking
from pytest_judge.support.decoding import read_text
from pytest_judge.support.files import expand_home, packaged
from pytest_judge.support.schemas import Schema, first_problem

Kind = Literal["llama.cpp", "server", "function"]

MAX_MEGABYTES = 1

_Text = Annotated[str, Field(min_length=1)]
_Positive = Annotated[int, Field(strict=True, gt=0)]
_Natural = Annotated[int, Field(strict=True, ge=0)]

_ALWAYS = {"name", "parameters", "licence"}
_LLAMA = {"context", "sequences", "threads", "n_gpu_layers", "main_gpu", "flash_attention"}
_SERVER = {"model", "api_key_env", "concurrency", "timeout", "retries"}
# Each source, with the settings that may accompany it.
_SOURCES = {
    "repo": {"file", "revision", "thinking", *_LLAMA},
    "path": {"thinking", *_LLAMA},
    "url": {"revision", "thinking", *_SERVER},
    "function": set(),
}
_FORMS = {
    "repo": (r"[\w.-]+/[\w.-]+", "write it as owner/name"),
    "file": (r"(?i).+(?<!-of-\d{5})\.gguf", "name a .gguf file that holds the whole model"),
    "function": (r"\w+(\.\w+)*:\w+(\.\w+)*", "write it as module:function"),
    "api_key_env": (r"[A-Z_][A-Z0-9_]*", "give a variable's name in capitals, never the key"),
}


class ModelEntry(Schema):
    """One table of models.toml. docs/models.md describes each key."""

    name: _Text

    repo: str | None = None
    file: str | None = None
    path: Path | None = None
    function: str | None = None
    url: str | None = None
    model: _Text | None = None

    revision: _Text | None = None
    thinking: Thinking | None = None
    parameters: _Positive | None = None
    licence: str = ""

    context: Annotated[_Positive, Field(lt=2**31)] | None = None
    sequences: Annotated[_Positive, Field(le=256)] | None = None
    threads: Annotated[_Positive, Field(le=512)] | None = None
    n_gpu_layers: Annotated[int, Field(strict=True, ge=-1, lt=2**31)] = 0
    main_gpu: Annotated[_Natural, Field(lt=2**31)] = 0
    flash_attention: bool = True

    api_key_env: str | None = None
    concurrency: Annotated[_Positive, Field(le=1000)] = 4
    timeout: Annotated[float, Field(strict=True, gt=0, allow_inf_nan=False)] = 600.0
    retries: _Natural = 4

    @property
    def kind(self) -> Kind:
        return "function" if self.function else "server" if self.url else "llama.cpp"

    @field_validator(*_FORMS)
    @classmethod
    def _has_its_form(cls, value: str | None, info: ValidationInfo) -> str | None:
        form, fix = _FORMS[str(info.field_name)]
        if value is not None and not re.fullmatch(form, value):
            raise ValueError(fix)
        return value

    @field_validator("path")
    @classmethod
    def _from_its_folder(cls, path: Path | None, info: ValidationInfo) -> Path | None:
        if path is None or not info.context or "folder" not in info.context:
            return path
        return Path(info.context["folder"], expand_home(path)).absolute()

    @field_validator("url")
    @classmethod
    def _is_a_plain_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        # The URL is written into reports, so it may have no part in which a secret could sit.
        if re.search("[@?#]", url):
            raise ValueError(
                "remove the credentials or the query, and name the variable that holds the key "
                "in api_key_env"
            )
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        if not is_web or not url.isprintable() or " " in url:
            raise ValueError("write it as http://localhost:8080/v1")
        return url.rstrip("/").removesuffix("/chat/completions")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        given = [key for key, value in self if key in self.model_fields_set and value is not None]
        if sum(key in _SOURCES for key in given) != 1:
            raise ValueError(f"give exactly one of {', '.join(_SOURCES)}")
        for key in given:
            if not self._takes(key):
                raise ValueError(
                    f"{key!r} does not apply to a model with a {self._source}. Remove it"
                )
        if self.url and not self.model:
            raise ValueError("'model' is missing. Add the name that the server knows the model by")
        return self

    @model_serializer(mode="wrap")
    def _as_a_table(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Only the settings that apply, so that a dump is itself a valid entry."""
        return {key: value for key, value in dump(self).items() if self._takes(key)}

    @property
    def _source(self) -> str:
        return next(key for key in _SOURCES if getattr(self, key) is not None)

    def _takes(self, key: str) -> bool:
        return key in {self._source, *_ALWAYS, *_SOURCES[self._source]}


def load_catalog(rootdir: Path) -> dict[str, ModelEntry]:
    """Every entry by its name. The user's entry replaces a built-in one of the same name."""
    entries = _read(packaged("models.toml"))
    if (own := rootdir / "models.toml").exists():
        entries |= _read(own)
    return {entry.name: entry for entry in entries.values()}


def find_model(spec: str, catalog: Mapping[str, ModelEntry], folder: Path) -> ModelEntry:
    """The entry for a name, a .gguf path relative to `folder`, or a module:function."""
    for name, entry in catalog.items():
        if name.casefold() == spec.casefold():
            return entry
    if spec.lower().endswith(".gguf"):
        entry = _entry(spec, {"name": Path(spec).stem, "path": spec}, folder)
        if entry.path and not os.path.isfile(entry.path):  # noqa: PTH113 (Path.is_file can raise)
            raise JudgeError(f"there is no model file {entry.path}. Check the path.")
        return entry
    if re.fullmatch(_FORMS["function"][0], spec):
        return ModelEntry(name=spec, function=spec)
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


def _read(path: Path) -> dict[str, ModelEntry]:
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
        entries[name.casefold()] = _entry(where, {"name": name, **table}, path.parent)
    return entries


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
        return ModelEntry.model_validate(table, context={"folder": folder})
    except ValidationError as error:
        # Not chained: pydantic's own message quotes the values, and one may be a pasted key.
        raise JudgeError(f"{where}: {first_problem(error, ModelEntry)[1]}") from None
