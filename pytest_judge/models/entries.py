"""One table of models.toml: a type for each source. docs/models.md describes the keys."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator

from pytest_judge.records import Thinking
from pytest_judge.support.files import expand_home
from pytest_judge.support.schemas import Schema

FUNCTION_NAME = r"\w+(\.\w+)*:\w+(\.\w+)*"

type Precision = Literal["q8_0", "bf16"]


def _written_as(form: str, fix: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(form, value):
            raise ValueError(fix)
        return value

    return AfterValidator(check)


def _from_its_folder(path: Path, info: ValidationInfo) -> Path:
    folder = (info.context or {}).get("folder")
    return Path(folder, expand_home(path)).absolute() if folder else path


def _names_a_label(label: object) -> object:
    if not (isinstance(label, str) or (type(label) is int and label >= 0)):
        raise ValueError("give a label's name, or its number from 0")
    return label


_Text = Annotated[str, Field(min_length=1)]
_Positive = Annotated[int, Field(strict=True, gt=0)]
_Natural = Annotated[int, Field(strict=True, ge=0)]
_Repo = Annotated[str, _written_as(r"[\w.-]+/[\w.-]+", "write it as owner/name")]
_Place = Annotated[Path, AfterValidator(_from_its_folder)]
_Gguf = Annotated[
    str,
    _written_as(r"(?i).+(?<!-of-\d{5})\.gguf", "name a .gguf file that holds the whole model"),
]
_Onnx = Annotated[str, _written_as(r".+\.onnx", "name an .onnx file, or remove it")]
_Template = Annotated[
    str,
    _written_as(
        r"(?s)(?=.*\{reference\})(?=.*\{text\})(?!.*(\{reference\}|\{text\}).*\1).*",
        "put {reference} and {text} in it, once each",
    ),
]
_Threads = Annotated[_Positive, Field(le=512)]
_Variable = Annotated[
    str, _written_as(r"[A-Z_][A-Z0-9_]*", "give a variable's name in capitals, never the key")
]


class Entry(Schema):
    name: _Text
    parameters: _Positive | None = None
    licence: str = ""


class OnHub(Entry):
    repo: _Repo
    file: str | None = None
    revision: _Text | None = None


class OnDisk(Entry):
    path: _Place


class LlamaEntry(Entry):
    thinking: Thinking | None = None
    context: Annotated[_Positive, Field(lt=2**31)] | None = None
    sequences: Annotated[_Positive, Field(le=256)] | None = None
    threads: _Threads | None = None
    n_gpu_layers: Annotated[int, Field(strict=True, ge=-1, lt=2**31)] = 0
    main_gpu: Annotated[_Natural, Field(lt=2**31)] | None = None
    flash_attention: bool = True
    # Only a certificate can say None: the file runs as it is, on any CPU.
    precision: Literal["auto", "q8_0", "bf16"] | None = "auto"


class HubEntry(LlamaEntry, OnHub):
    file: _Gguf | None = None


class PathEntry(LlamaEntry, OnDisk):
    pass


class ClassifierEntry(Entry):
    pass_label: Annotated[str | int, BeforeValidator(_names_a_label)]
    template: _Template | None = None
    passage_tokens: Annotated[_Positive, Field(ge=16)] = 128
    threads: _Threads | None = None
    device: Literal["auto", "cpu", "gpu"] = "auto"
    precision: Literal["auto", "f32"] = "auto"


class HubClassifier(ClassifierEntry, OnHub):
    file: _Onnx | None = None


class PathClassifier(ClassifierEntry, OnDisk):
    pass


class ServerEntry(Entry):
    url: str
    model: _Text
    revision: _Text | None = None
    thinking: Thinking | None = None
    api_key_env: _Variable | None = None
    concurrency: Annotated[_Positive, Field(le=1000)] = 4
    timeout: Annotated[float, Field(strict=True, gt=0, allow_inf_nan=False)] = 600.0
    retries: _Natural = 4

    @field_validator("url")
    @classmethod
    def _is_a_plain_address(cls, url: str) -> str:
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


class FunctionEntry(Entry):
    function: Annotated[str, _written_as(FUNCTION_NAME, "write it as module:function")]


SOURCES: Mapping[str, type[Entry]] = {
    "repo": HubEntry,
    "path": PathEntry,
    "url": ServerEntry,
    "function": FunctionEntry,
}
_CLASSIFIERS: Mapping[str, type[Entry]] = {"repo": HubClassifier, "path": PathClassifier}


def _by_its_source(table: Any, info: ValidationInfo) -> Any:
    if isinstance(table, Entry):
        return table
    sources = [key for key in SOURCES if isinstance(table, Mapping) and key in table]
    if len(sources) != 1:
        raise ValueError(f"give exactly one of {', '.join(SOURCES)}")
    source = sources[0]
    classifier = _CLASSIFIERS.get(source)
    own = classifier if classifier and "pass_label" in table else SOURCES[source]
    for key in (key for key in table if key not in own.model_fields):
        if classifier and key in classifier.model_fields:
            raise ValueError(f"{key!r} is for a classifier. Add its 'pass_label'")
        if any(key in other.model_fields for other in (*SOURCES.values(), *_CLASSIFIERS.values())):
            kind = "classifier" if own is classifier else "model"
            raise ValueError(f"{key!r} does not apply to a {kind} with a {source}. Remove it")
    return own.model_validate(table, context=info.context)


type ModelEntry = Annotated[
    HubEntry | PathEntry | HubClassifier | PathClassifier | ServerEntry | FunctionEntry,
    BeforeValidator(_by_its_source),
]


def moved_to(entry: OnHub | OnDisk, path: Path) -> PathEntry | PathClassifier:
    """The same model with the same settings, read from `path`."""
    own = PathClassifier if isinstance(entry, ClassifierEntry) else PathEntry
    return own(**entry.model_dump(exclude={"path", "repo", "file", "revision"}), path=path)
