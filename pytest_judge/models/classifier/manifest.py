"""A converted classifier's folder, and the manifest that says what is in it."""

import hashlib
from pathlib import Path

from pydantic import ValidationError

from pytest_judge.errors import JudgeError
from pytest_judge.support.decoding import read_bytes
from pytest_judge.support.schemas import Schema

MANIFEST = "classifier.json"
GRAPH = "model.xml"
WEIGHTS = "model.bin"
TOKENIZER = "tokenizer.json"

MAX_MEGABYTES = 10

_AGAIN = "Delete its folder, and convert or export the model again."


class Manifest(Schema):
    source: str
    """A hash of the files that were converted. The converted ones can differ between machines."""
    files: dict[str, str]
    """The SHA-256 of each converted file."""
    labels: tuple[str, ...]
    context: int
    parameters: int
    padding: int
    probe: tuple[int, ...]
    probe_logits: tuple[float, ...]
    """What the model gave for the tokens of `probe` in full precision."""


def read_manifest(folder: Path) -> Manifest:
    try:
        return Manifest.model_validate_json(
            read_bytes(folder / MANIFEST, max_megabytes=MAX_MEGABYTES)
        )
    except ValidationError as error:
        raise JudgeError(f"{folder / MANIFEST} is damaged. {_AGAIN}") from error


def read_verified(folder: Path, name: str, manifest: Manifest) -> bytearray:
    """The bytes that are hashed are the ones that run, whatever happens to the file later."""
    path = folder / name
    try:
        with path.open("rb") as file:
            content = bytearray(path.stat().st_size)  # writable, so that OpenVINO needs no copy
            file.readinto(content)
    except OSError as error:
        raise JudgeError(f"cannot read {path}: {error.strerror}. {_AGAIN}") from error
    except MemoryError:
        raise JudgeError(f"{path} does not fit in memory. Give this process more.") from None
    if hashlib.sha256(content).hexdigest() != manifest.files.get(name):
        raise JudgeError(f"{path} has changed since it was converted. {_AGAIN}")
    return content
