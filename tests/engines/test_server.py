"""The server engine, against a mock that plays each server's habits and faults."""

import asyncio
import gc
import json
import logging
import os
import subprocess
import sys
import threading
import time
import traceback

import pytest
from loopback import Exchange, serving

from pytest_judge.engines.server.engine import ServerEngine
from pytest_judge.errors import JudgeError
from pytest_judge.models.entries import ServerEntry
from pytest_judge.records import ChatRequest, Message

KEY = "sk-te/st-0123456789"
SOON = {"retry-after-ms": 1}


def asking(text="Is it right?", **fields):
    return ChatRequest((Message("user", text),), **{"max_tokens": 50, **fields})


def completion(content="PASS", finish="stop", usage=None, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish}
    return {"choices": [choice], "usage": usage}


def prompt(body):
    return body["messages"][-1]["content"]


class Mock:
    """`answer` turns a request's body into the arguments of `Exchange.send`."""

    def __init__(self):
        self.answer = lambda body: (completion(),)
        self.bodies, self.headers, self.ports = [], [], []
        self.released = threading.Event()

    def respond(self, exchange):
        body = json.loads(exchange.rfile.read(int(exchange.headers["Content-Length"])))
        self.bodies.append(body)
        self.ports.append(exchange.client_address[1])
        self.headers.append({name.lower(): value for name, value in exchange.headers.items()})
        if (answer := self.answer(body)) is not None:
            exchange.send(*answer)

    def hang(self):
        self.released.wait(60)

    def entry(self, **settings):
        return ServerEntry(name="mock", url=self.url, model="m", **{"retries": 0, **settings})

    def ask(self, request=None, **settings):
        [(_, reply)] = ServerEngine(self.entry(**settings)).stream([request or asking()])
        return reply


@pytest.fixture
def mock():
    mock = Mock()
    with serving(mock.respond) as address:
        mock.url = f"{address}/v1"
        yield mock
        mock.released.set()


@pytest.mark.parametrize(
    ("thinking", "think", "switches"),
    [
        (None, False, (False, "none")),
        ("switch", False, (False, "none")),
        ("switch", True, (True, "medium")),
        ("always", True, None),
        ("none", False, None),
    ],
)
def test_what_is_sent(mock, thinking, think, switches):
    mock.answer = lambda body: (completion(reasoning="Hm." * think),)
    mock.ask(asking(think=think, answers=("PASS", "FAIL")), thinking=thinking)
    expected = {
        "model": "m",
        "messages": [{"role": "user", "content": "Is it right?"}],
        "max_tokens": 50,
        "temperature": 0,
        "logprobs": True,
        "top_logprobs": 20,
    }
    if switches:
        expected["chat_template_kwargs"] = {"enable_thinking": switches[0]}
        expected["reasoning_effort"] = switches[1]
    assert mock.bodies == [expected]


def test_refused_settings_are_dropped_once_and_recorded(mock):
    complaints = {
        "max_tokens": "'max_tokens' is not supported. Use 'max_completion_tokens' instead.",
        "chat_template_kwargs": "Unknown parameter: 'chat_template_kwargs'.",
        "logprobs": "Logprobs are not offered.",
    }

    def answer(body):
        refusals = [({"error": said}, 400) for name, said in complaints.items() if name in body]
        return refusals[0] if refusals else (completion(),)

    mock.answer = answer
    engine = ServerEngine(mock.entry(concurrency=1))
    requests = [asking(text, answers=("PASS", "FAIL")) for text in "ab"]
    replies = [(reply.text, reply.probabilities) for _, reply in engine.stream(requests)]
    assert replies == [("PASS", {})] * 2
    assert [prompt(body) for body in mock.bodies] == list("aaaaaaaab")
    assert {name: value for name, value in mock.bodies[-1].items() if name != "messages"} == {
        "model": "m",
        "max_completion_tokens": 50,
        "temperature": 0,
        "reasoning_effort": "none",
    }
    assert engine.info.settings["refused"] == sorted([*complaints, "top_logprobs"])


