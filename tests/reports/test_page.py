import base64
import hashlib
import html
import json
import re
import subprocess
import sys
from dataclasses import replace

import pytest
from builders import make_choices, make_result, make_runs, make_study, make_verdicts
from pages import MARKUP, certification_of, page_of, summary_of

from pytest_judge.analysis.baseline import Baseline
from pytest_judge.analysis.summary import TaskInfo
from pytest_judge.analysis.tables.table import Table
from pytest_judge.reports.html.page import render_page
from pytest_judge.reports.terminal import summary_lines


def part(page, tag, name):
    return re.search(f'<{tag} id="{name}">(.*?)</{tag}>', page, re.DOTALL)[1]


def words(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def packed_misses(page):
    return json.loads(re.search('json">(.*?)</script>', part(page, "section", "misses"))[1])


def cards(page):
    packed = packed_misses(page)
    return [
        {name: packed["texts"][number] for name, number in zip(packed["fields"], row, strict=True)}
        for _, *row in packed["rows"]
    ]


def script_hash(script):
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def test_the_conclusion_comes_first_then_scores_plots_and_misses():
    page = page_of(make_verdicts("P" * 12, "P" * 12))
    order = re.findall(r'<(?:header|section) id="(\w+)">', page)
    assert order == ["conclusion", "scores", "plots", "misses", "tables"]
    assert (
        words(part(page, "header", "conclusion"))
        .partition("items. ")[2]
        .startswith(
            "tiny cannot be trusted at 90%. It caught 0 of 12 wrong texts (0%) "
            "and accepted 12 of 12 right texts (100%). Try a larger model"
        )
    )
    row = "tiny verdict 0/12 0% (0-22%) 12/12 100% (78-100%) <0.001 not trusted passes nearly"
    assert row in words(part(page, "section", "scores"))


def test_a_bound_under_the_target_never_reads_as_reaching_it():
    scores = words(part(page_of(make_verdicts("F" * 28, "P")), "section", "scores"))
    assert "28/28 100% (89.8-100%)" in scores


def test_each_term_is_explained_once():
    page = page_of(make_study(["a", "b"], items=12))
    unfolded = re.sub(r'<details class="task">.*?</details>\n</details>', "", page, flags=re.S)
    assert sorted(re.findall("<dfn>(.*?)</dfn>", unfolded)) == ["AUC", "asked as", "sign test"]


def test_a_baseline_and_a_rival_task_are_told_as_in_the_terminal():
    old = make_verdicts("F" * 30, "P" * 30, task="old", source="labelled")
    new = make_verdicts("P" * 9 + "F" * 21, "P" * 30, task="new", source="labelled")
    tasks = [TaskInfo(name=name, framings={}, file=name) for name in ("old", "new")]
    baseline = Baseline("base.jsonl", [replace(each, task="new") for each in old] + old, False)
    more = {"tasks": tasks, "baseline": baseline}
    said = " ".join(" ".join(summary_lines(summary_of(old + new, **more))).split())
    header = part(page_of(old + new, **more), "header", "conclusion")
    for start in ("Worse than in base.jsonl", "new is worse than old", "no longer caught: row 8"):
        assert words(re.search(f"<(?:p|li)>({start}.*?)</", header)[1]) in said


def test_the_picks_of_many_models_get_a_table():
    results = [r for m in "abc" for r in make_runs(0, "AB", "AA", model=m, consensus_right=1)]
    assert "c pick 1/2 50% 50% 100% <0.001" in words(part(page_of(results), "section", "scores"))


def test_a_certificate_takes_the_place_of_the_conclusion_with_its_lines_unwrapped():
    report = ["Certified <tiny>", "  as scored, on", "    two lines", "", "note: so"]
    page = page_of(make_verdicts("F", "P"), certification_of(report))
    for markup in (
        "Certified &lt;tiny&gt;</h1>",
        "<li>as scored, on two lines</li>",
        "<p>note: so",
    ):
        assert markup in part(page, "header", "conclusion")
    assert "trusted at" not in page
    assert "trust at" not in page


def test_a_run_with_nothing_to_plot_or_list_carries_no_script():
    page = page_of([make_result(label=None, expected="7")])
    assert "<script" not in page
    assert "script-src 'none'" in page
    assert words(part(page, "section", "misses")) == "Misses None in 1 answer."


def test_the_policy_allows_the_page_its_own_scripts_and_no_request():
    page = page_of(make_verdicts("P", "P"))
    scripts = re.findall("<script>(.*?)</script>", page, re.DOTALL)
    assert len(scripts) == 4
    assert not any("<!--" in script for script in scripts)
    assert re.search('Content-Security-Policy" content="(.*?)"', page)[1] == (
        f"default-src 'none'; script-src {' '.join(map(script_hash, scripts))}; "
        "style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
    )


def test_a_certification_stays_text():
    page = page_of([], certification_of([MARKUP, f"  {MARKUP}", MARKUP], provable=MARKUP))
    assert "<i " not in page
    assert words(part(page, "header", "conclusion")).count(MARKUP) == 3


def test_a_gate_stays_text():
    page = page_of(make_verdicts("F", "P"), gates=[{"passed": False, "message": MARKUP}])
    assert MARKUP in words(part(page, "header", "conclusion"))


@pytest.mark.parametrize(
    ("seconds", "shown"), [(0.0002, "<0.001"), (0.058, "0.058"), (0.31, "0.31"), (26.04, "26.0")]
)
def test_a_quick_judges_time_is_not_rounded_to_nothing(seconds, shown):
    page = page_of([make_result(seconds=seconds)])
    assert html.unescape(re.search('"s/item">(.*?)</td>', page)[1]) == shown


def test_half_a_surrogate_pair_can_be_written():
    assert rb"odd\ud800" in page_of(make_verdicts("P", "P", model="odd\ud800")).encode()


def test_a_repeated_prompt_is_one_miss():
    places = [card["place"] for card in cards(page_of(make_runs(0, "ABA", "BAB")))]
    assert places == ["tiny · framing · pick · runs 1, 3", "tiny · framing · pick · run 2"]


def test_a_verdict_misses_by_the_majority_of_its_runs():
    outvoted, tied = (
        make_runs(8, "ABA", "AAA", label="pass"),
        make_runs(9, "AB", "AA", label="pass"),
    )
    found = cards(page_of([*make_choices("PF?", "F-"), *outvoted, *tied]))
    assert {card["title"]: card["outcome"] for card in found} == {
        "item 0": "wrong text let through",
        "item 2": "unreadable",
        "item 3": "right text rejected",
        "item 4": "cut off",
        "item 9": "tied",
    }


def test_ten_thousand_misses_share_their_prompt_prefix():
    rubric = "Judge with care. " * 200
    results = [
        replace(each, messages=({"role": "user", "content": f"{rubric}\n{each.text}"},))
        for each in make_verdicts("P" * 5000, "F" * 5000)
    ]
    page = page_of(results)
    assert len(packed_misses(page)["rows"]) == 10_000
    assert page.count(rubric) == 1
    assert len(part(page, "section", "misses")) < 3_000_000


def test_a_long_table_says_what_it_leaves_to_its_file():
    table = Table("Flips", ("text",), tuple((f"{n} {'word ' * 100}",) for n in range(501)))
    results = make_verdicts("F", "")
    shown = part(render_page(results, summary_of(results), {"f.csv": table}), "section", "tables")
    assert "f.csv, the first 500 of its 501 lines" in shown
    assert shown.count("…</td>") == 500


def test_the_page_does_not_import_plotly():
    code = "import sys, pytest_judge.reports.html.page; sys.exit('plotly' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
