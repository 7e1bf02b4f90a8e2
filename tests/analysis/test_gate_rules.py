import pytest
from builders import make_choices, make_judges, make_runs, make_verdicts

from pytest_judge.analysis.gates import GateResult, check_gate, parse_gate
from pytest_judge.analysis.summary import summarise
from pytest_judge.errors import JudgeError

FRAMINGS = ("verdict", "choice", "pick", "which-fact")
VERDICTS = make_verdicts("F" * 9 + "P", "P" * 8 + "F?")
PICKS = make_runs(0, "ABC", "ABD", options=4)


def check(text, results, partial=None):
    summary = summarise(results, judges=make_judges(["tiny"]), partial=partial)
    return check_gate(parse_gate(text, FRAMINGS), summary)


@pytest.mark.parametrize(
    "text", [" Which-Fact : CAUGHT >= 90 % , accepted>.8 ", "which-fact:caught>=0.90,accepted>80%"]
)
def test_spellings(text):
    gate, plain = parse_gate(text, FRAMINGS), parse_gate("caught>=0.9,accepted>0.8", FRAMINGS)
    assert (gate.framing, gate.bounds) == ("which-fact", plain.bounds)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "cannot read ''"),
        ("caught", "a shell takes a bare >"),
        ("caught<=0.9,accepted>=0.9", "cannot read 'caught<=0.9'"),
        ("caught>=nan,accepted>=0.9", "cannot read 'caught>=nan'"),
        ("cought>=0.9,accepted>=0.9", "did you mean 'caught'"),
        ("choise:caught>=0.9,accepted>=0.9", "did you mean 'choice'"),
        ("caught>=90,accepted>=0.9", "90 is not between 0 and 1"),
        ("caught>=-0.1,accepted>=0.9", "-0.1 is not between 0 and 1"),
        ("caught>=0.9", "always says FAIL would pass it"),
        ("accepted>=0.9", "always says PASS would pass it"),
        ("caught>=0.9,accepted>=0", "accepted>=0 cannot fail"),
        ("caught>1,accepted>=0.9", "caught>1 cannot pass"),
        ("caught>=0.9,caught>=0.8", "bounded twice"),
        ("caught>=0.9,right>=0.8", "two gates"),
    ],
)
def test_a_bad_gate_is_refused(text, message):
    with pytest.raises(JudgeError) as raised:
        parse_gate(text, FRAMINGS)
    assert str(raised.value).startswith(f"gate {text!r}: ")
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("text", "passed", "message"),
    [
        ("caught>=0.9,accepted>=0.8", True, "holds in 1 row"),
        ("right>=0.6", True, "holds in 1 row"),
        ("right>=0.7", False, "fails in tiny, framing, pick: right 2 of 3 prompts, needs 3"),
        (
            "caught>0.9,accepted>=0.81",
            False,
            "fails in tiny, framing, verdict: caught 9 of 10 wrong texts, needs 10; "
            "accepted 8 of 10 right texts, needs 9",
        ),
        ("choice:caught>0,accepted>0", False, "matches no row. Name a framing that ran: verdict."),
        ("verdict:right>0", False, "matches no row. Name a framing that ran: pick."),
    ],
)
def test_a_gate_compares_observed_shares(text, passed, message):
    assert check(text, VERDICTS + PICKS) == GateResult(passed, f"gate {text!r} {message}")


def test_every_matching_row_must_hold():
    results = make_verdicts("F-", "PP") + make_choices("FF", "PP")
    assert check("choice:caught>=1,accepted>=1", results).passed
    assert check("caught>=1,accepted>=1", results) == GateResult(
        False,
        "gate 'caught>=1,accepted>=1' fails in 1 of 2 rows\n"
        "  tiny, framing, verdict: caught 1 of 2 wrong texts, needs 2; "
        "1 of 4 replies were cut off",
    )


@pytest.mark.parametrize(
    ("text", "results", "partial", "message"),
    [
        ("caught>0,accepted>0", make_verdicts("", "PP"), None, "there are no wrong texts"),
        ("caught>0,accepted>0", VERDICTS, "interrupted", "is partial: interrupted"),
        ("caught>0,accepted>0", PICKS, None, "Nothing that ran gives verdicts"),
        ("right>0", VERDICTS, None, "No picks or exercises ran"),
    ],
)
def test_missing_evidence_fails_a_gate(text, results, partial, message):
    result = check(text, results, partial)
    assert not result.passed
    assert message in result.message
