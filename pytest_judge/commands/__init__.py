"""The `pytest-judge` program, which puts a checker to work without pytest."""

import argparse
import sys
from collections.abc import Sequence

from pytest_judge.commands import checking, exporting, serving
from pytest_judge.errors import JudgeError, reporting_crashes
lazy from pytest_judge.support.printing import printable

USAGE_ERROR = 2
INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="pytest-judge", description=__doc__)
    commands = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")
    for command in (checking, serving, exporting):
        command.declare(commands.add_parser)
    options = parser.parse_args(arguments)
    sys.path.append("")  # for a function judge in the working folder
    try:
        # Python's own status after a crash is 1, which says that a promise is disproven.
        with reporting_crashes(options.command):
            status: int = options.run(options)
    except JudgeError as error:
        print(printable(f"pytest-judge: {error}"), file=sys.stderr)
        return USAGE_ERROR
    except KeyboardInterrupt:
        return INTERRUPTED
    return status
