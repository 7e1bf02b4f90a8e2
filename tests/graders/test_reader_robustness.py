import time
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_judge.graders import (
    read_choice,
    read_fact_by_fact,
    read_strict_choice,
    read_strict_verdict,
    read_verdict,
    read_which_fact,
)

READERS = [
    partial(read_choice, options={"A": "tin", "B": "a a a"}),
    partial(read_strict_choice, options={"A": "tin", "B": "a a a"}),
    read_strict_verdict,
    read_verdict,
    read_which_fact,
    read_fact_by_fact,
]
PIECES = [
    " ",
    "\n",
    "_",
    "a ",
    "A ",
    "(B) x ",
    "answer is ",
    "PASS x ",
    "<think>",
    "<verdict>" + " " * 300,
    '{"',
    "a 'b \"",
    ": ",
    "\u0301\u0316",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join), st.booleans())
def test_any_text_gets_a_reading_with_a_reason(reply, cut_off):
    for read in READERS:
        reading = read(reply, cut_off=cut_off)
        assert reading.answer in {None, "A", "B", "PASS", "FAIL"}
        assert reading.reason


@pytest.mark.parametrize("piece", PIECES)
def test_time_is_linear(piece):
    def seconds(size):
        reply, start = "x" + piece * (size // len(piece)) + "x", time.process_time()
        for read in READERS:
            read(reply)
        return time.process_time() - start

    # Sixteen times the text would take 256 times as long in quadratic time.
    assert seconds(48_000) < 64 * seconds(3_000) + 0.05
