import re
import traceback

import pytest
from pydantic import TypeAdapter

from pytest_judge.errors import JudgeError
from pytest_judge.models.catalog import find_model, load_catalog
from pytest_judge.models.entries import FunctionEntry, HubEntry, ModelEntry, PathEntry, ServerEntry
from pytest_judge.support.files import packaged

SERVER = '[models.m]\nurl = "http://127.0.0.1:8080/v1"\nmodel = "m"\n'
LOCAL = '[models.m]\npath = "m.gguf"\n'
OWN = """
[models."Mine-1.5"]
path = "wéights/mine.gguf"
n_gpu_layers = -1

[models.fleet]
url = "http://127.0.0.1:8080/v1/chat/completions/"
model = "served"
timeout = 30

[models.SmolLM2-135M]
function = "my.judges:strict"
"""


@pytest.fixture
def load(tmp_path):
    def run(text, encoding="utf-8"):
        (tmp_path / "models.toml").write_bytes(text.encode(encoding))
        return load_catalog(tmp_path)

    return run


def test_built_in_models_state_their_licence_and_size(tmp_path):
    catalog = load_catalog(tmp_path)
    assert catalog == load_catalog(packaged("models.toml").parent)
    bare = [name for name, entry in catalog.items() if not (entry.licence and entry.parameters)]
    assert bare == ["always-pass", "literal", "new-words"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_own_entries_add_and_replace(load, tmp_path, encoding):
    catalog = load(OWN.replace("\n", "\r\n"), encoding)
    assert [catalog[name] for name in ("Mine-1.5", "fleet", "SmolLM2-135M")] == [
        PathEntry(name="Mine-1.5", path=tmp_path / "wéights/mine.gguf", n_gpu_layers=-1),
        ServerEntry(name="fleet", url="http://127.0.0.1:8080/v1", model="served", timeout=30),
        FunctionEntry(name="SmolLM2-135M", function="my.judges:strict"),
    ]
    assert "smollm2-135m" not in catalog
    assert "smollm2-360m" in catalog


def test_kinds(load):
    catalog = load(OWN)
    kinds = [type(catalog[name]) for name in ("Mine-1.5", "qwen3-0.6b", "fleet", "literal")]
    assert kinds == [PathEntry, HubEntry, ServerEntry, FunctionEntry]


@pytest.mark.parametrize("mode", ["python", "json"])
def test_entries_round_trip(load, mode):
    entries = list(load(OWN).values())
    assert [
        TypeAdapter(ModelEntry).validate_python(each.model_dump(mode=mode)) for each in entries
    ] == entries


def test_an_empty_file_adds_nothing(load):
    assert load("") == load("# no models yet\n[models]\n")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[models.m]\npath = m.gguf", "(at line 2, column 8). Give each table and key once"),
        ("a = " + "[" * 5000, "too deeply nested"),
        ('[model.m]\npath = "m.gguf"', "'model' is out of place"),
        ('[[models]]\npath = "m.gguf"', "'models' is out of place"),
        ('[models]\npath = "m.gguf"', "'path' is not a model"),
        ('[models.big-1.7b]\npath = "m.gguf"', 'Write [models."big-1.7b"]'),
        ('[models.v2.5-1.7b]\npath = "m.gguf"', 'Write [models."v2.5-1.7b"]'),
        ('[models."a,b"]\npath = "m.gguf"', "without spaces, commas"),
        (LOCAL + '[models.M]\npath = "m.gguf"', "differs only in letter case"),
        (LOCAL + 'name = "other"', "Remove 'name'"),
        ("[models.m]", "[models.m]: give exactly one of repo, path, url, function."),
        (LOCAL + 'repo = "a/b"', "give exactly one of"),
        (LOCAL + "treads = 2", "unknown key 'treads': did you mean 'threads'?"),
        (LOCAL + "concurrency = 2", "'concurrency' does not apply to a model with a path"),
        (LOCAL + 'revision = "1"', "'revision' does not apply"),
        (SERVER + "n_gpu_layers = 9", "'n_gpu_layers' does not apply to a model with a url"),
        (SERVER + "n_gpu_layers = 0", "'n_gpu_layers' does not apply"),
        (LOCAL + "threads = true", "threads: Input should be a valid integer"),
        (LOCAL + "sequences = 257", "less than or equal to 256"),
        (LOCAL + "thinking = true", "'none', 'switch' or 'always'"),
        (SERVER + "timeout = nan", "timeout: Input should be"),
        ('[models.m]\nurl = "http://127.0.0.1/v1"', "'model' is missing"),
        (SERVER.replace("http://", ""), "url: write it as http://"),
        (SERVER.replace("8080", "port"), "url: Port could not be"),
        ('[models.m]\nrepo = "solo"', "write it as owner/name"),
        ('[models.m]\nrepo = "a/b"\nfile = "m-00001-of-00002.gguf"', "holds the whole model"),
        ('[models.m]\nfunction = "judges.py"', "write it as module:function"),
    ],
    ids=lambda value: value[-40:],
)
def test_mistakes_name_the_file_and_the_fix(load, tmp_path, text, complaint):
    with pytest.raises(JudgeError, match=re.escape(complaint)) as caught:
        load(text)
    assert str(caught.value).startswith(str(tmp_path / "models.toml"))


