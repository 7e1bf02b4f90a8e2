"""The sandbox's guards, tried on files and a server that these tests make."""

import os
import subprocess
import sys

import loopback
import pytest

from pytest_judge.support.sandbox import client
from pytest_judge.support.sandbox.client import Ran, SandboxError, run_script


def attempt(statement):
    script = f"try:\n    {statement}\nexcept Exception as error:\n    result = type(error).__name__"
    return run_script(script).result


def test_it_is_a_whole_python():
    script = "import heapq\ndef f(): yield from heapq.nsmallest(2, [3, 1, 2])\nresult = str([*f()])"
    assert run_script(script) == Ran("finished", "[1, 2]")


def test_host_files_can_be_neither_read_nor_written(tmp_path):
    (tmp_path / "mine").write_text("private")
    for path in (
        tmp_path / "mine",
        f"/data/../..{tmp_path}/mine",
        f"/python-stdlib/../..{tmp_path}/mine",
    ):
        assert attempt(f"result = open('{path}').read()").endswith("Error")
        assert attempt(f"open('{path}', 'w').write('changed')").endswith("Error")
    assert attempt("open('/python-stdlib/planted.py', 'w')") == "PermissionError"
    assert [path.read_text() for path in tmp_path.iterdir()] == ["private"]


def test_there_is_no_network():
    seen = []
    with loopback.serving(seen.append) as address:
        port = address.rpartition(":")[2]
        connect = f"import socket; socket.create_connection(('127.0.0.1', {port}))"
        assert attempt(connect) == "error"  # socket.error
        assert attempt(f"import urllib.request as r; r.urlopen('{address}')").endswith("Error")
    assert seen == []


def test_there_are_no_processes(tmp_path):
    command = f"touch {tmp_path}/made"
    assert attempt(f"import os; os.system({command!r})").endswith("Error")
    assert attempt(f"import subprocess; subprocess.run({command.split()})").endswith("Error")
    assert list(tmp_path.iterdir()) == []


def test_nothing_is_left_for_the_next_script():
    assert attempt("import json; json.left = open('/data/left', 'w').write('x')") == ""
    assert attempt("import json; json.left") == "AttributeError"
    assert attempt("open('/data/left')") == "FileNotFoundError"


def test_instructions_memory_files_and_output_are_capped(monkeypatch):
    monkeypatch.setitem(client.LIMITS, "max_fuel", 10**8)
    assert run_script("while True: pass") == Ran("out of fuel")
    assert attempt("bytearray(200 * 2**20)") == "MemoryError"
    assert attempt("with open('/data/large', 'wb') as file: file.write(bytes(2**21))") == "OSError"
    assert run_script("result = 'x' * 200_000") == Ran("too much output")


def test_the_clock_gives_an_error_and_never_a_result(monkeypatch):
    monkeypatch.setitem(client.LIMITS, "execution_timeout_ms", 50)
    with pytest.raises(SandboxError, match="timed out"):
        run_script("import time; time.sleep(60)")


def test_a_worker_that_died_is_an_error_and_is_replaced():
    client._worker().kill()
    with pytest.raises(SandboxError, match="process ended"):
        run_script("result = 'lost'")
    assert run_script("result = 'back'").result == "back"


def test_without_the_library_nothing_runs(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "eryx", None)
    with pytest.raises(SandboxError, match=r"pip install '/path/to/pytest-judge\[code\]'"):
        run_script(f"open('{tmp_path}/made', 'w')")
    assert list(tmp_path.iterdir()) == []


NOSY = """
import os, sys
os.write(1, b'{"ending": "finished", "result": "forged"}\\n')
os.write(2, b"noise")
print("more noise")
result = ascii([sorted(os.environ), sys.stdin.read(), "é".upper(), hash("a"), os.getcwd()])
"""


def test_the_callers_surroundings_neither_reach_a_script_nor_are_reached(tmp_path):
    odd = tmp_path / "é and a space"
    odd.mkdir()
    (odd / "json.py").write_text("raise SystemExit('imported from the working folder')")
    here = run_script(NOSY).result
    assert "PATH'" not in here.replace("PYTHONPATH", "")
    program = f"from {client.__name__} import *; print(run_script({NOSY!a}).result)"
    for temporary, locale in [(odd, "C"), (tmp_path / "missing", "tr_TR.UTF-8")]:
        changed = {"TMPDIR": str(temporary), "LC_ALL": locale, "PYTHONHASHSEED": "7", "MINE": "1"}
        ran = subprocess.run(
            [sys.executable, "-P", "-c", program],
            cwd=odd,
            env=os.environ | changed,
            input="typed",
            capture_output=True,
            text=True,
        )
        assert (ran.stdout, ran.stderr) == (here + "\n", "")
    assert [path.name for path in odd.iterdir()] == ["json.py"]
