"""`pytest-judge check` and `sample`, with checkers that a real run certified."""

import csv
import errno
import json
import os
import random
import signal
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from filelock import FileLock

from pytest_judge.checker import Checker
from pytest_judge.commands import main
from pytest_judge.commands.logs.sampling import allotted
from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs.loading import load_pairs

CHECKER = "reports/latest/checker.json"
PROGRAM = "import sys; from pytest_judge.commands import main; sys.exit(main())"
JUDGE = """
import os, signal

def judge(reference, text):
    if text == os.environ.get("KILL_AT"):
        os.kill(os.getpid(), signal.SIGKILL)
    print("thinking")
    return "wrong" not in text and "odd" not in text
"""


def log_rows(count, *, wrong="wrong", right="scarlet", every=5):
    return [
        {
            "id": f"t{n}",
            "reference": f"Box {n} is red.",
            "text": f"Box {n} is {right if n % every else wrong}.",
        }
        for n in range(count)
    ]


def write_log(rows, name="log.jsonl"):
    lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
    Path(name).write_text("".join(f"{line}\n" for line in lines))


def read_csv(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_csv(name, rows, **options):
    with Path(name).open("w", encoding=options.pop("encoding", "utf-8"), newline="") as file:
        writer = csv.DictWriter(file, rows[0], **options)
        writer.writeheader()
        writer.writerows(rows)


def labelled(rows, words=("pass", "fail")):
    return [row | {"label": words["wrong" in row["text"] or "sly" in row["text"]]} for row in rows]


def load(name):
    return load_pairs(Path(name), columns={}, labels={}, seed=0)


@pytest.fixture
def program(project, capsys):
    def run(*words, error=None, status=0):
        capsys.readouterr()
        ended = main(list(map(str, words)))
        out, err = capsys.readouterr()
        assert ended == (2 if error else status), err
        assert (error or "") in err
        return json.loads(out) if "--json" in words and not error else out

    write_log(log_rows(500))
    return run


@pytest.fixture(scope="module")
def issued():
    """The certificate, which the first test to need it earns for all."""
    return {}


@pytest.fixture
def check(project, program, issued):
    project.write_pairs(400)
    project.write("own.py", JUDGE)
    if not issued:
        options = ["--judge-model=own:judge", "--judge-data=pairs.csv"]
        assert project.run(*options, "--judge-certify=let_through<=0.1").ret == 0
        issued[CHECKER] = Path(CHECKER).read_text()
    project.write(CHECKER, issued[CHECKER])

    def run(*words, log="log.jsonl", out="out.csv", **expected):
        return program("check", CHECKER, log, "--out", out, "--json", *words, **expected)

    return run


@pytest.fixture
def sheet(check):
    check("--to-label", 100, "--sheet", "sheet.csv")
    return read_csv("sheet.csv")


def edit_certificate(**data):
    certificate = json.loads(Path(CHECKER).read_text())
    certificate["data"] |= data
    Path(CHECKER).write_text(json.dumps(certificate))


def test_each_row_gets_its_verdict_and_the_log_an_estimate(check):
    found = check()
    assert [found[key] for key in ("rows", "pass", "fail", "unsure")] == [500, 400, 100, 0]
    share = found["wrong_share"]
    assert 0.1 < share["lower"] < share["estimate"] == 0.2 < share["upper"] < 0.3
    assert any("assumes" in line for line in found["lines"])
    assert [(row["id"], row["verdict"]) for row in read_csv("out.csv")] == [
        (f"t{n}", "PASS" if n % 5 else "FAIL") for n in range(500)
    ]


def test_texts_stay_text_in_both_forms(check):
    write_log([{"id": "=1+1", "reference": "a", "text": "b", "shop": "@x"}])
    check("--columns", "by=shop")
    check(out="out.jsonl")
    assert [(row["id"], row["shop"]) for row in read_csv("out.csv")] == [("'=1+1", "'@x")]
    assert json.loads(Path("out.jsonl").read_text())["id"] == "=1+1"


@pytest.mark.parametrize("source", ["generated", "mutated"])
def test_errors_that_we_made_give_no_estimate(check, source):
    edit_certificate(source=source)
    assert check()["wrong_share"] is None


def test_a_certificate_on_its_own_references_says_so(check):
    edit_certificate(references=22)
    assert any("only for the 22 references" in line for line in check()["lines"])


def test_rows_that_cannot_be_judged_are_unsure_and_not_counted_as_wrong(check):
    odd = [{"reference": "a", "text": text} for text in ("", {"a": 1}, "\ud800", "long " * 99)]
    write_log([*odd, *log_rows(500)])
    found = check()
    assert (found["unsure"], found["not_judged"], found["wrong_share"]["estimate"]) == (4, 4, 0.2)
    assert check() | {"lines": []} == found | {"lines": []}


@pytest.mark.parametrize(
    ("columns", "error"),
    [
        ("text=answer", "with --columns reference=COLUMN,text=COLUMN."),
        ("by=--judge-columns", "has no column '--judge-columns'"),
        ("label=grade", "with --columns label=COLUMN."),
        ("pass=good,fail=bad", "with --columns label=label,pass=VALUE"),
        ("txet=a", "--columns: unknown key"),
    ],
)
def test_a_message_names_this_program_s_option(check, sheet, columns, error):
    write_csv("sheet.csv", labelled(sheet, ("good", "meh")))
    labels = ["--labels", "sheet.csv"] * ("label" in error)
    check("--columns", columns, *labels, error=error)


def test_a_broken_line_costs_none_of_the_rows_before_it(check):
    rows = log_rows(1300)
    write_log([*rows[:1200], "{oops", *rows[1201:]])
    check(error="line 1201")
    assert len(read_csv("out.csv")) == 1200
    write_log(rows)
    assert "An earlier run had checked 1,200 of them." in check()["lines"]
    assert [row["id"] for row in read_csv("out.csv")] == [row["id"] for row in rows]


@pytest.mark.skipif(sys.platform == "win32", reason="no SIGKILL")
def test_a_killed_run_goes_on(check):
    whole = check(out="whole.csv")
    words = [sys.executable, "-c", PROGRAM, "check", CHECKER, "log.jsonl", "--out", "out.csv"]
    killing = os.environ | {"KILL_AT": "Box 301 is scarlet."}
    assert subprocess.run(words, env=killing, capture_output=True).returncode == -signal.SIGKILL
    assert 0 < len(read_csv("out.csv")) <= 301
    for name, torn in {"out.csv": b"999,t999,PA", ".out.csv.journal": b'["PP'}.items():
        with Path(name).open("ab") as file:
            file.write(torn)
    assert check()["wrong_share"] == whole["wrong_share"]
    assert Path("out.csv").read_bytes() == Path("whole.csv").read_bytes()


@pytest.mark.parametrize("room", [0, 100, 400, 1000, 9000])
def test_a_full_disk_leaves_whole_rows(check, monkeypatch, room):
    check(out="whole.csv")
    write, left = os.write, [room]

    def filling(descriptor, content):
        if not left[0]:
            raise OSError(errno.ENOSPC, "No space left on device")
        left[0] -= (written := write(descriptor, content[: left[0]]))
        return written

    with monkeypatch.context() as patch:
        patch.setattr(os, "write", filling)
        check(error="No space left")
    assert Path("out.csv").read_bytes()[-1:] in (b"", b"\n")
    check()
    assert Path("out.csv").read_bytes() == Path("whole.csv").read_bytes()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no device that is always full")
def test_a_summary_that_cannot_be_printed_is_an_error(check):
    words = [sys.executable, "-c", PROGRAM, "check", CHECKER, "log.jsonl", "--out", "out.csv"]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    with Path("/dev/full").open("w") as full:
        ended = subprocess.run(words, env=buffered, stdout=full, stderr=subprocess.PIPE, text=True)
    assert ended.returncode == 2
    assert "cannot print the summary: No space left" in ended.stderr.splitlines()[-1]


def test_a_crash_does_not_pass_for_a_disproven_promise(check, monkeypatch):
    monkeypatch.delattr(Checker, "check_many")
    check(error="check stopped on an unexpected AttributeError")


@pytest.mark.parametrize(
    "rows", [log_rows(700), log_rows(200), log_rows(300) + log_rows(200, every=2)], ids=len
)
def test_a_log_that_has_changed_gets_the_verdicts_of_a_new_run(check, rows):
    check()
    write_log(rows)
    check()
    check(out="new.csv")
    assert Path("out.csv").read_bytes() == Path("new.csv").read_bytes()


def test_a_finished_run_asks_nothing_again(check, monkeypatch):
    first = check()
    monkeypatch.delattr(Checker, "check_many")
    assert check()["wrong_share"] == first["wrong_share"]


def test_nothing_else_is_overwritten(check):
    check()
    ours, pairs = Path("out.csv").read_bytes(), Path("pairs.csv").read_bytes()
    check(out="pairs.csv", error="has no journal")
    check(out="log.jsonl", error="named twice")
    write_log(log_rows(500, every=2), "other.jsonl")
    check(log="other.jsonl", error="another log")
    with FileLock(".out.csv.lock"):
        check(error="another run")
    for changed in (ours + b"mine\n", ours.replace(b"FAIL", b"PASS"), b"mine\n"):
        Path("out.csv").write_bytes(changed)
        check(error="was changed")
        assert Path("out.csv").read_bytes() == changed
    Path("out.csv").write_bytes(ours)
    edit_certificate(seed=7)
    check(error="another checker")
    assert (Path("out.csv").read_bytes(), Path("pairs.csv").read_bytes()) == (ours, pairs)


def test_the_sheet_is_seeded_shuffled_and_hides_the_verdicts(check, sheet):
    assert list(sheet[0]) == ["sample key", "id", "reference", "text", "label"]
    is_wrong = ["wrong" in row["text"] for row in sheet]
    assert sum(is_wrong) == 20
    assert 3 < sum(is_wrong[:50]) < 17
    check("--to-label", 100, "--sheet", "sheet.csv", error="may hold labels")
    check("--to-label", 100, "--sheet", "same.csv", out="again.csv")
    check("--to-label", 100, "--sheet", "other.csv", "--seed", 1)
    assert read_csv("same.csv") == sheet != read_csv("other.csv")


@pytest.mark.parametrize(
    "words", [("pass", "fail"), ("Yes", "NO "), ("1", "0"), ("TRUE", "FALSE"), ("ok", "Wrong")]
)
def test_labels_survive_a_spreadsheet(check, sheet, words):
    rows = sorted(labelled(sheet, words), key=lambda row: row["text"])
    write_csv("back.csv", [{"note": "é"} | row for row in rows], delimiter=";", encoding="cp1252")
    found = check("--labels", "back.csv")
    assert (found["basis"], found["disproven"]) == ("labels", False)
    assert (found["wrong_share"]["estimate"], found["wrong_among_pass"]["estimate"]) == (0.2, 0)


def test_a_workbook_comes_back_filled(check):
    book = openpyxl.load_workbook(name := check("--to-label", 100)["sheet"])
    check("--labels", name, error="no labels yet")
    for *_, text, label in book.active.iter_rows(min_row=2):
        label.value = "wrong" not in text.value
    book.save(name)
    assert check("--labels", name)["wrong_share"]["estimate"] == 0.2


@pytest.mark.parametrize(
    ("change", "words"), [({"wrong": "sly"}, "wrong texts get"), ({"right": "odd"}, "right texts")]
)
def test_labels_can_disprove_the_promise(check, change, words):
    write_log(log_rows(500, **change))
    check("--to-label", 100, "--sheet", "sheet.csv")
    write_csv("sheet.csv", labelled(read_csv("sheet.csv")))
    found = check("--labels", "sheet.csv", status=1)
    assert found["disproven"]
    assert words in found["lines"][-1]
    assert found["wrong_share"]["lower"] < 0.2 < found["wrong_share"]["upper"]


def test_skipping_the_wrong_rows_hides_nothing(check, sheet):
    write_csv("sheet.csv", labelled(sheet, ("pass", "")))
    share = check("--labels", "sheet.csv")["wrong_share"]
    assert share["estimate"] is None
    assert share["lower"] < 0.2 < share["upper"]


def with_keys_sorted(rows):
    keys = sorted(row["sample key"] for row in rows)
    return [row | {"sample key": key} for row, key in zip(rows, keys, strict=True)]


@pytest.mark.parametrize(
    ("change", "error"),
    [
        (lambda rows: rows[:-1], "lacks 1 row"),
        (lambda rows: [*rows, rows[0]], "repeats row 2"),
        (lambda rows: [*rows, rows[0] | {"sample key": ""}], "has no sample key"),
        (lambda rows: [row | {"sample key": ""} for row in rows], "drawn at random"),
        (with_keys_sorted, "only some of the columns"),
    ],
)
def test_a_sheet_that_is_not_the_sample_is_refused(check, sheet, change, error):
    write_csv("sheet.csv", change(labelled(sheet)))
    check("--labels", "sheet.csv", error=error)


def test_a_sheet_with_only_its_header_says_so(check):
    Path("sheet.csv").write_text("sample key,text,label\n")
    check("--labels", "sheet.csv", error="has no rows")


def test_a_sheet_belongs_to_one_log_and_one_checker(check, sheet):
    write_csv("sheet.csv", labelled(sheet))
    write_log(log_rows(501), "longer.jsonl")
    check("--labels", "sheet.csv", log="longer.jsonl", out="b.csv", error="was not drawn from")
    edit_certificate(seed=7)
    check("--labels", "sheet.csv", out="c.csv", error="was not drawn from")


def test_a_stratified_sheet_certifies_nothing(project, sheet):
    write_csv("sheet.csv", labelled(sheet))
    Path(CHECKER).unlink()
    result = project.run("--judge-model=own:judge", "--judge-data=sheet.csv", "--judge-certify=0.9")
    assert result.ret != 0
    assert "picked by a checker's verdict" in result.stdout.str() + result.stderr.str()


def test_a_stratified_sheet_without_its_keys_has_the_rates_of_its_log(check):
    rows = log_rows(1000, every=10)
    for row in rows[:300]:
        row["text"] = row["text"].replace("wrong", "sly")
    write_log(rows)
    check("--to-label", 500, "--sheet", "sheet.csv")
    write_csv("bare.csv", [row | {"sample key": ""} for row in labelled(read_csv("sheet.csv"))])
    wrong = [item.text for item in load("bare.csv").items if item.label == "fail"]
    assert sum("wrong" in text for text in wrong) == 35  # half of the log's 70, as of its PASSes


@pytest.mark.parametrize(
    ("rows", "size", "drawn"),
    [((9000, 999, 1), 100, (89, 10, 1)), ((7, 2, 1), 100, (7, 2, 1)), ((9, 1, 1), 10, (8, 1, 1))],
)
def test_each_verdict_gets_its_share_of_a_sheet_and_at_least_one_row(rows, size, drawn):
    counts = allotted(dict(enumerate(rows)), size)
    assert tuple(counts[stratum] for stratum in range(3)) == drawn


def test_from_an_unlabelled_log_to_a_certificate(project, program):
    write_log(log_rows(2000, every=2))
    program("sample", "log.jsonl", "--to-label", 400, "--out", "sheet.csv")
    rows = read_csv("sheet.csv")
    filled = [*labelled(rows[:300], ("right", "wrong")), *rows[300:]]
    write_csv("sheet.csv", random.Random(0).sample(filled, 400))
    options = ["--judge-model=judges:knows", "--judge-data=sheet.csv"]
    assert project.run(*options, "--judge-certify=let_through<=0.1").ret == 0

    write_csv("sheet.csv", filled[:2] + filled[3:])
    with pytest.raises(JudgeError, match="no label for number 3 "):
        load("sheet.csv")
    program("sample", "log.jsonl", "--to-label", 500, "--out", "more.csv")
    assert [row["id"] for row in read_csv("more.csv")[:400]] == [row["id"] for row in rows]


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_a_sheet_gives_back_the_texts_of_the_log(program, name):
    texts = ["=1+1", "A list:\n- one\n- two", "007", "<r>x</r>", "😀 word " * 9000, "https://a.b"]
    write_log({"reference": f"Source {n}", "text": text} for n, text in enumerate(texts))
    program("sample", "log.jsonl", "--to-label", 10, "--out", name)
    if name.endswith("csv"):
        assert "'=1+1" in [row["text"] for row in read_csv(name)]
        write_csv(name, labelled(read_csv(name), ("fail", "fail")))
    else:
        book = openpyxl.load_workbook(name)
        for row in book.active.iter_rows(min_row=2):
            assert "f" not in {cell.data_type for cell in row}
            row[4].value = "fail"
        book.save(name)
    assert sorted(item.text for item in load(name).items) == sorted(texts)


def test_the_program_starts_without_what_only_a_log_needs():
    code = "import sys, contextlib\nfrom pytest_judge.commands import main\n"
    code += "with contextlib.suppress(SystemExit): main(['check', '--help'])\nprint(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pytest", "scipy", "xlsxwriter", "pytest_judge.items.pairs"} & set(loaded)
