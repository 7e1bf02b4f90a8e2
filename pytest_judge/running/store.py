"""Replies on disk. Each is committed as it finishes, so that a kill loses none."""

import json
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from pytest_judge.errors import JudgeError
from pytest_judge.records import Reply

FORMAT = 1
WAIT_SECONDS = 60

_PRIVATE = 0o600
_SQLITE_MODE = 0o644
_REPLIES = TypeAdapter(Reply)


class Store:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._connection: sqlite3.Connection | None = None

    def get(self, key: str) -> Reply | None:
        with self._database() as database:
            row = database.execute("SELECT reply FROM replies WHERE key = ?", (key,)).fetchone()
        try:
            return _REPLIES.validate_python(json.loads(row[0])) if row else None
        except ValueError, ValidationError:
            return None  # a damaged reply is asked for again

    def put(self, key: str, reply: Reply) -> None:
        encoded = json.dumps(_REPLIES.dump_python(reply))
        with self._database() as database:
            database.execute("INSERT OR REPLACE INTO replies VALUES (?, ?)", (key, encoded))

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            self._connection = self._connection or self._connect()
            yield self._connection
        except (sqlite3.OperationalError, OSError) as error:
            raise JudgeError(
                f"cannot use the reply store {self._path}: {error}. Free some space, or set "
                "PYTEST_JUDGE_CACHE to a folder that you may write to."
            ) from error
        except sqlite3.DatabaseError as error:
            raise JudgeError(
                f"the reply store {self._path} is damaged: {error}. Move it away, and its "
                "replies will be computed again."
            ) from error

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # SQLite does not wait for another process that is switching the journal mode.
        with FileLock(self._path.with_suffix(".lock"), mode=_PRIVATE):
            _make_private(self._path)
            database = sqlite3.connect(
                self._path, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
            if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                raise JudgeError(f"{self._path} is from a newer pytest-judge. Upgrade it.")
            database.executescript(f"""
                PRAGMA journal_mode = WAL;
                PRAGMA synchronous = NORMAL;
                CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT NOT NULL);
                PRAGMA user_version = {FORMAT};
            """)
        return database


def _make_private(path: Path) -> None:
    """Replies quote the texts. SQLite gives new side files the mode of the database."""
    if not path.exists():
        path.touch(_PRIVATE)
    for suffix in ("", "-wal", "-shm"):
        file = path.with_name(path.name + suffix)
        with suppress(OSError):  # it is not there, or it is another user's
            if stat.S_IMODE(file.stat().st_mode) == _SQLITE_MODE:  # any other mode was chosen
                file.chmod(_PRIVATE)
