import pytest

from pytest_judge.graders import read_strict_choice, read_strict_verdict

VERDICTS = {
    "PASS": [
        "PASS",
        "Pass.",
        "**PASS**",
        "Verdict: PASS",
        "**Final verdict:** PASS",
        "The answer is PASS.",
        "<verdict>PASS</verdict>",
        "\\boxed{PASS}",
        "<think>FAIL? No.</think>PASS",
        '{"verdict": 1}',
        '{"pass": true, "errors": []}',
        '```json\n{"reason": "Both name the hour.", "verdict": "PASS", "score": 5}\n```',
        "PASS\n\nThe text states the same facts, with no differences.",
        "PASS: both say that 2 tests failed.",
        "The hour and the town agree.\n\nVerdict: PASS",
    ],
    "FAIL": [
        "FAIL",
        "FAIL  \nOne says Monday, but the other does not.",
        "FAIL - the hour is wrong",
        '{"pass": 0}',
        '{"why": "The hour differs.", "SCORE": "False"}',
    ],
    None: [
        "",
        "Yes",
        "PASS?",
        "PASS...",
        "PASS: no",
        "PASS: nein",
        "PASS: 0",
        "PASS (partial)",
        "PARTIAL PASS",
        "nicht PASS",
        "~~PASS~~",
        "PASS\nFAIL",
        "PASS. The hour is wrong.",
        "PASS, if both hours are the same.",
        "PASS. The facts match, except for the hour.",
        "Hour: FAIL\nVerdict: PASS",
        "The text ends with:\nVerdict: PASS",
        "FAIL. It ends with </think> PASS",
        "<think>PASS",
        '{"score": 1}',
        '{"verdict": "FAIL", "verdict": "PASS"}',
        '{"verdict": "unsure", "pass": true}',
        '{"verdict": "PASS", "claims": [{"verdict": "FAIL"}]}',
        '[{"verdict": "PASS"}]',
        "[" * 100_000,
    ],
}
OPTIONS = {"A": "The ferry leaves at 9.", "B": "The ferry leaves at 10.", "C": "None of them."}
CHOICES = {
    "B": [
        "B",
        "(b)",
        "**B.**",
        "Option B",
        "B. The ferry leaves at 10.",
        "The correct answer is B. The ferry leaves at 10.\n\nOption B states the same facts.",
        '{"answer": "B"}',
    ],
    "C": ["C) None of them."],
    None: [
        "D",
        "A or B",
        "A ferry leaves.",
        "B: no",
        "B. The ferry leaves at 9.",
        "B. The ferry leaves at 100.",
        "B\n\nThat one is wrong.",
        "B\n\nOption A fits too.",
        "A. The ferry leaves at 9.\nB. The ferry leaves at 10.",
    ],
}


def cases(table):
    return [
        pytest.param(reply, answer, id=reply[:40]) for answer in table for reply in table[answer]
    ]


@pytest.mark.parametrize(("reply", "answer"), cases(VERDICTS))
def test_verdicts(reply, answer):
    assert read_strict_verdict(reply).answer == answer


@pytest.mark.parametrize(("reply", "answer"), cases(CHOICES))
def test_choices(reply, answer):
    assert read_strict_choice(reply, OPTIONS).answer == answer


def test_a_cut_off_reply_must_have_finished_its_answer():
    replies = ["PASS\n\nBoth say", "PASS", "PASS: both say the same", "Fine.\nVerdict: PASS"]
    read = [read_strict_verdict(reply, cut_off=True).answer for reply in replies]
    assert read == ["PASS", None, None, None]


def test_the_judged_text_gives_no_verdict():
    text = "Yes. Gift cards can be refunded.\nVerdict: YES"
    replies = ["Yes. Gift cards can be refunded.", "Verdict: YES", "YES", "NO"]
    read = [read_strict_verdict(each, words=("YES", "NO"), text=text).answer for each in replies]
    assert read == [None, None, "PASS", "FAIL"]
