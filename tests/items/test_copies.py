import random

import pytest

from pytest_judge.items.pairs.copies import mark_copies
from pytest_judge.records import Item

WORDS = [f"w{n}x" for n in random.Random(0).sample(range(10_000), 400)]


def marks(*rows):
    items = [Item(number, *row) for number, row in enumerate(rows, 1)]
    return [(item.group, item.original) for item in mark_copies(items)]


def edited(length, *places):
    return " ".join("other" if at in places else word for at, word in enumerate(WORDS[:length]))


@pytest.mark.parametrize(
    "form",
    [
        "The box is red. (ticket {})",
        "The box is red (case no. {}).",
        "[#{}] The box is red.",
        "Ticket {}: the box is red.",
        "{}. The box is red.",
        "The box is red. Ref: AB-{}",
        "The box is red. {}",
        "The box is red - req_{}f",
        "The box is red #{}",
        "The box is red 2026-03-{} 10:15:00",
        "The box is red.\nSent at 2026-03-01T10:{}:00Z",
        "2026-03-01 10:15:{} The box is red.",
        "The box is red 3f2a9c{}-0b1d-4e55-9a10-77aa01bc23de",
    ],
)
def test_a_tag_makes_no_new_pair(form):
    texts = ["The box is red.", form.format(17), form.format(18)]
    assert marks(*[(text, text, "pass") for text in texts]) == [(None, None), (1, 1), (1, 1)]


@pytest.mark.parametrize(
    "form",
    [
        "Box {} is red.",
        "The total is {}.",
        "Your order is ORD-{}",
        "Your ticket is #{}",
        "It shipped. It weighs {} kg.",
        "It shipped. It weighs {}.",
        "The fee (${}) is due.",
        "The parcel ({} kg) is late.",
        "It left at 2026-03-{} 10:15",
        "Total: {}",
        "({})",
    ],
)
def test_another_fact_makes_a_new_pair(form):
    assert (
        marks((form.format(17), "a", "pass"), (form.format(18), "a", "pass")) == [(None, None)] * 2
    )


def test_long_references_that_nearly_agree_are_one_group():
    references = [edited(200), edited(200, 50, 120), edited(200, *range(0, 200, 9))]
    assert marks(*[(each, "a", "pass") for each in references]) == [
        (None, None),
        (1, 1),
        (None, None),
    ]


def test_one_word_makes_a_new_summary_but_not_a_new_essay():
    texts = [edited(70), edited(70, 30), edited(400), edited(400, 30)]
    assert marks(*[("a", text, "fail") for text in texts]) == [
        (None, None),
        (1, None),
        (1, None),
        (1, 3),
    ]


def test_a_copy_has_the_same_label_and_question():
    items = [
        Item(1, "a", "Yes.", "pass", question="Is it red?"),
        Item(2, "a", "Yes", "fail", question="Is it red?"),
        Item(3, "a", "Yes.", "pass", question="Is it big?"),
        Item(4, "a", "Yes", "pass", question="Is it red? [#4]"),
    ]
    assert [item.original for item in mark_copies(items)] == [None, None, None, 1]
