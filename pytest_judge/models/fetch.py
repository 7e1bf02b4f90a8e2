"""An entry's GGUF file: downloaded or converted once, then found in the cache."""

import hashlib
import json
import re
import shutil
import sys
from pathlib import Path

lazy from filelock import FileLock, Timeout

from pytest_judge.errors import JudgeError
from pytest_judge.models.entries import HubEntry, PathEntry
from pytest_judge.support.files import cache_folder, replacing
lazy from pytest_judge.models.convert import convert
lazy from pytest_judge.models.hub import download

# Raise this whenever a change to the conversion changes its bytes.
CONVERSION_VERSION = 1


def fetch_gguf(entry: HubEntry | PathEntry) -> Path:
    """The file to load. Once it is cached, this needs no network, lock or heavy import."""
    try:
        if isinstance(entry, PathEntry) and not entry.path.is_dir():
            return _own_file(entry.name, entry.path)
        target = _cache_path(entry)
        if not target.exists():
            _make_once(entry, target)
    except OSError as error:
        raise JudgeError(
            f"cannot prepare {entry.name}: {error}. Check that path and the free disk space; "
            "PYTEST_JUDGE_CACHE moves the cache."
        ) from error
    return target


def _own_file(name: str, path: Path) -> Path:
    if not path.is_file():
        raise JudgeError(f"{name}: there is no file or folder {path}. Check the path.")
    if path.suffix == ".safetensors":
        raise JudgeError(f"{name}: {path} is only part of a model. Give its folder as the path.")
    return path


def _cache_path(entry: HubEntry | PathEntry) -> Path:
    """A folder for each source, and in it a file named after the version of that source."""
    if isinstance(entry, PathEntry):
        label, source = entry.path.name, _digest(str(entry.path.resolve()))
        files = sorted(
            (file.name, file.stat().st_size, file.stat().st_mtime_ns)
            for file in entry.path.iterdir()
            if file.suffix in (".safetensors", ".json", ".jinja")
        )
        version = _digest(CONVERSION_VERSION, files)
    else:
        label, source = Path(entry.repo).name, _digest(entry.repo, entry.file, entry.revision)
        version = "model" if entry.file else _digest(CONVERSION_VERSION)
    label = re.sub(r"[^A-Za-z0-9.]+", "-", label)[:60]
    return cache_folder() / "models" / f"{label}-{source}" / f"{version}.gguf"


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def _make_once(entry: HubEntry | PathEntry, target: Path) -> None:
    home = target.parent
    home.mkdir(parents=True, exist_ok=True)
    lock = FileLock(home / "lock")
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        print(f"{entry.name}: waiting for another process to prepare it", file=sys.stderr)
        held = lock.acquire()
    with held:
        if target.exists():  # another process made it while this one waited
            return
        # With the lock held, any other file is an outdated version or a killed process's draft.
        for leftover in [*home.iterdir(), *home.rglob("*.incomplete")]:
            if leftover.is_file() and leftover.name != "lock":
                leftover.unlink()
        if isinstance(entry, PathEntry):
            _convert(entry.name, entry.path, target)
        else:
            _download(entry, target)


def _download(entry: HubEntry, target: Path) -> None:
    # Files that arrived whole outlast a failed download or Ctrl-C, so a second try resumes.
    downloads = target.with_name("downloads")
    download(entry, downloads)
    try:
        if entry.file:
            with replacing(target) as draft:
                (downloads / entry.file).replace(draft)
        else:
            _convert(entry.name, downloads, target)
    except JudgeError:
        shutil.rmtree(downloads)  # they are damaged, or fill the disk
        raise
    shutil.rmtree(downloads)


def _convert(name: str, folder: Path, target: Path) -> None:
    print(f"{name}: converting to Q8_0, once, in {target.parent}", file=sys.stderr, flush=True)
    with replacing(target) as draft:
        convert(folder, draft)
