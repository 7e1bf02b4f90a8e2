"""Times each feature through the command line, at two sizes."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

lazy import huggingface_hub

from benchmarks import inputs
from benchmarks.classifiers import SCORER
from benchmarks.contenders import apart, peak_megabytes, uncertified
from pytest_judge.engines.opening import open_engine
from pytest_judge.models.catalog import load_catalog
from pytest_judge.models.entries import HubEntry
from tests.loopback import Exchange, serving

_OTHER_PLUGINS = ["-p", "no:randomly", "-p", "no:cov", "-p", "no:timeout", "-p", "no:anyio"]
_PYTEST = ["-m", "pytest", "-q", *_OTHER_PLUGINS]
_PROGRAM = ["-c", "from pytest_judge.commands import main; raise SystemExit(main())"]
_CHECKER = "copies/checker.json"
_SOURCES = 12


def run(folder: Path, *arguments: object) -> tuple[float, int]:
    """The seconds and the peak megabytes of a whole process: pytest's, or `pytest-judge check`."""
    program = _PROGRAM if arguments[0] == "check" else _PYTEST
    command = [sys.executable, *program, *map(str, arguments)]
    began = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"this failed: {' '.join(command)}")
    return time.perf_counter() - began, usage.ru_maxrss // 1024


def start_up(folder: Path) -> None:
    (folder / "test_one.py").write_text(inputs.BARE.format(1))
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
        if isinstance(entry, HubEntry) and not entry.file:
            weights = huggingface_hub.snapshot_download(
                entry.repo, revision=entry.revision, allow_patterns=["*.json", "*.jinja", "model*"]
            )
            (folder / "models.toml").write_text(
                f"[models.own]\npath = '{weights}'\nprecision = 'q8_0'\n"
            )
            seconds, megabytes = run(folder, "--judge-model=own", "--collect-only")
            print(f"| `{entry.name}` | {seconds:.0f} s | {megabytes} MB |", flush=True)


def at_sizes(folder: Path, sizes: Sequence[int], only: str) -> None:
    inputs.write_judges(folder)
    copies = ["--judge-data=copies.jsonl", "--judge-columns=label=", "--judge-report=copies"]
    run(folder, "--judge-model=judges:same", *copies, "--judge-certify=0.9")
    cells: dict[str, list[str]] = {}
    # As real servers do, the mock keeps its connections open.
    Exchange.protocol_version, Exchange.disable_nagle_algorithm = "HTTP/1.1", True
    with serving(_pass_at_once) as url:
        (folder / "models.toml").write_text(f"[models.server]\nurl = '{url}'\nmodel = 'any'\n")
        for size in sizes:
            apart(inputs.write_all, folder, size)  # a child's peak memory starts from this one's
            for name, arguments in _features(size).items():
                if re.search(only, name):
                    cells.setdefault(name, []).append(_cell(*run(folder, *arguments)))
                    print(f"{size:,}: {name}: {cells[name][-1]}", file=sys.stderr)
    _print_table([f"N = {size:,}" for size in sizes], cells)


