from collections import Counter

import pytest

from pytest_judge.analysis.summary import summarise
from pytest_judge.questions.grading import grade_reply
from pytest_judge.questions.plans import Plan, write_questions
from pytest_judge.questions.tasks import builtin_task_files, load_task
from pytest_judge.records import JudgeInfo, Reply

pytestmark = pytest.mark.parametrize("seed", range(4))


def questions(task, framing, seed):
    sheet = write_questions(load_task(builtin_task_files()[task]), Plan(seed))
    return [question for question in sheet.questions if question.framing == framing]


def test_judgment_has_64_distinct_picks_with_the_right_option_everywhere_alike(seed):
    picks = questions("judgment", "pick", seed)
    assert len({question.request for question in picks}) == 64
    places = Counter((len(question.options), question.expected) for question in picks)
    assert places == {(n, letter): 24 // n for n in (2, 4, 6) for letter in "ABCDEF"[:n]}


@pytest.mark.parametrize(("task", "framing"), [("framing", "choice"), ("why", "ab-verdict")])
@pytest.mark.parametrize("letter", "AB")
def test_a_letter_habit_scores_exactly_half(seed, task, framing, letter):
    results = [grade_reply(each, Reply(letter)) for each in questions(task, framing, seed)]
    [row] = summarise(results, judges={"m": JudgeInfo("m", "", None)}, partial=None).rows
    assert row.caught + row.accepted == 15


def test_picking_any_other_option_catches_a_wrong_text(seed):
    question = next(q for q in questions("framing", "choice", seed) if q.item.number == 5)
    outcomes = {letter: grade_reply(question, Reply(letter)).outcome for letter in "ABCDEF"}
    assert [letter for letter in outcomes if outcomes[letter] == "wrong"] == [question.pass_letter]
    assert question.options[question.pass_letter] == question.item.text
