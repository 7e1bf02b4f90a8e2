"""The llama.cpp engine. It loads nothing until a reply has to be computed."""

import functools
import json
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from pytest_judge.engines.interface import Replies
from pytest_judge.engines.llama.card import read_card
from pytest_judge.engines.llama.settings import BATCH, PARALLEL
from pytest_judge.engines.llama.template import ChatTemplate
from pytest_judge.models.entries import LlamaEntry
from pytest_judge.records import ChatRequest, JudgeInfo
lazy from pytest_judge.engines.llama.session import Session

# Raise this when a change here alters what a reply records, so that stored ones are not reused.
REVISION = 1


class LlamaEngine:
    def __init__(self, entry: LlamaEntry, path: Path, workers: int = 1) -> None:
        self._entry = entry
        self._path = path
        self._workers = workers
        self._card = card = read_card(path)
        self._template = ChatTemplate(
            entry.name, card.template, card.bos, card.eos, card.special_tokens
        )
        self._session: Session | None = None

    @functools.cached_property
    def info(self) -> JudgeInfo:
        entry = self._entry
        return JudgeInfo(
            name=entry.name,
            engine=f"llama-cpp-python {version('llama-cpp-python')}, revision {REVISION}",
            fingerprint=self._card.sha256,
            thinking=entry.thinking or self._template.thinking,
            parameters=self._card.parameters,
            settings={
                "context": entry.context or self._card.context,
                "batch": BATCH,
                "sequences": entry.sequences or f"{PARALLEL}, or 1 if recurrent",
                "workers": self._workers,
                "n_gpu_layers": entry.n_gpu_layers,
                "flash_attention": entry.flash_attention,
            },
        )

    def key(self, request: ChatRequest) -> str:
        prompt = self._template.render(request.messages, think=request.think)
        decoding = [request.max_tokens, self.info.settings["context"], request.answers]
        return json.dumps([self._card.sha256, self.info.engine, prompt, decoding, request.alone])

    def stream(self, requests: Sequence[ChatRequest]) -> Replies[ChatRequest]:
        if requests:
            yield from self.load().stream(requests)

    def load(self) -> Session:
        if self._session is None:
            self._session = Session(
                self._path, self._entry, self._card, self._template, self._workers
            )
        return self._session

    def close(self) -> None:
        session, self._session = self._session, None
        if session:
            session.close()
