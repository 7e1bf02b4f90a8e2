"""The ways to answer the same requests. Each is timed after its model has loaded."""

import contextlib
import multiprocessing
import re
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

lazy import httpx2
lazy import llama_cpp

from benchmarks.workloads import Workload
from pytest_judge.checker import Checker
from pytest_judge.deciding.certificate import Certificate
from pytest_judge.deciding.design import Design, Lengths, Member, Stage
from pytest_judge.engines.cores import thread_count
from pytest_judge.engines.interface import Engine, Replies
from pytest_judge.engines.llama.engine import LlamaEngine
from pytest_judge.engines.opening import open_engine
from pytest_judge.models.entries import LlamaEntry, ServerEntry
from pytest_judge.records import ChatRequest, JudgeInfo, Message, RelationName, Reply, Request

GREETING = ChatRequest((Message("user", "Hello"),), max_tokens=1)


@dataclass(frozen=True)
class Job:
    entry: LlamaEntry
    path: Path
    work: Workload
    server: str  # the llama-server program

    @property
    def warm_up(self) -> ChatRequest:
        return self.work.warm_up or GREETING

    @property
    def threads(self) -> int:
        return thread_count(self.entry.threads, 1)

    @property
    def context(self) -> int:
        """For each of a peer's sequences."""
        return 4096 if any(len(each.reference) > 1000 for each in self.work.requests) else 2048


@dataclass(frozen=True)
class Lap:
    seconds: float
    replies: Sequence[Reply]
    peak_megabytes: int


def apart[T](function: Callable[..., T], *arguments: object) -> T:
    """In a process of its own, so that the peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def uncertified(member: Member, engine: Engine, relation: RelationName = "same") -> Checker:
    longest = Lengths(reference=10**7, text=10**7)
    design = Design(stages=(Stage(members=(member,)),), relation=relation, longest=longest)
    return Checker(Certificate.model_construct(design=design), {member.model: engine})


def ours(job: Job) -> Lap:
    return _our_lap(job, LlamaEngine(job.entry, job.path), "self")


def ours_over_http(job: Job, slots: int) -> Lap:
    with _serving(job, slots) as (url, pid):
        entry = ServerEntry(name="served", url=f"{url}/v1", model="any", concurrency=slots)
        return _our_lap(job, open_engine(entry), pid)


def chat_loop(job: Job) -> Lap:
    """llama-cpp-python's high-level API, which reuses the previous prompt's prefix."""
    model = llama_cpp.Llama(
        str(job.path),
        n_ctx=job.context,
        n_threads=job.threads,
        n_threads_batch=job.threads,
        flash_attn=True,
        verbose=False,
    )
    sizes = []
    evaluate = model.eval
    model.eval = lambda tokens: (sizes.append(len(tokens)), evaluate(tokens))

    def answer(request: ChatRequest) -> Reply:
        sizes.clear()
        text = model.create_chat_completion(**_body(request))["choices"][0]["message"]["content"]
        return Reply(text, computed_tokens=sizes[0], generated_tokens=len(sizes))

    return _peer_lap(job, answer, 1, "self")


def llama_server(job: Job, slots: int) -> Lap:
    with _serving(job, slots) as (url, pid), httpx2.Client(timeout=600, trust_env=False) as client:

        def answer(request: ChatRequest) -> Reply:
            body = {**_body(request), "cache_prompt": True}
            reply = client.post(f"{url}/v1/chat/completions", json=body).raise_for_status().json()
            return Reply(
                reply["choices"][0]["message"]["content"],
                computed_tokens=reply["timings"]["prompt_n"],
                generated_tokens=reply["timings"]["predicted_n"],
            )

        return _peer_lap(job, answer, slots, pid)


@dataclass
class Noting:
    """An engine that notes its replies, which a Checker does not hand on."""

    engine: Engine
    replies: dict[Request, Reply] = field(default_factory=dict)

    @property
    def info(self) -> JudgeInfo:
        return self.engine.info

    def stream(self, requests: Sequence[Request]) -> Replies[Request]:
        for request, reply in self.engine.stream(requests):
            self.replies[request] = reply
            yield request, reply


def _our_lap(job: Job, engine: Engine, pid: str) -> Lap:
    work, noting = job.work, Noting(engine)
    list(engine.stream([job.warm_up]))
    began = time.perf_counter()
    if work.member:
        checker = uncertified(work.member, noting)
        pairs = [(question.item.reference, question.item.text) for question in work.questions]
        for call in [[pair] for pair in pairs] if work.in_turn else [pairs]:
            checker.check_many(call)
    else:
        list(noting.stream(work.requests))
    seconds = time.perf_counter() - began
    return Lap(seconds, [noting.replies[each] for each in work.requests], peak_megabytes(pid))


def _peer_lap(job: Job, answer: Callable[[ChatRequest], Reply], lanes: int, pid: str) -> Lap:
    # One lane asks all the questions on a reference in turn, which suits a prompt cache best.
    by_reference: dict[object, list[ChatRequest]] = {}
    for request in job.work.requests:
        by_reference.setdefault(request.reference or request, []).append(request)
    answer(job.warm_up)
    began = time.perf_counter()
    with ThreadPoolExecutor(lanes) as pool:
        groups = pool.map(
            lambda group: {r: answer(r) for r in sorted(group, key=lambda r: r.messages)},
            by_reference.values(),
        )
        replies = {request: reply for group in groups for request, reply in group.items()}
    seconds = time.perf_counter() - began
    return Lap(seconds, [replies[each] for each in job.work.requests], peak_megabytes(pid))


@contextlib.contextmanager
def _serving(job: Job, slots: int) -> Iterator[tuple[str, str]]:
    """The address and the process id of a llama-server that is ready."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = {"-m": job.path, "--port": port, "-np": slots, "-c": slots * job.context}
    options |= {"--host": "127.0.0.1", "-t": job.threads, "-fa": "on"}
    command = [job.server, "--jinja", *(str(word) for pair in options.items() for word in pair)]
    url = f"http://127.0.0.1:{port}"
    with (
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server,
        httpx2.Client(trust_env=False, transport=httpx2.HTTPTransport(retries=8)) as client,
    ):
        try:
            while not client.get(f"{url}/health").is_success:
                time.sleep(0.1)
            yield url, str(server.pid)
        finally:
            server.kill()


def _body(request: ChatRequest) -> dict[str, object]:
    messages = [message._asdict() for message in request.messages]
    return {"messages": messages, "max_tokens": request.max_tokens, "temperature": 0}


def peak_megabytes(pid: str = "self") -> int:
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) // 1024
