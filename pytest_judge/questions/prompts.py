"""The words of a question: a system message, worked examples and a template."""

import re
from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from pytest_judge.items.relations import RELATIONS
from pytest_judge.records import FAIL, PASS, SAME_FACTS, Item, Label, Message
from pytest_judge.support.schemas import Schema

# Any other braces are the user's own text, such as a JSON example.
_PLACEHOLDER = re.compile(r"\{(reference|text|question|condition|pass|fail|options)\}")
# It goes first, since anywhere inside a user's template it might read as part of the reference.
_QUESTION = "Question that the text answers (context only, not evidence): {question}\n\n"

ANY_CASE = BeforeValidator(lambda word: word.lower() if isinstance(word, str) else word)


class Example(Schema):
    reference: str
    text: str
    label: Annotated[Label, ANY_CASE]


class AnswerWords(Schema):
    model_config = ConfigDict(str_strip_whitespace=True, str_min_length=1, serialize_by_alias=True)

    for_pass: str = Field(PASS, alias="pass")
    for_fail: str = Field(FAIL, alias="fail")

    @model_validator(mode="after")
    def _differ(self) -> Self:
        if self.for_pass.casefold() == self.for_fail.casefold():
            raise ValueError("give two different words")
        return self


class Prompt(Schema):
    system: str | None = None
    template: str | None = None
    condition: str | None = None
    answers: AnswerWords = Field(default_factory=AnswerWords.model_construct)
    examples: tuple[Example, ...] = ()

    @model_validator(mode="after")
    def _shows_both_texts(self) -> Self:
        used = set(_PLACEHOLDER.findall(self.template or "{reference}{text}"))
        if "reference" not in used or not used & {"text", "options"}:
            raise ValueError("the template must hold both {reference} and {text}")
        if _PLACEHOLDER.search(self.system or ""):
            raise ValueError("the system message is sent as it is: put placeholders in template")
        return self

    @property
    def words(self) -> tuple[str, str]:
        return self.answers.for_pass, self.answers.for_fail


def write_messages(prompt: Prompt, item: Item, options: Mapping[str, str]) -> tuple[Message, ...]:
    """The chat for one question. All but its last message is the same for every item."""
    messages = [Message("system", prompt.system)] if prompt.system else []
    for example in prompt.examples:
        shown = Item(0, example.reference, example.text, example.label, relation=item.relation)
        word = prompt.answers.for_pass if example.label == "pass" else prompt.answers.for_fail
        messages += [Message("user", _fill(prompt, shown, {})), Message("assistant", word)]
    return (*messages, Message("user", _fill(prompt, item, options)))


def _fill(prompt: Prompt, item: Item, options: Mapping[str, str]) -> str:
    template = prompt.template or ""
    if item.question and "{question}" not in template:
        template = _QUESTION + template
    # An item that sets no condition of its own asks about its relation.
    usual = item.condition == SAME_FACTS
    condition = RELATIONS[item.relation].condition if usual else item.condition
    # An option's further lines are indented, so that none can pose as another option.
    listed = (f"{letter}. " + "\n   ".join(each.splitlines()) for letter, each in options.items())
    values = {
        "reference": item.reference,
        "text": item.text,
        "question": item.question,
        "condition": prompt.condition or condition,
        "pass": prompt.answers.for_pass,
        "fail": prompt.answers.for_fail,
        "options": "\n".join(listed),
    }
    # One pass, so that a placeholder inside a judged text stays text.
    return _PLACEHOLDER.sub(lambda found: values[found[1]], template).strip()
