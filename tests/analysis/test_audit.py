"""The audit is proved on sound tasks, and on tasks with one flaw planted."""

import json
import re
from dataclasses import replace

import pytest

from pytest_judge.analysis.audit.checks import full_audit, quick_checks
from pytest_judge.analysis.audit.findings import Finding
from pytest_judge.items.generated.generator import generate_item
from pytest_judge.items.generated.solvers import SURFACE_SOLVERS, consensus_score, expected_score
from pytest_judge.questions import framings, plans
from pytest_judge.questions.plans import Plan, write_questions
from pytest_judge.questions.tasks import Task, builtin_task_files, load_task
from pytest_judge.records import Statement

REWORDING = "a right text is a true rewording"
DISTINCT = "no two options state the same facts"
ONE_FACT = "a wrong text differs in exactly one fact"
RIGHT_LETTER = "the right option stands at every letter alike"
CHECKED_LETTER = "the checked text stands at every letter alike"
ONE_LETTER = "always one letter scores as chance"
GRADERS = "graders tell a right answer from a wrong one"


def questions(name="framing", items=30, seed=0, runs=3, **changes):
    task = load_task(builtin_task_files()[name]).model_copy(update=changes)
    return write_questions(task, Plan(seed=seed, items=items, runs=runs)).questions


def failed(findings):
    return {finding.check for finding in findings if not finding.passed}


def detail(findings, check):
    return next(finding.detail for finding in findings if finding.check == check)


@pytest.fixture
def plant(monkeypatch):
    """Make the generator pass each item's options through `flaw(item, options)`."""

    def planting(flaw):
        def flawed(*arguments):
            item = generate_item(*arguments)
            options = tuple(flaw(item, list(item.options)))
            return replace(item, options=options, text=options[item.label == "fail"].text)

        monkeypatch.setattr(plans, "generate_item", flawed)

    return planting


@pytest.mark.parametrize("name", ["judgment", "framing"])
def test_solvers_stay_within_5_points_of_chance(name):
    findings = full_audit(questions(name, items=1002, runs=1))
    assert not failed(findings)
    solvers = [finding.detail for finding in findings if finding.check.startswith("solver")]
    assert len(solvers) == 8
    for each in solvers:
        score, chance = map(float, re.findall(r"([\d.]+)%", each))
        assert abs(score - chance) < 5


@pytest.mark.parametrize("name", builtin_task_files())
def test_builtin_tasks_are_sound(name):
    findings = full_audit(questions(name, items=60))
    assert GRADERS in {finding.check for finding in findings}
    assert not failed(findings)


@pytest.mark.parametrize("items", [6, 12, 18, 24, 42, 78])
def test_quick_checks_raise_no_false_alarm(items):
    everything = ("pick", "choice", "ab-verdict", "contrast")
    for seed in range(3):
        assert not failed(quick_checks(questions(items=items, seed=seed, framings=everything)))


def test_a_rewording_that_is_its_reference(plant):
    def flaw(item, options):
        if item.number == 8:
            options[0] = replace(options[0], text=item.reference.upper())
        return options

    plant(flaw)
    findings = quick_checks(questions())
    assert failed(findings) == {REWORDING}
    assert detail(findings, REWORDING).startswith("item 8: the right text repeats the reference")


def test_a_rewording_that_changes_a_fact(plant):
    plant(lambda _, options: [replace(options[0], facts={}), *options[1:]])
    assert failed(quick_checks(questions())) == {REWORDING}


def test_two_options_with_the_same_facts(plant):
    def flaw(item, options):
        if item.level > 1:
            options[3] = replace(options[3], facts=options[2].facts)
        return options

    plant(flaw)
    findings = quick_checks(questions())
    assert failed(findings) == {DISTINCT}
    assert detail(findings, DISTINCT).endswith("state the same facts (19 more)")


@pytest.mark.parametrize(
    ("spoil", "checks"),
    [
        (lambda item, wrong: replace(wrong, facts={**wrong.facts, "extra": "x"}), {ONE_FACT}),
        (lambda item, wrong: replace(wrong, facts=item.facts), {ONE_FACT, DISTINCT}),
        (lambda item, wrong: replace(wrong, text=item.reference), {ONE_FACT}),
    ],
    ids=["two facts", "no fact", "no word"],
)
def test_a_wrong_text_that_does_not_change_one_fact(plant, spoil, checks):
    plant(lambda item, options: [options[0], spoil(item, options[1]), *options[2:]])
    assert failed(quick_checks(questions())) == checks


def test_exchanged_labels():
    other = {"pass": "fail", "fail": "pass"}
    asked = questions(framings=("verdict",))
    flipped = [
        replace(each, item=replace(each.item, label=other[each.item.label])) for each in asked
    ]
    assert failed(quick_checks(flipped)) == {"labels follow from the facts"}


def test_labels_that_balance_overall_but_not_at_each_level():
    asked = [each for each in questions(items=12) if each.number not in (0, 3)]
    assert quick_checks(asked)[0] == Finding(
        "PASS and FAIL are balanced",
        False,
        "level 1: 1 PASS, 2 FAIL; level 2: 2 PASS, 1 FAIL; level 3: 2 PASS, 2 FAIL",
    )


def pin(monkeypatch, index, only_fail):
    """Keep the shuffle, but move one option to A."""
    shuffled = framings.letters

    def letters(count, turn):
        order = shuffled(count, turn)
        if turn.offset or not only_fail:
            order[order.index("A")], order[index] = order[index], "A"
        return order

    monkeypatch.setattr(framings, "letters", letters)


