"""The page's plots. Each is a row of small figures, so that more models never crowd one."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import NamedTuple

from pytest_judge.analysis.breakdowns import by_change, pass_odds
from pytest_judge.analysis.grouping import RowKey, task_name
from pytest_judge.analysis.scores import Row
from pytest_judge.analysis.summary import Summary
from pytest_judge.analysis.tables.table import Table
from pytest_judge.records import Result, base_model
from pytest_judge.reports.html import figures
from pytest_judge.reports.html.figures import COLOURS, GREY, SHAPES, Json, Mark
from pytest_judge.reports.remarks import framing_name
from pytest_judge.support.counting import grouped, percent

type Results = Mapping[RowKey, Sequence[Result]]


class Panel(NamedTuple):
    title: str
    figure: Json


class Plot(NamedTuple):
    title: str
    caption: str
    panels: Sequence[Panel]
    legend: Mapping[str, Mark] = frozendict()


def plots(
    results: Results, summary: Summary, tables: Mapping[str, Table], *, has_trust: bool = True
) -> dict[str, list[Plot]]:
    """Every plot that each task has data for. Tasks may share items, so no plot pools them."""
    voting = tables.get("voting-simulation.csv")
    lines = [dict(zip(voting.columns, row, strict=True)) for row in voting.rows] if voting else []

    def of_task(rows: Sequence[Row]) -> list[Plot]:
        two_way = [row for row in rows if row.wrong_texts and row.right_texts and has_trust]
        place = rows[0].task, rows[0].source
        found = [
            _directions(two_way, summary.target),
            _changes(rows, results),
            _letters(rows),
            _odds(rows, results),
            _voting(line for line in lines if (line["task"], line["source"]) == place),
            _cost(two_way, summary.target),
        ]
        return [plot for plot in found if plot.panels]

    return {task: own for task, rows in by_task(summary.rows).items() if (own := of_task(rows))}


def by_task(rows: Iterable[Row]) -> dict[str, list[Row]]:
    return grouped(rows, lambda row: task_name(row.task, row.source))


def tradeoff(certification: Json) -> Plot:
    """`certification` is as summary.json has it."""
    curve, promise = certification["tradeoff"], certification["promise"]
    # A bare target's limits are shares of the decided texts, which these axes do not show.
    corner = None if "target" in promise else (promise["let_through"], promise["accepted"])
    chosen = f"the chosen one: {figures.describe_point(curve['chosen'])}"
    return Plot(
        "Let through against accepted",
        "What the test's rows would have given at each threshold. These shares have no bounds, "
        "and prove nothing by themselves. Guessing lands on the dotted line."
        + " The green corner is the promise."
        * bool(corner),
        [Panel("", figures.tradeoff(curve["points"], curve["chosen"], corner))],
        {"other thresholds": figures.THRESHOLDS, chosen: figures.CHOSEN},
    )


def _directions(rows: Sequence[Row], target: float) -> Plot:
    # Hollow, because weak judges often land on the very same spot.
    styles = zip(cycle(COLOURS), cycle(SHAPES))
    names = dict.fromkeys(map(framing_name, rows))
    marks = {name: Mark(*next(styles), hollow=True) for name in names}
    models = grouped(((row, marks[framing_name(row)]) for row in rows), lambda each: each[0].model)
    return Plot(
        "Caught against accepted",
        "Trust takes the whole cross (one-sided 95% bounds) inside the green "
        f"{percent(target)} corner; guessing lands on the dotted line.",
        [Panel(model, figures.directions(own, target)) for model, own in models.items()],
        marks,
    )


def _changes(rows: Sequence[Row], results: Results) -> Plot:
    return Plot(
        "Catch rate by kind of change and level",
        "Blue cells were judged right and orange ones missed; catches mean little unless the top "
        "line is blue too.",
        [
            Panel(_title(row), figures.changes(by_change(results[row.key])))
            for row in rows
            if row.kind == "verdict" and any(result.change for result in results[row.key])
        ],
    )


def _letters(rows: Sequence[Row]) -> Plot:
    return Plot(
        "Letter habits",
        "A blue bar far above its grey neighbour is a letter chosen for its place, not its text.",
        [Panel(_title(row), figures.letters(row)) for row in rows if row.letters],
        {"answered": figures.ANSWERED, "was the right option": figures.WAS_RIGHT},
    )


def _odds(rows: Sequence[Row], results: Results) -> Plot:
    def draw(own: Sequence[Result]) -> Json:
        return figures.odds(pass_odds(own, "pass"), pass_odds(own, "fail"), own[0].band or (0, 0))

    return Plot(
        "Odds of PASS for right and wrong texts",
        "Each dot is a text. PASS lies right of the dotted line, and UNSURE between two; the "
        "further blue lies right of orange, the more the judge knows.",
        [
            Panel(f"{_title(row)} (AUC {row.auc:.2f})", draw(results[row.key]))
            for row in rows
            if row.auc is not None
        ],
    )


def _voting(lines: Iterable[Json]) -> Plot:
    framings = grouped(lines, lambda line: line["framing"])
    return Plot(
        "Voting",
        "Voting helps if some number of votes keeps both the orange and the blue line high.",
        [Panel(framing, figures.votes(own)) for framing, own in framings.items()],
        {
            "wrong texts caught": figures.CAUGHT,
            "right texts accepted": figures.ACCEPTED,
            "sent on to a bigger model": figures.SENT_ON,
        },
    )


def _cost(rows: Sequence[Row], target: float) -> Plot:
    timed = [row for row in rows if row.seconds_per_item > 0]
    shapes = dict(zip(dict.fromkeys(row.framing for row in timed), cycle(SHAPES)))
    colours = dict(zip(dict.fromkeys(base_model(row.model) for row in timed), cycle(COLOURS)))
    marked = [
        (row, Mark(colours[base_model(row.model)], shapes[row.framing], hollow=row.think))
        for row in timed
    ]
    legend = {row.model: mark._replace(shape="circle") for row, mark in marked}
    legend |= {f"asked as {framing_name(row)}": Mark(GREY, shapes[row.framing]) for row in timed}
    return Plot(
        "Cost against quality",
        "Higher is better and further left is cheaper; the green band meets the target.",
        [Panel("", figures.cost(marked, target))] if len(timed) > 1 else [],
        legend,
    )


def _title(row: Row) -> str:
    return f"{row.model}, {framing_name(row)}"