def _features(size: int) -> dict[str, list[object]]:
    items = ["--judge-task=framing", f"--judge-items={size}"]
    measure = ["--judge-model=always-pass", *items]
    sample = ["--judge-model=always-pass", "--judge-items=10"]
    rows = ["--judge-data=rows.jsonl", f"--judge-items={size}"]
    certify = ["--judge-model=noisy:first,noisy:second", *rows, "--judge-report=certified"]
    earlier = "reports/latest/results.jsonl"
    return {
        "N bare parametrised tests": ["test_bare.py"],
        "N items measured, with the report": measure,
        "N replies regraded": [f"--judge-regrade={earlier}"],
        "N items measured against a baseline": [
            *measure,
            f"--judge-baseline={earlier}",
            "--judge-report=later",
        ],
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
        "N rows measured, `by=` two columns": [
            "--judge-model=judges:same",
            *rows,
            "--judge-columns=by=team,by=day",
        ],
        "N rows certified at 0.9, with a head": [*certify, "--judge-certify=0.9"],
        "N rows certified for `let_through`, with a head": [
            *certify,
            "--judge-certify=let_through<=0.1,accepted>=0.6",
        ],
        "10 N labelled rows read": [*sample, "--judge-data=labelled.jsonl"],
        "10 N rows read from Parquet": [*sample, "--judge-data=labelled.parquet"],
        "10 N nested records read": [
            *sample,
            "--judge-data=nested.jsonl",
            f"--judge-columns={inputs.NESTED_COLUMNS},label=review.label",
        ],
        "10 N good pairs mutated": [*sample, "--judge-data=good.jsonl"],
        "10 N pairs through `check_many`": ["test_many.py", f"--judge-checker={_CHECKER}"],
        "10 N nested records through `pytest-judge check`": [
            *("check", _CHECKER, "nested.jsonl"),
            f"--columns={inputs.NESTED_COLUMNS}",
            f"--out=checked-{size}.jsonl",
        ],
        "N/10 pairs of 2,000 tokens, mutated and measured": [
            "--judge-model=literal",
            "--judge-data=documents.jsonl",
        ],
    }


def sources(folder: Path, sizes: Sequence[int]) -> None:
    """`nli-base` on texts of three sentences, each about a long source of its own."""
    judge = ["--judge-model=nli-base", "--judge-relation=supported", "--judge-fresh"]
    whole, each = [], []
    for words in sizes:
        rows = [inputs.summary(number, words) for number in range(_SOURCES + 1)]
        inputs.write_lines(folder / "sources.jsonl", rows[1:])
        whole.append(_cell(*run(folder, *judge, "--judge-data=sources.jsonl")))
        each.append(apart(_check_in_turn, folder, rows))
    cells = {f"pytest, {_SOURCES} rows, with loading": whole, "`Checker.check`, warm": each}
    _print_table([f"{words:,} words" for words in sizes], cells)


def _check_in_turn(folder: Path, rows: Sequence[dict[str, str]]) -> str:
    checker = uncertified(SCORER, open_engine(load_catalog(folder)["nli-base"]), "supported")
    checker.check_many(rows[:1])
    began = time.perf_counter()
    for row in rows[1:]:
        checker.check_many([row])
    return f"{(time.perf_counter() - began) / _SOURCES * 1000:.0f} ms, {peak_megabytes()} MB"


def _cell(seconds: float, megabytes: int) -> str:
    return f"{seconds:.1f} s, {megabytes} MB"


def _print_table(headings: Sequence[str], cells: dict[str, list[str]]) -> None:
    print(f"| | {' | '.join(headings)} |\n|---|{'---|' * len(headings)}")
    for name, row in cells.items():
        print(f"| {name} | {' | '.join(row)} |")


def _pass_at_once(exchange: Exchange) -> None:
    exchange.rfile.read(int(exchange.headers["Content-Length"]))
    exchange.send({"choices": [{"message": {"content": "PASS"}}]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(required=True)
    parts.add_parser("start-up").set_defaults(part=start_up)
    parts.add_parser("conversion").set_defaults(part=conversion)
    sized = parts.add_parser("sizes")
    sized.set_defaults(part=at_sizes)
    sized.add_argument("sizes", type=int, nargs="*", default=[1000, 10_000])
    sized.add_argument("--only", default="", help="a pattern for the names of the rows to time")
    long = parts.add_parser("sources")
    long.set_defaults(part=sources)
    long.add_argument("sizes", type=int, nargs="*", default=[2000, 20_000], help="in words")
    options = vars(parser.parse_args())
    with tempfile.TemporaryDirectory() as scratch:
        options.pop("part")(Path(scratch), **options)


if __name__ == "__main__":
    main()
