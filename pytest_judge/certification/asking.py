"""Puts a certification's questions to real judges, and keeps every result for the report."""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pytest_judge.certification.proof import CALIBRATION, STRAYS, TEST
from pytest_judge.certification.trial import Trial
from pytest_judge.deciding.decisions import Decision
from pytest_judge.deciding.design import Member
from pytest_judge.deciding.opinions import Ask, Opinion, opinion_of
from pytest_judge.errors import JudgeError
from pytest_judge.questions.framings import complete_prompt
from pytest_judge.questions.grading import grade, grade_reply
from pytest_judge.questions.prompts import Prompt
from pytest_judge.questions.tasks import Task
from pytest_judge.records import FAIL, PASS, UNSURE, Item, JudgeInfo, Label, Reply, Result
from pytest_judge.running.judge import Judge

CERTIFIABLE = ("scored", "verdict", "contrast")
# The name under which the report shows the decisions of a whole design.
CHECKER = JudgeInfo("checker", "cascade", None, chats=False, noise=0.0)

_STATED: dict[str, Label] = {PASS: "pass", FAIL: "fail"}


def ways_to_ask(
    judge: Judge, task: Task, think: Sequence[bool], max_tokens: int, first: Item
) -> Iterator[Member]:
    """Each of the task's framings that needs no known answer, the cheapest first."""

    def member(framing: str, prompt: Prompt, *, thinking: bool = False) -> Member:
        return Member.model_validate(
            {
                "model": judge.name,
                "framing": framing,
                "think": thinking,
                "prompt": prompt,
                "max_tokens": max_tokens,
                "grader": task.grader if framing == "verdict" else None,
            }
        )

    def prompt(framing: str) -> Prompt:
        return complete_prompt(framing, task.prompt, task.relation)

    scored, *written = CERTIFIABLE
    if not judge.info.chats:
        by_odds, scores = member(scored, prompt("verdict")), False
        with contextlib.suppress(JudgeError):  # calibration will meet it again, and report it
            scores = judge.takes(by_odds.question(first))
        yield by_odds if scores else member("verdict", by_odds.prompt)
        return
    if scored in task.framings and not any(judge.thinking_modes((False,))):
        yield member(scored, prompt(scored))
    for thinking in judge.thinking_modes(think):
        asked = (name for name in written if name in task.framings)
        yield from (member(name, prompt(name), thinking=thinking) for name in asked)


class Asker:
    def __init__(self, judges: Sequence[Judge]) -> None:
        self.judges = {judge.name: judge for judge in judges}
        self._answers: dict[tuple[str, str, int], tuple[Result, Opinion]] = {}

    def __call__(self, part: str) -> Ask:
        return functools.partial(self._ask, part)

    def seconds(self, part: str) -> float:
        return sum(opinion.seconds for key, (_, opinion) in self._answers.items() if key[0] == part)

    def results(self, trial: Trial | None, decisions: Sequence[Decision]) -> list[Result]:
        """The members' own, at the bands chosen, and the decisions that they add up to."""
        members = trial.design.members if trial else []
        bands = {member.name: member.band for member in members}
        results = [
            grade(replace(result, band=bands[name]))
            if part != CALIBRATION and bands.get(name)
            else result
            for (part, name, _), (result, _) in self._answers.items()
            if part != STRAYS  # their labels are only assumed
        ]
        if trial and (len(members) > 1 or trial.design.stages[0].head):
            last = trial.design.stages[-1]
            band = last.bands[0] if last.has_threshold else (0.0, 0.0)
            whole = members[0].model_copy(
                update={"framing": "scored", "grader": None, "band": band}
            )
            for item, made in zip(trial.items, decisions, strict=True):
                score = made.score if made.stage == last.name else None
                if made.verdict == UNSURE and score is None:
                    score = sum(band) / 2  # so that a regrade finds it unsure too
                stated = _STATED.get(made.verdict)
                reply = Reply(made.reason, stated=stated, score=score, weakest=made.weakest)
                results.append(grade_reply(whole.question(item, TEST), reply, CHECKER))
        return results

    def _ask(self, part: str, member: Member, items: Sequence[Item]) -> list[Opinion]:
        judge, name = self.judges[member.model], member.name
        new = [item for item in items if (part, name, item.number) not in self._answers]
        if new and part in (CALIBRATION, STRAYS):  # only a chosen design needs two models loaded
            for other in self.judges.values():
                if other is not judge:
                    other.close()
        questions = [member.question(item, part) for item in new]
        with judge.expecting(questions):
            for question in questions:
                result = judge.ask(question)
                opinion = opinion_of(result, judge.reply(question))
                self._answers[part, name, question.number] = result, opinion
        return [self._answers[part, name, item.number][1] for item in items]
