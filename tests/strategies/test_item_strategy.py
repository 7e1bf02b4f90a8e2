from hypothesis import given

from pytest_judge.graders import read_choice
from pytest_judge.strategies import items


@given(items())
def test_a_rewording_changes_no_fact_and_a_wrong_text_one(item):
    right, *wrong = item.options
    assert (right.facts, right.change) == (item.facts, None)
    for option in wrong:
        changed = {fact for fact in item.facts if option.facts[fact] != item.facts[fact]}
        assert changed == set(option.change.fact.split(" and "))


@given(items())
def test_the_label_follows_the_text_and_no_two_texts_are_equal(item):
    texts = [option.text for option in item.options]
    assert item.text == texts[0 if item.label == "pass" else 1]
    assert len({item.reference, *texts}) == len(texts) + 1


@given(items())
def test_every_option_is_read_when_quoted_and_none_when_all_are(item):
    options = dict(zip("ABCDEF", (option.text for option in item.options), strict=False))
    lines = [f"{letter}. {text}" for letter, text in options.items()]
    for replies in (lines, options.values()):
        assert [read_choice(reply, options).answer for reply in replies] == list(options)
    assert read_choice("\n".join(lines), options).answer is None
