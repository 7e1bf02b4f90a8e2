"""Errors that reach the user as one message, with no traceback."""

import difflib
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class JudgeError(Exception):
    """Something the user can fix. The message names the place and the fix."""


class GraderCrashError(JudgeError):
    """A grader raised, or returned nonsense. That is never a grade."""


class CrashError(JudgeError):
    """An engine or the store raised what nobody foresaw. Every later question would fail alike."""


@contextmanager
def reporting_crashes(name: str) -> Iterator[None]:
    try:
        yield
    except JudgeError:
        raise
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        raise CrashError(
            f"{name} stopped on an unexpected {type(error).__name__}: {error} ({place.filename}, "
            f"line {place.lineno}). Please report this. The replies so far are kept."
        ) from error


def unknown(noun: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is unknown, and offer the nearest name or else all of them."""
    names = list(known)
    if nearest := difflib.get_close_matches(name.lower(), names, n=1):
        return f"unknown {noun} {name!r}: did you mean {nearest[0]!r}?"
    return f"unknown {noun} {name!r}: choose from {', '.join(names)}."
