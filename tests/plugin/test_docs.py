"""The manual's examples, run in order in an empty folder. Functions stand in for its models."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+)")?\n((?s:.*?))^```', re.MULTILINE)
STAND_INS = {
    "smollm2-360m": "literal",
    "smollm2-360m,literal": "literal",
    "my-model": "tiny.gguf",
    "served": "literal",
    "smollm3-3b": "judges:knows",
}


@pytest.mark.parametrize("page", ["guide", "ci", "certifying", "graders", "skills", "topics"])
def test_the_examples_run(project, page):
    project.write_pairs(600)
    project.tiny()
    ran = 0
    for language, name, text in BLOCK.findall((ROOT / "docs" / f"{page}.md").read_text("utf-8")):
        if name:
            project.write(name, text)
        elif language == "sh":
            words = [STAND_INS.get(word, word) for word in shlex.split(text)[1:]]
            assert project.run(*words, "--judge-max-tokens=4").ret == 0
        elif language == "python":
            project.write(f"example_{ran}.py", text)
            assert project.run(f"example_{ran}.py").ret in (0, pytest.ExitCode.NO_TESTS_COLLECTED)
        elif language == "yaml" and not text.startswith("steps:"):
            project.write("example.judge.yaml", text)
            assert project.run("example.judge.yaml", "--judge-model=literal").ret == 0
        ran += 1
    assert ran


def test_every_link_leads_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        prose = BLOCK.sub("", page.read_text("utf-8"))
        for file, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", prose):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                titles = re.findall(r"^#+ (.+)", target.read_text("utf-8").lower(), re.MULTILINE)
                anchors = {re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles}
                assert anchor in anchors, f"{page.name}: {file}#{anchor}"
