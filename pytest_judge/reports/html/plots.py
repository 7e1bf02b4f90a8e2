"""The page's plots. Each is a row of small figures, so that more models never crowd one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import cycle
from typing import NamedTuple

from pytest_judge.analysis.breakdowns import by_change, pass_odds
from pytest_judge.analysis.grouping import RowKey, by_row, task_name, without_probes
from pytest_judge.analysis.scores import Row
from pytest_judge.analysis.summary import Summary
from pytest_judge.analysis.tables.table import Table
from pytest_judge.records import Result, base_model
from pytest_judge.reports.html import figures
from pytest_judge.reports.html.figures import COLOURS, GREY, SHAPES, Json, Mark
from pytest_judge.reports.remarks import framing_name
from pytest_judge.support.counting import grouped, percent

# A task with more figures than this is shown one framing at a time.
_MOST_PANELS = 6


class Panel(NamedTuple):
    title: str
    figure: Json


class View(NamedTuple):
    panels: list[Panel]
    legend: Mapping[str, Mark]


class Plot(NamedTuple):
    title: str
    caption: str
    views: Mapping[str, View]  # shown one at a time: tasks may share items, so none pools them


_ResultsOf = Callable[[Row], Sequence[Result]]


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


def by_task(rows: Iterable[Row]) -> dict[str, list[Row]]:
    return grouped(rows, lambda row: task_name(row.task, row.source))


def _directions(rows: Sequence[Row], target: float) -> Plot:
    # Hollow, because weak judges often land on the very same spot.
    styles = zip(cycle(COLOURS), cycle(SHAPES))
    names = dict.fromkeys(map(framing_name, rows))
    marks = {name: Mark(*next(styles), hollow=True) for name in names}

    def view(in_task: Sequence[Row]) -> View:
        marked = [(row, marks[framing_name(row)]) for row in in_task]
        models = grouped(marked, lambda each: each[0].model)
        return View(
            [Panel(model, figures.directions(own, target)) for model, own in models.items()],
            {framing_name(row): mark for row, mark in marked},
        )

    return Plot(
        "Caught against accepted",
        "Trust takes the whole cross (one-sided 95% bounds) inside the green "
        f"{percent(target)} corner; guessing lands on the dotted line.",
        {task: view(own) for task, own in by_task(rows).items()},
    )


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
    legend = {"answered": figures.ANSWERED, "was the right option": figures.WAS_RIGHT}
    return Plot(
        "Letter habits",
        "A blue bar far above its grey neighbour is a letter chosen for its place, not its text.",
        _by_row((row for row in rows if row.letters), figures.letters, legend=legend),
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
    legend = {
        "wrong texts caught": figures.CAUGHT,
        "right texts accepted": figures.ACCEPTED,
        "sent on to a bigger model": figures.SENT_ON,
    }
    views: dict[str, View] = {}
    panels = grouped(lines, lambda line: (task_name(line["task"], line["source"]), line["framing"]))
    for (task, framing), own in panels.items():
        views.setdefault(task, View([], legend)).panels.append(Panel(framing, figures.votes(own)))
    caption = "Voting helps if some number of votes keeps both the orange and the blue line high."
    return Plot("Voting", caption, views)


def _cost(rows: Sequence[Row], target: float) -> Plot:
    timed = [row for row in rows if row.seconds_per_item > 0]
    shapes = dict(zip(dict.fromkeys(row.framing for row in timed), cycle(SHAPES)))
    colours = dict(zip(dict.fromkeys(base_model(row.model) for row in timed), cycle(COLOURS)))

    def mark(row: Row) -> Mark:
        return Mark(colours[base_model(row.model)], shapes[row.framing], hollow=row.think)

    def view(own: Sequence[Row]) -> View:
        legend = {row.model: mark(row)._replace(shape="circle") for row in own}
        legend |= {f"asked as {framing_name(row)}": Mark(GREY, shapes[row.framing]) for row in own}
        return View([Panel("", figures.cost([(row, mark(row)) for row in own], target))], legend)

    return Plot(
        "Cost against quality",
        "Higher is better and further left is cheaper; the green band meets the target.",
        {task: view(own) for task, own in by_task(timed).items() if len(own) > 1},
    )


def _by_row(
    rows: Iterable[Row],
    draw: Callable[[Row], Json],
    *,
    note: Callable[[Row], str] = lambda row: "",
    legend: Mapping[str, Mark] | None = None,
) -> dict[str, View]:
    """A panel for each row."""
    views: dict[str, View] = {}
    for task, own in by_task(rows).items():
        for row in own:
            name = task if len(own) <= _MOST_PANELS else f"{task}, {row.framing}"
            panel = Panel(f"{row.model}, {framing_name(row)}{note(row)}", draw(row))
            views.setdefault(name, View([], legend or {})).panels.append(panel)
    return views
