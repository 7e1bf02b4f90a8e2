import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny_classifiers import SPECIAL, tokenizer

from pytest_judge.engines.classifier.claims import claims
from pytest_judge.engines.classifier.encoding import Encoder
from pytest_judge.engines.classifier.passages import Novelty, SourceText
from pytest_judge.engines.classifier.words import sentences

PARTS = st.lists(st.sampled_from([*SPECIAL, "［SEP］", "[", "SEP]", " ", "red", "{text}"]))
FILLER = " ".join(f"Shelf {n} holds tins." for n in range(200))


def encoder(template):
    whole = tokenizer()
    whole.no_truncation()
    return Encoder(whole.to_str(), template)


def count(text):
    return len(text.split())


def statements(text, question=""):
    return [claim.statement for claim in claims(text, question)]


@pytest.mark.parametrize(
    ("template", "frame"), [(None, [1, 2, 2]), ("{reference}</s>{text}", [1, 4, 2])]
)
@given(passage=PARTS.map("".join), claim=PARTS.map("".join))
def test_judged_text_never_becomes_a_special_token(template, frame, passage, claim):
    ids, types = encoder(template).row(passage, claim)
    assert [token for token in ids if token < len(SPECIAL)] == frame
    assert len(types) == len(ids)


def test_a_field_that_a_text_spells_is_not_filled():
    filled = encoder("{reference} and {text}").row("{text}", "{reference}")
    assert filled[0] == [*encoder(None).row("{text} and {reference}", "")[0][:-1]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. K. Rao paid $4.50. He left.", ["Dr. K. Rao paid $4.50.", "He left."]),
        ("Steps:\n1. Boil it\n2) Stir\n- Serve\n\n---", ["Steps:", "Boil it", "Stir", "Serve"]),
        ("The fee is not\nrefunded.", ["The fee is not refunded."]),
        ("The total:\n42) in all", ["The total:", "42) in all"]),
        ("-5 degrees is the limit.", ["-5 degrees is the limit."]),
        ("店は休みです。明日は開きます。", ["店は休みです。", "明日は開きます。"]),
    ],
)
def test_sentences(text, expected):
    assert sentences(text) == expected


def test_courtesies_lead_ins_and_citations_are_left_out():
    text = (
        "Sure! Based on the given passages, here are the steps to boil an egg:\n"
        "1. Heat the water (Passage 2).\n2. Passage 1 states that eggs take 6 minutes [3].\n"
        "I hope this helps! Let me know if you have any other questions."
    )
    found = statements(text, "How do I boil eggs?")
    assert found == ["Heat the water.", "Eggs take 6 minutes ."]


@pytest.mark.parametrize(
    "sentence",
    [
        "Here are the steps, since the kettle was recalled:",
        "Let me know if you want the free upgrade.",
        "According to the CEO, it is safe.",
        "The passages do not mention a fee.",
        "It is free.",
        "Use items[3] for that.",
        "Is it not free?",
        "Shipping is free:",
        "Here is why shipping is free:",
        "Shipping is free, as follows:",
        "It is free if you follow these steps:",
        "The following cannot be shipped:",
    ],
)
def test_what_may_claim_something_is_read_as_it_is(sentence):
    assert statements(f"The kettle boils water.\n{sentence}", "Is shipping free?")[1] == sentence


def test_a_text_of_courtesies_alone_is_judged_whole():
    assert statements("Sure! Good luck.") == ["Sure! Good luck."]


def test_a_pronoun_is_also_read_after_the_sentence_that_it_points_to():
    found = statements("Ann is the mayor. She won. In May she left. Bea stayed.")
    assert found[4:] == ["Ann is the mayor. She won.", "Ann is the mayor. In May she left."]


def test_a_repeated_sentence_is_read_after_each_that_it_points_to():
    found = statements("Ann led. She resigned. Bea led. She resigned.")
    assert found[3:] == ["Ann led. She resigned.", "Bea led. She resigned."]


def test_a_short_item_is_also_read_after_the_line_that_opens_its_list():
    text = "The following items can be returned:\n- Shoes\n- Hats\nKeep the receipt."
    assert statements(text, "Which items can be returned?")[3:] == [
        "The following items can be returned: Shoes",
        "The following items can be returned: Hats",
    ]
    assert statements("Here is a summary:\n- Red shoes\n- Hats") == ["Red shoes", "Hats"]


def test_a_negated_lead_in_is_never_left_out():
    lead_in = "The following cannot be returned:"
    assert lead_in in statements(f"{lead_in}\n- Shoes on sale.", "What can be returned?")


def test_a_courtesy_that_says_yes_is_read_with_its_question():
    text = "Certainly! Orders ship on every working day."
    assert statements(text, "Can I cancel?")[0] == 'The answer to "Can I cancel?" is: Certainly!'
    assert statements(text, "Can you tell me when orders ship?") == [
        text.removeprefix("Certainly! ")
    ]


def test_a_bare_answer_is_read_with_its_question():
    assert statements("Lyon", "Where?") == ['The answer to "Where?" is: Lyon']
    assert statements("No. We shut.", "Open?") == ['The answer to "Open?" is: No.', "We shut."]
    assert statements("Lyon") == ["Lyon"]


def test_novelty_counts_new_words_and_swapped_ones():
    source = SourceText("Ann paid Bea 40 euros.", count, 50)
    assert source.novelty("Ann pays Bea.", frozenset()).new_neighbours == 0
    assert source.novelty("Bea paid Ann.", frozenset()) == Novelty(3, 0, 0, 2)
    assert source.novelty("Ann paid 50 yen rent.", frozenset(["rent"])) == Novelty(5, 2, 1, 0)


def test_a_source_that_fits_is_read_as_it_is():
    assert SourceText("1. A\n\n2. B", count, 50).passage("C", 10) == "1. A\n\n2. B"


def test_a_passage_joins_evidence_that_lies_far_apart():
    source = SourceText(f"Ann runs the bakery. {FILLER} The bakery opened in 1990.", count, 50)
    passage = source.passage("Ann's bakery opened in 1990.", 10)
    assert passage == "Ann runs the bakery. The bakery opened in 1990."


def test_a_pronoun_keeps_the_sentence_that_it_points_to():
    source = SourceText(
        f"Ann is the mayor. {FILLER} Bea is a clerk. She resigned in May.", count, 50
    )
    assert "Bea is a clerk. She resigned" in source.passage("Ann resigned in May.", 14)


@given(st.integers(0, 497))
def test_a_source_without_sentences_is_read_in_overlapping_windows(at):
    words = [str(n) for n in range(500)]
    wanted = " ".join(words[at : at + 3])
    passage = SourceText(" ".join(words), count, 20).passage(wanted, 20)
    assert wanted in passage
    assert count(passage) <= 20