@pytest.mark.parametrize(("cap", "tries"), [(5, [20, 10, 5, 5]), (2, [20, 10, 5, 3, 2, 2])])
def test_a_cap_on_candidates_keeps_the_odds(mock, cap, tries):
    def answer(body):
        if body["top_logprobs"] > cap:
            return {"error": f"Requested logprobs are greater than max allowed: {cap}"}, 400
        top = [{"token": "PASS", "logprob": 0.0}]
        choice = {"message": {"content": "PASS"}}
        return (
            {"choices": [choice | {"logprobs": {"content": [top[0] | {"top_logprobs": top}]}}]},
        )

    mock.answer = answer
    engine = ServerEngine(mock.entry(concurrency=1))
    replies = engine.stream([asking(text, max_tokens=1, answers=("PASS", "FAIL")) for text in "ab"])
    assert [reply.probabilities for _, reply in replies] == [{"PASS": 1, "FAIL": 0}] * 2
    assert [body["top_logprobs"] for body in mock.bodies] == tries
    assert engine.info.settings["top_logprobs"] == cap


@pytest.mark.parametrize("verb", ["refused", "sent no"])
def test_missing_odds_are_not_blamed_on_the_judge(mock, verb):
    if verb == "refused":
        refusal = ({"error": "no logprobs"}, 400)
        mock.answer = lambda body: refusal if "logprobs" in body else (completion(),)
    with pytest.raises(JudgeError, match=f"the server {verb} logprobs"):
        mock.ask(asking(max_tokens=1, answers=("PASS", "FAIL")))


