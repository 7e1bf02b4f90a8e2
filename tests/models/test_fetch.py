import errno
import hashlib
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gguf
import pytest
import tiny_classifiers
from checkpoints import checkpoint, make_weights, safetensors, write_checkpoint
from huggingface_hub import constants, hf_api, hf_hub_download
from loopback import serving

from pytest_judge.errors import JudgeError
from pytest_judge.models.classifier.fetch import fetch_classifier
from pytest_judge.models.entries import HubClassifier, HubEntry, PathEntry
from pytest_judge.models.fetch import fetch_gguf

COMMIT = "c0" * 20
CONTENT = b"GGUF" + bytes(range(256)) * 100
READY = HubEntry(name="tiny", repo="lab/tiny", file="q8/tiny.gguf")
UNCONVERTED = HubEntry(name="tiny", repo="lab/tiny")


class Hub:
    """Serves one repository."""

    def __init__(self):
        self.files = {READY.file: CONTENT, **checkpoint()}
        self.downloads = []
        self.refusal = None
        self.is_busy = False  # it refuses each request the first time
        self.asked = set()
        self.on_download = lambda exchange, content: exchange.send(content)

    def respond(self, exchange):
        if self.is_busy and (exchange.command, exchange.path) not in self.asked:
            self.asked.add((exchange.command, exchange.path))
            exchange.send({}, 429)
        elif self.refusal:
            exchange.send({}, *self.refusal)
        elif "/tree/" in exchange.path:
            exchange.send(
                [
                    {"type": "file", "path": name, "size": len(content), "oid": COMMIT}
                    for name, content in self.files.items()
                ]
            )
        elif exchange.path.startswith("/api/"):
            exchange.send({"id": "lab/tiny", "sha": COMMIT})
        else:
            name = exchange.path.removeprefix("/lab/tiny/resolve/").partition("/")[2]
            if (content := self.files.get(name)) is None:
                exchange.send({}, 404, {"X-Error-Code": "EntryNotFound"})
            elif exchange.command == "HEAD":
                tag = hashlib.sha256(content).hexdigest()
                exchange.send(content, headers={"X-Repo-Commit": COMMIT, "ETag": tag})
            else:
                self.downloads.append(name)
                self.on_download(exchange, content)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_JUDGE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = Hub()
    with serving(hub.respond) as url:
        # The variables are for child processes; this one read them when it imported the library.
        monkeypatch.setenv("HF_ENDPOINT", url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        monkeypatch.setattr(hf_api.api, "endpoint", url)
        for name, value in {
            "ENDPOINT": url,
            "HUGGINGFACE_CO_URL_TEMPLATE": url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HF_HUB_OFFLINE": False,
        }.items():
            monkeypatch.setattr(constants, name, value)
        yield hub


def kept(cache):
    """The suffixes of the files that take up space."""
    return [path.suffix for path in cache.rglob("*") if path.is_file() and path.name != "lock"]


def fetching(entry, then=""):
    code = (
        "import sys; from pytest_judge.models.fetch import HubEntry, PathEntry, fetch_gguf;"
        f"entry = {type(entry).__name__}.model_validate_json({entry.model_dump_json()!r});"
        f"fetch_gguf(entry); {then}"
    )
    return [sys.executable, "-c", code]


@pytest.mark.parametrize("name", ["HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"])
def test_a_time_out_of_years_is_only_a_long_one(hub, monkeypatch, name):
    monkeypatch.setattr(constants, name, 10**9)
    assert fetch_gguf(READY).read_bytes() == CONTENT


def test_a_gguf_is_downloaded_with_its_size_and_progress(hub, cache, capsys, monkeypatch):
    monkeypatch.setattr("pytest_judge.models.hub._QUIET_SECONDS", 0)
    assert fetch_gguf(READY).read_bytes() == CONTENT
    shown = capsys.readouterr().err
    assert "tiny: downloading 25.6kB from lab/tiny" in shown
    assert "100%" in shown
    assert kept(cache) == [".gguf"]


def test_safetensors_are_downloaded_converted_and_dropped(hub, cache):
    assert len(gguf.GGUFReader(fetch_gguf(UNCONVERTED)).tensors) == 11
    assert sorted(hub.downloads) == sorted(checkpoint())
    assert kept(cache) == [".gguf"]


def test_a_cached_model_needs_no_hub_and_no_heavy_import(hub):
    fetch_gguf(UNCONVERTED)
    hub.refusal = (500,)
    heavy = "print([name for name in ('huggingface_hub', 'gguf', 'numpy') if name in sys.modules])"
    assert subprocess.check_output(fetching(UNCONVERTED, heavy), text=True) == "[]\n"


def test_another_revision_is_another_file(hub):
    assert fetch_gguf(READY) != fetch_gguf(READY.model_copy(update={"revision": "v2"}))


def test_one_download_serves_every_worker(hub):
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(fetch_gguf, [READY] * 4))) == 1
    assert hub.downloads == [READY.file]


