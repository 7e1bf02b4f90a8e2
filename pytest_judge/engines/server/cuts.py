"""Finding out whether a server read a whole prompt.

A cut shows in no field of a reply. But a cut prompt, made longer, counts no more tokens.
"""

import sys
from collections.abc import Awaitable, Callable
from dataclasses import replace

from pytest_judge.engines.server.client import TooLongError
from pytest_judge.records import ChatRequest
from pytest_judge.support.counting import common_length
from pytest_judge.support.files import encode

_LEAST_CONTEXT = 2048  # no server's default is smaller
_TOKENS_A_TURN = 16  # that a template adds, at most
_SHORT_PADDING = "1 2 3 4 5 6 7 8 "
_ONE_TOKEN = "the "

type CountPrompt = Callable[[ChatRequest], Awaitable[int]]


class CutDetector:
    """Remembers what a server has shown that it reads, so that few prompts are sent twice."""

    def __init__(self) -> None:
        self._room = _LEAST_CONTEXT  # in tokens
        self._most_padding = sys.maxsize
        self._last_whole = (b"", 0)  # a prompt and its tokens

    async def is_cut(self, request: ChatRequest, tokens: int, count: CountPrompt) -> bool:
        """`tokens` is what the server counted, and `count` asks it about another prompt."""
        # A prompt's own count cannot vouch for it: some servers cut to half their context. What
        # can is that a token covers at least a byte, and each turn's marks get bytes here too.
        prompt = encode("".join(" " * _TOKENS_A_TURN + turn.content for turn in request.messages))
        whole, whole_tokens = self._last_whole
        unshared = len(prompt) - common_length(prompt, whole)
        at_most = min(len(prompt), whole_tokens + unshared) + _TOKENS_A_TURN
        if not tokens or (at_most <= self._room and tokens >= len(prompt.split())):
            return False
        # Long padding shows room for later prompts. Doubling keeps its cost in step with the work.
        wanted = min(len(prompt) * 5 // 4, 2 * max(self._room, tokens))
        padding = min(wanted - tokens, self._most_padding)
        if not (padding > 0 and await self._grows(request, tokens, _ONE_TOKEN * padding, count)):
            if not await self._grows(request, tokens, _SHORT_PADDING, count):
                return True
            if padding > 0:
                self._most_padding = padding // 2
        self._last_whole = (prompt, tokens)
        return False

    async def _grows(
        self, request: ChatRequest, tokens: int, padding: str, count: CountPrompt
    ) -> bool:
        try:
            padded_tokens = await count(_padded(request, padding))
        except TooLongError as error:
            if error.is_over_context:  # a server that refuses such prompts cuts none
                self._room = sys.maxsize
            return error.is_over_context
        self._room = max(self._room, padded_tokens)
        return padded_tokens > tokens


def _padded(request: ChatRequest, padding: str) -> ChatRequest:
    """Ollama drops the oldest turns first, so that is where the padding goes."""
    turns = list(request.messages)
    oldest = next(place for place, turn in enumerate(turns) if turn.role != "system")
    turns[oldest] = turns[oldest]._replace(content=padding + turns[oldest].content)
    return replace(request, messages=tuple(turns), max_tokens=min(request.max_tokens, 16))
