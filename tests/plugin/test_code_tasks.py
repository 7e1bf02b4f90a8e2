import sys

import pytest

from pytest_judge.questions.plans import Plan, write_questions
from pytest_judge.questions.tasks import Task

INSTALL = "running code needs a sandbox. Run: pip install '/path/to/pytest-judge[code]'"
REVIEWER = """
from pytest_judge.items.code.functions import functions

def knows(reference, text):
    return text in [function.right for function in functions().values()]
"""


def test_code_review_counts_each_description_once(project):
    project.write("reviewer.py", REVIEWER)
    arguments = ["--judge-model=reviewer:knows,judges:agrees", "--judge-task=code-review"]
    run = project.run(*arguments, "--judge-items=1000")
    assert run.ret == 0
    run.stdout.fnmatch_lines(["*1000 items became 80, which is all that there are*"])
    assert [row[3:] for row in project.counts()] == [(40, 40, 40, 40), (0, 40, 40, 40)]
    assert len({(row["reference"], row["group"]) for row in project.results}) == 40


def test_both_tasks_pass_the_audit(project):
    run = project.run("--judge-audit", "--judge-task=code,code-review")
    assert run.ret == 0
    run.stdout.fnmatch_lines(["*ok*labels follow from the facts: true of all 80 items"])


def test_code_is_asked_and_regraded(project):
    assert project.run(*project.tiny(), "--judge-task=code").ret == 0
    assert {row["reason"].partition(" defines")[0] for row in project.results} <= {
        "no code",
        "no finished code",
    }
    assert project.run(f"--judge-regrade={project.report}/results.jsonl").ret == 0


def test_the_seed_deals_the_functions_and_none_twice():
    def prompts(seed, items):
        sheet = write_questions(Task(name="code", exercise="code"), Plan(seed, items))
        return [question.request.messages for question in sheet.questions]

    assert prompts(0, 3) == prompts(0, 5)[:3] != prompts(1, 3)
    assert len(set(prompts(0, 100))) == len(prompts(0, 100)) == 40


def test_every_framing_that_is_allowed_asks_about_code():
    framings = ["verdict", "pick", "choice", "ab-verdict", "scored"]
    task = Task(name="mine", exercise="code-review", framings=framings)
    for question in write_questions(task, Plan(items=2)).questions:
        [message] = question.request.messages
        assert "is a function that does what the reference describes" in message.content
    with pytest.raises(ValueError, match="can only be asked in the framings verdict, pick"):
        Task(exercise="code-review", framings=["contrast"])


@pytest.mark.parametrize("task", ["code", "code-review"])
def test_without_the_extra_a_named_task_says_how_to_install_it(project, monkeypatch, task):
    monkeypatch.setitem(sys.modules, "eryx", None)
    run = project.run("--judge-model=literal", f"--judge-task={task}")
    assert run.ret != 0
    assert f"{task}: {INSTALL}" in run.outlines


def test_without_the_extra_all_says_what_it_left_out(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "eryx", None)
    run = project.run("--judge-model=literal", "--judge-task=all", "--judge-items=6")
    assert run.ret == 0
    assert f"code-review was left out: {INSTALL}" in " ".join(run.stdout.str().split())
