"""`pytest-judge serve`, as a process on a free loopback port."""

import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest
from programs import program

from pytest_judge.commands import main

JUDGE = """
import time
from pathlib import Path

def judge(reference, text):
    while Path("paused").exists() or ("hold" in text and not Path("released").exists()):
        Path("holding").touch()
        time.sleep(0.01)
    if "crash" in text or Path("broken").exists():
        raise ValueError(text)
    if "gone" in text:
        Path("asked").touch()
    return "wrong" not in text, "\\ud800" * ("odd" in text)
"""
# With a short wait for slow clients.
PROGRAM = (
    "import sys; from pytest_judge.commands import main; from pytest_judge.commands.service "
    "import app; app.SENDING_SECONDS = 1; sys.exit(main())"
)
FINE = {"reference": "A", "text": "fine"}
MANUAL = Path(__file__).parents[2] / "docs" / "deploying.md"


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Service:
    def __init__(self, process, client):
        self.process, self.client = process, client

    def check(self, body, **more):
        return self.client.post("/check", json=body, **more)

    def becomes(self, status):
        eventually(lambda: self.client.get("/health").status_code == status)

    def sent(self, start):
        connection = socket.create_connection(("127.0.0.1", self.client.base_url.port), 30)
        connection.sendall(b"POST /check HTTP/1.1\r\nHost: localhost\r\n" + start)
        return connection


@pytest.fixture
def serve(project, certified):
    project.write("own.py", JUDGE)
    path = certified("own:judge")

    def serve(*options, ready=True, **environment):
        command = [sys.executable, "-c", PROGRAM, "serve", path, "--port=0", *options]
        process = stack.enter_context(
            subprocess.Popen(
                command, stderr=subprocess.PIPE, text=True, env=os.environ | environment
            )
        )
        stack.callback(process.kill)
        url = process.stderr.readline().split()[-1]
        client = stack.enter_context(httpx2.Client(base_url=url, trust_env=False, timeout=30))
        service = Service(process, client)
        if ready:
            service.becomes(200)
        return service

    with contextlib.ExitStack() as stack:
        yield serve


def test_it_answers_one_or_many_and_describes_itself(serve):
    service = serve()
    answer = service.check(FINE).json()
    assert (answer["verdict"], answer["score"], len(answer)) == ("PASS", None, 3)
    pairs = [{"reference": ["A", "B"], "text": text, "question": None} for text in ("wrong", " ")]
    assert [each["verdict"] for each in service.check(pairs).json()] == ["FAIL", "UNSURE"]
    assert service.check([]).json() == []
    odd = service.client.post("/check", content=rb'{"reference": "A\ud800", "text": "odd"}')
    assert odd.json()["verdict"] == "PASS"
    assert "requestBody" in service.client.get("/openapi.json").json()["paths"]["/check"]["post"]
    assert "https://" not in service.client.get("/docs").text
    assert service.check(FINE, headers={"Origin": "https://example.com"}).status_code == 403


def test_refusals_and_the_log_hold_no_text(serve):
    service = serve()
    for status, content in [
        (400, b"secret"),
        (400, b"\xff secret"),
        (400, b"[" * 900_000),
        (422, b'{"reference": "secret", "text": NaN}'),
        (422, b'[{"reference": "A", "text": "B", "secret": "C"}]'),
        (413, b"[%b1]" % (b'"secret",' * 256)),
        (413, b"secret" * 400_000),
        (413, iter([b"secret" * 200_000] * 2)),
        (500, b'{"reference": "A", "text": "crash secret"}'),
    ]:
        response = service.client.post("/check?secret", content=content)
        assert (response.status_code, "secret" in response.text) == (status, False)
    assert service.check(FINE).is_success
    service.process.terminate()
    log = service.process.stderr.read()
    assert log == "pytest-judge: ready\npytest-judge: a check failed with ValueError\n"


def test_a_token_guards_the_checks(serve):
    service = serve(PYTEST_JUDGE_TOKEN="sesame")
    for sent in [b"", b"Bearer", b"Bearer sesam", b"Basic sesame", b"Bearer \xe9"]:
        assert service.check(FINE, headers={"Authorization": sent}).status_code == 401
    assert service.check(FINE, headers={"Authorization": "Bearer sesame"}).is_success


