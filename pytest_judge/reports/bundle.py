"""All the files of one run."""

import json
import platform
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from importlib.metadata import version
from typing import Any

from pytest_judge.analysis.summary import Summary
from pytest_judge.analysis.tables.study import tables
from pytest_judge.records import Result
from pytest_judge.reports.html.page import render_page
from pytest_judge.reports.results_file import render_results

FORMAT = 1
ALWAYS_WRITTEN = ("summary.json", "results.jsonl", "report.html", "scores.csv")


def render_files(
    results: Sequence[Result],
    summary: Summary,
    extra: Mapping[str, Any],
) -> dict[str, str]:
    """File names and their contents. `extra` goes into summary.json."""
    versions = {name: version(name) for name in ("pytest-judge", "pytest")}
    versions["python"] = platform.python_version()
    described = {"format": FORMAT, **_plain(summary), **extra, "versions": versions}
    study = tables(results, summary)
    return {
        "summary.json": json.dumps(described, indent=2) + "\n",
        "results.jsonl": render_results(results),
        "report.html": render_page(results, summary, study, extra),
        **{name: table.csv for name, table in study.items()},
    }


def _plain(summary: Summary) -> dict[str, Any]:
    """Without the flips, which quote the user's texts and have a table of their own."""
    described = asdict(replace(summary, flips=()))
    del described["flips"]
    return described
