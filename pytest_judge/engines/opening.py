"""From a model's entry to its engine. Each kind is imported only when it is used."""

from pytest_judge.engines.interface import Engine
from pytest_judge.models.catalog import ModelEntry
lazy from pytest_judge.engines.function import FunctionEngine
lazy from pytest_judge.engines.llama.engine import LlamaEngine
lazy from pytest_judge.engines.server.engine import ServerEngine
lazy from pytest_judge.models.fetch import fetch_gguf


def open_engine(entry: ModelEntry, workers: int = 1) -> Engine:
    """Fetch and check what the entry names. Weights are loaded by the first request."""
    if entry.kind == "function":
        return FunctionEngine(entry)
    if entry.kind == "server":
        return ServerEngine(entry)
    return LlamaEngine(entry, fetch_gguf(entry), workers)
