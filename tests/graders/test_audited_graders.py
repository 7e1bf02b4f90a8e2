import json

import pytest

from pytest_judge.analysis.audit.graders import check_graders
from pytest_judge.questions.plans import Plan, write_questions
from pytest_judge.questions.tasks import Task

PROMPT = {
    "template": 'Does {text} follow from {reference}? Reply {"why": "...", "grounded": ...}',
    "answers": {"pass": "backed", "fail": "unbacked"},
}


def reads_word(reply):
    return json.loads(reply)["grounded"]


def reads_flag(reply):
    fields = json.loads(reply)
    return fields["why"] is not None and fields["grounded"] is True


def reads_flag_backwards(reply):
    return json.loads(reply)["grounded"] is False


@pytest.mark.parametrize("grader", [reads_word, reads_flag, reads_flag_backwards])
def test_a_grader_gets_the_json_that_its_prompt_asks_for(grader):
    task = Task(items=4, framings="verdict", prompt=PROMPT, grader=f"{__name__}:{grader.__name__}")
    finding = check_graders(write_questions(task, Plan()).questions)
    assert finding.detail.startswith("true of all") == (grader is not reads_flag_backwards)
