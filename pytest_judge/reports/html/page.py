"""report.html: one file that works offline and can make no request."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from importlib import metadata, resources
from pathlib import Path
from typing import Any

import jinja2

from pytest_judge.analysis.grouping import task_name, without_probes
from pytest_judge.analysis.summary import Summary
from pytest_judge.analysis.tables.table import Table
from pytest_judge.records import Result
from pytest_judge.reports import misses, numbers, remarks
from pytest_judge.reports.html.figures import SHAPES
from pytest_judge.reports.html.plots import by_task, plots
from pytest_judge.support.counting import counted, grouped, percent
from pytest_judge.support.printing import harmless

# Plotly styles its figures inline, and paints a heatmap into a data: image.
_POLICY = (
    "default-src 'none'; script-src {hashes}; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'"
)


def render_page(
    results: Sequence[Result],
    summary: Summary,
    tables: Mapping[str, Table],
    certificate: Sequence[str] = (),
) -> str:
    """`certificate` is a certification's terminal lines, which take the conclusion's place."""
    drawn = plots(results, summary, tables)
    missed = misses.missed(results)
    # The misses go first, so that they work while the browser still reads plotly.
    scripts = [_asset("misses.js")] if missed else []
    scripts += [_plotly(), _asset("plots.js")] if drawn else []
    return _template().render(
        policy=_POLICY.format(hashes=" ".join(map(_hash, scripts)) or "'none'"),
        style=_asset("page.css"),
        scripts=scripts,
        summary=summary,
        certificate=certificate,
        tasks=by_task(summary.rows),
        plots=drawn,
        tables=tables,
        tests=len(without_probes(results)),
        missed=len(missed),
        misses=_packed(missed),
    )


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Not a subclass: markup has been through here already.
        finalize=lambda value: harmless(value) if type(value) is str else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {"percent": percent, "framing_name": remarks.framing_name}
    environment.globals |= {
        "counted": counted,
        "numbers": numbers,
        "remarks": remarks,
        "shapes": SHAPES,
    }
    return environment.from_string(_asset("page.html"))


def _asset(name: str) -> str:
    return (resources.files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _plotly() -> str:
    """The script that the plotly package ships, found without importing the package."""
    path = metadata.distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    return Path(str(path)).read_text(encoding="utf-8")


def _hash(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


class _Texts:
    """Numbers each distinct text. One of several lines is kept as the numbers of those lines."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self.entries: list[str | list[int]] = []

    def number(self, text: str) -> int:
        if text not in self._numbers:
            lines = harmless(text).split("\n")
            self.entries.append(lines[0] if len(lines) == 1 else [*map(self.number, lines)])
            self._numbers[text] = len(self.entries) - 1
        return self._numbers[text]


def _packed(missed: Sequence[Result]) -> dict[str, Any]:
    """The misses for misses.js, with no line of text twice and repeated runs as one miss."""
    texts = _Texts()
    repeats = grouped(
        missed, lambda r: (r.model, r.task, r.framing, r.item, r.probe, r.request or r.id, r.reply)
    )
    described = [(runs[0], _fields(runs)) for runs in repeats.values()]
    rows = [
        [
            [texts.number(part[key]) for part in result.messages for key in ("role", "content")],
            *map(texts.number, fields.values()),
        ]
        for result, fields in described
    ]
    names = list(described[0][1]) if described else []
    return {"fields": names, "rows": rows, "texts": texts.entries}


def _fields(runs: Sequence[Result]) -> dict[str, str]:
    result = runs[0]
    change = misses.missed_change(result)
    numbers = ", ".join(map(str, sorted(run.run for run in runs)))
    place = [
        f"item {result.item}",
        f"level {result.level}" if result.level else "",
        f"run{'s' * (len(runs) > 1)} {numbers}" if result.options else "",
        f"{result.probe} probe" if result.probe else "",
    ]
    return {
        "id": result.id,
        "model": result.model,
        "task": task_name(result.task, result.source),
        "framing": result.framing,
        "place": " · ".join(filter(None, place)),
        "outcome": result.outcome.replace("_", " "),
        "headline": misses.headline(result),
        "kind": change.kind if change else "",
        "change": misses.describe_change(change) if change else "",
        "before": change.before if change else "",
        "after": change.after if change else "",
        "reference": result.reference,
        "text": result.text if result.gives_verdict else "",
        "picked": result.options.get(result.answer or "", ""),
        "key": result.options.get(result.expected, ""),
        "reply": result.reply,
        "thinking": result.thinking,
        "reading": misses.describe_reading(result),
    }
