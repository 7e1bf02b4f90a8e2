"""16 callers, each with one pair at a time, beside one `check_many`.

python -m benchmarks.serving CHECKER FILE [--columns ...]
"""

import argparse
import contextlib
import functools
import http.client
import itertools
import json
import os
import queue
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pytest_judge import Checker
from pytest_judge.commands.serving import TOKEN
from pytest_judge.items.pairs.loading import parse_columns
from pytest_judge.items.pairs.logs import open_log

CALLERS = 16
ROUNDS = 3
LAP_SECONDS = 2.5
MOST_PAIRS = 5000
PROGRAM = "import sys; from pytest_judge.commands import main; sys.exit(main())"

type Pair = dict[str, str]


@contextlib.contextmanager
def served(checker: Path) -> Iterator[Callable[[Pair], str]]:
    """Gives a function that asks a `serve` process, on connections that stay open."""
    command = [sys.executable, "-c", PROGRAM, "serve", checker, "--port=0"]
    environment = os.environ | {TOKEN: ""}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            said = list(itertools.takewhile(lambda line: ": ready" not in line, process.stderr))
            if process.poll() is not None:
                sys.exit("".join(said))
            address = next(line for line in said if "listening" in line).split("//")[1].strip()
            idle = queue.SimpleQueue()
            for _ in range(CALLERS):
                idle.put(http.client.HTTPConnection(address))
            yield functools.partial(post, idle)
        finally:
            process.terminate()


def post(idle: queue.SimpleQueue, pair: Pair) -> str:
    connection = idle.get()
    try:
        connection.request("POST", "/check", json.dumps(pair).encode())
        return json.load(connection.getresponse())["verdict"]
    except ConnectionError:  # the server closed it while the others had their laps
        connection.close()
        connection.request("POST", "/check", json.dumps(pair).encode())
        return json.load(connection.getresponse())["verdict"]
    finally:
        idle.put(connection)


def together(ask: Callable[[Pair], str], pairs: Sequence[Pair]) -> list[str]:
    with ThreadPoolExecutor(CALLERS) as pool:
        return list(pool.map(ask, pairs))


def timed(way: Callable[[Sequence[Pair]], list[str]], pairs: Sequence[Pair]) -> tuple[float, list]:
    began = time.perf_counter()
    verdicts = way(pairs)
    return len(pairs) / (time.perf_counter() - began), verdicts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checker", type=Path)
    parser.add_argument("file", type=Path)
    parser.add_argument("--columns", default="")
    options = parser.parse_args()
    rows = open_log(options.file, parse_columns(options.columns)[0]).rows
    # Distinct, since a batch computes a repeated pair once.
    distinct = {(r.reference, r.text, r.question): None for r in itertools.islice(rows, MOST_PAIRS)}
    pairs = [dict(zip(("reference", "text", "question"), each, strict=True)) for each in distinct]

    with Checker.load(options.checker) as checker, served(options.checker) as ask:
        checker.warm_up()
        ways = {
            "check_many": lambda some: [each.verdict for each in checker.check_many(some)],
            f"{CALLERS} threads": functools.partial(together, lambda p: checker.check(**p).verdict),
            f"{CALLERS} clients": functools.partial(together, ask),
        }
        pace, *_ = [timed(way, pairs[:CALLERS])[0] for way in ways.values()]
        pairs = pairs[: max(round(pace * LAP_SECONDS / CALLERS), 1) * CALLERS]
        rounds = [[timed(way, pairs) for way in ways.values()] for _ in range(ROUNDS)]

    print(f"{checker.certificate.design.name}: {len(pairs)} pairs, the median of {ROUNDS} rounds")
    expected = rounds[0][0][1]
    rates = [statistics.median(rate for rate, _ in laps) for laps in zip(*rounds, strict=True)]
    for name, rate, (_, verdicts) in zip(ways, rates, rounds[-1], strict=True):
        moved = sum(one != other for one, other in zip(verdicts, expected, strict=True))
        print(f"{name:<11} {rate:8.1f} pairs/s {rate / rates[0]:5.0%}  {moved} other verdicts")


if __name__ == "__main__":
    main()
