"""The models that can be named: the built-in models.toml, and the user's own."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, ValidationError, ValidationInfo, field_validator, model_validator

from pytest_judge.errors import JudgeError, unknown
from pytest_judge.records import Thinking
from pytest_judge.support.decoding import read_text
from pytest_judge.support.files import packaged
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
        try:
            return Path(info.context["folder"], path.expanduser()).absolute()
        except RuntimeError as error:
            raise ValueError("that home folder is unknown. Write the path in full") from error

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
        fields = type(self).model_fields
        given = [key for key, value in self if value != fields[key].default]
        sources = [key for key in given if key in _SOURCES]
        if len(sources) != 1:
            raise ValueError(f"give exactly one of {', '.join(_SOURCES)}")
        for key in given:
            if key not in {*sources, *_ALWAYS, *_SOURCES[sources[0]]}:
                raise ValueError(
                    f"{key!r} does not apply to a model with a {sources[0]}. Remove it"
                )
        if self.url and not self.model:
            raise ValueError("'model' is missing. Add the name that the server knows the model by")
        return self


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
        if entry.path and not entry.path.is_file():
            raise JudgeError(f"there is no model file {entry.path}. Check the path.")
        return entry
    if re.fullmatch(_FORMS["function"][0], spec):
        return ModelEntry(name=spec, function=spec)
    if "/" in spec:
        raise JudgeError(
            "a folder, a repository or a server needs an entry in models.toml: write a table "
            "[models.NAME] with its path, repo or url, and ask for NAME."
        )
    raise JudgeError(unknown("model", spec, catalog))


def _read(path: Path) -> dict[str, ModelEntry]:
    """A file's entries, by their names without letter case."""
    entries: dict[str, ModelEntry] = {}
    for name, table in _tables(path).items():
        where = f"{path}, [models.{name}]"
        if not isinstance(table, dict):
            raise JudgeError(f"{path}: {name!r} is not a model. Put it under [models.NAME].")
        for key, value in table.items():
            if isinstance(value, dict) and key not in ModelEntry.model_fields:
                raise JudgeError(
                    f"{path}, [models.{name}.{key}]: a name with a dot needs quotes. "
                    f'Write [models."{name}.{key}"].'
                )
        if not re.fullmatch(r"[^\s,]+", name) or name.endswith("+think"):
            raise JudgeError(f"{where}: choose a name without spaces, commas or '+think'.")
        if name.casefold() in entries:
            raise JudgeError(f"{where}: another name differs only in letter case. Rename one.")
        if "name" in table:
            raise JudgeError(f"{where}: the table's heading is the name. Remove 'name'.")
        entries[name.casefold()] = _entry(where, {"name": name, **table}, path.parent)
    return entries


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
