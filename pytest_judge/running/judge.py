"""A judge: an engine behind the store, asked in batches but answering one question at a time."""

import functools
import hashlib
from collections.abc import Generator, Iterable, Sequence
from dataclasses import replace

from pytest_judge.engines.interface import Engine
from pytest_judge.engines.opening import open_engine
from pytest_judge.errors import JudgeError, PromptTooLongError
from pytest_judge.models.catalog import ModelEntry
from pytest_judge.questions.framings import complete_prompt, pose
from pytest_judge.questions.grading import grade_reply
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
        self._store = store
        self._fresh = fresh
        self._workers = workers
        self._say = say
        self._engine: Engine | None = None
        self._keys: dict[Request, str] = {}
        self._reusable: set[str] = set()
        self._replies: dict[str, Reply] = {}
        self._stored: set[str] = set()
        self._expected: list[Question] = []
        self._stream: Generator[bool] | None = None

    def __repr__(self) -> str:
        return f"<Judge {self.name}>"

    def open(self) -> Engine:
        """Fetch the model and check it, the first time."""
        self._engine = self._engine or open_engine(self.entry, self._workers)
        return self._engine

    @property
    def info(self) -> JudgeInfo:
        return self.open().info

    def ask(self, question: Question) -> Result:
        """Answer and grade a question, such as the one that `judge_item` gives."""
        key = self._answer(question)
        result = grade_reply(question, self._replies[key], self.name)
        return replace(result, request=key[:16], stored=key in self._stored)

    def ask_pair(self, reference: str, text: str, label: Label = "pass") -> Result:
        """Ask for a verdict on a pair of your own, whose right verdict is `label`."""
        item = Item(0, reference, text, label, source="labelled")
        prompt = complete_prompt("verdict", Prompt())
        question = pose("verdict", prompt, item, Turn("", 0), Plan.max_tokens)
        return self.ask(replace(question, task="ask_pair"))

    def ask_all(self, questions: Sequence[Question]) -> list[Result]:
        self.expect(questions)
        return [self.ask(question) for question in questions]

    def expect(self, questions: Iterable[Question]) -> None:
        """Name questions that will be asked, so that they are computed together."""
        self._expected += (question for question in questions if not question.request.alone)

    def takes(self, question: Question) -> bool:
        """A function sees only the pair, so most ways of asking mean nothing to it."""
        if self.entry.kind != "function":
            return True
        return question.framing == "verdict" or (question.framing == "scored" and self._scores)

    def thinking_modes(self, wanted: Sequence[bool]) -> Sequence[bool]:
        """Those wanted, or else the only one that it has."""
        thinking = self.entry.thinking or self.info.thinking
        return wanted if thinking == "switch" else (thinking == "always",)

    def close(self) -> None:
        """Free the model. The replies so far are kept."""
        stream, self._stream = self._stream, None
        if stream:
            stream.close()
        if self._engine:
            self._engine.close()

    @functools.cached_property
    def _scores(self) -> bool:
        return bool(self.ask_pair("It is Monday.", "It is Monday.").probabilities)

    def _answer(self, question: Question) -> str:
        key = self._key(question.request)
        while not self._is_known(key):
            # An exception ends a stream, and the next one takes up what that left unanswered.
            if not (self._stream and next(self._stream, False)):
                self._expected = self._unanswered(self._expected)
                others = [] if question.request.alone else self._expected
                self._stream = self._compute(self._unanswered([question, *others]))
        return key

    def _unanswered(self, questions: Sequence[Question]) -> list[Question]:
        distinct = {self._key(question.request): question for question in questions}
        return [question for key, question in distinct.items() if not self._is_known(key)]

    def _compute(self, questions: Sequence[Question]) -> Generator[bool]:
        asked = {question.request: question for question in questions}
        progress = Progress(self._say)
        try:
            for done, (request, reply) in enumerate(self.open().stream(list(asked)), 1):
                key = self._key(request)
                self._replies[key] = reply
                if key in self._reusable:
                    self._store.put(key, reply)
                progress.update(
                    f"{self.name}: {done} of {len(asked)} replies", done, len(asked) - done
                )
                yield True
        except PromptTooLongError as error:
            culprit = asked[error.request]
            raise JudgeError(f"{culprit.task}, item {culprit.number}: {error}") from error

    def _is_known(self, key: str) -> bool:
        may_be_stored = key not in self._replies and key in self._reusable and not self._fresh
        if may_be_stored and (reply := self._store.get(key)):
            self._replies[key] = reply
            self._stored.add(key)
        return key in self._replies

    def _key(self, request: Request) -> str:
        if request not in self._keys:
            lasting = self.open().key(request)
            self._keys[request] = key = hashlib.sha256(encode(lasting or repr(request))).hexdigest()
            if lasting:
                self._reusable.add(key)
        return self._keys[request]
