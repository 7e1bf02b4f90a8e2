from dataclasses import replace

import pytest

from pytest_judge.analysis.audit.checks import full_audit
from pytest_judge.questions.framings import FRAMINGS, complete_prompt, pose
from pytest_judge.questions.orders import Turn
from pytest_judge.questions.plans import Plan, task_item, write_questions
from pytest_judge.questions.prompts import Prompt
from pytest_judge.questions.tasks import Task
from pytest_judge.records import Item

ITEM = Item(0, "Refunds take 14 days. Gift cards are final.", "It takes 14 days.", "pass")
SUPPORTED = Task(name="t", relation="supported", framings=tuple(FRAMINGS))
FOR_PAIRS = [name for name, framing in FRAMINGS.items() if not framing.needs_rewording]


def chat(framing, item, **parts):
    prompt = complete_prompt(framing, Prompt(**parts), item.relation)
    messages = pose(framing, prompt, item, Turn("s", 0, 0), 9).request.messages
    return [message.content for message in messages]


def test_supported_items_pass_the_audit():
    findings = full_audit(write_questions(SUPPORTED, Plan(items=600, runs=1)).questions)
    assert [finding for finding in findings if not finding.passed] == []


def test_a_supported_text_leaves_facts_out_and_a_wrong_one_changes_or_adds():
    items = [task_item(SUPPORTED, 0, number) for number in range(300)]
    assert {item.relation for item in items} == {"supported"}
    assert all(item.options[0].facts.items() < item.facts.items() for item in items)
    kinds = {option.change.kind for item in items for option in item.options[1:]}
    assert {"added claim", "swapped", "other person"} <= kinds
    assert "left out" not in kinds


@pytest.mark.parametrize("framing", FOR_PAIRS)
def test_each_framing_asks_about_the_relation(framing):
    asked = "\n".join(chat(framing, replace(ITEM, relation="supported")))
    assert "claims only what the reference states" in asked or "may leave facts out" in asked
    assert "same facts" not in asked


@pytest.mark.parametrize("framing", FOR_PAIRS)
def test_a_question_is_shown_as_context(framing):
    *examples, asked = chat(framing, ITEM)
    lead = "Question that the text answers (context only, not evidence): How {text} long?\n\n"
    assert chat(framing, replace(ITEM, question="How {text} long?")) == [*examples, lead + asked]


def test_a_template_may_place_the_question():
    asked = chat(
        "verdict", replace(ITEM, question="How long?"), template="{reference}|{question}|{text}"
    )
    assert asked == [f"{ITEM.reference}|How long?|{ITEM.text}"]


def test_a_condition_keeps_the_tuned_examples_and_says_so():
    asked = chat("scored", ITEM, condition="agrees")
    assert len(asked) == 21
    assert all("if the text agrees" in each for each in asked[::2])
    assert len(chat("scored", ITEM, condition="agrees", examples=[])) == 1
    task = Task(name="t", framings=["scored"], prompt=Prompt(condition="agrees"))
    (note,) = write_questions(task, Plan(items=6)).notes
    assert "give prompt.examples" in note


@pytest.mark.parametrize(
    ("relation", "text", "suggested"),
    [
        ("same", "It is red.", True),
        ("supported", "It is red.", False),
        ("same", "A big red box sits here.", False),
    ],
)
def test_short_texts_suggest_the_other_relation(tmp_path, relation, text, suggested):
    path = tmp_path / "pairs.csv"
    rows = [
        f"The {thing} here is big and red.,{text},{label}"
        for thing, label in (("box", "pass"), ("van", "fail"))
    ]
    path.write_text("\n".join(["reference,text,label", *rows]))
    sheet = write_questions(Task(name="t", data=path, relation=relation), Plan())
    assert any("--judge-relation supported" in note for note in sheet.notes) is suggested
    assert {question.item.relation for question in sheet.questions} == {relation}


def test_a_task_names_its_relation_and_probe_in_any_case():
    task = Task(relation="Supported", probe="Fixed-Order")
    assert (task.relation, task.probe) == ("supported", "fixed-order")
