"""One checker, many callers: threads, tasks, time-outs and forks."""

import asyncio
import json
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import loopback
import pytest

from pytest_judge import Checker, JudgeError
from pytest_judge.engines.llama.engine import LlamaEngine
from pytest_judge.support.functions import load_function

GATED = """
import threading

def judge(references, texts):
    judge.batches.append(texts)
    judge.thread = threading.current_thread()
    if "hold" in texts:
        judge.holding.set()
        judge.released.wait(20)
    if any("crash" in text for text in texts):
        raise TimeoutError("no")
    return ["wrong" not in text for text in texts]

judge.batches, judge.holding, judge.released = [], threading.Event(), threading.Event()
"""


@pytest.fixture
def gated(project, certified):
    """A checker, and its judge, which stops at the text "hold" until it is released."""
    project.write("own.py", GATED)
    with Checker.load(certified("own:judge")) as checker:
        checker.warm_up()
        judge = load_function("own:judge")
        judge.batches.clear()
        yield checker, judge
        judge.released.set()


def behind_a_held_call(checker, judge, texts):
    """What each caller gets, when all of them arrive during one check."""

    async def call():
        held = asyncio.create_task(asyncio.to_thread(checker.check, "A", "hold"))
        await asyncio.to_thread(judge.holding.wait)
        calls = [asyncio.create_task(checker.acheck("A", text)) for text in texts]
        await asyncio.sleep(0)
        judge.released.set()
        assert await held
        return await asyncio.gather(*calls, return_exceptions=True)

    return asyncio.run(call())


def test_calls_that_overlap_join_one_batch(gated):
    texts = [f"{'wrong' if n % 3 else 'fine'} {n}" for n in range(16)]
    decisions = behind_a_held_call(*gated, texts)
    assert [bool(each) for each in decisions] == ["fine" in text for text in texts]
    assert gated[1].batches == [["hold"], texts]


def test_an_error_is_only_its_own_callers(gated):
    outcomes = behind_a_held_call(*gated, ["fine", "crash 1", "wrong", None, "crash 2", "good"])
    kinds = [getattr(each, "verdict", type(each)) for each in outcomes]
    assert kinds == ["PASS", JudgeError, "FAIL", TypeError, JudgeError, "PASS"]
    assert "crash 1" in str(outcomes[1])
    assert "crash 2" in str(outcomes[4])


def test_many_threads_each_get_their_own_answers(gated):
    checker, _ = gated
    calls = [[f"{'wrong' * (n % 2)} {n}", "fine", "wrong"][: n % 4] for n in range(600)]
    with ThreadPoolExecutor(16) as pool:
        answers = pool.map(lambda texts: checker.check_many(("A", t) for t in texts), calls)
    assert [list(map(bool, own)) for own in answers] == [
        ["wrong" not in text for text in texts] for texts in calls
    ]


def test_a_lone_caller_works_in_its_own_thread(gated):
    checker, judge = gated
    assert checker.check("A", "fine")
    assert judge.thread is threading.current_thread()


def test_a_time_out_is_unsure_and_leaves_the_queue(gated):
    checker, judge = gated
    assert checker.check("A", "hold", timeout=0.2).reason == "it timed out after 0.2 s"
    assert checker.check("A", "late", timeout=0).verdict == "UNSURE"
    assert asyncio.run(checker.acheck("A", "late", timeout=0.01)).verdict == "UNSURE"
    judge.released.set()
    assert checker.check("A", "fine", timeout=20)
    assert ["late"] not in judge.batches
    with pytest.raises(ValueError, match="timeout"):
        checker.check("A", "fine", timeout=float("nan"))


def test_closing_lets_a_call_finish_and_does_not_wait_for_it(gated):
    checker, judge = gated
    with ThreadPoolExecutor(1) as pool:
        held = pool.submit(checker.check, "A", "hold")
        judge.holding.wait()
        checker.close()
        with pytest.raises(JudgeError, match="closed"):
            checker.check("A", "fine")
        assert not held.done()
        judge.released.set()
        assert held.result()


