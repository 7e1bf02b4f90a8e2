import itertools
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pytest_judge.analysis import statistics

counts = st.integers(1, 500).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


@given(counts)
def test_bounds_are_scipys_one_sided_intervals(count):
    lower = stats.binomtest(*count, alternative="greater").proportion_ci().low
    upper = stats.binomtest(*count, alternative="less").proportion_ci().high
    assert statistics.lower_bound(*count) == pytest.approx(lower, abs=1e-9)
    assert statistics.upper_bound(*count) == pytest.approx(upper, abs=1e-9)


def test_ninety_percent_takes_29_of_29():
    assert round(statistics.lower_bound(12, 12), 2) == 0.78
    assert statistics.lower_bound(28, 28) < 0.9 < statistics.lower_bound(29, 29)


def test_no_texts_bound_nothing():
    assert (statistics.lower_bound(0, 0), statistics.upper_bound(0, 0)) == (0, 1)


@given(counts, st.floats(0.01, 0.99))
def test_binomial_test_is_scipys(count, chance):
    expected = stats.binomtest(*count, chance, alternative="greater").pvalue
    assert statistics.binomial_test(*count, chance) == pytest.approx(expected)


def test_binomial_test_on_known_figures():
    assert round(statistics.binomial_test(61, 90, 0.5), 4) == 0.0005
    assert round(statistics.binomial_test(57, 90, 0.5), 3) == 0.007


@given(counts)
def test_sign_test_is_scipys_two_sided_test(count):
    better, n = count
    assert statistics.sign_test(better, n - better) == pytest.approx(stats.binomtest(*count).pvalue)


def test_sign_test_without_discordant_items():
    assert statistics.sign_test(0, 0) == 1


@given(st.lists(st.lists(st.integers(0, 3), min_size=2, max_size=4), min_size=1, max_size=5))
def test_pick_test_counts_every_placing_of_the_right_option(picks):
    totals = [sum(placing) for placing in itertools.product(*picks)]
    for right in set(totals):
        expected = sum(total >= right for total in totals) / len(totals)
        assert statistics.pick_test(right, picks) == pytest.approx(expected)


@pytest.mark.parametrize("right", [0, 1250, 1300, 1700])
def test_pick_test_is_the_binomial_test_for_one_run(right):
    expected = stats.binom.sf(right - 1, 5000, 0.25)
    assert statistics.pick_test(right, [[1, 0, 0, 0]] * 5000) == pytest.approx(
        expected, rel=1e-9, abs=0
    )


def test_holm():
    assert statistics.holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    assert statistics.holm([0.7, 0.8]) == [1, 1]


@given(*[st.lists(st.integers(0, 5), min_size=1, max_size=20)] * 2)
def test_auc_is_the_mann_whitney_share(higher, lower):
    wins = stats.mannwhitneyu(higher, lower, method="asymptotic").statistic
    assert statistics.auc(higher, lower) == pytest.approx(wins / len(higher) / len(lower))


def test_auc_needs_both_sides():
    assert statistics.auc([0.5], []) is None


@pytest.mark.parametrize(("sizes", "size"), [([1] * 7, 7), ([5, 5], 2), ([3, 1], 1.6), ([], 0)])
def test_effective_size(sizes, size):
    assert statistics.effective_size(sizes) == size


def test_reporting_does_not_import_scipy_stats():
    code = (
        "import sys, pytest_judge.reports.terminal, pytest_judge.analysis.tables.study;"
        "sys.exit('scipy.stats' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
