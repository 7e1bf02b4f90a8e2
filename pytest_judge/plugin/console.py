"""Speaking to the user through pytest's capture."""

import contextlib
import re
import sys
from collections.abc import Iterable, Iterator

import pytest

from pytest_judge.errors import JudgeError
lazy from pytest_judge.reports.misses import harmless

# GitHub obeys `::name` once it has skipped what does not show. `##[`, `##vso[` and `##teamcity[`
# are obeyed anywhere in a line.
_CI_COMMAND = re.compile(r"^[^!-~\n]*:(?=:)|#(?=#\w{0,20}\[)", re.MULTILINE)


def printable(text: str) -> str:
    """Text that neither a terminal nor a CI runner takes for a command. Apply it last."""
    return _CI_COMMAND.sub(lambda found: rf"{found[0][:-1]}\x{ord(found[0][-1]):x}", harmless(text))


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
