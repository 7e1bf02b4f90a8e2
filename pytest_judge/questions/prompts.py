"""The words of a question: a system message, worked examples and a template."""

import re
from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from pytest_judge.records import FAIL, PASS, SAME_FACTS, Item, Label, Message
from pytest_judge.support.schemas import Schema

# Any other braces are the user's own text, such as a JSON example.
_PLACEHOLDER = re.compile(r"\{(reference|text|condition|pass|fail|options)\}")


class Example(Schema):
    reference: str
    text: str
    label: Annotated[Label, BeforeValidator(lambda label: str(label).lower())]


class Answers(Schema):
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
    answers: Answers = Field(default_factory=Answers.model_construct)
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
        asked = _fill(prompt, example.reference, example.text, SAME_FACTS, {})
        word = prompt.answers.for_pass if example.label == "pass" else prompt.answers.for_fail
        messages += [Message("user", asked), Message("assistant", word)]
    asked = _fill(prompt, item.reference, item.text, item.condition, options)
    return (*messages, Message("user", asked))


def _fill(
    prompt: Prompt, reference: str, text: str, condition: str, options: Mapping[str, str]
) -> str:
    # An option's further lines are indented, so that none can pose as another option.
    listed = (f"{letter}. " + "\n   ".join(each.splitlines()) for letter, each in options.items())
    values = {
        "reference": reference,
        "text": text,
        "condition": prompt.condition or condition,
        "pass": prompt.answers.for_pass,
        "fail": prompt.answers.for_fail,
        "options": "\n".join(listed),
    }
    # One pass, so that a placeholder inside a judged text stays text.
    return _PLACEHOLDER.sub(lambda found: values[found[1]], prompt.template or "").strip()
