"""What a checker is made of: members, which are asked in stages."""

import hashlib
from dataclasses import replace
from typing import Literal, Self

from pydantic import Field, FiniteFloat, NonNegativeInt, PositiveInt, model_validator

from pytest_judge.questions.framings import FRAMINGS, pose
from pytest_judge.questions.orders import Turn
from pytest_judge.questions.prompts import Prompt
from pytest_judge.records import FAIL, PASS, Band, Item, Question, RelationName, model_label
from pytest_judge.support.files import encode
from pytest_judge.support.schemas import Schema

# A measurement reads generously. A checker takes only what is beyond doubt.
_STRICT_READERS = {
    "verdict": "pytest_judge.graders:read_strict_verdict",
    "contrast": "pytest_judge.graders:read_strict_choice",
}


class Member(Schema):
    """A model, and one way of asking it."""

    model: str
    framing: Literal["scored", "verdict", "contrast"]
    think: bool = False
    prompt: Prompt
    max_tokens: int
    grader: str | None = None
    band: Band | None = None

    @property
    def name(self) -> str:
        return f"{model_label(self.model, self.think)} {self.framing}"

    @property
    def by_odds(self) -> bool:
        return FRAMINGS[self.framing].by_odds

    def question(self, item: Item, task: str = "") -> Question:
        # A deployed checker has only the pair, so nothing else may shape the question.
        turn = Turn(hashlib.sha256(encode(item.reference + item.text)).hexdigest(), slot=0)
        bare = replace(item, condition=Item.condition)
        question = pose(self.framing, self.prompt, bare, turn, self.max_tokens)
        return replace(
            question,
            task=task,
            request=replace(question.request, think=self.think),
            grader=self.grader or _STRICT_READERS.get(self.framing),
            band=self.band,
        )


class Head(Schema):
    """A linear model over what a stage's members give, fitted to the user's labels."""

    reads_hidden: bool
    weights: tuple[FiniteFloat, ...]
    intercept: FiniteFloat
    band: Band = (0.0, 0.0)


class Stage(Schema):
    """One member, a head over some, or a panel in which PASS takes `to_pass` votes."""

    members: tuple[Member, ...] = Field(min_length=1)
    to_pass: PositiveInt | None = 1  # None for a judge that is believed only when it says FAIL
    to_fail: PositiveInt | None = 1
    head: Head | None = None

    @model_validator(mode="after")
    def _cannot_say_both(self) -> Self:
        if self.to_pass and self.to_fail and self.to_pass + self.to_fail <= len(self.bands):
            raise ValueError("to_pass and to_fail could both be reached")
        return self

    @property
    def name(self) -> str:
        names = ", ".join(member.name for member in self.members)
        if self.head:
            hidden = ", with the hidden state" * self.head.reads_hidden
            names = f"a head over {', '.join(member.model for member in self.members)}{hidden}"
        if not (self.to_pass and self.to_fail):
            return f"{names} (only its {PASS if self.to_pass else FAIL} counts)"
        if len(self.bands) == 1:
            return names
        return f"a panel of {names} (PASS on {self.to_pass} votes, FAIL on {self.to_fail})"

    @property
    def bands(self) -> list[Band]:
        """One for each vote that is cast."""
        return [self.head.band] if self.head else [m.band or (0.0, 0.0) for m in self.members]

    @property
    def has_threshold(self) -> bool:
        """Whether one score decides it."""
        return self.head is not None or (len(self.members) == 1 and self.members[0].by_odds)

    def with_band(self, band: Band) -> Self:
        if not self.has_threshold:
            return self
        if self.head:
            return self.model_copy(update={"head": self.head.model_copy(update={"band": band})})
        member = self.members[0].model_copy(update={"band": band})
        return self.model_copy(update={"members": (member,)})


class Lengths(Schema):
    """The longest inputs that a checker answers for, in characters."""

    reference: PositiveInt
    text: PositiveInt
    question: NonNegativeInt = 0  # 0 if it was certified without questions, and so ignores them


class Design(Schema):
    """A cascade: what one stage is unsure of goes on to the next."""

    stages: tuple[Stage, ...] = Field(min_length=1)
    relation: RelationName = "same"
    longest: Lengths
    needs_question: bool = False  # every calibration row had one

    @property
    def name(self) -> str:
        return ", then ".join(stage.name for stage in self.stages)

    @property
    def members(self) -> list[Member]:
        return [member for stage in self.stages for member in stage.members]

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(member.model for member in self.members))
