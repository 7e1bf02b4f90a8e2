import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_judge.engines.baselines import literal
from pytest_judge.items.mutations.mutator import decoys, mutate
from pytest_judge.records import Change

PIECES = [
    *("0", "1", "07", "12", "31", "1,830", "2024", "0.5", "٣", "²", "two", "One", "twenty", "a"),
    *("$", "kg", "hour", "minutes", "million", "°C", "th", "s", "pm", "May", "Sept", "Sun"),
    *("Friday", "ORD", "x.py", "Ann", "Bo", "paid", "was", "not", "built", "2024-02-29", "noon"),
    *(" ", " ", " ", " ", " ", "-", ":", "/", ".", ",", "\n", "\u00a0"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=30)


def mutations(text, reference=None, relation="same"):
    found = (mutate(text, reference or text, random.Random(seed), relation) for seed in range(80))
    return dict(filter(None, found))


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("cost $1,830.50", r"cost (\$[2-4],830|€1,830)\.50"),
        ("at 180 °C", r"at (\d\d0 °C|180 °F)"),
        ("Three eggs", r"(Two|Four|Five|Six) eggs"),
        ("the 21st floor", r"the (18th|19th|20th|22nd|23rd|24th) floor"),
        ("in 1948", r"in 19(4[5679]|5[01])"),
        ("on 27 February", r"on 2[4568] February"),
        ("on 2024-02-01", r"on (2024-02-0[234]|202[123567]-02-01)"),
        ("on 03/04/2024", r"on 03/04/202[123567]"),
        ("at 11 pm", r"at (8|9|10) pm"),
        ("at 23:15", r"at 2[012]:15"),
        ("on Sat", r"on (Mon|Tue|Wed|Thu|Fri|Sun)"),
        ("see ORD-48", r"see ORD-(84|4[5679])"),
        ("in store.py", r"in store(s|_old|_new|_v2)\.py"),
        ("The mill was built here", r"The mill was not built here"),
        ("The mill was not built here", r"The mill was built here"),
        ("Ann Lee paid Bo", r"Bo paid Ann Lee|Ann Lee did not pay Bo|Ann \w+ paid Bo"),
        ("a large dog", r"a small dog|a large (cat|horse|rabbit)"),
        ("an easy test", r"a difficult test"),
        ("made in France", r"made in (?!France)[A-Z]\w+"),
        ("Dr. Lee hired Mr. Bo", r"Mr\. Bo hired Dr\. Lee"),
        (
            "On Monday Ann hired Bo",
            r"On Monday Bo hired Ann|On Monday \w+ hired Bo|On \w+day Ann hired Bo",
        ),
    ],
)
def test_changes_one_thing_and_keeps_its_form(text, pattern):
    found = mutations(text)
    assert found
    assert text not in found
    assert [wrong for wrong in found if not re.fullmatch(pattern, wrong)] == []


@pytest.mark.parametrize(
    "text",
    [
        "Ann married Bo",
        "Ann and Bo met",
        "Al hired Bo and Bo hired Al",
        "Ann hired Bo's firm",
        "at least 5 came",
        "about $200",
        "more than 3 kg",
        "5 or more",
        "Monday or Tuesday",
        "before 2017",
        "Open Monday to Friday",
        "Open Mon-Fri, 9-5pm",
        "from 09:00 until 17:00",
        "4 May 2020 to 6 June 2024",
        "ages 5–12",
        "between 5 and 10",
        "rooms A1 through A9",
        "5, 6 or 7 nights",
        "pay by Friday",
        "closed since 2017",
        "a maximum of 30 kg",
        "it can carry 30 kg",
        "for 18 years and over",
        "sizes such as 8 and 10",
        "in the top 10",
        "she has released six records",
        "seen in France or Spain",
        "never seen in France",
        "May I come in",
        "The Sun rose",
        "one of them",
        "in the 1990s",
        "1. Stir\n2. Bake [3]",
        "Some mills were built here",
        "Tell me if it was built",
        "It was never built",
        "It is not true that it was not built",
        "It was not only big",
    ],
)
def test_leaves_alone_what_might_stay_true(text):
    assert mutations(text) == {}


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("came on Monday", "came that week"),
        ("took 200 days", "took about 200 days"),
        ("Ann hired Bo", "Ann hired him"),
        ("open on Monday", "open Monday to Friday"),
        ("open on Sunday", "open on Sunday, and Tuesday-Friday"),
        ("open on Sunday", "open daily, even on Sunday"),
        ("open at 9 am", "open from 9 am to 5 pm"),
        ("size 15", "sizes 1 to 99, and 15 sells"),
        ("The mill was built here", "The mill stood here"),
    ],
)
def test_changes_only_what_the_reference_states(text, reference):
    assert mutations(text, reference) == {}


def test_change_quotes_both_spellings():
    assert mutations("at 16:00 in room 5", "at 4 pm")["at 17:00 in room 5"] == Change(
        "time", "changed time", "4 pm", "17:00"
    )


def test_new_value_is_not_one_that_the_reference_states():
    found = mutations("on Monday", "on Monday, Tuesday, Wednesday, Thursday, Friday and Saturday")
    assert list(found) == ["on Sunday"]


def test_decoys_change_two_different_facts():
    altered = decoys("due on Monday at 16:00", "due at 4 pm on Monday")
    assert sorted(("Monday" in each, "16:00" in each) for each in altered) == [
        (False, True),
        (True, False),
    ]


@pytest.mark.parametrize("hour", range(1, 12))
def test_no_decoy_states_what_the_text_does(hour):
    altered = decoys("at 16:00", f"at {hour} pm")
    assert altered
    assert f"at {hour + 12}:00" not in altered


@pytest.mark.parametrize(
    ("reference", "text", "expected"),
    [
        ("hello there", "hi", ()),
        ("Ann paid Bo", "Ann paid Bo.", ("Bo paid Ann", "Ann did not pay Bo")),
        ("Ann paid Bo", "Ann was paid by Bo", ("Ann did not pay Bo",)),
        ("Ann paid Bo", "Ann never paid Bo", ()),
    ],
)
def test_decoys_without_values(reference, text, expected):
    assert decoys(reference, text) == expected


@given(texts, st.integers(0, 99))
def test_a_mutation_differs_and_says_how(text, seed):
    if mutation := mutate(text, text, random.Random(seed)):
        wrong, change = mutation
        assert wrong != text
        assert change.before in text
        assert change.after in wrong


@given(texts, texts)
def test_decoys_are_distinct_and_repeatable(reference, text):
    altered = decoys(reference, text)
    assert len({reference, *altered}) == len(altered) + 1 <= 3
    assert text not in altered
    assert altered == decoys(reference, text)
    assert literal(reference, reference)


def test_only_a_supported_text_gets_a_claim_added():
    assert mutations("hello there") == {}
    found = mutations("hello there", relation="supported")
    assert {change.kind for change in found.values()} == {"added claim"}
    assert all(wrong == f"hello there. {change.after}" for wrong, change in found.items())


def test_most_mutations_keep_the_digits():
    text = "The large mill in Leeds was sold to Norris for $400."
    wrong = [mutate(text, text, random.Random(seed))[0] for seed in range(100)]
    assert sum("$400" in each for each in wrong) > 50


def test_a_supported_decoy_is_the_text_with_a_value_changed():
    found = decoys("It weighs 40 kg. It left at 16:00.", "weighs 40 kg", "supported")
    assert len(found) == 2
    assert all(re.fullmatch(r"weighs (?!40 kg)\d\d (kg|lb)", each) for each in found)
