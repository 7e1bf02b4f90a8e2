"""Speaking to the user through pytest's capture."""

import contextlib
import sys
from collections.abc import Iterable, Iterator

import pytest

from pytest_judge.errors import JudgeError
from pytest_judge.support.printing import printable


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


def failure(message: str) -> BaseException:
    """To raise `from None`: it fails a test with this message alone."""
    return pytest.fail.Exception(printable(message), pytrace=False)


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
