"""Where files live, and how they are written."""

import glob
import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import platformdirs

from pytest_judge.errors import JudgeError

_DRAFT = ".judge.part"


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
def writing(path: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise JudgeError(
            f"cannot write {path}: {error.strerror or error}. Free some space, or use a folder "
            "that you may write to."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft that takes `path`'s place only once it is written whole."""
    with _drafting(path) as draft:
        yield draft
        with draft.open("rb+") as written:
            _copy_permissions(path, written.fileno())
            os.fsync(written.fileno())
        draft.replace(path)


def write_text(path: Path, text: str) -> None:
    with staged(path, encode(text)) as draft:
        draft.replace(path)


@contextmanager
def staged(path: Path, content: bytes, *, like: Path | None = None) -> Iterator[Path]:
    """Yield a draft that is safely on disk, with the permissions of `like` or else of `path`."""
    with _drafting(path) as draft:
        try:
            # Linux can name a file once it is whole, so a kill while writing leaves nothing.
            with os.fdopen(os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb") as file:
                _fill(file, content, like or path)
                os.link(f"/proc/self/fd/{file.fileno()}", draft, follow_symlinks=True)
        except AttributeError, OSError:
            with draft.open("wb") as file:
                _fill(file, content, like or path)
        yield draft


def publish_folder(draft: Path, target: Path) -> None:
    """Give a folder its name once all of it is safely on disk."""
    for file in filter(Path.is_file, draft.rglob("*")):
        with file.open("rb+") as written:
            os.fsync(written.fileno())
    draft.replace(target)


def remove_drafts(folder: Path, name: str | None = None) -> None:
    """Remove what killed runs left: the drafts of one file, or of all."""
    for draft in folder.glob(f".{glob.escape(name) + '.' if name else ''}*{_DRAFT}"):
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _drafting(path: Path) -> Iterator[Path]:
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}{_DRAFT}")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
        finally:
            draft.unlink(missing_ok=True)


def _fill(file: BinaryIO, content: bytes, like: Path) -> None:
    _copy_permissions(like, file.fileno())
    file.write(content)
    file.flush()
    os.fsync(file.fileno())


def _copy_permissions(source: Path, descriptor: int) -> None:
    if not source.exists():
        return
    status = source.stat()
    with suppress(AttributeError, OSError):  # Windows has no owners, and not everyone may set them
        os.fchown(descriptor, -1, status.st_gid)
        os.fchown(descriptor, status.st_uid, -1)
    with suppress(PermissionError):  # some file systems have one mode for all
        os.fchmod(descriptor, stat.S_IMODE(status.st_mode))


def encode(text: str) -> bytes:
    """UTF-8, even for half of a surrogate pair, which JSON and servers can deliver."""
    return text.encode(errors="backslashreplace")
