"""How many threads a local model gets."""

import os

lazy import psutil


def thread_count(wanted: int | None, workers: int) -> int:
    """A worker's share of those wanted, or else of the physical cores that this process may use."""
    usable = os.process_cpu_count() or 1
    return max((wanted or min(psutil.cpu_count(logical=False) or usable, usable)) // workers, 1)
