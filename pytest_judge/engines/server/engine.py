"""A judge behind any OpenAI-compatible server."""

import asyncio
import contextlib
import dataclasses
import itertools
import json
import queue
import re
import threading
import time
from collections.abc import Callable, Coroutine, Iterator, Sequence
from typing import Any

from pytest_judge.engines.interface import Replies
from pytest_judge.engines.server.client import Client, RefusedError
from pytest_judge.engines.server.replies import Completion, read_completion
from pytest_judge.errors import JudgeError
from pytest_judge.models.entries import ServerEntry
from pytest_judge.records import ChatRequest, JudgeInfo, Reply
from pytest_judge.support.counting import grouped
from pytest_judge.support.files import encode

ENGINE = "server 1"  # raise the number when a change alters what is sent or how it is read

# What a server may refuse without ending the run: the word in its complaint, and the settings
# that then go. No two servers accept the same ones.
_OPTIONAL = {
    "chat_template_kwargs": ("chat_template_kwargs",),
    "reasoning_effort": ("reasoning_effort",),
    "logprobs": ("logprobs", "top_logprobs"),
    "max_completion_tokens": ("max_tokens",),  # the complaint names the replacement
    "temperature": ("temperature",),
}
_TOO_LONG = re.compile(
    r"context[ _](size|length|window)|max_model_len|maximum model length"
    r"|(prompt|input) is too long|(entity|content|payload) too large",
    re.IGNORECASE,
)
# A token covers at least a byte, and no server's default context is under 2,048 tokens.
_SURELY_FITS_BYTES = 2000
_PADDING = "1 2 3 4 5 6 7 8 "
# A padded prompt misses the server's cache, so it should vouch for somewhat longer ones too.
_LONG_PADDING = _PADDING * 16

_Deliver = Callable[[tuple[ChatRequest, Reply]], None]


class _TooLongError(Exception):
    """The server refused a prompt for its length, or cut it."""


