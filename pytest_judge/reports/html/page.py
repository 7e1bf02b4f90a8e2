"""report.html: one file that works offline and can make no request."""

import base64
import hashlib
import shlex
from collections.abc import Iterable, Mapping, Sequence
from importlib import metadata, resources
from pathlib import Path
from typing import Any

import jinja2

from pytest_judge.analysis.grouping import RowKey, by_row, task_name, without_probes
from pytest_judge.analysis.summary import Summary
from pytest_judge.analysis.tables.table import Cell, Table
from pytest_judge.records import Result
from pytest_judge.reports import answer, changes, numbers, remarks
from pytest_judge.reports.advice import advise
from pytest_judge.reports.html import cards
from pytest_judge.reports.html.figures import SHAPES
from pytest_judge.reports.html.plots import by_task, plots, tradeoff
from pytest_judge.reports.misses import excerpt
from pytest_judge.support.counting import counted, percent, share_of
from pytest_judge.support.printing import harmless

# Plotly styles its figures inline, and paints a heatmap into a data: image.
_POLICY = (
    "default-src 'none'; script-src {hashes}; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'"
)
# Of a table here. Its CSV file is whole.
_LONGEST_CELL = 120
_MOST_LINES = 500


def render_page(
    results: Sequence[Result],
    summary: Summary,
    tables: Mapping[str, Table],
    extra: Mapping[str, Any] = frozendict(),
) -> str:
    """`extra` is as summary.json has it. Its `certification` takes the conclusion's place."""
    certification = extra.get("certification")
    rows = by_row(without_probes(results), list(summary.judges))
    lead = _leading_row(summary, list(rows))
    drawn = plots(rows, summary, tables, has_trust=not certification)
    curve = tradeoff(certification) if certification and certification["tradeoff"] else None
    misses = cards.pack({lead: rows[lead], **rows} if lead else rows, summary)
    # The misses go first, so that they work while the browser still reads plotly.
    scripts = [_asset("misses.js")] if misses["rows"] else []
    scripts += [_plotly(), _asset("plots.js")] if drawn or curve else []
    scripts = [_asset("memory.js"), *scripts] if scripts else []
    return _template().render(
        policy=_POLICY.format(hashes=" ".join(map(_hash, scripts)) or "'none'"),
        style=_asset("page.css"),
        scripts=scripts,
        summary=summary,
        advice=advise(summary),
        certification=certification,
        gates=extra.get("gates", ()),
        tradeoff=curve,
        unexplained=dict(answer.TERMS),
        tasks=by_task(summary.rows),
        leading_task=lead and task_name(lead.task, lead.source),
        plots=drawn,
        tables=tables,
        most_lines=_MOST_LINES,
        misses=misses,
    )


def _leading_row(summary: Summary, rows: Sequence[RowKey]) -> RowKey | None:
    """The row that the answer is about, on which every part of the page opens."""
    if standings := summary.conclusion.standings:
        return standings[0].row_in(summary.rows).key
    tested = [row for row in rows if row.task == "certification"]
    return next(iter([row for row in tested if row.model == "checker"] or tested or rows), None)


def _outline(lines: Iterable[str]) -> list[tuple[str, list[str]]]:
    """The terminal's lines as headings with their details, and with no line wrapped."""
    outline: list[tuple[str, list[str]]] = []
    for line in filter(None, "\n".join(lines).replace("\n    ", " ").split("\n")):
        if outline and line.startswith(" "):
            outline[-1][1].append(line.strip())
        else:
            outline.append((line, []))
    return outline


def _cell(value: Cell) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return "" if value is None else excerpt(str(value), _LONGEST_CELL)


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Not a subclass: markup has been through here already.
        finalize=lambda value: harmless(value) if type(value) is str else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {"percent": percent, "share": share_of, "command": shlex.join}
    environment.filters |= {"outline": _outline, "cell": _cell}
    environment.globals |= {"counted": counted, "shapes": SHAPES}
    environment.globals |= {
        "answer": answer,
        "changes": changes,
        "numbers": numbers,
        "remarks": remarks,
    }
    return environment.get_template("page.html")


def _asset(name: str) -> str:
    return (resources.files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _plotly() -> str:
    """The script that the plotly package ships, found without importing the package."""
    path = metadata.distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    return Path(str(path)).read_text(encoding="utf-8")


def _hash(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
