"""The runner's key distributions, as its timed loop really draws them, against their theory."""

import numpy as np
import pytest
from helpers import once, value
from scipy import stats

import rockslab as rl

DRAWS = 60_000


def drawn(keys, size=100, draws=DRAWS, threads=1, seed=1):
    group = rl.Put(keys=keys, count=draws, trace=draws, threads=threads)
    trace = once(rl.Null(), rl.Dataset(keys=size), seed=seed, g=group)[0].rows("trace")
    assert len(trace) == draws
    return trace["key_index"].to_numpy(dtype=int)


def fit(indexes, weights):
    """The p-value of a chi-squared test. Rare keys are pooled, as the test requires."""
    expected = np.asarray(weights) / np.sum(weights) * len(indexes)
    observed = np.bincount(indexes, minlength=len(expected))
    assert len(observed) == len(expected)
    pool = np.where(expected >= 10, np.arange(len(expected)), np.argmax(expected < 10))
    pooled = [np.bincount(pool, weights=counts) for counts in (observed, expected)]
    return stats.chisquare(*(counts[pooled[1] > 0] for counts in pooled)).pvalue


def zipf(size, skew):
    return np.arange(1, size + 1) ** -float(skew)


def test_uniform_covers_its_count_evenly():
    assert fit(drawn(rl.Uniform(count=37)), np.ones(37)) > 0.001


@pytest.mark.parametrize("skew", [0.2, 0.99, 1, 1.5, 3])
def test_zipfian_fits_its_skew_and_no_other(skew):
    indexes = drawn(rl.Zipfian(skew=skew, scatter=False), size=1000)
    assert fit(indexes, zipf(1000, skew)) > 0.001
    assert fit(indexes, zipf(1000, skew + 0.1)) < 0.001


def test_scattering_moves_the_popular_keys_and_keeps_their_frequencies():
    plain, scattered = (np.bincount(drawn(rl.Zipfian(scatter=s))) for s in (False, True))
    assert sorted(plain) == sorted(scattered)
    assert np.argsort(-scattered)[:10].max() > 20


def test_latest_is_zipfian_from_the_last_key_back():
    assert fit(drawn(rl.Latest()), zipf(100, 0.99)[::-1]) > 0.001


def test_hotspot_gives_the_hot_keys_their_share():
    indexes = drawn(rl.Hotspot(hot_keys=0.29, hot_operations=0.9))
    assert fit(indexes, [0.9 / 29] * 29 + [0.1 / 71] * 71) > 0.001


def test_sequential_goes_in_order_and_round_again():
    assert list(drawn(rl.Sequential(), size=4, draws=6)) == [0, 1, 2, 3, 0, 1]


@pytest.mark.parametrize("size", [1, 2, 7, 1024, 4099])
@pytest.mark.parametrize("keys", [rl.Sequential(), rl.Unique()], ids=repr)
def test_threads_together_touch_each_key_once(keys, size):
    assert sorted(drawn(keys, size, draws=size, threads=3)) == list(range(size))


@pytest.mark.parametrize("keys", [rl.Sequential(), rl.Unique()], ids=repr)
def test_a_sequence_goes_on_after_the_warm_up(keys):
    writer = rl.Put(keys=keys, count=1000, rate=20_000)
    runs = once(rl.RocksDB(), rl.Dataset(keys=3000, shape="empty"), g=writer, warmup=0.05)
    summary = runs[0].summary
    assert summary["census"]["bytes"] == summary["written_bytes"] > 1000 * 116


def test_unique_has_no_order():
    indexes = drawn(rl.Unique(), size=5000, draws=5000)
    assert abs(stats.pearsonr(indexes[:-1], indexes[1:]).statistic) < 0.05
    assert abs(stats.pearsonr(indexes, np.arange(5000)).statistic) < 0.05


def test_append_continues_after_the_dataset():
    assert sorted(drawn(rl.Append(), draws=500, threads=3)) == list(range(100, 600))


def test_a_mix_follows_its_weights_and_misses_their_share():
    mix = rl.Mix(
        a=rl.Get(weight=7, misses=0.25), b=rl.Put(weight=3), c=rl.Put(weight=0), count=DRAWS
    )
    runs = once(rl.RocksDB(), clients=mix)
    reads, writes, never = (int(value(runs, f"clients.{name}.operations")) for name in "abc")
    assert (reads + writes, never) == (DRAWS, 0)
    assert stats.binomtest(reads, DRAWS, 0.7).pvalue > 0.001
    assert stats.binomtest(int(value(runs, "clients.a.misses")), reads, 0.25).pvalue > 0.001


def test_arms_share_keys_but_threads_groups_and_blocks_do_not():
    group = rl.Get(threads=2, count=40, trace=20)
    runs = rl.sweep(
        rl.Null(),
        rl.Dataset(keys=10**9, shape="empty"),
        rl.Workload(a=group, b=group),
        vary={"engine": {"null": rl.Null(), "rocksdb": rl.RocksDB()}},
        repeats=2,
    )
    keys = {
        engine: [key for trial in part for key in trial.rows("trace")["key_index"]]
        for (engine,), part in runs.split("engine").items()
    }
    assert sorted(keys["null"]) == sorted(keys["rocksdb"])
    assert len(set(keys["null"])) == 160


def test_the_timed_part_does_not_replay_an_untimed_load():
    empty = rl.Dataset(keys=20_000, shape="empty")
    runs = once(rl.RocksDB(), empty, before=rl.Put(count=20_000), r=rl.Get(count=20_000))
    assert value(runs, "hit_share") == pytest.approx(1 - np.exp(-1), abs=0.02)
