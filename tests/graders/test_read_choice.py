import pytest

from pytest_judge.graders import Reading, read_choice
from pytest_judge.questions.plans import Plan, write_questions
from pytest_judge.questions.tasks import builtin_task_files, load_task

TRAINS = {
    "A": "The train leaves Ghent at 09:15.",
    "B": "The train leaves Ghent at 19:15.",
    "C": "The train reaches Ghent at 09:15.",
    "D": "None of the other options states the same facts.",
}
NAMES = ["iron", "zinc", "tin", "lead", "gold", "silver", "copper", "nickel", "cobalt", "sodium"]
METALS = dict(zip("ABCDEFGHIJ", NAMES, strict=True))
LISTING = "\n".join(f"{letter}. {text}" for letter, text in TRAINS.items())

ABOUT_TRAINS = [
    ("B", "B) The train leaves Ghent at 19:15."),
    ("B", "b. the train leaves ghent at 19:15"),
    ("B", "B. It is the evening train."),
    ("B", "The train leaves Ghent at 19:15."),
    ("B", "The option that states the same facts as the reference is:\n\nB. " + TRAINS["B"]),
    ("B", f"**B. {TRAINS['B']}**\n\n{LISTING}"),
    ("B", f"{LISTING}\n\nAnswer: B"),
    ("B", f"{LISTING}\n\nB"),
    ("B", "Option B states the same facts as the reference."),
    ("B", "A. Morning, so no.\nB. Evening. This is correct.\nC. An arrival."),
    ("B", "A: wrong hour\nB: the evening train - correct\nC: wrong verb"),
    ("A", f"A. {TRAINS['A']}\n\nWhy not the rest:\nB. Evening.\nC. An arrival."),
    ("A", f"The correct answer is:\n\nA) {TRAINS['A']}\n\nB) is at night.\nC) is an arrival."),
    ("A", "A matches. None of the other options states the same facts."),
    ("A", "A\n\nReference: It rains.\n\nWhich option fits?\nA. Sun\nB. Rain\nAnswer: B"),
    ("D", "None of the other options states the same facts."),
    ("D", "Answer: none of the above"),
    ("D", "None"),
    ("B", "B. The train leave Gent at 19:15"),
    ("B", "B. The train leaves Ghent at 19:15 p.m."),
    ("A", "A: The train leaves Gent at 9:15."),
    (None, f"A: {TRAINS['B']}"),
    (None, LISTING),
    (None, LISTING.replace("\n", " ")),
    (None, f"Answer: {LISTING}"),
    (
        None,
        f"Which option states the same facts as the reference? Reply with its letter.\n{LISTING}",
    ),
    (None, f"Let us find the correct answer:\n{LISTING}"),
    (None, f"A. {TRAINS['A']}\nThat is the morning.\nB. {TRAINS['B']}\nThat is the evening."),
    (None, f"A. {TRAINS['B']}"),
    (None, f"Reference: {TRAINS['A']}"),
    (None, "The train leaves Ghent at 09:15 or so on Sundays."),
    (None, "Option A names the morning."),
]
ABOUT_METALS = [
    ("C", "The best answer is (C) tin."),
    ("C", "Therefore, option C is correct."),
    ("C", "It melts at 232 degrees, which corresponds to option C."),
    ("C", "Iron and zinc melt far higher. So the metal in question is tin."),
    ("C", "Pewter is mostly made of tin."),
    ("C", "My verdict: [[C]]"),
    ("C", "[[C>A]]"),
    ("C", "<answer>\nC\n</answer>"),
    ("C", "因此，答案是C。"),
    ("C", "A项错误，故选：C"),
    ("C", "### Final Answer\nC"),
    ("C", r"The final answer is $\boxed{\textbf{(C)}\ \text{tin}}$."),
    ("C", r"\boxed{tin}"),
    ("C", '{"reason": "some say the answer is B", "answer": "c"}'),
    ("C", "The answer is A. Wait, iron rusts. It must be C."),
    ("C", "Final answer: A. Actually, no. The answer is C."),
    ("C", "The answer is A or C. Iron rusts. So it is C."),
    ("C", "The answer is C, A is too hard."),
    ("C", "The answer is C because I know that a can is plated with it."),
    ("C", "The answer is (C).\n\nQuestion: Which is yellow?\nThe answer is (E)."),
    ("C", "One might think the answer is A, but C is the right choice."),
    ("C", "The answer is not A. I would go with C."),
    ("C", "A is correct. B is correct. C is incorrect. Thus the false statement is C."),
    ("C", "None of the options is exact, but the closest is (C)."),
    ("C", "So if it is soft, the answer is C."),
    ("C", "As the bar is initially cold and we cannot say more, the answer is C."),
    ("C", "The answer is C. Option A would be the correct answer for magnets."),
    ("C", "The answer is C. The overall resistance is R."),
    ("C", "The most likely metal is tin (choice C). Lead (choice D) is heavier."),
    ("C", "A: Let's see. It is soft, so the answer is C.\nQ: And yellow?\nA: The answer is E."),
    ("C", "A: C"),
    ("C", "Answer: C. With a magnet in the question, the answer would be A."),
    ("C", "C. The last line reads 'the answer is A', which I ignore."),
    (None, '[{"answer": "A", "part": "the first"}, {"answer": "C"}]'),
    ("C", "A: The coating is tin."),
    ("C", "C. tin\nWhich bird swims? Answer Choices: (A) duck (B) owl\nThe answer is (A)."),
    ("C", "The answer is C. The next best answer is A."),
    ("C", "Answer: C. tin\nWrong answers:\nA. iron\nB. zinc\nD. lead"),
    ("C", "The answer could be A. Iron rusts, though. So option C is correct."),
    ("C", "The answer may be (C) tin."),
    ("C", "I'd have to go with C here."),
    ("C", 'Asked "what, if anything, plates a can", I pick option C.'),
    ("C", "If the can is soft, then its coating is (C) tin."),
    ("C", "If the can is hard, then its coating is (A) iron. It is soft, so option C fits."),
    ("C", "C\n\nA duck can\nA. swim\nB. read\nAnswer: A"),
    ("C", "C. [INST] Which bird swims? [/INST] The answer is A."),
    ("C", "Cans are coated with (C) tin.\nQuestion: Which is hard?\nAnswer: A"),
    ("C", "A. iron. This is wrong.\nB. zinc. This is wrong.\nC. tin. This is correct."),
    ("C", "A) Incorrect. It rusts.\nB) Incorrect.\nC) Correct. It is soft."),
    ("C", "Option C is correct because it melts but does not rust."),
    ("C", "The answer is C. Option A is the answer to another question."),
    ("C", "C makes the most sense."),
    ("C", "C. tin\nUnlike tin, iron rusts."),
    ("C", "So the one that does not rust is tin."),
    (None, "It is soft, so it cannot be steel or iron."),
    (None, "Therefore, you would not plate a can with lead."),
    (None, "So option A is partly correct."),
    (None, "Option A is most likely wrong."),
    (None, "The answer is A) iron, B) zinc, and E) gold."),
    ("I", "The answer is I."),
    ("I", "I think (I) is the answer."),
    ("I", "I. cobalt"),
    ("A", "I pick A because it rusts."),
    ("B", "Answer: I believe it is B."),
    (None, "Answer: I do not know."),
    (None, "Answer: A magnet would tell."),
    (None, "The answer is A or B."),
    (None, "Answer: A, C"),
    (None, "The answer is A and then C."),
    (None, "The answer is A, iron; C, tin; or E, gold."),
    (None, "It is found in iron, or in tin."),
    (None, "Answer: (A) and (C)"),
    (None, "The answer is A, but it could also be B."),
    (None, "The correct answers are (A) iron and (C) tin."),
    (None, "The answer could be A. The answer could be C."),
    (None, "A: Let me think about cans."),
    (None, "The answer is not B."),
    (None, "I don't think the answer is B."),
    (None, "Is the answer B?"),
    (None, "If it rusted, the answer would be A."),
    (None, "A is correct. B is correct."),
    (None, "So we can rule out option A."),
    (None, "Therefore, option A is incorrect."),
    (None, "The answer is A. Wait, that is wrong."),
    (None, "Answer: A\nAnswer: B"),
    (None, "Answer: K"),
    (None, "It melts at 232 °C."),
    (None, "Oranges are rich in vitamin C."),
    (None, "It is not tin."),
    (None, "The question is about tin."),
    (None, "The answer is (A) iron, (B) zinc, and (C) tin."),
    (None, ""),
]


