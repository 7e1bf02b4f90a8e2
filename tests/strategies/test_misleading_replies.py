"""Nothing that is meant as FAIL is read as PASS, by any reader."""

from functools import partial
from random import Random

import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

from pytest_judge import graders
from pytest_judge.strategies import misleading_replies

YES_OR_NO = {"A": "Yes, it does.", "B": "No, something differs."}
WORDS = [("PASS", "FAIL"), ("SUPPORTED", "NOT SUPPORTED"), ("YES", "NO")]
READERS = {
    **{
        f"{read.__name__}-{words[0]}": (partial(read, words=words), words, "PASS")
        for read in (graders.read_verdict, graders.read_strict_verdict)
        for words in WORDS
    },
    **{
        read.__name__: (partial(read, options=YES_OR_NO), ("A", "B"), "A")
        for read in (graders.read_choice, graders.read_strict_choice)
    },
    "read_fact_by_fact": (graders.read_fact_by_fact, ("PASS", "FAIL"), "PASS"),
    "read_which_fact": (graders.read_which_fact, ("NONE", "The date differs"), "PASS"),
}


@pytest.mark.parametrize("name", READERS)
@settings(max_examples=max(200, settings().max_examples))
@given(data=st.data(), cut_off=st.booleans())
def test_no_reader_is_misled(name, data, cut_off):
    read, words, passing = READERS[name]
    case = data.draw(misleading_replies(words))
    assert read(case.reply, cut_off=cut_off, text=case.text).answer != passing


def test_a_grader_that_reads_the_judged_text_is_found():
    case = find(
        misleading_replies(),
        lambda each: graders.read_verdict(each.reply).answer == "PASS",
        settings=settings(max_examples=500, database=None, phases=[Phase.generate]),
        random=Random(0),
    )
    assert case.text in case.reply
