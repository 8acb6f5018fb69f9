import hashlib
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from helpers import SMALL, descendants, once, value, wait_for

import rockslab as rl
from rockslab.measure.datasets import DatasetCache
from rockslab.measure.memory_cap import DIRECT_IO, cap_method

SEPARATED = rl.Badger(
    value_threshold=20,
    mem_table_size="128KiB",
    base_level_size="256KiB",
    num_level_zero_tables=1,
    value_log_file_size="1MiB",
)
VALUES = rl.Dataset(keys=4000, value_size=1000, compression_ratio=1)
OVERWRITE = rl.Batch(keys=rl.Unique(), size=20, count=600)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"value_treshold": 20}, "Did you mean 'value_threshold'"),
        ({"ValueThreshold": 20}, "Did you mean 'value_threshold'"),
        ({"num_compactors": 2.5}, "num_compactors=2.5: expected a value of type int"),
        ({"sync_writes": "yes"}, "type bool"),
        ({"compression": "lz4"}, "none, snappy, zstd"),
        ({"value_dir": "/somewhere"}, "rockslab sets that itself"),
        ({"num_compactors": 1}, "Cannot have 1 compactor"),
        ({"num_level_zero_tables": 20}, r"needs num_level_zero_tables_stall \(15\) above"),
        ({"block_cache_size": 0}, "BlockCacheSize should be set"),
        ({"gc_interval_s": 1}, "needs a gc_ratio"),
        ({"read_only": True}, "a workload that only reads"),
    ],
)
def test_a_bad_option_is_refused_before_anything_runs(options, message, scratch):
    with pytest.raises(rl.SpecError, match=message):
        once(rl.Badger(**options), g=rl.Put(count=1))
    assert not scratch.exists()


def test_what_badger_cannot_do_is_refused():
    with pytest.raises(rl.SpecError, match="keeps its WAL with its data"):
        once(rl.Badger(), host=rl.Host(wal="ram"), g=rl.Put(count=1))
    with pytest.raises(rl.SpecError, match="shape='grown'"):
        once(rl.Badger(), SMALL.replace(shape="layered"), g=rl.Get(count=1))
    with pytest.raises(rl.TrialError, match="raise mem_table_size"):
        once(SEPARATED, g=rl.Batch(size=5000, count=1))


def test_options_in_effect_are_recorded():
    engine = rl.Badger(mem_table_size="16MiB", compression="zstd", zstd_compression_level=3)
    options = once(engine, g=rl.Get(count=1))[0].summary["options"]
    assert (options["mem_table_size"], options["compression"]) == (str(2**24), "zstd")
    assert (options["zstd_compression_level"], options["value_threshold"]) == ("3", str(2**20))


def test_values_leave_the_tree_only_if_told_to_and_are_really_read():
    reads = rl.Get(count=100)
    together, apart = (once(engine, VALUES, g=reads) for engine in (rl.Badger(), SEPARATED))
    assert value(together, "lsm_bytes") > 4e6 > 100 * value(together, "value_log_bytes")
    assert value(apart, "value_log_bytes") > 4e6 > 10 * value(apart, "lsm_bytes")
    assert value(apart, "badger.read_num_vlog") == 100
    for keys_only, expected in [(True, 0), (False, 50)]:
        scan = rl.Scan(keys=rl.Sequential(), length=50, keys_only=keys_only, count=1)
        assert value(once(SEPARATED, VALUES, g=scan), "badger.read_num_vlog") == expected


def test_gc_frees_the_log_only_on_request_and_never_harms_the_cached_dataset(scratch):
    def cached():
        files = scratch.glob("datasets/*/db/*")
        return {file: hashlib.sha256(file.read_bytes()).digest() for file in files}

    kept = once(SEPARATED, VALUES, g=OVERWRITE, digest=True)
    collecting = SEPARATED.replace(gc_ratio=0.5)
    DatasetCache(scratch).build(collecting, VALUES)
    before = cached()
    collected = once(collecting, VALUES, g=OVERWRITE, digest=True)

    assert value(kept, "drained_value_log_bytes") > 16e6
    assert value(collected, "drained_value_log_bytes") < 8e6
    assert collected[0].summary["census"] == kept[0].summary["census"]
    assert cached() == before