@pytest.mark.parametrize(("answer", "reply"), ABOUT_TRAINS)
def test_options_that_are_sentences(answer, reply):
    assert read_choice(reply, TRAINS).answer == answer


@pytest.mark.parametrize(("answer", "reply"), ABOUT_METALS)
def test_ten_short_options(answer, reply):
    assert read_choice(reply, METALS).answer == answer


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("C", "Answer: C\nIt is soft and it"),
        ("C", "C. tin\nC. tin\nC. t"),
        (None, "Answer: C or"),
        (None, "Answer: C. Wait, zinc is also"),
        (None, "Option C is right about the colour. Next"),
        (None, "Taking them in turn.\nA"),
        (None, "The answer is tin"),
    ],
)
def test_a_cut_off_reply_needs_a_firm_answer(answer, reply):
    assert read_choice(reply, METALS, cut_off=True).answer == answer


@pytest.mark.parametrize(
    ("options", "reply", "answer"),
    [
        ({"A": "5", "B": "2.5", "C": "-5"}, "So x is 2.5.", "B"),
        ({"A": "5", "B": "2.5", "C": "-5"}, "So x is -5.", "C"),
        ({"A": "5", "B": "2.5", "C": "-5"}, "So x is 5,000.", None),
        ({"A": "5", "B": "25"}, "So the rod is 25 metres.", "B"),
        ({"A": "5", "B": "25"}, "So the total is 25 million.", None),
        ({"A": "1", "B": "2"}, "1. Read the question.", None),
        ({"A": "cats", "B": "dogs", "C": "A and B"}, "The answer is A and B.", "C"),
        ({"A": "vitamin B", "B": "vitamin A"}, "The answer is vitamin A.", "B"),
        ({"A": "twin", "B": "twin"}, "It is twin.", None),
        ({"a": "up", "b": "down"}, "Answer: B", "b"),
    ],
)
def test_option_texts_are_matched_whole(options, reply, answer):
    assert read_choice(reply, options).answer == answer


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("B", "Yes"),
        (None, "B. No"),
        ("A", "No, the hour is another."),
        ("A", "A. No"),
        (None, "Yes, but the hour differs."),
        (None, "No, I cannot help with that."),
    ],
)
def test_a_plain_yes_or_no_chooses_the_option_that_opens_with_it(answer, reply):
    assert read_choice(reply, {"A": "No, it does not.", "B": "Yes, it does."}).answer == answer


