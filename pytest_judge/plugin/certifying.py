"""--judge-certify: one test, which passes if a checker is certified."""

import functools
import itertools
import shlex
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pytest

from pytest_judge.analysis.summary import TaskInfo, summarise
from pytest_judge.certification.asking import CERTIFIABLE
from pytest_judge.certification.procedure import Certification, certify
from pytest_judge.certification.promises import Promise, parse_promise
from pytest_judge.errors import JudgeError
from pytest_judge.plugin.checks import Check, CheckFile
from pytest_judge.plugin.collection import TaskCollection
from pytest_judge.plugin.console import as_usage_error, say, write_section
from pytest_judge.plugin.judges import describe_judges, make_judges, open_judges, thinking_notes
from pytest_judge.plugin.locations import shown
from pytest_judge.plugin.settings import Settings
from pytest_judge.questions.tasks import Task
from pytest_judge.reports import folder
from pytest_judge.reports.bundle import ALWAYS_WRITTEN, render_files
from pytest_judge.reports.certification import as_certified, describe, headline


class Certifying(TaskCollection):
    default_tasks = ("scored",)

    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        super().__init__(config, settings)
        self._promise = parse_promise(settings.certify)
        if settings.baseline and settings.baseline.resolve().parent == settings.report.resolve():
            raise JudgeError(
                f"certifying would replace the baseline {settings.baseline}. Choose another folder "
                "with --judge-report=DIR."
            )
        self._say = functools.partial(say, config)
        self._judges = make_judges(config, settings)
        self._task: Task | None = None
        self._lines: list[str] = []

    def found_files(self) -> list[Path]:
        """A certificate is about one task, so a user's own has to be named."""
        return []

    def make_node(self, parent: pytest.Collector, **place: Any) -> CheckFile:
        return CheckFile.from_parent(parent, checks=self._checks, **place)

    def pytest_sessionstart(self) -> None:
        if not self.config.option.collectonly:
            open_judges(self.config, self._judges)
            with as_usage_error():
                folder.check_folder(self.settings.report, [*ALWAYS_WRITTEN, folder.CHECKER])

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self._lines and not self.config.option.collectonly:
            self._lines = ["Not certified: the certification did not run to its end."]
            if session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._lines:
            write_section(terminalreporter, "certification", self._lines)

    def _checks(self, file: CheckFile) -> Iterator[Check]:
        task = self.task_at(file.path)
        if task is None or task.exercise:
            raise JudgeError(
                f"{file.path} is an exercise, which cannot be certified. Name another."
            )
        if self._task:
            raise JudgeError(
                f"a certificate is about one task, and both {self._task.name} and {task.name} "
                "were given. Name one."
            )
        is_named = self.settings.tasks or self.config.option.file_or_dir
        if not (is_named and "framings" in task.model_fields_set):
            task = task.model_copy(update={"framings": CERTIFIABLE})
        self._task = task
        yield Check.from_parent(file, name="certify", run=functools.partial(self._certify, task))

    def _certify(self, task: Task) -> str | None:
        settings = self.settings
        found = certify(self._judges, task, settings.plan, settings.think, self._promise, self._say)
        lines = [*describe(found), *thinking_notes(self._judges, settings.think)]
        self._lines = [*lines, *self._write(task, found, lines)]
        if found.provable:
            self._lines += ["These labels do prove a weaker promise:", self._again(found.provable)]
        return None if found.certificate else headline(found)

    def _write(self, task: Task, found: Certification, lines: list[str]) -> Iterator[str]:
        report, trial = self.settings.report, found.proof.trial
        judges = describe_judges(self.settings, self._judges)
        target = getattr(self._promise, "target", self.settings.target)
        data = str(shown(self.config, task.data)) if task.data else None
        names = dict.fromkeys(result.task for result in found.results)
        parts = [TaskInfo(name=part, framings={}, data=data) for part in names]
        summary = summarise(found.results, judges=judges, partial=None, target=target, tasks=parts)
        tallies = {label: asdict(each) for label, each in trial.tallies.items()} if trial else {}
        outcome = {
            "certified": found.certificate is not None,
            "promise": asdict(self._promise),
            "report": lines,
            "calibration": [asdict(each) for each in found.proof.tried],
            "test": {"ending": trial.ending, "tallies": tallies} if trial else None,
            "tradeoff": found.tradeoff and asdict(found.tradeoff),
            "provable": found.provable and str(found.provable),
        }
        extra = {"run": asdict(self.settings.plan), "certification": outcome}
        files = render_files(found.results, as_certified(summary, found), extra)
        if found.certificate:
            files[folder.CHECKER] = found.certificate.model_dump_json(indent=2) + "\n"
        if kept := folder.publish_certification(report, files):
            yield f"the old checker is now {shown(self.config, kept)}"
        if found.certificate:
            yield f'next: Checker.load("{shown(self.config, report / folder.CHECKER)}")'

    def _again(self, promise: Promise) -> str:
        """This run's command, for another promise."""
        words = ["", *map(str, self.config.invocation_params.args)]
        kept = [
            word
            for before, word in itertools.pairwise(words)
            if "--judge-certify" not in (before, word.partition("=")[0])
        ]
        return f"next: {shlex.join(['pytest', *kept, '--judge-certify', str(promise)])}"