class ServerEngine:
    def __init__(self, entry: ServerEntry) -> None:
        self._entry = entry
        # With thinking off and on: a reasoning model refuses more settings while it reasons.
        self._refused: dict[bool, set[str]] = {False: set(), True: set()}
        self._whole_prompt = (0, 0)  # bytes and tokens that the server has shown it reads

    @property
    def info(self) -> JudgeInfo:
        entry = self._entry
        settings = {
            "url": entry.url,
            "model": entry.model,
            "concurrency": entry.concurrency,
            "refused": sorted(set().union(*self._refused.values())),
        }
        thinking = entry.thinking or "none"
        return JudgeInfo(entry.name, ENGINE, entry.revision, thinking, entry.parameters, settings)

    def key(self, request: ChatRequest) -> str | None:
        entry = self._entry
        if entry.revision is None:
            return None
        asked = [self._body(request), request.think, request.answers, request.alone]
        return json.dumps([ENGINE, entry.url, entry.revision, entry.thinking, *asked])

    def stream(self, requests: Sequence[ChatRequest]) -> Replies[ChatRequest]:
        if not requests:
            return
        # A thread of its own keeps requests moving while the caller is busy, and lets the caller
        # leave at any moment.
        done: queue.SimpleQueue[tuple[ChatRequest, Reply] | BaseException] = queue.SimpleQueue()

        async def work() -> None:
            try:
                await self._ask_all(requests, done.put)
            except Exception as error:
                done.put(error.exceptions[0] if isinstance(error, ExceptionGroup) else error)

        with _in_background(work()):
            for _ in requests:
                if isinstance(outcome := done.get(), BaseException):
                    raise outcome
                yield outcome

    def close(self) -> None:
        """Nothing to free: connections last only as long as a stream."""

    async def _ask_all(self, requests: Sequence[ChatRequest], deliver: _Deliver) -> None:
        # The questions on one reference go one after another, so that each finds the last one's
        # prefix in the server's cache. A lane that finds none unclaimed helps with the others'.
        related = grouped(requests, lambda request: request.reference or request).values()
        runs = [iter(sorted(own, key=lambda request: request.messages)) for own in related]
        unclaimed = iter(runs)
        clock = _SharedClock()

        async def ask_in_turn(client: Client) -> None:
            for request in itertools.chain.from_iterable(itertools.chain(unclaimed, runs)):
                started = clock.read(joining=1)
                reply = await self._ask(client, request)
                seconds = clock.read(joining=-1) - started
                deliver((request, dataclasses.replace(reply, seconds=seconds)))

        at_once = 1 if any(request.alone for request in requests) else self._entry.concurrency
        client = Client(self._entry)
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(min(at_once, len(requests))):
                    group.create_task(ask_in_turn(client))
        finally:
            await client.close()

    async def _ask(self, client: Client, request: ChatRequest) -> Reply:
        entry = self._entry
        try:
            completion = await self._complete(client, request, self._body(request))
            await self._refuse_if_cut(client, request, completion.prompt_tokens)
        except _TooLongError as error:
            return Reply(str(error), finish="too_long")
        thinks = request.think or entry.thinking == "always"
        if entry.thinking == "switch" and not thinks and completion.choices[0].message.thinking:
            raise JudgeError(
                f"{entry.name}: the model thought although thinking was turned off. If this "
                'server cannot turn it off, set thinking = "always" in its entry.'
            )
        return read_completion(completion, request, thinks=thinks)

    def _body(self, request: ChatRequest) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self._entry.model,
            "messages": [message._asdict() for message in request.messages],
            "max_tokens": request.max_tokens,
            "temperature": 0,
            "logprobs": True,
            "top_logprobs": 20 if request.answers else 2,
        }
        if self._entry.thinking in (None, "switch"):
            body["chat_template_kwargs"] = {"enable_thinking": request.think}
            body["reasoning_effort"] = "medium" if request.think else "none"
        return body

    async def _complete(
        self, client: Client, request: ChatRequest, body: dict[str, Any]
    ) -> Completion:
        """Send `body`, less the optional settings that this server turns out to refuse."""
        refused = self._refused[request.think]
        while True:
            sent = {name: value for name, value in body.items() if name not in refused}
            if "max_tokens" in refused:
                sent["max_completion_tokens"] = body["max_tokens"]
            try:
                return await client.complete(sent)
            except RefusedError as error:
                if _TOO_LONG.search(error.said):
                    raise self._too_long(request, "refused", error.said) from None
                named = (
                    names
                    for word, names in _OPTIONAL.items()
                    if word in error.said.lower() and names[0] in sent
                )
                if (names := next(named, None)) is None:
                    raise
                refused.update(names)

    async def _refuse_if_cut(self, client: Client, request: ChatRequest, tokens: int) -> None:
        """A cut shows in no field of a reply. But a cut prompt, made longer, counts no more."""
        text = " ".join(message.content for message in request.messages)
        size = len(encode(text))
        whole_size, whole_tokens = self._whole_prompt
        fits = size <= _SURELY_FITS_BYTES or (size <= whole_size and tokens <= whole_tokens)
        if not tokens or (fits and tokens >= len(text.split())):
            return
        most = 0
        with contextlib.suppress(_TooLongError):
            most = await self._count_padded(client, request, _LONG_PADDING)
        if most <= tokens:
            most = await self._count_padded(client, request, _PADDING)
        if (spare := most - tokens - 1) < 0:
            raise self._too_long(request, "silently cut", f"it read only {tokens:,} tokens")
        self._whole_prompt = max(self._whole_prompt, (size + spare, tokens + spare))

    async def _count_padded(self, client: Client, request: ChatRequest, padding: str) -> int:
        body = self._body(dataclasses.replace(request, max_tokens=min(request.max_tokens, 16)))
        # Ollama drops the oldest turns first, so that is where the padding goes.
        oldest = next(message for message in body["messages"] if message["role"] != "system")
        oldest["content"] = padding + oldest["content"]
        return (await self._complete(client, request, body)).prompt_tokens

    def _too_long(self, request: ChatRequest, verb: str, evidence: str) -> _TooLongError:
        size = sum(len(message.content) for message in request.messages)
        return _TooLongError(
            f"{self._entry.name}: the server {verb} a prompt of {size:,} characters: {evidence}. "
            "Give the server a longer context, shorten the text, or lower --judge-max-tokens if "
            "the server counts the reply too."
        )


class _SharedClock:
    """Runs slower the more requests are in flight, so that their times add up to wall time."""

    def __init__(self) -> None:
        self._in_flight = 0
        self._reading = 0.0
        self._last = 0.0

    def read(self, *, joining: int) -> float:
        now = time.perf_counter()
        if self._in_flight:
            self._reading += (now - self._last) / self._in_flight
        self._last = now
        self._in_flight += joining
        return self._reading


@contextlib.contextmanager
def _in_background(work: Coroutine[None, None, None]) -> Iterator[None]:
    """Run `work` in a thread. Leaving cancels it and does not wait, so Ctrl-C never hangs."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(asyncio.wait([task]))

    threading.Thread(target=run, name="pytest-judge server", daemon=True).start()
    try:
        yield
    finally:
        with contextlib.suppress(RuntimeError):  # the loop has closed: the work was done
            loop.call_soon_threadsafe(task.cancel)
