import pytest
from helpers import SMALL, once

import rockslab as rl

WRITERS = rl.Batch(keys=rl.Append(), size=3, threads=2)


def crashes(engine, host=None, seconds=0.02):
    workload = rl.Workload(g=WRITERS, seconds=seconds, crash_within=0.1)
    return rl.sweep(engine, SMALL, workload, host, repeats=3).frame("acknowledged", "lost")


@pytest.mark.parametrize("host", [rl.Host(), rl.Host(data="ram"), rl.Host(wal="ram")], ids=repr)
@pytest.mark.parametrize("sync", [False, True])
def test_no_acknowledged_write_is_lost_with_a_wal(sync, host):
    frame = crashes(rl.RocksDB(sync=sync, write_buffer_size="1MiB"), host)
    assert (frame["acknowledged"] >= frame["operations"] * 3).all()
    assert frame["acknowledged"].min() > 0
    assert list(frame["lost"]) == [0, 0, 0]


def test_without_a_wal_what_was_not_flushed_is_lost():
    unflushed = crashes(rl.RocksDB(disable_wal=True, write_buffer_size="1GiB"))
    assert list(unflushed["lost"]) == list(unflushed["acknowledged"])
    flushing = crashes(rl.RocksDB(disable_wal=True, write_buffer_size="64KiB"))
    assert 0 < flushing["lost"].sum() < flushing["acknowledged"].sum()


def test_a_wal_that_is_held_in_a_buffer_loses_writes_too():
    assert crashes(rl.RocksDB(manual_wal_flush=True))["lost"].sum() > 0


def test_a_write_that_was_turned_down_is_not_taken_for_lost():
    stalling = {"write_buffer_size": "64KiB", "rate_limiter_bytes_per_sec": 300_000}
    frame = crashes(rl.RocksDB(no_slowdown=True, **stalling), seconds=0.3)
    assert frame["errors"].sum() > 0 == frame["lost"].sum()


def test_the_moment_of_the_kill_is_seeded_and_differs_between_blocks():
    def moments():
        workload = rl.Workload(g=WRITERS.replace(count=2), crash_within=0.05)
        runs = rl.sweep(rl.RocksDB(), SMALL, workload, repeats=3, fresh=True)
        return [trial.summary["crash"]["after_s"] for trial in runs]

    first = moments()
    assert moments() == first
    assert len(set(first)) == 3
    assert max(first) < 0.05


def test_overwrites_are_refused_because_their_loss_cannot_be_seen():
    with pytest.raises(rl.SpecError, match=r"keys=Append\(\)"):
        once(rl.RocksDB(), g=rl.Put(), seconds=1, crash_within=1)
