"""The batch settings. They move near-ties, so reports record them."""

lazy import joblib

from pytest_judge.models.catalog import ModelEntry

BATCH = 256
PARALLEL = 32


def threads(entry: ModelEntry, workers: int) -> int:
    """A worker's share of the physical cores that this process may use."""
    return max((entry.threads or int(joblib.cpu_count(only_physical_cores=True))) // workers, 1)
