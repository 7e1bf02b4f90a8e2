"""The report folder holds one run's files, and is careful with everyone else's."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock

from pytest_judge.errors import JudgeError
from pytest_judge.support.files import encode, replacing, write_text

CHECKER = "checker.json"
PREVIOUS_CHECKER = "checker.previous.json"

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
        owned = _owned(folder)
        _refuse_foreign(folder, files, owned)
        for abandoned in folder.glob(".*.judge.part"):
            abandoned.unlink()
        _own(folder, {*owned, *files})
        stale = set() if add else owned - {CHECKER, PREVIOUS_CHECKER}
        with ExitStack() as drafts:
            # The old files go only once all the new ones are on disk, and before any takes its
            # place: a kill may leave some missing, but never two runs mixed.
            for name, content in files.items():
                drafts.enter_context(replacing(folder / name)).write_bytes(encode(content))
            for name in sorted(stale, key=lambda name: name != "summary.json"):
                (folder / name).unlink(missing_ok=True)
        _own(folder, {*owned - stale, *files})


def retire_checker(folder: Path) -> bool:
    """Set an earlier run's checker aside, so that it cannot pass for this run's."""
    with _locked(folder):
        owned = _owned(folder)
        if CHECKER not in owned or not (folder / CHECKER).exists():
            return False
        _refuse_foreign(folder, [PREVIOUS_CHECKER], owned)
        _own(folder, {*owned, PREVIOUS_CHECKER})
        (folder / CHECKER).replace(folder / PREVIOUS_CHECKER)
        _own(folder, {*owned, PREVIOUS_CHECKER} - {CHECKER})
        return True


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


def _owned(folder: Path) -> set[str]:
    if not (folder / _OWNED).exists():
        return set()
    listed = (folder / _OWNED).read_text(encoding="utf-8", errors="replace").split()
    return set(listed) & {path.name for path in folder.iterdir()}


def _own(folder: Path, names: Collection[str]) -> None:
    write_text(folder / _OWNED, "".join(f"{name}\n" for name in sorted(names)))


def _refuse_foreign(folder: Path, names: Iterable[str], owned: Collection[str]) -> None:
    for name in names:
        if name not in owned and (folder / name).exists():
            raise JudgeError(
                f"{folder / name} was not written there by pytest-judge, so it will not be "
                "replaced. Move it, or choose another folder with --judge-report=DIR."
            )
