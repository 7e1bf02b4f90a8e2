"""Speaking to the user through pytest's capture."""

import contextlib
import re
import sys
from collections.abc import Iterable, Iterator

import pytest

from pytest_judge.errors import JudgeError
from pytest_judge.support.printing import printable

_COLOURS = re.compile(r"\x1b\[[\d;]*m")  # which pytest puts into its own comparisons


@contextlib.contextmanager
def as_usage_error() -> Iterator[None]:
    try:
        yield
    except JudgeError as error:
        raise pytest.UsageError(printable(str(error))) from None


@contextlib.contextmanager
def as_collection_error() -> Iterator[None]:
    try:
        yield
    except JudgeError as error:
        raise pytest.Collector.CollectError(printable(str(error))) from None


def or_failure(session: pytest.Session, written: Iterable[str]) -> Iterator[str]:
    """The lines of a job's last step. Its error is one more, and fails the run."""
    try:
        yield from written
    except JudgeError as error:
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
        yield f"ERROR: {error}"


def failure(message: str) -> BaseException:
    """To raise `from None`: it fails a test with this message alone."""
    return pytest.fail.Exception(printable(message), pytrace=False)


def disarm(report: pytest.TestReport | pytest.CollectReport) -> None:
    """A failure that would command a terminal or a CI runner becomes plain text that does not."""
    crash = getattr(report.longrepr, "reprcrash", None)  # the short summary prints it bare
    whole = _COLOURS.sub("", report.longreprtext)
    shown = f"{whole}\n{_COLOURS.sub('', crash.message) if crash else ''}"
    if printable(shown) != shown:
        report.longrepr = printable(whole)


@contextlib.contextmanager
def uncaptured(config: pytest.Config) -> Iterator[None]:
    capture = config.pluginmanager.getplugin("capturemanager")
    with capture.global_and_fixture_disabled() if capture else contextlib.nullcontext():
        yield


def say(config: pytest.Config, line: str) -> None:
    terminal = config.pluginmanager.getplugin("terminalreporter")
    line = printable(line)
    with uncaptured(config):
        if terminal and not hasattr(config, "workerinput"):
            # The line is left open, so that the tests' letters go on after it.
            terminal.write(f"\n{line} ", flush=True)
        else:
            print(f"\n{line}", file=sys.stderr, flush=True)


def write_section(terminal: pytest.TerminalReporter, title: str, lines: Iterable[str]) -> None:
    terminal.section(title)
    for line in lines:
        terminal.write_line(printable(line))
