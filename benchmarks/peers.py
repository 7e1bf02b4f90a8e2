"""pytest-judge beside its peers: the same GGUF, prompts, token limit and cores, in turn."""

import argparse
import functools
import multiprocessing
import shutil
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.contenders import Job, Lap, chat_loop, llama_server, ours, ours_over_http
from benchmarks.floor import Rates, best_rates, tree_size
from benchmarks.workloads import WORKLOADS
from pytest_judge.models.catalog import find_model, load_catalog
from pytest_judge.models.fetch import fetch_gguf
from pytest_judge.questions.grading import grade_reply
from pytest_judge.questions.plans import Plan

Contender = Callable[[Job], Lap]

OURS = "pytest-judge"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="smollm2-360m")
    parser.add_argument("--work", nargs="+", choices=WORKLOADS, default=WORKLOADS)
    parser.add_argument("--items", type=int, help="items a task (default: each task's own)")
    parser.add_argument("--seed", type=int, default=101)
    parser.add_argument("--slots", type=int, nargs="+", default=[4, 16], help="of llama-server")
    parser.add_argument("--rounds", type=int, default=1, help="each contender's best one counts")
    parser.add_argument("--http", action="store_true", help="also ask llama-server as our judge")
    options = parser.parse_args()
    if not shutil.which("llama-server"):
        parser.error("llama-server is not on PATH: build it for this CPU")

    entry = find_model(options.model, load_catalog(Path.cwd()), Path.cwd())
    # Peers do not stop a reply that loops, and a generous limit would mostly measure that.
    plan = Plan(options.seed, options.items, max_tokens=256)
    for name in options.work:
        job = Job(entry, fetch_gguf(entry), WORKLOADS[name](plan))
        print(f"\n{name}: {len(job.work.questions)} prompts, {entry.name}, {job.threads} threads")
        slots = [1] if job.work.in_turn else options.slots
        _race(job, _contenders(slots, over_http=options.http), options.rounds)


def _contenders(slots: Sequence[int], *, over_http: bool) -> dict[str, Contender]:
    contenders = {OURS: ours, "create_chat_completion": chat_loop}
    for count in slots:
        contenders[f"llama-server -np {count}"] = functools.partial(llama_server, slots=count)
        if over_http:
            contenders[f"  as our judge, {count}"] = functools.partial(ours_over_http, slots=count)
    return contenders


def _race(job: Job, contenders: Mapping[str, Contender], rounds: int) -> None:
    laps: dict[str, list[Lap]] = {name: [] for name in contenders}
    rates = []
    for _ in range(rounds):
        rates.append(best_rates(job))
        for name, contender in contenders.items():
            laps[name].append(_apart(contender, job))
    best = {name: min(own, key=lambda lap: lap.seconds) for name, own in laps.items()}
    _print_laps(job, best)
    _print_floor(job, best[OURS], Rates(max(r.prompt for r in rates), max(r.reply for r in rates)))


def _apart(contender: Contender, job: Job) -> Lap:
    """In a process of its own, so that the peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(contender, job).result()


def _print_laps(job: Job, laps: Mapping[str, Lap]) -> None:
    mine = laps[OURS]
    print(f"{'':24} seconds   ratio  computed  generated  peak MB  same answer")
    for name, lap in laps.items():
        same = sum(a == b for a, b in zip(_answers(job, lap), _answers(job, mine), strict=True))
        computed = sum(reply.computed_tokens for reply in lap.replies)
        print(
            f"{name:24} {lap.seconds:7.1f} {lap.seconds / mine.seconds:6.2f}x {computed:9} "
            f"{_generated(lap):10} {lap.peak_megabytes:8} {same:8}"
        )


def _print_floor(job: Job, mine: Lap, rates: Rates) -> None:
    tree, generated = tree_size(job), _generated(mine)
    for name, rate in {"floor": rates.prompt, "  with the output layer": rates.reply}.items():
        seconds = tree / rates.prompt + generated / rate
        print(
            f"{name:24} {seconds:7.1f} {seconds / mine.seconds:6.2f}x {tree:9} {generated:10}"
            f"   at {rates.prompt:.0f} and {rate:.0f} tokens/s",
            flush=True,
        )


def _generated(lap: Lap) -> int:
    return sum(reply.generated_tokens for reply in lap.replies)


def _answers(job: Job, lap: Lap) -> list[str | None]:
    return [
        reply.text if question.framing == "scored" else grade_reply(question, reply).answer
        for question, reply in zip(job.work.questions, lap.replies, strict=True)
    ]


if __name__ == "__main__":
    main()
