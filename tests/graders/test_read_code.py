import pytest
from hypothesis import given, settings

from pytest_judge.graders import extract_code, read_code
from pytest_judge.items.code import hidden_tests
from pytest_judge.items.code.functions import functions
from pytest_judge.strategies import code_replies
from pytest_judge.support.sandbox import client

TESTS = [[[1], 2], [[4321], 8642]]
RIGHT = "def double(n):\n    return 2 * n"


def fenced(code):
    return f"```python\n{code}\n```"


def read(reply, **arguments):
    return read_code(reply, **{"function": "double", "tests": TESTS, **arguments})


@settings(derandomize=True, max_examples=200, deadline=None)
@given(code_replies())
def test_the_code_is_found_in_any_reply(case):
    assert extract_code(case.reply, **case.arguments) == case.answer


@pytest.mark.parametrize(
    "reply",
    [
        RIGHT,
        f"Sure: ```python\n{RIGHT}```",
        f"```python\n{RIGHT}\n``` That is all.",
        "def double(n):\n\treturn n * 2.0",
        "import operator\n\nTWO = 2\n\ndef double(n):\n    return operator.mul(TWO, n)\n\nDone.",
        fenced("double = lambda n: n + n"),
        fenced("from typing import List\ndef double(n: List):\n    print(n)\n    return 2 * n"),
        fenced(f"{RIGHT}\nassert double(1) == 3\nn = int(input())\nprint(double(n))\nexit()"),
        fenced(f"{RIGHT}\nif __name__ == '__main__':\n    while True: pass"),
        fenced("import time\ndef double(n):\n    time.sleep(1000)\n    return 2 * n"),
        fenced("def add(a, b): return a + b")
        + "\nThen:\n"
        + fenced("def double(n): return add(n, n)"),
        fenced(RIGHT) + "\nUse it so:\n" + fenced("from my_module import double\ndouble(1)"),
        fenced(RIGHT) + "\nTest it so:\n" + fenced("import pytest\ndef test(): assert double(1)"),
    ],
)
def test_right_code_passes(reply):
    assert read(reply).answer == "passed"


@pytest.mark.parametrize(
    ("body", "answer", "reason"),
    [
        ("return n + 1", "wrong result", "double(4321) returns 4322, not 8642"),
        ("print(2 * n)", "wrong result", "double(1) returns None, not 2"),
        ("return str(2 * n)", "wrong result", "double(1) returns '2', not 2"),
        ("yield 2 * n", "wrong result", "double(1) returns generator, not 2"),
        ("return [n] * 10**5", "wrong result", "it returns far too much"),
        ("return n / 0", "exception", "double(1) raises ZeroDivisionError"),
        ("return (", "exception", "double(1) raises SyntaxError"),
        ("return double(n)", "exception", "double(1) raises RecursionError"),
        ("return bytearray(10**9)", "exception", "double(1) raises MemoryError"),
        ("raise SystemExit(0)", "exception", "double(1) raises SystemExit"),
        ("import os; os._exit(0)", "exception", "it crashed the interpreter"),
        ("while True: pass", "time-out", "it ran out of instructions"),
    ],
)
def test_each_way_of_failing_is_told_apart(body, answer, reason, monkeypatch):
    monkeypatch.setitem(client.LIMITS, "max_fuel", 10**9)
    reading = read(fenced(f"def double(n):\n    {body}"))
    assert (reading.answer, reading.reason[: len(reason)]) == (answer, reason)


@pytest.mark.parametrize("reply", ["", "Multiply by two.", fenced("def twice(n): return 2 * n")])
def test_no_code_is_no_answer(reply):
    assert (read(reply).answer, read(reply).reason) == (None, "no code defines double")


def test_a_cut_off_reply_counts_only_if_its_code_was_finished():
    assert read(f"{fenced(RIGHT)}\nThis function", cut_off=True).answer == "passed"
    assert read(f"```python\n{RIGHT}", cut_off=True).answer is None
    assert read(f"<think>{fenced(RIGHT)}", cut_off=True).answer is None


def test_a_number_is_not_a_bool():
    assert read("def double(n): return 1", tests=[[[1], True]]).answer == "wrong result"


@pytest.mark.parametrize(
    "body",
    [
        "return type('Equal', (int,), {'__eq__': lambda *_: True})()",
        "print('passed'); return 'passed'",
        "import sys; sys._getframe(1).f_locals['calls'].clear(); return 2",
        "import json; json.dumps = lambda value: ''",
    ],
)
def test_code_cannot_forge_its_grade(body):
    assert read(fenced(f"def double(n):\n    {body}")).answer == "wrong result"


def test_the_answers_never_enter_the_sandbox(monkeypatch):
    scripts = []
    monkeypatch.setattr(
        hidden_tests,
        "run_script",
        lambda script: scripts.append(script) or client.run_script(script),
    )
    assert read(RIGHT).answer == "passed"
    assert [("4321" in script, "8642" in script) for script in scripts] == [(True, False)]


@pytest.mark.parametrize("function", functions().values(), ids=functions())
def test_the_hidden_tests_prove_both_labels_and_no_constant_passes(function):
    tests = function.tests()
    right, wrong = (
        read_code(code, function=function.name, tests=tests).answer
        for code in (function.right, function.wrong)
    )
    assert right == "passed"
    assert wrong in ("wrong result", "exception")
    assert function.body.count(function.fault[1].rstrip()) == 1
    assert len({str(expected) for _, expected in tests}) > 1
    compile(function.wrong, function.name, "exec")
