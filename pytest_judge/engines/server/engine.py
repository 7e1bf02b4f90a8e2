"""A judge behind any OpenAI-compatible server."""

import asyncio
import dataclasses
import itertools
import json
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import wait

from pytest_judge.engines.background import Background
from pytest_judge.engines.interface import Replies
from pytest_judge.engines.server.asking import ServerAsker
from pytest_judge.engines.server.client import Client
from pytest_judge.errors import JudgeError
from pytest_judge.models.entries import ServerEntry
from pytest_judge.records import ChatRequest, JudgeInfo, Reply
from pytest_judge.support.counting import grouped

ENGINE = "server 2"  # raise the number when a change alters what is sent or how it is read
# Woken by each reply, the caller would pass the GIL to and fro with the loop, which slows both.
_GATHERING_SECONDS = 0.5

type _Deliver = Callable[[tuple[ChatRequest, Reply]], None]


class ServerEngine:
    def __init__(self, entry: ServerEntry) -> None:
        self._entry = entry
        self._asker = ServerAsker(entry)
        self._background: Background | None = None

    @property
    def info(self) -> JudgeInfo:
        entry = self._entry
        settings = {
            "url": entry.url,
            "model": entry.model,
            "concurrency": entry.concurrency,
            "refused": self._asker.refused,
            "top_logprobs": self._asker.candidates,
        }
        thinking = entry.thinking or "none"
        return JudgeInfo(entry.name, ENGINE, entry.revision, thinking, entry.parameters, settings)

    def key(self, request: ChatRequest) -> str | None:
        entry = self._entry
        if entry.revision is None:
            return None
        asked = [self._asker.body(request), request.think, request.answers, request.alone]
        return json.dumps([ENGINE, entry.url, entry.revision, entry.thinking, *asked])

    def stream(self, requests: Sequence[ChatRequest]) -> Replies[ChatRequest]:
        if not requests:
            return
        background = self._connect()
        answered: deque[tuple[ChatRequest, Reply]] = deque()
        work = background.start(self._ask_all(self._client, requests, answered.append))
        try:
            while not work.done() or answered:
                wait([work], _GATHERING_SECONDS)
                yield from [answered.popleft() for _ in range(len(answered))]
            if work.cancelled():
                raise JudgeError(f"{self._entry.name} was closed while it was being asked.")
            if error := work.exception():
                raise error.exceptions[0] if isinstance(error, ExceptionGroup) else error
        finally:
            if not background.is_inherited:
                work.cancel()

    def close(self) -> None:
        background, self._background = self._background, None
        if background:
            background.close()

    def _connect(self) -> Background:
        if self._background is None or self._background.is_inherited:
            self.close()
            self._client = Client(self._entry)
            self._background = Background(self, self._client.close)
        return self._background

    async def _ask_all(
        self, client: Client, requests: Sequence[ChatRequest], deliver: _Deliver
    ) -> None:
        # The questions on one reference go one after another, so that each finds the last one's
        # prefix in the server's cache. A lane that finds none unclaimed helps with the others'.
        related = grouped(requests, lambda request: request.reference or request).values()
        runs = [iter(sorted(own, key=lambda request: request.messages)) for own in related]
        unclaimed = iter(runs)
        clock = _SharedClock()

        async def ask_in_turn() -> None:
            for request in itertools.chain.from_iterable(itertools.chain(unclaimed, runs)):
                started = clock.read(joining=1)
                reply = await self._asker.ask(client, request)
                seconds = clock.read(joining=-1) - started
                deliver((request, dataclasses.replace(reply, seconds=seconds)))

        at_once = 1 if any(request.alone for request in requests) else self._entry.concurrency
        async with asyncio.TaskGroup() as group:
            for _ in range(min(at_once, len(requests))):
                group.create_task(ask_in_turn())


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
