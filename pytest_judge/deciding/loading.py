"""The models that run in this process. They do not outlive a fork, as their threads do not."""

import ctypes
import os
import weakref
from typing import Protocol, runtime_checkable

from pytest_judge.deciding.pins import Engines
from pytest_judge.errors import JudgeError

_ran_in: set[int] = set()  # this process, or the one that it was forked from
_loaded: weakref.WeakSet[object] = weakref.WeakSet()


@runtime_checkable
class _Local(Protocol):
    def load(self) -> object: ...


def load_models(engines: Engines) -> list[object]:
    """What is loaded. It stays the same for as long as nothing writes to the files in use."""
    local = [engine for engine in engines.values() if isinstance(engine, _Local)]
    if not local:
        return []
    if _ran_in - {os.getpid()}:
        raise JudgeError(
            "this process was forked from one that had run a model. Fork before the first "
            "check, or start processes with multiprocessing's spawn or forkserver."
        )
    _ran_in.add(os.getpid())
    models = [engine.load() for engine in local]
    _loaded.update(models)
    return models


def _never_free() -> None:
    """Freeing a model waits for its threads, even at exit, which no reference outlasts."""
    for model in _loaded:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(model))


if hasattr(os, "register_at_fork"):  # Windows cannot fork
    os.register_at_fork(after_in_child=_never_free)
