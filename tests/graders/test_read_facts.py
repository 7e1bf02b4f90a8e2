import pytest

from pytest_judge.graders import read_fact_by_fact, read_which_fact

REFERENCE = "The night train leaves Ghent at 19:15."
TEXT = "At 19:15 the night train departs from Bruges."
QUESTION = (
    "Which fact in the text differs from the reference? Name it in a few words. "
    "Reply NONE if all facts match."
)


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("PASS", "**None.**"),
        ("PASS", "All facts match."),
        ("PASS", "There are no differences."),
        ("PASS", "None of the facts differ."),
        ("PASS", "NONE. Only the wording differs."),
        ("PASS", "The text does not differ from the reference."),
        ("PASS", "One says leaves while the other says departs.\nAnswer: NONE"),
        ("PASS", f"{QUESTION}\nNONE"),
        ("FAIL", "The town"),
        ("FAIL", "Bruges"),
        ("FAIL", "Bruges instead of Ghent."),
        ("FAIL", "All facts match except the town."),
        ("FAIL", "The hour is the same, but the town differs."),
        ("FAIL", "The fact that differs is the town from which the night train leaves."),
        ("FAIL", "The town differs. None of the other facts do."),
        (None, TEXT),
        (None, TEXT.lower()),
        (None, f"Reference: {REFERENCE}\nText: {TEXT}"),
        (None, f'The text says "{TEXT}" while the reference says "{REFERENCE}"'),
        (None, QUESTION),
        (None, "The fact that differs is:"),
        (None, "<fact>"),
        (None, "Sorry, I can't tell."),
        (None, "Yes."),
        (None, "The hour is the same."),
        (None, "NONE. The town differs."),
        (None, "Not all facts match."),
        (None, "Almost all facts match."),
        (None, "Bruges\nNONE"),
        ("FAIL", "Town: different\nHour: NONE"),
    ],
)
def test_which_fact(answer, reply):
    assert read_which_fact(reply, reference=REFERENCE, text=TEXT).answer == answer


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("PASS", f"NONE\n\nReference: {REFERENCE}\nText: At 19"),
        ("FAIL", "The town differs. The text has"),
        (None, f"Reference: {REFERENCE}\nText: At 19"),
        (None, "The town"),
    ],
)
def test_which_fact_cut_off(answer, reply):
    assert read_which_fact(reply, cut_off=True, reference=REFERENCE, text=TEXT).answer == answer


@pytest.mark.parametrize(
    ("reply", "cut_off", "answer", "slip"),
    [
        ("town: same\nhour: same\nVERDICT: PASS", False, "PASS", False),
        ("- **town**: different\n\n**VERDICT: FAIL**", False, "FAIL", False),
        ("town: different\nVERDICT: PASS", False, "PASS", False),
        ("VERDICT: FAIL", False, "FAIL", True),
        ("town: different\nhour: same", False, "FAIL", True),
        ("town: different\nhour:", True, None, False),
        ("town: same\nhour: same", False, None, False),
        ("town: same or different", False, None, False),
        ("<fact>: different", False, None, False),
        ("<fact>: same\n<fact>: different\nVERDICT: FAIL", False, None, False),
        ('town: different\n"VERDICT: PASS" or "VERDICT: FAIL"', False, None, False),
    ],
)
def test_fact_by_fact(reply, cut_off, answer, slip):
    reading = read_fact_by_fact(reply, cut_off=cut_off)
    assert (reading.answer, reading.format_slip) == (answer, slip)


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("PASS", "Reply: PASS"),
        ("PASS", "The text does not contain any particular fact that differs from the reference."),
        ("FAIL", 'The fact that differs from the reference is:\n\n"Bruges"'),
        ("FAIL", "The fact that the train has a dining car is not mentioned in the reference."),
        (None, f"The fact that differs from the reference is:\n\n{TEXT}"),
        (None, f'The fact that differs from the reference is:\n\n"Today {TEXT}"'),
    ],
)
def test_which_fact_in_the_words_of_the_question(answer, reply):
    assert read_which_fact(reply, reference=REFERENCE, text=TEXT).answer == answer


def test_a_numbered_placeholder_is_no_fact():
    assert read_fact_by_fact("<fact 1: same>\n<fact2: different>").answer is None
