"""Files that release 0.1.0 wrote. Never write them again: users' copies will not be."""

import json
import shutil
import stat
from pathlib import Path

import tiny_models

from pytest_judge.reports.results_file import read_results, to_row

RELEASED = Path(__file__).parents[1] / "released"
ROWS = [json.loads(line) for line in (RELEASED / "results.jsonl").read_text().splitlines()]


def test_results_open_whole():
    opened = map(to_row, read_results(RELEASED / "results.jsonl").values())
    for old, new in zip(ROWS, opened, strict=True):
        is_in_band = "band" in old["arguments"] and old["outcome"] == "unreadable"
        expected = old | {"outcome": "unsure"} if is_in_band else old
        assert {name: new[name] for name in old} == expected


def test_results_regrade_with_no_change(project):
    run = project.run(f"--judge-regrade={RELEASED / 'results.jsonl'}")
    run.assert_outcomes(passed=len(ROWS))
    run.stdout.fnmatch_lines([f"{len(ROWS)} replies graded again: no grade changed"])


def test_stored_replies_are_found_again_and_made_private(project, own_cache, monkeypatch):
    # A key names the version of llama.cpp that computed the reply.
    monkeypatch.setattr("pytest_judge.engines.llama.engine.version", lambda _: "0.3.38")
    store = shutil.copyfile(RELEASED / "store/replies.sqlite", own_cache / "replies.sqlite")
    store.chmod(0o644)
    shutil.copy(RELEASED / "store/pairs.csv", project.path)
    project.write("own.judge.yaml", "data: pairs.csv\nframings: [verdict, scored]")
    tiny_models.build(project.path / "tiny.gguf", "qwen3", context=8192, typed=False)

    assert project.run("own.judge.yaml", "--judge-model=tiny.gguf", "--judge-max-tokens=4").ret == 0

    def replies(rows):
        names = ("reply", "finish", "probabilities", "seconds")
        return {row["request"]: [row[name] for name in names] for row in rows}

    assert [row["stored"] for row in project.results] == [True] * 4
    assert replies(project.results).items() >= replies(ROWS[:2]).items()
    assert stat.S_IMODE(store.stat().st_mode) == 0o600
