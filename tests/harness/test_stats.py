import itertools
import math

import pytest
from scipy import stats as scipy_stats

from agentcore import stats


def test_seventeen_of_twenty():
    assert stats.wilson_interval(17, 20) == pytest.approx((0.640, 0.948), abs=5e-4)


def test_fourteen_against_seventeen_unpaired():
    assert stats.z_test(14, 20, 17, 20) == pytest.approx(0.256, abs=5e-4)
    assert stats.fisher_test(14, 20, 17, 20) == pytest.approx(0.451, abs=5e-4)
    assert stats.tasks_needed(14 / 20, 17 / 20) == 121


def test_four_better_and_one_worse():
    assert stats.sign_test(4, 1) == stats.sign_test(1, 4) == pytest.approx(0.375)
    assert stats.sign_test(3, 3) == 1


@pytest.mark.parametrize("runs", [3, 4, 10])
def test_the_estimators_are_unbiased(runs):
    def expected(estimate):
        return sum(
            math.comb(runs, c) * 0.75**c * 0.25 ** (runs - c) * estimate(c, runs, 3)
            for c in range(runs + 1)
        )

    assert expected(stats.pass_hat_k) == pytest.approx(0.421875)
    assert expected(stats.pass_at_k) == pytest.approx(0.984375)


def test_intervals_agree_with_scipy():
    for passed, total in itertools.combinations_with_replacement(range(25), 2):
        if total:
            theirs = scipy_stats.binomtest(passed, total).proportion_ci(method="wilson")
            assert stats.wilson_interval(passed, total) == pytest.approx(tuple(theirs))


def test_undefined_is_none():
    assert {
        stats.wilson_interval(0, 0),
        stats.pass_at_k(2, 2, 3),
        stats.pass_hat_k(2, 2, 3),
        stats.z_test(5, 5, 5, 5),
        stats.fisher_test(0, 0, 1, 2),
        stats.sign_test(0, 0),
        stats.tasks_needed(0.5, 0.5),
    } == {None}


def test_an_interval_of_none_or_all_ends_exactly_at_the_edge():
    for total in range(1, 200):
        assert stats.wilson_interval(0, total)[0] == 0
        assert stats.wilson_interval(total, total)[1] == 1


@pytest.mark.parametrize(("draws", "exact"), [(1, 0), (2, 0.564), (5, 1.163), (20, 1.867)])
def test_the_expected_best_is_near_the_normal_order_statistic(draws, exact):
    assert stats.expected_best(draws) == pytest.approx(exact, abs=0.03)
