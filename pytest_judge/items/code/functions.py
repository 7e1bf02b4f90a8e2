"""The described functions, dealt as exercises to write or as items to review."""

import functools
import itertools
import textwrap
from random import Random
from typing import Any

from pytest_judge.items.code.hidden_tests import PASSED, Test, make_tests, run_tests
from pytest_judge.records import Change, Exercise, Item, Statement
from pytest_judge.support.files import packaged
from pytest_judge.support.schemas import Schema
from pytest_judge.support.yaml_files import load_yaml

CODE, CODE_REVIEW = "code", "code-review"
MEETS_DESCRIPTION = "is a function that does what the reference describes, for every valid input"
_FACT = "hidden tests"
# The hidden tests try every combination of the values of a function's parameters.
_VALUES: dict[str, list[Any]] = {
    "numbers": [
        *([], [4], [0], [-3], [2, 2], [1, 2, 3], [3, 2, 1], [1, 2, 1], [5, 0, -5, 0]),
        *([-7, -2, -4], [1, 1, 2, 3, 3, 3], [8, 3, 10, 3, 6, 1, 7], [2, 4, 6, 11]),
    ],
    "text": [
        *("", "a", "ab", "noon", "level", "Anna", "banana", "aabccc", "room 101"),
        *("the cat sat", "Red Fox ran Up a hill", "to be or not to be"),
    ],
    "n": [0, 1, 2, 3, 4, 5, 7, 9, 10, 12, 16, 25],
    "k": [1, 2, 3, 5],
    "low": [-4, 0, 3],
    "high": [3, 4, 10],
}


class Function(Schema):
    signature: str
    returns: str
    solution: str  # an expression, which gives the hidden tests their answers
    body: str  # another way to the same answers
    fault: tuple[str, str, str]  # its kind, a part of `body`, and what takes that part's place

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0]

    @property
    def description(self) -> str:
        return f"{self.signature} returns {self.returns}."

    @property
    def right(self) -> str:
        return self._define(self.body)

    @property
    def wrong(self) -> str:
        _, before, after = self.fault
        return self._define(self.body.replace(before, after, 1))

    def tests(self) -> list[Test]:
        parameters = self.signature.partition("(")[2].removesuffix(")").split(", ")
        calls = itertools.product(*(_VALUES[each.partition(":")[0]] for each in parameters))
        return make_tests(self._define(f"return {self.solution}"), self.name, list(calls))

    def _define(self, body: str) -> str:
        return f"def {self.signature}:\n{textwrap.indent(body.strip(), '    ')}"


class _File(Schema):
    functions: tuple[Function, ...]


@functools.cache
def functions() -> dict[str, Function]:
    file = load_yaml(packaged("tasks") / "code" / "functions.yaml", _File)
    return {function.name: function for function in file.functions}


def code_exercises(seed: str, count: int) -> list[Exercise]:
    return [
        Exercise(
            "Write this Python function. Use only the standard library, and reply with one code "
            f"block.\n\n{function.description}",
            PASSED,
            "pytest_judge.graders:read_code",
            {"function": function.name, "tests": function.tests()},
        )
        for function in _deal(seed, count)
    ]


def review_items(seed: str, count: int) -> list[Item]:
    """A right text and a wrong one for each description."""
    items: list[Item] = []
    for function in _deal(seed, (count + 1) // 2):
        right, wrong = options = _options(function)
        first = len(items)
        items += [
            Item(
                first + (option is wrong),
                function.description,
                option.text,
                "pass" if option is right else "fail",
                topic=function.name,
                change=option.change,
                facts={_FACT: PASSED},
                options=options,
                group=first,
            )
            for option in options
        ]
    return items


def _deal(seed: str, count: int) -> list[Function]:
    """None comes twice, since a repeated question is no further evidence."""
    deck = list(functions().values())
    Random(seed).shuffle(deck)
    return deck[:count]


@functools.cache
def _options(function: Function) -> tuple[Statement, ...]:
    """A text's one fact is how its tests went, so the audit proves each label by them."""
    tests = function.tests()
    return tuple(
        Statement(code, {_FACT: str(run_tests(code, function.name, tests).answer)}, 0, change)
        for code, change in [
            (function.right, None),
            (function.wrong, Change("code", *function.fault)),
        ]
    )
