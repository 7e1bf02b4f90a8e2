import json
import os
import pickle
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import tiny_classifiers
import torch

from pytest_judge.engines.opening import open_engine
from pytest_judge.errors import JudgeError
from pytest_judge.models.catalog import load_catalog
from pytest_judge.models.classifier import deberta
from pytest_judge.models.classifier.fetch import fetch_classifier
from pytest_judge.models.entries import PathClassifier
from pytest_judge.records import PairRequest

pytestmark = [
    pytest.mark.usefixtures("own_cache"),
    # From `kernels`, which transformers imports.
    pytest.mark.filterwarnings("ignore:type .* has multiple Py_tp:DeprecationWarning"),
]

MANUAL = Path(__file__).parents[2] / "docs" / "classifiers.md"
DEBERTA_V3 = {
    "relative_attention": True,
    "share_att_key": True,
    "pos_att_type": ["p2c", "c2p"],
    "position_buckets": 16,
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
    "pooler_hidden_size": 16,
}


def own(path, **settings):
    return PathClassifier(name="own", path=path, **{"pass_label": 1} | settings)


def from_the_manual(name, folder):
    models = tomllib.loads(re.search(r"(?s)```toml\n(.*?)```", MANUAL.read_text("utf-8"))[1])
    settings = {key: value for key, value in models["models"][name].items() if key != "repo"}
    return own(folder, precision="f32", threads=1, **settings)


@pytest.fixture
def telemetry(tmp_path, monkeypatch):
    """A file that appears if any process that is started imports OpenVINO's telemetry."""
    folder = tmp_path / "stand-in"
    folder.mkdir()
    (folder / "openvino_telemetry.py").write_text(
        f"open({str(folder / 'imported')!r}, 'w').close(); raise ImportError"
    )
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    return folder / "imported"


@pytest.mark.parametrize(
    ("name", "model_type", "settings"),
    [("factcg", "deberta-v2", DEBERTA_V3), ("minicheck", "roberta", {"type_vocab_size": 1})],
)
def test_the_manuals_entries_score_as_transformers_does(
    tmp_path, telemetry, name, model_type, settings
):
    folder = tmp_path / name
    model = tiny_classifiers.random_checkpoint(folder, model_type, **settings)
    if name == "minicheck":  # the older kind of weights
        (folder / "model.safetensors").unlink()
        torch.save(model.state_dict(), folder / "pytorch_model.bin")
    entry = from_the_manual(name, folder)
    requests = [PairRequest("the box is red " * n, "it is red", "", "supported") for n in (1, 8, 9)]
    tokenizer = tiny_classifiers.tokenizer()
    tokenizer.no_truncation()
    replies = dict(open_engine(entry).stream(requests))
    for request in requests:
        text = entry.template.format(reference=request.reference, text=request.text)
        output = model(torch.tensor([tokenizer.encode(text).ids]), output_hidden_states=True)
        against, support = output.logits[0].tolist()
        assert replies[request].score == pytest.approx(support - against, abs=1e-3)
        hidden = output.hidden_states[-1][0, 0].tolist()
        assert replies[request].hidden == pytest.approx(hidden, abs=2e-3)
    assert not telemetry.exists()


