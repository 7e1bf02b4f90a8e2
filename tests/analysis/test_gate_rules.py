from dataclasses import replace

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
        ("caught_lower>=0.9,caught>=0.9", "always says FAIL would pass it"),
        ("accepted_lower>=0.9,auc>=0.8", "always says PASS would pass it"),
        ("caught_lower>=1,accepted>=0.9", "no sample proves it"),
        ("auc>=0.5", "one score for all would pass"),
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
        ("caught_lower>=0.6,accepted>=0.8", True, "holds in 1 row"),
        (
            "caught_lower>=0.61,accepted_lower>0.4",
            False,
            "fails in tiny, framing, verdict: caught 9 of 10 wrong texts, whose lower bound is "
            "0.605, needs 0.61",
        ),
        ("auc>0.5", False, "fails in tiny, framing, verdict: it gives no score, so it has no AUC"),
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


@pytest.mark.parametrize(
    ("scores", "text", "passed"),
    [
        ([0, 0, 0, 2, 2, 1, 3], "auc>=0.8", True),
        ([0, 0, 2, 2, 2, 1, 3], "auc>=0.7", True),
        ([0, 0, 2, 2, 2, 1, 3], "auc>0.7", False),
        ([0, None, None, None, None, 1, 3], "auc>=0.7", False),
    ],
)
def test_a_gate_on_the_auc(scores, text, passed):
    results = zip(make_verdicts("FFFFF", "PP"), scores, strict=True)
    assert check(text, [replace(each, score=score) for each, score in results]).passed == passed


def test_a_named_judge_that_was_never_asked_fails_the_gate():
    summary = summarise(VERDICTS, judges=make_judges(["tiny", "small"]), partial=None)
    result = check_gate(parse_gate("caught>0,accepted>0"), summary)
    assert not result.passed
    assert "small was asked nothing that it covers in framing" in result.message
