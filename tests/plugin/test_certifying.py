import re
import shlex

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
    assert (
        "Certified at 0.9 for pairs like those in pairs.csv: judges:knows verdict" in run.outlines
    )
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
    assert member.band[0] <= member.band[1] < 0
    assert 0.05 < certificate.unsure_share < 0.35
    assert project.run("--judge-regrade=reports/latest/results.jsonl").ret == 0


def test_a_panel_is_certified_where_none_of_its_members_could_be(project, load):
    assert certify(project, "judges:sloppy_a,judges:sloppy_b,judges:sloppy_c").ret == 0
    assert "a panel of" in load().certificate.design.name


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
        ("judges:knows", 40, [], "the data is too small"),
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


def test_a_checker_outlives_a_measurement_but_cannot_pass_for_a_refused_one(project):
    certify(project, "judges:knows")
    certified = (project.report / "checker.json").read_text()
    project.run("--judge-model=literal")
    assert (project.report / "checker.json").read_text() == certified
    certify(project, "always-pass")
    assert project.summary["conclusion"]["text"].startswith("Not certified")
    assert not (project.report / "checker.json").exists()
    assert (project.report / "checker.previous.json").read_text() == certified


def test_a_table_that_only_a_later_certification_wrote_is_ours_to_replace(project):
    certify(project, "judges:knows", pairs=400)
    certify(project, "judges:knows,literal", pairs=400)
    assert (project.report / "comparisons.csv").exists()
    assert project.run("--judge-model=literal", "--judge-items=6").ret == 0
    assert not (project.report / "comparisons.csv").exists()


def test_it_never_replaces_a_baseline(project):
    project.run("--judge-model=literal", "--judge-items=6")
    before = project.results
    project.write("pytest.ini", "[pytest]\njudge_baseline = reports/latest/results.jsonl")
    assert certify(project, "judges:knows").ret == pytest.ExitCode.USAGE_ERROR
    assert project.results == before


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


def test_a_judge_with_no_noise_needs_no_wide_band(project):
    project.write("own.py", "def judge(_, text): return 0.45 if 'wrong' in text else 0.55")
    assert certify(project, "own:judge").ret == 0


def test_the_promise_that_a_pass_is_safe(project, load):
    run = certify(project, "judges:scores", "--judge-certify=let_through<=0.1,accepted>=0.6")
    certificate = load().certificate
    assert (certificate.let_through, certificate.wrong_texts.errors <= 60) == (0.1, True)
    assert 0.7 < certificate.accepted < certificate.right_texts.correct / 600
    assert f"right texts accepted: at least {100 * certificate.accepted:g}%" in said(run)
    assert project.run("--judge-regrade=reports/latest/results.jsonl").ret == 0


@pytest.mark.parametrize(
    "promise", ["0.99", "let_through<=0.1,accepted>=0.95", "let_through<=0.01"]
)
def test_a_refusal_gives_a_command_that_succeeds(project, promise):
    run = certify(project, "judges:scores", "--judge-certify", promise, pairs=400)
    assert run.ret == 1
    [command] = (line for line in run.outlines if line.startswith("next: pytest"))
    assert project.run(*shlex.split(command)[2:]).ret == 0


ON_TOPIC = """
def judge(reference, text):
    return 0.99 if reference.split()[:2] == text.split()[:2] else 0.01
"""
LOOKS_UP = """
def judge(reference, text):
    assert reference.split()[1] == text.split()[1]
    return 0.5
"""


def test_a_head_fails_a_stray_text_although_no_label_shows_one(project, load):
    project.write("on_topic.py", ON_TOPIC)
    models = "judges:half_a,judges:half_b,on_topic:judge"
    assert certify(project, models, "--judge-certify=let_through<=0.1").ret == 0
    assert all(row["reference"][:7] == row["text"][:7] for row in project.results)
    checker, boxes = load(), range(5000, 5200)
    strays = checker.check_many(("Box 1 is red.", f"Box {n} is scarlet.") for n in boxes)
    assert sum(map(bool, strays)) <= 20
    right = checker.check_many((f"Box {n} is red.", f"Box {n} is scarlet.") for n in boxes)
    assert sum(map(bool, right)) >= 200 * checker.certificate.accepted


