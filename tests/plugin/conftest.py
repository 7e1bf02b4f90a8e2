import json

import pytest
import tiny_models

from pytest_judge.support.functions import load_function

JUDGES = """
import random
import zlib
from pathlib import Path

from pytest_judge.engines.baselines import literal


def fails(reference, text):
    return "FAIL"

def agrees(reference, text):
    return "PASS "

def rambles(reference, text):
    return "That is hard to say."

def logged(reference, text):
    with Path("calls.log").open("a") as log:
        print(ascii((reference, text)), file=log)
    return literal(reference, text)

def _luck(text, salt):
    return zlib.crc32(f"{salt}{text}".encode()) ** 2 % 1009 / 1009

def coin(reference, text):
    logged(reference, text)
    return _luck(text, "coin") < 0.5

def knows(reference, text):
    return "wrong" not in text

def _errs(rate, salt):
    return lambda reference, text: knows(reference, text) != (_luck(text, salt) < rate)

sloppy_a, sloppy_b, sloppy_c = (_errs(0.12, salt) for salt in "abc")
borderline = _errs(0.08, "d")

def _half(salt):
    def judge(reference, text):
        odds = 2.7 ** (random.Random(salt + text).gauss() + 1.3 * knows(reference, text))
        return odds / (1 + odds)
    return judge

half_a, half_b = _half("a"), _half("b")

def scores(reference, text):
    "Sure of three texts in four, and guessing on the rest. It leans towards FAIL."
    if _luck(text, "hard") < 0.25:
        return 0.1 + _luck(text, "guess") / 10
    return 0.4 if knows(reference, text) else 0.01
"""


class Project:
    """A user's folder, with some function judges in it."""

    def __init__(self, pytester):
        self.pytester = pytester
        self.path = pytester.path
        self.report = pytester.path / "reports" / "latest"
        pytester.makepyfile(judges=JUDGES)

    def run(self, *arguments, apart=False):
        run = self.pytester.runpytest_subprocess if apart else self.pytester.runpytest_inprocess
        return run("-p", "no:randomly", *map(str, arguments))

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text, encoding="utf-8")

    def write_pairs(self, count, name="pairs.csv"):
        """Pairs whose label the judge `knows` can read off the text."""
        rows = (
            f"Box {n} is red.,Box {n} is {'wrong' if n % 2 else 'scarlet'}.,{1 - n % 2}"
            for n in range(count)
        )
        self.write(name, "\n".join(["reference,text,label", *rows]))

    def tiny(self, name="tiny", **options):
        """A real GGUF, and the options for a short run on it."""
        tiny_models.build(self.path / f"{name}.gguf", "qwen3", **options)
        return [f"--judge-model={name}.gguf", "--judge-items=6", "--judge-max-tokens=4"]

    @property
    def summary(self):
        return json.loads((self.report / "summary.json").read_text())

    @property
    def results(self):
        return [json.loads(row) for row in (self.report / "results.jsonl").read_text().splitlines()]

    @property
    def calls(self):
        return (self.path / "calls.log").read_text().splitlines()

    def counts(self):
        names = ("model", "task", "framing", "caught", "wrong_texts", "accepted", "right_texts")
        return [tuple(row[name] for name in names) for row in self.summary["rows"]]


@pytest.fixture(scope="session", autouse=True)
def _imported_once():
    """pytester forgets what a run imported, and compiled modules cannot be imported twice."""
    import pkgutil

    import psutil  # noqa: F401

    import pytest_judge

    for module in pkgutil.walk_packages(pytest_judge.__path__, "pytest_judge."):
        __import__(module.name)


@pytest.fixture
def project(pytester, own_cache, monkeypatch):
    # A tiny model spends its time waiting for a second thread.
    monkeypatch.setenv("PYTHON_CPU_COUNT", "1")
    monkeypatch.setattr("os.process_cpu_count", lambda: 1)
    monkeypatch.setenv("COLUMNS", "80")
    load_function.cache_clear()
    return Project(pytester)


@pytest.fixture
def certified(project):
    """Certifies, and gives the path of the checker."""

    def certified(model, *more, pairs=400):
        if pairs:
            project.write_pairs(pairs)
        options = [f"--judge-model={model}", "--judge-data=pairs.csv", "--judge-certify=0.9"]
        assert project.run(*options, *more).ret == 0
        load_function.cache_clear()
        return project.report / "checker.json"

    project.pytester.syspathinsert()
    return certified


@pytest.fixture
def on_a_model(project, certified):
    """A real GGUF, certified on a file in which one pair does not fit its context."""
    tiny_models.build_judge(project.path / "tiny.gguf", context=256)
    rows = [
        f"Box {n} {'x' * 200 * (n % 9 == 0)},Box {n}{'.!'[n % 2]},{1 - n % 2}" for n in range(400)
    ]
    rows[0] = f"{'x' * 300},y.,1"
    project.write("pairs.csv", "\n".join(["reference,text,label", *rows]))
    project.write("own.judge.yaml", "framings: scored\nprompt: {template: '{reference} {text}'}")
    return certified("tiny.gguf", "own.judge.yaml", pairs=0)
