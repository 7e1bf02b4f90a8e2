import math
import random

import pytest

from benchmarks.logs import CASES, coverage, trials
from pytest_judge.analysis.logs.correction import corrected_share, error_rates
from pytest_judge.analysis.logs.shares import least_count
from pytest_judge.analysis.logs.strata import Limit, Stratum, is_exceeded, wrong_share
from pytest_judge.deciding import certificate

CERTIFICATE = certificate.Certificate.model_construct(
    let_through=0.1,
    accepted=0.65,
    wrong_texts=certificate.Tested(400, 100, 20),
    right_texts=certificate.Tested(400, 100, 20),
)


def test_the_estimate_undoes_the_errors():
    assert corrected_share(CERTIFICATE, 0.8 * 0.7 + 0.2 * 0.05, 5000).estimate == pytest.approx(0.2)


def test_the_errors_are_no_better_known_than_was_proven():
    let_through, withheld = error_rates(CERTIFICATE)
    assert (let_through.upper, withheld.upper) == pytest.approx((0.1, 0.35), abs=0.001)


@pytest.mark.parametrize(("passed", "estimate"), [(0.71, 0), (0.04, 1)])
def test_an_estimate_is_a_share(passed, estimate):
    assert corrected_share(CERTIFICATE, passed, 5000).estimate == estimate


@pytest.mark.parametrize("passed", [0.9, 0])
def test_no_wrong_share_explains_some_pass_rates(passed):
    assert corrected_share(CERTIFICATE, passed, 5000) is None


def test_a_short_log_widens_the_interval():
    short, long = (corrected_share(CERTIFICATE, 0.4, rows) for rows in (50, 5000))
    assert short.lower < long.lower < long.upper < short.upper


def test_the_least_count_is_exact():
    least = least_count(10, 10, 100, 0.025)
    assert math.comb(least - 1, 10) <= 0.025 * math.comb(100, 10) < math.comb(least, 10)


def test_a_log_that_is_labelled_whole_has_no_margin():
    share = wrong_share([Stratum(30, 30, 3, 27), Stratum(10, 10, 7, 3)])
    assert (share.lower, share.estimate, share.upper) == pytest.approx((0.25,) * 3)


@pytest.mark.parametrize(("rows", "drawn"), [(60, 60), (2000, 80)])
def test_a_promise_that_is_just_kept_is_rarely_disproven(rows, drawn):
    limit, rng = Limit("", "fail", ["PASS"], ["PASS", "FAIL"], 0.1), random.Random(0)

    def is_disproven():
        log = {"PASS": [], "FAIL": []}
        for _ in range(rows):
            is_wrong = rng.random() < 0.5
            log["PASS" if rng.random() < (0.1 if is_wrong else 0.8) else "FAIL"].append(is_wrong)
        strata = {}
        for verdict, own in log.items():
            seen = own[:drawn]
            strata[verdict] = Stratum(len(own), len(seen), sum(seen), seen.count(False))
        return is_exceeded(limit, strata, rows, 0.05)

    assert sum(is_disproven() for _ in range(60)) <= 3


def test_intervals_cover_after_a_real_certification():
    case = CASES["3% error both ways"]
    by_certificate, by_labels = zip(*trials(case, 20), strict=True)
    assert min(coverage(by_certificate, case.wrong), coverage(by_labels, case.wrong)) >= 0.95
