"""`pytest-judge check`: a log, put through a checker."""

import argparse
from collections.abc import Callable

type AddParser = Callable[..., argparse.ArgumentParser]


def declare(add_parser: AddParser) -> None:
    parser = add_parser("check", help="check each row of a log")
    parser.set_defaults(run=lambda _options: parser.error("this command is not written yet"))
