import re
import subprocess
import time

import httpx2
import pytest
from programs import program

START_SECONDS = 120


@pytest.fixture(scope="session")
def llama_server(tmp_path_factory, real_model):
    """The base URL of a real llama-server: smollm2-135m, in 2 slots of 2,048 tokens each."""
    server = program("llama-server", "conda-forge's llama.cpp")
    folder = tmp_path_factory.mktemp("llama-server")
    options = ["--host", "127.0.0.1", "--port", "0", "-c", "4096", "-np", "2", "-t", "1", "--jinja"]
    log = folder / "log"
    with (
        log.open("wb") as output,
        subprocess.Popen(
            [server, "-m", real_model, *options], stdout=output, stderr=output
        ) as process,
    ):
        try:
            yield _address_once_ready(process, log) + "/v1"
        finally:
            process.kill()


def _address_once_ready(process, log):
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        found = re.search(r"listening on (http://127\.0\.0\.1:\d+)\s", log.read_text("latin-1"))
        if found and httpx2.get(f"{found[1]}/health", trust_env=False).is_success:
            return found[1]
        time.sleep(0.1)
    pytest.fail(f"llama-server did not start:\n{log.read_text('latin-1')[-2000:]}")
