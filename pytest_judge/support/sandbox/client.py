"""Runs a script in a fresh CPython inside WebAssembly, which is given nothing of the host."""

import atexit
import functools
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Literal

from pytest_judge.errors import JudgeError
from pytest_judge.support.files import cache_folder
from pytest_judge.support.sandbox import worker

# Fuel counts instructions, so a busy machine gives the same result. The clock only ends a script
# that waits on the host, and that is an error and never a result.
LIMITS = {
    "max_fuel": 10**10,
    "max_memory_bytes": 128 * 2**20,
    "max_vfs_bytes": 2**20,
    "execution_timeout_ms": 120_000,
}
MOST_CHARACTERS = 100_000
_ONE_AT_A_TIME = threading.Lock()


class SandboxError(JudgeError):
    """The sandbox could not tell what a script does."""


@dataclass(frozen=True)
class Ran:
    ending: Literal["finished", "out of fuel", "crashed", "too much output"]
    result: str = ""  # the script's variable of that name. What it prints is dropped.


def missing_sandbox() -> str | None:
    if find_spec("eryx"):
        return None
    return "running code needs a sandbox. Run: pip install '/path/to/pytest-judge[code]'"


def run_script(script: str) -> Ran:
    if missing := missing_sandbox():
        raise SandboxError(missing)
    request = {"script": script, "limits": LIMITS, "most_characters": MOST_CHARACTERS}
    with _ONE_AT_A_TIME:
        reply = json.loads(_exchange(json.dumps(request)))
    if "failure" in reply:
        raise SandboxError(f"the sandbox gave no result: {reply['failure']}.")
    return Ran(**reply)


def _exchange(request: str) -> str:
    process, reply = _worker(), ""
    assert process.stdin is not None
    assert process.stdout is not None
    try:
        with suppress(BrokenPipeError):
            print(request, file=process.stdin, flush=True)
            reply = process.stdout.readline()
    finally:
        # After Ctrl-C too, or the next script would be given this one's result.
        if not reply:
            _stop(process)
    if not reply:
        raise SandboxError("the sandbox's process ended. Check the free memory, and run again.")
    return reply


@functools.cache
def _worker() -> subprocess.Popen[str]:
    # eryx unpacks native code into the temporary folder and loads what it finds there, so that
    # folder must be ours alone.
    folder = cache_folder().absolute() / "sandbox"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SandboxError(
            f"cannot make {folder}: {error.strerror}. Set PYTEST_JUDGE_CACHE to another folder."
        ) from error
    process = subprocess.Popen(
        [sys.executable, "-P", worker.__file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, **dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(folder))},
    )
    atexit.register(_stop, process)
    return process


def _stop(process: subprocess.Popen[str]) -> None:
    _worker.cache_clear()
    with suppress(BrokenPipeError), process:
        process.kill()
