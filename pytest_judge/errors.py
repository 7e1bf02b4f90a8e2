"""Errors that reach the user as one message, with no traceback."""

import difflib
from collections.abc import Iterable

from pytest_judge.records import Request


class JudgeError(Exception):
    """Something the user can fix. The message names the place and the fix."""


class GraderCrashError(JudgeError):
    """A grader raised, or returned nonsense. That is never a grade."""


class PromptTooLongError(JudgeError):
    """A prompt does not fit the model's context. Nothing is ever cut to make it fit."""

    def __init__(self, message: str, request: Request) -> None:
        super().__init__(message)
        self.request = request


def unknown(noun: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is unknown, and offer the nearest name or else all of them."""
    names = list(known)
    if nearest := difflib.get_close_matches(name.lower(), names, n=1):
        return f"unknown {noun} {name!r}: did you mean {nearest[0]!r}?"
    return f"unknown {noun} {name!r}: choose from {', '.join(names)}."
