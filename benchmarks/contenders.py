"""Three ways to answer the same requests. Each is timed after its model has loaded."""

import re
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from pytest_judge.certification.certificate import Certificate
from pytest_judge.certification.design import Design, Member, Stage
from pytest_judge.checker import Checker
from pytest_judge.engines.llama.engine import LlamaEngine
from pytest_judge.engines.llama.settings import threads
from pytest_judge.models.catalog import ModelEntry
from pytest_judge.records import Message, Request

CONTEXT = 2048  # for each of a peer's sequences
GREETING = Request((Message("user", "Hello"),), max_tokens=1)


@dataclass(frozen=True)
class Job:
    entry: ModelEntry
    path: Path
    requests: Sequence[Request]
    member: Member | None = None  # given: one request at a time, with the examples computed

    @property
    def warm_up(self) -> Request:
        return self.requests[0] if self.member else GREETING

    @property
    def timed(self) -> Sequence[Request]:
        return self.requests[1:] if self.member else self.requests


@dataclass(frozen=True)
class Lap:
    seconds: float
    replies: Sequence[str]
    computed: int
    generated: int
    peak_megabytes: int


def ours(job: Job) -> Lap:
    engine = LlamaEngine(job.entry, job.path)
    list(engine.stream([job.warm_up]))
    replies = {}
    began = time.perf_counter()
    if job.member:
        stream = engine.stream
        engine.stream = lambda requests: _noting(stream(requests), replies)
        design = Design(stages=(Stage(members=(job.member,)),), max_characters=10_000)
        checker = Checker(Certificate.model_construct(design=design), {job.member.model: engine})
        for request in job.timed:
            checker.check(request.reference, request.text)
    else:
        replies.update(engine.stream(job.timed))
    seconds = time.perf_counter() - began
    return Lap(
        seconds,
        [replies[request].text for request in job.timed],
        sum(reply.computed_tokens for reply in replies.values()),
        sum(reply.generated_tokens for reply in replies.values()),
        _peak_megabytes("self"),
    )


def chat_loop(job: Job) -> Lap:
    """llama-cpp-python's high-level API, which reuses the previous prompt's prefix."""
    import llama_cpp

    cores = threads(job.entry, 1)
    model = llama_cpp.Llama(
        str(job.path),
        n_ctx=CONTEXT,
        n_threads=cores,
        n_threads_batch=cores,
        flash_attn=True,
        verbose=False,
    )
    prompt_sizes = []
    evaluate = model.eval
    model.eval = lambda tokens: (prompt_sizes.append(len(tokens)), evaluate(tokens))

    def answer(request: Request) -> tuple[str, int, int]:
        prompt_sizes.clear()
        reply = model.create_chat_completion(**_body(request))
        text = reply["choices"][0]["message"]["content"]
        return text, prompt_sizes[0], len(prompt_sizes)

    return _lap(job, answer, 1, "self")


def llama_server(job: Job, slots: int) -> Lap:
    import httpx2

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = {"-m": job.path, "--port": port, "-np": slots, "-c": slots * CONTEXT}
    options |= {"--host": "127.0.0.1", "-t": threads(job.entry, 1), "-fa": "on"}
    command = ["llama-server", "--jinja", *(str(word) for pair in options.items() for word in pair)]
    client = httpx2.Client(
        base_url=f"http://127.0.0.1:{port}",
        timeout=600,
        trust_env=False,
        transport=httpx2.HTTPTransport(retries=8),
    )

    def answer(request: Request) -> tuple[str, int, int]:
        body = {**_body(request), "cache_prompt": True}
        reply = client.post("/v1/chat/completions", json=body).raise_for_status().json()
        text = reply["choices"][0]["message"]["content"]
        return text, reply["timings"]["prompt_n"], reply["timings"]["predicted_n"]

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while not client.get("/health").is_success:
                time.sleep(0.1)
            return _lap(job, answer, slots, str(server.pid))
        finally:
            server.kill()


def _lap(job: Job, answer: Callable[[Request], tuple[str, int, int]], lanes: int, pid: str) -> Lap:
    answer(job.warm_up)
    # One lane asks all the questions on a reference in turn, which suits a prompt cache best.
    by_reference: dict[object, list[Request]] = {}
    for request in job.timed:
        by_reference.setdefault(request.reference or request, []).append(request)
    began = time.perf_counter()
    with ThreadPoolExecutor(lanes) as pool:
        groups = pool.map(
            lambda group: {r: answer(r) for r in sorted(group, key=lambda r: r.messages)},
            by_reference.values(),
        )
        answers = {request: each for group in groups for request, each in group.items()}
    seconds = time.perf_counter() - began
    texts, computed, generated = zip(*(answers[request] for request in job.timed), strict=True)
    return Lap(seconds, texts, sum(computed), sum(generated), _peak_megabytes(pid))


def _body(request: Request) -> dict[str, object]:
    messages = [message._asdict() for message in request.messages]
    return {"messages": messages, "max_tokens": request.max_tokens, "temperature": 0}


def _noting(stream, replies):
    for request, reply in stream:
        replies[request] = reply
        yield request, reply


def _peak_megabytes(pid: str) -> int:
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) // 1024
