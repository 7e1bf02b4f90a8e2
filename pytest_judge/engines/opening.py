"""From a model's entry to its engine. Each kind is imported only when it is used."""

from typing import Any

from pytest_judge.engines.interface import Engine
from pytest_judge.models.entries import (
    FunctionEntry,
    HubClassifier,
    HubEntry,
    ModelEntry,
    PathClassifier,
    PathEntry,
    ServerEntry,
)
lazy from pytest_judge.engines.classifier.engine import ClassifierEngine
lazy from pytest_judge.engines.function import FunctionEngine
lazy from pytest_judge.engines.llama.engine import LlamaEngine
lazy from pytest_judge.engines.server.engine import ServerEngine
lazy from pytest_judge.models.classifier.fetch import fetch_classifier
lazy from pytest_judge.models.fetch import fetch_gguf


def open_engine(entry: ModelEntry, workers: int = 1) -> Engine[Any]:
    """Fetch and check what the entry names. Weights are loaded by the first request."""
    match entry:
        case FunctionEntry():
            return FunctionEngine(entry)
        case ServerEntry():
            return ServerEngine(entry)
        case HubEntry() | PathEntry():
            return LlamaEngine(entry, fetch_gguf(entry), workers)
        case HubClassifier() | PathClassifier():
            return ClassifierEngine(entry, fetch_classifier(entry), workers)
