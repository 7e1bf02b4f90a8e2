"""The page in Chromium, used as a reader would use it.

Most misses here are of one label. Such a run has no plot, so its page loads without plotly.
"""

import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from builders import make_result, make_study, make_verdicts
from pages import MARKUP, page_of, summary_of
from playwright.sync_api import expect

import pytest_judge
from pytest_judge.analysis.summary import TaskInfo
from pytest_judge.items.pairs.loading import MUTATED_OFFSET
from pytest_judge.records import Change, Weakest

PHONE = 390
FILE = [TaskInfo(name="data", framings={}, data="logs/week.jsonl")]


def row(item, **fields):
    """A wrong text of the user's, which a function let through."""
    given = {"task": "data", "source": "labelled", "messages": (), "stated": "pass", "reply": ""}
    return make_result(item=item, answer="PASS", **{"row_id": f"a{item}", **given, **fields})


def titles(page):
    return page.locator("[data-field=title]").all_inner_texts()


def status(page):
    return page.locator("output").first.inner_text()


def search(page, words):
    page.get_by_label("Search").fill(words)
    return [int(re.search(r"row (\d+)", title)[1]) for title in titles(page)]


def parts(card):
    names, values = (card.locator(query).all_inner_texts() for query in ("dt", "dd > div"))
    return dict(zip(names, values, strict=True))


def drawn(page):
    page.wait_for_function(
        """() => [...document.querySelectorAll(".area")].every(
            (area) => !area.clientWidth || area.layout?.width === area.clientWidth)"""
    )
    return page


def fits_a_phone(page):
    page.set_viewport_size({"width": PHONE, "height": 800})
    return drawn(page).evaluate("document.documentElement.scrollWidth") == PHONE


def test_a_miss_names_its_file_row_id_and_label_and_shows_what_the_judge_gave(visit):
    scored = row(
        4,
        question="When?",
        weakest=Weakest("It ships on Friday.", "Orders ship on Monday."),
        stated=None,
        score=2.0,
        reason="log-odds 2.00, above 0.00",
        reply="Close enough.",
    )
    page = visit(page_of([scored, row(5, reason="it gave PASS")], tasks=FILE))
    assert titles(page)[0] == "logs/week.jsonl, row 4 (ID a4), labelled fail"
    first, second = map(parts, page.locator("article").all())
    assert first == {
        "Question": "When?",
        "Reference": "Order 4 ships on Monday.",
        "Text": "On Friday, order 4 ships.",
        "Weakest sentence": "It ships on Friday.",
        "Nearest passage": "Orders ship on Monday.",
        "Answer": "PASS, expected FAIL",
        "Score": "log-odds 2.00, above 0.00",
        "Reason": "Close enough.",
    }
    assert list(second) == ["Reference", "Text", "Answer"]
    assert page.locator("article details").count() == 0


@pytest.mark.parametrize("width", [1100, PHONE])
def test_a_long_reference_says_that_it_goes_on_and_keeps_clear_of_the_text(visit, width):
    reference = "Words and more words. " * 200 + "A needle. " + "And so on. " * 100
    page = visit(page_of([row(1, reference=reference)]), width)
    shown, text = (page.locator(f"[data-field={name}]") for name in ("reference", "text"))
    button = page.get_by_role("button", name="Show")

    def bottom(part):
        box = part.bounding_box()
        return box["y"] + box["height"]

    expect(button).to_have_text("Show all 5,510 characters")
    assert shown.bounding_box()["height"] < 200
    assert bottom(shown) < bottom(button) < text.bounding_box()["y"]
    search(page, "needle")
    button.scroll_into_view_if_needed()
    expect(page.locator("mark")).to_be_in_viewport()
    button.click()
    expect(button).to_have_text("Show less")
    assert shown.evaluate("(part) => part.scrollHeight === part.clientHeight")
    assert bottom(shown) < text.bounding_box()["y"]


def test_the_filter_parts_the_two_errors_and_each_total_is_that_of_the_scores(visit):
    results = make_study(["a", "b"], items=6)
    assert any(each.probe and each.outcome == "wrong" for each in results)
    rows, page = summary_of(results).rows, visit(page_of(results))
    missed = sum(each.of - each.right for each in rows)
    assert status(page) == f"1–20 of {missed}"
    assert f"{missed} of {sum(each.of for each in rows)} answers" in page.inner_text("#misses > p")
    for outcome, total in {
        "wrong text let through": sum(each.wrong_texts - each.caught for each in rows),
        "right text rejected": sum(each.right_texts - each.accepted for each in rows),
    }.items():
        page.select_option("[name=outcome]", outcome)
        assert status(page).endswith(f" of {total}")
        assert set(page.locator("[data-field=outcome]").all_inner_texts()) == {outcome}


