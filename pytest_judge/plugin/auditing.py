"""--judge-audit: a test for each check of each task."""

import functools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pytest

from pytest_judge.analysis.audit.checks import full_audit
from pytest_judge.analysis.audit.findings import Finding
from pytest_judge.items.generated.generator import BLOCK
from pytest_judge.plugin.checks import Check, CheckFile
from pytest_judge.plugin.collection import TaskCollection
from pytest_judge.plugin.console import write_section
from pytest_judge.plugin.settings import Settings
from pytest_judge.questions.plans import write_questions

# Fewer could not tell a shortcut of five points from chance.
LEAST_ITEMS = 167 * BLOCK


class Auditing(TaskCollection):
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        super().__init__(config, settings)
        self._seen: dict[str, list[Finding]] = {}

    def make_node(self, parent: pytest.Collector, **place: Any) -> CheckFile:
        return CheckFile.from_parent(parent, checks=self._checks, **place)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._seen:
            write_section(terminalreporter, "audit", self._lines())

    def _checks(self, file: CheckFile) -> Iterator[Check]:
        if task := self.task_at(file.path):
            plan = replace(
                self.settings.plan, items=max(self.settings.plan.items or 0, LEAST_ITEMS)
            )
            for finding in full_audit(write_questions(task, plan).questions):
                run = functools.partial(self._judge, task.name, finding)
                yield Check.from_parent(file, name=finding.check, run=run)

    def _judge(self, task: str, finding: Finding) -> str | None:
        self._seen.setdefault(task, []).append(finding)
        return None if finding.passed else finding.detail

    def _lines(self) -> Iterator[str]:
        for task, findings in self._seen.items():
            yield task
            for finding in findings:
                yield f"  {'ok' if finding.passed else 'FAILS':6}{finding.check}: {finding.detail}"
        yield from self.notes