FORKING = """
import os, signal, sys, threading
from pytest_judge import Checker, JudgeError

checker = Checker.load(sys.argv[1])

def fork():
    if os.fork() == 0:
        signal.alarm(30)
        try:
            print(checker.check("A", "fine.", timeout=20).verdict, flush=True)
        except JudgeError as error:
            print(str(error).partition(".")[0], flush=True)
        checker.close()
        os._exit(0)
    assert os.wait()[1] == 0

fork()
checker.check("A", "fine.", timeout=60)
fork()
"""


def in_children(path, more=""):
    command = [sys.executable, "-c", FORKING + more, path]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()


def test_a_forked_child_works_unless_a_check_was_running(project, certified):
    project.write("own.py", GATED.replace("def judge", "async def judge"))
    during = (
        "from own import judge\n"
        "threading.Thread(target=checker.check, args=('A', 'hold')).start()\n"
        "judge.holding.wait(); fork(); judge.released.set()"
    )
    assert in_children(certified("own:judge"), during) == [
        *("PASS", "PASS"),
        "this process was forked in the middle of a check",
    ]


def test_an_awaited_judge_that_hangs_does_not_hold_up_the_exit(project, certified):
    project.write(
        "own.py",
        "import asyncio\nasync def judge(_, text):\n"
        "    return await asyncio.sleep(600 * (text == 'hold'), 'wrong' not in text)",
    )
    code = (
        "import sys; from pytest_judge import Checker; checker = Checker.load(sys.argv[1])\n"
        "checker.warm_up(); print(checker.check('A', 'hold', timeout=0.5).verdict)"
    )
    command = [sys.executable, "-c", code, certified("own:judge")]
    assert subprocess.check_output(command, text=True, timeout=60) == "UNSURE\n"


def test_a_forked_child_is_refused_once_a_model_has_run(on_a_model):
    assert in_children(on_a_model) == [
        "PASS",
        "this process was forked from one that had run a model",
    ]


def test_a_model_file_may_be_replaced_but_not_written_to(project, on_a_model, monkeypatch):
    file = project.path / "tiny.gguf"
    content, stream = file.read_bytes(), LlamaEngine.stream

    def overwriting(engine, requests):
        yield from stream(engine, requests)
        time.sleep(0.02)  # a file's times are coarse
        with file.open("rb+") as written:
            written.write(content[:-1] + b"\x01")

    with Checker.load(on_a_model) as replaced:
        replaced.warm_up()
        file.unlink()
        file.write_bytes(content)
        overwritten = Checker.load(on_a_model)
        overwritten.warm_up()
        with monkeypatch.context() as patch:
            patch.setattr(LlamaEngine, "stream", overwriting)
            with pytest.raises(JudgeError, match="has changed"):
                overwritten.check("A", "a.")
        assert replaced.check("A", "a.")


def a_server(judging):
    def respond(exchange):
        body = json.loads(exchange.rfile.read(int(exchange.headers["Content-Length"])))
        asked = body["messages"][-1]["content"]
        message = {"role": "assistant", "content": judging(asked)}
        usage = {"prompt_tokens": len(str(body["messages"])), "completion_tokens": 1}
        exchange.send({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage})

    return loopback.serving(respond)


def test_the_probes_vouch_for_a_server_at_another_url(project, certified):
    def knows(asked):
        return "FAIL" if "wrong" in asked else "PASS"

    project.write("own.judge.yaml", "framings: verdict\nprompt: {template: '{reference} {text}'}")
    with a_server(knows) as url:
        project.write("models.toml", f'[models.served]\nurl = "{url}"\nmodel = "m"')
        path = certified("served", "own.judge.yaml")
    with a_server(knows) as url, Checker.load(path, models={"served": url}) as checker:
        assert checker.check("A", "fine")
    with (
        a_server(lambda asked: "FAIL") as url,
        pytest.raises(JudgeError, match="not the one that was certified"),
    ):
        Checker.load(path, models={"served": url}).warm_up()
    with pytest.raises(JudgeError, match="write it as http"):
        Checker.load(path, models={"served": "model.gguf"})
    path.write_text(json.dumps(json.loads(path.read_text()) | {"probes": {}}))
    with pytest.raises(JudgeError, match="nothing can vouch"):
        Checker.load(path, models={"served": url})
