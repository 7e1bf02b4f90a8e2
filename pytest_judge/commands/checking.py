"""`pytest-judge check` and `pytest-judge sample`, which work on a log."""

import argparse
from collections.abc import Callable
from pathlib import Path

lazy from pytest_judge.commands.logs import runs

type AddParser = Callable[..., argparse.ArgumentParser]

_TO_LABEL = range(10, 10_001)
_SEEDS = range(10**9)


def declare(add_parser: AddParser) -> None:
    about = "check each row of a log, and estimate how many are wrong"
    check = add_parser("check", help=about, description=about)
    check.set_defaults(run=lambda options: runs.check(options))
    check.add_argument("checker", type=Path, metavar="CHECKER", help="a checker.json")
    _add_log(check, "the verdicts, as .csv or .jsonl; a run that was stopped goes on")
    check.add_argument("--json", action="store_true", help="print the summary as JSON")
    either = check.add_mutually_exclusive_group()
    either.add_argument(
        "--to-label",
        type=_within(_TO_LABEL),
        metavar="N",
        help="write a sheet of N rows to label, drawn at random within each verdict",
    )
    either.add_argument("--labels", type=Path, metavar="SHEET", help="that sheet, filled in")
    check.add_argument("--sheet", type=Path, help="where to write it (default: OUT.to-label.xlsx)")

    about = "draw a random sample of a log to label, for --judge-data"
    sample = add_parser("sample", help=about, description=about)
    sample.set_defaults(run=lambda options: runs.sample(options))
    _add_log(sample, "the sheet, as .xlsx, .csv or .jsonl")
    sample.add_argument(
        "--to-label", type=_within(_TO_LABEL), required=True, metavar="N", help="how many rows"
    )


def _add_log(parser: argparse.ArgumentParser, out: str) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="the log: CSV, TSV, JSON (Lines), Parquet or xlsx"
    )
    parser.add_argument("--out", type=Path, required=True, help=out)
    parser.add_argument(
        "--columns", default="", help="as in reference=context,text=answer,question=q,id=trace"
    )
    parser.add_argument(
        "--seed", type=_within(_SEEDS), default=0, help="of the sample (default: 0)"
    )


def _within(allowed: range) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) not in allowed:
            raise argparse.ArgumentTypeError(f"give a number from {allowed[0]} to {allowed[-1]}")
        return int(text)

    return number
