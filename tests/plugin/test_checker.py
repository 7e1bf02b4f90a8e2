"""A deployed checker: what it takes, and what it refuses to run on."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pytest_judge import Checker, JudgeError
from pytest_judge.engines import baselines

RELEASED = Path(__file__).parents[1] / "released"
OWN = """
from helpers import is_wrong
from pytest_judge.engines.baselines import literal

UNUSED = 1

def judge(reference, text):
    "Its docstring."
    return not is_wrong(text)
"""
HELPERS = "WORDS = {'wrong'}\ndef is_wrong(text): return any(word in text for word in WORDS)\n"


@pytest.mark.parametrize(
    ("file", "old", "new", "is_same"),
    [
        ("own.py", "def judge", "# A comment.\n\n\ndef judge", True),
        ("own.py", "Its docstring", "Other words", True),
        ("own.py", "UNUSED = 1", "UNUSED = 2", True),
        ("own.py", "not is_wrong(text)", "not is_wrong(text[:50])", False),
        ("helpers.py", "any(word in text for word in WORDS)", "False", False),
        ("helpers.py", "{'wrong'}", "{'wrong'}\nWORDS.clear()", False),
    ],
)
def test_only_a_change_to_the_code_that_judges_voids_it(
    project, certified, file, old, new, is_same
):
    project.write("own.py", OWN)
    project.write("helpers.py", HELPERS)
    path = certified("own:judge")
    project.write(file, (project.path / file).read_text().replace(old, new))
    if is_same:
        assert Checker.load(path).check("A", "fine")
    else:
        with pytest.raises(JudgeError, match="own:judge is not the one"):
            Checker.load(path)


@pytest.mark.parametrize(
    "added",
    [
        "def add(rule):\n    WORDS.add(rule())\n@add\ndef rule():\n    return 'bad'\n",
        "def configure():\n    WORDS.add('bad')\nconfigure()\n",
    ],
)
def test_code_that_reaches_the_judge_only_on_import_is_pinned_too(project, certified, added):
    project.write("own.py", OWN)
    project.write("helpers.py", f"{HELPERS}\n{added}")
    path = certified("own:judge")
    project.write("helpers.py", f"{HELPERS}\n{added.replace('bad', 'poor')}")
    with pytest.raises(JudgeError, match="own:judge is not the one"):
        Checker.load(path)


def test_a_judge_that_behaves_otherwise_never_decides(project, certified, monkeypatch):
    rows = (f"Box {n} weighs 5 kg.,Box {n} has {5 + n % 2} kg.,{1 - n % 2}" for n in range(400))
    project.write("pairs.csv", "\n".join(["reference,text,label", *rows]))
    path = certified("literal", pairs=0)
    assert "Box" not in path.read_text()
    monkeypatch.setattr(baselines, "exact_spans", lambda text: [])
    checker = Checker.load(path)
    for _ in range(2):
        with pytest.raises(
            JudgeError, match=r"gave FAIL to .* now gives PASS.*--judge-certify 0.9"
        ):
            checker.check("It is 5.", "It is 6.")


def test_a_grader_edited_during_the_run_is_not_certified(project, certified):
    project.write("own.py", "def judge(_, text): return 'no' if 'wrong' in text else 'yes'")
    project.write(
        "reading.py",
        "from pathlib import Path\ndef read(reply):\n"
        "    Path(__file__).write_text('def read(reply): return True')\n    return reply == 'yes'",
    )
    project.write("own.judge.yaml", "grader: reading:read")
    with pytest.raises(JudgeError, match="reading:read is not the one"):
        Checker.load(certified("own:judge", "own.judge.yaml"))


def test_pairs_in_every_form(certified):
    checker = Checker.load(certified("judges:knows"))
    pairs = [{"text": "wrong", "reference": "A"}, (["A", "B"], "fine", "Why?"), ["A", "wrong"]]
    assert [each.verdict for each in checker.check_many(pairs)] == ["FAIL", "PASS", "FAIL"]
    for nothing in ["\u200b", "\0", "\ufeff \u2060", "\u3164"]:
        assert (
            checker.check("A", nothing).verdict == checker.check([nothing], "A").verdict == "UNSURE"
        )
    for bad in ["AB", {"A", "B"}, {"source": "A", "answer": "B"}, ("A", None), ([1], "B"), ("A",)]:
        with pytest.raises(TypeError):
            checker.check_many([bad])


def test_the_question_reaches_a_judge_only_if_it_was_certified_with_questions(project, certified):
    project.write("own.py", "def judge(_, text, question): return 'wrong' not in text + question")
    assert Checker.load(certified("own:judge")).check("A", "fine", "wrong?")
    rows = (f"Box {n}.,It is {'wrong' if n % 2 else 'red'}.,Which?,{1 - n % 2}" for n in range(400))
    project.write("pairs.csv", "\n".join(["reference,text,question,label", *rows]))
    checker = Checker.load(certified("own:judge", "--judge-relation=supported", pairs=0))
    assert checker.check("A", "fine", "wrong?").verdict == "FAIL"
    assert checker.check("A", "fine").verdict == "UNSURE"
    checker.assert_supported("A", "fine", "Which?")
    with pytest.raises(JudgeError, match="assert_supported"):
        checker.assert_same("A", "fine")


def test_a_reply_in_doubt_is_unsure(project, certified):
    project.write(
        "own.py",
        "def judge(_, text): return 'Verdict: FAIL' if 'wrong' in text else "
        "'PASS, or FAIL' if 'odd' in text else 'Verdict: PASS'",
    )
    decisions = Checker.load(certified("own:judge")).check_many([("A", "fine"), ("A", "odd")])
    assert [each.verdict for each in decisions] == ["PASS", "UNSURE"]


def test_a_llama_cpp_judge_is_certified_and_decides(on_a_model):
    with Checker.load(on_a_model) as checker, ThreadPoolExecutor(4) as pool:
        decisions = list(pool.map(checker.check, ["A"] * 4, ["a.", "b!", "c.", "d!"]))
        fits, overflows = checker.check_many([("A", "B"), ("x" * 300, "B")])
    assert [each.verdict for each in decisions] == ["PASS", "FAIL"] * 2
    assert (fits.stage, fits.score > 5) == ("tiny scored", True)
    assert (overflows.verdict, "context" in overflows.reason) == ("UNSURE", True)


def test_a_moved_model_is_taken_and_another_is_refused(project, on_a_model):
    moved = (project.path / "tiny.gguf").rename(project.path / "moved.gguf")
    with pytest.raises(JudgeError, match="there is no model file"):
        Checker.load(on_a_model)
    Checker.load(on_a_model, models={"tiny": moved}).close()
    moved.write_bytes(moved.read_bytes()[:-1] + b"\x01")
    with pytest.raises(JudgeError, match="is not the one"):
        Checker.load(on_a_model, models={"tiny": moved})


def test_a_design_that_cannot_be_run_is_refused_on_loading(certified):
    file = certified("judges:knows")
    document = json.loads(file.read_text())
    [stage] = document["design"]["stages"]
    as_contrast = [stage["members"][0] | {"framing": "contrast"}]
    for stage["members"], problem in [([], "at least 1 item"), (as_contrast, "cannot be asked")]:
        file.write_text(json.dumps(document))
        with pytest.raises(JudgeError, match=problem):
            Checker.load(file)


def test_it_loads_nothing_that_only_measuring_needs(certified):
    code = (
        "import sys, pytest_judge; assert pytest_judge.Checker.load(sys.argv[1]).check('A', 'B');"
        "assert not {'pytest', 'scipy', 'sklearn', 'plotly', 'hypothesis'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, certified("judges:knows")], check=True)


def test_a_released_checker_decides_and_warns_once_about_literal(project, certified):
    shutil.copy(RELEASED / "colours.txt", project.path / "colours.py")
    with pytest.warns(UserWarning, match="--judge-data=pairs.csv --judge-certify 0.9") as warned:
        checker = Checker.load(RELEASED / "checker.json")
    texts = ["Box 7 is red.", "Box 8 is red.", "Box 7 is blue."]
    decisions = checker.check_many([("Box 7 is red.", text) for text in texts])
    assert len(warned) == 1
    assert [(each.verdict, each.stage.split()[0]) for each in decisions] == [
        ("PASS", "colours:agree"),
        ("FAIL", "literal"),
        ("FAIL", "colours:agree"),
    ]
    written, read = json.loads((RELEASED / "checker.json").read_text()), checker.certificate
    for key in written.keys() - {"design", "data"}:
        assert read.model_dump(mode="json")[key] == written[key]


def test_a_released_checker_still_refuses_an_edited_function(project, certified):
    project.write("colours.py", (RELEASED / "colours.txt").read_text().replace("0.9", "0.8"))
    with pytest.raises(JudgeError, match="colours:agree is not the one"):
        Checker.load(RELEASED / "checker.json")


def test_a_placeholder_for_a_text_is_unsure(certified):
    with Checker.load(certified("judges:knows")) as checker:
        decisions = checker.check_many(("Box 7 is red.", t) for t in ("...", "—", "👎", "7", "赤"))
        assert [each.verdict for each in decisions] == ["UNSURE"] * 3 + ["PASS"] * 2
        assert checker.check("[]", "[]")


def test_a_time_out_longer_than_a_lock_can_wait_is_none(certified):
    with Checker.load(certified("judges:knows")) as checker:
        assert all(checker.check("A", "B", timeout=each) for each in (1e12, float("inf")))
