PROMPT = """
items: 6
prompt:
  system: You check receipts.
  template: '{reference} / {text} / Answer {"ok": "{pass}"} or {fail}.'
  answers: {pass: YES, fail: NO}
  examples:
    - {reference: It is red., text: It is blue., label: FAIL}
"""


def test_a_task_file_runs_beside_ordinary_tests(project):
    project.write("tests/receipts.judge.yaml", PROMPT)
    project.write("tests/test_plain.py", "def test_plain(): pass")
    run = project.run("tests", "--judge-model=always-pass")
    assert run.parseoutcomes() == {"passed": 1, "right": 3, "wrong": 3}
    run.stdout.fnmatch_lines(["always-pass, receipts: 6 items"])
    assert (project.results[0]["messages"], project.results[0]["answer"]) == ([], "PASS")
    project.run("tests", *project.tiny())
    row = project.results[0]
    assert [message["content"] for message in row["messages"]] == [
        "You check receipts.",
        'It is red. / It is blue. / Answer {"ok": "YES"} or NO.',
        "NO",
        f'{row["reference"]} / {row["text"]} / Answer {{"ok": "YES"}} or NO.',
    ]


def test_with_no_paths_task_files_join_the_default_tasks(project):
    project.write("deep/down/receipts.judge.yaml", PROMPT)
    project.write(".hidden/broken.judge.yaml", "[")
    project.run("--judge-model=literal")
    assert {row["task"] for row in project.results} == {"judgment", "framing", "receipts"}


def test_a_data_file_with_its_own_columns_and_labels(project):
    project.write(
        "pairs.tsv", "gold\tclaim\tsays\nA {text}\tA\tagree\nB\twrong\tdiffer\nC\tC\tdiffer"
    )
    columns = "reference=gold,text=claim,label=says,pass=agree,fail=differ"
    project.run("--judge-model=judges:knows", "--judge-data=pairs.tsv", "--judge-columns", columns)
    assert project.counts() == [("judges:knows", "data", "verdict", 1, 2, 1, 1)]
    assert project.results[0]["reference"] == "A {text}"


def test_a_prompt_on_data_leaves_out_its_own_examples(project):
    project.write("pairs.csv", "reference,text,label\nIt is red.,Red.,1\nA,A,1\nB,wrong,0")
    project.write("own.judge.yaml", PROMPT + "data: pairs.csv")
    project.run("own.judge.yaml", "--judge-model=judges:knows")
    assert [row["reference"] for row in project.results] == ["A", "B"]


def test_good_pairs_alone_get_wrong_twins(project):
    project.write("good.csv", "reference,text\nIt weighs 12 kg.,Its weight is 12 kg.")
    project.run("--judge-model=always-pass", "--judge-data=good.csv")
    assert [(r["source"], r["label"]) for r in project.results] == [
        ("mutated", "pass"),
        ("mutated", "fail"),
    ]


def test_users_write_tests_on_the_fixtures(project):
    project.write(
        "test_own.py",
        "def test_item(judge_model, judge_item):\n"
        "    assert judge_model.ask(judge_item).outcome == 'right'\n"
        "def test_pair(judge_model):\n"
        "    assert judge_model.ask_pair('It is 6 pm.', 'It is 18:00.').answer == 'PASS'\n",
    )
    run = project.run("test_own.py", "--judge-model=always-pass", "--judge-items=6")
    run.assert_outcomes(passed=7, failed=6)


def test_the_audit_passes_the_built_in_tasks_and_fails_a_grader_that_reads_nothing(project):
    run = project.run("--judge-audit", "--judge-task=judgment")
    assert run.ret == 0
    run.stdout.fnmatch_lines(["*= audit =*", "*longest*"])
    project.write("graders.py", "def lenient(reply): return 'PASS'")
    project.write("own.judge.yaml", "grader: graders:lenient")
    project.run("own.judge.yaml", "--judge-audit").stdout.fnmatch_lines(["  FAILS *grader*"])


def test_a_custom_prompt_and_a_csv_through_llama_server(project, llama_server):
    project.write("models.toml", f'[models.served]\nurl = "{llama_server}"\nmodel = "smollm2"')
    project.write_pairs(4)
    project.write("own.judge.yaml", PROMPT + "data: pairs.csv")
    assert project.run("own.judge.yaml", "--judge-model=served", "--judge-max-tokens=8").ret == 0
    assert [bool(row["reply"] and row["prompt_tokens"]) for row in project.results] == [True] * 4