def test_unsure_is_not_unreadable_and_the_users_columns_filter_too(visit):
    unsure = {"answer": None, "band": (-1, 1), "score": 0.5, "messages": ()}
    results = [row(n, slices={"team": team, "day": "Mon"}) for n, team in enumerate("aab")]
    page = visit(page_of([*results, make_result(item=7, **unsure)]))
    page.select_option("[name=outcome]", "UNSURE")
    assert titles(page) == ["item 7"]
    page.select_option("[name=outcome]", "")
    page.select_option("[name=slices]", "team=b")
    assert titles(page) == ["row 2 (ID a2), labelled fail"]
    assert "team=b: caught 0/1" in page.inner_text("#scores")


def test_search_finds_separate_words_a_phrase_or_one_row_and_marks_the_words(visit):
    results = [
        row(1, reference="A red box (c++).", text="Row 12 is Blue.", row_id="77"),
        row(12, reference="A red crate.", text="The box is green."),
        row(120, reference="A blue crate.", text="It costs 77."),
    ]
    page = visit(page_of(results))
    assert search(page, "blue  RED") == [1]
    assert page.locator("mark").all_inner_texts() == ["red", "Blue"]
    found = {
        "red box": [1, 12],
        '"red box"': [1],
        "(c++": [1],
        "row 12": [12],
        "row 2": [],
        "a12": [12],
        "ID 77": [1],
        "77": [1, 120],
        '"': [1, 12, 120],
        "nowhere": [],
    }
    assert {words: search(page, words) for words in found} == found
    assert status(page) == "No miss matches."


def test_back_and_a_reload_keep_the_filters_the_list_and_the_page(visit, tmp_path):
    page = visit(page_of([row(n, model=model) for model in "ab" for n in range(50)]))

    def seen():
        values = [page.input_value(f"[name={name}]") for name in ("model", "words")]
        return values, status(page), titles(page)[0]

    page.select_option("[name=model]", "b")
    search(page, "friday")
    page.get_by_role("button", name="Next").first.click()
    chosen = (["b", "friday"], "21–40 of 50", "row 20 (ID a20), labelled fail")
    page.reload()
    assert seen() == chosen

    (tmp_path / "other.html").write_text("<p>Another page")
    page.goto((tmp_path / "other.html").as_uri())
    page.go_back()
    assert seen() == chosen

    page.get_by_role("link", name="Misses").click()
    page.reload()
    assert seen() == chosen
    search(page, "row 3")
    page.go_back()
    expect(page.get_by_label("Search")).to_have_value("friday")
    assert seen() == chosen

    (tmp_path / "report.html").write_text(page_of([row(1)]), encoding="utf-8")
    page.reload()
    assert seen() == (["", "friday"], "1–1 of 1", "row 1 (ID a1), labelled fail")


def test_paging_by_keyboard_goes_on_from_the_top_of_the_list(visit):
    page = visit(page_of([row(n) for n in range(50)]))
    top = page.locator(".pager").first
    page.get_by_role("button", name="Next").last.press("Enter")
    expect(top.get_by_text("Next")).to_be_focused()
    expect(page.locator("article").first).to_be_in_viewport()
    page.keyboard.press("Enter")
    assert status(page) == "41–50 of 50"
    expect(top.get_by_text("Previous")).to_be_focused()


def test_the_plots_let_a_swipe_through_and_keep_their_lines_on_top(visit):
    results = [replace(each, score=0.0) for each in make_verdicts("FP" * 20, "PP" * 20)]
    page = drawn(visit(page_of(results), PHONE))
    odds = page.locator("figure", has_text="Odds of PASS")
    painted = odds.locator(".point, .shapelayer path").evaluate_all(
        "(all) => all.map((each) => each.matches('.point') ? 'dot' : 'line')"
    )
    assert painted == ["dot"] * 80 + ["line"]

    area = page.locator(".area").first
    area.evaluate("(area) => area.scrollIntoView({ block: 'center' })")
    box, before = area.bounding_box(), page.evaluate("scrollY")
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    screen = page.context.new_cdp_session(page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 5, "touchEnd"]):
        points = [] if kind == "touchEnd" else [{"x": x, "y": y - 30 * step}]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.wait_for_function("(before) => scrollY > before + 50", arg=before)


