import re
import xml.etree.ElementTree as ET
from collections import Counter

import pytest
from tiny_models import TEMPLATE

SWITCH = TEMPLATE + "<think>{% if not enable_thinking %}</think>{% endif %}"


def test_both_directions_are_counted_and_a_wrong_answer_fails_nothing(project):
    run = project.run("--judge-model", "always-pass,judges:fails", "--judge-model=judges:rambles")
    assert run.ret == 0
    assert project.counts() == [
        ("always-pass", "judgment", "verdict", 0, 12, 12, 12),
        ("always-pass", "framing", "verdict", 0, 15, 15, 15),
        ("judges:fails", "judgment", "verdict", 12, 12, 0, 12),
        ("judges:fails", "framing", "verdict", 15, 15, 0, 15),
        ("judges:rambles", "judgment", "verdict", 0, 12, 0, 12),
        ("judges:rambles", "framing", "verdict", 0, 15, 0, 15),
    ]
    assert run.parseoutcomes() == {"right": 54, "wrong": 54, "unreadable": 54}
    assert project.summary["partial"] is False


def test_outcomes_show_in_verbose_output_and_junit(project):
    run = project.run("--judge-model=always-pass", "--judge-items=6", "-vv", "--junitxml=junit.xml")
    run.stdout.fnmatch_lines(["judgment.yaml::test_judge?always-pass-verdict-01-level1-*WRONG*"])
    run.stdout.fnmatch_lines(["*= misses =*", "*reference: *"])
    found = ET.parse(project.path / "junit.xml").findall(".//property[@name='outcome']")
    assert Counter(each.get("value") for each in found) == {"right": 6, "wrong": 6}


def test_a_second_run_computes_nothing_and_fresh_asks_again(project):
    options = project.tiny()
    project.run(*options)
    first, tokens = project.results, project.summary["tokens"]
    assert 0 < tokens["computed"] < tokens["prompt"]

    project.write("conftest.py", NO_LLAMA)
    assert project.run(*options, apart=True).ret == 0
    assert project.summary["tokens"] == {"prompt": tokens["prompt"], "computed": 0, "generated": 0}
    assert project.results == [{**row, "stored": True} for row in first]

    project.write("conftest.py", "")
    project.run(*options, "--judge-fresh")
    assert project.summary["tokens"] == tokens


NO_LLAMA = "import sys\nsys.modules['llama_cpp'] = None"


def test_a_changed_model_or_limit_is_not_answered_from_the_store(project):
    options = project.tiny()
    project.run(*options)
    project.run(*options, "--judge-max-tokens=5")
    assert not any(row["stored"] for row in project.results)
    project.run(*project.tiny(context=1024))
    assert not any(row["stored"] for row in project.results)


def test_all_writes_every_table_and_shares_prompts_between_tasks(project):
    run = project.run(
        *project.tiny(context=4096), "--judge-task=all", "--judge-model=literal,always-pass"
    )
    assert run.ret == 0
    assert {path.name for path in project.report.glob("*.csv")} >= {
        "judge-test.csv",
        "framing-test.csv",
        "judge-prompt-formats.csv",
        "shuffle-effect.csv",
        "why-probe.csv",
        "voting-simulation.csv",
        "repeatability.csv",
    }
    verdicts = [r for r in project.results if (r["model"], r["framing"]) == ("tiny", "verdict")]
    asked = {
        task: {r["request"] for r in verdicts if r["task"] == task} for task in ("why", "framing")
    }
    assert asked["why"] == asked["framing"]
    assert max(map(len, run.outlines[run.outlines.index("") :])) <= 100


def test_items_depend_on_neither_selection_nor_environment(project, monkeypatch):
    def prompts():
        return {row["id"]: row["messages"] for row in project.results}

    options = project.tiny()
    project.run(*options)
    whole = prompts()
    (project.report / "results.jsonl").unlink()
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    monkeypatch.setenv("TZ", "Pacific/Auckland")
    project.run(*options, "--judge-items=12", "-k", "level3 and run2 and (04 or 05)", apart=True)
    assert len(prompts()) >= 4
    assert {key: each for key, each in prompts().items() if key in whole} == {
        key: whole[key] for key in whole if "level3" in key and "run2" in key
    }
    project.run(*options, "--judge-seed=1")
    assert not any(each in whole.values() for each in prompts().values())


def test_items_are_rounded_up_and_it_says_so(project):
    run = project.run("--judge-model=literal", "--judge-task=framing", "--judge-items=7")
    run.stdout.fnmatch_lines(["*7 items became 12*"])
    assert len(project.results) == 12


