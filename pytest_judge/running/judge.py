"""A judge: an engine behind the store, asked in batches but answering one question at a time."""

import hashlib
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from pytest_judge.engines.interface import Engine
from pytest_judge.engines.opening import open_engine
from pytest_judge.errors import reporting_crashes
from pytest_judge.models.entries import ModelEntry
from pytest_judge.questions.framings import FRAMINGS, complete_prompt, pose
from pytest_judge.questions.grading import grade_reply, request_for
from pytest_judge.questions.orders import Turn
from pytest_judge.questions.plans import Plan
from pytest_judge.questions.prompts import Prompt
from pytest_judge.records import Item, JudgeInfo, Label, Question, Reply, Request, Result
from pytest_judge.running.progress import Progress, Say, say_nothing
from pytest_judge.running.store import Store
from pytest_judge.support.files import encode


class Judge:
    """What the `judge_model` fixture gives."""

    def __init__(
        self,
        entry: ModelEntry,
        store: Store,
        *,
        fresh: bool = False,
        workers: int = 1,
        say: Say = say_nothing,
    ) -> None:
        self.entry = entry
        self.name = entry.name
        # Enough to collect a language model's tests without fetching it.
        self._declared_thinking = getattr(entry, "thinking", None)
        self._store = store
        self._fresh = fresh
        self._workers = workers
        self._say = say
        self._engine: Engine[Any] | None = None
        self._scores: bool | None = None
        self._keys: dict[Request, str] = {}
        self._reusable: set[str] = set()
        self._replies: dict[str, Reply] = {}
        self._stored: set[str] = set()
        self._expected: list[Question] = []
        self._stream: Generator[bool] | None = None

    def __repr__(self) -> str:
        return f"<Judge {self.name}>"

    def open(self) -> Engine[Any]:
        """Fetch the model and check it, the first time."""
        if self._engine is None:
            with reporting_crashes(self.name):
                self._engine = open_engine(self.entry, self._workers)
        return self._engine

    @property
    def info(self) -> JudgeInfo:
        info = self.open().info
        return info if self._scores is None else replace(info, scores=self._scores)

    def ask(self, question: Question) -> Result:
        """Answer and grade a question, such as the one that `judge_item` gives."""
        result = grade_reply(question, self.reply(question), self.open().info)
        key = self._key(question)
        return replace(result, request=key[:16], stored=key in self._stored)

    def reply(self, question: Question) -> Reply:
        with reporting_crashes(self.name):
            key = self._key(question)
            while not self._is_known(key):
                # An exception ends a stream, and the next one takes up what that left unanswered.
                if not (self._stream and next(self._stream, False)):
                    self._expected = self._unanswered(self._expected)
                    others = [] if question.request.alone else self._expected
                    self._stream = self._compute(self._unanswered([question, *others]))
        return self._replies[key]

    def ask_pair(self, reference: str, text: str, label: Label = "pass") -> Result:
        """Ask for a verdict on a pair of your own, whose right verdict is `label`."""
        item = Item(0, reference, text, label, source="labelled")
        prompt = complete_prompt("verdict", Prompt())
        question = pose("verdict", prompt, item, Turn("", 0), Plan.max_tokens)
        return self.ask(replace(question, task="ask_pair"))

    def expect(self, questions: Iterable[Question]) -> None:
        """Name questions that will be asked, so that they are computed together."""
        self._expected += (question for question in questions if not question.request.alone)

    @contextmanager
    def expecting(self, questions: Iterable[Question]) -> Iterator[None]:
        """As `expect`, but what an error leaves unanswered does not join later batches."""
        self.expect(questions)
        try:
            yield
        finally:
            self._expected = []

    @property
    def chats(self) -> bool:
        return bool(self._declared_thinking) or self.open().info.chats

    def takes(self, question: Question) -> bool:
        """To a judge that sees only the pair, most ways of asking mean nothing."""
        if self.chats:
            return True
        framing = FRAMINGS.get(question.framing)
        if not (framing and framing.takes_pairs):
            return False
        if framing.by_odds and self.info.scores is None:
            self._scores = self.reply(question).score is not None
        return not framing.by_odds or bool(self.info.scores)

    def thinking_modes(self, wanted: Sequence[bool]) -> Sequence[bool]:
        """Those wanted, or else the only one that it has."""
        thinking = self._declared_thinking or self.open().info.thinking
        return wanted if thinking == "switch" else (thinking == "always",)

    def close(self) -> None:
        """Free the model. The replies so far are kept."""
        stream, self._stream = self._stream, None
        if stream:
            stream.close()
        if self._engine:
            self._engine.close()

    def _unanswered(self, questions: Sequence[Question]) -> list[Question]:
        distinct = {self._key(question): question for question in questions}
        return [question for key, question in distinct.items() if not self._is_known(key)]

    def _compute(self, questions: Sequence[Question]) -> Generator[bool]:
        engine = self.open()
        keys = {request_for(question, engine.info): self._key(question) for question in questions}
        progress = Progress(self._say)
        for done, (request, reply) in enumerate(engine.stream(list(keys)), 1):
            self._replies[keys[request]] = reply
            # A server may be given a longer context at any time.
            if keys[request] in self._reusable and reply.finish != "too_long":
                self._store.put(keys[request], reply)
            progress.update(f"{self.name}: {done} of {len(keys)} replies", done, len(keys) - done)
            yield True

    def _is_known(self, key: str) -> bool:
        may_be_stored = key not in self._replies and key in self._reusable and not self._fresh
        if may_be_stored and (reply := self._store.get(key)):
            self._replies[key] = reply
            self._stored.add(key)
        return key in self._replies

    def _key(self, question: Question) -> str:
        request = request_for(question, self.open().info)
        if request not in self._keys:
            lasting = self.open().key(request)
            self._keys[request] = key = hashlib.sha256(encode(lasting or repr(request))).hexdigest()
            if lasting:
                self._reusable.add(key)
        return self._keys[request]