@pytest.mark.parametrize(
    ("option", "problem"),
    [
        ("--host=0.0.0.0", "Set PYTEST_JUDGE_TOKEN"),
        ("--host=::", "Set PYTEST_JUDGE_TOKEN"),
        ("--port=70000", "from 0 to 65535"),
        ("--timeout=nan", "over 0"),
        ("--model=x", "NAME=FILE"),
    ],
)
def test_bad_options_are_refused(option, problem, capsys, monkeypatch):
    monkeypatch.setenv("PYTEST_JUDGE_TOKEN", " ")
    assert main(["serve", "checker.json", option]) == 2
    assert problem in capsys.readouterr().err


def test_it_is_ready_only_while_the_probes_pass(project, serve):
    project.write("paused", "")
    service = serve(ready=False)
    assert service.client.get("/health").status_code == service.check(FINE).status_code == 503
    (project.path / "paused").unlink()
    service.becomes(200)
    project.write("broken", "")
    assert service.check(FINE).status_code == 500
    service.becomes(503)
    assert serve(ready=False).process.wait() == 2
    (project.path / "broken").unlink()
    service.becomes(200)


def test_it_is_not_ready_while_the_judge_hangs(project, serve):
    service = serve("--timeout=1")
    assert service.check(FINE | {"text": "hold"}).json()["verdict"] == "UNSURE"
    service.becomes(503)
    assert service.check(FINE).status_code == 503
    project.write("released", "")
    service.becomes(200)
    assert service.check(FINE).json()["verdict"] == "PASS"


def test_a_full_queue_refuses_and_a_shutdown_answers_the_rest(project, serve):
    service = serve()
    with ThreadPoolExecutor(5) as pool:
        held = [FINE | {"text": "hold"}] * 256
        calls = [pool.submit(service.check, held) for _ in range(5)]
        eventually(lambda: any(call.done() for call in calls))
        service.process.terminate()
        project.write("released", "")
    assert sorted(call.result().status_code for call in calls) == [200] * 4 + [503]
    assert service.process.wait() == 0


def test_a_client_that_never_reads_is_dropped(serve):
    body = json.dumps([FINE | {"text": " "}] * 256).encode()
    rest = b"Content-Length: %d\r\n\r\n%b" % (len(body), body)

    def ask_for_ever(connection):
        while True:
            connection.sendall(b"POST /check HTTP/1.1\r\nHost: localhost\r\n" + rest)

    with serve().sent(rest) as connection, pytest.raises(ConnectionError):
        ask_for_ever(connection)


def test_slow_and_vanishing_clients_cost_nothing(project, serve):
    service = serve()
    with pytest.raises(httpx2.ReadTimeout):
        service.check(FINE | {"text": "hold"}, timeout=0.5)
    eventually((project.path / "holding").exists)
    body = b'{"reference": "A", "text": "gone"}'
    head = b"Content-Length: %d\r\n\r\n" % len(body)
    service.sent(head + body[:5]).close()
    with service.sent(head + body):
        service.becomes(200)
    with service.sent(head + body[:5]) as slow_body, service.sent(b"Conte") as slow_head:
        service.becomes(200)
        project.write("released", "")
        assert b" 408 " in slow_body.recv(1000)
        with contextlib.suppress(ConnectionResetError):
            assert slow_head.recv(1000) == b""
    assert service.check(FINE).json()["verdict"] == "PASS"
    assert not (project.path / "asked").exists()


@contextlib.contextmanager
def behind_nginx(folder, first, second):
    """The manual's block, on free ports."""
    nginx = program("nginx", "your system's package of it")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    ports = {"8000": port, "8001": first.client.base_url.port, "8002": second.client.base_url.port}
    block = MANUAL.read_text("utf-8").split("```nginx")[1].split("```")[0]
    block = re.sub("|".join(ports), lambda found: str(ports[found[0]]), block)
    modules = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{module}_temp_path {module};" for module in modules)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; events {}"
        f"http {{ access_log off; {paths} {block} }}"
    )
    process = subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    url, transport = f"http://127.0.0.1:{port}", httpx2.HTTPTransport(retries=6)
    with process, httpx2.Client(base_url=url, transport=transport, trust_env=False) as client:
        try:
            yield Service(process, client)
        finally:
            process.kill()


def test_the_manuals_proxy_answers_while_either_process_lives(serve, tmp_path):
    first, second = serve(), serve()
    with behind_nginx(tmp_path, first, second) as proxy:
        assert [proxy.check(FINE).json()["verdict"] for _ in range(4)] == ["PASS"] * 4
        first.process.kill()
        assert [proxy.check(FINE).json()["verdict"] for _ in range(4)] == ["PASS"] * 4
        second.process.kill()
        assert proxy.check(FINE).status_code == 502
