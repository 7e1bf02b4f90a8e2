"""Times each feature through the command line, at its usual size and at ten times that."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pytest_judge.questions.plans import task_item
from pytest_judge.questions.tasks import Task

_BARE = "import pytest\n@pytest.mark.parametrize('n', range({}))\ndef test_bare(n): pass\n"
_VOTERS = "import zlib\n" + "".join(
    f"def v{n}(reference, text): return zlib.crc32(text.encode(), {n}) % 2 == 0\n" for n in range(7)
)
_OTHER_PLUGINS = ["-p", "no:randomly", "-p", "no:cov", "-p", "no:timeout", "-p", "no:anyio"]


def run(folder: Path, *arguments: object) -> tuple[float, int]:
    """The seconds and the peak megabytes of a whole pytest process."""
    command = [sys.executable, "-m", "pytest", "-q", *_OTHER_PLUGINS, *map(str, arguments)]
    began = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"this failed: {' '.join(command)}")
    return time.perf_counter() - began, usage.ru_maxrss // 1024


def write_pairs(path: Path, count: int, *, labelled: bool) -> Path:
    items = (task_item(Task(), 0, n if labelled else 2 * n) for n in range(count))
    rows = ({"reference": i.reference, "text": i.text, "label": i.label} for i in items)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def features(folder: Path, size: int) -> dict[str, list[object]]:
    measure = ["--judge-model=always-pass", "--judge-task=framing", f"--judge-items={size}"]
    voters = ",".join(f"voters:v{n}" for n in range(7))
    data = ["--judge-model=always-pass", "--judge-items=10"]
    (folder / "test_bare.py").write_text(_BARE.format(size))
    labelled = write_pairs(folder / "labelled.jsonl", 10 * size, labelled=True)
    good = write_pairs(folder / "good.jsonl", 10 * size, labelled=False)
    return {
        "bare parametrised tests": ["test_bare.py"],
        "items measured, with the report": measure,
        "replies regraded": ["--judge-regrade=reports/latest/results.jsonl"],
        "items collected": [*measure, "--collect-only"],
        "items measured with -n 2": [*measure, "-n", 2],
        "items audited": ["--judge-audit", *measure[1:]],
        "tests of seven voting judges": [
            f"--judge-model={voters}",
            "--judge-task=framing",
            f"--judge-items={size // 7}",
        ],
        "tens of labelled rows read": [*data, f"--judge-data={labelled}"],
        "tens of good pairs mutated": [*data, f"--judge-data={good}"],
    }


def start_up(folder: Path) -> None:
    (folder / "test_one.py").write_text(_BARE.format(1))
    laps = [
        (run(folder, "test_one.py")[0], run(folder, "test_one.py", "-p", "no:judge")[0])
        for _ in range(15)
    ]
    idle, without = map(min, zip(*laps, strict=True))
    print(f"A run that does not use it: {idle:.3f} s, and {without:.3f} s with -p no:judge")
    stored = min(run(folder, "--judge-model=smollm2-135m")[0] for _ in range(4))
    print(f"The default tasks, answered from the store: {stored:.2f} s")


def sizes(folder: Path) -> None:
    (folder / "voters.py").write_text(_VOTERS)
    cells: dict[str, list[str]] = {}
    for size in (1000, 10_000):
        for name, arguments in features(folder, size).items():
            seconds, megabytes = run(folder, *arguments)
            cells.setdefault(name, []).append(f"{seconds:.1f} s, {megabytes} MB")
    print("| | 1,000 | 10,000 |\n|---|---|---|")
    for name, row in cells.items():
        print(f"| {name} | {' | '.join(row)} |")


if __name__ == "__main__":
    parts = {"start-up": start_up, "sizes": sizes}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    with tempfile.TemporaryDirectory() as scratch:
        parts[parser.parse_args().part](Path(scratch))