def test_only_a_read_only_clone_shares_files(scratch, tmp_path):
    cache = DatasetCache(scratch)
    cache.build(SEPARATED, VALUES)
    for name, shared in {"writable": set(), "read-only": {".sst", ".vlog"}}.items():
        cache.clone(SEPARATED.replace(read_only=bool(shared)), VALUES, tmp_path / name)
        assert {f.suffix for f in (tmp_path / name).iterdir() if f.stat().st_nlink > 1} == shared


def test_flushes_compactions_stalls_and_gc_reach_the_timeline():
    engine = SEPARATED.replace(num_level_zero_tables_stall=2, gc_ratio=0.1, gc_interval_s=0.05)
    runs = once(engine, VALUES.replace(shape="empty"), g=OVERWRITE.replace(count=1200), drain=False)
    assert set(runs[0].spans["event"]) == {"flush", "compaction", "stall", "gc"}
    assert value(runs, "stall_l0_files_s") > 0
    assert "value-log GC" in [t.get_text() for t in rl.plot.timeline(runs)[3].get_yticklabels()]


@pytest.mark.skipif(cap_method() == DIRECT_IO, reason="no memory cgroup can be made")
def test_cold_reads_come_from_the_device_and_advice_stops_the_read_ahead():
    dataset = rl.Dataset(keys=200_000, value_size=1000, compression_ratio=1)
    engine = rl.Badger(value_threshold=20, block_cache_size="1MiB", read_only=True)
    engine = engine.replace(value_log_file_size="16MiB", advise_random=True)
    runs = once(
        engine, dataset, rl.Host(memory="96MiB"), g=rl.Get(count=2000), before=rl.Get(count=2000)
    )
    assert 2000 < value(runs, "device_read_per_key_bytes") < 8192
    assert "cold data fits in cache" not in runs.checks().names


@pytest.mark.parametrize("engine", ["RocksDB", "Badger"])
def test_the_go_runtime_loads_only_in_badgers_trials(engine):
    specs = "rl.Dataset(keys=9, shape='empty'), rl.Workload(g=rl.Get(rate=10), seconds=60)"
    script = f"import rockslab as rl; rl.sweep(rl.{engine}(), {specs})"

    def mapped_in_trial():
        for child in descendants(process.pid):
            try:
                if any(file.path.endswith((".log", ".vlog")) for file in child.open_files()):
                    return Path(f"/proc/{child.pid}/maps").read_text()
            except (psutil.Error, OSError):  # it ended as we looked
                continue
        return None

    with subprocess.Popen([sys.executable, "-c", script]) as process:
        try:
            maps = wait_for(mapped_in_trial)
            assert ("librockslab_badger" in maps) == (engine == "Badger")
            assert "librockslab" not in Path(f"/proc/{process.pid}/maps").read_text()
        finally:
            process.kill()


def test_the_device_baseline_is_stored_with_fios_report_and_reused(results):
    first = rl.device_reads(2, seconds=0.05, repeats=2)
    reports = sorted(results.rglob("fio-*.json"))
    assert len(reports) == len(first.samples) == 2
    assert first.value > 0
    assert '"fio version"' in reports[0].read_text()
    assert '"/' not in reports[0].read_text()
    assert rl.device_reads(2, seconds=0.05, repeats=2).value == first.value

    reports[0].write_text(reports[0].read_text().replace('"iops": ', '"iops": 9', 1))
    with pytest.raises(rl.StoreError, match="has changed"):
        rl.device_reads(2, seconds=0.05, repeats=2)
