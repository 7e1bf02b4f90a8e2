"""Each page's examples, run in order in an empty folder, with stand-ins for the models."""

import contextlib
import json
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import httpx2
import openpyxl
import pytest
from loopback import serving

from pytest_judge.commands import main
from pytest_judge.models import catalog
from pytest_judge.models.entries import FunctionEntry, ServerEntry

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+)")?\n((?s:.*?))^```', re.MULTILINE)
OUTPUT = ("text", "")
# What cannot run here, by its page and its first words. test_serving.py runs the nginx block.
NOT_RUN = {
    "the CI recipe": ("ci", "steps:"),
    "the nginx block": ("deploying", "upstream checkers"),
    "the Dockerfile": ("deploying", "FROM python"),
}
# Their commands repeat measurements of the real models, which no stand-in can.
FIGURES = ("findings", "performance")
SET_UP = ("make", "pip")

PLAYED_BY_A_SERVER = ("smollm2-135m", "smollm2-360m", "smollm2-1.7b", "qwen3-0.6b")
PLAYED_BY_A_FUNCTION = ("smollm3-3b", "nli-base", "nli-large")
FUNCTION = "def judge(reference, text):\n    return 0.05 if 'wrong' in text else 0.95\n"
SERVER_IN_THE_MANUAL = "http://127.0.0.1:8080"
PROGRAM = "import sys; from pytest_judge.commands import main; sys.exit(main())"


def blocks(page):
    return BLOCK.findall(page.read_text("utf-8"))


def examples(page):
    left_out = tuple(start for stem, start in NOT_RUN.values() if stem == page.stem)
    return [
        (language, name, text)
        for language, name, text in blocks(page)
        if language not in OUTPUT and not text.startswith(left_out)
    ]


def answer(exchange):
    body = json.loads(exchange.rfile.read(int(exchange.headers["Content-Length"])))
    prompt = body["messages"][-1]["content"]
    words = ("YES", "NO") if "YES or NO" in prompt else ("PASS", "FAIL")
    message = {"content": words["is wrong." in prompt]}
    exchange.send({"choices": [{"message": message, "finish_reason": "stop"}]})


def log_like(line):
    """The guide's line for 300 orders, with every other answer wrong."""
    rows = [json.loads(line.replace("7731", str(1000 + n))) for n in range(300)]
    for row in rows[::2]:
        row["output"]["answer"] += " That is wrong."
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def label(path):
    book = openpyxl.load_workbook(path)
    header, *rows = book.active.rows
    for row in rows:
        cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
        cells["label"].value = "fail" if "wrong" in cells["text"].value else "pass"
    book.save(path)


class Reader:
    """Does what a page says."""

    def __init__(self, project, stack):
        self.project, self.stack = project, stack
        self.server = stack.enter_context(serving(answer))
        self.service = None
        project.write("stand_in.py", FUNCTION)
        project.write_pairs(400)

    def follow(self, language, name, text):
        match language, name:
            case "sh", "":
                for line in text.replace("\\\n", "").splitlines():
                    if words := shlex.split(line, comments=True):
                        self.type(*words)
            case "python", "":
                self.project.write("example.py", f"{text}\n\ndef test_the_example_ran(): ...\n")
                self.pytest("example.py")
            case "yaml", "":
                self.project.write("example.judge.yaml", text)
                self.pytest("example.judge.yaml", "--judge-model=literal")
            case "toml", "":
                self.project.write("example/models.toml", text)
                assert catalog.load_catalog(self.project.path / "example")
            case "jsonl", "log.jsonl":
                self.project.write(name, log_like(text))
                self.project.write("week.jsonl", log_like(text))
            case _:
                assert name, f"nothing runs this {language} block:\n{text}"
                self.project.write(name, text.replace(SERVER_IN_THE_MANUAL, self.server))

    def type(self, *words):
        match words:
            case "pytest", *arguments:
                self.pytest(*arguments)
            case "pytest-judge", "serve", *arguments:
                self.serve(*arguments)
            case "pytest-judge", *arguments:
                assert main(arguments) == 0
                for sheet in self.project.path.glob("*.xlsx"):
                    label(sheet)
            case "curl", url, "--json", body:
                reply = self.service.post(url.removeprefix("localhost:8000"), json=json.loads(body))
                assert reply.json()["verdict"] == "PASS"
            case _:
                assert words[0] in SET_UP, f"nothing runs {shlex.join(words)}"

    def pytest(self, *arguments):
        entries = dict(catalog._built_in())
        for name in PLAYED_BY_A_SERVER:
            entries[name] = ServerEntry(name=name, url=f"{self.server}/v1", model=name)
        for name in PLAYED_BY_A_FUNCTION:
            entries[name] = FunctionEntry(name=name, function="stand_in:judge")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(catalog, "_built_in", lambda: frozendict(entries))
            result = self.project.run(*arguments)
        assert result.ret == 0
        assert not re.search(r"\d+ skipped", result.stdout.str())

    def serve(self, *arguments):
        command = [sys.executable, "-c", PROGRAM, "serve", *arguments, "--port=0"]
        process = self.stack.enter_context(
            subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        )
        self.stack.callback(process.kill)
        url = process.stderr.readline().split()[-1]
        self.service = self.stack.enter_context(
            httpx2.Client(base_url=url, trust_env=False, timeout=30)
        )
        deadline = time.monotonic() + 60
        while self.service.get("/health").status_code != 200:
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def certify(self):
        """For a page that starts with a checker: the last run's, or the published one."""
        self.pytest(
            "--judge-model=nli-base",
            "--judge-data=pairs.csv",
            "--judge-relation=supported",
            "--judge-certify=let_through<=0.1",
        )
        shutil.copy(self.project.report / "checker.json", self.project.report.parent)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if examples(page) and page.stem not in FIGURES],
    ids=lambda page: page.stem,
)
def test_the_examples_run(project, page):
    project.pytester.syspathinsert()
    with contextlib.ExitStack() as stack:
        reader = Reader(project, stack)
        if page.stem in ("README", "deploying"):
            reader.certify()
        for example in examples(page):
            reader.follow(*example)


@pytest.mark.parametrize("name", NOT_RUN)
def test_what_is_not_run_is_one_example(name):
    stem, start = NOT_RUN[name]
    assert sum(text.startswith(start) for *_, text in blocks(ROOT / "docs" / f"{stem}.md")) == 1


def test_every_link_leads_somewhere():
    for page in PAGES:
        prose = BLOCK.sub("", page.read_text("utf-8"))
        for file, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", prose):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                titles = re.findall(r"^#+ (.+)", target.read_text("utf-8").lower(), re.MULTILINE)
                anchors = {re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles}
                assert anchor in anchors, f"{page.name}: {file}#{anchor}"
