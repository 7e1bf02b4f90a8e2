"""Runs a function's hidden tests. Only their arguments enter the sandbox, never their answers."""

import json
from collections.abc import Sequence
from typing import Any

from pytest_judge.records import Reading
from pytest_judge.support.sandbox.client import Ran, run_script

PASSED, WRONG_RESULT, EXCEPTION, TIME_OUT = "passed", "wrong result", "exception", "time-out"

type Test = Sequence[Any]  # the arguments, and the value to return

# It leaves a line for each call: JSON, or "?" and a value that has none, or "!" and an exception.
_SCRIPT = """
import ast, json, time

def lines(code, function, calls):
    time.sleep = lambda seconds: None
    names = {"__name__": "reply", "print": lambda *values, **options: None}
    try:
        for statement in ast.parse(code, "reply").body:
            try:
                exec(compile(ast.Module([statement], []), "reply", "exec"), names)
            except BaseException:
                # A reply's own examples and asserts are not what was asked for.
                if isinstance(statement, ast.FunctionDef | ast.Import | ast.ImportFrom):
                    raise
        for arguments in calls:
            value = names[function](*arguments)
            try:
                yield json.dumps(value)
            except (TypeError, ValueError):
                yield "?" + type(value).__name__
    except BaseException as error:
        yield "!" + ascii(f"{type(error).__name__}: {error}"[:200])[1:-1]

result = "\\n".join(lines(*json.loads(%a)))
"""
_NOT_JSON = sentinel("_NOT_JSON")
_ENDINGS = {
    "out of fuel": Reading(TIME_OUT, "it ran out of instructions"),
    "crashed": Reading(EXCEPTION, "it crashed the interpreter"),
    "too much output": Reading(WRONG_RESULT, "it returns far too much"),
}


def make_tests(solution: str, function: str, calls: Sequence[Any]) -> list[Test]:
    lines = _call(solution, function, calls).result.split("\n")
    return [[list(each), json.loads(line)] for each, line in zip(calls, lines, strict=True)]


def run_tests(code: str, function: str, tests: Sequence[Test]) -> Reading:
    ran = _call(code, function, [arguments for arguments, _ in tests])
    if ran.ending != "finished":
        return _ENDINGS[ran.ending]
    lines = iter(ran.result.split("\n"))
    for arguments, expected in tests:
        line, call = next(lines, ""), f"{function}({', '.join(map(repr, arguments))})"
        if line.startswith("!"):
            return Reading(EXCEPTION, f"{call} raises {line[1:200]}")
        value = _value(line)
        # As Python compares, so 2.0 is 2. But a number is no answer where a bool was asked for.
        if value != expected or isinstance(value, bool) != isinstance(expected, bool):
            got = line.removeprefix("?") if value is _NOT_JSON else repr(value)
            return Reading(WRONG_RESULT, f"{call} returns {got[:80]}, not {expected!r}")
    return Reading(PASSED, f"it passes all {len(tests)} hidden tests")


def _call(code: str, function: str, calls: Sequence[Any]) -> Ran:
    return run_script(_SCRIPT % json.dumps([code, function, calls]))


def _value(line: str) -> object:
    try:
        return json.loads(line)
    except ValueError, RecursionError:
        return _NOT_JSON
