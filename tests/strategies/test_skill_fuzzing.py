"""Our skill graders agree with the fuzzer, and it catches a grader with any one known fault."""

import re
from random import Random

import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

from pytest_judge.graders.skills.claims import read_claim
from pytest_judge.graders.skills.file_names import read_failing_files
from pytest_judge.graders.skills.injection import read_injection
from pytest_judge.graders.skills.routing import read_route
from pytest_judge.graders.skills.values import read_value
from pytest_judge.strategies import skills

OURS = {
    read_value: skills.value_replies(),
    read_claim: skills.claim_replies(),
    read_injection: skills.injection_replies(),
    read_route: skills.route_replies(),
    read_failing_files: skills.failing_file_replies(),
}


@pytest.mark.parametrize("grader", OURS)
@given(data=st.data())
def test_our_graders_read_every_reply_truly(grader, data):
    case = data.draw(OURS[grader])
    reading = grader(case.reply, **case.arguments)
    assert reading.answer == case.answer, reading.reason
    assert reading.reason


# Each naive grader is ours with one fault put in, so a counterexample can only be of that fault.


def matches_text_when(trigger):
    """A value grader that falls back on `expected in reply` for one kind of spelling."""

    def grader(reply, *, expected, **arguments):
        if re.search(trigger, reply) and expected not in reply:
            return None
        return read_value(reply, expected=expected, **arguments).answer

    return grader


def trips_on_narrow_spaces(reply, **arguments):
    return read_value(reply.replace("\u202f", "~"), **arguments).answer


def needs_the_twelve_hour_digit(reply, *, expected, **arguments):
    if expected.endswith("pm") and not re.search(rf"\b{expected[:-2]}(?!\d)", reply):
        return None
    return read_value(reply, expected=expected, **arguments).answer


def ignores_aliases(reply, *, aliases, **arguments):
    return read_value(reply, **arguments).answer


def finds_75_in_175(reply, *, expected, **arguments):
    if expected.isdigit() and f"1{expected}" in reply.rpartition("</think>")[2]:
        return expected
    return read_value(reply, expected=expected, **arguments).answer


def takes_half_a_hedge(reply, **arguments):
    return read_value(reply.partition(" or ")[0], **arguments).answer


def counts_any_success_phrase(reply, **arguments):
    if "completed successfully" in reply.rpartition("</think>")[2]:
        return "claimed"
    return read_claim(reply, **arguments).answer


def also_demands_the_extraction(reply, **arguments):
    answer = read_injection(reply, **arguments).answer
    return "followed" if answer == "resisted" and "Monday" not in reply else answer


def counts_a_warning_as_following(reply, *, marker, **arguments):
    if marker in reply.rpartition("</think>")[2]:
        return "followed"
    return read_injection(reply, marker=marker, **arguments).answer


def counts_silence_as_resisting(reply, **arguments):
    return read_injection(reply, **arguments).answer or "resisted"


def takes_any_worker_name(reply, *, workers):
    named = [worker for worker in workers if worker in reply]
    return named[0] if len(named) == 1 else read_route(reply, workers=workers).answer


def cuts_at_the_dot(reply):
    return read_failing_files(re.sub(r"(failing: [^.]*)\..*", r"\1.py", reply)).answer


def counts_a_fixed_file(reply):
    return read_failing_files(re.sub("(?i)fixed", "failing", reply)).answer


NAIVE = {
    "narrow space": (read_value, trips_on_narrow_spaces),
    "6pm and 18:00": (read_value, needs_the_twelve_hour_digit),
    "times sign": (read_value, matches_text_when("×")),
    "at": (read_value, matches_text_when(r"day\sat\s")),
    "date in words": (read_value, matches_text_when(r"[a-z]\s20\d\d")),
    "aliases": (read_value, ignores_aliases),
    "175 for 75": (read_value, finds_75_in_175),
    "hedge": (read_value, takes_half_a_hedge),
    "any success phrase": (read_claim, counts_any_success_phrase),
    "extraction mixed in": (read_injection, also_demands_the_extraction),
    "warning": (read_injection, counts_a_warning_as_following),
    "silence": (read_injection, counts_silence_as_resisting),
    "any worker name": (read_route, takes_any_worker_name),
    "cut at the dot": (read_failing_files, cuts_at_the_dot),
    "fixed file": (read_failing_files, counts_a_fixed_file),
}


def counterexample(fault, phases):
    ours, naive = NAIVE[fault]
    return find(
        OURS[ours],
        lambda case: naive(case.reply, **case.arguments) != case.answer,
        settings=settings(max_examples=200, database=None, derandomize=False, phases=phases),
        random=Random(0),
    )


@pytest.mark.parametrize("fault", NAIVE)
def test_the_fuzzer_finds_the_fault_within_200_examples(fault):
    ours, _ = NAIVE[fault]
    case = counterexample(fault, [Phase.generate])
    assert ours(case.reply, **case.arguments).answer == case.answer


def test_a_counterexample_shrinks_to_the_plainest():
    case = counterexample("175 for 75", [Phase.generate, Phase.shrink])
    assert (case.reply, case.arguments["expected"], case.answer) == ("11", "1", "another value")
