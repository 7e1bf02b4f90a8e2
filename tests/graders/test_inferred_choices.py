import pytest

from pytest_judge.graders import Reading, read_choice
from pytest_judge.questions.plans import Plan, write_sheet
from pytest_judge.questions.tasks import builtin_task_files, load_task


def lettered(*texts):
    return dict(zip("ABCD", texts, strict=False))


METALS = lettered("iron", "zinc", "tin", "lead")
WEATHER = lettered(
    "The sun heats the sea.", "Water vapour condenses into droplets.", "Rocks erode."
)
PARTS = lettered("cell wall", "cell membrane", "nucleus")
PRICES = lettered("$12", "$24", "$1,200", "$30.50")
TRENDS = lettered("increases", "decreases", "does not change")
LOANS = lettered("Ada lent Ben 40 euros.", "Ben lent Ada 40 euros.", "The shop was shut.")


@pytest.mark.parametrize(
    ("options", "reply", "answer"),
    [
        (WEATHER, "Fog forms when water vapour condenses into droplets near the ground.", "B"),
        (WEATHER, "The sun heats the sea first. So water vapour is condensing to droplets.", "B"),
        (WEATHER, "I doubt whether water vapour condenses into droplets here.", None),
        (WEATHER, "Water vapour never condenses into droplets there.", None),
        (WEATHER, "Water is a liquid.", None),
        (WEATHER, "Rocks are hard, and wind over many years can erode soil.", None),
        (PARTS, "The cell membrane controls what enters the cell.", "B"),
        (PARTS, "The nucleus of a cell holds its genes, which a wall could not do.", "C"),
        (PARTS, "Cell walls support plants. Cell membranes filter water.", None),
        (PARTS, "The nucleus holds genes. Therefore, ribosomes make the protein.", None),
        (PARTS, "The nucleus holds genes. Proteins are made by the", None),
        (PARTS, "The question names the nucleus of a cell.", None),
        (PRICES, "Each costs $12. So she pays $24 for both.", "B"),
        (PRICES, "That makes 1200 dollars.", "C"),
        (PRICES, "The answer is 30.5", "D"),
        (PRICES, "Each costs $12. She buys three, and pays $36.", None),
        (PRICES, "So 12 books cost $96.", None),
        (PRICES, "So the cost comes to x + 24 dollars.", None),
        (TRENDS, "If the wire is longer, its resistance will increase.", "A"),
        (TRENDS, "The mass will not change at all.", "C"),
        (TRENDS, "The mass will change.", None),
        (TRENDS, "The mass will not increase.", None),
        (LOANS, "Ada had lent Ben the 40 euros.", None),
        (LOANS, "The shops were shut that day.", "C"),
        (lettered("entailment", "not entailment"), "There is no entailment here.", "B"),
        (lettered("entailment", "not entailment"), "not_entailment", "B"),
        (lettered("bank", "library"), "Answer: A library", "B"),
        (lettered("1/2", "2/3"), r"\boxed{\dfrac{2}{3}}", "B"),
        (lettered("Yes, it does.", "No, something differs."), "Something differs not.", None),
    ],
)
def test_an_option_in_the_replys_own_words(options, reply, answer):
    assert read_choice(reply, options).answer == answer


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("If you mean food cans, the answer is C.", "C"),
        ("The answer is C if the can holds food.", "C"),
        ("If it is soft, the answer is C. If it is hard, the answer is A.", None),
        ("If it is hard, the answer is A. It is soft.", None),
        ("If it were hard, the answer would be A.", None),
        ("We can rule out A, B and D.", "C"),
        ("Option A is wrong. Option B does not fit. Option D is incorrect too.", "C"),
        ("We can rule out A and B.", None),
        ("A and B are wrong. Option D is heavy.", None),
        ("A, B and D are wrong, but so is the last one.", None),
        ("A, B, C and D are wrong.", None),
    ],
)
def test_a_condition_or_an_elimination_that_leaves_one_option(reply, answer):
    assert read_choice(reply, METALS).answer == answer


def test_an_inference_says_why_and_needs_a_finished_reply():
    replies = {
        "Tin keeps food fresh.": "gives it in its own words",
        "If it holds food, the answer is C.": "gives it, and no other, under a condition",
        "A, B and D are wrong.": "rules out all the others",
    }
    for reply, reason in replies.items():
        assert read_choice(reply, METALS) == Reading("C", reason, format_slip=True)
        assert read_choice(reply, METALS, cut_off=True).answer is None


@pytest.mark.parametrize("task", ["framing", "judgment"])
def test_an_echo_of_the_reference_chooses_nothing(task):
    questions = write_sheet(load_task(builtin_task_files()[task]), Plan(runs=1)).questions
    readings = [
        read_choice(each.item.reference, each.options) for each in questions if each.options
    ]
    assert {reading.answer for reading in readings} == {None}
