"""Gathers the results, applies the gates and writes the report. Never runs in a worker."""

import json
from collections.abc import Generator, Iterator
from dataclasses import asdict
from typing import Any

import pytest

from pytest_judge.analysis.baseline import Baseline, updated
from pytest_judge.analysis.gates import check_gate
from pytest_judge.analysis.grouping import by_row
from pytest_judge.analysis.summary import Summary, summarise
from pytest_judge.errors import JudgeError
from pytest_judge.plugin import options
from pytest_judge.plugin.console import as_usage_error, or_failure, write_section
from pytest_judge.plugin.destinations import publish_run
from pytest_judge.plugin.judges import describe_judges, open_judges, thinking_notes
from pytest_judge.plugin.locations import shown
from pytest_judge.plugin.measuring import Measuring
from pytest_judge.records import Result
from pytest_judge.reports.bundle import ALWAYS_WRITTEN, render_files
from pytest_judge.reports.changes import baseline_failure
from pytest_judge.reports.folder import check_folder
from pytest_judge.reports.misses import describe_miss, missed
from pytest_judge.reports.results_file import from_row, read_results, render_results
from pytest_judge.reports.terminal import summary_lines
from pytest_judge.support.files import write_text
from pytest_judge.support.printing import printable

_UNEVENTFUL = (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
_ASKING = ("gate", "baseline", "model")
_STATUS = {
    "right": ("right", ".", ("RIGHT", {"green": True})),
    "wrong": ("wrong", "w", ("WRONG", {"yellow": True})),
    "unsure": ("unsure", "?", ("UNSURE", {"yellow": True})),
    "unreadable": ("unreadable", "u", ("UNREADABLE", {"yellow": True})),
    "cut_off": ("cut off", "c", ("CUT OFF", {"yellow": True})),
}


class Recording:
    def __init__(self, measuring: Measuring) -> None:
        self._config = measuring.config
        self._settings = measuring.settings
        self._measuring = measuring
        self._results: dict[str, Result] = {}
        self._baseline = self._read_baseline()
        self._summary: Summary | None = None
        self._trouble: str | None = None
        self._written: list[str] = []

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        if not self._config.option.collectonly:
            open_judges(self._config, self._measuring.judges)
            with as_usage_error():
                check_folder(self._settings.report, ALWAYS_WRITTEN)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._trouble = f"{report.nodeid} could not be collected"

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if row := getattr(report, "judge_row", None):
            result = from_row(json.loads(row))
            self._results[result.id] = result

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[object, ...] | None:
        outcome = getattr(report, "judge_outcome", None)
        return _STATUS[outcome] if outcome and report.passed else None

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, error: object) -> None:
        if error:
            self._trouble = self._trouble or "a worker stopped"

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        finished = yield
        # The ini file's gates are not about a run of some ordinary tests.
        is_asked_for = any(options.typed(self._config, name) for name in _ASKING)
        if not self._config.option.collectonly and (is_asked_for or self._expects_results()):
            for gate in self._settings.gates:
                outcome = check_gate(gate, self._summarise())
                _report_as_test(session, gate.text, None if outcome.passed else outcome.message)
            if self._baseline:
                _report_as_test(session, "baseline", baseline_failure(self._summarise()))
        return finished

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self._results:
            if not self._config.option.collectonly and session.exitstatus in _UNEVENTFUL:
                self._refuse_an_empty_run(session)
            return
        settings = self._settings
        repeat = {**asdict(settings.plan), "think": settings.think, "columns": settings.columns}
        repeat["relation"] = settings.relation
        repeat["workers"] = len(getattr(self._config.option, "tx", [])) or 1
        gates = [asdict(check_gate(gate, self._summarise())) for gate in settings.gates]
        self._written += or_failure(session, self._write({"run": repeat, "gates": gates}))

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._results:
            if self._config.get_verbosity() >= 2:
                write_section(terminalreporter, "misses", self._misses())
            lines = [*summary_lines(self._summarise()), *self._written]
            write_section(terminalreporter, "judge", lines)
        elif self._measuring.notes:
            write_section(terminalreporter, "judge", dict.fromkeys(self._measuring.notes))

    def _refuse_an_empty_run(self, session: pytest.Session) -> None:
        """Naming a model that is then asked nothing must not look like a success."""
        uses_a_judge = self._measuring.planned or self._measuring.has_own_tests
        if not uses_a_judge and options.typed(self._config, "model"):
            self._measuring.notes.append(
                "Nothing was measured. Add --judge-task, or name a *.judge.yaml file."
            )
            session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def _expects_results(self) -> bool:
        return bool(self._measuring.has_task_files or self._results or self._trouble)

    def _ordered(self) -> list[Result]:
        """The same order, whichever worker or plugin ran what first."""
        rows = by_row(self._results.values(), [judge.name for judge in self._measuring.judges])
        return [result for row in rows.values() for result in row]

    def _summarise(self) -> Summary:
        # Not a cached property: pytest 8 reads every attribute of a plugin when it registers it.
        if self._summary:
            return self._summary
        measuring = self._measuring
        notes = [*measuring.notes, *thinking_notes(measuring.judges, self._settings.think)]
        self._summary = summarise(
            self._ordered(),
            judges=describe_judges(self._settings, measuring.judges),
            partial=self._why_partial(),
            target=self._settings.target,
            notes=list(dict.fromkeys(notes)),
            tasks=list(measuring.tasks.values()),
            baseline=self._baseline,
        )
        return self._summary

    def _why_partial(self) -> str | None:
        done, planned = len(self._results), self._measuring.planned
        if done < planned:
            return f"{done} of {planned} questions were answered"
        if getattr(self._config.option, "lf", False):
            return "--lf chose the tests"
        return self._trouble or (None if done == planned else "the workers were interrupted")

    def _misses(self) -> Iterator[str]:
        files = {task.name: task.data for task in self._summarise().tasks}
        for result in missed(self._ordered()):
            yield from (*describe_miss(result, files.get(result.task)), "")

    def _read_baseline(self) -> Baseline | None:
        if not (path := self._settings.baseline):
            return None
        name = str(shown(self._config, path))
        if not (path.exists() or self._settings.accept):
            raise JudgeError(f"there is no baseline {name}. Add --judge-accept to write it.")
        results = list(read_results(path).values()) if path.exists() else []
        return Baseline(name, results, replace=self._settings.accept)

    def _write(self, extra: dict[str, Any]) -> Iterator[str]:
        settings, results, summary = self._settings, self._ordered(), self._summarise()
        folder = publish_run(
            settings, render_files(results, summary, extra), is_partial=summary.partial
        )
        if folder != settings.report:
            yield f"the earlier results in {shown(self._config, settings.report)} were kept"
        if settings.baseline and self._baseline and summary.baseline and summary.baseline.accepted:
            rows = updated(self._baseline, summary.baseline, results)
            write_text(settings.baseline.resolve(), render_results(rows))
            yield f"this run is now the baseline in {self._baseline.file}"
        page = shown(self._config, folder / "report.html")
        yield f"misses (changed fact, prompt, reply): add -vv, or open {page}"


def _report_as_test(session: pytest.Session, name: str, failure: str | None) -> None:
    """A gate is known only once every worker is done, so its report is made by hand."""
    nodeid, location = f"gates::{name}", ("gates", None, name)
    hook = session.config.hook
    session.testscollected += 1
    hook.pytest_runtest_logstart(nodeid=nodeid, location=location)
    outcome: Any = "failed" if failure else "passed"
    hook.pytest_runtest_logreport(
        report=pytest.TestReport(
            nodeid, location, {}, outcome, failure and printable(failure), "call"
        )
    )
    hook.pytest_runtest_logfinish(nodeid=nodeid, location=location)
