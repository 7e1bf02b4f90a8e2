"""How a checker decides. Certification and deployment both run `decide`."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from pytest_judge.questions.framings import pose
from pytest_judge.questions.orders import Turn
from pytest_judge.questions.prompts import Prompt
from pytest_judge.records import FAIL, PASS, SAME_FACTS, UNSURE, Item, Question, Result, model_label
from pytest_judge.support.files import encode
from pytest_judge.support.schemas import Schema


class Member(Schema):
    """A model, and one way of asking it."""

    model: str
    framing: Literal["scored", "verdict", "contrast"]
    think: bool = False
    prompt: Prompt
    max_tokens: int
    grader: str | None = None
    band: tuple[float, float] | None = None  # the log-odds of PASS that are UNSURE

    @property
    def name(self) -> str:
        return f"{model_label(self.model, self.think)} {self.framing}"

    def question(self, item: Item, task: str = "") -> Question:
        # A deployed checker has only the pair, so nothing else may shape the question.
        turn = Turn(hashlib.sha256(encode(item.reference + item.text)).hexdigest(), slot=0)
        bare = replace(item, condition=SAME_FACTS)
        question = pose(self.framing, self.prompt, bare, turn, self.max_tokens)
        return replace(
            question,
            task=task,
            request=replace(question.request, think=self.think),
            grader=self.grader,
            band=self.band,
        )


class Stage(Schema):
    """One member, or a panel: PASS takes `to_pass` votes, FAIL `to_fail`, and less is UNSURE."""

    members: tuple[Member, ...] = Field(min_length=1)
    to_pass: PositiveInt | None = 1  # None for a judge that is believed only when it says FAIL
    to_fail: PositiveInt | None = 1

    @model_validator(mode="after")
    def _cannot_say_both(self) -> Self:
        if self.to_pass and self.to_fail and self.to_pass + self.to_fail <= len(self.members):
            raise ValueError("to_pass and to_fail could both be reached")
        return self

    @property
    def name(self) -> str:
        names = ", ".join(member.name for member in self.members)
        if not (self.to_pass and self.to_fail):
            return f"{names} (only its {PASS if self.to_pass else FAIL} counts)"
        if len(self.members) == 1:
            return names
        return f"a panel of {names} (PASS on {self.to_pass} votes, FAIL on {self.to_fail})"


class Design(Schema):
    """A cascade: what one stage is unsure of goes on to the next."""

    stages: tuple[Stage, ...] = Field(min_length=1)
    max_characters: int

    @property
    def name(self) -> str:
        return ", then ".join(stage.name for stage in self.stages)

    @property
    def members(self) -> list[Member]:
        return [member for stage in self.stages for member in stage.members]

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(member.model for member in self.members))


@dataclass(frozen=True)
class Decision:
    """Only PASS is truthy."""

    verdict: str  # PASS, FAIL or UNSURE
    score: float | None  # the log-odds of PASS, where the deciding stage has them
    stage: str | None  # the last stage asked; None if the input was refused
    reason: str

    def __bool__(self) -> bool:
        return self.verdict == PASS


# Gives None for an item whose prompt does not fit the model.
Ask = Callable[[Member, Sequence[Item]], Sequence[Result | None]]


def decide(design: Design, items: Sequence[Item], ask: Ask) -> list[Decision]:
    refusals = {index: _refusal(item, design) for index, item in enumerate(items)}
    decisions = {index: refusal for index, refusal in refusals.items() if refusal is not None}
    open_ones = [index for index in refusals if index not in decisions]
    for stage in design.stages:
        if not open_ones:
            break
        replies = [ask(member, [items[index] for index in open_ones]) for member in stage.members]
        for index, results in zip(open_ones, zip(*replies, strict=True), strict=True):
            decisions[index] = _count_votes(stage, results)
        open_ones = [index for index in open_ones if decisions[index].verdict == UNSURE]
    return [decisions[index] for index in range(len(items))]


def vote(result: Result | None) -> str:
    if result is None or result.verdict is None:
        return UNSURE
    # A reply that was cut off might have gone on to take its answer back.
    return result.verdict.upper() if result.is_whole else UNSURE


def score(result: Result | None) -> float | None:
    if result is None or result.framing != "scored":
        return None
    return result.score


def _refusal(item: Item, design: Design) -> Decision | None:
    if not (item.reference.strip() and item.text.strip()):
        return Decision(UNSURE, None, None, "the reference or the text is empty")
    if (length := max(len(item.reference), len(item.text))) > design.max_characters:
        reason = f"{length:,} characters, and it is certified up to {design.max_characters:,}"
        return Decision(UNSURE, None, None, reason)
    return None


def _count_votes(stage: Stage, results: Sequence[Result | None]) -> Decision:
    if any(result is None or result.finish == "too_long" for result in results):
        return Decision(UNSURE, None, stage.name, "the pair does not fit the model's context")
    votes = [vote(result) for result in results]
    verdict = UNSURE
    if stage.to_pass and votes.count(PASS) >= stage.to_pass:
        verdict = PASS
    elif stage.to_fail and votes.count(FAIL) >= stage.to_fail:
        verdict = FAIL
    if len(results) > 1 or results[0] is None:
        return Decision(verdict, None, stage.name, f"the votes were {', '.join(votes)}")
    return Decision(verdict, score(results[0]), stage.name, _reason(results[0]))


def _reason(result: Result) -> str:
    if result.answer is None or result.stated or result.framing == "scored":
        return result.reason
    if vote(result) == UNSURE:
        return "the reply was cut off"
    if result.answer in result.options:
        return f"it picked {result.options[result.answer]!r:.200}"
    return f"it replied {result.reply!r:.200}"