@pytest.mark.parametrize(
    "text",
    [
        SERVER.replace("//", "//me:sk-hush@"),
        SERVER.replace("/v1", "/v1?key=sk-hush"),
        SERVER + 'api_key_env = "sk-hush"',
        SERVER + 'api_key = "sk-hush"',
    ],
)
def test_a_key_in_the_file_is_refused_and_not_repeated(load, text):
    with pytest.raises(JudgeError, match="api_key_env") as caught:
        load(text)
    assert "sk-hush" not in "".join(traceback.format_exception(caught.value))


def test_finding_a_model(load, tmp_path):
    catalog = load(OWN)
    (tmp_path / "Small.Q8_0.GGUF").touch()
    specs = ["mine-1.5", "Small.Q8_0.GGUF", "my.judges:lax"]
    assert [find_model(spec, catalog, tmp_path) for spec in specs] == [
        catalog["Mine-1.5"],
        PathEntry(name="Small.Q8_0", path=tmp_path / "Small.Q8_0.GGUF"),
        FunctionEntry(name="my.judges:lax", function="my.judges:lax"),
    ]


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ("smolm2-360M", "unknown model 'smolm2-360M': did you mean 'smollm2-360m'?"),
        ("zzz", "choose from always-pass, literal, "),
        ("gone.gguf", "there is no model file"),
        ("lab/model", "needs an entry in models.toml"),
        ("judges.py:strict()", "write a function as module:function"),
    ],
)
def test_not_finding_a_model(tmp_path, spec, complaint):
    with pytest.raises(JudgeError, match=re.escape(complaint)):
        find_model(spec, load_catalog(tmp_path), tmp_path)


@pytest.mark.parametrize("name", ["smollm2-360m", "SmolLM2-360M", "qwen3-0.6b", "nli-base"])
def test_an_entry_with_no_source_adjusts_the_built_in_one(load, name):
    before = load("")
    after = load(f'[models."{name}"]\nthreads = 1')
    assert after == before | {name.lower(): before[name.lower()].model_copy(update={"threads": 1})}
    assert load("") == before


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[models.smolm2-360m]\nthreads = 1", "did you mean 'smollm2-360m'?"),
        ("[models.smollm2-1.7b]\nthreads = 1", 'Write [models."smollm2-1.7b"]'),
        ("[models.literal]\nthreads = 1", "'threads' does not apply to a model with a function"),
        ('[models.smollm2-360m]\nprecision = "q4_0"', "'auto', 'q8_0' or 'bf16'"),
        ('[models.nli-base]\nprecision = "bf16"', "'auto' or 'f32'"),
    ],
)
def test_mistakes_in_adjusting(load, text, complaint):
    with pytest.raises(JudgeError, match=re.escape(complaint)):
        load(text)