def test_a_killed_download_is_not_trusted_and_leaves_nothing(hub, cache):
    started, killed = threading.Event(), threading.Event()
    usual = hub.on_download

    def stall(exchange, content):
        exchange.send(content[:1000], headers={"Content-Length": len(content)})
        started.set()
        killed.wait(60)

    hub.on_download = stall
    with subprocess.Popen(fetching(READY)) as process:
        started.wait(60)
        process.kill()
    killed.set()
    assert ".incomplete" in kept(cache)

    def check_and_send(exchange, content):
        hub.drafts = kept(cache).count(".incomplete")
        usual(exchange, content)

    hub.on_download = check_and_send
    assert fetch_gguf(READY).read_bytes() == CONTENT
    assert (hub.drafts, kept(cache)) == (1, [".gguf"])


def test_a_killed_conversion_is_not_trusted_and_leaves_nothing(tmp_path, cache):
    entry = PathEntry(name="own", path=write_checkpoint(tmp_path / "own"))
    command = fetching(entry)
    die = "import gguf, os; gguf.GGUFWriter.write_tensor_data = lambda *_: os._exit(9);"
    assert subprocess.run([*command[:-1], die + command[-1]]).returncode == 9
    [draft] = kept(cache)
    assert draft != ".gguf"
    assert len(gguf.GGUFReader(fetch_gguf(entry)).tensors) == 11
    assert kept(cache) == [".gguf"]


@pytest.mark.parametrize(
    ("refusal", "complaint"),
    [
        ((401,), "HTTP 401. Check the name; a gated or private model needs a token"),
        ((403, {"X-Error-Code": "GatedRepo"}), "HTTP 403. Check the name"),
        ((404, {"X-Error-Code": "RevisionNotFound"}), "it has no revision main"),
        ((500,), "HTTP 500. Try again later"),
        ((200,), "the hub's answer makes no sense"),
    ],
)
@pytest.mark.parametrize("entry", [READY, UNCONVERTED])
def test_a_refused_download(hub, cache, entry, refusal, complaint):
    hub.refusal = refusal
    with pytest.raises(JudgeError, match=f"^cannot download tiny from lab/tiny: .*{complaint}"):
        fetch_gguf(entry)
    assert kept(cache) == []


@pytest.mark.parametrize("entry", [READY, UNCONVERTED])
def test_a_dead_connection(hub, monkeypatch, entry):
    monkeypatch.setattr("loopback.Exchange.send", lambda *_, **__: None)
    with pytest.raises(JudgeError, match="Check the network"):
        fetch_gguf(entry)


