"""What must be known of a model file to look up its replies, without loading it each time."""

import contextlib
import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from pytest_judge.errors import JudgeError
from pytest_judge.support.files import cache_folder, write_text
lazy from pytest_judge.engines.llama.binding import Model


@dataclass(frozen=True)
class Card:
    sha256: str
    parameters: int
    precision: str
    context: int
    template: str
    bos: str
    eos: str
    special_tokens: tuple[str, ...]


_CARDS = TypeAdapter(Card)


class FileState(NamedTuple):
    """Any write moves the change time, and no program can set it back."""

    inode: int
    size: int
    modified: int
    changed: int


def file_state(path: Path) -> FileState:
    try:
        status = path.stat()
    except OSError as error:
        raise JudgeError(f"cannot read {path}: {error.strerror}. Check the path.") from error
    return FileState(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def read_card(path: Path) -> Card:
    state = (path.resolve(), *file_state(path))
    cached = cache_folder() / "cards" / f"{hashlib.sha256(repr(state).encode()).hexdigest()}.json"
    with contextlib.suppress(OSError, ValidationError):
        return _CARDS.validate_json(cached.read_bytes())
    card = _inspect(path)
    with contextlib.suppress(JudgeError):  # a checker may be deployed on a read-only disk
        write_text(cached, _CARDS.dump_json(card).decode())
    return card


def _inspect(path: Path) -> Card:
    with contextlib.closing(Model(path, weights=False)) as model, path.open("rb") as file:
        if int(model.metadata("split.count") or 1) > 1:
            raise JudgeError(
                f"{path} is one part of a model, so its hash would not identify the weights. "
                "Join the parts with llama-gguf-split --merge."
            )
        template = model.metadata("tokenizer.chat_template")
        if not template:
            raise JudgeError(f"{path} has no chat template. Use an instruction-tuned model's GGUF.")
        return Card(
            sha256=hashlib.file_digest(file, "sha256").hexdigest(),
            parameters=model.parameters,
            precision=model.precision,
            context=int(model.metadata("{arch}.context_length")),
            template=template,
            bos=model.spelling(model.bos),
            eos=model.spelling(model.eos),
            special_tokens=tuple(model.special_tokens()),
        )
