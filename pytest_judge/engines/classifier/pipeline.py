"""A loaded classifier: requests become claims and passages, and those become replies."""

import functools
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from pytest_judge.engines.classifier.claims import CHATTER, Claim, claims, is_bare
from pytest_judge.engines.classifier.encoding import Encoder
from pytest_judge.engines.classifier.network import Network
from pytest_judge.engines.classifier.passages import Novelty, SourceText
from pytest_judge.engines.classifier.scoring import ClaimScore, combine, log_odds
from pytest_judge.engines.classifier.words import terms
from pytest_judge.engines.interface import Replies
from pytest_judge.models.classifier.manifest import TOKENIZER, Manifest, read_verified
from pytest_judge.models.classifier.runtime import Encoded
from pytest_judge.models.entries import ClassifierEntry
from pytest_judge.records import PairRequest, Reply
from pytest_judge.support.files import encode

# Enough inputs to sort into batches of like length, and few enough that replies keep coming.
_WAVE = 192
_SOURCES_KEPT = 16
_ILLEGIBLE = -8.0  # log-odds, as low as a flat contradiction

type _Input = tuple[str, str]  # a passage, and a statement


class _TooLongError(Exception):
    pass


class _Check(NamedTuple):
    claim: Claim
    passage: str
    row: Encoded
    novelty: Novelty
    is_legible: bool

    @property
    def input(self) -> _Input:
        return self.passage, self.claim.statement


@dataclass
class _Output:
    logits: Any
    hidden: Any
    seconds: float
    is_paid_for: bool = False


type _Plan = list[list[_Check]]  # for each direction


class Pipeline:
    def __init__(
        self, entry: ClassifierEntry, folder: Path, manifest: Manifest, passing: int, workers: int
    ) -> None:
        self._entry, self._context, self._passing = entry, manifest.context, passing
        labels = [label.casefold() for label in manifest.labels]
        self._against = labels.index("contradiction") if "contradiction" in labels else None
        self._encoder = Encoder(read_verified(folder, TOKENIZER, manifest).decode(), entry.template)
        self._frame = len(self._encoder.row("", "")[0])
        self._network = Network(entry, folder, manifest, workers)

    def stream(self, requests: Sequence[PairRequest]) -> Replies[PairRequest]:
        read = functools.lru_cache(_SOURCES_KEPT)(self._read)
        outputs: dict[_Input, _Output] = {}
        wave: dict[PairRequest, _Plan] = {}
        waiting: dict[_Input, Encoded] = {}
        # Sorted, so that a long source is split once.
        for request in sorted(requests, key=lambda request: request.reference):
            try:
                wave[request] = plan = self._plan(request, read)
            except _TooLongError as error:
                yield request, Reply(str(error), finish="too_long")
                continue
            waiting |= {c.input: c.row for each in plan for c in each if c.input not in outputs}
            if len(waiting) >= _WAVE:
                yield from self._finish(wave, waiting, outputs)
                wave, waiting = {}, {}
        yield from self._finish(wave, waiting, outputs)

    def _read(self, text: str) -> SourceText:
        # A sentence, the one before it and a claim must fit together.
        return SourceText(text, self._encoder.count, (self._context - self._frame) // 3)

    def _plan(self, request: PairRequest, read: Callable[[str], SourceText]) -> _Plan:
        reference, text, question = (
            encode(each).decode() for each in (request.reference, request.text, request.question)
        )
        directions = [(reference, text)] + [(text, reference)] * (request.relation == "same")
        known = terms(question) | CHATTER
        if is_bare(reference):  # it could support the answer, but never the question's words
            question = ""
        return [
            [self._check(claim, read(source), known) for claim in claims(claimed, question)]
            for source, claimed in directions
        ]

    def _check(self, claim: Claim, source: SourceText, known: frozenset[str]) -> _Check:
        size = self._encoder.count(claim.statement)
        # Sentences that are counted one by one can have a few more tokens together.
        room = (self._context - self._frame - size) * 9 // 10
        tokens = min(max(self._entry.passage_tokens, 2 * size), room)
        passage = source.passage(claim.statement, tokens)
        row = self._encoder.row(passage, claim.statement)
        if len(row[0]) > self._context:
            raise _TooLongError(
                f"a sentence of {size:,} tokens does not fit beside its evidence in the "
                f"{self._context:,} that {self._entry.name} reads. Split the one that starts "
                f"{claim.sentence[:40]!r}."
            )
        is_legible = all(span in passage for span in self._encoder.unknown(claim.statement))
        return _Check(claim, passage, row, source.novelty(claim.statement, known), is_legible)

    def _finish(
        self,
        wave: dict[PairRequest, _Plan],
        waiting: dict[_Input, Encoded],
        outputs: dict[_Input, _Output],
    ) -> Replies[PairRequest]:
        inputs, rows = list(waiting), list(waiting.values())
        started = time.perf_counter()
        results = list(self._network.run(rows))
        pace = (time.perf_counter() - started) / max(sum(len(ids) for ids, _ in rows), 1)
        for at, logits, hidden in results:
            outputs[inputs[at]] = _Output(logits, hidden, pace * len(rows[at][0]))
        for request, plan in wave.items():
            yield request, self._reply(plan, outputs)

    def _reply(self, plan: _Plan, outputs: dict[_Input, _Output]) -> Reply:
        reply = combine([[self._score(c, outputs[c.input]) for c in each] for each in plan])
        tokens, computed, seconds = 0, 0, 0.0
        for check in (check for each in plan for check in each):
            output = outputs[check.input]
            tokens += len(check.row[0])
            if not output.is_paid_for:
                output.is_paid_for = True
                computed += len(check.row[0])
                seconds += output.seconds
        return replace(reply, prompt_tokens=tokens, computed_tokens=computed, seconds=seconds)

    def _score(self, check: _Check, output: _Output) -> ClaimScore:
        support = log_odds(output.logits, self._passing)
        if not check.is_legible:  # to the model, any two unknown words are the same word
            support = min(support, _ILLEGIBLE)
        against = self._against
        return ClaimScore(
            sentence=check.claim.sentence,
            passage=check.passage,
            support=support,
            contradiction=-support if against is None else log_odds(output.logits, against),
            novelty=check.novelty,
            hidden=output.hidden,
        )
