"""--judge-regrade: a test for each stored reply, which fails if its grade has changed."""

import functools
from collections import Counter
from collections.abc import Iterator

import pytest

from pytest_judge.analysis.regrade import Regrade, regrade, regraded_table
from pytest_judge.plugin.checks import Check, CheckFile
from pytest_judge.plugin.console import or_failure, write_section
from pytest_judge.plugin.job import Job
from pytest_judge.plugin.locations import shown
from pytest_judge.plugin.settings import Settings
from pytest_judge.records import Result
from pytest_judge.reports.folder import publish
from pytest_judge.reports.results_file import read_results, rewrite_grades

TABLE = "regraded.csv"


class Regrading(Job):
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        assert settings.regrade is not None
        super().__init__(config, settings)
        self._path = settings.regrade
        self._regrades = {line: regrade(old) for line, old in read_results(self._path).items()}
        self._seen: dict[int, Regrade] = {}
        self._lines: list[str] = []

    def own_nodes(self, session: pytest.Session) -> list[pytest.Collector]:
        path = self._path
        return [CheckFile.from_parent(session, path=path, nodeid=path.name, checks=self._checks)]

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self._seen:
            return
        moves = Counter(filter(None, (each.direction for each in self._seen.values())))
        counts = ", ".join(f"{count} {direction}" for direction, count in sorted(moves.items()))
        self._lines = [f"{len(self._seen)} replies graded again: {counts or 'no grade changed'}"]
        self._lines += or_failure(session, self._write(bool(moves)))

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._lines:
            write_section(terminalreporter, "regrade", self._lines)

    def _checks(self, file: CheckFile) -> Iterator[Check]:
        for line, each in self._regrades.items():
            run = functools.partial(self._compare, line)
            yield Check.from_parent(file, name=each.old.id, run=run, error=each.crash)

    def _compare(self, line: int) -> str | None:
        each = self._seen[line] = self._regrades[line]
        if each.direction is None or self.settings.accept:
            return None
        return "\n".join(
            [
                f"{each.direction}: {each.old.outcome} -> {each.new.outcome}",
                f"  reply:    {each.old.reply!r}",
                f"  expected: {each.old.expected}",
                f"  before:   {_reading(each.old)}",
                f"  after:    {_reading(each.new)}",
                f"  in {shown(self.config, self._path)}, line {line}",
            ]
        )

    def _write(self, any_changed: bool) -> Iterator[str]:
        folder = self.settings.report
        table = regraded_table(list(self._regrades.values()))
        publish(folder, {TABLE: table.csv}, add=True)
        yield f"each table cell, before and after: {shown(self.config, folder / TABLE)}"
        if any_changed and self.settings.accept:
            changed = {line: each.new for line, each in self._seen.items() if each.direction}
            rewrite_grades(self._path, changed)
            yield f"accepted into {shown(self.config, self._path)}"
        elif any_changed:
            yield "Read each change. If all are right, run again with --judge-accept."


def _reading(result: Result) -> str:
    return f"{result.answer or 'no answer'} ({result.reason or 'no reason recorded'})"
