import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from pytest_judge import Checker, JudgeError


def certify(project, models, *more, pairs=3000):
    project.write_pairs(pairs)
    return project.run(
        f"--judge-model={models}", "--judge-data=pairs.csv", "--judge-certify=0.9", *more
    )


def said(run):
    return " ".join(" ".join(run.outlines).split())


@pytest.fixture
def load(project):
    project.pytester.syspathinsert()
    return lambda: Checker.load(project.report / "checker.json")


def test_a_perfect_judge_is_certified_on_references_that_calibration_never_saw(project, load):
    run = certify(project, "judges:knows")
    assert run.ret == 0
    assert "Certified at 0.9: judges:knows verdict" in said(run)
    assert "0 wrong ones shipped (at most 10), 100 escalated" in said(run)
    calibration, test = (
        {row["reference"] for row in project.results if row["task"] == task}
        for task in ("calibration", "certification")
    )
    assert (len(calibration), len(test), calibration & test) == (24, 88, set())

    with load() as checker:
        pairs = [("A", "fine"), ("A", "wrong"), ("A", "fine" * 1000), ("A", " ")]
        decisions = checker.check_many(pairs)
        assert [each.verdict for each in decisions] == ["PASS", "FAIL", "UNSURE", "UNSURE"]
        assert [bool(each) for each in decisions] == [True, False, False, False]
        assert decisions[1].reason == "it gave FAIL"
    with pytest.raises(JudgeError, match="closed"):
        checker.check("A", "fine")


def test_a_score_gets_a_band_around_what_it_guesses_at(project, load):
    assert certify(project, "judges:scores").ret == 0
    certificate = load().certificate
    [member] = certificate.design.stages[0].members
    assert member.framing == "scored"
    assert member.band[0] + 0.5 <= member.band[1] < 0
    assert 0.05 < certificate.unsure_share < 0.35
    assert project.run("--judge-regrade=reports/latest/results.jsonl").ret == 0


def test_a_panel_is_certified_where_none_of_its_members_could_be(project, load):
    assert certify(project, "judges:sloppy_a,judges:sloppy_b,judges:sloppy_c").ret == 0
    assert "a panel of" in load().certificate.design.name


def test_a_function_whose_module_has_changed_is_refused(project, load):
    certify(project, "judges:knows")
    with (project.path / "judges.py").open("a") as module:
        module.write("\nLIMIT = 2\n")
    with pytest.raises(JudgeError, match="judges:knows is not the one"):
        load()


def test_a_gullible_judge_is_shown_up_beside_its_certificate(project):
    project.write(
        "own.py", "def judge(_, text): return 'PASS' in text or 'wrong' not in text and 0.9"
    )
    run = certify(project, "own:judge")
    assert run.ret == 0
    assert re.search(r"(\d+) of \1 wrong texts passed", said(run))


@pytest.mark.parametrize(
    ("more", "tried"),
    [([], ["scored", "verdict", "contrast"]), (["--judge-task=scored"], ["scored"])],
)
def test_a_model_is_tried_in_each_framing_unless_the_task_names_some(project, more, tried):
    model, _, limit = project.tiny(context=8192)
    assert project.run(model, limit, "--judge-certify=0.9", *more).ret == 1
    calibration = project.summary["certification"]["calibration"]
    assert [each["name"] for each in calibration] == [f"tiny {name}" for name in tried]
    assert all(each["dropped"] and each["questions"] <= 24 for each in calibration)


def test_a_coin_is_dropped_within_24_questions(project):
    run = project.run("--judge-model=judges:coin", "--judge-certify=0.9")
    assert run.ret == 1
    assert len(project.calls) <= 24
    assert not (project.report / "checker.json").exists()


