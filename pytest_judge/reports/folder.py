"""The report folder holds one run's files, and is careful with everyone else's."""

import hashlib
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock

from pytest_judge.errors import JudgeError
from pytest_judge.support.files import encode, remove_drafts, staged, write_text

CHECKER = "checker.json"
PREVIOUS_CHECKER = "checker.previous.json"
_SUMMARY = "summary.json"

# The names of the files that pytest-judge wrote here, and so may replace.
_OWNED = ".pytest-judge"


def check_folder(folder: Path, names: Iterable[str]) -> None:
    """Fail now, and not after an hour's run, if these files cannot be written."""
    with _locked(folder):
        _refuse_foreign(folder, names, _owned(folder))


def publish(folder: Path, files: Mapping[str, str], *, add: bool = False) -> None:
    """Replace the last run's files with these, or with `add` put these beside them.

    A checker outlives other runs, since it took long to certify and may be in use.
    """
    with _locked(folder):
        _refuse_foreign(folder, files, _owned(folder))
        stale = set() if add else _owned(folder) - {CHECKER, PREVIOUS_CHECKER}
        with _swapping(folder, files, stale):
            pass


def publish_certification(folder: Path, files: Mapping[str, str]) -> Path | None:
    """Replace the last run's files and its checker. Returns where that checker is kept for good.

    `files` holds a checker only if one was certified.
    """
    with _locked(folder):
        _refuse_foreign(folder, [*files, CHECKER], _owned(folder))
        with _swapping(folder, files, _owned(folder) - {PREVIOUS_CHECKER}):
            return _keep_checker(folder) if (folder / CHECKER).exists() else None


@contextmanager
def _swapping(folder: Path, files: Mapping[str, str], stale: set[str]) -> Iterator[None]:
    """Enters once the new files are on disk, and only on leaving touches an old one.

    A kill may leave some files missing, but never two runs mixed, nor a summary without the rest.
    """
    remove_drafts(folder)
    _own(folder, {*_owned(folder), *files})
    with ExitStack() as stack:
        drafts = {
            name: stack.enter_context(staged(folder / name, encode(content)))
            for name, content in files.items()
        }
        yield
        # A checker may be in use, so it goes last, and one that has a successor is never missing.
        for name in sorted(stale - ({CHECKER} & set(files)), key=_place):
            (folder / name).unlink(missing_ok=True)
        for name in sorted(drafts, key=_place, reverse=True):
            drafts[name].replace(folder / name)
    _own(folder, _owned(folder))


def _place(name: str) -> int:
    return {_SUMMARY: 0, CHECKER: 2}.get(name, 1)


def _keep_checker(folder: Path) -> Path:
    checker, previous = folder / CHECKER, folder / PREVIOUS_CHECKER
    kept = _copy(checker, _lasting_name(checker))
    if PREVIOUS_CHECKER in _owned(folder):
        _copy(previous, _lasting_name(previous))  # release 0.1.0 kept no other copy
    elif previous.exists():
        return kept  # someone else's
    # The list also names the new files, which are not yet in their places.
    _own(folder, {*_listed(folder), PREVIOUS_CHECKER})
    _copy(checker, previous)
    return kept


def _lasting_name(checker: Path) -> Path:
    """Never listed as owned, so no run removes it."""
    digest = hashlib.sha256(checker.read_bytes()).hexdigest()
    return checker.with_name(f"checker.{digest[:12]}.json")


def _copy(source: Path, target: Path) -> Path:
    status = source.stat()
    with staged(target, source.read_bytes(), like=source) as draft:
        os.utime(draft, ns=(status.st_atime_ns, status.st_mtime_ns))  # when it was certified
        return draft.replace(target)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / f"{_OWNED}.lock"):
            yield
    except OSError as error:
        raise JudgeError(
            f"cannot write to {folder}: {error.strerror}. Choose a folder with --judge-report=DIR."
        ) from error


def _listed(folder: Path) -> set[str]:
    if not (folder / _OWNED).exists():
        return set()
    return set((folder / _OWNED).read_text(encoding="utf-8", errors="replace").split())


def _owned(folder: Path) -> set[str]:
    return _listed(folder) & {path.name for path in folder.iterdir()}


def _own(folder: Path, names: Collection[str]) -> None:
    write_text(folder / _OWNED, "".join(f"{name}\n" for name in sorted(names)))


def _refuse_foreign(folder: Path, names: Iterable[str], owned: Collection[str]) -> None:
    for name in names:
        if name not in owned and (folder / name).exists():
            raise JudgeError(
                f"{folder / name} was not written there by pytest-judge, so it will not be "
                "replaced. Move it, or choose another folder with --judge-report=DIR."
            )
