"""`pytest-judge serve`: a checker over HTTP."""

import argparse
import ipaddress
import math
import os
import socket
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from pytest_judge.errors import JudgeError
lazy from pytest_judge.checker import Checker
lazy from pytest_judge.commands.service.server import serve

TOKEN = "PYTEST_JUDGE_TOKEN"
LIBRARIES = ("fastapi", "fastapi_offline", "uvicorn")


def declare(add_parser: Callable[..., argparse.ArgumentParser]) -> None:
    parser = add_parser("serve", help="answer checks over HTTP")
    add = parser.add_argument
    add("checker", type=Path, metavar="CHECKER", help="a checker.json")
    add("--host", default="127.0.0.1", help=f"default 127.0.0.1. Any but loopback needs {TOKEN}")
    add("--port", type=int, default=8000, help="default 8000. 0 takes a free one")
    add("--timeout", type=float, default=60, metavar="SECONDS", help="until UNSURE. Default 60")
    add(
        "--model",
        action="append",
        default=[],
        metavar="NAME=PLACE",
        help="the file or URL where a model is now",
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    if not all(map(find_spec, LIBRARIES)):
        raise JudgeError("serve needs its extra. Run: pip install '/path/to/pytest-judge[serve]'")
    if not 0 < options.timeout < math.inf:
        raise JudgeError(f"--timeout is {options.timeout:g}. Give a number of seconds over 0.")
    if not all("=" in each for each in options.model):
        raise JudgeError("write --model as NAME=FILE or NAME=URL.")
    places = dict(each.split("=", 1) for each in options.model)
    token = os.environ.get(TOKEN, "").strip()
    with (
        _listening(options.host, options.port, token) as listener,
        Checker.load(options.checker, models=places) as checker,
    ):
        serve(checker, listener, token, options.timeout)
    return 0


def _listening(host: str, port: int, token: str) -> socket.socket:
    if not 0 <= port < 2**16:
        raise JudgeError(f"--port is {port}. Give one from 0 to 65535.")
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda each: each[0])  # IPv4, if the name has both
        if not (token or ipaddress.ip_address(address[0]).is_loopback):
            raise JudgeError(
                f"other machines can reach {host}. Set {TOKEN} to a long random secret, which "
                "clients then send as 'Authorization: Bearer SECRET'."
            )
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise JudgeError(
            f"cannot listen on {host}, port {port}: {error}. Change --host or --port."
        ) from error
    # asyncio sets this only on sockets of its own making. Without it each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
