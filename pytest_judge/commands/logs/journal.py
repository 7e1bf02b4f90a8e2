"""The file of verdicts, and the journal beside it that lets a stopped run go on.

A batch goes to the file first, and then gets a line in the journal, with the hashes of what was
read and written. So a kill or a full disk leaves at most one batch that the journal lacks.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from filelock import FileLock, Timeout

from pytest_judge.errors import JudgeError
from pytest_judge.support.files import writing

_END = b"end\n"
_FIX = "Name another file with --out, or delete that one."


class Origin(NamedTuple):
    checker: str  # the hash of its file
    log: str  # its path


class Batch(NamedTuple):
    marks: str  # a letter for each row's verdict
    read: str  # the hash of the log's rows
    size: int  # in the file of verdicts
    written: str


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Journal:
    """Go through `earlier`, and `keep` each batch that still holds. Then `add` the others."""

    def __init__(self, out: Path, origin: Origin, file: BinaryIO, notes: BinaryIO) -> None:
        self._out, self._file, self._notes = out, file, notes
        self._heading = f"{json.dumps(origin)}\n".encode()
        self._is_same_log = True
        self._kept = self._noted = 0  # bytes of the file, and of the journal
        if out.stat().st_size:
            self._verify(origin)

    @property
    def is_empty(self) -> bool:
        return not self._kept

    def earlier(self) -> Iterator[Batch]:
        self._notes.seek(self._noted)
        while self._noted and (batch := _parsed(Batch, self._notes.readline())):
            yield batch

    def keep(self, batch: Batch) -> None:
        self._kept, self._noted = self._kept + batch.size, self._notes.tell()

    def require_same_log(self) -> None:
        """Verdicts on what a log no longer holds may go, but not those on another log."""
        if not self._is_same_log:
            raise JudgeError(f"{self._out} holds the verdicts on another log. {_FIX}")

    def add(self, marks: str, read: str, lines: bytes) -> None:
        self._note(b"" if self._noted else self._heading)
        self._kept = _write_from(self._file, self._kept, lines)
        self._note(f"{json.dumps(Batch(marks, read, len(lines), digest(lines)))}\n".encode())

    def finish(self) -> None:
        if self._noted:
            self._note(b"")
            _write_from(self._file, self._kept, b"")
            self._note(_END)

    def _note(self, line: bytes) -> None:
        self._noted = _write_from(self._notes, self._noted, line)

    def _verify(self, origin: Origin) -> None:
        self._notes.seek(0)
        self._file.seek(0)
        if not (then := _parsed(Origin, self._notes.readline())):
            raise _not_ours(self._out)
        self._noted, self._is_same_log = self._notes.tell(), then.log == origin.log
        while batch := _parsed(Batch, line := self._notes.readline()):
            if digest(self._file.read(batch.size)) != batch.written:
                raise _changed(self._out)
        if line == _END and self._file.read(1):
            raise _changed(self._out)
        if then.checker != origin.checker:
            raise JudgeError(f"{self._out} holds the verdicts of another checker. {_FIX}")


@contextmanager
def open_journal(out: Path, origin: Origin) -> Iterator[Journal]:
    notes = out.with_name(f".{out.name}.journal")
    with ExitStack() as stack:
        with writing(out):
            if out.exists() and not (out.is_file() and (notes.exists() or not out.stat().st_size)):
                raise _not_ours(out)
            out.parent.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(FileLock(out.with_name(f".{out.name}.lock"), blocking=False))
            except Timeout:
                raise JudgeError(f"another run is writing {out}. Wait, or stop it.") from None
            file, noted = (stack.enter_context(path.open("a+b")) for path in (out, notes))
            journal = Journal(out, origin, file, noted)
        yield journal


def _write_from(file: BinaryIO, start: int, content: bytes) -> int:
    """Put `content` in the place of all from `start` on, and say where the file ends."""
    with writing(file.name):
        # Past the buffer, which would try a failed write again when it is closed.
        descriptor, left = file.fileno(), memoryview(content)
        if content or os.fstat(descriptor).st_size != start:
            os.ftruncate(descriptor, start)
            try:
                while left:
                    left = left[os.write(descriptor, left) :]
                os.fsync(descriptor)
            except OSError:
                os.ftruncate(descriptor, start)  # so that a full disk leaves only whole rows
                raise
    return start + len(content)


def _parsed[Line: (Origin, Batch)](kind: type[Line], line: bytes) -> Line | None:
    """None for the end, and for a line that was cut short."""
    try:
        return kind(*json.loads(line)) if line.endswith(b"\n") else None
    except ValueError, TypeError:
        return None


def _not_ours(out: Path) -> JudgeError:
    return JudgeError(f"{out} exists, and has no journal to show that we wrote it. {_FIX}")


def _changed(out: Path) -> JudgeError:
    return JudgeError(f"{out} was changed after we wrote it. {_FIX}")
