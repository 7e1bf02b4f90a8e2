"""pytest-judge beside its peers: the same files, prompts, token limit and cores, in turn."""

import argparse
import functools
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.contenders import Job, Lap, apart, chat_loop, llama_server, ours, ours_over_http
from benchmarks.floor import Rates, best_rates, tree_size
from benchmarks.workloads import WORKLOADS
from pytest_judge.engines.llama.card import read_card
from pytest_judge.engines.llama.precision import model_file
from pytest_judge.models.catalog import find_model, load_catalog
from pytest_judge.questions.grading import grade_reply
from pytest_judge.questions.plans import Plan

OURS = "pytest-judge"


class Contender(NamedTuple):
    name: str
    precision: str


type Way = Callable[[Job], Lap]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="smollm2-360m")
    parser.add_argument("--work", nargs="+", choices=WORKLOADS, default=WORKLOADS)
    parser.add_argument("--items", type=int, help="items a task (default: each task's own)")
    parser.add_argument("--seed", type=int, default=101)
    parser.add_argument("--server", default="llama-server", help="that program, built for this CPU")
    parser.add_argument("--slots", type=int, nargs="+", default=[8], help="of llama-server")
    parser.add_argument("--rounds", type=int, default=1, help="each contender's best one counts")
    parser.add_argument("--loop", action="store_true", help="also run create_chat_completion")
    parser.add_argument("--http", action="store_true", help="also ask llama-server as our judge")
    options = parser.parse_args()
    if not shutil.which(options.server):
        parser.error(
            f"there is no {options.server}: build it for this CPU, and name it in --server"
        )

    entry = find_model(options.model, load_catalog(Path.cwd()), Path.cwd())
    # The file that the entry runs from, and the one that it comes as.
    paths = [model_file(each) for each in (entry, entry.model_copy(update={"precision": None}))]
    # Peers do not stop a reply that loops, and a generous limit would mostly measure that.
    plan = Plan(options.seed, options.items, max_tokens=256)
    for name in options.work:
        work = WORKLOADS[name](plan)
        jobs = {read_card(p).precision: Job(entry, p, work, options.server) for p in paths}
        threads = next(iter(jobs.values())).threads
        print(f"\n{name}: {len(work.questions)} prompts, {entry.name}, {threads} threads")
        slots = [1] if work.in_turn else options.slots
        _race(jobs, dict(_ways(slots, loop=options.loop, http=options.http)), options.rounds)


def _ways(slots: Sequence[int], *, loop: bool, http: bool) -> Iterator[tuple[str, Way]]:
    yield OURS, ours
    if loop:
        yield "create_chat_completion", chat_loop
    for count in slots:
        yield f"llama-server -np {count}", functools.partial(llama_server, slots=count)
        if http:
            yield f"  as our judge, {count}", functools.partial(ours_over_http, slots=count)


def _race(jobs: Mapping[str, Job], ways: Mapping[str, Way], rounds: int) -> None:
    laps = {Contender(name, precision): [] for name in ways for precision in jobs}
    default = next(iter(laps))
    job, rates = jobs[default.precision], []
    for _ in range(rounds):
        rates.append(apart(best_rates, job))
        for (name, precision), own in laps.items():
            own.append(apart(ways[name], jobs[precision]))
    best = {contender: min(own, key=lambda lap: lap.seconds) for contender, own in laps.items()}
    _print_laps(job, best, best[default])
    fastest = Rates(max(each.prompt for each in rates), max(each.reply for each in rates))
    _print_floor(job, best[default], fastest)


def _print_laps(job: Job, laps: Mapping[Contender, Lap], mine: Lap) -> None:
    """Ratios are to our time by default, and to our time on the contender's own file."""
    print(f"{'':30} seconds   ratio  same file  computed  generated  peak MB  same answer")
    for (name, precision), lap in laps.items():
        same = sum(a == b for a, b in zip(_answers(job, lap), _answers(job, mine), strict=True))
        computed = sum(reply.computed_tokens for reply in lap.replies)
        on_its_file = lap.seconds / laps[Contender(OURS, precision)].seconds
        print(
            f"{name:24} {precision:5} {lap.seconds:7.1f} {lap.seconds / mine.seconds:6.2f}x "
            f"{on_its_file:9.2f}x {computed:9} {_generated(lap):10} {lap.peak_megabytes:8} {same:8}"
        )


def _print_floor(job: Job, mine: Lap, rates: Rates) -> None:
    tree, generated = tree_size(job), _generated(mine)
    for name, rate in {"floor": rates.prompt, "  with the output layer": rates.reply}.items():
        seconds = tree / rates.prompt + generated / rate
        print(
            f"{name:30} {seconds:7.1f} {seconds / mine.seconds:6.2f}x {tree:20} {generated:10}"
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
