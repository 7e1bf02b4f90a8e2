import hashlib
import json
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import gguf
import numpy as np
import pytest
import tiny_models

from pytest_judge.deciding.certificate import read_certificate
from pytest_judge.engines import memory
from pytest_judge.engines.llama import precision
from pytest_judge.engines.opening import as_opened, open_engine
from pytest_judge.errors import JudgeError
from pytest_judge.models.entries import HubEntry, PathEntry
from pytest_judge.models.recode import recode
from pytest_judge.records import ChatRequest, Message

Format = gguf.GGMLQuantizationType
WITH_BF16 = {"AVX2", "AVX512_BF16", "LLAMAFILE"}
CONVERTED = HubEntry(name="m", repo="lab/tiny")
BUILT_IN = HubEntry(name="m", repo="Qwen/Qwen3-0.6B-GGUF", file="Qwen3-0.6B-Q8_0.gguf")
REQUEST = ChatRequest((Message("user", "Look out!"),), max_tokens=1)

pytestmark = pytest.mark.usefixtures("own_cache")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A large one with BF16 instructions, on which every entry comes as the same Q8_0 file."""
    machine = SimpleNamespace(features=WITH_BF16, memory=10**10, file=tmp_path / "q8.gguf")
    recode(tiny_models.build_judge(tmp_path / "f32.gguf"), machine.file, "q8_0")
    monkeypatch.setattr(precision, "cpu_features", lambda: machine.features)
    monkeypatch.setattr(precision, "memory_limit", lambda: machine.memory)
    monkeypatch.setattr(precision, "fetch_gguf", lambda entry: machine.file)
    return machine


def opened(entry, **settings):
    return open_engine(entry.model_copy(update=settings))


def runs_in(entry, **settings):
    return opened(entry, **settings).info.settings["precision"]


def test_auto_leaves_only_a_users_gguf_as_it_is(machine, tmp_path):
    ours = [CONVERTED, BUILT_IN, PathEntry(name="m", path=tmp_path)]
    users = [PathEntry(name="m", path=machine.file), HubEntry(name="m", repo="a/b", file="c.gguf")]
    assert [runs_in(each) for each in ours] == ["bf16"] * 3
    assert [runs_in(each) for each in users] == ["q8_0"] * 2
    assert [runs_in(each, precision="bf16") for each in users] == ["bf16"] * 2


@pytest.mark.parametrize(
    "change",
    [
        {"features": {"AVX2", "LLAMAFILE"}},
        {"features": WITH_BF16 - {"LLAMAFILE"}},
        {"features": WITH_BF16 | {"AMX_INT8"}},
        {"memory": 10**9},
    ],
)
def test_auto_keeps_q8_0_where_bf16_is_slower_or_too_large(machine, change):
    vars(machine).update(change)
    assert runs_in(CONVERTED) == "q8_0"
    assert runs_in(CONVERTED, precision="bf16") == "bf16"


def test_auto_keeps_q8_0_on_a_gpu(machine):
    assert runs_in(CONVERTED, n_gpu_layers=-1) == "q8_0"


def test_a_full_disk_stops_only_a_precision_that_was_asked_for(machine, monkeypatch, capsys):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=10))
    assert runs_in(CONVERTED) == "q8_0"
    assert "m runs in Q8_0, which is slower" in capsys.readouterr().err
    with pytest.raises(JudgeError, match="has no room for"):
        runs_in(CONVERTED, precision="bf16")


def test_each_precision_answers_and_has_its_own_keys(machine):
    keys = {}
    for wanted in ("auto", "bf16", "q8_0", None):
        with closing(opened(CONVERTED, precision=wanted, threads=1)) as engine:
            assert [reply.text for _, reply in engine.stream([REQUEST])] == ["F"]
            keys[wanted] = engine.key(REQUEST)
    assert keys["auto"] == keys["bf16"] != keys["q8_0"] == keys[None]


@pytest.mark.parametrize("file", ["q8.gguf", "f32.gguf"])
@pytest.mark.parametrize(("here", "there"), [(WITH_BF16, set()), (set(), WITH_BF16)])
def test_an_entry_as_opened_runs_the_same_on_another_cpu(machine, tmp_path, file, here, there):
    machine.file, machine.features = tmp_path / file, here
    info = open_engine(CONVERTED).info
    machine.features = there
    assert open_engine(as_opened(CONVERTED, info)).info == info


@pytest.mark.parametrize(("file", "kept"), [("q8.gguf", "q8_0"), ("f32.gguf", "f32")])
def test_a_released_checker_runs_its_file_as_it_is(machine, tmp_path, file, kept):
    machine.file = tmp_path / file
    document = json.loads((Path(__file__).parents[1] / "released/checker.json").read_text())
    document["models"]["literal"]["entry"] = {"name": "m", "repo": "lab/tiny", "main_gpu": 0}
    (tmp_path / "checker.json").write_text(json.dumps(document))
    entry = read_certificate(tmp_path / "checker.json").models["literal"].entry
    assert (runs_in(entry), entry.main_gpu) == (kept, None)


def test_a_copy_is_made_once_and_follows_its_source(machine, tmp_path, capsys):
    first = precision.model_file(CONVERTED)
    assert precision.model_file(CONVERTED) == first
    assert capsys.readouterr().err.count("converting to BF16") == 1
    recode(tiny_models.build(tmp_path / "other.gguf", "qwen3"), machine.file, "q8_0")
    assert precision.model_file(CONVERTED) != first
    assert not first.exists()


@pytest.mark.parametrize("architecture", ["qwen3", "lfm2", "mamba"])
def test_bf16_holds_the_q8_0_weights(tmp_path, architecture):
    narrow, wide = tmp_path / "narrow.gguf", tmp_path / "wide.gguf"
    recode(tiny_models.build(tmp_path / "f32.gguf", architecture), narrow, "q8_0")
    recode(narrow, wide, "bf16")
    pairs = list(zip(*(gguf.GGUFReader(each).tensors for each in (narrow, wide)), strict=True))
    kinds = {(a.tensor_type, b.tensor_type) for a, b in pairs}
    assert kinds == {(Format.F32, Format.F32), (Format.Q8_0, Format.BF16)}
    for pair in pairs:
        then, now = (gguf.dequantize(each.data, each.tensor_type) for each in pair)
        np.testing.assert_allclose(now, then, rtol=2**-8)
    with closing(open_engine(PathEntry(name="m", path=wide, threads=1))) as engine:
        assert [reply.generated_tokens for _, reply in engine.stream([REQUEST])] == [1]


def test_a_file_that_is_cut_short(machine):
    machine.file.write_bytes(machine.file.read_bytes()[:-5000])
    with pytest.raises(JudgeError, match="cannot convert"):
        recode(machine.file, machine.file.with_name("wide.gguf"), "bf16")


@pytest.mark.real_model
def test_the_bf16_file_is_the_one_that_certificates_name(real_model, tmp_path):
    """Other bytes would void every checker that was certified in BF16."""
    recode(real_model, tmp_path / "wide.gguf", "bf16")
    with (tmp_path / "wide.gguf").open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    assert found == "92459396a5ed9f898778ea7a5debbc5d950814a209a36ea0c3985d7fe77cbb8d"


@pytest.mark.skipif(sys.platform != "linux", reason="control groups are Linux's")
@pytest.mark.parametrize(
    ("memberships", "files"),
    [
        ("0::/", {"memory.max": 5000}),
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": 5000}),
        ("0::/a", {"a/memory.max": 9000, "a/memory.high": 5000}),
        ("4:memory:/docker/1f\n1:cpu:/", {"memory/memory.limit_in_bytes": 5000}),
    ],
)
def test_a_containers_memory_limit_counts(tmp_path, monkeypatch, memberships, files):
    for name, content in {"own": memberships, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(memory, "_MEMBERSHIPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    assert memory.memory_limit() == 5000


@pytest.mark.parametrize(
    ("own", "spins"),
    [({}, 2000), ({"GOMP_SPINCOUNT": "7"}, 7), ({"OMP_WAIT_POLICY": "passive"}, 0)],
)
def test_openmp_spins_briefly_unless_the_user_has_chosen(own, spins):
    code = "import os, pytest_judge.engines.llama.binding; print(os.getenv('GOMP_SPINCOUNT'))"
    others = {name: value for name, value in os.environ.items() if "OMP_" not in name}
    environment = others | own | {"OMP_DISPLAY_ENV": "verbose"}
    run = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    if b"GOMP_" not in run.stderr:
        pytest.skip("this build of llama.cpp does not use GNU OpenMP")
    assert f"GOMP_SPINCOUNT = '{spins}'".encode() in run.stderr
    assert run.stdout.decode().strip() == str(own.get("GOMP_SPINCOUNT"))