def test_one_selector_serves_all_plots_and_opens_on_the_task_in_the_conclusion(visit):
    results = [
        replace(each, score=1.0, reference=f"{task} {each.reference}")
        for task, wrong_texts in {"a": "F" * 12, "b": "F" * 11, "c": "P" * 12}.items()
        for each in make_verdicts(wrong_texts, "P" * 12, task=task)
    ]
    page = visit(page_of(results))

    def shown():
        drawn(page)
        caught = page.locator(".area:visible").first.evaluate("(area) => area.data[0].y[0]")
        return page.input_value("#plots select"), page.locator("figure:visible").count(), caught

    assert "in the task c" in page.inner_text("h1")
    assert page.locator("#scores summary").first.inner_text().startswith("c ")
    assert shown() == ("c", 2, 0)
    page.select_option("#plots select", "a")
    assert shown() == ("a", 2, 1)
    page.reload()
    assert shown() == ("a", 2, 1)


def test_nearly_all_never_reads_as_all(visit):
    page = visit(page_of(make_verdicts("F" * 2495 + "P" * 5, "")))
    assert page.locator("td.share").first.inner_text() == "2495/2500 99.8% (99.5-99.9%)"


def test_a_trusted_judge_comes_first_with_what_to_do_and_a_line_for_each(visit):
    own = {"task": "data", "source": "labelled"}
    results = make_verdicts("P" * 80, "P" * 80, model="weak", **own)
    results += make_verdicts("F" * 80, "P" * 80, model="good", **own)
    tasks = [replace(FILE[0], distinct_texts=(80, 80))]
    page = visit(page_of(results, tasks=tasks))
    assert re.match("good .*can be trusted at 90%", page.inner_text("h1"))
    assert "--judge-model good --judge-certify" in page.inner_text(".command")
    judges = page.locator("header li").all_inner_texts()
    assert [line.split(" (")[0] for line in judges] == [
        "good: trusted",
        "weak: not trusted, passes nearly everything",
    ]
    assert re.search(r"on \d{4}-\d\d-\d\d, with logs/week.jsonl", page.inner_text("header"))
    assert fits_a_phone(page)


def test_a_partial_run_says_so_and_trusts_nobody(visit):
    page = visit(page_of(make_verdicts("F" * 80, "P" * 80), partial="160 of 200 were answered"))
    assert "partial run" in page.inner_text("h1")
    assert page.inner_text("td.trust") == "undecided partial run"
    assert page.locator("[data-trust=trusted], .command").count() == 0


def test_thinking_is_folded_away_until_a_search_finds_something_in_it(visit):
    page = visit(page_of(make_verdicts("P", "", model="tiny+think", thinking="Hmm, perhaps.")))
    assert page.locator("[data-field=thinking]").is_hidden()
    page.get_by_label("Search").fill("perhaps")
    expect(page.locator("[data-field=thinking] mark")).to_be_visible()


def test_a_mutated_row_names_its_row_and_marks_the_change(visit):
    changed = [
        ("At 5:30, 15 men had 5 crates.", "8 crates, 8.5 kg", Change("n", "other", "5", "8")),
        ("Ann paid Bo.", "Bo paid Ann.", Change("payer", "swapped", "Ann", "Bo")),
    ]
    own = {"source": "mutated", "row_id": ""}
    results = [
        row(MUTATED_OFFSET + number, reference=reference, text=text, change=change, **own)
        for number, (reference, text, change) in enumerate(changed, start=1)
    ]
    page = visit(page_of(results, tasks=FILE))
    assert search(page, "row 1") == [1]
    assert titles(page) == ["logs/week.jsonl, row 1, changed"]
    assert page.locator("mark").all_inner_texts() == ["5", "8"]
    search(page, "")
    page.select_option("[name=kind]", "swapped")
    assert page.locator("mark").all_inner_texts() == ["Ann", "Bo", "Bo", "Ann"]