def test_the_checked_wrong_text_always_at_a(monkeypatch):
    pin(monkeypatch, 1, only_fail=True)
    findings = quick_checks(questions())
    assert detail(findings, CHECKED_LETTER).startswith(
        "choice, run 1, FAIL items at level 1: the checked text stands at A 5, B 0"
    )
    assert {CHECKED_LETTER, ONE_LETTER} <= failed(full_audit(questions(items=300, runs=1)))


def test_the_right_option_always_at_a(monkeypatch):
    pin(monkeypatch, 0, only_fail=False)
    findings = full_audit(questions("judgment", items=60))
    assert failed(findings) == {RIGHT_LETTER, ONE_LETTER, "solver: first"}


def test_level_3_distractors_that_all_keep_one_wording(plant):
    def flaw(item, options):
        if item.level == 3:
            options[1:] = [replace(option, wording=-1) for option in options[1:]]
        return options

    plant(flaw)
    findings = full_audit(questions("judgment", items=120))
    assert failed(findings) == {"solver: odd one out in wording"}


def test_a_right_option_in_the_commonest_wording(plant):
    plant(lambda _, options: [replace(each, wording=max(at, 1)) for at, each in enumerate(options)])
    findings = full_audit(questions("judgment", items=300, runs=1))
    assert failed(findings) == {"solver: most typical in wording"}


@pytest.mark.parametrize(("padded", "solver"), [("right", "longest"), ("wrong", "shortest")])
def test_length_that_gives_the_answer_away(plant, padded, solver):
    def flaw(_, options):
        return [
            replace(option, text=option.text + "." * 40 * ((at == 0) == (padded == "right")))
            for at, option in enumerate(options)
        ]

    plant(flaw)
    findings = full_audit(questions(items=60))
    assert failed(findings) == {f"solver: {solver}", "verdict cue: length"}


def test_wrong_texts_that_keep_the_words_of_the_reference(plant):
    def flaw(item, options):
        right, *wrong = options
        marked = [f"{item.reference} {at} {each.change.after}" for at, each in enumerate(wrong)]
        return [
            right,
            *(replace(each, text=text) for each, text in zip(wrong, marked, strict=True)),
        ]

    plant(flaw)
    checks = failed(full_audit(questions(items=120)))
    assert {"verdict cue: shared wording", "solver: odd one out in words"} <= checks


def own_topic(facts, *wordings):
    task = Task(framings="pick, verdict", topic={"name": "t", "facts": facts, "wordings": wordings})
    return write_questions(task, Plan(items=300, runs=1)).questions


def test_consensus_and_word_overlap_are_shown_but_never_fail():
    facts = {name: [f"{name}1", f"{name}2"] for name in "abcde"}
    findings = full_audit(own_topic(facts, "{a} {b} {c} {d} {e}", "{e} {d} {c} {b} {a}"))
    assert not failed(findings)
    # Chance at level 1, and every item at the two levels where each distractor has its own fact.
    assert detail(findings, "solver: agrees most with the rest") == (
        "scores 83.3% of 300 items, where chance is 30.6%; shown, never failed"
    )
    assert detail(findings, "verdict cue: word overlap").startswith("AUC 1.00")


def test_wordings_that_differ_in_punctuation_alone():
    asked = own_topic({"day": "weekday"}, "Come on {day}.", "Come on {day}!")
    assert failed(quick_checks(asked)) == {REWORDING}


def test_a_users_pairs_show_their_imbalance(tmp_path):
    rows = [f"Room {n} is free.,Room {n + (n % 4 == 0)} is vacant.,{n % 4 != 0}" for n in range(40)]
    (tmp_path / "pairs.csv").write_text("\n".join(["reference,text,label", *rows]))
    task = Task(data=tmp_path / "pairs.csv", framings="verdict, contrast")
    findings = full_audit(write_questions(task, Plan()).questions)
    assert not failed(findings)
    assert findings[0].detail == "labelled: 30 PASS, 10 FAIL"


def always_pass(reply):
    return True


def backwards(reply):
    return "FAIL" in reply


def reads_nothing(reply):
    return None


def crashes(reply):
    raise KeyError(reply)


def reads_json(reply):
    return json.loads(reply)["verdict"]


@pytest.mark.parametrize("grader", [always_pass, backwards, reads_nothing, crashes, reads_json])
def test_graders(grader):
    asked = questions(items=6, framings=("verdict",), grader=f"{__name__}:{grader.__name__}")
    assert failed(full_audit(asked)) == (set() if grader is reads_json else {GRADERS})


def test_an_exercise_grader_that_accepts_anything():
    asked = questions("routing", grader=f"{__name__}:accepts_anything")
    asked = [replace(each, arguments={"expected": each.expected}) for each in asked]
    assert quick_checks(asked) == []
    assert failed(full_audit(asked)) == {GRADERS}


def accepts_anything(reply, expected):
    return expected


def statements(*rows):
    return [Statement(row, dict(enumerate(row)), wording=0) for row in rows]


@pytest.mark.parametrize(
    ("rows", "score"),
    [
        (["aaa", "baa", "aba", "aab"], 1),
        (["aa", "ba", "ca", "da"], 1 / 4),
        (["ab", "ba", "cb", "db"], 1 / 3),
        (["ab", "ba", "bc", "bd"], 0),
    ],
)
def test_consensus_score(rows, score):
    assert consensus_score(statements(*rows)) == score


def test_a_solver_splits_ties():
    options = statements("long", "tiny", "no")
    scores = [expected_score(SURFACE_SOLVERS["longest"], options, right) for right in range(3)]
    assert scores == [0.5, 0.5, 0]
