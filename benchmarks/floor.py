"""The least time that llama.cpp could take for a job on this CPU."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks.contenders import Job
from pytest_judge.engines.llama.binding import Chunk, Context, Model, Shape
from pytest_judge.engines.llama.engine import LlamaEngine
from pytest_judge.support.counting import common_length


@dataclass(frozen=True)
class Rates:
    """The best tokens a second, in full batches and an empty cache: with next to no attention."""

    prompt: float
    reply: float  # lower, since each such token also passes through the output layer


def tree_size(job: Job) -> int:
    """Counted without the engine's tree: sorted, each prompt adds what its neighbour lacks."""
    session = LlamaEngine(job.entry, job.path).load()
    warm_up = session.prepare(job.warm_up).tokens
    prompts = sorted([warm_up, *(session.prepare(each).tokens for each in job.work.requests)])
    size = sum(len(b) - common_length(a, b) for a, b in zip([[], *prompts], prompts, strict=False))
    return size - len(warm_up)


def best_rates(job: Job) -> Rates:
    context = Context(Model(job.path), Shape(512, 128, 128, 512, job.threads))

    def rate(sequences: int, tokens: Sequence[int]) -> float:
        context.clear()
        began = time.perf_counter()
        context.decode([Chunk(n, 0, tokens, 1) for n in range(sequences)])
        return sequences * len(tokens) / (time.perf_counter() - began)

    return Rates(
        prompt=max(rate(sequences, range(100, 164)) for sequences in (2, 4, 8) * 2),
        reply=max(rate(sequences, [100]) for sequences in (32, 64, 128) * 2),
    )
