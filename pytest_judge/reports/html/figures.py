"""Single figures as plain dicts for plotly.js: plotly's own classes are slow to import."""

import html
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pytest_judge.analysis.breakdowns import LONGEST_ODDS, Hits, Part
from pytest_judge.analysis.scores import Row
from pytest_judge.records import Band
from pytest_judge.support.counting import share_of
from pytest_judge.support.printing import harmless

Json = dict[str, Any]

# Okabe and Ito's colours, which stay apart for colour-blind readers. Their yellow is too pale.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222")
BLUE, RED, GREY = COLOURS[0], COLOURS[1], "#8a9199"
_INK, _GRID, _TARGET = "#3d444d", "#eceef1", "rgba(0, 158, 115, 0.16)"
_LONGEST_LABEL = 24

# Plotly's marker symbols, with the characters that stand for them in a legend.
SHAPES = {
    "circle": "●",
    "square": "■",
    "diamond": "◆",
    "triangle-up": "▲",
    "triangle-down": "▼",
    "cross": "✚",
    "x": "✖",
    "star": "★",
}


class Mark(NamedTuple):
    colour: str
    shape: str = "circle"
    hollow: bool = False

    @property
    def marker(self) -> Json:
        symbol = f"{self.shape}-open" if self.hollow else self.shape
        return {"color": self.colour, "symbol": symbol, "line": {"width": 2 * self.hollow}}


ANSWERED, WAS_RIGHT = Mark(BLUE, "square"), Mark(GREY, "square")
CAUGHT, ACCEPTED, SENT_ON = Mark(RED, "square"), Mark(BLUE), Mark(GREY, "diamond")
THRESHOLDS, CHOSEN = Mark(BLUE), Mark(RED, "diamond")


def directions(rows: Sequence[tuple[Row, Mark]], target: float) -> Json:
    traces = []
    for row, mark in rows:
        x, y = row.accepted / row.right_texts, row.caught / row.wrong_texts
        bars = {
            f"error_{axis}": {
                "array": [bounds[1] - share],
                "arrayminus": [share - bounds[0]],
                "thickness": 1,
                "width": 2,
                "color": mark.colour,
            }
            for axis, share, bounds in (("x", x, row.accepted_bounds), ("y", y, row.caught_bounds))
            if bounds
        }
        traces.append(_point(x, y, mark, row) | bars)
    guessing = {"type": "line", "x0": 0, "y0": 1, "x1": 1, "y1": 0}
    return _figure(
        traces,
        _share_axis("right texts accepted"),
        _share_axis("wrong texts caught"),
        height=290,
        shapes=[_dotted(guessing), _shaded({"x0": target, "x1": 1, "y0": target, "y1": 1})],
    )


def changes(hits: Mapping[Part, Hits]) -> Json:
    kinds = sorted({part.kind for part in hits if part.kind is not None}, key=str.casefold)
    levels = sorted({part.level for part in hits})
    grid = [[hits.get(Part("pass", None, level)) for level in levels]]
    grid += [[hits.get(Part("fail", kind, level)) for level in levels] for kind in [None, *kinds]]
    names = ["<b>right texts accepted</b>", "<b>wrong texts caught</b>", *map(_short, kinds)]
    trace = {
        "type": "heatmap",
        "z": [[cell and cell.right / cell.of for cell in line] for line in grid],
        "text": [[f"{cell.right}/{cell.of}" if cell else "" for cell in line] for line in grid],
        "texttemplate": "%{text}",
        "textfont": {"size": 12, "color": "#1c2128"},
        "colorscale": [[0, "#f0a875"], [0.5, "#f1f1ee"], [1, "#7db9e0"]],
        "zmin": 0,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
        "showscale": False,
        "hoverinfo": "skip",
    }
    columns = _named_axis([f"level {level}" if level else "all" for level in levels])
    lines = _named_axis(names) | {"autorange": "reversed"}
    return _figure([trace], columns | {"side": "top"}, lines, height=36 + 22 * len(names))


def letters(row: Row) -> Json:
    traces = [
        {
            "type": "bar",
            "y": list(counts.values()),
            "marker": {"color": mark.colour},
            "hoverinfo": "y",
        }
        for counts, mark in ((row.letters, ANSWERED), (row.right_letters, WAS_RIGHT))
    ]
    names = _named_axis([_short(letter) for letter in row.letters])
    prompts = {"title": {"text": f"of {row.prompts} prompts"}, "range": [0, row.prompts]}
    return _figure(traces, names, prompts, height=190, bargap=0.3)


def odds(right_texts: Sequence[float], wrong_texts: Sequence[float], band: Band) -> Json:
    size = 6 if len(right_texts) + len(wrong_texts) < 200 else 3
    traces = [
        {
            "type": "box",
            "name": name,
            "x": [float(f"{value:.3g}") for value in values],
            "boxpoints": "all",
            "pointpos": 0,
            "jitter": 0.7,
            "marker": {"color": colour, "size": size, "opacity": 0.6},
            "line": {"width": 0},
            "fillcolor": "rgba(0, 0, 0, 0)",
            "hoveron": "points",
            "hoverinfo": "x",
        }
        for name, values, colour in (("wrong", wrong_texts, RED), ("right", right_texts, BLUE))
    ]
    edges = sorted({math.exp(edge) for edge in band if abs(edge) <= math.log(LONGEST_ODDS)})
    upright = {"type": "line", "yref": "paper", "y0": 0, "y1": 1}
    lines = [_dotted(upright | {"x0": edge, "x1": edge}) for edge in edges]
    axis = _log_axis("odds of PASS against FAIL", [*right_texts, *wrong_texts, *edges, 0.5, 2])
    return _figure(traces, axis, {"title": {"text": "texts"}}, height=190, shapes=lines)


