"""Where files live, and how they are written."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from pytest_judge.errors import JudgeError


def cache_folder() -> Path:
    """The home of converted models and of the reply store."""
    moved = os.environ.get("PYTEST_JUDGE_CACHE")
    return expand_home(moved) if moved else platformdirs.user_cache_path("pytest-judge")


def expand_home(path: str | Path) -> Path:
    """As a shell does it: `~name` stays as it is if there is no such user."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises)


def packaged(name: str) -> Path:
    """`tasks` or `models.toml`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / name if (package / name).exists() else package.parent / name


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft that takes `path`'s place only once it is written whole."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}.judge.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise JudgeError(
            f"cannot write {path}: {error.strerror or error}. Free some space, or use a folder "
            "that you may write to."
        ) from error


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(encode(text))


def encode(text: str) -> bytes:
    """UTF-8, even for half of a surrogate pair, which JSON and servers can deliver."""
    return text.encode(errors="backslashreplace")
