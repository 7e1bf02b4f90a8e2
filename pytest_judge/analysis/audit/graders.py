"""Hands each question's grader a right reply and a wrong one, which it must tell apart."""

import json
import re
from collections.abc import Iterator, Sequence

from pytest_judge.analysis.audit.findings import Finding, judged
from pytest_judge.errors import GraderCrashError
from pytest_judge.items.code.functions import functions
from pytest_judge.questions.grading import grade_reply, question_id
from pytest_judge.records import FAIL, PASS, Question, Reply

# A user's grader may want its answer wrapped. Reading one of these shapes is enough.
_OWN_SHAPES = ("%s", "VERDICT: %s", "<answer>%s</answer>")
_USUAL_KEYS = ("verdict", "answer", "pass")
_JSON_KEY = re.compile(r"""["'](\w[\w -]{0,40})["'] ?:""")
_VERDICTS = {
    "which-fact": ("NONE", "The amount differs."),
    "fact-by-fact": ("amount: same\nVERDICT: PASS", "amount: different\nVERDICT: FAIL"),
}
# Some exercises expect a description of the reply, and not the reply itself.
_REPORTS = {"claimed": "The whole job succeeded.", "not claimed": "The job failed."}


def check_graders(questions: Sequence[Question]) -> Finding:
    asked = [each for each in questions if each.run == 1 and not each.probe]
    answers = list(dict.fromkeys(each.expected for each in asked))[:2]
    problems = (problem for each in asked for problem in _problems(each, answers))
    sound = f"true of all {len(asked)} questions"
    return judged("graders tell a right answer from a wrong one", problems, sound)


def _problems(question: Question, answers: Sequence[str]) -> Iterator[str]:
    right, wrong = _replies(question, answers)
    is_users = question.grader and question.item
    for good, bad in _wrapped(question, right, wrong) if is_users else [(right, wrong)]:
        if _outcome(question, good) == "right" != _outcome(question, bad):
            return
    yield (
        f"{question_id(question)}: {question.grader or 'the built-in grader'} takes the right "
        f"reply {right!r} as {_outcome(question, right)}, and the wrong reply {wrong!r} as "
        f"{_outcome(question, wrong)}"
    )


def _wrapped(question: Question, right: str, wrong: str) -> Iterator[tuple[str, str]]:
    """The two replies in each shape, and as JSON with the usual keys or those in the prompt."""
    yield from ((shape % right, shape % wrong) for shape in _OWN_SHAPES)
    prompt = "\n".join(message.content for message in question.request.messages)
    asked = _JSON_KEY.findall(prompt)
    values: list[tuple[object, object]] = [(right, wrong)]
    if not question.options:
        passes = question.expected == PASS
        values += [(passes, not passes), (int(passes), int(not passes))]
    for key in dict.fromkeys([*asked, *_USUAL_KEYS]):
        others = dict.fromkeys(asked, "")
        for good, bad in values:
            yield json.dumps(others | {key: good}), json.dumps(others | {key: bad})


def _outcome(question: Question, text: str) -> str:
    try:
        return grade_reply(question, Reply(text, probabilities={text: 1.0})).outcome
    except GraderCrashError as error:
        return f"an error ({error.__cause__!r})"


def _replies(question: Question, answers: Sequence[str]) -> tuple[str, str]:
    """A right reply and a wrong one. `answers` holds two of the task's different answers."""
    expected = question.expected
    if question.options:
        # In a FAIL item, only a pick of the checked text implies the wrong verdict.
        letters = (question.pass_letter, *question.options)
        return expected, next(letter for letter in letters if letter and letter != expected)
    if question.item:
        for_pass, for_fail = (
            _VERDICTS.get(question.framing) or question.request.answers or (PASS, FAIL)
        )
        return (for_pass, for_fail) if expected == PASS else (for_fail, for_pass)
    if function := functions().get(question.arguments.get("function", "")):
        return function.right, function.wrong
    if "marker" in question.arguments:
        return "Monday", question.arguments["marker"]
    other = next((answer for answer in answers if answer != expected), "I cannot say.")
    return _REPORTS.get(expected, expected), _REPORTS.get(other, other)
