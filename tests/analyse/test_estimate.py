import math

import numpy as np
import pytest
from scipy import stats

import rockslab as rl

SIMULATIONS = 2000


def estimate(values, sweep="a"):
    return rl.Estimate.of("ops_per_s", {(sweep, block): x for block, x in enumerate(values)})


def coverage(make, truth):
    random = np.random.default_rng(7)
    return np.mean([not make(random).differs_from(truth) for _ in range(SIMULATIONS)])


@pytest.mark.parametrize("blocks", [2, 3, 5, 10])
def test_intervals_cover_the_truth_95_times_in_100(blocks):
    def arm(random):
        return estimate(100 * random.lognormal(0, 0.2, blocks))

    def paired_ratio(random):
        drift = random.lognormal(0, 0.5, blocks)
        noise = random.lognormal(0, 0.05, (2, blocks))
        return estimate(1.3 * drift * noise[0]) / estimate(drift * noise[1])

    assert coverage(arm, 100) == pytest.approx(0.95, abs=0.015)
    assert coverage(paired_ratio, 1.3) == pytest.approx(0.95, abs=0.015)


def test_intervals_hold_for_noise_that_is_not_log_normal():
    def ratio(random):
        slowed = 1 - random.exponential(0.05, (2, 5))
        return estimate(2 * slowed[0]) / estimate(slowed[1])

    assert 0.94 < coverage(ratio, 2) < 0.98


def test_a_ratio_across_sweeps_covers_the_truth_with_unequal_spreads():
    def ratio(random):
        return estimate(3 * random.lognormal(0, 0.3, 5)) / estimate(
            random.lognormal(0, 0.1, 8), "b"
        )

    assert coverage(ratio, 3) == pytest.approx(0.95, abs=0.015)


def test_intervals_are_those_of_scipys_t_tests():
    a, b = [10.0, 14, 11, 19], [8.0, 13, 7, 15]
    for ours, theirs in [
        (estimate(a) / estimate(b), stats.ttest_rel(np.log(a), np.log(b))),
        (estimate(a) / estimate(b, "b"), stats.ttest_ind(np.log(a), np.log(b), equal_var=False)),
    ]:
        assert [ours.low, ours.high] == pytest.approx(np.exp(theirs.confidence_interval()))
    difference = estimate(a) - estimate(b)
    expected = stats.ttest_rel(a, b).confidence_interval()
    assert (difference.low, difference.high) == pytest.approx(tuple(expected))


def test_a_relative_difference_of_pure_noise_covers_zero():
    def saving(random):
        before, after = (estimate(random.lognormal(0, 0.1, 3)) for _ in range(2))
        return (before - after) / before

    assert coverage(saving, 0) == pytest.approx(0.95, abs=0.02)


def test_edge_cases_give_no_false_certainty():
    assert math.isnan(estimate([5]).low)
    assert not estimate([5]).differs_from(1)
    assert math.isnan(estimate([5, math.nan, 6]).value)
    with_zeros = estimate([0, 0, 3])
    assert (with_zeros.low, with_zeros.value) == (0, 1)
    assert with_zeros.high > 3
    assert math.isnan((estimate([1, 2]) / estimate([0, 1])).value)


def test_prose_follows_the_interval():
    base = estimate([100, 101, 99])
    assert rl.change(estimate([200, 202, 198]) / base) == "rises 2.00×"
    assert rl.change(estimate([50, 52, 49]) / base).startswith("falls to 0.5")
    assert rl.change(estimate([90, 130, 99]) / base).startswith("shows no clear change")
