"""Ordered writes, transaction modes and the guarantee checker."""

import numpy as np
import pytest
from helpers import SMALL, once, value

import rockslab as rl

EMPTY = SMALL.replace(shape="empty")
RELAXED = rl.RocksDB(unordered_write=True)
PREPARED = RELAXED.replace(
    two_write_queues=True, transactions="write_prepared", skip_concurrency_control=True
)
LOCKING = rl.RocksDB(transactions="write_committed")
VIOLATIONS = ["readers.torn_batches", "readers.changed_snapshots", "writers.unseen_own_writes"]


def violations(engine):
    writers, readers = (
        rl.VersionedBatch(threads=4, size=128),
        rl.SnapshotCheck(threads=2, count=3000),
    )
    runs = once(engine, writers=writers, readers=readers, drain=False)
    assert runs.total("readers.operations") == 3000
    assert runs.total("writers.operations") > 0
    return [runs.total(name) for name in VIOLATIONS]


def test_relaxed_mode_tears_batches_and_changes_snapshots_but_shows_own_writes():
    torn, changed, unseen = violations(RELAXED)
    assert torn > 0
    assert changed > 0
    assert unseen == 0


@pytest.mark.parametrize(
    "engine", [rl.RocksDB(), PREPARED, LOCKING], ids=["vanilla", "prepared", "locking"]
)
def test_the_other_modes_keep_all_three_guarantees(engine):
    assert violations(engine) == [0, 0, 0]


def test_an_engine_that_forgets_is_caught_missing_its_own_writes():
    assert value(once(rl.Null(), w=rl.VersionedBatch(count=50)), "unseen_own_writes") == 50


def test_every_mode_and_way_of_ordering_stores_the_same():
    def contents(engine, writers):
        writers = writers.replace(keys=rl.Unique(count=600), count=600, threads=3)
        return once(engine, EMPTY, g=writers, digest=True)[0].summary["census"]

    expected = contents(rl.RocksDB(), rl.Put())
    assert expected["keys"] == 600
    for engine in (RELAXED, PREPARED, LOCKING):
        assert contents(engine, rl.Put()) == expected
    for turns in ("token", "mutex"):
        assert contents(rl.RocksDB(), rl.SerialPut(turns=turns, release="wal")) == expected
        assert contents(rl.RocksDB(), rl.SerialPut(turns=turns, log=True)) == expected


def test_write_prepared_closes_in_the_middle_of_a_flush():
    slow_flush = PREPARED.replace(write_buffer_size="1MiB", rate_limiter_bytes_per_sec="2MiB")
    runs = once(slow_flush, EMPTY, g=rl.Put(count=10_000), drain=False)
    assert value(runs, "operations") == 10_000
    assert runs[0].spans.query("event == 'flush'")["end_s"].max() == runs[0].elapsed_s


def test_only_the_locking_mode_takes_locks():
    def lock_waits(engine):
        same_keys = rl.Batch(keys=rl.Uniform(count=2), size=2, threads=8, count=20_000)
        runs = once(engine.replace(perf_context="count"), g=same_keys)
        assert runs[0].summary["options"]["transactions"] == engine.transactions
        return value(runs, "perf.key_lock_wait_count")

    assert lock_waits(LOCKING) > 0 == lock_waits(PREPARED)


@pytest.mark.parametrize("turns", ["token", "mutex"])
def test_turns_let_one_thread_write_at_a_time(turns):
    # Each thread's first call sleeps. Side by side the sleeps would overlap.
    runs = once(rl.Null(pause_s=0.1), g=rl.SerialPut(turns=turns, threads=4, count=4))
    assert value(runs, "elapsed_s") >= 0.4


def test_a_token_goes_round_in_order_and_threads_may_stop_at_any_time():
    group = rl.SerialPut(turns="token", threads=5, trace=10**6)
    trace = once(rl.Null(), g=group, seconds=0.1, warmup=0.05)[0].rows("trace")
    assert np.ptp(trace["thread"].value_counts()) <= 2
    assert trace["thread"].nunique() == 5


def test_a_log_record_is_padded_to_whole_blocks_and_reaches_the_device():
    dataset = EMPTY.replace(key_size=20, value_size=5678)
    runs = once(rl.Null(), dataset, g=rl.SerialPut(log=True, count=1500))
    assert value(runs, "device_write_bytes") == pytest.approx(1500 * 8192, rel=0.3)  # no filling
    assert runs[0].summary["at_end"]["file_bytes"]["applog"] == 10 * 2**20


@pytest.mark.parametrize(
    ("engine", "message"),
    [
        (RELAXED.replace(allow_concurrent_memtable_write=False), "allow_concurrent_memtable_write"),
        (RELAXED.replace(max_successive_merges=2), "max_successive_merges"),
        (RELAXED.replace(transactions="write_committed"), "WRITE_COMMITTED.*unordered_write"),
        (RELAXED.replace(transactions="write_unprepared"), "WRITE_UNPREPARED.*unordered_write"),
        (PREPARED.replace(two_write_queues=False), "two_write_queues"),
        (rl.RocksDB(skip_concurrency_control=True), "needs the option transactions"),
        (rl.RocksDB(transactions="prepared"), "expected off, write_committed"),
    ],
)
def test_an_illegal_combination_is_refused_by_name_before_anything_runs(engine, message, scratch):
    with pytest.raises(rl.SpecError, match=message):
        once(engine, g=rl.Put(count=1))
    assert not scratch.exists()


@pytest.mark.parametrize(
    ("engine", "groups", "message"),
    [
        (rl.RocksDB(disable_wal=True), {"g": rl.SerialPut(release="wal")}, "callback from the WAL"),
        (rl.RocksDB(), {"g": rl.SnapshotCheck()}, "exactly one VersionedBatch"),
        (rl.Null(), {"r": rl.SnapshotCheck(), "w": rl.VersionedBatch()}, "needs snapshots"),
    ],
)
def test_a_workload_that_the_engine_cannot_run_is_refused(engine, groups, message):
    with pytest.raises(rl.SpecError, match=message):
        once(engine, seconds=1, **groups)


def test_little_endian_keys_are_written_out_of_order():
    def compacted_bytes(key_format):
        engine = rl.RocksDB(write_buffer_size="128KiB", statistics=True)
        in_order = rl.Put(keys=rl.Sequential(), count=10_000, rate=50_000)
        runs = once(engine, EMPTY.replace(key_format=key_format), g=in_order)
        assert runs[0].summary["census"]["keys"] == 10_000
        return value(runs, "rocksdb.compact.write.bytes")

    assert compacted_bytes("little_endian") > 0 == compacted_bytes("binary")