def test_offline_mode(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(JudgeError, match="HF_HUB_OFFLINE is set"):
        fetch_gguf(READY)


@pytest.mark.parametrize("entry", [READY, UNCONVERTED])
def test_offline_mode_reads_the_hugging_face_cache(hub, monkeypatch, entry):
    cached = [Path(hf_hub_download("lab/tiny", name)) for name in hub.files]
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    hub.refusal = (500,)
    assert fetch_gguf(entry).read_bytes().startswith(b"GGUF")
    assert [file.read_bytes() for file in cached] == list(hub.files.values())


def test_offline_mode_with_half_a_model_in_that_cache(hub, monkeypatch):
    hf_hub_download("lab/tiny", "config.json")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(JudgeError, match="the Hugging Face cache does not hold it"):
        fetch_gguf(UNCONVERTED)


@pytest.mark.parametrize("entry", [READY, UNCONVERTED])
def test_every_request_outlasts_a_429(hub, monkeypatch, entry):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    hub.is_busy = True
    assert fetch_gguf(entry).read_bytes().startswith(b"GGUF")
    assert {command for command, _ in hub.asked} == {"GET", "HEAD"}


def test_a_classifier_is_downloaded_without_its_other_files(hub, cache, tmp_path):
    tiny_classifiers.counting(tmp_path / "own")
    wanted = ["config.json", "tokenizer.json", "onnx/model.onnx"]
    hub.files |= {name: (tmp_path / "own" / name).read_bytes() for name in wanted}
    hub.files["modeling.py"] = b"raise SystemExit"
    fetch_classifier(HubClassifier(name="tiny", repo="lab/tiny", file=wanted[2], pass_label=1))
    assert hub.downloads == wanted
    assert sorted(kept(cache)) == [".bin", ".json", ".json", ".xml"]


def test_a_short_download_is_refused(hub, cache):
    hub.on_download = lambda exchange, content: exchange.send(content[:-1])
    with pytest.raises(JudgeError, match="should be of size 25604 but has size 25603"):
        fetch_gguf(READY)
    assert not list(cache.rglob("*.gguf"))


def test_a_misspelt_file_gets_the_nearest(hub):
    with pytest.raises(JudgeError, match=r"did you mean 'q8/tiny\.gguf'"):
        fetch_gguf(READY.model_copy(update={"file": "q4/tiny.gguf"}))


def test_a_repository_of_ggufs_needs_a_file(hub):
    hub.files = {"tiny.gguf": CONTENT}
    with pytest.raises(JudgeError, match=r'such as file = "tiny\.gguf"'):
        fetch_gguf(UNCONVERTED)


def test_an_architecture_is_refused_before_its_weights_arrive(hub):
    hub.files = checkpoint({"config.json": {"model_type": "gemma"}})
    with pytest.raises(JudgeError, match="model_type is 'gemma'"):
        fetch_gguf(UNCONVERTED)
    assert hub.downloads == ["config.json"]


def test_damaged_safetensors_are_downloaded_afresh(hub, cache):
    hub.files = checkpoint({"model.safetensors": b"damaged"})
    with pytest.raises(JudgeError, match="damaged or cut short"):
        fetch_gguf(UNCONVERTED)
    assert kept(cache) == []
    hub.files = checkpoint()
    assert len(gguf.GGUFReader(fetch_gguf(UNCONVERTED)).tensors) == 11


def test_a_full_disk(tmp_path, cache, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(gguf.GGUFWriter, "write_tensor_data", fail)
    with pytest.raises(JudgeError, match=r"No space left on device\. Free some space"):
        fetch_gguf(PathEntry(name="own", path=write_checkpoint(tmp_path / "own")))
    assert kept(cache) == []


def test_a_cache_that_cannot_be_made(cache):
    cache.write_text("a file in the way")
    with pytest.raises(JudgeError, match="PYTEST_JUDGE_CACHE moves the cache"):
        fetch_gguf(READY)


def test_a_folder_is_converted_again_only_when_it_changes(tmp_path, cache, capsys):
    entry = PathEntry(name="own", path=write_checkpoint(tmp_path / "own"))
    first = fetch_gguf(entry).read_bytes()
    fetch_gguf(entry)
    assert capsys.readouterr().err.count("converting to Q8_0") == 1

    weights = entry.path / "model.safetensors"
    weights.write_bytes(safetensors(make_weights(seed=1)))
    os.utime(weights, (0, time.time() + 5))  # some file systems keep whole seconds
    assert fetch_gguf(entry).read_bytes() != first
    assert kept(cache) == [".gguf"]


def test_a_gguf_path_is_used_where_it_is(tmp_path, cache):
    entry = PathEntry(name="own", path=tmp_path / "own.gguf")
    with pytest.raises(JudgeError, match="there is no file or folder"):
        fetch_gguf(entry)
    entry.path.write_bytes(CONTENT)
    assert fetch_gguf(entry) == entry.path
    assert not cache.exists()
