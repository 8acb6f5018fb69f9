"""Each operation, on real RocksDB."""

import pytest
from helpers import SMALL, once, value

import rockslab as rl
from rockslab.common import settings
from rockslab.describe.setup import Setup
from rockslab.measure.datasets import DatasetCache
from rockslab.measure.placement import Placement
from rockslab.measure.request import trial_request
from rockslab.measure.runner import run_runner

EMPTY = SMALL.replace(shape="empty")


@pytest.mark.parametrize(
    ("operation", "keys", "hits"),
    [
        (rl.Get(), 640, 640),
        (rl.Get(misses=1), 640, 0),
        (rl.MultiGet(size=5), 3200, 3200),
        (rl.MultiGet(size=5, misses=1), 3200, 0),
        (rl.Scan(length=7, keys=rl.Uniform(count=9000)), 4480, 640),
        (rl.ReadModifyWrite(), 640, 640),
    ],
    ids=repr,
)
def test_reads_count_keys_and_hits_and_verify_a_sample(operation, keys, hits):
    runs = once(rl.RocksDB(), g=operation.replace(count=640))
    assert [value(runs, name) for name in ("operations", "keys", "hits")] == [640, keys, hits]
    assert value(runs, "verified") == hits / 64


def test_a_scan_stops_at_the_end_and_can_leave_values_unread():
    whole = rl.Scan(keys=rl.Sequential(), length=10**9, count=1)
    runs = once(rl.RocksDB(), full=whole, bare=whole.replace(keys_only=True))
    assert [m.counts["read_bytes"] for m in runs[0].operations] == [116 * 10_000, 16 * 10_000]


def test_every_way_of_writing_the_keys_gives_the_same_contents():
    ways = [
        rl.Put(keys=rl.Sequential(), count=10_000),
        rl.Batch(keys=rl.Unique(), size=50, count=200, threads=3),
        rl.ReadModifyWrite(keys=rl.Unique(), count=10_000, threads=2),
    ]
    contents = [once(rl.RocksDB(), EMPTY, g=way, digest=True)[0].summary["census"] for way in ways]
    assert contents[0]["keys"] == 10_000
    assert contents[0] == contents[1] == contents[2]
    fewer = once(rl.RocksDB(), EMPTY, g=ways[0].replace(count=9_999), digest=True)[0].summary[
        "census"
    ]
    assert fewer["digest"] != contents[0]["digest"]


def test_deleted_keys_are_gone():
    delete = rl.Delete(keys=rl.Unique(), count=2_500)
    runs = once(rl.RocksDB(), before=delete, g=rl.Get(keys=rl.Sequential(), count=10_000))
    assert value(runs, "misses") == 2_500
    assert runs[0].summary["census"]["keys"] == 7_500


def test_latest_follows_appended_keys_and_never_runs_ahead():
    runs = once(
        rl.RocksDB(),
        writers=rl.Batch(keys=rl.Append(), size=3, threads=3, count=3000),
        readers=rl.Get(keys=rl.Latest(skew=2), threads=2),
        warmup=0.05,
    )
    assert value(runs, "readers.hits") > 0
    assert value(runs, "readers.misses") == 0
    reads = once(
        rl.RocksDB(),
        before=rl.Put(keys=rl.Append(), count=500),
        g=rl.Get(keys=rl.Latest(), count=100, trace=100),
    )
    assert reads[0].rows("trace")["key_index"].max() == 10_499


def test_a_wrong_value_fails_the_trial(tmp_path):
    cache = DatasetCache(settings.scratch_folder())
    cache.build(rl.RocksDB(), SMALL)
    cache.clone(rl.RocksDB(), SMALL, tmp_path / "db")
    other_values = SMALL.replace(compression_ratio=0.9)
    setup = Setup(
        engine=rl.RocksDB(), dataset=other_values, workload=rl.Workload(g=rl.Get(count=1))
    )
    with pytest.raises(rl.TrialError, match="wrong value for key number"):
        run_runner(trial_request(setup, 1, Placement(tmp_path / "db")))


def test_amplification_is_recorded_before_and_after_the_drain():
    dataset = rl.Dataset(keys=20_000, value_size=1000, compression_ratio=1, shape="empty")
    runs = once(rl.RocksDB(), dataset, g=rl.Put(keys=rl.Sequential(), count=40_000))
    # Each key is written twice. First it is all in the WAL; then a table holds each key once.
    expected = {"write_amp": 1, "space_amp": 2, "drained_write_amp": 1.5, "drained_space_amp": 1}
    assert {name: value(runs, name) for name in expected} == pytest.approx(expected, rel=0.1)
    assert value(runs, "peak_rss_bytes") > 40e6
    assert value(runs, "cpu_s") > 0
