import csv

import pytest

from pytest_judge.support.functions import load_function

REGRADE = "--judge-regrade=reports/latest/results.jsonl"


@pytest.fixture
def regrade(project):
    """Measures with one grader, and gives a function that regrades with another."""

    def write_grader(body):
        project.write("graders.py", f"def read(reply):\n    {body}\n")
        load_function.cache_clear()

    def regrade(body, *more, apart=False):
        write_grader(body)
        return project.run(REGRADE, *more, apart=apart)

    project.write("own.judge.yaml", "items: 6\ngrader: graders:read")
    write_grader("return reply.strip()")
    project.run("own.judge.yaml", "--judge-model=judges:agrees")
    return regrade


def test_unchanged_grades_pass_without_llama_cpp(project, regrade):
    project.write("conftest.py", "import sys\nsys.modules['llama_cpp'] = None")
    regrade("return reply.strip().lower()", apart=True).assert_outcomes(passed=6)


def test_each_changed_grade_fails_and_shows_both_readings(project, regrade):
    run = regrade("return False")
    run.assert_outcomes(failed=6)
    run.stdout.fnmatch_lines(
        ["now fails: right -> wrong", "*reply: *'PASS '", "*before: *PASS (*", "*after: *FAIL (*"]
    )
    run.stdout.fnmatch_lines(["6 replies graded again: 3 now fails, 3 now passes"])
    with (project.report / "regraded.csv").open(encoding="utf-8-sig") as file:
        cells = {r["column"]: (r["before"], r["after"]) for r in csv.DictReader(file)}
    assert (cells["caught"], cells["accepted"]) == (("0", "3"), ("3", "0"))


def test_accepting_changes_only_the_selected_grades(project, regrade):
    before = project.results
    assert regrade("return None", "--judge-accept", "-k", "level1").ret == 0
    assert project.results == [
        {**row, "answer": None, "outcome": "unreadable"} if row["level"] == 1 else row
        for row in before
    ]
    regrade("return None").assert_outcomes(passed=2, failed=4)


def test_accepting_keeps_the_mode_and_removes_what_a_killed_accept_left(project, regrade):
    baseline = project.path / "baseline.jsonl"
    (project.report / "results.jsonl").rename(baseline)
    baseline.chmod(0o600)
    project.write(".baseline.jsonl.0123.judge.part", "a copy")
    regrade("return None", "--judge-regrade=baseline.jsonl", "--judge-accept")
    assert [path.stat().st_mode & 0o777 for path in project.path.glob("*baseline*")] == [0o600]


@pytest.mark.parametrize("body", ["return 1 / 0", "return 'maybe'"])
def test_a_crash_is_an_error_and_is_never_accepted(project, regrade, body):
    before = project.results
    regrade(body, "--judge-accept").assert_outcomes(errors=6)
    assert project.results == before


@pytest.mark.parametrize("line", ['{"id": "cut', "{}", "[" * 100_000, '{"format": 99}'], ids=len)
def test_a_damaged_row_is_named(project, regrade, line):
    with (project.report / "results.jsonl").open("a") as file:
        file.write(line)
    run = regrade("return reply.strip()")
    assert run.ret == pytest.ExitCode.USAGE_ERROR
    run.stderr.fnmatch_lines(["*results.jsonl, line 7: *"])
