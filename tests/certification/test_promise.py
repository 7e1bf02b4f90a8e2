"""Seeded simulations of the rules that decide a certification."""

import statistics

import numpy as np
import pytest
from scipy.stats import binom

from benchmarks.sequential import trials
from pytest_judge.certification.design import Member
from pytest_judge.certification.promise import is_under, proven_bound
from pytest_judge.certification.selection import Calibrated, Outlook, choose
from pytest_judge.questions.prompts import Prompt


def certified(*rates):
    return statistics.fmean(kept for kept, _ in trials(*rates))


def test_a_judge_just_under_the_target_is_certified_at_most_one_time_in_twenty():
    assert certified(0, 0.101) <= 0.05


def test_a_judge_with_three_percent_error_nearly_always_is():
    assert certified(0.03, 0.03) >= 0.97


@pytest.mark.parametrize("rates", [(0.5, 0.5), (0, 1), (1, 0)])
def test_a_coin_or_a_constant_is_dropped_within_24_questions(rates):
    assert statistics.fmean(not kept and asked <= 24 for kept, asked in trials(*rates)) >= 0.95


def test_unsure_cannot_hide_errors():
    assert not any(kept for kept, _ in trials(0, 0, 0.6, count=200))


@pytest.mark.parametrize("limit", [0.1, 0.2, 0.5])
def test_looking_after_every_item_keeps_the_confidence(limit):
    """Exact: the probability of every path that has not yet been certified."""
    paths = np.ones(1)
    provable = 0
    for items in range(1, 3001):
        paths = np.convolve(paths, [1 - limit, limit])
        while is_under(provable, items, limit):
            provable += 1
        paths[:provable] = 0
    assert 0.02 < 1 - paths.sum() <= 0.05


@pytest.mark.parametrize(("errors", "of"), [(0, 44), (3, 100), (20, 400)])
def test_the_bound_is_no_tighter_than_a_fixed_size_tests(errors, of):
    bound = proven_bound(errors, of)
    assert is_under(errors, of, bound)
    assert not is_under(errors, of, bound - 0.0002)
    assert binom.cdf(errors, of, bound) < 0.05


TRUTH = np.tile(np.array([1, -1], np.int8), 100)
OUTLOOK = Outlook(TRUTH, {"pass": 600, "fail": 600}, 0.1)


def calibrated(model, framing, scores, seconds):
    member = Member(model=model, framing=framing, prompt=Prompt(), max_tokens=1)
    return Calibrated(member, scores, seconds)


def test_a_cheap_score_goes_first_and_hands_its_doubts_to_a_dear_judge():
    scores = TRUTH + np.random.default_rng(0).normal(0, 1.6, TRUTH.size)
    dear = calibrated("dear", "verdict", TRUTH * np.inf, 10)
    best = choose([dear, calibrated("cheap", "scored", scores, 1)], OUTLOOK)
    assert [stage.name for stage in best.stages] == ["cheap scored", "dear verdict"]
    assert best.power >= 0.9
    assert best.seconds < 10


def test_a_judge_that_is_right_whenever_it_says_fail_is_believed_only_then():
    strict = np.where((TRUTH < 0) & (np.arange(TRUTH.size) % 10 < 7), -np.inf, np.inf)
    scores = TRUTH + np.random.default_rng(0).normal(0, 0.9, TRUTH.size)
    members = [calibrated("model", "scored", scores, 2), calibrated("rules", "verdict", strict, 0)]
    best = choose(members, OUTLOOK)
    names = [stage.name for stage in best.stages]
    assert names == ["rules verdict (only its FAIL counts)", "model scored"]
    assert best.seconds == pytest.approx(2 * 0.7)