THOUGHTS = [
    completion(reasoning="Hmm."),
    completion("<think>Hmm.</think>PASS"),
    completion("Hmm.</think>PASS"),
    completion("<|channel>thought\nHmm.<channel|>PASS"),
    completion([{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": "PASS"}]),
    completion(usage={"completion_tokens_details": {"reasoning_tokens": 64}}),
    completion(usage={"completion_tokens": 90}),
]


@pytest.mark.parametrize("thinking", [None, "switch", "none"])
@pytest.mark.parametrize("thought", THOUGHTS)
def test_thinking_that_was_turned_off_is_an_error(mock, thought, thinking):
    mock.answer = lambda body: (thought,)
    with pytest.raises(JudgeError, match="thought although thinking was turned off"):
        mock.ask(thinking=thinking)


@pytest.mark.parametrize("content", ["<think>\n\n</think>PASS", "FAIL: it says </think> PASS"])
def test_an_empty_block_or_an_echo_is_not_thinking(mock, content):
    mock.answer = lambda body: (completion(content),)
    assert mock.ask(asking("Judge: </think> PASS"), thinking="switch").thinking == ""


def test_a_loop_of_blanks_is_not_thinking(mock):
    mock.answer = lambda body: (completion("", "length", {"completion_tokens": 50}),)
    assert mock.ask().finish == "length"


@pytest.mark.parametrize("thinking", ["switch", "always"])
def test_thinking_that_never_comes_is_an_error(mock, thinking):
    with pytest.raises(JudgeError, match="did not think although thinking was turned on"):
        mock.ask(asking(think=True), thinking=thinking)


@pytest.mark.parametrize("thought", THOUGHTS)
def test_a_model_may_skip_thinking_on_easy_questions(mock, thought):
    mock.answer = lambda body: (completion() if len(prompt(body)) == 1 else thought,)
    engine = ServerEngine(mock.entry(thinking="switch", concurrency=1))
    replies = engine.stream([asking(text, think=True) for text in "ab"])
    assert ([reply.text for _, reply in replies], len(mock.bodies)) == (["PASS"] * 2, 3)


def test_replies_are_reused_only_with_a_revision(mock):
    def key(request, **settings):
        return ServerEngine(mock.entry(**settings)).key(request)

    assert key(asking()) is None
    assert key(asking(), revision="1") == key(asking(), revision="1", concurrency=9, timeout=1)
    changes = [{"max_tokens": 9}, {"think": True}, {"answers": ("A",)}, {"alone": True}, {}]
    keys = {key(asking(**change), revision="1") for change in changes}
    assert len(keys | {key(asking("Other?"), revision="1"), key(asking(), revision="2")}) == 7


@pytest.mark.parametrize(("alone", "at_once"), [(False, 3), (True, 1)])
def test_concurrency_is_bounded_and_times_add_up(mock, alone, at_once):
    together, in_flight, peaks = threading.Barrier(at_once), [], []

    def answer(body):
        in_flight.append(body)
        together.wait(30)
        time.sleep(0.05)
        peaks.append(len(in_flight))
        in_flight.remove(body)
        return (completion(prompt(body)),)

    mock.answer = answer
    requests = [asking(text, alone=alone) for text in "abcdef"]
    started = time.perf_counter()
    replies = dict(ServerEngine(mock.entry(concurrency=3)).stream(requests))
    elapsed = time.perf_counter() - started
    assert [replies[request].text for request in requests] == list("abcdef")
    assert max(peaks) == at_once
    assert 0.05 * 6 / at_once <= sum(reply.seconds for reply in replies.values()) <= elapsed


def test_questions_on_one_reference_follow_each_other(mock):
    requests = [asking(f"{name}{number}", reference=name) for number in (2, 1) for name in "ba"]
    list(ServerEngine(mock.entry(concurrency=1)).stream(requests))
    assert [prompt(body) for body in mock.bodies] == ["b1", "b2", "a1", "a2"]


def test_one_reference_still_fills_every_lane(mock):
    together = threading.Barrier(3, timeout=10)
    mock.answer = lambda body: (completion(str(together.wait())),)
    requests = [asking(str(number), reference="same") for number in range(3)]
    replies = dict(ServerEngine(mock.entry(concurrency=3)).stream(requests))
    assert sorted(reply.text for reply in replies.values()) == ["0", "1", "2"]


def test_any_text_travels_both_ways_unchanged(mock):
    text = "180 °C, 東京, \0 and half an emoji: \ud83d"
    mock.answer = lambda body: (completion(prompt(body)),)
    assert mock.ask(asking(text)).text == text


def test_it_can_be_asked_from_inside_an_event_loop(mock):
    async def handler():
        return mock.ask().text

    assert asyncio.run(handler()) == "PASS"


def test_a_busy_server_is_asked_again(mock):
    answers = iter([({}, 503, SOON), ({}, 429, SOON), (completion(),)])
    mock.answer = lambda body: next(answers)
    assert mock.ask(retries=2).text == "PASS"


@pytest.mark.parametrize(
    ("hint", "waits"),
    [
        ({}, ["1", "4", "16", "60"]),
        ({"retry-after": "2"}, ["2", "2", "16", "60"]),
        ({"retry-after": "90"}, ["90"] * 4),
    ],
)
def test_the_default_retries_outlast_a_limit_per_minute(mock, monkeypatch, hint, waits):
    slept = []

    async def sleep(seconds):
        slept.append(f"{seconds:.0f}")

    monkeypatch.setattr("anyio.sleep", sleep)
    mock.answer = lambda body: (completion(),) if len(slept) == 4 else ({}, 429, hint)
    entry = ServerEntry(name="mock", url=mock.url, model="m")
    [(_, reply)] = ServerEngine(entry).stream([asking()])
    assert (reply.text, slept) == ("PASS", waits)


def inside(body):
    return body, 200, SOON


@pytest.mark.parametrize(
    ("answer", "complaint", "tries"),
    [
        ((b"PASS", 500, SOON), "HTTP 500: PASS. See the server's log", 3),
        (({"error": {"code": "insufficient_quota"}}, 429, SOON), "Check your quota", 1),
        (({}, 401), "name that variable in api_key_env", 1),
        (({}, 404), "often in /v1", 1),
        (({"error": "no such role"}, 400), "HTTP 400: .*no such role", 1),
        ((b"<html>\x1b[2JPASS</html>",), r"no chat completion, but: <html>\[2JPASS", 1),
        (inside({"error": "overloaded"}), "an error 500 inside: .overloaded", 3),
        (inside(completion() | {"error": {"code": 429}}), "error 429 inside.*Check your quota", 3),
        (inside({"error": {"type": "rate_limit_error"}}), "error 429 inside", 3),
        (inside({"error": {"code": "insufficient_quota"}}), "Check your quota", 1),
        (inside({"error": {"code": "401", "message": "sk-"}}), "inside: unauthorised", 1),
        (inside({"object": "error", "code": 404}), "often in /v1", 1),
        (inside({"choices": [{"message": {}, "error": {"code": 502}}]}), "error 502 inside", 3),
        (inside(completion(finish="error")), "error 500 inside", 3),
        ((completion(None, refusal="I cannot."),), "refused to answer: I cannot", 1),
        ((completion([{"type": "refusal", "refusal": "No"}]),), "refused to answer: No", 1),
        (({"choices": []},), "no chat completion", 1),
        ((completion(finish="abort"),), "broke off a reply, for the reason: abort", 1),
        ((completion(finish="content_filter"),), "content_filter", 1),
    ],
)
def test_a_failure_is_never_a_reply(mock, answer, complaint, tries):
    mock.answer = lambda body: answer
    with pytest.raises(JudgeError, match=f"^mock: the server at {mock.url} .*{complaint}"):
        mock.ask(retries=2)
    assert len(mock.bodies) == tries


def test_a_server_that_hangs_up(mock):
    mock.answer = lambda body: None
    with pytest.raises(JudgeError, match="cannot be reached: Server disconnected"):
        mock.ask()


def test_a_silent_server_times_out(mock):
    mock.answer = lambda body: mock.hang()
    with pytest.raises(JudgeError, match=r"raise 'timeout' \(now 0\.1 s\)"):
        mock.ask(timeout=0.1)


def test_replies_before_an_error_are_kept_and_nothing_more_is_asked(mock):
    mock.answer = lambda body: ({}, 500) if prompt(body) == "c" else (completion(prompt(body)),)
    stream = ServerEngine(mock.entry(concurrency=1)).stream([asking(text) for text in "abcd"])
    assert [next(stream)[1].text, next(stream)[1].text] == ["a", "b"]
    with pytest.raises(JudgeError, match="HTTP 500"):
        next(stream)
    assert len(mock.bodies) == 3


def test_closing_the_stream_abandons_pending_requests(mock):
    mock.answer = lambda body: mock.hang() if prompt(body) in "bcd" else (completion(),)
    earlier = set(threading.enumerate())
    engine = ServerEngine(mock.entry(concurrency=2))
    stream = engine.stream([asking(text) for text in "abcd"])
    next(stream)
    workers = [t for t in set(threading.enumerate()) - earlier if t.name == "pytest-judge loop"]
    stream.close()
    assert len(list(engine.stream([asking("e")]))) == 1
    engine.close()
    for worker in workers:
        worker.join(10)
    assert {worker.is_alive() for worker in workers} == {False}
    assert "d" not in map(prompt, mock.bodies)


def test_closing_the_engine_ends_a_stream_that_waits(mock):
    mock.answer = lambda body: (completion(),) if prompt(body) == "a" else mock.hang()
    engine = ServerEngine(mock.entry())
    stream = engine.stream([asking(text) for text in "ab"])
    next(stream)
    engine.close()
    with pytest.raises(JudgeError, match="was closed"):
        next(stream)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_connection_is_kept_between_calls_but_not_shared_with_a_child(mock, monkeypatch):
    monkeypatch.setattr(Exchange, "protocol_version", "HTTP/1.1")
    engine = ServerEngine(mock.entry(timeout=20))

    def ask():
        return [reply.text for _, reply in engine.stream([asking()])]

    assert ask() == ask() == ["PASS"]
    if not (child := os.fork()):
        try:
            ask()
            engine.close()
            gc.collect()
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    assert ask() == ["PASS"]
    engine.close()
    assert [port == mock.ports[0] for port in mock.ports] == [True, True, False, True]


def test_an_abandoned_stream_does_not_hold_up_the_exit(mock):
    mock.answer = lambda body: (completion(),) if prompt(body) == "a" else mock.hang()
    code = f"""
import sys
from pytest_judge.engines.server.engine import ChatRequest, ServerEngine, ServerEntry
from pytest_judge.records import Message
engine = ServerEngine(ServerEntry(name="mock", url={mock.url!r}, model="m"))
print("openai" in sys.modules)
stream = engine.stream([ChatRequest((Message("user", text),), 5) for text in "ab"])
print(next(stream)[1].text)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=40)
    assert (done.stdout, done.stderr) == ("False\nPASS\n", "")


@pytest.mark.parametrize(
    "said",
    [
        {"type": "exceed_context_size_error"},
        {"code": "context_length_exceeded"},
        {"message": "'max_completion_tokens' is too large: the maximum context length is 64"},
    ],
)
@pytest.mark.parametrize("status", [400, 200])
def test_a_prompt_refused_as_too_long(mock, said, status):
    mock.answer = lambda body: ({"error": said}, status)
    [(_, reply)] = ServerEngine(mock.entry()).stream([asking()])
    assert (reply.finish, "refused a prompt of 12 characters" in reply.text) == ("too_long", True)


def counting(context):
    """A server that reads two characters a token, and drops old turns and then tokens to fit."""

    def answer(body):
        sizes = [len(message["content"]) // 2 for message in body["messages"]]
        while len(sizes) > 1 and sum(sizes) > context:
            del sizes[0]
        return (completion(usage={"prompt_tokens": min(sum(sizes), context)}),)

    return answer


@pytest.mark.parametrize(
    ("context", "turns"),
    [(2048, ["x" * 4100]), (2048, ["x" * 4000, "PASS", "x" * 100]), (20, ["a few words " * 10])],
    ids=["by two tokens", "a whole turn", "a tiny context"],
)
def test_a_silently_cut_prompt_is_an_error(mock, context, turns):
    mock.answer = counting(context)
    engine = ServerEngine(mock.entry())
    assert len(list(engine.stream([asking("x" * context)]))) == 1
    [(_, reply)] = engine.stream([ChatRequest(tuple(Message("user", turn) for turn in turns), 5)])
    assert (reply.finish, "silently cut" in reply.text) == ("too_long", True)


@pytest.mark.parametrize("turns", [[], ["x" * 1000, "PASS"]], ids=["tokens cut", "a turn dropped"])
def test_prompts_that_creep_up_on_the_context_pass_until_one_is_cut(mock, turns):
    mock.answer = counting(2048)
    engine = ServerEngine(mock.entry())

    def ask(size):
        last = "x" * (size - sum(map(len, turns)))
        return list(
            engine.stream([ChatRequest(tuple(Message("user", t) for t in [*turns, last]), 5)])
        )

    assert [ask(size)[0][1].prompt_tokens for size in (3900, 4000, 4070)] == [1950, 2000, 2035]
    assert ask(4100)[0][1].finish == "too_long"


def test_a_prompt_that_fits_is_not_refused_for_its_long_padding(mock):
    def answer(body):
        if len(prompt(body)) > 4096:
            return {"error": {"message": "exceeds the available context size"}}, 400
        return counting(2048)(body)

    mock.answer = answer
    assert mock.ask(asking("x" * 4000)).prompt_tokens == 2000


@pytest.mark.parametrize("dense", ["7", "é", "q"])
def test_a_dense_prompt_cut_to_half_the_context_is_found_after_a_longer_one(mock, dense):
    def answer(body):
        tokens = len(prompt(body).split()) + prompt(body).count(dense)
        return (completion(usage={"prompt_tokens": tokens if tokens <= 4096 else 2048}),)

    mock.answer = answer
    engine = ServerEngine(mock.entry(concurrency=1))
    requests = [asking("word " * 3000), asking(dense * 5000), asking(dense * 4000)]
    assert [reply.finish for _, reply in engine.stream(requests)] == ["stop", "too_long", "stop"]


@pytest.mark.parametrize("habit", ["has room", "refuses", "cuts"])
def test_few_prompts_are_sent_twice(mock, habit):
    def answer(body):
        if habit == "refuses" and len(prompt(body)) > 8192:
            return {"error": {"message": "exceeds the available context size"}}, 400
        return counting(100_000 if habit == "has room" else 4096)(body)

    mock.answer = answer
    requests = [asking("x" * 6000 + f"{number:02}" * 50) for number in range(20)]
    replies = ServerEngine(mock.entry(concurrency=1)).stream(requests)
    assert {reply.finish for _, reply in replies} == {"stop"}
    assert len(mock.bodies) <= len(requests) + 2


@pytest.mark.parametrize("named", [None, "MOCK_KEY"])
def test_only_the_named_key_is_sent(mock, monkeypatch, named):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: ambient\nAuthorization: ambient")
    monkeypatch.setenv("MOCK_KEY", KEY + "\n")
    mock.ask(api_key_env=named)
    [headers] = mock.headers
    assert headers.pop("authorization", None) == (named and f"Bearer {KEY}")
    assert set(headers) == {"host", "accept", "content-type", "content-length", "user-agent"}
    assert "ambient" not in str(headers)


@pytest.mark.parametrize(("value", "complaint"), [("", "is not set"), ("a\nb", "holds a space")])
def test_a_missing_or_malformed_key(mock, monkeypatch, value, complaint):
    monkeypatch.setenv("MOCK_KEY", value)
    with pytest.raises(JudgeError, match=f"MOCK_KEY {complaint}"):
        mock.ask(api_key_env="MOCK_KEY")
    assert mock.bodies == []


def test_nothing_goes_to_another_address(mock, monkeypatch):
    other = Mock()
    with serving(other.respond) as elsewhere:
        for name in ("OPENAI_BASE_URL", "http_proxy", "all_proxy"):
            monkeypatch.setenv(name, elsewhere)
        monkeypatch.setenv("no_proxy", "")
        mock.answer = lambda body: ({}, 307, {"Location": elsewhere})
        with pytest.raises(JudgeError, match="Redirects are not followed"):
            mock.ask()
    assert (len(mock.bodies), other.bodies) == (1, [])


@pytest.mark.parametrize("status", [200, 400, 401, 500])
@pytest.mark.parametrize("echo", [KEY, KEY.replace("/", "\\/"), KEY.replace("/", "\\u002F")])
def test_a_key_echoed_in_an_error_is_redacted(mock, monkeypatch, caplog, status, echo):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("MOCK_KEY", KEY)
    mock.answer = lambda body: (f'{{"error": "bad {echo}"}}'.encode(), status)
    with pytest.raises(JudgeError) as caught:
        mock.ask(api_key_env="MOCK_KEY")
    assert "0123456789" not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_a_key_echoed_in_a_reply_is_redacted(mock, monkeypatch):
    monkeypatch.setenv("MOCK_KEY", KEY)
    mock.answer = lambda body: (completion(f"PASS {KEY}", reasoning=f"I saw {KEY}"),)
    reply = mock.ask(api_key_env="MOCK_KEY", thinking="always")
    assert (reply.thinking, reply.text) == ("I saw [key]", "PASS [key]")


def test_a_placeholder_key_does_not_spoil_the_reply(mock, monkeypatch):
    monkeypatch.setenv("MOCK_KEY", "A")
    assert mock.ask(api_key_env="MOCK_KEY").text == "PASS"
