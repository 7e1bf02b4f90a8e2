"""What format 1 wrote must open in every later release. `make regrade` covers results.jsonl."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pytest_judge import Checker
from pytest_judge.deciding.certificate import read_certificate
from pytest_judge.errors import JudgeError
from pytest_judge.records import Reply
from pytest_judge.running.store import Store

STORE = """
CREATE TABLE replies (key TEXT PRIMARY KEY, reply TEXT NOT NULL);
INSERT INTO replies VALUES ('damaged', '{"text": '), ('whole', '{"text": "PASS", "finish": "loop",
  "thinking": "Hm.", "probabilities": {"PASS": 0.75}, "margin": 1.5, "prompt_tokens": 9,
  "computed_tokens": 4, "generated_tokens": 3, "thinking_tokens": 2, "seconds": 0.25}');
PRAGMA user_version = %d;
"""


def store_of_format(folder, number):
    with closing(sqlite3.connect(folder / "replies.sqlite")) as database:
        database.executescript(STORE % number)
    return closing(Store(folder / "replies.sqlite"))


def test_a_store_opens_whole_and_a_damaged_reply_counts_as_missing(tmp_path):
    with store_of_format(tmp_path, 1) as store:
        assert store.get("whole") == Reply(
            "PASS", "loop", "Hm.", {"PASS": 0.75}, 1.5, 9, 4, 3, 2, 0.25
        )
        assert store.get("damaged") is None


def test_a_new_store_and_its_side_files_are_private(tmp_path):
    with closing(Store(tmp_path / "replies.sqlite")) as store:
        store.put("key", Reply("PASS"))
        assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600] * 4


def test_a_newer_store_is_left_alone(tmp_path):
    with store_of_format(tmp_path, 2) as store, pytest.raises(JudgeError, match="newer"):
        store.get("whole")


def test_a_released_checker_with_a_language_model_opens():
    certificate = read_certificate(Path(__file__).parents[1] / "released/cascade.json")
    assert certificate.design.models == ["literal", "smollm3-3b"]
    assert certificate.wrong_texts.error_bound <= 0.1
    assert len(certificate.design.members[1].prompt.examples) == 10
    assert certificate.models["smollm3-3b"].entry.precision is None


@pytest.mark.real_model
def test_the_published_checker_still_has_its_models_and_decides():
    with Checker.load(Path(__file__).parents[2] / "reports/checker.json") as checker:
        source = "The Danube rises in Germany and flows into the Black Sea."
        texts = ["The Danube rises in Germany.", "The Danube flows into the North Sea."]
        assert [checker.check(source, text).verdict for text in texts] == ["PASS", "FAIL"]
        strays = ["Error: rate limit exceeded", "null", "Paris is the capital of France."]
        assert not any(checker.check_many((source, text) for text in strays))
