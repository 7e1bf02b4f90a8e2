"""The server engine, against a mock that plays each server's habits and faults."""

import asyncio
import json
import logging
import subprocess
import sys
import threading
import time
import traceback

import pytest
from loopback import serving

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
        self.bodies, self.headers = [], []
        self.released = threading.Event()

    def respond(self, exchange):
        body = json.loads(exchange.rfile.read(int(exchange.headers["Content-Length"])))
        self.bodies.append(body)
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
    requests = [asking(text, max_tokens=1, answers=("PASS", "FAIL")) for text in "ab"]
    replies = [(reply.text, reply.probabilities) for _, reply in engine.stream(requests)]
    assert replies == [("PASS", {})] * 2
    assert [prompt(body) for body in mock.bodies] == list("aaaab")
    assert {name: value for name, value in mock.bodies[-1].items() if name != "messages"} == {
        "model": "m",
        "max_completion_tokens": 1,
        "temperature": 0,
        "reasoning_effort": "none",
    }
    assert engine.info.settings["refused"] == sorted([*complaints, "top_logprobs"])


def test_a_switch_that_the_server_ignores_is_an_error(mock):
    mock.answer = lambda body: (completion(reasoning="Hmm."),)
    with pytest.raises(JudgeError, match="thought although thinking was turned off"):
        mock.ask(thinking="switch")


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
    ("answer", "complaint", "tries"),
    [
        ((b"PASS", 500, SOON), "HTTP 500: PASS. See the server's log", 3),
        (({"error": {"code": "insufficient_quota"}}, 429, SOON), "Check your quota", 1),
        (({}, 401), "name that variable in api_key_env", 1),
        (({}, 404), "often in /v1", 1),
        (({"error": "no such role"}, 400), "HTTP 400: .*no such role", 1),
        ((b"<html>\x1b[2JPASS</html>",), r"no chat completion, but: <html>\[2JPASS", 1),
        (({"error": "overloaded"},), "no chat completion, but: .*overloaded", 1),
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
    mock.answer = lambda body: (completion(),) if prompt(body) == "a" else mock.hang()
    stream = ServerEngine(mock.entry(concurrency=2)).stream([asking(text) for text in "abcd"])
    next(stream)
    workers = [each for each in threading.enumerate() if each.name == "pytest-judge server"]
    stream.close()
    for worker in workers:
        worker.join(10)
    assert {worker.is_alive() for worker in workers} == {False}
    assert "d" not in map(prompt, mock.bodies)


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
def test_a_prompt_refused_as_too_long(mock, said):
    mock.answer = lambda body: ({"error": said}, 400)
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


def test_only_a_prompt_well_over_the_longest_yet_is_checked_for_a_cut(mock):
    mock.answer = counting(2048)
    sizes = [100, 3000, 2500, 3100, 4000, 3500]
    list(ServerEngine(mock.entry(concurrency=1)).stream([asking("x" * size) for size in sizes]))
    sent = [prompt(body).count("x") for body in mock.bodies]
    assert sent == [100, 3000, 3000, 2500, 3100, 4000, 4000, 3500]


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
    reply = mock.ask(api_key_env="MOCK_KEY")
    assert (reply.thinking, reply.text) == ("I saw [key]", "PASS [key]")


def test_a_placeholder_key_does_not_spoil_the_reply(mock, monkeypatch):
    monkeypatch.setenv("MOCK_KEY", "A")
    assert mock.ask(api_key_env="MOCK_KEY").text == "PASS"