def test_a_letter_with_its_own_text_is_no_slip():
    slips = {"C. tin": False, "**(C) Tin.**": False, "C. tinn": True, "tin": True}
    readings = {reply: read_choice(reply, METALS) for reply in slips}
    assert {reply: each.format_slip for reply, each in readings.items()} == slips
    assert {each.answer for each in readings.values()} == {"C"}


def test_a_reading_says_why_and_flags_a_slip():
    assert [read_choice(reply, METALS) for reply in ("C.", "Answer: C", "Answer: C/D")] == [
        Reading("C", "gives it on its own"),
        Reading("C", "states it as its answer", format_slip=True),
        Reading(None, "names several answers, or none that was on offer"),
    ]


@pytest.mark.parametrize(
    "reply",
    ["Pewter holds tin among other things.", "We can rule out A and B.", "If it is soft, it is C."],
)
def test_a_choice_that_is_not_stated_is_not_inferred(reply):
    assert read_choice(reply, {"A": "iron", "B": "zinc", "C": "tin"}).answer is None


def test_the_letter_that_passes_the_text_outranks_no_rival():
    reply = "The answer is A. That one has the morning train, I see. The answer is B."
    assert [read_choice(reply, TRAINS, text=TRAINS[each]).answer for each in "AB"] == ["B", None]


@pytest.mark.parametrize("task", ["framing", "judgment"])
def test_an_echo_of_the_reference_chooses_nothing(task):
    questions = write_questions(load_task(builtin_task_files()[task]), Plan(runs=1)).questions
    readings = [
        read_choice(each.item.reference, each.options) for each in questions if each.options
    ]
    assert {reading.answer for reading in readings} == {None}
