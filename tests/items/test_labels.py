import re

import pytest

from pytest_judge.errors import JudgeError


def column(name, values):
    rows = [f'Box {n} is red.,Box {n} is a red one.,"{value}"' for n, value in enumerate(values)]
    return "\n".join([f"reference,text,{name}", *rows])


def labels_of(pairs):
    return " ".join(item.label for item in pairs.items)


@pytest.mark.parametrize(
    "words", ["PASS/Fail", "True/FALSE", "1/0", "1.0/0.0", "Yes / no", "Y/N", "ｐａｓｓ/Fail."]
)
@pytest.mark.parametrize("name", ["label", "gold_label", "isCorrect", "review.is faithful"])
def test_usual_labels(load, name, words):
    assert labels_of(load(column(name, words.split("/")), f"label={name}")) == "pass fail"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("faithful", ["Y", "N"]),
        ("check", ["supported", "unsupported"]),
        ("stars", [5, 1, 4]),
        ("x", [n / 97 for n in range(97)]),
        ("share", [f"{n}%" for n in range(100)]),
        ("bewertung", ["richtig", "falsch"]),
        ("seen", ["", "x", ""]),
        ("state", ["no", "no"]),
        ("is_hallucination", ["true", "true"]),
        ("errors", ["", "The colour of the box is not in the source at all, so it is made up."]),
        ("label_id", [0, 1]),
        ("model", ["pass", "fail"]),
    ],
)
def test_a_column_that_could_hold_labels_stops_the_run(load, name, values):
    with pytest.raises(JudgeError, match=f"'{name}' seems to hold labels"):
        load(column(name, values))


def test_so_does_a_nested_one(load):
    rows = [{"reference": "a", "text": "b", "meta": {"reviews": [{"ok": False}]}}]
    with pytest.raises(JudgeError, match=r"label=meta\.reviews\.0\.ok"):
        load(rows)


@pytest.mark.parametrize(
    ("name", "values", "option"),
    [
        ("ticket_id", [7, 8], ""),
        ("latency_ms", [120, 98], ""),
        ("created_at", ["2026-01-02", "2026-01-03"], ""),
        ("shop", ["north", "north"], ""),
        ("shop", ["north", "south"], "by=shop"),
        ("prelude", ["A long account of what was said before this. " * n for n in (1, 2)], ""),
    ],
)
def test_other_columns_do_not(load, name, values, option):
    assert load(column(name, values), option).is_unlabelled


@pytest.mark.parametrize(
    "name", ["is_hallucination", "not_ok", "unsupported", "needs_fix", "defect.score", "erfunden"]
)
def test_labels_that_may_run_the_other_way_are_asked_about(load, name):
    content = column(name, ["false", "true"])
    for option in ("", f"label={name}"):
        with pytest.raises(JudgeError, match=re.escape(f"label={name},pass=VALUE,fail=VALUE")):
            load(content, option)
    assert labels_of(load(content, f"label={name},pass=false,fail=true")) == "pass fail"


@pytest.mark.parametrize(
    ("name", "values", "option", "labels"),
    [
        ("label", [5, 4, 3], "cutoff=4", "pass pass fail"),
        ("helps", ["0,86", "nan", "2e-3", "fail"], "label=helps,cutoff=.5", "pass fail fail"),
        ("label", [1, 0, "odd"], "cutoff=1,fail=odd", "pass fail fail"),
        ("errors", [0, 1, 2], "label=errors,cutoff=1,pass=low", "pass fail fail"),
        ("error_free", [0, 1], "label=error_free,cutoff=1,pass=high", "fail pass"),
    ],
)
def test_grades(load, name, values, option, labels):
    assert labels_of(load(column(name, values), option)) == labels


@pytest.mark.parametrize(
    ("name", "values", "option", "message"),
    [
        ("label", [1, 5], "", "row 3: unknown label '5'.*label=label,cutoff=GRADE"),
        ("label", [1, 5], "cutoff=0.5", "every grade passes cutoff=0.5, as they run from 1 to 5"),
        ("label", [1, "good"], "cutoff=3", "row 3: unknown label 'good'"),
        ("risk", [0.1, 0.9], "label=risk,cutoff=0.5", "which way do the grades of 'risk' run"),
        ("label", ["", " "], "", "the column 'label' has no labels"),
    ],
)
def test_doubtful_grades_are_refused(load, name, values, option, message):
    with pytest.raises(JudgeError, match=message):
        load(column(name, values), option)


def test_rows_with_no_label_are_left_out(load):
    pairs = load(column("label", ["pass", "", "NaN", "fail"]) + "\nno text,,")
    assert [item.number for item in pairs.items] == [2, 5]
    assert pairs.notes[1] == "Left out 3 rows with no label."


def test_nor_are_they_taken_as_good_beside_passing_ones(load):
    rows = [{"reference": "a", "text": "b"}, {"reference": "c", "text": "d", "label": True}]
    assert [item.number for item in load(rows).items] == [2]


@pytest.mark.parametrize("option", ["", "text=gone", "label=ok"])
def test_messages_carry_no_escape_codes(load, option):
    evil = "\x1b[2J\n::error::x"
    rows = [{"reference": "a", "text": "b", f"label{evil}": n, "ok": evil * n} for n in (0, 1)]
    with pytest.raises(JudgeError) as refusal:
        load(rows, option)
    assert str(refusal.value).isprintable()
