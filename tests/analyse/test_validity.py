"""Each check fires on a real run that is built to trip it, and none on a sound one."""

import copy
import subprocess
import sys

import pytest
from helpers import ROOT, SMALL, once

import rockslab as rl
from rockslab.analyse.validity import CHECKS
from rockslab.measure import page_cache
from rockslab.measure.machine import cores
from rockslab.store.record import Record

# These depend on what else the machine does, so a sound run cannot promise to be free of them.
WEATHER = {"CPU steal", "other load"}


def fired(runs):
    return set(runs.checks().names)


@pytest.fixture(scope="module")
def sound():
    workload = rl.Workload(clients=rl.Mix(r=rl.Get(weight=999, misses=0.2), w=rl.Put()), seconds=1)
    return rl.sweep(rl.RocksDB(), SMALL, workload, repeats=3)


def with_usage(runs, **usage):
    summary = copy.deepcopy(runs[0].summary)
    summary["usage"] |= usage
    return rl.Runs.of([Record(runs[0].record.path, summary)])


def test_a_sound_run_trips_nothing(sound):
    assert fired(sound) <= WEATHER


def test_a_sound_paced_run_and_a_sound_cold_run_trip_nothing():
    assert fired(once(rl.RocksDB(), g=rl.Put(rate=1000), seconds=0.5)) <= WEATHER
    data = rl.Dataset(keys=64_000, value_size=4000, compression_ratio=1)
    cold = once(rl.RocksDB(block_cache="1MiB"), data, rl.Host(memory="64MiB"), g=rl.Get(count=1000))
    assert "cold data fits in cache" not in fired(cold)


def test_reads_after_a_random_fill_miss():
    runs = once(rl.RocksDB(), SMALL.replace(shape="grown", writes=10_000), g=rl.Get(count=5000))
    assert "unexpected misses" in fired(runs)


def test_misses_after_deletes_are_meant():
    for delete in [rl.Delete(count=5000), rl.Mix(d=rl.Delete(), count=5000)]:
        assert "unexpected misses" not in fired(
            once(rl.RocksDB(), before=delete, g=rl.Get(count=500))
        )


def test_refused_writes_are_errors():
    engine = rl.RocksDB(
        no_slowdown=True, write_buffer_size="64KiB", rate_limiter_bytes_per_sec=10**6
    )
    runs = once(engine, g=rl.Put(count=20_000), drain=False)
    assert "errors" in fired(runs)
    assert runs.histogram().count == runs.total("operations")
    assert runs.frame()[["operations", "errors"]].sum(axis=None) == 20_000


def test_a_cold_range_that_fits():
    runs = once(rl.RocksDB(), host=rl.Host(page_cache="cold"), g=rl.Get(count=1000))
    assert "cold data fits in cache" in fired(runs)


def test_warm_data_that_does_not_fit(monkeypatch):
    monkeypatch.setattr(page_cache, "available_memory_bytes", lambda: 1000)
    assert "warm data does not fit" in fired(once(rl.RocksDB(), g=rl.Get(count=10)))


def test_a_run_that_changes_speed():
    runs = once(rl.Null(pause_s=0.3), g=rl.Get(), seconds=0.9, warmup=0)
    assert "no steady state" in fired(runs)


def test_a_load_that_outruns_compaction():
    engine = rl.RocksDB(write_buffer_size="512KiB", disable_auto_compactions=True)
    load = rl.Put(count=100_000, rate=200_000)
    assert "compaction debt" in fired(
        once(engine, SMALL.replace(keys=10**6, shape="empty"), g=load)
    )


def test_a_rate_beyond_the_engine():
    runs = once(rl.Null(delay_s=0.002), g=rl.Get(rate=1000), seconds=0.4)
    assert "rate not reached" in fired(runs)


def test_more_busy_threads_than_cores_but_not_idle_ones():
    threads = 4 * cores()
    busy = rl.sweep(
        rl.Null(), SMALL, rl.Workload(g=rl.Get(threads=threads), seconds=0.3), repeats=3
    )
    assert "more threads than cores" in fired(busy)
    idle = once(rl.Null(), g=rl.Get(threads=threads, rate=100), seconds=0.3)
    assert "more threads than cores" not in fired(idle)


def test_another_process_at_work():
    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(cores())]
    try:
        assert "other load" in fired(once(rl.Null(), g=rl.Get(rate=100), seconds=0.5))
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()


def test_steal_and_load_follow_the_kernels_counters(sound):
    # No test can make a hypervisor steal, so this one changes the counters of a real record.
    usage = sound[0].summary["usage"]
    calm = {"steal_s": 0, "machine_cpu_s": usage["user_s"] + usage["system_s"] + 0.02}
    assert not fired(with_usage(sound, **calm)) & WEATHER
    assert "CPU steal" in fired(with_usage(sound, steal_s=0.2 * cores()))


def test_a_trial_that_is_over_at_once():
    assert "too short" in fired(once(rl.Null(), g=rl.Get(count=10)))


def test_calls_that_take_much_of_the_trial():
    slow = rl.Null(delay_s=0.05)
    assert "too few calls" in fired(once(slow, g=rl.Get(), seconds=0.2))
    assert "too few calls" not in fired(once(slow, g=rl.Get(count=4)))


def test_arms_that_keep_writes_differently():
    def sweep(group):
        vary = {"engine.disable_wal": [False, True]}
        return rl.sweep(rl.RocksDB(), SMALL, rl.Workload(g=group), vary=vary, repeats=1)

    assert "unequal durability" in fired(sweep(rl.Put(count=10)))
    assert "unequal durability" not in fired(sweep(rl.Get(count=10)))


def test_the_method_page_explains_every_check():
    page = (ROOT / "docs/method.md").read_text()
    assert [check.name for check in CHECKS if f"| {check.name} |" not in page] == []