def test_text_stays_text_and_never_widens_the_page(visit):
    fields = ("model", "task", "reference", "text", "question", "row_id", "reply", "thinking")
    results = make_verdicts(
        "P",
        "P",
        **dict.fromkeys(fields, MARKUP),
        source="labelled",
        change=Change(MARKUP, "<i>kind</i>", MARKUP, MARKUP),
        weakest=Weakest(MARKUP, MARKUP),
        slices={MARKUP: MARKUP},
        messages=({"role": "user", "content": MARKUP},),
    )
    wide = [replace(each, model="wide" * 40, reference="wide" * 400) for each in results]
    page = visit(page_of(results + wide))
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    page.get_by_label("Search").fill("</script> <i")
    assert fits_a_phone(page)
    assert "<i>kind</i>" in page.locator(".ytick").all_text_contents()
    texts = page.locator("article").filter(has_not_text="wide").locator(".part [data-field], pre")
    assert texts.all_text_contents().count(MARKUP) == 8
    assert page.locator("i").count() == 0


JUDGES = """
import zlib

def _half(salt):
    def judge(reference, text):
        luck = zlib.crc32(f"{salt}{text}".encode()) ** 2 % 1009 / 1009
        return 0.01 + 0.68 * luck + 0.3 * ("scarlet" in text)
    return judge

one, two = _half("a"), _half("b")
"""


@pytest.fixture
def certify(tmp_path, visit, monkeypatch):
    """The page and the findings of a real certification."""
    monkeypatch.setenv("PYTHONPATH", str(Path(pytest_judge.__file__).parents[1]))

    def run(pairs, models, promise):
        lines = (
            f"Box {n} is red.,Box {n} is {'blue' if n % 2 else 'scarlet'}.,{1 - n % 2}"
            for n in range(pairs)
        )
        (tmp_path / "pairs.csv").write_text("\n".join(["reference,text,label", *lines]))
        (tmp_path / "judges.py").write_text(JUDGES)
        options = [
            "--judge-data=pairs.csv",
            f"--judge-model={models}",
            f"--judge-certify={promise}",
        ]
        subprocess.run([sys.executable, "-m", "pytest", *options], cwd=tmp_path, check=False)
        report = tmp_path / "reports" / "latest"
        found = json.loads((report / "summary.json").read_text())["certification"]
        return drawn(visit((report / "report.html").read_text(encoding="utf-8"))), found

    return run


def test_a_certification_shows_its_tradeoff_and_opens_on_the_checkers_decisions(certify):
    page, found = certify(900, "judges:one,judges:two", "let_through<=0.1")
    assert page.inner_text("h1") == found["report"][0]
    assert page.inner_text("h1").startswith("Certified at let_through<=0.1")
    curve, chosen = page.locator("header .area").evaluate("(area) => area.data")
    assert curve["x"] == [point["let_through"] for point in found["tradeoff"]["points"]]
    assert "at most 10% of wrong texts get PASS, and at least 25%" in page.inner_text("#promise")
    _, corner = page.locator("header .area").evaluate("(area) => area.layout.shapes")
    assert [corner[edge] for edge in ("x0", "x1", "y0", "y1")] == [0, 0.1, 0.25, 1]
    right, wrong = (found["test"]["tallies"][label] for label in ("pass", "fail"))
    assert chosen["x"] == [wrong["errors"] / wrong["texts"]]
    assert chosen["y"] == [(right["texts"] - right["errors"] - right["unsure"]) / right["texts"]]
    assert page.input_value("#plots select") == "certification (labelled)"
    assert page.locator("article .place").first.inner_text().startswith("checker · certification")
    assert "“checker” is the decision of the whole design" in page.inner_text("#scores")
    assert fits_a_phone(page)


def test_a_refusal_gives_the_weaker_promise_that_the_labels_prove(certify):
    page, found = certify(900, "judges:one", "let_through<=0.1,accepted>=0.95")
    assert re.fullmatch("Not certified .* proves only .*%.", page.inner_text("h1"))
    assert page.inner_text(".command") == f"--judge-certify '{found['provable']}'"


def test_a_refusal_before_any_question_is_only_its_reason(certify):
    page, _ = certify(6, "judges:one", "0.9")
    assert "the data is too small" in page.inner_text("h1")
    assert "at most 10% pass" in page.inner_text("#promise")
    assert page.locator("nav, section").count() == 0