def test_thinking_is_labelled_only_where_it_was_asked_for(project):
    project.tiny("plain")
    project.tiny("always", template=TEMPLATE + "<think>")
    options = [*project.tiny("switch", template=SWITCH), "--judge-model=plain.gguf,always.gguf"]
    run = project.run(*options, "--judge-think=both", "--judge-task=persuasion")
    models = {row["model"]: row["think"] for row in project.results}
    assert models == {"switch": False, "switch+think": True, "plain": False, "always+think": True}
    run.stdout.fnmatch_lines(["*plain cannot switch thinking on*", "*always cannot switch its*"])
    assert {r["outcome"] for r in project.results if r["think"]} <= {"cut_off", "unreadable"}


def test_collect_only_downloads_and_writes_nothing(project, own_cache):
    run = project.run("--judge-model=qwen3-0.6b", "--collect-only", "-q")
    run.stdout.fnmatch_lines(["216 tests collected*"])
    assert not project.report.exists()
    assert not list(own_cache.iterdir())


def test_without_an_option_nothing_is_imported_collected_or_written(project, own_cache):
    project.write("own.judge.yaml", "not: [valid")
    project.write(
        "test_plain.py",
        "import sys\n"
        "def test_light():\n"
        "    ours = {name for name in sys.modules if name.startswith('pytest_judge.')}\n"
        "    assert ours == {f'pytest_judge.plugin{n}' for n in ('', '.options', '.deferred')}\n"
        "def test_own(judge_model, judge_item): pass\n",
    )
    project.run(apart=True).assert_outcomes(passed=1, skipped=1)
    assert not project.report.exists()
    assert not list(own_cache.iterdir())


def test_ordinary_tests_are_left_out_only_when_the_model_is_typed(project):
    project.write("test_plain.py", "def test_plain(): pass")
    assert "passed" not in project.run("--judge-model=always-pass").parseoutcomes()
    project.write("pytest.ini", "[pytest]\njudge_model = always-pass\njudge_items = 6")
    assert project.run().parseoutcomes() == {"passed": 1, "right": 6, "wrong": 6}


def test_the_ini_files_gate_leaves_a_run_of_ordinary_tests_alone(project):
    project.write("test_plain.py", "def test_plain(): pass")
    project.write(
        "pytest.ini", "[pytest]\njudge_model = literal\njudge_gate = caught>0.99,accepted>0.9"
    )
    assert project.run("test_plain.py").ret == 0
    assert project.run().ret == 1


def test_the_listing_names_models_licences_and_tasks(project):
    project.write("models.toml", '[models.mine]\nfunction = "judges:fails"')
    run = project.run("--judge-list")
    run.stdout.fnmatch_lines(["  qwen3-0.6b *switch*Apache*", "  mine *function", "  framing *"])


@pytest.mark.parametrize(
    ("gate", "more", "status", "said"),
    [
        ("caught>=0.2,accepted>=0.9", [], 0, "*1 passed*"),
        ("caught>=0.99,accepted>=0.9", [], 1, "FAILED gates::caught>=0.99*"),
        ("caught>=0.99,accepted>=0.9", ["-n2"], 1, "FAILED gates::caught>=0.99*"),
        ("choice:caught>=0.2,accepted>=0.9", [], 1, "*match*"),
        ("caught>=0.2,accepted>=0.9", ["-k", "level1"], 1, "*partial*"),
        ("caught>=0.2,accepted>=0.9", ["--lf"], 1, "*partial*"),
        ("caught>=0.2,accepted>=0.9", ["-k", "nothing"], 1, "FAILED gates::*"),
    ],
)
def test_gates_decide_the_exit_status(project, gate, more, status, said):
    run = project.run("--judge-model=literal", "--judge-gate", gate, "--junitxml=junit.xml", *more)
    assert run.ret == status
    run.stdout.fnmatch_lines([said])
    assert len(ET.parse(project.path / "junit.xml").findall(".//failure")) == status


GATE = "caught>=0.2,accepted>=0.9"


def test_the_report_has_each_gates_outcome(project):
    project.run("--judge-model=literal", f"--judge-gate={GATE}", "--judge-gate=right>=0.5")
    assert [gate["passed"] for gate in project.summary["gates"]] == [True, False]
    page = (project.report / "report.html").read_text(encoding="utf-8")
    held, failed = re.findall(r'(?s)<div class="(gate.*?)</div>', page)
    assert ("holds in 2 rows" in held, "failed" in held) == (True, False)
    assert ("matches no row" in failed, "failed" in failed) == (True, True)


