"""One clear message, a failing status and no traceback."""

import pytest


def assert_refused(run, *words):
    output = " ".join(" ".join(run.outlines + run.errlines).split())
    assert run.ret not in (0, pytest.ExitCode.INTERNAL_ERROR, pytest.ExitCode.NO_TESTS_COLLECTED)
    assert "Traceback" not in output
    assert ".py:" not in output
    for each in words:
        assert each in output


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--judge-model qwen3-06b", "did you mean 'qwen3-0.6b'"),
        ("--judge-model literal --judge-task judgement", "did you mean 'judgment'"),
        ("--judge-model missing.gguf", "there is no model file"),
        (f"--judge-model {'long' * 100}.gguf", "there is no model file"),
        ("--judge-model nowhere:f", "cannot load nowhere:f"),
        ("--judge-model literal --judge-items 0", "--judge-items is 0"),
        ("--judge-model literal --judge-runs three", "--judge-runs is three"),
        ("--judge-model literal --judge-think maybe", "choose from off, on, both"),
        ("--judge-model literal --judge-gate caught>=0.9", "accepted"),
        ("--judge-model literal --judge-certify 90", "between 0.5 and 1"),
        ("--judge-model literal --judge-data=missing.csv", "missing.csv"),
        ("--judge-model literal --judge-accept", "needs --judge-regrade"),
        ("--judge-model literal --judge-columns text=a", "Add --judge-data"),
        ("--judge-model literal --judge-regrade=x", "does not go with"),
        ("--judge-model literal --judge-task routing", "given only the pair"),
        ("--judge-model literal .", "--judge-task"),
        ("--judge-model literal --judge-certify=", "--judge-certify is empty"),
        ("--judge-task framing", "name a judge with --judge-model"),
        ("--judge-model math:hypot", "raised TypeError"),
        ("--judge-model builtins:print", "returned None"),
    ],
)
def test_bad_options(project, arguments, said):
    assert_refused(project.run(*arguments.split()), said)


@pytest.mark.parametrize(
    ("yaml", "said"),
    [
        ("items: 6\nframing: verdict", "line 2: unknown key 'framing': did you mean 'framings'"),
        ("items: 6\nframings: [verdcit]", "line 2: framings: unknown framing 'verdcit'"),
        ("items: many", "line 1: items"),
        ("items: 6\nitems: 12", "line 2: 'items' is given twice"),
        ("prompt:\n\tsystem: x", "line 2"),
        ("```yaml\nitems: 6\n```", "in '```yaml'"),
        ("name:\xa0own\nitems: 6", "line 1: 'name:\\xa0own' has a no-break space"),
        ("prompt:\n  template: Is {text} right?", "both {reference} and {text}"),
        (
            "prompt:\n  examples:\n    - reference: a\n      text: b",
            "line 3: 'prompt.examples.label'",
        ),
        ("data: missing.csv", "line 1: data: there is no file"),
        ("data: ~no-such-user/a.csv", "line 1: data: there is no file"),
        ("data: " + "long" * 100, "line 1: data: there is no file"),
        ("grader: judges:missing", "line 1: grader: cannot load judges:missing"),
        ("a: " + "[" * 60 + "]" * 60, "over the limit of 50 levels"),
        ("a: &a [*a]", "aliases nest"),
        (
            "a0: &a0 [x, x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "with aliases expanded",
        ),
        ("", "line 1"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_task_files(project, yaml, said):
    project.write("own.judge.yaml", yaml)
    assert_refused(project.run("own.judge.yaml", "--judge-model=literal"), "own.judge.yaml", said)


@pytest.mark.parametrize(
    ("key", "said"),
    [
        ('judge_model = ["literal"]\njudge_data = ["a.csv"]', "judge_data"),
        ("judge_model = [3]", "unknown model '3'"),
    ],
)
def test_bad_types_in_pyproject_toml(project, key, said):
    project.write("pyproject.toml", f"[tool.pytest.ini_options]\n{key}")
    assert_refused(project.run("-Wignore"), said)


def test_a_prompt_longer_than_the_context(project):
    project.write("pairs.csv", f"reference,text,label\nA,A,1\nB,{'long ' * 500},0\nC,C,1")
    run = project.run(*project.tiny(), "--judge-data=pairs.csv")
    assert_refused(run, "data, item 3: ", "does not fit the 2,048 tokens of tiny")
    run.assert_outcomes(failed=1)


@pytest.mark.parametrize("workers", [[], ["-n2"]])
def test_a_truncated_model(project, workers):
    options = project.tiny()
    file = project.path / "tiny.gguf"
    file.write_bytes(file.read_bytes()[:-5000])
    assert_refused(project.run(*options, *workers), "tiny.gguf", "cut short")


def test_a_damaged_store(project, own_cache):
    (own_cache / "replies.sqlite").write_bytes(b"not a database" * 100)
    assert_refused(project.run(*project.tiny()), "replies.sqlite is damaged", "Move it away")


def test_a_path_that_would_hide_the_projects_gates(project, tmp_path):
    project.tiny()
    model = (project.path / "tiny.gguf").rename(tmp_path / "tiny.gguf")
    project.write("pytest.ini", "[pytest]\njudge_gate = caught>=0.9,accepted>=0.9")
    assert_refused(project.run("--judge-model", model), f"--judge-model={model}")


def test_a_path_elsewhere_is_fine_where_there_is_no_ini_file(project, tmp_path):
    _, *options = project.tiny()
    model = (project.path / "tiny.gguf").rename(tmp_path / "tiny.gguf")
    assert project.run("--judge-model", model, *options).ret == 0
    assert len(project.results) == 48


def test_a_file_that_it_did_not_write_is_never_replaced(project):
    project.write("reports/latest/summary.json", "mine")
    assert_refused(project.run("--judge-model=literal"), "summary.json was not written there")
    assert (project.report / "summary.json").read_text() == "mine"


def test_an_old_runs_tables_go_and_the_users_files_stay(project):
    project.run("--judge-model=literal", "--judge-task=judgment")
    project.write("reports/latest/notes.csv", "mine")
    project.run("--judge-model=literal", "--judge-task=framing")
    names = {path.name for path in project.report.glob("*.csv")}
    assert names == {"framing-test.csv", "notes.csv", "scores.csv"}
