import os
import re
import subprocess
import sys
from collections import Counter
from statistics import fmean

import pytest
from hypothesis import given, reject
from hypothesis import strategies as st
from pydantic import ValidationError

from pytest_judge.items.generated.facts import KINDS
from pytest_judge.items.generated.generator import BLOCK, generate_item
from pytest_judge.items.generated.solvers import consensus_score
from pytest_judge.items.generated.topics import OPTIONS_AT_LEVEL, Topic, builtin_topics
from pytest_judge.records import EVERY_ID, SAME_FACTS

TOPICS = list(builtin_topics().values())


@pytest.fixture(scope="module")
def items():
    return [generate_item(TOPICS, "test", number) for number in range(3000)]


def checked_changes(items, kind):
    found = [item for item in items if item.change and item.change.kind == kind]
    assert found
    return found


def assert_sound(item):
    right, *wrong = item.options
    assert len({option.text for option in item.options} | {item.reference}) == len(wrong) + 2
    assert len({tuple(option.facts.items()) for option in item.options}) == len(wrong) + 1
    assert len(item.options) == OPTIONS_AT_LEVEL[item.level]
    assert (right.facts, right.change) == (item.facts, None)
    checked = right if item.label == "pass" else wrong[0]
    assert (item.text, item.change) == (checked.text, checked.change)
    for option in wrong:
        changed = {name for name in item.facts if option.facts[name] != item.facts[name]}
        assert changed == set(option.change.fact.split(" and "))
        assert option.change.before in item.reference
        assert option.change.after in option.text


def test_builtin_items_are_sound(items):
    for item in items:
        assert_sound(item)


def test_a_block_holds_each_label_at_each_level(items):
    assert [(item.label, item.level) for item in items[BLOCK : 2 * BLOCK]] == [
        (label, level) for level in (1, 2, 3) for label in ("pass", "fail")
    ]


@pytest.mark.parametrize("count", [1, 2, 3, 4, 5])
def test_every_topic_meets_every_label_and_level(count):
    made = [generate_item(TOPICS[:count], "s", number) for number in range(BLOCK * count)]
    assert len({(item.topic, item.label, item.level) for item in made}) == len(made)


def test_the_condition_says_nothing_of_label_or_level(items):
    cells = Counter((item.label, item.level) for item in items if item.condition == EVERY_ID)
    assert list(cells.values()) == [50] * BLOCK


@pytest.mark.parametrize("seed", "abcdefghij")
def test_a_default_task_holds_both_conditions(seed):
    conditions = {generate_item(TOPICS, seed, number).condition for number in range(24)}
    assert conditions == {SAME_FACTS, EVERY_ID}


def test_only_the_right_option_mentions_every_id(items):
    for item in (item for item in items if item.condition == EVERY_ID):
        ids = re.findall(r"ORD-\d+", item.reference)
        lacking = [sum(each not in option.text for each in ids) for option in item.options]
        assert lacking == [0] + [1] * (len(item.options) - 1)


def test_every_trap_is_often_the_checked_text_at_level_3_and_never_before(items):
    kinds = Counter(item.change.kind for item in items if item.change and item.level == 3)
    assert {kind for kind, count in kinds.items() if count >= 0.04 * kinds.total()} == {
        "swapped",
        "negation",
        "°C against °F",
        "transposed ID",
        "transposed digits",
        "left out",
        "12/24-hour clock",
        "plural name",
        "tenfold",
    }
    earlier = [item.change.kind for item in items if item.change and item.level < 3]
    assert all(kind.startswith("other ") for kind in earlier)


def test_the_clock_trap_shows_the_same_last_digit(items):
    for item in checked_changes(items, "12/24-hour clock"):
        long, short = sorted((item.change.before, item.change.after), key=lambda each: "pm" in each)
        assert short == f"{long[1:].removesuffix(':00')} pm"


def test_level_1_keeps_the_spellings_and_level_2_changes_them(items):
    for item in (item for item in items if item.topic == "baking" and item.level < 3):
        signs = ["°" in text for text in (item.reference, item.options[0].text)]
        assert signs.count(True) == (2 if item.level == 1 else 1)


def test_sentences_are_tidy_and_short(items):
    texts = [option.text for item in items for option in item.options]
    assert not [
        text for text in texts if re.search(r"^[^A-Z]|[^.]$|[{}]|  |[.,][.,]| a [aeio]", text)
    ]
    assert fmean(len(text.split()) for text in texts) < 17


def test_references_do_not_repeat(items):
    assert len({item.reference for item in items}) == len(items)


def test_the_options_do_not_point_at_the_right_one(items):
    edge = fmean(consensus_score(item.options) - 1 / len(item.options) for item in items)
    assert 0 <= edge < 0.005


def test_an_item_depends_on_its_arguments_alone():
    code = (
        "from pytest_judge.items.generated.generator import generate_item;"
        "from pytest_judge.items.generated.topics import builtin_topics;"
        "topics = list(builtin_topics().values());"
        "print(ascii([generate_item(topics, 's', 10**9 + n) for n in range(60)]))"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "7", "LC_ALL": "C"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    backwards = [generate_item(TOPICS, "s", 10**9 + n) for n in reversed(range(60))]
    assert printed.strip() == ascii(backwards[::-1])
    assert generate_item(TOPICS, "t", 10**9) != backwards[-1]


def topic_of(facts, **more):
    blanks = [
        f"{name}={{{name}{':went|go' if fact.get('kind') == 'verb' else ''}}}"
        for name, fact in facts.items()
    ]
    wordings = [" ".join(blanks), "Also " + " ".join(reversed(blanks))]
    return Topic.model_validate({"name": "t", "facts": facts, "wordings": wordings, **more})


sources = st.one_of(
    st.sampled_from(list(KINDS)).map(lambda kind: {"kind": kind}),
    st.integers(2, 7).map(lambda count: {"values": list("pqrstuv"[:count])}),
    st.integers(1, 6).map(lambda most: {"kind": "number", "between": [0, most]}),
)


@given(st.lists(st.tuples(sources, st.booleans()), min_size=1, max_size=3), st.booleans())
def test_any_valid_topic_makes_sound_items(chosen, swap):
    facts = {f"f{at}": {**source, "several": many} for at, (source, many) in enumerate(chosen)}
    if swap:
        facts |= {"one": chosen[0][0], "other": chosen[0][0]}
    try:
        topic = topic_of(facts, swap=["one", "other"] if swap else [])
    except ValidationError:
        reject()
    for number in range(2 * BLOCK):
        assert_sound(generate_item([topic], "s", number))


def test_a_trap_with_no_values_left_gives_way_to_a_plain_change():
    topic = topic_of({f"f{at}": {"kind": "temperature"} for at in range(20)})
    item = generate_item([topic], "s", 5)
    assert_sound(item)
    assert item.change.kind == "other temperature"
