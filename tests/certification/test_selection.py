import numpy as np
import pytest

from pytest_judge.certification.both_ways import BothWays
from pytest_judge.certification.selection import Calibrated, Outlook, choose
from pytest_judge.certification.trial import Fresh
from pytest_judge.deciding.design import Member, Stage
from pytest_judge.questions.prompts import Prompt

TRUTH = np.tile(np.array([1, -1], np.int8), 100)
FRESH = dict.fromkeys(["pass", "fail"], Fresh([[None]] * 600, 1))
PROMISE = BothWays(0.9)
OUTLOOK = Outlook(TRUTH, lambda votes: PROMISE.merit(votes, TRUTH, FRESH, 1200), PROMISE.enough)


def calibrated(model, framing, scores, seconds, **more):
    member = Member(model=model, framing=framing, prompt=Prompt(), max_tokens=1)
    return Calibrated(Stage(members=(member,)), scores, seconds, **more)


def test_a_cheap_score_goes_first_and_hands_its_doubts_to_a_dear_judge():
    scores = TRUTH + np.random.default_rng(0).normal(0, 1.6, TRUTH.size)
    dear = calibrated("dear", "verdict", TRUTH * np.inf, 10)
    best = choose([dear, calibrated("cheap", "scored", scores, 1)], OUTLOOK)
    assert [stage.name for stage in best.stages] == ["cheap scored", "dear verdict"]
    assert best.merit >= 0.9
    assert best.seconds < 10


def test_a_judge_that_is_right_whenever_it_says_fail_is_believed_only_then():
    strict = np.where((TRUTH < 0) & (np.arange(TRUTH.size) % 10 < 7), -np.inf, np.inf)
    scores = TRUTH + np.random.default_rng(0).normal(0, 0.9, TRUTH.size)
    members = [calibrated("model", "scored", scores, 2), calibrated("rules", "verdict", strict, 0)]
    best = choose(members, OUTLOOK)
    names = [stage.name for stage in best.stages]
    assert names == ["rules verdict (only its FAIL counts)", "model scored"]
    assert best.seconds == pytest.approx(2 * 0.7)


def test_a_judge_that_may_not_pass_never_does_however_good_it_looks():
    rules = calibrated("rules", "verdict", TRUTH * np.inf, 0, may_pass=False)
    best = choose([rules, calibrated("model", "verdict", TRUTH * np.inf, 2)], OUTLOOK)
    assert best.stages[0].name == "rules verdict (only its FAIL counts)"
    assert choose([rules], OUTLOOK) is None


@pytest.mark.parametrize("noise", [0, 0.5])
def test_a_band_is_as_wide_as_the_judges_own_noise(noise):
    best = choose([calibrated("model", "scored", 3.0 * TRUTH, 1, noise=noise)], OUTLOOK)
    [(low, high)] = best.stages[0].bands
    assert high - low == pytest.approx(noise)
