"""pytest-judge beside its peers: the same GGUF, prompts, token limit and cores, in turn."""

import argparse
import multiprocessing
import shutil
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from benchmarks.contenders import Job, Lap, chat_loop, llama_server, ours
from pytest_judge.certification.design import Member
from pytest_judge.engines.llama.binding import Context, Model, Shape, Span
from pytest_judge.engines.llama.engine import LlamaEngine
from pytest_judge.engines.llama.settings import threads
from pytest_judge.engines.llama.tree import common_length
from pytest_judge.models.catalog import find_model, load_catalog
from pytest_judge.models.fetch import fetch_gguf
from pytest_judge.questions.framings import complete_prompt
from pytest_judge.questions.grading import grade_reply
from pytest_judge.questions.plans import Plan, task_item, write_sheet
from pytest_judge.questions.prompts import Prompt
from pytest_judge.questions.tasks import Task, builtin_task_files, load_task
from pytest_judge.records import Question, Reply

WORKLOADS = ("framing", "all", "long", "check")
_LONG = Prompt(
    template="Reference: {reference}\n\nText: {text}\n\nExplain step by step, in detail, how each "
    "fact of the text compares with the reference. Then reply PASS or FAIL."
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="smollm2-360m")
    parser.add_argument("--work", nargs="+", choices=WORKLOADS, default=WORKLOADS)
    parser.add_argument("--items", type=int, help="items a task (default: each task's own)")
    parser.add_argument("--seed", type=int, default=101)
    parser.add_argument("--slots", type=int, nargs="+", default=[4, 16], help="of llama-server")
    options = parser.parse_args()
    if not shutil.which("llama-server"):
        parser.error("llama-server is not on PATH: build it for this CPU")

    entry = find_model(options.model, load_catalog(Path.cwd()), Path.cwd())
    job = Job(entry, fetch_gguf(entry), ())
    # Peers do not stop a reply that loops, and a generous limit would mostly measure that.
    plan = Plan(options.seed, options.items, max_tokens=256)
    for work in options.work:
        member = _scored(entry.name) if work == "check" else None
        questions = list({q.request: q for q in _questions(work, plan, member)}.values())
        work_job = replace(job, requests=[q.request for q in questions], member=member)
        _race(work, work_job, questions, [1] if member else options.slots)


def _scored(model: str) -> Member:
    prompt = complete_prompt("scored", Prompt())
    return Member(model=model, framing="scored", prompt=prompt, max_tokens=1)


def _questions(work: str, plan: Plan, member: Member | None) -> list[Question]:
    if member:
        numbers = range((plan.items or 30) + 1)
        return [member.question(task_item(Task(name=work), plan.seed, n)) for n in numbers]
    files = builtin_task_files()
    tasks = [Task(name=work, prompt=_LONG)]
    if work != "long":
        tasks = [load_task(files[name]) for name in (files if work == "all" else [work])]
    questions = (question for task in tasks for question in write_sheet(task, plan).questions)
    return [question for question in questions if not question.request.alone]


def _race(work: str, job: Job, questions: Sequence[Question], slots: Sequence[int]) -> None:
    laps = {
        "pytest-judge": _apart(ours, job),
        "create_chat_completion": _apart(chat_loop, job),
        **{f"llama-server -np {count}": _apart(llama_server, job, count) for count in slots},
    }
    mine = laps["pytest-judge"]
    timed = questions[-len(job.timed) :]
    print(f"\n{work}: {len(timed)} prompts, {job.entry.name}, {threads(job.entry, 1)} threads")
    print(f"{'':24} seconds   ratio  computed  generated  peak MB  same answer")
    for name, lap in laps.items():
        pairs = zip(_answers(timed, lap), _answers(timed, mine), strict=True)
        print(
            f"{name:24} {lap.seconds:7.1f} {lap.seconds / mine.seconds:6.2f}x {lap.computed:9} "
            f"{lap.generated:10} {lap.peak_megabytes:8} {sum(a == b for a, b in pairs):8}"
        )
    tree, rate = _tree_size(job), _best_rate(job)
    floor = (tree + mine.generated) / rate
    print(
        f"{'floor':24} {floor:7.1f} {floor / mine.seconds:6.2f}x {tree:9} {mine.generated:10}"
        f"   at {rate:.0f} tokens/s",
        flush=True,
    )


def _apart(contender: Callable[..., Lap], *arguments: object) -> Lap:
    """In a process of its own, so that the peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(contender, *arguments).result()


def _answers(questions: Sequence[Question], lap: Lap) -> list[str | None]:
    return [
        text if question.framing == "scored" else grade_reply(question, Reply(text)).answer
        for question, text in zip(questions, lap.replies, strict=True)
    ]


def _tree_size(job: Job) -> int:
    """Counted without the engine's tree: sorted, each prompt adds what its neighbour lacks."""
    session = LlamaEngine(job.entry, job.path).load()
    prompts = sorted(session.prepare(request).tokens for request in job.requests)
    size = sum(len(b) - common_length(a, b) for a, b in zip([[], *prompts], prompts, strict=False))
    return size - (session.prepare(job.warm_up).prompt_length if job.member else 0)


def _best_rate(job: Job) -> float:
    """Tokens a second in full batches of short sequences, with an empty cache."""
    context = Context(Model(job.path), Shape(512, 8, 8, 512, threads(job.entry, 1)))
    rates = []
    for sequences in (2, 4, 8) * 2:
        context.clear()
        began = time.perf_counter()
        context.decode([Span(n, 0, range(100, 164), True) for n in range(sequences)])
        rates.append(64 * sequences / (time.perf_counter() - began))
    return max(rates)


if __name__ == "__main__":
    main()
