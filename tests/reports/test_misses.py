from builders import make_result, make_runs

from pytest_judge.records import Change, Weakest
from pytest_judge.reports.misses import describe_miss, headline, missed

DAY = Change("day", "other weekday", "Monday", "Friday")


def test_a_miss_shows_the_change_the_last_message_the_reply_and_the_reading():
    messages = (
        {"role": "system", "content": "Be strict."},
        {"role": "user", "content": "Reference: Monday\n\nText: Friday"},
    )
    result = make_result(
        change=DAY, messages=messages, answer="PASS", reason="opens with it", near_tie=True
    )
    assert describe_miss(result) == [
        "tiny-framing-verdict-0-1: passed a wrong text: answered PASS, expected FAIL",
        "  changed:  day, from “Monday” to “Friday” (other weekday)",
        "  prompt:   Reference: Monday",
        "",
        "            Text: Friday",
        "  reply:    PASS",
        "  reading:  opens with it; a near-tie",
    ]


def test_headlines():
    results = [
        make_result(label="pass", answer="FAIL"),
        make_result(answer=None),
        make_result(answer=None, finish="loop"),
        *make_runs(0, "A", "B"),
    ]
    assert [headline(result) for result in results] == [
        "failed a right text: answered FAIL, expected PASS",
        "no answer was read, expected FAIL",
        "cut off before an answer, expected FAIL",
        "answered B, expected A",
    ]


def test_a_pick_is_not_blamed_on_the_change_in_another_option():
    picks = make_runs(0, "AA", "BC", options=4, option_changes={"B": DAY})
    assert ["changed:" in describe_miss(pick)[1] for pick in picks] == [True, False]


def test_control_characters_are_spelt_out():
    result = make_result(answer=None, reply="\x1b[2J\x9b\rok\u202e\ud800\u2028", id="a\x07")
    lines = describe_miss(result)
    assert lines[0].startswith(r"a\x07: ")
    assert lines[2] == r"  reply:    \x1b[2J\x9b\rok\u202e\ud800\u2028"


def test_a_long_reply_keeps_both_ends():
    result = make_result(answer=None, reply="a" * 3000 + "z" * 3000, finish="length")
    assert [line.strip() for line in describe_miss(result)[2:]] == [
        "reply:    " + "a" * 1000,
        "[4,000 more characters in results.jsonl]",
        "z" * 1000,
        "reading:  cut off at the token limit",
    ]


def test_a_miss_on_the_users_data_says_where_it_is_and_what_is_weakest():
    result = make_result(
        item=4,
        row_id="a\n7",
        source="labelled",
        label="pass",
        answer=None,
        band=(-1, 1),
        messages=(),
        reply="",
        weakest=Weakest("It ships today.", "It ships on Monday."),
    )
    lines = describe_miss(result, "logs.csv")
    assert lines[0].endswith(": UNSURE, expected PASS")
    assert lines[1] == "  from:     logs.csv, row 4 (ID a 7), labelled pass"
    assert lines[-2:] == ["  weakest:  It ships today.", "  nearest:  It ships on Monday."]


def test_a_wrong_twin_is_named_by_its_row():
    result = make_result(item=1_000_012, source="mutated", answer="PASS")
    assert describe_miss(result)[1] == "  from:     row 12, changed"


def test_a_probe_is_no_miss():
    results = [make_result(answer="PASS", probe=probe) for probe in (None, "asked-alone")]
    assert missed(results) == results[:1]
