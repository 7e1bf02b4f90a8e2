"""report.html: one file that works offline."""

from collections.abc import Mapping, Sequence

from jinja2 import Template

from pytest_judge.analysis.summary import Summary
from pytest_judge.analysis.table import Table
from pytest_judge.records import Result
from pytest_judge.reports.terminal import summary_lines


def render_page(
    results: Sequence[Result],
    summary: Summary,
    tables: Mapping[str, Table],
    certificate: Sequence[str] = (),
) -> str:
    page = Template('<!doctype html><meta charset="utf-8"><pre>{{ text }}</pre>', autoescape=True)
    return page.render(text="\n".join([*certificate, *summary_lines(summary)]))
