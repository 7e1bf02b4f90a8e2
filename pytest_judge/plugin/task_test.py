"""The one test function behind every task file."""

import pytest

from pytest_judge.errors import JudgeError
from pytest_judge.plugin.console import failure
from pytest_judge.records import Question, Result
from pytest_judge.running.judge import Judge

RESULT = pytest.StashKey[Result]()


def test_judge(judge_model: Judge, judge_item: Question, request: pytest.FixtureRequest) -> None:
    """A wrong answer is a measurement. Only a real error fails, and it ends the run."""
    try:
        result = judge_model.ask(judge_item)
        if result.finish == "too_long":
            raise JudgeError(f"{result.task}, item {result.item}: {result.reply}")
    except JudgeError as error:
        request.session.shouldfail = f"{judge_model.name} could not be measured"
        raise failure(str(error)) from None
    request.node.stash[RESULT] = result
