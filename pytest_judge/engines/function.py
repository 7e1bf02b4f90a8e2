"""A Python function as a judge: `f(reference, text)`, or `f(references, texts)` for a batch."""

import asyncio
import inspect
import itertools
import numbers
import time
from collections.abc import Awaitable, Sequence
from dataclasses import replace
from typing import Any

from pytest_judge.engines.background import Background
from pytest_judge.engines.interface import Replies
from pytest_judge.errors import JudgeError
from pytest_judge.graders.scores import log_odds
from pytest_judge.models.entries import FunctionEntry
from pytest_judge.records import FAIL, PASS, JudgeInfo, PairRequest, Reply
from pytest_judge.support.counting import grouped
from pytest_judge.support.fingerprints import fingerprint
from pytest_judge.support.functions import load_function, parameter_names

BATCH = 64  # pairs in one call of a function that takes a batch
AWAITED_TOGETHER = 8


class FunctionEngine:
    def __init__(self, entry: FunctionEntry) -> None:
        self._name = entry.function
        self._function = load_function(entry.function)
        self._names = parameter_names(self._function)
        self._takes_batches = self._names[:2] == ("references", "texts")
        self._background: Background | None = None
        self.info = JudgeInfo(
            entry.name,
            "function",
            fingerprint(entry.function),
            parameters=entry.parameters,
            chats=False,
            scores=None,
            noise=0.0,
        )

    def key(self, request: PairRequest) -> None:
        """What a function calls can change at any time, so its replies are never reused."""

    def stream(self, requests: Sequence[PairRequest]) -> Replies[PairRequest]:
        at_once = AWAITED_TOGETHER if inspect.iscoroutinefunction(self._function) else 1
        for alike in grouped(requests, lambda request: request.relation).values():
            for batch in itertools.batched(
                alike, BATCH if self._takes_batches else at_once, strict=False
            ):
                began = time.perf_counter()
                returned = self._call(batch)
                seconds = (time.perf_counter() - began) / len(batch)
                for request, value in zip(batch, returned, strict=True):
                    yield request, replace(self._reply(value), seconds=seconds)

    def close(self) -> None:
        background, self._background = self._background, None
        if background:
            background.close()

    def _call(self, batch: Sequence[PairRequest]) -> list[object]:
        try:
            if not self._takes_batches:
                return self._awaited([self._one(request) for request in batch])
            values = list(self._awaited([self._many(batch)])[0])
        except (Exception, SystemExit) as error:
            raise JudgeError(
                f"the judge {self._name} raised {type(error).__name__}: {error}. The "
                f"{'first ' * (len(batch) > 1)}text was {batch[0].text[:200]!r}."
            ) from error
        if len(values) != len(batch):
            raise JudgeError(
                f"the judge {self._name} returned {len(values)} answers for {len(batch)} pairs. "
                "Return one for each, in order."
            )
        return values

    def _one(self, request: PairRequest) -> object:
        more = self._named(question=request.question, relation=request.relation)
        return self._function(request.reference, request.text, **more)

    def _many(self, batch: Sequence[PairRequest]) -> object:
        more = self._named(questions=[each.question for each in batch], relation=batch[0].relation)
        return self._function([r.reference for r in batch], [r.text for r in batch], **more)

    def _named(self, **offered: object) -> dict[str, object]:
        return {name: value for name, value in offered.items() if name in self._names[2:]}

    def _awaited(self, returned: list[Any]) -> list[Any]:
        if not inspect.isawaitable(returned[0]):
            return returned
        if self._background is None or self._background.is_inherited:
            self.close()
            self._background = Background(self)
        values = self._background.start(_together(returned)).result()
        for error in (each for each in values if isinstance(each, BaseException)):
            raise error
        return values

    def _reply(self, returned: Any) -> Reply:
        match returned:
            case (value, str() as reason):
                pass
            case value:
                reason = ""
        # NumPy's scalars, which classifiers return, are not Python's.
        plain = value.item() if getattr(value, "shape", None) == () else value
        if isinstance(plain, str) and plain not in (PASS, FAIL):
            return Reply(plain)
        if isinstance(plain, str | bool):
            return Reply(reason, stated="pass" if plain in (PASS, True) else "fail")
        if isinstance(plain, numbers.Real) and 0 <= (probability := float(plain)) <= 1:
            return Reply(reason, score=log_odds(probability, 1 - probability))
        raise JudgeError(
            f'the judge {self._name} returned {returned!r:.200}. Return a bool, "PASS" or "FAIL", '
            "or a probability of PASS from 0 to 1, alone or in a pair with a reason."
        )


async def _together(awaitables: Sequence[Awaitable[object]]) -> list[object]:
    # All end here, or those beside a failure would go on during the next call.
    return await asyncio.gather(*map(_without_exit, awaitables), return_exceptions=True)


async def _without_exit(awaitable: Awaitable[object]) -> object:
    """A SystemExit that left a task would stop the loop."""
    try:
        return await awaitable
    except SystemExit as error:
        return error
