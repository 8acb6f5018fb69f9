import math

import numpy as np
import pytest
from hdrh.histogram import HdrHistogram
from hypothesis import given
from hypothesis import strategies as st

import rockslab as rl

LATENCIES = st.lists(st.integers(0, 3_600_000_000_000), max_size=60)


def histogram(values, lowest=1, digits=3):
    theirs = HdrHistogram(lowest, 3_600_000_000_000, digits)
    for latency in values:
        theirs.record_value(int(latency))
    return rl.Histogram.decode(theirs.encode().decode())


@given(LATENCIES, st.sampled_from([1, 1000]), st.integers(1, 3))
def test_each_sample_decodes_into_a_bucket_around_it(values, lowest, digits):
    ours = histogram(values, lowest, digits)
    low, high = np.repeat(ours.low_ns, ours.counts), np.repeat(ours.high_ns, ours.counts)
    assert ((low <= sorted(values)) & (sorted(values) <= high)).all()
    assert (high - low <= np.maximum(low / 10**digits, lowest)).all()


@given(LATENCIES, LATENCIES)
def test_merging_equals_recording_together(some, others):
    merged, whole = (
        rl.Histogram.merge([histogram(some), histogram(others)]),
        histogram(some + others),
    )
    assert list(merged.high_ns) == list(whole.high_ns)
    assert list(merged.counts) == list(whole.counts)


def test_percentiles_of_a_heavy_tail_are_within_a_thousandth():
    samples = np.random.default_rng(3).lognormal(10, 3, 100_000).astype(int)
    percents = [1, 50, 90, 99, 99.9, 99.99]
    exact = np.sort(samples)[[round(percent * 1000) - 1 for percent in percents]]
    assert histogram(samples).percentiles(percents) == pytest.approx(exact, rel=0.001)


def test_a_percentile_needs_ten_samples_beyond_it():
    assert histogram(range(1, 1001)).percentile(99) == 990
    assert math.isnan(histogram(range(1, 1000)).percentile(99))
    assert math.isnan(histogram([]).percentile(50))
