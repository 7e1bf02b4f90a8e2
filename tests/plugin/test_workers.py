"""Workers, other plugins and interruptions."""

import sqlite3
from contextlib import closing

import pytest

STOP_AT_THE_TENTH = """
import os, pathlib
seen = []

def pytest_runtest_call(item):
    seen.append(item)
    if len(seen) == 10 and not pathlib.Path("stopped").exists():
        pathlib.Path("stopped").touch()
        {}
"""


def stored(cache):
    with closing(sqlite3.connect(cache / "replies.sqlite")) as database:
        return database.execute("SELECT count(*) FROM replies").fetchone()[0]


def test_workers_ask_each_prompt_once_and_match_a_serial_run(project):
    options = ["--judge-model=judges:logged", "--judge-task=framing,why,judgment"]
    project.run(*options)
    serial, calls = project.counts(), project.calls
    (project.path / "calls.log").unlink()
    assert project.run(*options, "-n2").ret == 0
    assert sorted(project.calls) == sorted(calls)
    assert len(calls) == 54
    assert project.counts() == serial
    assert project.summary["partial"] is False


def test_each_worker_loads_each_model_once_whatever_the_order(project):
    project.write(
        "conftest.py",
        "import os\n"
        "from pytest_judge.engines.llama.session import Session\n"
        "load = Session.__init__\n"
        "def logged(self, path, *rest):\n"
        "    with open('calls.log', 'a') as log: print(os.getpid(), path.name, file=log)\n"
        "    load(self, path, *rest)\n"
        "Session.__init__ = logged\n",
    )
    options = [*project.tiny("one"), *project.tiny("two", context=1024)]
    others = ["-p", "randomly", "--timeout=120", "--cov=judges"]
    assert project.run(*options, "-n2", *others, apart=True).ret == 0
    assert len(project.calls) == len(set(project.calls)) >= 2
    assert len(project.results) == 96


@pytest.mark.parametrize(
    ("stop", "workers"), [("raise KeyboardInterrupt", []), ("os._exit(1)", ["-n2"])]
)
def test_an_interrupted_run_is_partial_and_resumes(project, own_cache, stop, workers):
    project.write("stopper.py", STOP_AT_THE_TENTH.format(stop))
    options = project.tiny()
    assert project.run(*options, *workers, "-p", "stopper", apart=True).ret != 0
    assert project.summary["partial"] is True
    kept = stored(own_cache)
    assert kept >= len({row["request"] for row in project.results})

    assert project.run(*options).ret == 0
    assert len({row["request"] for row in project.results if row["stored"]}) == kept
    assert project.summary["partial"] is False


def test_a_time_out_loses_only_its_own_test(project):
    project.write(
        "slow.py",
        "import time\ncalls = []\n"
        "def judge(reference, text):\n"
        "    calls.append(text)\n"
        "    time.sleep(30 * (len(calls) == 3))\n"
        "    return True\n",
    )
    options = ["--judge-model=slow:judge", "--judge-task=framing", "--judge-items=6"]
    run = project.run(*options, "--timeout=1", apart=True)
    assert run.parseoutcomes() == {"failed": 1, "right": 2, "wrong": 3}
    assert project.summary["partial_reason"] == "5 of 6 questions were answered"


@pytest.mark.parametrize(("body", "status"), [("return HALF", 0), ("raise ValueError(HALF)", 2)])
def test_half_of_a_surrogate_pair_does_not_kill_a_worker(project, body, status):
    project.write("odd.py", f"HALF = 'a \\ud800'\ndef judge(reference, text): {body}")
    run = project.run("--judge-model=odd:judge", "--judge-items=6", "-n1", "--junitxml=junit.xml")
    assert run.ret == status
    if status:
        assert r"raised ValueError: a \ud800" in run.stdout.str()
    else:
        assert [row["reply"] for row in project.results] == ["a \ud800"] * 12
