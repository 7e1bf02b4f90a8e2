"""The files that the features are timed on."""

import itertools
import json
from collections.abc import Iterable
from pathlib import Path

lazy import pyarrow.parquet

from benchmarks.workloads import SENTENCES_A_DOCUMENT
from pytest_judge.questions.plans import task_item
from pytest_judge.questions.tasks import Task

BARE = "import pytest\n@pytest.mark.parametrize('n', range({}))\ndef test_bare(n): pass\n"
NESTED_COLUMNS = "reference=request.passages,text=response.choices.0.text"

_CHECKS = (
    "def test_many(judge_checker):\n"
    "    assert all(judge_checker.check_many((str(n), str(n)) for n in range({})))\n"
)
_JUDGES = "import zlib\ndef same(reference, text): return reference == text\n" + "".join(
    f"def v{n}(reference, text): return zlib.crc32(text.encode(), {n}) % 2 == 0\n" for n in range(7)
)
# The two share most of their noise, so only a head that subtracts one from the other does well.
_NOISY = """
import json, math, random
RIGHT = {r["reference"] + r["text"] for r in map(json.loads, open("rows.jsonl")) if r["label"] == "pass"}
def odds(pair, weight):
    score = weight * (1 if pair in RIGHT else -1) + random.Random(pair).gauss(0, 3)
    return 1 / (1 + math.exp(-score))
def first(reference, text): return odds(reference + text, 4)
def second(reference, text): return odds(reference + text, 1)
"""  # noqa: E501


def write_judges(folder: Path) -> None:
    (folder / "judges.py").write_text(_JUDGES)
    (folder / "noisy.py").write_text(_NOISY)
    copies = (dict.fromkeys(["reference", "text"], pair(n)["reference"]) for n in range(600))
    write_lines(folder / "copies.jsonl", copies)


def write_all(folder: Path, size: int) -> None:
    (folder / "test_bare.py").write_text(BARE.format(size))
    (folder / "test_many.py").write_text(_CHECKS.format(10 * size))
    labelled = list(map(pair, range(10 * size)))
    write_lines(folder / "labelled.jsonl", labelled)
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(labelled), folder / "labelled.parquet")
    write_lines(folder / "nested.jsonl", map(_nested, labelled))
    rows = (row | {"team": f"t{n % 5}", "day": f"d{n % 7}"} for n, row in enumerate(labelled))
    write_lines(folder / "rows.jsonl", itertools.islice(rows, size))
    write_lines(folder / "good.jsonl", map(pair, range(0, 20 * size, 2)))
    write_lines(folder / "documents.jsonl", map(_document, range(size // 10)))


def write_lines(path: Path, rows: Iterable[object]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def pair(number: int) -> dict[str, str]:
    """Even numbers give right texts."""
    item = task_item(Task(), 0, number)
    return {"reference": item.reference, "text": item.text, "label": item.label}


def summary(number: int, words: int) -> dict[str, str]:
    """A source of that many words, and a text about its start, its middle and its end."""
    pairs, others = [], map(pair, itertools.count(number * words * 2 + number % 2, 2))
    while words > 0:
        pairs.append(next(others))
        words -= len(pairs[-1]["reference"].split())
    return {
        "reference": " ".join(each["reference"] for each in pairs),
        "text": " ".join(pairs[at]["text"] for at in (0, len(pairs) // 2, -1)),
        "label": pairs[0]["label"],
    }


def _nested(row: dict[str, str]) -> dict[str, object]:
    return {
        "request": {"passages": [row["reference"]]},
        "response": {"choices": [{"text": row["text"]}]},
        "review": {"label": row["label"]},
    }


def _document(number: int) -> dict[str, str]:
    first = 2 * number * SENTENCES_A_DOCUMENT
    pairs = [pair(first + 2 * place) for place in range(SENTENCES_A_DOCUMENT)]
    return {role: " ".join(each[role] for each in pairs) for role in ("reference", "text")}
