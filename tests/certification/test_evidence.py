import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy.stats import binom, binomtest

from pytest_judge.certification.evidence import Rate, lowest_limit


@pytest.mark.parametrize("limit", [0.1, 0.2, 0.5])
def test_looking_after_every_item_keeps_the_confidence(limit):
    """Exact: the probability of every path that has not yet been certified."""
    paths = np.ones(1)
    provable = 0
    for items in range(1, 3001):
        paths = np.convolve(paths, [1 - limit, limit])
        while Rate.of_rows(provable, items).is_under(limit):
            provable += 1
        paths[:provable] = 0
    assert 0.02 < 1 - paths.sum() <= 0.05


@pytest.mark.parametrize(("errors", "of"), [(0, 44), (3, 100), (20, 400)])
def test_the_bound_is_no_tighter_than_a_fixed_size_tests(errors, of):
    rate = Rate.of_rows(errors, of)
    bound = lowest_limit(rate.is_under)
    assert rate.is_under(bound)
    assert not rate.is_under(bound - 0.0002)
    assert binom.cdf(errors, of, bound) < 0.05


@pytest.mark.parametrize(("errors", "of"), [(0, 31), (12, 236), (80, 400)])
def test_one_look_at_single_rows_is_clopper_pearson(errors, of):
    bound = lowest_limit(lambda limit: Rate.of_rows(errors, of).ends_under(limit, 0.04))
    exact = binomtest(errors, of, alternative="less").proportion_ci(0.96).high
    assert bound == math.ceil(10_000 * exact) / 10_000


@pytest.mark.parametrize(("size", "units"), list(itertools.product([2, 5, 20], [100, 400, 2000])))
def test_rare_large_units_that_hold_every_error_do_not_fool_it(size, units):
    """Exact: a tenth of all rows are errors, and the rest are units of one row."""
    share = 1 / (9 * size + 1)
    rates = (Rate(Counter({(size, size): n, (0, 1): units - n}), size) for n in range(units))
    proven = [rate.ends_under(0.1, 0.05) or rate.is_under(0.1) for rate in rates]
    assert binom.pmf(np.flatnonzero(proven), units, share).sum() <= 0.05