def tradeoff(
    points: Sequence[Mapping[str, float]],
    chosen: Mapping[str, float],
    corner: tuple[float, float] | None,
) -> Json:
    def trace(own: Sequence[Mapping[str, float]], mark: Mark, size: int) -> Json:
        return {
            "type": "scatter",
            "mode": "lines+markers",
            "x": [point["let_through"] for point in own],
            "y": [point["accepted"] for point in own],
            "line": {"color": mark.colour, "width": 1.5},
            "marker": mark.marker | {"size": size},
            "hovertext": [f"at {each['threshold']:.2f}: {describe_point(each)}" for each in own],
            "hoverinfo": "text",
        }

    promised = [_shaded({"x0": 0, "x1": corner[0], "y0": corner[1], "y1": 1})] if corner else []
    return _figure(
        [trace(points, THRESHOLDS, 3), trace([chosen], CHOSEN, 13)],
        _share_axis("wrong texts let through"),
        _share_axis("right texts accepted"),
        height=360,
        shapes=[_dotted({"type": "line", "x0": 0, "y0": 0, "x1": 1, "y1": 1}), *promised],
    )


def describe_point(point: Mapping[str, float]) -> str:
    return f"{share_of(point['let_through'])} let through, {share_of(point['accepted'])} accepted"


def votes(lines: Sequence[Mapping[str, Any]]) -> Json:
    """`lines` are one panel's lines of the voting table."""

    def shares(count: str, of: str) -> list[float | None]:
        return [line[count] / line[of] if line[of] else None for line in lines]

    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "y": values,
            "line": {"color": mark.colour, "width": 1.5},
            "marker": mark.marker | {"size": 8},
            "hoverinfo": "y",
        }
        for values, mark in (
            ([line["sent_on_share"] for line in lines], SENT_ON),
            (shares("caught", "wrong_texts"), CAUGHT),
            (shares("accepted", "right_texts"), ACCEPTED),
        )
    ]
    needed = _named_axis([str(line["k"]) for line in lines])
    needed["title"] = {"text": f"PASS votes needed, of {lines[0]['n']}"}
    return _figure(traces, needed, _share_axis("share of texts"), height=250)


def cost(rows: Sequence[tuple[Row, Mark]], target: float) -> Json:
    return _figure(
        [_point(row.seconds_per_item, row.weaker_share, mark, row) for row, mark in rows],
        _log_axis("seconds an item", [row.seconds_per_item for row, _ in rows]),
        _share_axis("right, in the weaker direction"),
        height=320,
        shapes=[_shaded({"xref": "paper", "x0": 0, "x1": 1, "y0": target, "y1": 1})],
    )


def _point(x: float, y: float, mark: Mark, row: Row) -> Json:
    hover = [
        _literal(f"{row.model}, {row.framing}"),
        f"caught {row.caught}/{row.wrong_texts}, accepted {row.accepted}/{row.right_texts}",
        f"{row.seconds_per_item:.3g} s an item",
    ]
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [x],
        "y": [y],
        "marker": mark.marker | {"size": 12, "opacity": 0.85},
        "hovertext": "<br>".join(hover),
        "hoverinfo": "text",
    }


def _figure(traces: Sequence[Json], x: Json, y: Json, **layout: Any) -> Json:
    axis = {"gridcolor": _GRID, "zeroline": False, "fixedrange": True, "automargin": True}
    shared = {
        "font": {"family": "system-ui, sans-serif", "size": 11, "color": _INK},
        "margin": {"l": 8, "r": 12, "t": 8, "b": 8, "pad": 3},
        "showlegend": False,
        "hovermode": "closest",
        "dragmode": False,  # or a swipe that starts here would not scroll the page
    }
    return {"data": traces, "layout": {**shared, "xaxis": axis | x, "yaxis": axis | y, **layout}}


def _share_axis(title: str) -> Json:
    return {"title": {"text": title}, "range": [-0.05, 1.05], "dtick": 0.25, "tickformat": ".0%"}


def _log_axis(title: str, values: Sequence[float]) -> Json:
    """Whole powers of ten: plotly's own ticks between them collide in a small figure."""
    low, high = math.ceil(math.log10(min(values))) - 1, math.floor(math.log10(max(values))) + 1
    step = math.ceil((high - low) / 5)
    ticks = [10.0**power for power in range(low, high + 1) if power % step == 0]
    return {
        "title": {"text": title},
        "type": "log",
        "range": [low - 0.1, high + 0.1],
        "tickvals": ticks,
        "ticktext": [f"{tick:g}" for tick in ticks],
    }


def _named_axis(names: Sequence[str]) -> Json:
    """By position, so that plotly takes no name for a number or a date."""
    return {"tickvals": list(range(len(names))), "ticktext": names, "ticks": "", "showgrid": False}


def _dotted(line: Json) -> Json:
    return line | {"layer": "above", "line": {"color": _INK, "width": 1.5, "dash": "dot"}}


def _shaded(area: Json) -> Json:
    return area | {"type": "rect", "layer": "below", "fillcolor": _TARGET, "line": {"width": 0}}


def _short(label: str) -> str:
    return _literal(label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…")


def _literal(label: str) -> str:
    """Plotly reads tags and entities in every label."""
    return html.escape(harmless(label), quote=False)
