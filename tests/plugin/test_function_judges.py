"""The forms that a function judge may take."""

import re

import pytest

FORMS = {
    "async": "async def judge(reference, text): return 'wrong' not in text",
    "batch": "def judge(references, texts): return ['wrong' not in text for text in texts]",
    "async batch with questions": (
        "async def judge(references, texts, questions):\n"
        "    return [float(q == 'Why?' and 'wrong' not in t) for t, q in zip(texts, questions)]"
    ),
    "question": "def judge(_, text, question): return question == 'Why?' and 'wrong' not in text",
    "reason": "def judge(_, text): return 'wrong' not in text, 'It looks so.'",
}


def measure(project, source):
    project.write("own.py", source)
    rows = (f"Box {n}.,It is {'wrong' if n % 2 else 'red'}.,Why?,{1 - n % 2}" for n in range(20))
    project.write("pairs.csv", "\n".join(["reference,text,question,label", *rows]))
    return project.run("--judge-model=own:judge", "--judge-data=pairs.csv")


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_verdicts(project, form):
    assert measure(project, FORMS[form]).ret == 0
    assert project.counts() == [("own:judge", "data", "verdict", 10, 10, 10, 10)]
    assert {row["reply"] for row in project.results} == {"It looks so." * (form == "reason")}


def test_a_batch_that_loses_an_answer_is_an_error(project):
    run = measure(project, "def judge(references, texts): return [True] * (len(texts) - 1)")
    assert run.ret == 1
    run.stdout.fnmatch_lines(["*returned 19 answers for 20 pairs*"])


@pytest.mark.parametrize("before", ["def judge(a, b): ", "async def judge(a, b): ", ""])
def test_a_judge_that_exits_is_an_error(project, before):
    run = measure(project, f"from sys import exit\n{before}exit(0)")
    assert run.ret != 0
    assert re.search("own:judge(:| raised) SystemExit", run.stdout.str() + run.stderr.str())
