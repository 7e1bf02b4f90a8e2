"""Users' and models' text, made safe to show."""

import re
import sys
from contextlib import suppress

from pytest_judge.errors import JudgeError

# Control characters but tab and newline, line separators, direction overrides, lone surrogates.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# GitHub obeys `::name` once it has skipped what does not show. `##[`, `##vso[` and `##teamcity[`
# are obeyed anywhere in a line.
_CI_COMMAND = re.compile(r"^[^!-~\n]*:(?=:)|#(?=#\w{0,20}\[)", re.MULTILINE)


def harmless(text: str) -> str:
    """Spell out the characters that would move a cursor, reorder a line or fail to encode."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def printable(text: str) -> str:
    """Text that neither a terminal nor a CI runner takes for a command. Apply it last."""
    return _CI_COMMAND.sub(lambda found: rf"{found[0][:-1]}\x{ord(found[0][-1]):x}", harmless(text))


def show(summary: str) -> None:
    """Print a command's result, which may be bound for a full disk or a closed pipe."""
    try:
        print(summary, flush=True)
    except OSError as error:
        with suppress(OSError):
            sys.stdout.close()  # or Python would try again as it exits
        raise JudgeError(
            f"cannot print the summary: {error.strerror}. Check where the output goes."
        ) from error
