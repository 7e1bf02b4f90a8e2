"""Finds a function in a reply, and runs its hidden tests in the sandbox."""

import itertools
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pytest_judge.graders.cleaning import answer_text
from pytest_judge.items.code.hidden_tests import Test, run_tests
from pytest_judge.records import Reading

# Models also open a fence at the end of a sentence, and close it at the end of the code.
_FENCE = re.compile(r"^ *+(?:`{3,}+|~{3,}+)[^`\n]*+$|(?<!`)`{3,}+[\w+-]*+ *+$", re.MULTILINE)
_DEFINITION = re.compile(r" *+(?:def \w+ ?\(|class \w+[:(]|import \w|from [\w.]+ import |@\w)")
_STATEMENT = re.compile(rf"{_DEFINITION.pattern}| *+\w+ = ")


class _Block(NamedTuple):
    code: str
    is_closed: bool


def read_code(
    reply: str, *, function: str, tests: Sequence[Test], cut_off: bool = False
) -> Reading:
    """`tests` pairs a list of arguments with the value to return, all as JSON values."""
    code = extract_code(reply, function=function, cut_off=cut_off)
    if code is None:
        return Reading(None, f"no {'finished ' * cut_off}code defines {function}")
    return replace(run_tests(code, function, tests), format_slip=not _FENCE.search(reply))


def extract_code(reply: str, *, function: str, cut_off: bool = False) -> str | None:
    """The last block that defines the function, after the blocks that hold what it may use."""
    defines = re.compile(rf"^(?:def {re.escape(function)} ?\(|{re.escape(function)} = )", re.M)
    blocks = list(_blocks(answer_text(reply)))
    answers = [block for block in blocks if defines.search(block.code)]
    if not answers or (cut_off and not answers[-1].is_closed):
        return None
    last = blocks.index(answers[-1])
    # A later block that opens with an import is an example of use.
    helpers = [
        block.code
        for place, block in enumerate(blocks)
        if (_DEFINITION.match(block.code) if place < last else block.code.startswith("def "))
        and block.is_closed
        and not defines.search(block.code)
    ]
    return "\n\n".join([*helpers, answers[-1].code])


def _blocks(text: str) -> Iterator[_Block]:
    parts = _FENCE.split(text)
    if len(parts) == 1:
        yield _Block(_unfenced(text), is_closed=False)
    for index in range(1, len(parts), 2):
        yield _Block(textwrap.dedent(parts[index]).strip(), is_closed=index + 1 < len(parts))


def _unfenced(text: str) -> str:
    """From the first statement to the first line of prose."""
    lines = list(itertools.dropwhile(lambda line: not _STATEMENT.match(line), text.split("\n")))
    code = itertools.takewhile(lambda line: line[:1] in " #)]}" or _STATEMENT.match(line), lines)
    return textwrap.dedent("\n".join(code)).strip()
