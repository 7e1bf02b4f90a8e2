"""A server's chat completion, read as a reply."""

import bisect
import itertools
import math
from collections.abc import Sequence

from pydantic import BaseModel, Field

from pytest_judge.records import ChatRequest, Finish, Reply
from pytest_judge.support.thinking import MARKERS, THINK, Markers, opening_markers, split_thinking

# Any other reason (abort, error, content_filter) means that the model did not get to answer.
FINISHES: dict[str | None, Finish] = {
    None: "stop",
    "stop": "stop",
    "eos": "stop",
    "eos_token": "stop",
    "length": "length",
    "repetition": "loop",
}


class LikelyToken(BaseModel):
    token: str
    logprob: float | None = None  # JSON has no minus infinity


class Step(BaseModel):
    token: str
    top_logprobs: list[LikelyToken] | None = None

    @property
    def candidates(self) -> list[tuple[float, str]]:
        """The likeliest first."""
        offered = ((each.logprob, each.token) for each in self.top_logprobs or ())
        return sorted(
            ((min(p, 0.0), token) for p, token in offered if p is not None and math.isfinite(p)),
            reverse=True,
        )


class Logprobs(BaseModel):
    content: list[Step] | None = None


class ContentPart(BaseModel):
    type: str = "text"
    text: str | None = None
    thinking: str | list[ContentPart] | None = None
    refusal: str | None = None

    @property
    def words(self) -> str:
        if isinstance(self.thinking, list):
            return "".join(part.words for part in self.thinking)
        return self.text or self.thinking or self.refusal or ""


class Said(BaseModel):
    content: str | list[ContentPart] | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None

    @property
    def thinking(self) -> str:
        apart = self.reasoning_content or self.reasoning
        return (apart or self._words_of("thinking", "reasoning")).strip()

    @property
    def text(self) -> str:
        whole = self.content if isinstance(self.content, str) else ""
        return whole or self._words_of("text", "output_text")

    @property
    def refused(self) -> str:
        return self.refusal or self._words_of("refusal")

    def _words_of(self, *types: str) -> str:
        parts = self.content if isinstance(self.content, list) else ()
        return "".join(part.words for part in parts if part.type in types)


class Choice(BaseModel):
    message: Said
    finish_reason: str | None = None
    logprobs: Logprobs | None = None

    @property
    def steps(self) -> list[Step]:
        return (self.logprobs or Logprobs()).content or []


class Details(BaseModel):
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None


class Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: Details | None = None
    completion_tokens_details: Details | None = None


class Completion(BaseModel):
    """The parts that are read. The client's own types accept anything, unchecked."""

    choices: list[Choice] = Field(min_length=1)
    usage: Usage | None = None

    @property
    def prompt_tokens(self) -> int:
        return (self.usage or Usage()).prompt_tokens or 0

    @property
    def has_odds(self) -> bool:
        return any(step.candidates for step in self.choices[0].steps)


def read_completion(completion: Completion, request: ChatRequest, *, thinks: bool) -> Reply:
    choice = completion.choices[0]
    finish = FINISHES[choice.finish_reason]
    thinking, text = _parts(choice.message, thinks=thinks, cut_off=finish != "stop")
    steps = choice.steps
    start = _answer_start(steps, text, thought=bool(thinking) or text != choice.message.text)
    ranked = (step.candidates for step in steps)
    usage = completion.usage or Usage()
    generated = usage.completion_tokens or len(steps)
    cached = (usage.prompt_tokens_details or Details()).cached_tokens or 0
    thinking_tokens = (usage.completion_tokens_details or Details()).reasoning_tokens or 0
    if thinking and not thinking_tokens:
        # Without logprobs, nothing tells where the thinking ended unless it never did.
        if start is not None:
            thinking_tokens = max(generated - (len(steps) - start), 0)
        elif not text:
            thinking_tokens = generated
    return Reply(
        text=text,
        finish=finish,
        thinking=thinking,
        probabilities={} if start is None else _probabilities(steps[start], request.answers),
        margin=min((top[0][0] - top[1][0] for top in ranked if len(top) > 1), default=None),
        prompt_tokens=completion.prompt_tokens,
        computed_tokens=max(completion.prompt_tokens - cached, 0),
        generated_tokens=generated,
        thinking_tokens=thinking_tokens,
    )


def _parts(said: Said, *, thinks: bool, cut_off: bool) -> tuple[str, str]:
    """The thinking and the answer, wherever this server put them."""
    content = said.text
    if said.thinking:
        return said.thinking, split_thinking(content)[1].lstrip()
    # A template may open the block itself. Then only its end shows, and only if it was reached.
    if thinks and not opening_markers(content) and ((closed := _first_closed(content)) or cut_off):
        content = (closed or THINK).opening + content
    return split_thinking(content)


def _first_closed(text: str) -> Markers | None:
    closed = (each for each in MARKERS if each.closing in text)
    return min(closed, key=lambda each: text.index(each.closing), default=None)


def _answer_start(steps: Sequence[Step], text: str, *, thought: bool) -> int | None:
    """The step that opens the answer. Some servers list the thinking's steps too, some not."""
    if not steps or (thought and not text.strip()):
        return None
    written = "".join(step.token for step in steps)
    offset = 0
    if thought:
        markers = opening_markers(written) or _first_closed(written)
        if markers and markers.closing in written:
            offset = written.index(markers.closing) + len(markers.closing)
        elif (offset := written.rfind(text.strip())) < 0:
            return None
    offset = len(written) - len(written[offset:].lstrip())
    ends = list(itertools.accumulate(len(step.token) for step in steps))
    return min(bisect.bisect_right(ends, offset), len(steps) - 1)


def _probabilities(step: Step, answers: Sequence[str]) -> dict[str, float]:
    totals = dict.fromkeys(answers if step.candidates else (), 0.0)
    for logprob, token in step.candidates:
        opened = [word for word in answers if _opens(token.strip(), word)]
        if len(opened) == 1:
            totals[opened[0]] += math.exp(logprob)
    return totals


def _opens(token: str, word: str) -> bool:
    if len(word) == 1:  # "a" is an article, not the option A
        return token == word
    return bool(token) and word.casefold().startswith(token.casefold())
