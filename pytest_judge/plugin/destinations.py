"""Where a measurement's files go, so that it destroys no better ones."""

import json
from collections.abc import Mapping
from pathlib import Path

from pytest_judge.plugin.settings import Settings
from pytest_judge.reports.folder import publish

_PARTIAL, _COMPARED = "partial", "compared"


def publish_run(settings: Settings, files: Mapping[str, str], *, is_partial: bool) -> Path:
    """Into the report folder, or into one inside it if its results must stay. Returns which."""
    folder = settings.report
    results = folder / "results.jsonl"
    is_baseline = settings.baseline and settings.baseline.resolve() == results.resolve()
    if is_partial and results.exists() and (is_baseline or not _is_partial(folder)):
        folder /= _PARTIAL
    elif is_baseline and not settings.accept:
        folder /= _COMPARED
    publish(folder, files)
    for older in (settings.report / _PARTIAL, settings.report / _COMPARED):
        if older != folder and (older / ".pytest-judge").exists():
            publish(older, {})
    return folder


def _is_partial(folder: Path) -> bool:
    try:
        return json.loads((folder / "summary.json").read_bytes())["partial"] is True
    except OSError, ValueError, LookupError, TypeError:
        return False
