"""The llama.cpp engine. It loads nothing until a reply has to be computed."""

import contextlib
import functools
import json
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from pytest_judge.engines.interface import Replies
from pytest_judge.engines.llama.card import FileState, file_state, read_card
from pytest_judge.engines.llama.settings import BATCH, PARALLEL
from pytest_judge.engines.llama.template import ChatTemplate
from pytest_judge.errors import JudgeError
from pytest_judge.models.entries import LlamaEntry
from pytest_judge.records import ChatRequest, JudgeInfo
from pytest_judge.support.thinking import MARKERS, THINK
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
        self._loaded: tuple[Path, FileState] | None = None

    @functools.cached_property
    def info(self) -> JudgeInfo:
        entry, asked = self._entry, self._entry.precision
        return JudgeInfo(
            name=entry.name,
            engine=f"llama-cpp-python {version('llama-cpp-python')}, revision {REVISION}",
            fingerprint=self._card.sha256,
            thinking=entry.thinking or self._template.thinking,
            parameters=self._card.parameters,
            settings={
                "precision": asked if asked not in ("auto", None) else self._card.precision,
                "context": entry.context or self._card.context,
                "batch": BATCH,
                "sequences": entry.sequences or f"{PARALLEL}, or 1 if recurrent",
                "workers": self._workers,
                "n_gpu_layers": entry.n_gpu_layers,
                "flash_attention": entry.flash_attention,
            },
        )

    def key(self, request: ChatRequest) -> str:
        """The file's hash stands for its precision too."""
        prompt = self._template.render(request.messages, think=request.think)
        decoding = [request.max_tokens, self.info.settings["context"], request.answers]
        usual = [self._card.sha256, self.info.engine, prompt, decoding, request.alone]
        return json.dumps([*usual, *self._unusual])

    @functools.cached_property
    def _unusual(self) -> list[tuple[str, object]]:
        """What else changes a reply. Defaults are left out, so that older keys still hold."""
        spelled = " ".join([self._card.template, *self._card.special_tokens])
        others = [each.closing for each in MARKERS if each != THINK]
        settings = {
            "n_gpu_layers": self._entry.n_gpu_layers,
            "no_flash_attention": not self._entry.flash_attention,
            "markers": [each for each in others if each in spelled],
        }
        return [(name, value) for name, value in settings.items() if value]

    def stream(self, requests: Sequence[ChatRequest]) -> Replies[ChatRequest]:
        if requests:
            yield from self.load().stream(requests)

    def load(self) -> Session:
        if self._session and self._is_overwritten():
            self.close()
        if self._session is None:
            self._session = self._load_unchanged(self._path.resolve())
        return self._session

    def close(self) -> None:
        session, self._session = self._session, None
        if session:
            session.close()

    def _load_unchanged(self, path: Path) -> Session:
        """Keys and certificates name the file that was opened, which may be long ago."""
        state = file_state(path)
        if read_card(path) == self._card:
            session = Session(path, self._entry, self._card, self._template, self._workers)
            if file_state(path) == state:
                self._loaded = (path, state)
                return session
            session.close()
        raise JudgeError(
            f"{self._path} has changed since {self._entry.name} was opened. Put the old file "
            "back, or start again with the new one."
        )

    def _is_overwritten(self) -> bool:
        """The weights are mapped from their file. Replacing or deleting it leaves them whole."""
        with contextlib.suppress(JudgeError):
            if self._loaded:
                path, then = self._loaded
                return (now := file_state(path)).inode == then.inode and now != then
        return False
