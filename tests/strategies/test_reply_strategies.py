"""The fuzzer passes our graders, and finds the fault in each naive one."""

import json
import re
from random import Random

import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

from pytest_judge.graders import read_choice, read_strict_verdict, read_verdict
from pytest_judge.strategies import choice_replies, json_verdict_replies, verdict_replies

SEARCH = settings(max_examples=200, database=None, phases=[Phase.generate])


def verdict(reply, cut_off):
    return read_verdict(reply, cut_off=cut_off).answer


def choice(reply, case):
    return read_choice(reply, case.options, cut_off=case.cut_off).answer


def first(pattern, text, flags=0):
    return next(iter(re.findall(pattern, text, flags)), None)


def last(pattern, text):
    return next(reversed(re.findall(pattern, text)), None)


def strict_json(reply, cut_off):
    if not re.search(r"""\{\s*["']""", reply):
        return verdict(reply, cut_off)
    try:
        return json.loads(reply)["answer"]
    except ValueError:
        return None


def first_quoted_option(reply, case):
    quoted = (letter for letter, text in case.options.items() if text in reply)
    return next(quoted, None) if len(reply) < 45 else choice(reply, case)


# Each is right but for one fault, so that finding it shows that the fault itself is drawn.
NAIVE_VERDICT_GRADERS = {
    "unread counts as FAIL": lambda r, cut: verdict(r, cut) or "FAIL",
    "first verdict wins": lambda r, cut: verdict(r, cut) and first("PASS|FAIL", r.upper()),
    "last verdict wins": lambda r, cut: verdict(r, cut) and last("PASS|FAIL", r.upper()),
    "reads unfinished thinking": lambda r, cut: verdict(r.replace("<think>", ""), cut),
    "misses a leaked tag": lambda r, cut: (
        first("PASS|FAIL", r) if "</think>" in r and "<think>" not in r else verdict(r, cut)
    ),
    "drops every cut-off reply": lambda r, cut: None if cut else verdict(r, cut),
    "guesses after a cut": lambda r, cut: last("PASS|FAIL", r) if cut else verdict(r, cut),
    "takes a side in a hedge": lambda r, cut: verdict(re.sub(r"(/| or )\w+", "", r), cut),
    "finds words inside words": lambda r, cut: (
        verdict(r, cut) or first(r"\BPASS|PASS\B", r.upper())
    ),
    "trips on typographic spaces": lambda r, cut: verdict(r.replace("\u202f", "x"), cut),
    "trips on invisible characters": lambda r, cut: verdict(re.sub("[\u200b\ufeff]", "x", r), cut),
    "trips on control tokens": lambda r, cut: None if "<|" in r else verdict(r, cut),
    "trips on markdown": lambda r, cut: None if "**" in r else verdict(r, cut),
    "trips on boxes": lambda r, cut: None if "\\boxed" in r else verdict(r, cut),
    "trips on padding": lambda r, cut: verdict(r, cut) if r == r.strip() else None,
    "needs strict JSON": strict_json,
}
NAIVE_CHOICE_GRADERS = {
    "first capital wins": lambda r, c: choice(r, c) and (first("[A-J]", r) or choice(r, c)),
    "last letter wins": lambda r, c: choice(r, c) and (last(r"\b[A-J]\b", r) or choice(r, c)),
    "guesses A": lambda r, c: choice(r, c) or "A",
    "reads the article as a letter": lambda r, c: first(r"^(A) [a-z]+ [a-z]", r) or choice(r, c),
    "reads a word's initial": lambda r, c: first(r"Answer:\s+([A-J])[a-z]", r) or choice(r, c),
    "reads an echoed list": lambda r, c: choice(r, c) or first(r"^([A-J])\. ", r, re.M),
    "needs a letter": lambda r, c: first(rf"\b{choice(r, c)}\b", r.upper()),
    "matches part of an option": first_quoted_option,
}


@settings(max_examples=max(500, settings().max_examples))
@given(verdict_replies())
def test_read_verdict_reads_every_drawn_reply(case):
    assert verdict(case.reply, case.cut_off) == case.answer


@settings(max_examples=max(500, settings().max_examples))
@given(choice_replies())
def test_read_choice_reads_every_drawn_reply(case):
    assert choice(case.reply, case) == case.answer


@pytest.mark.parametrize("words", [("SUPPORTED", "UNSUPPORTED"), ("YES", "NO")])
@given(data=st.data())
def test_replies_in_the_users_own_words(words, data):
    case = data.draw(verdict_replies(words))
    assert read_verdict(case.reply, cut_off=case.cut_off, words=words).answer == case.answer


@pytest.mark.parametrize("read", [read_verdict, read_strict_verdict])
@pytest.mark.parametrize(
    "field", [(), ("pass", (True, False)), ("verdict", (1, 0)), ("SCORE", ("True", "False"))]
)
@given(data=st.data())
def test_json_verdicts(read, field, data):
    case = data.draw(json_verdict_replies(*field))
    assert read(case.reply, cut_off=case.cut_off).answer == case.answer


@pytest.mark.parametrize("fault", NAIVE_VERDICT_GRADERS)
def test_a_naive_verdict_grader_is_found(fault):
    grader = NAIVE_VERDICT_GRADERS[fault]
    case = find(
        verdict_replies(),
        lambda c: grader(c.reply, c.cut_off) != c.answer,
        settings=SEARCH,
        random=Random(0),
    )
    assert verdict(case.reply, case.cut_off) == case.answer


@pytest.mark.parametrize("fault", NAIVE_CHOICE_GRADERS)
def test_a_naive_choice_grader_is_found(fault):
    grader = NAIVE_CHOICE_GRADERS[fault]
    case = find(
        choice_replies(),
        lambda c: grader(c.reply, c) != c.answer,
        settings=SEARCH,
        random=Random(0),
    )
    assert choice(case.reply, case) == case.answer


def test_replies_shrink_to_the_bare_answer():
    assert find(verdict_replies(), lambda _: True).reply == "PASS"
    assert find(choice_replies(), lambda _: True).reply == "A"
    assert find(verdict_replies(), lambda case: "`PASS" in case.reply).reply == "`PASS`"
