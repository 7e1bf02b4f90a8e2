"""The classifier engine. It loads nothing until a reply has to be computed."""

import functools
import hashlib
import json
from collections.abc import Sequence
from dataclasses import astuple
from importlib.metadata import version
from pathlib import Path

from pytest_judge.engines.interface import Replies
from pytest_judge.errors import JudgeError, unknown
from pytest_judge.models.classifier.manifest import read_manifest
from pytest_judge.models.entries import ClassifierEntry
from pytest_judge.records import JudgeInfo, PairRequest
lazy from pytest_judge.engines.classifier.pipeline import Pipeline

# Raise this when a change in this package alters a score, a signal or a hidden state.
REVISION = 3

# How far another batch, or half precision in place of full, moves a score: about three times
# the most that was seen with nli-base.
NOISE = 0.15


class ClassifierEngine:
    def __init__(self, entry: ClassifierEntry, folder: Path, workers: int = 1) -> None:
        self._entry = entry
        self._folder = folder
        self._workers = workers
        self._manifest = read_manifest(folder)
        self._passing = _passing_label(entry, self._manifest.labels)
        self._pipeline: Pipeline | None = None

    @functools.cached_property
    def info(self) -> JudgeInfo:
        entry, manifest = self._entry, self._manifest
        decisive = [manifest.source, self._passing, entry.template, entry.passage_tokens]
        return JudgeInfo(
            name=entry.name,
            engine=f"openvino {version('openvino')}, revision {REVISION}",
            fingerprint=hashlib.sha256(json.dumps(decisive).encode()).hexdigest(),
            parameters=entry.parameters or manifest.parameters,
            settings={
                "context": manifest.context,
                "passage_tokens": entry.passage_tokens,
                "device": entry.device,
                "precision": entry.precision,
            },
            chats=False,
            scores=True,
            noise=NOISE,
        )

    def key(self, request: PairRequest) -> str:
        info = self.info
        return json.dumps([info.fingerprint, info.engine, info.settings, astuple(request)])

    def stream(self, requests: Sequence[PairRequest]) -> Replies[PairRequest]:
        if requests:
            yield from self.load().stream(requests)

    def load(self) -> Pipeline:
        if self._pipeline is None:
            self._pipeline = Pipeline(
                self._entry, self._folder, self._manifest, self._passing, self._workers
            )
        return self._pipeline

    def close(self) -> None:
        self._pipeline = None


def _passing_label(entry: ClassifierEntry, labels: Sequence[str]) -> int:
    wanted = entry.pass_label
    for at, label in enumerate(labels):
        if wanted == at or (isinstance(wanted, str) and wanted.casefold() == label.casefold()):
            return at
    raise JudgeError(f"{entry.name}: {unknown('pass_label', str(wanted), labels)}")
