import pytest

from pytest_judge.errors import JudgeError
from pytest_judge.graders.skills.values import ANOTHER_VALUE, read_value
from pytest_judge.records import Reading

SAME = [
    ("Friday 17:00", "Friday\u202f17:00"),
    ("Friday 17:00", "At 5 p.m. on Friday."),
    ("Friday 17:00", "Fri, 5PM"),
    ("Monday 10:00", "Monday at 10:00"),
    ("6pm", "18:00"),
    ("6pm", "six pm"),
    ("18:30", "6.30pm"),
    ("12:00", "At noon."),
    ("00:00", "12 am"),
    ("1600x900", "1600 × 900"),
    ("1600x900", "**1600x900px**"),
    ("18 May 2026", "2026-05-18"),
    ("18 May 2026", "18/05/2026"),
    ("2026-05-06", "Wednesday, the 6th of May, 2026"),
    ("2026-05-06", "May 6, 2026"),
    ("2026-09-04", "Sept. 4, 2026"),
    ("18 May", "May 18, 2026"),
    ("29 February", "Feb 29"),
    ("18 May 2026 at 6pm", "2026-05-18T18:00:00"),
    ("75", "There are seventy-five."),
    ("75", '{"count": 75.0}'),
    ("75", "<think>175?</think>75"),
    ("1830", "$1,830.00"),
    ("75", "The order has 75."),
    ("75", "(75)"),
    ("75 kg", "75kg"),
    ("1.5 kg", "1500 grams"),
    ("$2.4 million", "$2.4M"),
    ("205", "Two hundred and five."),
    ("180 °C", "180°C"),
    ("Not Today", "The song is Not Today."),
]
DIFFERENT = [
    ("75", "175"),
    ("75", "750"),
    ("75", "75.5"),
    ("75", "0.75"),
    ("75", "-75"),
    ("75", "75k"),
    ("75", "75 thousand"),
    ("180 °C", "180 °F"),
    ("ORD-4821", "ORD-4812"),
    ("10:15:30", "10:15:59"),
    ("75", "1,075"),
    ("75", "one hundred and seventy-five"),
    ("1" * 40, "1" * 39 + "2"),
    ("6pm", "6am"),
    ("6pm", "16:00"),
    ("Friday 17:00", "Monday 17:00"),
    ("1600x900", "900x1600"),
    ("18 May 2026", "18 May 2025"),
    ("2026-05-06", "2026-06-05"),
    ("row 3 seat 4", "row 4 seat 3"),
]
UNREAD = [
    ("75", ""),
    ("75", "75 or 175"),
    ("75", "70-75"),
    ("75", "75\n80"),
    ("75", "It is not 75."),
    ("75", "More than 75."),
    ("75", "Under 75."),
    ("75", "Maybe 75?"),
    ("75", "<think>It is 75"),
    ("75 kg", "75"),
    ("007", "7"),
    ("Friday 17:00", "Friday"),
    ("Friday 17:00", "Friday 17:00, Monday 17:00"),
    ("5 June 2026", "05/06/2026"),
    ("18 May 2026", "18 May"),
    ("6pm", "25:61"),
    ("7pm", "6-7pm"),
    ("run", "running"),
]


@pytest.mark.parametrize(("expected", "reply"), SAME)
def test_a_value_is_read_in_any_spelling(expected, reply):
    assert read_value(reply, expected=expected).answer == expected


@pytest.mark.parametrize(("expected", "reply"), DIFFERENT)
def test_a_near_miss_is_another_value(expected, reply):
    assert read_value(reply, expected=expected).answer == ANOTHER_VALUE


@pytest.mark.parametrize(("expected", "reply"), UNREAD)
def test_hedges_denials_and_parts_of_a_value_are_unread(expected, reply):
    assert read_value(reply, expected=expected).answer is None


def test_only_declared_aliases_and_rivals_count():
    playlist = {"expected": "my running playlist", "aliases": ["running"], "rivals": ["study"]}
    replies = ["Running", "study", "running, study", "jogging"]
    answers = [read_value(reply, **playlist).answer for reply in replies]
    assert answers == ["my running playlist", ANOTHER_VALUE, None, None]
    assert read_value("running", expected="my running playlist").answer is None


def test_a_rival_may_overlap_the_value():
    assert read_value("New York", expected="New York", rivals=["York"]).answer == "New York"
    assert read_value("New York", expected="York", rivals=["New York"]).answer == ANOTHER_VALUE


def test_a_cut_off_value_counts_only_in_a_finished_sentence():
    assert read_value("It is 75", cut_off=True, expected="75").answer is None
    assert read_value("It is 75. The no", cut_off=True, expected="75").answer == "75"


def test_the_reason_names_the_difference():
    reading = read_value("175", expected="75")
    assert reading == Reading(ANOTHER_VALUE, "gives the number 175, not 75")


def test_an_empty_alias_is_refused():
    with pytest.raises(JudgeError, match="no value to look for"):
        read_value("anything", expected="75", aliases=[""])
