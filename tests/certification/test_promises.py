"""Seeded simulations, through the real procedure. The manual's table has many more trials."""

import statistics
from dataclasses import replace

import pytest
from scipy.stats import binom

from benchmarks.certificates import WORLDS, World, certify, erring, independent, true_shares
from pytest_judge.certification.both_ways import BothWays
from pytest_judge.certification.procedure import provable_instead
from pytest_judge.certification.promises import parse_promise
from pytest_judge.certification.proof import Proof
from pytest_judge.certification.safe_pass import SafePass
from pytest_judge.certification.trial import Trial
from pytest_judge.errors import JudgeError


def proofs(world, count):
    return [certify(world, seed)[0] for seed in range(count)]


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("10.1% error on wrong texts only", 100),
        ("no error, UNSURE on 50.1%", 20),
        ("10.1% let through, all on a few larger references", 60),
        ("80% let through, all on 2 of 152 references", 60),
        ("10.1% let through, 660 texts on 22 references", 100),
        ("10.1% let through, all accepted", 100),
        ("none let through, 59.9% accepted", 100),
        ("a head that accepts 59.9% at best", 20),
    ],
)
def test_a_judge_outside_a_limit_is_certified_at_most_one_time_in_twenty(name, count):
    certified = sum(proof.is_kept for proof in proofs(WORLDS[name], count))
    assert certified <= binom.ppf(0.95, count, 0.05)


def test_a_judge_with_three_percent_error_nearly_always_is():
    assert sum(proof.is_kept for proof in proofs(WORLDS["3% error both ways"], 40)) >= 38


def test_few_references_are_certified_for_themselves_alone():
    found = proofs(WORLDS["no error, 660 texts on 22 references"], 10)
    assert {(proof.is_kept, proof.supply.references) for proof in found} == {(True, 22)}


def test_many_references_speak_for_new_ones_and_are_never_on_both_sides():
    world = replace(WORLDS["10.1% let through, all on a few larger references"], judge=erring(0, 0))
    [proof] = proofs(world, 1)
    calibrated = {item.group for item in proof.supply.calibration}
    assert (proof.is_kept, proof.supply.references) == (True, None)
    assert calibrated.isdisjoint(item.group for item in proof.trial.items)


def test_a_head_keeps_its_stated_bounds_on_new_rows():
    world = WORLDS["a head that accepts 85% at best"]
    [proof] = proofs(world, 1)
    let_through, accepted = true_shares(world, proof)
    assert proof.trial.design.stages[0].head
    assert let_through <= 0.1
    assert 0.6 <= proof.trial.accepted <= accepted


@pytest.mark.parametrize(
    ("proven", "offered"), [(0.42, SafePass(0.1, 0.42)), (None, None)], ids=["kept", "broken"]
)
def test_a_weaker_promise_rests_on_the_one_test_that_calibration_picked(proven, offered):
    """The first limit is lucky in its test, and the later ones would pass theirs."""
    outcomes = {0.01: (0, None), 0.05: (0.1, 0.3), 0.1: (0.4, proven), 0.15: (0.6, 0.6)}

    def attempt(promise):
        merit, accepted = outcomes[promise.let_through]
        return Proof(promise, 0, None, (), Trial("broken", None, {}, (), accepted), merit)

    assert provable_instead(attempt(SafePass(0.01)), attempt) == offered


@pytest.mark.parametrize("rates", [(0.5, 0.5), (0, 1), (1, 0)])
def test_a_coin_or_a_constant_is_dropped_within_24_questions(rates):
    outcomes = [certify(World(independent(100), erring(*rates)), seed) for seed in range(100)]
    assert statistics.fmean(not proof.is_kept and asked <= 24 for proof, asked in outcomes) >= 0.95


@pytest.mark.parametrize(
    ("text", "promise"),
    [
        ("0.9", BothWays(0.9)),
        ("95%", BothWays(0.95)),
        ("let_through<=0.1", SafePass(0.1, 0.25)),
        ("Accepted >= 60%, let-through <= .05", SafePass(0.05, 0.6)),
    ],
)
def test_promises_as_people_write_them(text, promise):
    assert parse_promise(text) == promise == parse_promise(str(promise))


@pytest.mark.parametrize(
    "text",
    [
        "1",
        "nan",
        "accepted>=0.6",
        "let_through>=0.1",
        "let_through<=0.7,accepted>=0.6",
        "let_through",
    ],
)
def test_promises_that_mean_nothing(text):
    with pytest.raises(JudgeError, match="--judge-certify"):
        parse_promise(text)