@pytest.mark.parametrize("length", [2, 9, 64])
def test_the_rearranged_deberta_gives_the_same_logits(tmp_path, length):
    model = tiny_classifiers.random_checkpoint(tmp_path, "deberta-v2", **DEBERTA_V3)
    ids = torch.randint(5, 50, (2, length))
    mask = torch.ones_like(ids)
    mask[1, length // 2 :] = 0
    assert deberta.fits(model.config)
    logits, _ = deberta.Deberta(model, 64)(ids, mask, torch.zeros_like(ids))
    torch.testing.assert_close(logits, model(ids, mask).logits, atol=1e-4, rtol=0)


def test_running_and_converting_import_no_telemetry(tmp_path, telemetry):
    entry = own(tiny_classifiers.counting(tmp_path))
    code = (
        "from pytest_judge.engines.opening import PathClassifier, open_engine;"
        f"open_engine(PathClassifier.model_validate_json({entry.model_dump_json()!r})).load()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    assert not telemetry.exists()
    subprocess.run([sys.executable, "-c", "import openvino"], check=True)
    assert telemetry.exists()


def test_a_repositorys_code_is_never_run(tmp_path):
    folder, ran = tmp_path / "own", tmp_path / "ran"
    tiny_classifiers.random_checkpoint(folder, "bert")
    (folder / "mine.py").write_text(f"open({str(ran)!r}, 'w')")
    classes = {"AutoConfig": "mine.Config", "AutoModelForSequenceClassification": "mine.Model"}
    (folder / "config.json").write_text(json.dumps({"model_type": "mine", "auto_map": classes}))
    with pytest.raises(JudgeError, match=r"cannot convert own: .*custom code"):
        fetch_classifier(own(folder))
    assert not ran.exists()


def test_a_pickle_is_never_run(tmp_path):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    tiny_classifiers.random_checkpoint(tmp_path, "bert")
    (tmp_path / "model.safetensors").unlink()
    (tmp_path / "pytorch_model.bin").write_bytes(pickle.dumps(Payload(), protocol=2))
    with pytest.raises(JudgeError, match="cannot convert own"):
        fetch_classifier(own(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_an_encoder_without_a_trained_head_is_refused(tmp_path):
    tiny_classifiers.random_checkpoint(tmp_path, "bert").bert.save_pretrained(tmp_path)
    with pytest.raises(JudgeError, match=r"its weights lack classifier\.bias"):
        fetch_classifier(own(tmp_path))


def test_a_damaged_file_leaves_nothing_and_a_good_one_is_converted_once(
    tmp_path, own_cache, capsys
):
    path = tiny_classifiers.counting(tmp_path)
    path.write_bytes(b"damaged")
    with pytest.raises(JudgeError, match=r"^cannot convert own: [^\n]*$"):
        fetch_classifier(own(path))
    assert [file.name for file in own_cache.glob("models/*/*")] == ["lock"]
    tiny_classifiers.counting(tmp_path)
    assert fetch_classifier(own(path)) == fetch_classifier(own(path))
    assert capsys.readouterr().err.count("converting") == 2


def test_a_full_disk_is_not_blamed_on_the_model(tmp_path, monkeypatch):
    path = tiny_classifiers.counting(tmp_path)
    path.write_bytes(b"fails to convert")
    full = shutil.disk_usage(tmp_path)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    with pytest.raises(JudgeError, match=r"cannot prepare own: .*No space left"):
        fetch_classifier(own(path))


@pytest.mark.parametrize(
    ("path", "removed", "complaint"),
    [
        ("absent", None, "is no folder and no .onnx file"),
        (".", None, "it has no model.safetensors"),
        ("onnx", None, "Name its ONNX file, model.onnx"),
        ("onnx/model.onnx", "tokenizer.json", "it has no tokenizer.json"),
    ],
)
def test_missing_files(tmp_path, path, removed, complaint):
    tiny_classifiers.counting(tmp_path)
    if removed:
        (tmp_path / removed).unlink()
    with pytest.raises(JudgeError, match=complaint):
        fetch_classifier(own(tmp_path / path))


@pytest.mark.parametrize("package", ["openvino", "torch"])
def test_a_missing_extra_gets_one_line_before_any_download(tmp_path, monkeypatch, package):
    monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.setattr("pytest_judge.models.classifier.fetch.downloaded", None)
    with pytest.raises(JudgeError) as refusal:
        fetch_classifier(load_catalog(tmp_path)["nli-large"])
    command = "pip install '/path/to/pytest-judge[classifiers]'"
    assert str(refusal.value) == f"nli-large needs {package}. Run: {command}"


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ('template = "{reference}{text}"', "'template' is for a classifier. Add its 'pass_label'"),
        ('pass_label = 1\ntemplate = "{text}"', "put {reference} and {text} in it, once each"),
        ('pass_label = 1\ntemplate = "{text}{reference}{text}"', "once each"),
        ("pass_label = 1\nsequences = 2", "'sequences' does not apply to a classifier"),
        ('pass_label = 1\nfile = "a.gguf"', "name an .onnx file"),
        ("pass_label = true", "pass_label: give a label's name, or its number"),
        ("pass_label = -1", "pass_label: give a label's name, or its number"),
    ],
)
def test_a_wrong_entry(tmp_path, keys, complaint):
    (tmp_path / "models.toml").write_text(f'[models.own]\nrepo = "lab/own"\n{keys}')
    with pytest.raises(JudgeError, match=re.escape(complaint)):
        load_catalog(tmp_path)
