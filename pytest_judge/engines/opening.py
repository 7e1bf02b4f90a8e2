"""From a model's entry to its engine. Each kind is imported only when it is used."""

from typing import Any

from pytest_judge.engines.interface import Engine
from pytest_judge.models.entries import (
    FunctionEntry,
    HubClassifier,
    HubEntry,
    LlamaEntry,
    ModelEntry,
    PathClassifier,
    PathEntry,
    ServerEntry,
)
from pytest_judge.records import JudgeInfo
lazy from pytest_judge.engines.classifier.engine import ClassifierEngine
lazy from pytest_judge.engines.function import FunctionEngine
lazy from pytest_judge.engines.llama.engine import LlamaEngine
lazy from pytest_judge.engines.llama.precision import model_file
lazy from pytest_judge.engines.server.engine import ServerEngine
lazy from pytest_judge.models.classifier.fetch import fetch_classifier


def open_engine(entry: ModelEntry, workers: int = 1) -> Engine[Any]:
    """Fetch and check what the entry names. Weights are loaded by the first request."""
    match entry:
        case FunctionEntry():
            return FunctionEngine(entry)
        case ServerEntry():
            return ServerEngine(entry)
        case HubEntry() | PathEntry():
            return LlamaEngine(entry, model_file(entry), workers)
        case HubClassifier() | PathClassifier():
            return ClassifierEngine(entry, fetch_classifier(entry), workers)


def as_opened(entry: ModelEntry, info: JudgeInfo) -> ModelEntry:
    """An entry that opens the same weights on every machine, since it leaves nothing to `auto`."""
    if not isinstance(entry, LlamaEntry):
        return entry
    found = info.settings["precision"]
    return entry.model_copy(update={"precision": found if found in ("q8_0", "bf16") else None})
