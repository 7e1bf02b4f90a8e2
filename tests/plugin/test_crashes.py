"""What nobody foresaw is reported once, and no one's text commands the terminal."""

import json

import pytest

from pytest_judge.support.printing import printable

BREAKS = {
    "engine": "from pytest_judge.engines.llama.engine import LlamaEngine as Part\nname = 'stream'",
    "store": "from pytest_judge.running.store import Store as Part\nname = 'get'",
}
CRASH = """
def crash(*_):
    raise TypeError("out of " + "the blue")

setattr(Part, name, crash)
"""
OWN_TESTS = """
def test_own(judge_model, judge_item):
    assert judge_model.ask(judge_item)
"""
COMMANDS = "x\x1b[2J\r::error::a\n::error::b\n \u200b ::stop-commands::c ##[error]d ##vso[task.e]"


@pytest.mark.parametrize("workers", [0, 2])
@pytest.mark.parametrize(("part", "tests"), [("engine", "test_own.py"), ("store", "a.judge.yaml")])
def test_a_crash_is_reported_once(project, part, tests, workers):
    project.write("conftest.py", BREAKS[part] + CRASH)
    project.write("test_own.py", OWN_TESTS)
    project.write("a.judge.yaml", "items: 6")
    run = project.run(tests, *project.tiny(), f"-n{workers}", apart=True)
    assert run.ret != pytest.ExitCode.OK
    run.stdout.fnmatch_lines(["*tiny stopped on an unexpected TypeError: out of the blue*"])
    assert 1 <= run.parseoutcomes()["failed"] <= max(workers, 1)


def assert_harmless(run):
    lines = [*run.outlines, *run.errlines]
    assert any("error::b" in line for line in lines)
    assert [line for line in lines if line.lstrip(" \u200b").startswith("::")] == []
    assert [line for line in lines if any(x in line for x in ("\x1b", "##[", "##vso["))] == []


def test_ordinary_text_is_left_as_it_is():
    text = "a.py::test[1]\n  ## Title: [x]\n\t東京 std::vector"
    assert printable(text) == text


@pytest.fixture
def hostile(project, monkeypatch):
    monkeypatch.setenv("CI", "true")  # pytest then repeats whole messages in its summary
    project.write("loud.py", f"def crash(*_):\n    raise ValueError({COMMANDS!r})")
    return project


@pytest.mark.parametrize("grader", [None, "loud:crash"])
def test_regrading_prints_no_commands(hostile, grader):
    hostile.run("--judge-model=judges:agrees", "--judge-task=framing", "--judge-items=6")
    loud = dict.fromkeys(["id", "reply", "answer", "reason"], COMMANDS) | {"grader": grader}
    chat = {"messages": [{"role": "user", "content": "?"}]}
    hostile.write("old.jsonl", json.dumps(hostile.results[0] | loud | chat))
    assert_harmless(hostile.run("--judge-regrade=old.jsonl", "-v"))


@pytest.mark.parametrize("job", [[], ["--judge-certify=0.9"]], ids=["measuring", "certifying"])
def test_a_judges_exception_prints_no_commands(hostile, job):
    hostile.write_pairs(400)
    assert_harmless(hostile.run("--judge-data=pairs.csv", "--judge-model=loud:crash", *job))


@pytest.mark.parametrize("job", [[], ["--judge-certify=0.9"], ["--judge-audit"]], ids=str)
def test_a_columns_name_prints_no_commands(hostile, job):
    hostile.write("pairs.jsonl", json.dumps({COMMANDS: "a", "other": "b"}))
    model = [] if "--judge-audit" in job else ["--judge-model=literal"]
    assert_harmless(hostile.run("--judge-data=pairs.jsonl", *model, *job))


LOUD_TESTS = {
    "fixture": "def test_own(judge_model): judge_model.ask_pair('a', 'b')",
    "bare": "def test_own(): raise JudgeError(COMMANDS)",
    "colon": "def test_own(): raise JudgeError('a\\n::error::b')",
    "collection": "raise JudgeError(COMMANDS)",
    "assertion": "def test_own(): assert JudgeError and not [COMMANDS]",
}


@pytest.mark.parametrize(
    ("name", "more"), [*((name, "-vv") for name in LOUD_TESTS), ("bare", "-n1")]
)
def test_a_users_own_failure_prints_no_commands(hostile, name, more):
    start = f"from pytest_judge import JudgeError\nCOMMANDS = {COMMANDS!r}\n"
    hostile.write("test_own.py", start + LOUD_TESTS[name])
    model = ["--judge-model=loud:crash"] * (name == "fixture")
    assert_harmless(hostile.run("test_own.py", more, *model))


def test_an_ordinary_failure_keeps_its_form(hostile):
    hostile.write("test_own.py", "def test_own(judge_model): assert [1] == [2]")
    run = hostile.run("test_own.py", "--judge-model=literal", "--color=yes", "-vv")
    [failed] = run.reprec.getfailures()
    assert failed.longrepr.reprcrash.lineno == 1
