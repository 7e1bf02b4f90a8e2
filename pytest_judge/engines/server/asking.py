"""One request to a server: what is sent, what the server will not take, and what to believe."""

import functools
from typing import Any

from pytest_judge.engines.server.client import Client, RefusedError, TooLongError
from pytest_judge.engines.server.cuts import CutDetector
from pytest_judge.engines.server.replies import Completion, read_completion
from pytest_judge.errors import JudgeError
from pytest_judge.models.entries import ServerEntry
from pytest_judge.records import ChatRequest, Message, Reply
from pytest_judge.support.files import encode
from pytest_judge.support.thinking import MARKERS

# What a server may refuse without ending the run: the word in its complaint, and the settings
# that then go. No two servers accept the same ones.
_OPTIONAL = {
    "chat_template_kwargs": ("chat_template_kwargs",),
    "reasoning_effort": ("reasoning_effort",),
    "logprobs": ("logprobs", "top_logprobs"),
    "max_completion_tokens": ("max_tokens",),  # the complaint names the replacement
    "temperature": ("temperature",),
}
_CANDIDATES = (20, 10, 5, 3, 2)  # servers cap `top_logprobs`, and odds need two
_CLOSING_TOKENS = 16  # at most, that end a reply or mark empty thinking, and are not in its text
_PUZZLE = ChatRequest(
    (Message("user", "How many primes under 500 have digits that add up to 14? Give the number."),),
    max_tokens=256,
    think=True,
)


class ServerAsker:
    """Holds what has been learnt of the server's habits."""

    def __init__(self, entry: ServerEntry) -> None:
        self._entry = entry
        # With thinking off and on: a reasoning model refuses more settings while it reasons.
        self._refused: dict[bool, set[str]] = {False: set(), True: set()}
        self._cuts = CutDetector()
        self._has_thought = False
        self.candidates = _CANDIDATES[0]

    @property
    def refused(self) -> list[str]:
        return sorted(set().union(*self._refused.values()))

    def body(self, request: ChatRequest) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self._entry.model,
            "messages": [message._asdict() for message in request.messages],
            "max_tokens": request.max_tokens,
            "temperature": 0,
            "logprobs": True,
            "top_logprobs": _CANDIDATES[0] if request.answers else _CANDIDATES[-1],
        }
        if self._entry.thinking in (None, "switch"):
            body["chat_template_kwargs"] = {"enable_thinking": request.think}
            body["reasoning_effort"] = "medium" if request.think else "none"
        return body

    async def ask(self, client: Client, request: ChatRequest) -> Reply:
        try:
            return await self._ask(client, request)
        except TooLongError as error:
            return self._too_long(request, "refused", error.said)

    async def _ask(self, client: Client, request: ChatRequest) -> Reply:
        completion = await self._complete(client, request)
        tokens = completion.prompt_tokens
        if await self._cuts.is_cut(request, tokens, functools.partial(self._count, client)):
            return self._too_long(request, "silently cut", f"it read only {tokens:,} tokens")
        thinks = request.think or self._entry.thinking == "always"
        reply = read_completion(completion, request, thinks=thinks)
        if thinks:
            await self._require_thinking(client, request, reply)
        elif _shows_thinking(reply, request):
            raise JudgeError(
                f"{self._entry.name}: the model thought although thinking was turned off. If this "
                'server cannot turn it off, set thinking = "always" in its entry.'
            )
        if request.wants_odds and request.answers and not completion.has_odds:
            verb = "refused" if "logprobs" in self.refused else "sent no"
            raise JudgeError(
                f"{self._entry.name}: the server {verb} logprobs, which the scored framing needs. "
                "Use the verdict framing, or a server that offers them."
            )
        return reply

    async def _require_thinking(self, client: Client, request: ChatRequest, reply: Reply) -> None:
        """A model may skip thinking on an easy question. On a hard one, only the server does."""
        if not (self._has_thought or _shows_thinking(reply, request)):
            completion = await self._complete(client, _PUZZLE)
            # Not `thinks`, which takes any reply that is cut off for thinking.
            reply = read_completion(completion, _PUZZLE, thinks=False)
            if not _shows_thinking(reply, _PUZZLE):
                raise JudgeError(
                    f"{self._entry.name}: the model did not think although thinking was turned "
                    'on. Turn it on at the server, or set thinking = "none" in its entry.'
                )
        self._has_thought = True

    async def _count(self, client: Client, request: ChatRequest) -> int:
        return (await self._complete(client, request)).prompt_tokens

    async def _complete(self, client: Client, request: ChatRequest) -> Completion:
        """Send a request, less the optional settings that this server turns out to refuse."""
        refused = self._refused[request.think]
        body = self.body(request)
        body["top_logprobs"] = min(body["top_logprobs"], self.candidates)
        while True:
            sent = {name: value for name, value in body.items() if name not in refused}
            if "max_tokens" in refused:
                sent["max_completion_tokens"] = body["max_tokens"]
            try:
                completion = await client.complete(sent)
            except RefusedError as error:
                named = (
                    names
                    for word, names in _OPTIONAL.items()
                    if word in error.said.lower() and names[0] in sent
                )
                if (names := next(named, None)) is None:
                    raise
                fewer = [count for count in _CANDIDATES if count < body["top_logprobs"]]
                if "top_logprobs" in names and fewer:
                    body["top_logprobs"] = fewer[0]
                else:
                    refused.update(names)
            else:
                if request.answers and "top_logprobs" in sent:
                    self.candidates = min(self.candidates, sent["top_logprobs"])
                return completion

    def _too_long(self, request: ChatRequest, verb: str, evidence: str) -> Reply:
        size = sum(len(message.content) for message in request.messages)
        return Reply(
            f"{self._entry.name}: the server {verb} a prompt of {size:,} characters: {evidence}. "
            "Give the server a longer context, shorten the text, or lower --judge-max-tokens if "
            "the server counts the reply too.",
            finish="too_long",
        )


def _shows_thinking(reply: Reply, request: ChatRequest) -> bool:
    """Also where the template opened the block. A marker that the prompt spells may be an echo."""
    asked = "".join(message.content for message in request.messages)
    splits = (reply.text.partition(each.closing) for each in MARKERS if each.closing not in asked)
    is_closed = any(before.strip() and after.strip() for before, _, after in splits)
    # Some servers hide it, and only count more tokens than the text could have. In a plain reply
    # that is cut off, those may be a loop of blanks.
    has_extra = reply.generated_tokens > len(encode(reply.text)) + _CLOSING_TOKENS
    is_hidden = has_extra and (request.think or reply.finish == "stop")
    return bool(reply.thinking or reply.thinking_tokens or is_closed or is_hidden)
