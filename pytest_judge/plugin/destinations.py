"""Where a measurement's files go, so that it destroys no better ones."""

import json
from collections.abc import Mapping
from pathlib import Path

from pytest_judge.plugin.settings import Settings
from pytest_judge.reports.folder import publish

_PARTIAL, _COMPARED = "partial", "compared"
_RESULTS = "results.jsonl"


def publish_run(settings: Settings, files: Mapping[str, str], *, is_partial: bool) -> Path:
    """Into the report folder, or into one inside it if its results must stay. Returns which."""
    folder = settings.report
    is_baseline = _holds_baseline(folder, settings)
    if is_partial and (folder / _RESULTS).exists() and (is_baseline or not _is_partial(folder)):
        folder /= _PARTIAL
    elif is_baseline and not settings.accept:
        folder /= _COMPARED
    publish(folder, files)
    for older in (settings.report / _PARTIAL, settings.report / _COMPARED):
        is_stale = older != folder and not _holds_baseline(older, settings)
        if is_stale and (older / ".pytest-judge").exists():
            publish(older, {})
    return folder


def _holds_baseline(folder: Path, settings: Settings) -> bool:
    baseline = settings.baseline
    return baseline is not None and baseline.resolve() == (folder / _RESULTS).resolve()


def _is_partial(folder: Path) -> bool:
    try:
        return json.loads((folder / "summary.json").read_bytes())["partial"] is True
    except OSError, ValueError, LookupError, TypeError:
        return False
