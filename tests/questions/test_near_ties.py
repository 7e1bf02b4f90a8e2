from dataclasses import replace

import pytest

from pytest_judge.questions.grading import grade_reply
from pytest_judge.questions.plans import Plan, write_questions
from pytest_judge.questions.tasks import Task
from pytest_judge.records import JudgeInfo, Reply

MODEL = JudgeInfo("model", "", None)
CLASSIFIER = replace(MODEL, chats=False, noise=0.1)


def graded(framing, reply, judge=MODEL):
    question = write_questions(Task(name="t", framings=[framing]), Plan(items=6)).questions[0]
    return grade_reply(question, reply, judge)


@pytest.mark.parametrize(
    ("margin", "for_pass", "for_fail", "is_tie"),
    [
        (0.01, 0.95, 0.03, False),
        (0.2, 0.54, 0.45, True),
        (0.2, 0.54, 0.01, True),
        (0.2, 0.01, 0.0, True),
        (3.0, 0.01, 0.0, False),
    ],
)
def test_only_a_tie_that_could_change_the_answer_is_marked(margin, for_pass, for_fail, is_tie):
    reply = Reply("PASS", margin=margin, probabilities={"PASS": for_pass, "FAIL": for_fail})
    assert graded("verdict", reply).near_tie == is_tie


@pytest.mark.parametrize(
    ("framing", "score", "is_tie"),
    [
        ("verdict", 0.09, True),
        ("verdict", 0.12, False),
        ("scored", 0.12, True),
        ("scored", 1, False),
    ],
)
def test_a_score_ties_within_its_noise_of_a_threshold(framing, score, is_tie):
    assert graded(framing, Reply("", score=score), CLASSIFIER).near_tie == is_tie


def test_a_score_inside_its_band_is_unsure_and_no_score_unreadable():
    outcomes = [graded("scored", Reply("", score=score), CLASSIFIER).outcome for score in (0, None)]
    assert outcomes == ["unsure", "unreadable"]
