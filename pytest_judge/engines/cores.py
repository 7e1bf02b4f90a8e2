"""How many threads a local model gets, and how they wait."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

lazy import psutil

_SPIN = "GOMP_SPINCOUNT"


def thread_count(wanted: int | None, workers: int) -> int:
    """A worker's share of those wanted, or else of the physical cores that this process may use."""
    usable = os.process_cpu_count() or 1
    return max((wanted or min(psutil.cpu_count(logical=False) or usable, usable)) // workers, 1)


@contextmanager
def short_spin() -> Iterator[None]:
    """If OpenMP loads in here, a waiting thread soon gives up its core, which a peer may need."""
    is_ours = os.environ.keys().isdisjoint([_SPIN, "OMP_WAIT_POLICY"])
    if is_ours:
        os.environ[_SPIN] = "2000"
    try:
        yield
    finally:
        if is_ours:
            del os.environ[_SPIN]
