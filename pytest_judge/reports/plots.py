"""The page's plots. Each is a row of small figures, so that more models never crowd one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import NamedTuple

from pytest_judge.analysis.breakdowns import by_change, pass_odds
from pytest_judge.analysis.conclusion import percent
from pytest_judge.analysis.grouping import (
    RowKey,
    base_model,
    by_row,
    grouped,
    task_name,
    without_probes,
)
from pytest_judge.analysis.scores import Row
from pytest_judge.analysis.summary import Summary
from pytest_judge.analysis.table import Table
from pytest_judge.records import Result
from pytest_judge.reports import figures
from pytest_judge.reports.figures import COLOURS, GREY, SYMBOLS, Json, Mark

# A task with more figures than this is shown one framing at a time.
_MOST_PANELS = 6


class Panel(NamedTuple):
    title: str
    figure: Json


# The reader chooses one view at a time. Tasks may share items, so no figure pools them.
Views = Mapping[str, Sequence[Panel]]
_ResultsOf = Callable[[Row], Sequence[Result]]


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    views: Views
    legend: Mapping[str, Mark] = field(default_factory=dict)

    @property
    def fullest_view(self) -> str:
        """The view to open with: the first of those that have the most to compare."""
        return max(
            self.views, key=lambda name: sum(len(p.figure["data"]) for p in self.views[name])
        )


def plots(results: Sequence[Result], summary: Summary, tables: Mapping[str, Table]) -> list[Plot]:
    """Every plot that the run has data for."""
    own = by_row(without_probes(results), list(summary.judges))

    def results_of(row: Row) -> Sequence[Result]:
        return own[RowKey(row.model, row.task, row.framing, row.source)]

    two_way = [row for row in summary.rows if row.wrong_texts and row.right_texts]
    found = [
        _directions(two_way, summary.target),
        _changes(summary.rows, results_of),
        _letters(summary.rows),
        _odds(summary.rows, results_of),
        _voting(tables.get("voting-simulation.csv")),
        _cost(two_way, summary.target),
    ]
    return [plot for plot in found if plot.views]


def framing_name(row: Row) -> str:
    """With the star of the footnote on rewordings."""
    return f"{row.framing} *" if row.needs_rewording else row.framing


def by_task(rows: Iterable[Row]) -> dict[str, list[Row]]:
    return grouped(rows, lambda row: task_name(row.task, row.source))


def _directions(rows: Sequence[Row], target: float) -> Plot:
    marks = _framing_marks(rows)
    views = {
        task: [
            Panel(model, figures.directions([(r, marks[framing_name(r)]) for r in own], target))
            for model, own in grouped(in_task, lambda row: row.model).items()
        ]
        for task, in_task in by_task(rows).items()
    }
    caption = (
        f"A judge is trusted when its whole cross (one-sided 95% bounds) is in the green {percent(target)} "
        "corner; guessing lands on the dotted line."
    )
    return Plot("Caught against accepted", caption, views, marks)


def _changes(rows: Sequence[Row], results_of: _ResultsOf) -> Plot:
    views = _by_row(
        (row for row in rows if row.kind == "verdict" and any(r.change for r in results_of(row))),
        lambda row: figures.changes(by_change(results_of(row))),
    )
    caption = (
        "Blue cells were judged right and orange ones missed; catches mean little unless the top "
        "line is blue too."
    )
    return Plot("Catch rate by kind of change and level", caption, views)


def _letters(rows: Sequence[Row]) -> Plot:
    return Plot(
        "Letter habits",
        "A blue bar far above its grey neighbour is a letter chosen for its place, not its text.",
        _by_row((row for row in rows if row.letters), figures.letters),
        {"answered": figures.ANSWERED, "was the right option": figures.WAS_RIGHT},
    )


def _odds(rows: Sequence[Row], results_of: _ResultsOf) -> Plot:
    views = _by_row(
        (row for row in rows if row.auc is not None),
        lambda row: figures.odds(*(pass_odds(results_of(row), each) for each in ("pass", "fail"))),
        note=lambda row: f" (AUC {row.auc:.2f})",
    )
    caption = (
        "Each dot is a text, and PASS wins right of the dotted line; the further blue lies right "
        "of orange, the more the judge knows."
    )
    return Plot("Odds of PASS for right and wrong texts", caption, views)


def _voting(table: Table | None) -> Plot:
    lines: list[Json] = (
        [dict(zip(table.columns, row, strict=True)) for row in table.rows] if table else []
    )
    views = {
        task: [
            Panel(framing, figures.votes(own))
            for framing, own in grouped(in_task, lambda line: str(line["framing"])).items()
        ]
        for task, in_task in grouped(lines, lambda at: task_name(at["task"], at["source"])).items()
    }
    legend = {
        "wrong texts caught": figures.CAUGHT,
        "right texts accepted": figures.ACCEPTED,
        "sent on to a bigger model": figures.SENT_ON,
    }
    caption = "Voting helps if some number of votes keeps both the orange and the blue line high."
    return Plot("Voting", caption, views, legend)


def _cost(rows: Sequence[Row], target: float) -> Plot:
    timed = [row for row in rows if row.seconds_per_item > 0]
    framings = {name: Mark(GREY, mark.symbol) for name, mark in _framing_marks(timed).items()}
    colours = dict(zip(dict.fromkeys(base_model(row.model) for row in timed), cycle(COLOURS)))

    def mark(row: Row) -> Mark:
        symbol = framings[framing_name(row)].symbol
        return Mark(colours[base_model(row.model)], f"{symbol}-open" if row.think else symbol)

    views = {
        task: [Panel("", figures.cost([(row, mark(row)) for row in own], target))]
        for task, own in by_task(timed).items()
        if len(own) > 1
    }
    hollow = "; hollow marks had thinking on" if any(row.think for row in timed) else ""
    caption = f"Higher is better and left is cheaper; the green band meets the target{hollow}."
    legend = {f"asked as {name}": mark for name, mark in framings.items()}
    legend = {model: Mark(colour) for model, colour in colours.items()} | legend
    return Plot("Cost against quality", caption, views, legend)


def _framing_marks(rows: Iterable[Row]) -> dict[str, Mark]:
    names = dict.fromkeys(map(framing_name, rows))
    return dict(zip(names, map(Mark, cycle(COLOURS), cycle(SYMBOLS)), strict=False))


def _by_row(
    rows: Iterable[Row], draw: Callable[[Row], Json], note: Callable[[Row], str] = lambda row: ""
) -> Views:
    """A panel for each row."""
    views: dict[str, list[Panel]] = {}
    for task, own in by_task(rows).items():
        for row in own:
            view = task if len(own) <= _MOST_PANELS else f"{task}, {row.framing}"
            panel = Panel(f"{row.model}, {framing_name(row)}{note(row)}", draw(row))
            views.setdefault(view, []).append(panel)
    return views
