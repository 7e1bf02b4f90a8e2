"""A certified judge, put to use. It needs no pytest, and stores nothing that it sees."""

import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self
lazy import asyncio

from pytest_judge.deciding.batches import Batcher
from pytest_judge.deciding.certificate import Certificate, read_certificate
from pytest_judge.deciding.decisions import Decision, decide
from pytest_judge.deciding.design import Member
from pytest_judge.deciding.loading import load_models
from pytest_judge.deciding.opinions import Opinion, answer, opinion_of
from pytest_judge.deciding.pins import Engines, open_certified, replay_probes
from pytest_judge.errors import JudgeError
from pytest_judge.records import UNSURE, Item
from pytest_judge.support.texts import join_passages

__all__ = ["Checker", "Decision"]

type Reference = str | Sequence[str]  # one text, or several passages
type PairLike = tuple[Reference, str] | tuple[Reference, str, str | None] | Mapping[str, Any]
type _Path = str | os.PathLike[str]


class Checker:
    """Safe to share between threads: calls that overlap are decided in one batch."""

    def __init__(self, certificate: Certificate, engines: Engines) -> None:
        self.certificate = certificate
        self._engines = engines
        self._is_probed = False
        self._loaded: list[object] = []
        self._batcher = Batcher(self._prepare, self._decide, self._release)

    @classmethod
    def load(cls, path: _Path, *, models: Mapping[str, _Path] | None = None) -> Self:
        """Read a checker.json. `models` maps a model's name to its file, or to its URL."""
        certificate = read_certificate(Path(path))
        places = {name: os.fspath(place) for name, place in (models or {}).items()}
        return cls(certificate, open_certified(certificate, Path(path), places))

    def warm_up(self) -> None:
        """Load the models and replay the probes now, as the first check would."""
        self._is_probed = False
        self._batcher.call([])

    @property
    def busy_seconds(self) -> float:
        """How long the batch in progress has run, or 0. A judge that hangs shows only here."""
        return self._batcher.busy_seconds

    def check(
        self,
        reference: Reference,
        text: str,
        question: str | None = None,
        *,
        timeout: float | None = None,
    ) -> Decision:
        """UNSURE if there is no decision within `timeout` seconds."""
        return self.check_many([(reference, text, question)], timeout=timeout)[0]

    def check_many(
        self, pairs: Iterable[PairLike], *, timeout: float | None = None
    ) -> list[Decision]:
        """Check pairs together, each a tuple or a mapping of `check`'s arguments, in order."""
        items = [self._item(pair) for pair in pairs]
        decisions = self._batcher.call(items, _checked(timeout))
        return _timed_out(items, timeout) if decisions is None else list(decisions)

    async def acheck(
        self,
        reference: Reference,
        text: str,
        question: str | None = None,
        *,
        timeout: float | None = None,
    ) -> Decision:
        return (await self.acheck_many([(reference, text, question)], timeout=timeout))[0]

    async def acheck_many(
        self, pairs: Iterable[PairLike], *, timeout: float | None = None
    ) -> list[Decision]:
        items, seconds = [self._item(pair) for pair in pairs], _checked(timeout)
        decided = asyncio.wrap_future(self._batcher.submit(items))
        try:
            await asyncio.wait([decided], timeout=seconds)
        finally:
            decided.cancel()
        return _timed_out(items, timeout) if decided.cancelled() else list(decided.result())

    def assert_supported(
        self, reference: Reference, text: str, question: str | None = None
    ) -> None:
        """Raise an AssertionError that explains itself, unless the verdict is PASS."""
        __tracebackhide__ = True
        if decision := self.check(reference, text, question):
            return
        parts = {"reference": reference, "text": text}
        if weakest := decision.weakest:
            parts |= {"weakest": weakest.sentence, "nearest": weakest.passage}
        raise AssertionError(
            f"the checker says {decision.verdict}: {decision.reason}\n"
            + "".join(f"  {name + ':':<10} {part!r}\n" for name, part in parts.items())
            + f"  checker:   {self.certificate.design.name}, at {self.certificate.promise}"
        )

    def assert_same(self, reference: Reference, text: str) -> None:
        """As `assert_supported`, for a checker whose PASS also means that nothing is left out."""
        __tracebackhide__ = True
        if self.certificate.design.relation != "same":
            raise JudgeError(
                "this checker passes a text that leaves facts out. Call assert_supported, or "
                "certify one with --judge-relation same."
            )
        self.assert_supported(reference, text)

    def close(self) -> None:
        """Free the models, once the calls that were already made have their answers."""
        self._batcher.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Checker {self.certificate.design.name}>"

    def _item(self, pair: Any) -> Item:
        reference: Any
        text: Any
        question: Any
        match pair:
            case {"reference": reference, "text": text, **others}:
                question = others.get("question")
            case (reference, text):
                question = None
            case (reference, text, question):
                pass
            case _:
                raise TypeError(
                    "give each pair as (reference, text), (reference, text, question), or a "
                    f"mapping with those keys, and not as {pair!r:.80}"
                )
        passages = reference if isinstance(reference, list | tuple) else [reference]
        if not all(isinstance(part, str) for part in (*passages, text, question or "")):
            raise TypeError("the text and the question must be str, and so must each passage")
        relation = self.certificate.design.relation
        # The label is unknown here. It shapes no question, and no decision reads it.
        return Item(
            0, join_passages(passages), text, "pass", relation=relation, question=question or ""
        )

    def _prepare(self) -> None:
        self._loaded = load_models(self._engines)
        if not self._is_probed:
            replay_probes(self.certificate, self._engines)
            self._is_probed = True

    def _decide(self, items: Sequence[Item]) -> list[Decision]:
        decisions = decide(self.certificate.design, items, self._ask)
        if load_models(self._engines) != self._loaded:
            raise JudgeError("a model's file was written to during the check. Check again.")
        return decisions

    def _release(self) -> None:
        self._loaded = []
        for engine in self._engines.values():
            engine.close()

    def _ask(self, member: Member, items: Sequence[Item]) -> list[Opinion]:
        return [opinion_of(*each) for each in answer(self._engines[member.model], member, items)]


def _checked(timeout: float | None) -> float | None:
    if timeout is not None and not timeout >= 0:
        raise ValueError(f"the timeout must be 0 seconds or more, or None, and not {timeout!r}")
    return None if timeout is None or timeout >= threading.TIMEOUT_MAX else timeout


def _timed_out(items: Sequence[Item], timeout: float | None) -> list[Decision]:
    return [Decision(UNSURE, None, None, f"it timed out after {timeout:g} s")] * len(items)
