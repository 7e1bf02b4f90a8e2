import random
from dataclasses import replace

import pytest
from builders import make_judges, make_result, make_verdicts

from pytest_judge.analysis.baseline import Baseline, check_baseline, updated
from pytest_judge.analysis.grouping import by_row, item_scores
from pytest_judge.analysis.summary import summarise
from pytest_judge.reports.changes import baseline_failure

PERFECT = "F" * 100, "P" * 100


def held_to(before, now, judges=None, partial=None):
    judges = make_judges(judges or dict.fromkeys(result.model for result in now))
    return summarise(now, judges=judges, partial=partial, baseline=Baseline("old.jsonl", before))


def test_a_drop_in_one_direction_fails_whatever_the_other_gains():
    before = make_verdicts("F" * 100, "F" * 30 + "P" * 70)
    summary = held_to(before, make_verdicts("P" * 8 + "F" * 92, "P" * 100))
    caught, accepted = summary.baseline.pairings[0].shifts
    assert (caught.before, caught.after, caught.broke, caught.fixed) == (1, 0.92, 8, 0)
    assert (caught.p, caught.corrected_p) == pytest.approx((2**-8, 2**-7))
    assert (caught.is_worse, accepted.is_worse) == (True, False)
    assert "wrong texts caught fell from 100% to 92%" in baseline_failure(summary)
    assert [flip.item for flip in summary.flips if flip.change == "broke"] == list(range(8))


@pytest.mark.parametrize("churn", [0, 5])
def test_the_least_visible_drop_is_the_least_that_fails(churn):
    before = make_verdicts("P" * churn + "F" * (100 - churn), "P" * 100)

    def shift(drop):
        now = make_verdicts(("P" * (churn + drop)).rjust(100, "F"), "P" * 100)
        return held_to(before, now).baseline.pairings[0].shifts[0]

    least = round(100 * shift(0).least_visible_drop)
    assert (shift(least - 1).is_worse, shift(least).is_worse) == (False, True)


@pytest.mark.parametrize("sharing", [1, 5])
def test_an_equal_judge_fails_at_most_one_run_in_twenty(sharing):
    """Three judges that each err at random, on whole references at a time."""
    draw = random.Random(0)
    answers = {
        model: [
            make_verdicts(*(mark * 40 * sharing for mark in marks), model=model)
            for marks in ("FP", "PF")
        ]
        for model in "abc"
    }
    answers = {
        model: [[replace(r, reference=str(r.item // sharing)) for r in own] for own in both]
        for model, both in answers.items()
    }

    def run():
        return [
            result
            for both in answers.values()
            for at in range(0, 80 * sharing, sharing)
            for result in both[draw.random() < 0.3][at : at + sharing]
        ]

    def fails():
        rows = {key: item_scores(own) for key, own in by_row(run(), []).items()}
        check, _ = check_baseline(rows, Baseline("old.jsonl", run()))
        return any(shift.is_worse for pairing in check.pairings for shift in pairing.shifts)

    runs = 200 // sharing
    assert sum(fails() for _ in range(runs)) <= 0.05 * runs


def test_pairs_are_matched_by_their_words_and_label():
    before = make_verdicts("FP" * 20, "PF" * 20)
    now = [
        replace(r, item=500 - r.item, model="new", task="other", text=f" {r.text}", question="Why?")
        for r in before
    ]
    now[0] = replace(now[0], label="pass")
    summary = held_to(before, now[:-2])
    (pairing,) = summary.baseline.pairings
    assert (pairing.matched, pairing.only_now, pairing.only_before) == (77, 1, 3)
    assert (summary.flips, baseline_failure(summary)) == ((), None)


def test_each_judge_is_held_to_itself_or_to_the_one_it_replaced():
    before = make_verdicts(*PERFECT, model="kept") + make_verdicts(*PERFECT, model="gone")
    now = make_verdicts(*PERFECT, model="new") + make_verdicts(*PERFECT, model="kept")
    pairings = held_to(before, now).baseline.pairings
    assert [(each.row.model, each.against.model) for each in pairings] == [
        ("new", "gone"),
        ("kept", "kept"),
    ]


@pytest.mark.parametrize(
    ("before", "now", "said"),
    [
        (make_verdicts(*PERFECT)[::3], make_verdicts(*PERFECT), "no partner for 133 of this run's"),
        (make_verdicts(*PERFECT), make_verdicts(*PERFECT)[::3], "133 of the baseline's"),
        ([make_result(reference="other")], make_verdicts(*PERFECT), "0 pairs in both"),
        (make_verdicts("FFF", "PPP"), make_verdicts("FFF", "PPP"), "could show on 3 pairs"),
        (make_verdicts("F" * 40, ""), make_verdicts("F" * 40, ""), "accepted could show on 0"),
    ],
)
def test_too_few_partners_fail(before, now, said):
    assert said in baseline_failure(held_to(before, now))


def test_a_partial_run_or_an_unasked_judge_fails():
    results = make_verdicts(*PERFECT)
    assert "whole run" in baseline_failure(held_to(results, results, partial="it was stopped"))
    assert "small cannot be held" in baseline_failure(held_to(results, results, ["tiny", "small"]))


def test_an_exercise_is_held_to_its_share_right():
    def answers(answer):
        exercise = {"framing": "exercise", "label": None, "reference": "", "expected": "7"}
        return [make_result(item=item, answer=answer, **exercise) for item in range(6)]

    assert "right fell from 100% to 0%" in baseline_failure(held_to(answers("7"), answers("8")))


def test_an_update_keeps_the_rows_that_did_not_run():
    other = make_verdicts(*PERFECT, model="other")
    before, now = make_verdicts(*PERFECT) + other, make_verdicts("P" * 100, "P" * 100)
    assert updated(Baseline("old.jsonl", before), held_to(before, now).baseline, now) == other + now
