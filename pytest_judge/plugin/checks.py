"""Tests that are not Python functions: an audit's finding, a regraded reply, a certification."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pytest

from pytest_judge.errors import JudgeError
from pytest_judge.plugin.console import as_collection_error, failure
from pytest_judge.support.printing import printable


class Check(pytest.Item):
    """Fails with the message that `run` returns. With `error`, it is an error instead."""

    def __init__(
        self, *, name: str, run: Callable[[], str | None], error: str | None = None, **node: Any
    ) -> None:
        super().__init__(name=printable(name).replace("\n", r"\n"), **node)
        self._run = run
        self._error = error

    def setup(self) -> None:
        if self._error:
            raise failure(self._error)

    def runtest(self) -> None:
        try:
            message = self._run()
        except JudgeError as error:
            message = str(error)
        if message:
            raise failure(message)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class CheckFile(pytest.File):
    def __init__(self, *, checks: Callable[[CheckFile], Iterable[Check]], **node: Any) -> None:
        super().__init__(**node)
        self._checks = checks

    def collect(self) -> list[Check]:
        with as_collection_error():
            return list(self._checks(self))
