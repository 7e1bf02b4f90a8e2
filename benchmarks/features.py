"""Times each feature through the command line, at its usual size and at ten times that."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import huggingface_hub

from benchmarks.workloads import SENTENCES_A_DOCUMENT
from pytest_judge.models.catalog import load_catalog
from pytest_judge.questions.plans import task_item
from pytest_judge.questions.tasks import Task
from tests.loopback import Exchange, serving

_BARE = "import pytest\n@pytest.mark.parametrize('n', range({}))\ndef test_bare(n): pass\n"
_CHECKS = (
    "def test_many(judge_checker):\n"
    "    assert all(judge_checker.check_many((str(n), str(n)) for n in range({})))\n"
)
_JUDGES = "import zlib\ndef same(reference, text): return reference == text\n" + "".join(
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


def conversion(folder: Path) -> None:
    """From safetensors on disk, up to the first collected test."""
    os.environ["PYTEST_JUDGE_CACHE"] = str(folder / "cache")
    for entry in load_catalog(folder).values():
        if entry.repo and not entry.file:
            weights = huggingface_hub.snapshot_download(
                entry.repo, revision=entry.revision, allow_patterns=["*.json", "*.jinja", "model*"]
            )
            (folder / "models.toml").write_text(f"[models.own]\npath = '{weights}'\n")
            seconds, megabytes = run(folder, "--judge-model=own", "--collect-only")
            print(f"| `{entry.name}` | {seconds:.0f} s | {megabytes} MB |", flush=True)


def sizes(folder: Path) -> None:
    (folder / "judges.py").write_text(_JUDGES)
    copies = [{"reference": f"{n} boxes", "text": f"{n} boxes"} for n in range(1000, 1600)]
    data = _data(folder / "copies.jsonl", copies)
    run(folder, "--judge-model=judges:same", data, "--judge-certify=0.9")
    cells: dict[str, list[str]] = {}
    with serving(_pass_at_once) as url:
        (folder / "models.toml").write_text(f"[models.server]\nurl = '{url}'\nmodel = 'any'\n")
        for size in (1000, 10_000):
            for name, arguments in _features(folder, size).items():
                seconds, megabytes = run(folder, *arguments)
                cells.setdefault(name, []).append(f"{seconds:.1f} s, {megabytes} MB")
    print("| | N = 1,000 | N = 10,000 |\n|---|---|---|")
    for name, row in cells.items():
        print(f"| {name} | {' | '.join(row)} |")


def _features(folder: Path, size: int) -> dict[str, list[object]]:
    (folder / "test_bare.py").write_text(_BARE.format(size))
    (folder / "test_many.py").write_text(_CHECKS.format(10 * size))
    labelled = _data(folder / "labelled.jsonl", map(_pair, range(10 * size)))
    good = _data(folder / "good.jsonl", map(_pair, range(0, 20 * size, 2)))
    documents = _data(folder / "documents.jsonl", map(_document, range(size // 10)))
    items = ["--judge-task=framing", f"--judge-items={size}"]
    measure = ["--judge-model=always-pass", *items]
    sample = ["--judge-model=always-pass", "--judge-items=10"]
    return {
        "N bare parametrised tests": ["test_bare.py"],
        "N items measured, with the report": measure,
        "N replies regraded": ["--judge-regrade=reports/latest/results.jsonl"],
        "N items collected": [*measure, "--collect-only"],
        "N items measured with `-n 2`": [*measure, "-n", 2],
        "N items audited": ["--judge-audit", *items],
        "N tests of seven voting judges": [
            f"--judge-model={','.join(f'judges:v{n}' for n in range(7))}",
            "--judge-task=framing",
            f"--judge-items={size // 7}",
        ],
        "N questions to a server": [
            "--judge-model=server",
            "--judge-task=persuasion",
            f"--judge-items={size}",
        ],
        "10 N labelled rows read": [*sample, labelled],
        "10 N good pairs mutated": [*sample, good],
        "10 N pairs through `check_many`": ["test_many.py"],
        "N/10 pairs of 2,000 tokens, mutated and measured": ["--judge-model=literal", documents],
    }


def _pair(number: int) -> dict[str, str]:
    item = task_item(Task(), 0, number)
    return {"reference": item.reference, "text": item.text, "label": item.label}


def _document(number: int) -> dict[str, str]:
    first = 2 * number * SENTENCES_A_DOCUMENT
    pairs = [_pair(first + 2 * place) for place in range(SENTENCES_A_DOCUMENT)]
    return {role: " ".join(pair[role] for pair in pairs) for role in ("reference", "text")}


def _data(path: Path, rows: Iterable[dict[str, str]]) -> str:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return f"--judge-data={path}"


def _pass_at_once(exchange: Exchange) -> None:
    exchange.rfile.read(int(exchange.headers["Content-Length"]))
    exchange.send({"choices": [{"message": {"content": "PASS"}}]})


if __name__ == "__main__":
    parts = {"start-up": start_up, "conversion": conversion, "sizes": sizes}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    with tempfile.TemporaryDirectory() as scratch:
        parts[parser.parse_args().part](Path(scratch))
