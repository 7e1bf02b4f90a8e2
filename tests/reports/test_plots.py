import math
from dataclasses import replace

import pytest
from builders import make_result, make_runs, make_study, make_verdicts
from pages import summary_of
from plotly import graph_objects

from pytest_judge.analysis.grouping import by_row, without_probes
from pytest_judge.analysis.tables.study import tables
from pytest_judge.records import Change
from pytest_judge.reports.html.plots import plots, tradeoff

DIRECTIONS, CHANGES = "Caught against accepted", "Catch rate by kind of change and level"
ODDS, COST = "Odds of PASS for right and wrong texts", "Cost against quality"


def plots_of(results):
    summary = summary_of(results)
    rows = by_row(without_probes(results), list(summary.judges))
    found = plots(rows, summary, tables(results, summary))
    return {plot.title: plot for plot in found.get("framing", ())}


def traces(results, title):
    (panel,) = plots_of(results)[title].panels
    return panel.figure["data"]


def change(kind):
    return Change("day", kind, "Monday", "Friday")


def test_a_whole_study_has_every_plot_and_plotly_accepts_them():
    results = [
        replace(each, change=change("swapped")) if each.label == "fail" else each
        for each in make_study(["a", "b", "b+think"], items=6)
    ]
    found = plots_of(results)
    assert list(found) == [DIRECTIONS, CHANGES, "Letter habits", ODDS, "Voting", COST]
    for plot in found.values():
        graph_objects.Figure(plot.panels[-1].figure)


def test_a_plot_needs_its_data():
    assert list(plots_of(make_verdicts("FP", "PP"))) == [DIRECTIONS]
    assert list(plots_of(make_runs(0, "AB", "AA"))) == ["Letter habits"]
    assert list(plots_of(make_verdicts("FP", ""))) == []


def test_a_point_has_the_shares_and_their_bounds():
    (point,) = traces(make_verdicts("P" * 12, "P" * 12), DIRECTIONS)
    reach = pytest.approx(1 - 0.05 ** (1 / 12))
    assert (point["x"], point["y"]) == ([1], [0])
    assert (point["error_x"]["arrayminus"], point["error_x"]["array"]) == ([reach], [0])
    assert (point["error_y"]["arrayminus"], point["error_y"]["array"]) == ([0], [reach])


def test_changes_count_items_by_majority_beside_the_right_texts():
    results = [
        *make_runs(0, "ABA", "ABA", label="fail", level=1, change=change("tenfold")),
        *make_runs(1, "ABA", "BBB", label="fail", level=1, change=change("tenfold")),
        *make_runs(2, "ABA", "???", label="fail", level=3, change=change("<b>&")),
        *make_runs(3, "ABA", "AAA", label="pass", level=3),
    ]
    figure = plots_of(results)[CHANGES].panels[0].figure
    assert figure["layout"]["xaxis"]["ticktext"] == ["level 1", "level 3"]
    lines = zip(figure["layout"]["yaxis"]["ticktext"], figure["data"][0]["text"], strict=True)
    assert dict(lines) == {
        "<b>right texts accepted</b>": ["", "1/1"],
        "<b>wrong texts caught</b>": ["1/2", "0/1"],
        "&lt;b&gt;&amp;": ["", "0/1"],
        "tenfold": ["1/2", ""],
    }
    assert figure["data"][0]["z"] == [[None, 1], [0.5, 0], [None, 0], [0.5, None]]


def test_letters_count_a_repeated_prompt_once():
    answered, was_right = traces(make_runs(0, "ABA", "AAA"), "Letter habits")
    assert (answered["y"], was_right["y"]) == ([2, 0], [1, 1])


def test_certain_odds_stay_on_the_axis():
    results = [
        make_result(
            item=item,
            label=label,
            answers=("PASS", "FAIL"),
            probabilities={"PASS": share, "FAIL": 1 - share},
        )
        for item, (label, share) in enumerate([("pass", 1), ("pass", 0.75), ("fail", 0)])
    ]
    found = {trace["name"]: trace["x"] for trace in traces(results, ODDS)}
    assert found == {"right": [1e6, 3], "wrong": [1e-6]}


def test_the_dotted_lines_are_where_the_verdict_changes():
    def lines(**band):
        results = make_verdicts("F", "P", score=1.0, **band)
        return [line["x0"] for line in plots_of(results)[ODDS].panels[0].figure["layout"]["shapes"]]

    assert lines() == [1]
    assert lines(band=(math.log(2), math.log(8))) == pytest.approx([2, 8])
    assert lines(band=(-math.inf, math.log(8))) == pytest.approx([8])


def test_a_tradeoff_has_every_threshold_and_the_chosen_one():
    points = [
        {"threshold": threshold, "let_through": let_through, "accepted": accepted}
        for threshold, let_through, accepted in [(-1, 0.5, 0.998), (2, 0.1, 0.6), (math.inf, 0, 0)]
    ]
    curve = {"points": points, "chosen": points[1]}
    plot = tradeoff({"tradeoff": curve, "promise": {"target": 0.9}})
    curve, chosen = graph_objects.Figure(plot.panels[0].figure).data
    assert (curve.x, curve.y) == ((0.5, 0.1, 0), (0.998, 0.6, 0))
    assert (chosen.x, chosen.y) == ((0.1,), (0.6,))
    assert curve.hovertext[0] == "at -1.00: 50% let through, 99.8% accepted"
    assert "the chosen one: 10% let through, 60% accepted" in plot.legend


def test_voting_shows_both_directions_and_the_share_sent_on():
    votes = {"a": ("FF", "PF"), "b": ("FP", "PP"), "c": ("PP", "PP")}
    results = [each for model in votes for each in make_verdicts(*votes[model], model=model)]
    sent_on, caught, accepted = (trace["y"] for trace in traces(results, "Voting"))
    assert (caught, accepted, sent_on) == ([0, 0.5, 1], [1, 1, 0.5], [0, 0.25, 0.75])


def test_cost_is_set_against_the_weaker_direction():
    results = make_verdicts("FP", "PP", model="a", seconds=0.5)
    results += make_verdicts("FF", "PP", model="a+think", seconds=20)
    points = [(each["x"], each["y"], each["marker"]["symbol"]) for each in traces(results, COST)]
    assert points == [([0.5], [0.5], "circle"), ([20], [1], "circle-open")]
