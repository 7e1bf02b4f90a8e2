"""Tests that are not Python functions: an audit's finding, a regraded reply, a certification."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pytest

from pytest_judge.errors import JudgeError


class Check(pytest.Item):
    """Fails with the message that `run` returns. With `error`, it is an error instead."""

    def __init__(
        self, *, run: Callable[[], str | None], error: str | None = None, **node: Any
    ) -> None:
        super().__init__(**node)
        self._run = run
        self._error = error

    def setup(self) -> None:
        if self._error:
            pytest.fail(self._error, pytrace=False)

    def runtest(self) -> None:
        try:
            failure = self._run()
        except JudgeError as error:
            failure = str(error)
        if failure:
            pytest.fail(failure, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class CheckFile(pytest.File):
    def __init__(self, *, checks: Callable[[CheckFile], Iterable[Check]], **node: Any) -> None:
        super().__init__(**node)
        self._checks = checks

    def collect(self) -> list[Check]:
        try:
            return list(self._checks(self))
        except JudgeError as error:
            raise self.CollectError(str(error)) from None
