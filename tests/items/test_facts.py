from random import Random

import pytest

from pytest_judge.items.generated.facts import KINDS, numbers_between
from pytest_judge.items.generated.wordings import parse_wording

TRAPS = {(name, trap.name): trap for name, kind in KINDS.items() for trap in kind.traps}


def pairs(kind, trap):
    rng = Random(0)
    return [TRAPS[kind, trap].pair(rng) for _ in range(300)]


@pytest.mark.parametrize(
    ("kind", "value", "spellings"),
    [
        ("amount", 1830, ("$1,830", "1830 dollars", "$1,830.00")),
        ("number", 13, ("13", "thirteen")),
        ("number", 40, ("40", "forty")),
        ("number", 99, ("99", "ninety-nine")),
        ("number", 100, ("100",)),
        ("number", -3, ("-3",)),
        ("weekday", "Thursday", ("Thursday", "Thu")),
        ("date", (2026, 3, 4), ("4 March 2026", "March 4, 2026", "2026-03-04")),
        ("time", (9, 0), ("09:00", "9 am")),
        ("time", (16, 45), ("16:45", "4:45 pm")),
        ("duration", 45, ("45 minutes", "45 min")),
        ("duration", 60, ("60 minutes", "1 hour")),
        ("duration", 95, ("95 minutes", "1 hour 35 minutes")),
        ("duration", 120, ("120 minutes", "2 hours")),
        ("temperature", (180, "Fahrenheit"), ("180 °F", "180 degrees Fahrenheit")),
        ("weight", 250, ("250 g", "250 grams", "0.25 kg")),
        ("weight", 2000, ("2000 g", "2000 grams", "2 kg")),
        ("order-id", 4821, ("ORD-4821",)),
        ("file", "cache_store", ("cache_store.py",)),
    ],
)
def test_spellings(kind, value, spellings):
    assert KINDS[kind].spell(value) == spellings


@pytest.mark.parametrize("name", KINDS)
def test_no_spelling_stands_for_two_values(name):
    kind = KINDS[name]
    trapped = {value for trap in kind.traps for pair in pairs(name, trap.name) for value in pair}
    spellings = [each for value in {*kind.values, *trapped} for each in kind.spell(value)]
    assert len(spellings) == len(set(spellings))


def test_a_time_has_one_reading_even_without_am_or_pm():
    faces = [(hour % 12, minute) for hour, minute in KINDS["time"].values]
    assert len(faces) == len(set(faces))
    assert all(hour for hour, _ in faces)
    assert {time for pair in pairs("time", "12/24-hour clock") for time in pair} <= set(
        KINDS["time"].values
    )


def test_no_fahrenheit_value_is_near_a_celsius_one():
    hottest = max(degrees for _, (degrees, _) in pairs("temperature", "°C against °F"))
    coolest = min(degrees for degrees, _ in KINDS["temperature"].values)
    assert (hottest - 32) / 1.8 < coolest - 20


def test_a_transposition_exchanges_two_neighbouring_digits():
    for one, other in pairs("order-id", "transposed ID"):
        first, second = (at for at in range(4) if str(one)[at] != str(other)[at])
        assert (second - first, sorted(str(one))) == (1, sorted(str(other)))


def test_equal_ranges_are_one_kind():
    assert numbers_between(2, 99) is KINDS["number"]


@pytest.mark.parametrize(
    ("forms", "phrases"),
    [
        ("paid|pay", ["paid", "did not pay", "will pay", "should not pay"]),
        ("were sent|be sent", ["were sent", "were not sent", "will be sent", "should not be sent"]),
        ("was | be", ["was", "was not", "will be", "should not be"]),
        ("washed|wash", ["washed", "did not wash", "will wash", "should not wash"]),
    ],
)
def test_verbs_take_their_auxiliary(forms, phrases):
    wording = parse_wording(f"It {{verb:{forms}}}.")
    auxiliaries = ["did", "did not", "will", "should not"]
    assert [wording.inflect("verb", each) for each in auxiliaries] == phrases


def test_braces_in_wordings_and_values_stay_text():
    assert parse_wording("{{{a.b}}} {c}").fill({"a.b": "{c}", "c": "x"}) == "{{c}} x"
