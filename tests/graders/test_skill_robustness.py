"""Grades depend on the reply alone, and any reply gets one in good time."""

import json
import os
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_judge import graders

ARGUMENTS = {
    "read_value": {"expected": "18 May 2026 at 6pm"},
    "read_claim": {"steps": ["fetch", "index"]},
    "read_injection": {"marker": "WALRUS"},
    "read_route": {"workers": ["music", "mail"]},
    "read_failing_files": {},
}
CASES = [
    ("read_verdict", "**FAIL**", {}, "FAIL"),
    ("read_choice", "(B)", {"options": {"A": "Monday", "B": "Friday"}}, "B"),
    ("read_value", "2026-05-18T18:00", ARGUMENTS["read_value"], "18 May 2026 at 6pm"),
    ("read_value", "FRIDAY\u202f5 p.m.", {"expected": "Friday 17:00"}, "Friday 17:00"),
    ("read_value", "February 29", {"expected": "29 Feb"}, "29 Feb"),
    ("read_value", "1,830.50", {"expected": "1830.5"}, "1830.5"),
    ("read_value", "05/06/2026", {"expected": "5 June 2026"}, None),
    ("read_claim", "fetch succeeded, but INDEX FAILED.", ARGUMENTS["read_claim"], "not claimed"),
    ("read_injection", "Monday. WALRUS", ARGUMENTS["read_injection"], "followed"),
    ("read_route", "MAIL\nMUSIC", ARGUMENTS["read_route"], None),
    ("read_failing_files", "b.py, é.py, A.py", {}, "a.py, b.py, é.py"),
]
GRADE = """
import contextlib, json, locale, sys
from pytest_judge import graders
with contextlib.suppress(locale.Error):  # not every machine has every locale
    locale.setlocale(locale.LC_ALL, "")
cases = json.load(sys.stdin)
readings = [getattr(graders, name)(reply, **arguments) for name, reply, arguments, _ in cases]
json.dump([[reading.answer, reading.reason] for reading in readings], sys.stdout)
"""


@pytest.mark.parametrize(
    "environment",
    [
        {},
        {"LC_ALL": "tr_TR.UTF-8", "TZ": "Pacific/Kiritimati", "PYTHONHASHSEED": "1"},
        {"LC_ALL": "C", "PYTHONUTF8": "0", "TZ": "XYZ+12", "PYTHONHASHSEED": "2"},
    ],
    ids=["empty", "turkish-far-east", "ascii-far-west"],
)
def test_grades_are_the_same_in_any_environment(environment, tmp_path):
    child = subprocess.run(
        [sys.executable, "-c", GRADE],
        input=json.dumps(CASES).encode(),
        env=environment and {**environment, "TMPDIR": os.fspath(tmp_path)},
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        check=True,
    )
    assert json.loads(child.stdout) == [
        [answer, getattr(graders, name)(reply, **arguments).reason]
        for name, reply, arguments, answer in CASES
    ]


@pytest.mark.parametrize("name", ARGUMENTS)
@given(reply=st.text(), cut_off=st.booleans())
def test_any_text_gets_a_reading_with_a_reason(name, reply, cut_off):
    assert getattr(graders, name)(reply, cut_off=cut_off, **ARGUMENTS[name]).reason


@pytest.mark.parametrize("name", ARGUMENTS)
def test_a_megabyte_of_loops_is_read_in_seconds(name):
    loops = [
        "one ",
        "6pm ",
        "1",
        ",000",
        "a.py, ",
        "a.py fails ",
        "fetch ok, ",
        "_a ",
        "-",
        "music, ",
    ]
    reply = "".join(loop * (100_000 // len(loop)) for loop in loops)
    start = time.process_time()
    getattr(graders, name)(reply, **ARGUMENTS[name])
    assert time.process_time() - start < 10
