import base64
import hashlib
import html
import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from builders import make_judges, make_result, make_runs, make_verdicts

from pytest_judge.analysis.summary import summarise
from pytest_judge.analysis.tables.study import tables
from pytest_judge.records import Change
from pytest_judge.reports.html.page import render_page

MARKUP = '</script><!--<i id="planted">{{ 7 * 7 }}</i>&amp;\'%{x}'


def page_of(results, certificate=()):
    judges = make_judges(dict.fromkeys(each.model for each in results))
    summary = summarise(results, judges=judges, partial=None)
    return render_page(results, summary, tables(results, summary), certificate)


def part(page, tag, name):
    return re.search(f'<{tag} id="{name}">(.*?)</{tag}>', page, re.DOTALL)[1]


def words(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def packed_misses(page):
    return json.loads(re.search('json">(.*?)</script>', part(page, "section", "misses"))[1])


def script_hash(script):
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def full_of_markup():
    fields = ("model", "task", "reference", "text", "reply", "thinking", "reason")
    return make_verdicts(
        "P",
        "P",
        **dict.fromkeys(fields, MARKUP),
        change=Change(MARKUP, "<i>kind</i>", MARKUP, MARKUP),
        messages=({"role": "user", "content": MARKUP},),
    )


def test_the_conclusion_comes_first_then_scores_plots_and_misses():
    page = page_of(make_verdicts("P" * 12, "P" * 12))
    order = re.findall(r'<(?:header|section) id="(\w+)">', page)
    assert order == ["conclusion", "scores", "plots", "misses", "tables"]
    assert words(part(page, "header", "conclusion")) == (
        "pytest-judge report tiny cannot be trusted at 90%. It caught 0 of 12 wrong texts (0%) "
        "and accepted 12 of 12 right texts (100%)."
    )
    row = "tiny verdict 0/12 0-22% 12/12 78-100% 0.0 not trusted passes nearly everything"
    assert row in words(part(page, "section", "scores"))


def test_a_bound_under_the_target_never_reads_as_reaching_it():
    assert "28/28 89.8-100%" in words(
        part(page_of(make_verdicts("F" * 28, "P")), "section", "scores")
    )


def test_the_picks_of_many_models_get_a_table():
    results = [r for m in "abc" for r in make_runs(0, "AB", "AA", model=m, consensus_right=1)]
    assert "c pick 1/2 50% 50% 100% 0.0" in words(part(page_of(results), "section", "scores"))


def test_a_certificate_takes_the_place_of_the_conclusion():
    page = page_of(make_verdicts("F", "P"), ["Certified <tiny>", "  as scored"])
    assert "Certified &lt;tiny&gt;\n  as scored" in part(page, "header", "conclusion")
    assert "Undecided whether" not in page


def test_a_run_with_nothing_to_plot_or_list_carries_no_script():
    page = page_of([make_result(label=None, expected="7")])
    assert "<script" not in page
    assert "script-src 'none'" in page
    assert words(part(page, "section", "misses")) == "Misses None in 1 test."


def test_the_policy_allows_the_page_its_own_scripts_and_no_request():
    page = page_of(make_verdicts("P", "P"))
    scripts = re.findall("<script>(.*?)</script>", page, re.DOTALL)
    assert len(scripts) == 3
    assert not any("<!--" in script for script in scripts)
    assert re.search('Content-Security-Policy" content="(.*?)"', page)[1] == (
        f"default-src 'none'; script-src {' '.join(map(script_hash, scripts))}; "
        "style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
    )


def test_text_stays_text():
    page = page_of(full_of_markup(), [MARKUP])
    assert "<i " not in page[: page.index("<script>")]
    assert MARKUP in packed_misses(page)["texts"]


def test_half_a_surrogate_pair_can_be_written():
    assert rb"odd\ud800" in page_of(make_verdicts("P", "P", model="odd\ud800")).encode()


def test_a_repeated_prompt_is_one_miss():
    misses = packed_misses(page_of(make_runs(0, "ABA", "BAB")))
    place = misses["fields"].index("place") + 1
    assert [misses["texts"][row[place]] for row in misses["rows"]] == [
        "item 0 · runs 1, 3",
        "item 0 · run 2",
    ]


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


def test_the_page_does_not_import_plotly():
    code = "import sys, pytest_judge.reports.html.page; sys.exit('plotly' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


# Uses the page as a reader would, and leaves what it saw in place of the body.
READER = """
const errors = [];
for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"])
  addEventListener(kind, (event) => errors.push(event.message ?? kind));
setTimeout(() => {
  const one = (query) => document.querySelector(query);
  const texts = (query) => [...document.querySelectorAll(query)].map((each) => each.textContent);
  const set = (name, value) => {
    const control = Object.assign(one(`[name=${name}]`), { value });
    ["input", "change"].forEach((kind) => control.dispatchEvent(new Event(kind)));
    return one("output").value;
  };
  document.querySelectorAll("details").forEach((each) => (each.open = true));
  document.body.style.width = "400px";
  const seen = { errors, first: one("output").value, cards: texts("article").length };
  for (const select of document.querySelectorAll("figure select")) {
    select.selectedIndex = 0;
    select.dispatchEvent(new Event("change"));
  }
  seen.labels = texts(".ytick").filter((label) => label.includes("kind"));
  seen.replies = texts("article:first-child pre");
  seen.planted = texts("i").length;
  seen.overflow = document.body.scrollWidth - 400;
  one("button[value='1']").click();
  seen.second = one("output").value;
  seen.outcome = set("outcome", "cut off");
  seen.both = set("words", "NOWHERE");
  set("outcome", "");
  set("words", "5 CRATES");
  seen.marks = texts("mark");
  set("words", "");
  set("kind", "swapped");
  seen.swapped = texts("mark");
  document.body.textContent = JSON.stringify(seen);
}, 3000);
"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_in_a_browser(tmp_path):
    changed = [
        ("At 5:30, 15 men had 5 crates.", "8 crates, 8.5 kg", Change("n", "other", "5", "8")),
        ("Ann paid Bo.", "Bo paid Ann.", Change("payer", "swapped", "Ann", "Bo")),
    ]
    results = [*full_of_markup(), *make_verdicts("P" * 25 + "--", "P", model="wide" * 40)]
    results += [
        make_result(item=item, reference=reference, text=text, change=change, answer="PASS")
        for item, (reference, text, change) in enumerate(changed)
    ]
    page = page_of(results).replace("script-src ", f"script-src {script_hash(READER)} ", 1)
    path = tmp_path / "report.html"
    path.write_text(page.replace("<body>", f"<body><script>{READER}</script>", 1), "utf-8")
    flags = (
        "--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-sync "
        "--disable-background-networking --disable-component-update --window-size=400,800 "
        "--virtual-time-budget=5000 --dump-dom"
    )
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", path.as_uri()]
    shown = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120)
    seen = json.loads(html.unescape(re.search("<body[^>]*>(.*)</body>", shown.stdout)[1]))
    assert seen == {
        "errors": [],
        "first": "1–20 of 30",
        "cards": 20,
        "labels": ["<i>kind</i>"],
        "replies": [MARKUP] * 3,
        "planted": 0,
        "overflow": 0,
        "second": "21–30 of 30",
        "outcome": "1–2 of 2",
        "both": "No miss matches.",
        "marks": ["5", "8"],
        "swapped": ["Ann", "Bo", "Bo", "Ann"],
    }