@pytest.mark.parametrize(
    ("ini", "arguments"),
    [
        (f"judge_model = literal\njudge_gate = {GATE}", ["own.judge.yaml"]),
        (f"judge_model = literal\njudge_gate = {GATE}", ["own.judge.yaml", "-n2"]),
        ("", ["own.judge.yaml", "--judge-task=framing", "--judge-model=literal"]),
        ("", ["--judge-task=scored", "--judge-model=literal,judges:scores"]),
    ],
)
def test_a_gate_fails_when_a_judge_is_left_out_of_a_task(project, ini, arguments):
    project.write("own.judge.yaml", "framings: [which-fact]")
    project.write("pytest.ini", f"[pytest]\n{ini}")
    run = project.run(*arguments, *([] if ini else ["--judge-gate", GATE]))
    assert run.ret == 1
    run.stdout.fnmatch_lines(["*literal was asked nothing that it covers in *"])


@pytest.mark.parametrize("gate", [f"judge_gate = {GATE}", "judge_baseline = old.jsonl"])
@pytest.mark.parametrize(
    "job", ["judge_audit = true", "judge_regrade = old.jsonl", "addopts = --judge-audit"]
)
def test_another_job_in_the_ini_file_cannot_switch_a_gate_off(project, gate, job):
    project.write("pytest.ini", f"[pytest]\njudge_model = literal\n{gate}\n{job}")
    run = project.run()
    assert run.ret == pytest.ExitCode.USAGE_ERROR
    run.stderr.fnmatch_lines(["*would never be applied*"])


def test_a_partial_run_leaves_a_whole_runs_report_alone(project):
    project.run("--judge-model=literal", "-k", "framing and 01")
    project.run("--judge-model=literal", "-k", "01")
    assert (len(project.results), project.summary["partial"]) == (2, True)
    project.run("--judge-model=literal")
    whole = {path: path.read_bytes() for path in project.report.iterdir()}

    run = project.run("--judge-model=literal", "-k", "01")
    assert whole == {path: path.read_bytes() for path in whole}
    run.stdout.fnmatch_lines(["*were kept", "*open reports/latest/partial/report.html"])
    project.run("--judge-model=literal")
    assert not (project.report / "partial" / "report.html").exists()


def test_a_run_never_clears_away_its_own_baseline(project):
    compared = project.report / "compared" / "results.jsonl"
    project.run("--judge-model=literal")
    project.run("--judge-model=literal", f"--judge-baseline={project.report / 'results.jsonl'}")
    before = compared.read_bytes()
    project.run("--judge-model=literal", f"--judge-baseline={compared}")
    assert compared.read_bytes() == before


@pytest.mark.parametrize("tail", [lambda n: " " * n, lambda n: f" (ticket {n})"])
def test_copies_of_one_pair_earn_no_trust(project, tail):
    texts = {"pass": "It is scarlet.", "fail": "It is wrong."}
    rows = [
        f'"The box is red.{tail(n)}","{text}{tail(n)}",{label}'
        for n in range(40)
        for label, text in texts.items()
    ]
    project.write("pairs.csv", "\n".join(["reference,text,label", *rows]))
    project.run("--judge-model=judges:knows", "--judge-data=pairs.csv")
    (row,) = project.summary["rows"]
    assert (row["trust"], row["caught_bounds"][0]) == ("undecided", pytest.approx(0.05))


def test_the_target_and_the_relation_reach_the_summary_and_the_next_command(project):
    project.write_pairs(80)
    options = ["--judge-model", "judges:knows", "--judge-data=pairs.csv", "--judge-target=80%"]
    run = project.run(*options, "--judge-relation=supported")
    assert (project.summary["target"], project.summary["run"]["relation"]) == (0.8, "supported")
    assert {row["relation"] for row in project.results} == {"supported"}
    run.stdout.fnmatch_lines(["next: pytest *--judge-relation supported*", "*--judge-certify 0.8"])


@pytest.mark.real_model
def test_a_real_model_answers_in_words_that_can_be_read(project, real_model):
    options = ["--judge-task=framing", "--judge-items=6", "--judge-runs=1", "--judge-max-tokens=48"]
    run = project.run(f"--judge-model={real_model}", *options)
    assert run.ret == 0
    assert sum(row["answer"] is not None for row in project.results) >= 4
    assert all(0 < sum(row["probabilities"].values()) <= 1 for row in project.results)


@pytest.mark.parametrize("table", ["tool.pytest.ini_options", "tool.pytest"])
def test_pyproject_toml_takes_its_own_lists_numbers_and_booleans(project, table):
    keys = 'judge_model = ["literal"]\njudge_items = 6\njudge_seed = 7\njudge_fresh = true'
    project.write("pyproject.toml", f"[{table}]\n{keys}")
    assert project.run().ret == 0
    assert (len(project.results), project.summary["run"]["seed"]) == (12, 7)


def test_pytest_rewrites_a_users_asserts_and_not_ours(project):
    project.write(
        "test_own.py",
        "from pytest_judge.analysis import breakdowns\n"
        "def test_own(): assert '@pytest_ar' in globals().keys() - vars(breakdowns).keys()",
    )
    assert project.run("test_own.py", apart=True).ret == 0