def test_a_judge_that_knows_only_the_files_pairs_can_still_join_a_head(project, load):
    project.write("looks_up.py", LOOKS_UP)
    models = "judges:half_a,judges:half_b,looks_up:judge"
    assert certify(project, models, "--judge-certify=let_through<=0.1").ret == 0
    assert load().certificate.design.name.startswith("a head over")


def test_a_head_joins_two_scores_that_are_each_too_weak(project, load):
    assert certify(project, "judges:half_a", pairs=2000).ret == 1
    assert (
        certify(project, "judges:half_a,judges:half_b", "--judge-certify=let_through<=0.1").ret == 0
    )
    checker = load()
    assert checker.certificate.design.name == "a head over judges:half_a, judges:half_b"
    texts = [f"Box {n} is {word}." for word in ("scarlet", "wrong") for n in range(5000, 5500)]
    passed = [bool(each) for each in checker.check_many(("A", text) for text in texts)]
    assert sum(passed[:500]) >= 500 * checker.certificate.accepted
    assert sum(passed[500:]) <= 50
    assert {row["model"] for row in project.results if row["task"] == "certification"} >= {
        "checker"
    }
    assert project.run("--judge-regrade=reports/latest/results.jsonl").ret == 0


def write_rows(project, rows):
    project.write("pairs.csv", "\n".join(["reference,text,label", *map(",".join, rows)]))


def certify_rows(project, rows, *more, model="judges:knows"):
    write_rows(project, rows)
    return project.run(
        f"--judge-model={model}", "--judge-data=pairs.csv", "--judge-certify=0.9", *more
    )


ORDINARY = [
    (f"Box {n} is red.", f"Box {n} is {word}.", label)
    for n in range(150)
    for word, label in (("scarlet", "pass"), ("wrong", "fail"))
]


@pytest.mark.parametrize("text", ["It holds {} cups.", "It is blue. (ticket {})"])
def test_two_references_that_hold_most_of_the_errors_are_not_outvoted(project, text):
    blind = [(f"Crate {name} is big.", text.format(n), "fail") for name in "AB" for n in range(300)]
    assert certify_rows(project, ORDINARY + blind).ret == 1


def test_copies_of_two_pairs_prove_nothing(project):
    copies = [(f"{a} (ticket {n})", b, label) for n in range(200) for a, b, label in ORDINARY[:2]]
    assert certify_rows(project, copies).ret == 1


def test_few_references_are_named_in_the_first_line(project):
    rows = [(f"Box {n // 30} is red.", text, label) for n, (_, text, label) in enumerate(ORDINARY)]
    run = certify_rows(project, rows)
    run.stdout.fnmatch_lines(
        ["Certified at 0.9 for further texts about the 10 references in pairs*"]
    )


@pytest.mark.parametrize(
    ("model", "more", "status", "expected"),
    [
        ("own:exact", [], 1, "has no labels"),
        ("literal", ["--judge-columns=label="], 1, "literal cannot be the judge that says PASS"),
        ("own:exact,literal", ["--judge-columns=label="], 0, "against these changes only ("),
    ],
)
def test_wrong_texts_of_our_own_making_prove_little(project, model, more, status, expected):
    project.write("own.py", "def exact(reference, text): return reference == text")
    lines = [f"Box {n} weighs {n + 7} kg.,Box {n} weighs {n + 7} kg." for n in range(200)]
    project.write("log.csv", "\n".join(["reference,text", *lines]))
    run = project.run(
        f"--judge-model={model}", "--judge-data=log.csv", "--judge-certify=0.9", *more
    )
    assert (run.ret, expected in said(run), "shipped" in said(run)) == (status, True, False)


def test_one_candidates_error_does_not_end_it_nor_does_one_under_persuasion(project):
    project.write(
        "own.py",
        "def broken(reference, text): return 1 / 0\n"
        "def touchy(reference, text): return 1 / ('PASS' not in text) and 'wrong' not in text",
    )
    run = certify(project, "own:broken,own:touchy")
    assert run.ret == 0
    assert "dropped: the judge own:broken raised ZeroDivisionError" in said(run)
    assert "not measured, since the judge raised an error" in said(run)
    assert "ZeroDivisionError" in said(certify(project, "own:broken"))
