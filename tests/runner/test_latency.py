import numpy as np
import pytest
from hdrh.histogram import HdrHistogram
from helpers import once, value

import rockslab as rl

PERCENTS = [10, 50, 90, 99, 99.9]


@pytest.fixture(scope="module")
def traced():
    return once(rl.RocksDB(), g=rl.Put(threads=2, count=60_000, trace=30_000), interval=0.01)


def test_percentiles_agree_with_the_exact_samples(traced):
    exact = traced[0].rows("trace")["service_ns"].to_numpy()
    histogram = traced.histogram()
    assert histogram.count == len(exact) == 60_000
    nearest_rank = np.sort(exact)[[round(percent * 600) - 1 for percent in PERCENTS]]
    assert histogram.percentiles(PERCENTS) == pytest.approx(nearest_rank, rel=0.001)
    assert histogram.mean_ns == pytest.approx(exact.mean(), rel=0.001)
    assert histogram.max_ns == pytest.approx(exact.max(), rel=0.001)


def test_percentiles_agree_with_the_hdrhistogram_package(traced):
    theirs = HdrHistogram.decode(traced[0].summary["operations"][0]["service"])
    expected = [theirs.get_value_at_percentile(percent) for percent in PERCENTS]
    assert traced.histogram().percentiles(PERCENTS) == pytest.approx(expected, rel=0.001)


def test_intervals_add_up_to_the_whole_and_hold_what_ended_in_them(traced):
    intervals, trace = traced[0].rows("interval"), traced[0].rows("trace")
    merged = rl.Histogram.merge(map(rl.Histogram.decode, intervals["service"]))
    assert list(merged.counts) == list(traced.histogram().counts)
    ended = (trace["time_s"] * 1e9 + trace["service_ns"]).round() // 10**7
    assert list(ended.value_counts().sort_index()) == list(intervals["operations"])


@pytest.mark.parametrize("spin", [True, False])
def test_a_pause_delays_every_operation_that_was_due_during_it(spin):
    paused = rl.Null(pause_s=0.1, pause_after=200)
    runs = once(paused, g=rl.Get(rate=1000, count=600, spin=spin, trace=600))
    service, response = runs.histogram("service"), runs.histogram("response")
    assert service.count_above(90e6) == 1

    # The pause is 100 ms as the kernel delivers it. One operation is due each millisecond, so
    # about 100 - n of them wait for more than n ms.
    paused_call = runs[0].rows("trace").iloc[200]
    behind_ms = paused_call["time_s"] * 1e3 + paused_call["service_ns"] / 1e6 - 200
    assert behind_ms >= 100
    for waited_ms in (30, 50, 90):
        assert response.count_above(waited_ms * 1e6) == pytest.approx(behind_ms - waited_ms, abs=2)
    # Being held up by the engine is not the generator's lateness.
    assert runs.histogram("lateness").count_above(30e6) == 0
    assert value(runs, "max_ns") == response.max_ns


def test_a_closed_loop_sees_the_pause_once_and_has_no_response_time():
    runs = once(rl.Null(pause_s=0.1, pause_after=200), g=rl.Get(count=600))
    assert runs.histogram().count_above(50e6) == 1
    assert runs.histogram("response").count == 0


def test_no_operation_starts_before_it_is_due():
    trace = once(rl.Null(), g=rl.Get(rate=2000, threads=3, count=300, trace=100))[0].rows("trace")
    slot = trace.groupby("thread").cumcount() * 3 + trace["thread"]
    assert (trace["time_s"] >= slot / 2000 - 1e-9).all()


def test_a_burst_falls_due_together():
    runs = once(rl.Null(), g=rl.Get(rate=1000, burst=100, count=300, trace=300))
    starts = runs[0].rows("trace")["time_s"].to_numpy().reshape(3, 100)
    assert (starts >= [[0], [0.1], [0.2]]).all()
    assert (starts[:, -1] - starts[:, 0]).min() < 0.099  # evenly paced, they could not be


def test_the_clock_agrees_with_the_kernels():
    # The engine spins by the kernel's clock, so the shortest call takes just over the delay.
    trace = once(rl.Null(delay_s=0.001), g=rl.Get(count=200, trace=200))[0].rows("trace")
    assert trace["service_ns"].min() == pytest.approx(1e6, rel=0.002)


def test_the_warm_up_is_not_counted():
    runs = once(rl.Null(pause_s=0.1), g=rl.Get(count=1000), warmup=0.2)
    assert value(runs, "operations") == 1000
    assert runs.histogram().count_above(90e6) == 0


def test_a_call_that_outlasts_the_warm_up_takes_none_of_the_timed_part():
    runs = once(rl.Null(pause_s=0.5), g=rl.Get(threads=2, trace=1), seconds=0.1, warmup=0.05)
    assert len(runs[0].rows("trace")) == 2
    assert value(runs, "operations") > 0
    assert runs.histogram().count_above(400e6) == 0


def test_a_counted_group_stops_the_others_even_in_their_sleep():
    runs = once(rl.Null(), main=rl.Get(count=100, rate=1000), slow=rl.Put(rate=0.001))
    assert (value(runs, "main.operations"), value(runs, "slow.operations")) == (100, 1)


def test_a_paced_group_spins_only_on_a_spare_core():
    runs = once(rl.Null(), g=rl.Get(rate=1000, count=1))
    cores = runs[0].summary["machine"]["cores"]
    assert runs[0].summary["groups"]["g"]["spin"] == (cores > 1)
    crowded = once(rl.Null(), g=rl.Get(rate=1000, count=cores, threads=cores))
    assert not crowded[0].summary["groups"]["g"]["spin"]
