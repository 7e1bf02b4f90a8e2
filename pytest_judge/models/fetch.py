"""An entry's GGUF file: downloaded or converted once, then found in the cache."""

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from fnmatch import fnmatchcase
from pathlib import Path

from pytest_judge.errors import JudgeError, unknown
from pytest_judge.models.cache import (
    digest,
    downloaded,
    home_of,
    home_of_copy,
    make_once,
    preparing,
    states,
)
from pytest_judge.models.entries import HubEntry, PathEntry, Precision
from pytest_judge.support.files import replacing
lazy from pytest_judge.models.checkpoint import Config, read_json
lazy from pytest_judge.models.convert import convert
lazy from pytest_judge.models.recode import recode

# Raise this whenever a change to the conversion changes its bytes.
CONVERSION_VERSION = 1

_CHECKPOINT_FILES = (
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.*",
    "model*.safetensors",
)


def fetch_gguf(entry: HubEntry | PathEntry) -> Path:
    """The file that the model comes as, whatever its `precision`."""
    with preparing(entry.name):
        if isinstance(entry, HubEntry):
            version = "model" if entry.file else digest(CONVERSION_VERSION)
            target = home_of(entry) / f"{version}.gguf"
            return make_once(entry.name, target, lambda: _download(entry, target))
        if not entry.path.is_dir():
            return _own_file(entry.name, entry.path)
        read = (".safetensors", ".json", ".jinja")
        files = states(file for file in entry.path.iterdir() if file.suffix in read)
        target = home_of(entry) / f"{digest(CONVERSION_VERSION, files)}.gguf"
        return make_once(entry.name, target, lambda: _convert(entry.name, entry.path, target))


def fetch_recoded(name: str, source: Path, sha256: str, precision: Precision) -> Path:
    """A copy of `source` in another precision."""
    target = home_of_copy(source, precision) / f"{digest(CONVERSION_VERSION, sha256)}.gguf"

    def make() -> None:
        with _converting(name, precision, target) as draft:
            recode(source, draft, precision)

    with preparing(name):
        return make_once(name, target, make)


def _own_file(name: str, path: Path) -> Path:
    if not path.is_file():
        raise JudgeError(f"{name}: there is no file or folder {path}. Check the path.")
    if path.suffix == ".safetensors":
        raise JudgeError(f"{name}: {path} is only part of a model. Give its folder as the path.")
    if path.suffix == ".onnx":
        raise JudgeError(f"{name}: an ONNX file must be a classifier. Add its 'pass_label'.")
    return path


def _download(entry: HubEntry, target: Path) -> None:
    with downloaded(entry, lambda names: _wanted(names, entry.file), _check) as folder:
        if entry.file:
            with replacing(target) as draft:
                (folder / entry.file).replace(draft)
        else:
            _convert(entry.name, folder, target)


def _wanted(names: Sequence[str], file: str | None) -> list[str]:
    ggufs = [name for name in names if name.lower().endswith(".gguf")]
    if file in ggufs:
        return [file]
    if file:
        raise JudgeError(
            unknown("file", file, ggufs) if ggufs else "it has no GGUF. Remove 'file'."
        )
    wanted = [name for form in _CHECKPOINT_FILES for name in names if fnmatchcase(name, form)]
    if not any(name.endswith(".safetensors") for name in wanted):
        fix = f'Add a file, such as file = "{ggufs[0]}".' if ggufs else "Check 'repo'."
        raise JudgeError(f"it has no safetensors. {fix}")
    return wanted


def _check(file: Path) -> None:
    if file.name == "config.json":  # refuse an architecture before its gigabytes arrive
        read_json(file, Config)


def _convert(name: str, folder: Path, target: Path) -> None:
    with _converting(name, "q8_0", target) as draft:
        convert(folder, draft)


def _converting(name: str, precision: Precision, target: Path) -> AbstractContextManager[Path]:
    message = f"{name}: converting to {precision.upper()}, once, in {target.parent}"
    print(message, file=sys.stderr, flush=True)
    return replacing(target)
