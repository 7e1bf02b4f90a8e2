"""Pages made from results, as a run makes them."""

from builders import make_judges

from pytest_judge.analysis.summary import summarise
from pytest_judge.analysis.tables.study import tables
from pytest_judge.records import base_model
from pytest_judge.reports.html.page import render_page

MARKUP = '</script><!--<i id="planted">{{ 7 * 7 }}</i>&amp;\'%{x}'


def summary_of(results, partial=None, **more):
    judges = make_judges(dict.fromkeys(base_model(each.model) for each in results))
    return summarise(results, judges=judges, partial=partial, **more)


def page_of(results, certification=None, gates=(), **more):
    summary = summary_of(results, **more)
    extra = {"certification": certification, "gates": gates}
    return render_page(results, summary, tables(results, summary), extra)


def certification_of(report, **fields):
    usual = {"certified": True, "promise": {"target": 0.9}, "tradeoff": None, "provable": None}
    return {**usual, "report": report, **fields}
