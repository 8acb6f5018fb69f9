"""What every engine must do alike. A new engine joins ENGINES."""

import json
import subprocess
import sys

import pytest
from helpers import ROOT, SMALL, once, value

import rockslab as rl
from rockslab.measure.runner import native_file

SMALL_ROCKSDB = rl.RocksDB(write_buffer_size="256KiB")
SMALL_BADGER = rl.Badger(mem_table_size="1MiB", value_threshold="64KiB", value_log_file_size="1MiB")
ENGINES = {
    "rocksdb": SMALL_ROCKSDB,
    "blobdb": SMALL_ROCKSDB.replace(enable_blob_files=True, min_blob_size=20),
    "write_prepared": SMALL_ROCKSDB.replace(transactions="write_prepared"),
    "badger": SMALL_BADGER,
    "badger, separated": SMALL_BADGER.replace(value_threshold=20, gc_ratio=0.3, prefetch_size=10),
}
every_engine = pytest.mark.parametrize("engine", ENGINES.values(), ids=ENGINES)


def test_no_engine_is_left_out():
    built = {file.stem.split("_")[1] for file in native_file("").glob("librockslab_*.so")}
    assert built == {engine.kind for engine in ENGINES.values()} | {"null"}


@every_engine
def test_it_behaves_like_a_dictionary(engine, tmp_path):
    arguments = [engine.kind, json.dumps(engine.options()), tmp_path, "1"]
    done = subprocess.run(
        [sys.executable, ROOT / "tests/conformance.py", *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 50


def test_one_seed_gives_all_the_same_hits_misses_and_contents():
    mix = rl.Mix(
        get=rl.Get(misses=0.1),
        many=rl.MultiGet(size=4),
        scan=rl.Scan(length=5),
        change=rl.ReadModifyWrite(),
        batch=rl.Batch(size=3),
        delete=rl.Delete(),
        count=6000,
    )
    dataset = SMALL.replace(shape="grown", writes=10_000)
    workload = rl.Workload(g=mix, digest=True)
    runs = rl.sweep(rl.RocksDB(), dataset, workload, vary={"engine": ENGINES}, repeats=1)
    counted = ["operations", "keys", "hits", "misses", "verified", "read_bytes", "written_bytes"]
    first, *others = (
        ([[m.counts[name] for name in counted] for m in trial.operations], trial.summary["census"])
        for trial in runs
    )
    assert others == [first] * len(others)
    assert min(runs.total(f"g.get.{name}") for name in ("hits", "misses", "verified")) > 0


@every_engine
def test_hits_and_misses_are_timed_apart(engine):
    runs = once(engine, g=rl.Get(misses=0.3, count=2000))
    hits, misses = runs.histogram("hit"), runs.histogram("miss")
    assert (hits.count, misses.count) == (value(runs, "hits"), value(runs, "misses"))
    assert list(rl.Histogram.merge([hits, misses]).counts) == list(runs.histogram().counts)


@every_engine
def test_it_keeps_acknowledged_writes_through_a_crash(engine):
    writers = rl.Put(keys=rl.Append(), threads=2, rate=20_000)
    runs = once(engine, host=rl.Host(data="ram"), g=writers, seconds=0.05, crash_within=0.1)
    assert value(runs, "acknowledged") > 0 == value(runs, "lost")


@every_engine
def test_it_keeps_the_three_guarantees(engine):
    runs = once(engine, w=rl.VersionedBatch(threads=2), r=rl.SnapshotCheck(count=2000), drain=False)
    broken = [
        runs.total(name) for name in ("torn_batches", "changed_snapshots", "unseen_own_writes")
    ]
    assert broken == [0, 0, 0]
