"""`pytest-judge export`: a checker as a folder that runs offline."""

import argparse
from collections.abc import Callable
from pathlib import Path

lazy from pytest_judge.commands.export.folder import export
lazy from pytest_judge.support.printing import printable, show


def declare(add_parser: Callable[..., argparse.ArgumentParser]) -> None:
    parser = add_parser("export", help="write a folder in which a checker runs offline")
    parser.add_argument("checker", type=Path, metavar="CHECKER", help="a checker.json")
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    parser.add_argument(
        "--include",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="a file or folder that your functions read, from the working folder",
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    notes = export(options.checker, options.folder, options.include)
    lines = [
        f"Exported to {options.folder}. In that folder, with a new Python environment:",
        "  pip install -r requirements.txt",
        "  pytest-judge serve checker.json",
        *notes,
    ]
    show(printable("\n".join(lines)))
    return 0
