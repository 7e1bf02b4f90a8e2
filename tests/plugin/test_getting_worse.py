"""The work that repeats: comparing prompts, holding a baseline, and following the advice."""

import csv
import shlex
import shutil
from pathlib import Path

import pytest

RELEASED = Path(__file__).parents[2] / "reports" / "baseline.jsonl"
DATA = "--judge-data=pairs.csv"


@pytest.fixture
def project(project):
    rows = [
        f"t-{n},Box {n} is red.,Box {n} is {'wrong' if n % 2 else 'scarlet'}.,{1 - n % 2},{n % 5}"
        for n in range(200)
    ]
    header = "id,reference,text,label,shelf"
    project.write("pairs.csv", "\n".join([header, *rows]))
    project.write("sorted.csv", "\n".join([header, *sorted(rows[10:], reverse=True)]))
    project.write("more.py", MORE)
    return project


MORE = """
def blind(reference, text):
    "Misses the wrong texts on shelf 3."
    return "wrong" not in text or int(text.split()[1]) % 5 == 3

def yes(reply):
    return True

def as_given(reply):
    return reply.startswith("P")

def says(reference, text):
    return "Nope" if "wrong" in text else "Perfect"
"""


def said(run):
    return " ".join(run.stdout.str().split())


def table(project, name):
    return list(csv.DictReader((project.report / name).read_text().splitlines()))


@pytest.mark.parametrize("workers", [[], ["-n2"]])
def test_a_baseline_is_written_held_broken_and_accepted(project, workers):
    def run(judge, *more):
        options = ["--judge-columns=id=id", "--judge-baseline=kept/results.jsonl"]
        return project.run(f"--judge-model={judge}", *options, *more)

    run("judges:knows", DATA).stderr.fnmatch_lines(["*no baseline*Add --judge-accept*"])
    assert run("judges:knows", DATA, "--judge-accept").ret == 0
    baseline = project.path / "kept" / "results.jsonl"
    first = baseline.read_bytes()

    same = run("judges:knows", "--judge-data=sorted.csv")
    assert same.ret == 0
    assert "190 pairs in both; no partner for 0 of this run's and 10 of the baseline's" in said(
        same
    )
    assert "this sample could show a drop of 7 points or more" in said(same)

    worse = run("more:blind", "--judge-data=sorted.csv", *workers)
    assert worse.ret == 1
    worse.stdout.fnmatch_lines(["  no longer caught: row * (ID t-93) “Box 93 is wrong.”"])
    worse.stdout.fnmatch_lines(["FAILED gates::baseline - Worse than in kept/results.jsonl*"])
    assert len(table(project, "flips.csv")) == 19

    assert run("more:blind", DATA, "--judge-accept", "-k", "03").ret == 1
    assert baseline.read_bytes() == first
    assert run("more:blind", DATA, "--judge-accept").ret == 0
    assert run("more:blind", DATA).ret == 0


def test_a_run_does_not_replace_the_baseline_that_it_fails(project):
    project.run("--judge-model=judges:knows", DATA)
    worse = ["--judge-model=more:blind", DATA, "--judge-baseline=reports/latest/results.jsonl"]
    assert [project.run(*worse).ret for _ in range(2)] == [1, 1]
    assert [project.run(*worse, *more).ret for more in (["--judge-accept"], [])] == [0, 0]


def test_accepting_replaces_no_file_but_results(project):
    before = (project.path / "pairs.csv").read_bytes()
    run = project.run("--judge-model=literal", "--judge-baseline=pairs.csv", "--judge-accept")
    assert (run.ret, (project.path / "pairs.csv").read_bytes()) == (4, before)


def test_the_first_releases_results_serve_as_a_baseline(project):
    shutil.copy(RELEASED, project.path / "old.jsonl")
    project.run("--judge-model=literal", "--judge-baseline=old.jsonl")
    assert any(each["matched"] for each in project.summary["baseline"]["pairings"])


@pytest.mark.parametrize("workers", [[], ["-n2"]])
def test_a_later_task_file_is_set_against_an_earlier_one(project, workers):
    for name, grader in (("old", "yes"), ("new", "as_given")):
        project.write(f"{name}.judge.yaml", f"data: pairs.csv\ngrader: more:{grader}")
    run = project.run("old.judge.yaml", "new.judge.yaml", "--judge-model=more:says", *workers)
    assert "new is better than old on the same 200 pairs" in said(run)
    run.stdout.fnmatch_lines(
        [
            "  wrong texts caught: better on 100, worse on 0, p < 0.0001",
            "  right texts accepted: better on 0, worse on 0, p = 1.00",
            "  now caught: row 3 *“Box 1 is wrong.”",
            "  now caught: 90 more, in flips.csv",
            "next: pytest new.judge.yaml --judge-model more:says --judge-certify 0.9",
        ]
    )


def test_by_names_the_slice_that_is_worse(project):
    run = project.run("--judge-model=more:blind", DATA, "--judge-columns=by=shelf")
    assert [row["value"] for row in table(project, "slices.csv") if row["is_worse"] == "True"] == [
        "3"
    ]
    assert "shelf=3: caught 0/20 0% (0-14%), accepted 20/20 100% (86-100%); CLEARLY" in said(run)
    assert "with pairs.csv." in said(run)
    assert "new-words has AUC 0.50, and length alone 0.9" in said(run)


@pytest.mark.parametrize(
    ("judge", "pairs", "promise"),
    [
        ("knows", 200, "0.9"),
        ("knows", 110, "let_through<=0.1"),
        ("scores", 400, "let_through<=0.1"),
    ],
)
def test_the_next_command_works(project, judge, pairs, promise):
    project.write_pairs(pairs)
    output = project.run(f"--judge-model=judges:{judge}", DATA).stdout.str()
    command = shlex.split(output.partition("next: pytest")[2].replace("\\\n", "").split("\n")[0])
    assert command[-2:] == ["--judge-certify", promise]
    assert project.run(*command).ret == 0


@pytest.mark.parametrize(
    ("judge", "pairs", "advice"),
    [("knows", 70, "Label more pairs"), ("coin", 200, "Try a larger model")],
)
def test_no_command_is_given_that_would_fail(project, judge, pairs, advice):
    project.write_pairs(pairs)
    output = said(project.run(f"--judge-model=judges:{judge}", DATA))
    assert advice in output
    assert "next:" not in output


def test_an_unlabelled_file_is_not_sent_to_be_certified(project):
    rows = (f"Box {n} weighs {n + 2} kg.,Box {n} weighs {n + 2} kg." for n in range(100))
    project.write("pairs.csv", "\n".join(["reference,text", *rows]))
    project.write("exact.py", "def same(reference, text): return reference == text")
    output = said(project.run("--judge-model=exact:same", DATA))
    assert "say so with label=" in output
    assert "next:" not in output
    assert "next:" in said(project.run("--judge-model=exact:same", DATA, "--judge-columns=label="))
