"""The cache of models: each is downloaded or converted once, by one process."""

import hashlib
import json
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

lazy from filelock import FileLock, Timeout

from pytest_judge.errors import JudgeError
from pytest_judge.models.entries import OnDisk, OnHub
from pytest_judge.support.files import cache_folder
lazy from pytest_judge.models.hub import Choose, download

_LOCK = "lock"
_DOWNLOADS = "downloads"


def home_of(entry: OnHub | OnDisk) -> Path:
    """A folder for each source. What it holds is named after the version of that source."""
    if isinstance(entry, OnDisk):
        label, source = entry.path.name, digest(str(entry.path.resolve()))
    else:
        label, source = Path(entry.repo).name, digest(entry.repo, entry.file, entry.revision)
    return _home(label, source)


def home_of_copy(source: Path, kind: str) -> Path:
    """A folder for each kind of copy that is made of a file."""
    is_ours = source.is_relative_to(cache_folder())
    label = source.parent.name.rpartition("-")[0] if is_ours else source.stem
    return _home(f"{label}-{kind}", digest(str(source.resolve()), kind))


def _home(label: str, source: str) -> Path:
    return cache_folder() / "models" / f"{re.sub(r'[^A-Za-z0-9.]+', '-', label)[:60]}-{source}"


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def states(files: Iterable[Path]) -> list[tuple[str, int, int]]:
    """What changes when one of the files does."""
    return sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files)


@contextmanager
def preparing(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise JudgeError(
            f"cannot prepare {name}: {error}. Check that path and the free disk space; "
            "PYTEST_JUDGE_CACHE moves the cache."
        ) from error


def make_once(name: str, target: Path, make: Callable[[], None]) -> Path:
    """Once `target` exists, this needs no network, lock or heavy import."""
    if target.exists():
        return target
    home = target.parent
    home.mkdir(parents=True, exist_ok=True)
    lock = FileLock(home / _LOCK)
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        print(f"{name}: waiting for another process to prepare it", file=sys.stderr)
        held = lock.acquire()
    with held:
        if not target.exists():  # another process may have made it while this one waited
            _clear(home)
            make()
    return target


@contextmanager
def downloaded(
    entry: OnHub, choose: Choose, check: Callable[[Path], object] = lambda file: None
) -> Iterator[Path]:
    """A folder of the chosen files, which lasts until they have been put to use."""
    # Files that arrived whole outlast a failed download or Ctrl-C, so a second try resumes.
    folder = home_of(entry) / _DOWNLOADS
    download(entry, folder, choose, check)
    try:
        yield folder
    except JudgeError:
        shutil.rmtree(folder)  # they are damaged, or fill the disk
        raise
    shutil.rmtree(folder)


def _clear(home: Path) -> None:
    """With the lock held, all else is an outdated version or a killed process's draft."""
    for leftover in [*home.rglob("*.incomplete"), *home.iterdir()]:
        if leftover.name in (_LOCK, _DOWNLOADS):
            continue
        if leftover.is_dir():
            shutil.rmtree(leftover)
        else:
            leftover.unlink(missing_ok=True)
