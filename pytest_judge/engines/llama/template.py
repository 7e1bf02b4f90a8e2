"""A model's own chat template, rendered so that the same chat gives the same prompt every day."""

import json
import re
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, NoReturn

from jinja2 import TemplateError, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

from pytest_judge.errors import JudgeError
from pytest_judge.records import Message, Thinking
from pytest_judge.support.counting import common_length
from pytest_judge.support.thinking import left_open

TODAY = date(2026, 1, 1)

# Stands inside every special token that a message spells. The prompt is tokenised in pieces that
# end at each seam, so judged text never becomes a control token. Unicode reserves it for such use.
SEAM = "\ufdd0"


class _Generation(Extension):
    """`{% generation %}` marks text for training, and means nothing in a prompt."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> list[nodes.Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)


def _to_json(value: Any, **options: Any) -> str:
    return json.dumps(value, **{"ensure_ascii": False, **options})


class ChatTemplate:
    def __init__(
        self, model: str, source: str, bos: str, eos: str, special_tokens: Iterable[str]
    ) -> None:
        self._model = model
        # A template comes with a downloaded file, so it is not trusted.
        sandbox = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=[_Generation, loopcontrols]
        )
        sandbox.filters["tojson"] = _to_json
        sandbox.globals.update(
            bos_token=bos, eos_token=eos, raise_exception=_refuse, strftime_now=TODAY.strftime
        )
        try:
            self._template = sandbox.from_string(source)
        except TemplateError as error:
            raise JudgeError(f"the chat template of {model} is broken: {error}.") from error
        self._first_characters = _first_characters(special_tokens)

    def render(self, messages: Sequence[Message], *, think: bool) -> str:
        chat = [{"role": role, "content": self._with_seams(content)} for role, content in messages]
        try:
            return self._template.render(
                messages=chat, add_generation_prompt=True, enable_thinking=think
            )
        except Exception as error:  # a template is a program, and may raise anything
            raise JudgeError(
                f"the chat template of {self._model} refused a prompt: {error}. If the task has "
                "a system message, move its text into the prompt's template."
            ) from error

    def preamble(self, earlier: Sequence[Message], *, think: bool) -> str:
        """How a prompt starts whatever is asked after `earlier`, to judge by its examples."""
        asked = [content for role, content in earlier if role == "user"]
        opening = asked[0][: common_length(min(asked), max(asked))] if len(asked) > 2 else ""
        return self.unfinished(earlier, opening.rstrip(), think=think)

    def unfinished(self, earlier: Sequence[Message], opening: str, *, think: bool) -> str:
        """The prompt as far as the opening words of its last message."""
        mark = "\ufdd1"
        rendered = self.render([*earlier, Message("user", opening + mark)], think=think)
        return rendered.rpartition(mark)[0]

    @property
    def thinking(self) -> Thinking:
        on, off = (self.render([Message("user", "?")], think=think) for think in (True, False))
        if on != off:
            return "switch"
        return "always" if left_open(on) else "none"

    def _with_seams(self, content: str) -> str:
        return self._first_characters.sub(rf"\g<0>{SEAM}", content.replace(SEAM, "\ufffd"))


def _first_characters(special_tokens: Iterable[str]) -> re.Pattern[str]:
    """Matches the first character of each special token, even where two overlap."""
    tails: dict[str, list[str]] = {}
    for token in special_tokens:
        # Some vocabularies list runs of spaces as special, and those are plain text.
        if len(token) > 1 and token.strip():
            tails.setdefault(token[0], []).append(re.escape(token[1:]))
    choices = [f"{re.escape(first)}(?={'|'.join(rest)})" for first, rest in tails.items()]
    return re.compile("|".join(choices) or "(?!)")
