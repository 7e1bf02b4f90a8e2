"""--judge-list: the models and the tasks."""

from collections.abc import Iterator

import pytest

from pytest_judge.models.catalog import load_catalog
from pytest_judge.models.entries import (
    FunctionEntry,
    HubClassifier,
    HubEntry,
    ModelEntry,
    PathClassifier,
    PathEntry,
    ServerEntry,
)
from pytest_judge.plugin.console import as_usage_error
from pytest_judge.plugin.locations import project_root
from pytest_judge.questions.tasks import builtin_task_files, load_task


def show_listing(config: pytest.Config) -> int:
    with as_usage_error():
        print("\n".join(_lines(config)))
    return pytest.ExitCode.OK


def _lines(config: pytest.Config) -> Iterator[str]:
    entries = load_catalog(project_root(config)).values()
    width = max(len(entry.name) for entry in entries)
    yield f"{'models':{width + 2}}  {'size':>6}  thinking  {'from':11}  licence"
    for entry in entries:
        size = f"{entry.parameters / 1e9:.2f}B" if entry.parameters else ""
        thinking = getattr(entry, "thinking", None) or ""
        columns = f"{entry.name:{width}}  {size:>6}  {thinking:8}  {_origin(entry):11}"
        yield f"  {columns}  {entry.licence}".rstrip()
    yield "\ntasks"
    for name, path in builtin_task_files().items():
        yield f"  {name:14} {load_task(path).description}"


def _origin(entry: ModelEntry) -> str:
    match entry:
        case HubEntry():
            return "GGUF" if entry.file else "safetensors"
        case PathEntry():
            return "path"
        case HubClassifier() | PathClassifier():
            return "classifier"
        case ServerEntry():
            return "server"
        case FunctionEntry():
            return "function"