@pytest.mark.parametrize(
    ("model", "pairs", "more", "reason"),
    [
        ("judges:logged", 40, [], "the data is too small"),
        ("judges:knows", 3000, ["--judge-items=20"], "Raise --judge-items"),
        ("judges:borderline", 300, [], "the data has run out"),
        ("judges:borderline", 3000, ["--judge-items=120"], "the budget of 120 items is spent"),
        ("judges:knows", 3000, ["-k", "nothing"], "did not run to its end"),
    ],
)
def test_a_refusal_says_what_is_lacking(project, model, pairs, more, reason):
    run = certify(project, model, *more, pairs=pairs)
    assert run.ret == 1
    assert reason in said(run)
    assert not (project.report / "checker.json").exists()
    assert not (project.path / "calls.log").exists()


def test_a_checker_outlives_a_measurement_but_cannot_pass_for_a_refused_one(project):
    certify(project, "judges:knows")
    certified = (project.report / "checker.json").read_text()
    project.run("--judge-model=literal")
    certify(project, "judges:knows", "--judge-items=20")
    assert (project.report / "checker.json").read_text() == certified
    certify(project, "always-pass")
    assert project.summary["conclusion"]["text"].startswith("Not certified")
    assert not (project.report / "checker.json").exists()
    assert (project.report / "checker.previous.json").read_text() == certified


def test_the_fixture_explains_a_failure(project):
    certify(project, "judges:knows")
    project.write(
        "test_own.py",
        "def test_good(judge_checker): assert judge_checker.check('A', 'fine')\n"
        "def test_bad(judge_checker): judge_checker.assert_same('A', 'wrong')\n",
    )
    run = project.run("test_own.py")
    run.assert_outcomes(passed=1, failed=1)
    run.stdout.fnmatch_lines(["*the checker says FAIL*", "*reference: 'A'", "*text: *'wrong'"])


@pytest.fixture
def on_a_model(project):
    """A checker.json whose one stage asks a real GGUF."""
    certify(project, "judges:scores")
    path = project.report / "checker.json"
    written = json.loads(path.read_text())
    project.run(*project.tiny(context=4096), "--judge-report=elsewhere", "--judge-task=persuasion")
    info = json.loads((project.path / "elsewhere/summary.json").read_text())["judges"]["tiny"]
    entry = {"name": "tiny", "path": str(project.path / "tiny.gguf")}
    written["models"] = {"tiny": {"entry": entry, "fingerprint": info["fingerprint"], "engine": ""}}
    written["design"]["stages"][0]["members"][0]["model"] = "tiny"
    written["design"]["max_characters"] = 10_000
    path.write_text(json.dumps(written))
    return path


def test_a_model_that_gives_no_odds_or_cannot_fit_the_pair_is_unsure(on_a_model):
    with Checker.load(on_a_model) as checker, ThreadPoolExecutor(4) as pool:
        decisions = list(pool.map(checker.check, ["A"] * 8, [f"text {n}" for n in range(8)]))
        fits, overflows = checker.check_many([("A", "B"), ("A", "x" * 9000)])
    assert {(each.verdict, each.stage) for each in decisions} == {("UNSURE", "tiny scored")}
    assert "too little probability" in fits.reason
    assert (overflows.verdict, "context" in overflows.reason) == ("UNSURE", True)


def test_a_moved_model_is_taken_and_another_is_refused(project, on_a_model):
    moved = (project.path / "tiny.gguf").rename(project.path / "moved.gguf")
    with pytest.raises(JudgeError, match="there is no model file"):
        Checker.load(on_a_model)
    Checker.load(on_a_model, models={"tiny": moved}).close()
    moved.write_bytes(moved.read_bytes()[:-1] + b"\x01")
    with pytest.raises(JudgeError, match="is not the one"):
        Checker.load(on_a_model, models={"tiny": moved})


def test_a_design_that_cannot_be_run_is_refused_on_loading(project, load):
    certify(project, "judges:knows", pairs=400)
    file = project.report / "checker.json"
    document = json.loads(file.read_text())
    [stage] = document["design"]["stages"]
    as_contrast = [stage["members"][0] | {"framing": "contrast"}]
    for stage["members"], problem in [([], "at least 1 item"), (as_contrast, "cannot be asked")]:
        file.write_text(json.dumps(document))
        with pytest.raises(JudgeError, match=problem):
            load()
