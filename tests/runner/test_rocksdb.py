"""RocksDB's options, counters and events."""

import pytest
from helpers import SMALL, once, value

import rockslab as rl
from rockslab.measure.engines import engine_facts


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"write_bufer_size": 1}, "Did you mean 'write_buffer_size'"),
        ({"blok_size": 1}, "Did you mean 'block_size'"),
        ({"bloom_bit": 1}, "Did you mean 'bloom_bits'"),
        ({"hard_rate_limit": 2}, "hard_rate_limit.*ignores it"),
        ({"disable_data_sync": False}, "disable_data_sync.*ignores it"),
        ({"source_compaction_factor": 1}, "ignores it"),
        ({"hash_index_allow_collision": True}, "ignores it"),
        ({"block_based_table_factory": {"hash_index_allow_collision": True}}, "ignores it"),
        ({"block_based_table_factory": "block_size=4096;skip_table_builder_flush=1"}, "ignores it"),
        ({"num_levels": "many"}, "num_levels=many: not a valid value"),
        ({"max_write_buffer_number": 2.5}, "would read that as 2"),
        ({"block_size": "12x"}, "would read that as 12"),
        ({"write_buffer_size": -1}, "would read that as"),
        ({"memtable_factory": "no_such"}, "memtable_factory"),
        ({"sync": "yes"}, "expected True or False"),
        ({"bloom_bits": -1}, "0 or more"),
        ({"sync": True, "disable_wal": True}, "no WAL to sync"),
        ({"wal_dir": "/somewhere"}, "rockslab places the files"),
        ({"unordered_write": True, "enable_pipelined_write": True}, "unordered_write.*pipelined"),
        ({"build": "missing"}, "Unknown rocksdb build 'missing'"),
    ],
)
def test_a_bad_option_is_refused_before_anything_runs(options, message, results, scratch):
    with pytest.raises(rl.SpecError, match=message):
        once(rl.RocksDB(**options), g=rl.Get(count=1))
    assert not results.exists()
    assert not scratch.exists()


def test_options_in_effect_are_recorded_beside_those_asked_for():
    engine = rl.RocksDB(
        write_buffer_size="1KiB",
        block_size="8K",
        bloom_bits=9.5,
        compression_per_level=["none", "zstd"],
        compression_opts={"level": 3},
        max_background_jobs=3.0,
    )
    options = once(engine, g=rl.Get(count=1))[0].options()
    assert tuple(options.loc["write_buffer_size"]) == (1024, "65536")  # raised to its minimum
    in_effect = options["in_effect"]
    assert in_effect["block_size"] == "8192"
    assert in_effect["filter_policy"].startswith("bloomfilter:9.5")
    assert in_effect["compression_per_level"] == "kNoCompression:kZSTD"
    assert "level=3;" in in_effect["compression_opts"]
    assert in_effect["max_background_jobs"] == "3"


def test_a_cache_size_does_not_change_the_kind_of_cache():
    engines = [rl.RocksDB(), rl.RocksDB(block_cache="1MiB"), rl.RocksDB(block_cache_type="lru")]
    usual, sized, lru = (once(e, g=rl.Get(count=1))[0].summary["options"] for e in engines)
    assert sized["block_cache"] == str(2**20)
    assert sized["block_cache_type"] == usual["block_cache_type"] != lru["block_cache_type"]


def test_the_build_describes_itself():
    facts = engine_facts(rl.RocksDB())
    assert facts.version.startswith("11.8")
    assert {"Fast CRC32", "kZSTD"} <= facts.features.keys()


def test_statistics_and_perf_context_cover_only_the_timed_part():
    engine = rl.RocksDB(statistics=True, perf_context="count", bloom_bits=20)
    runs = once(engine, r=rl.Get(count=1000, misses=1, threads=2), before=rl.Get(count=77))
    assert value(runs, "rocksdb.number.keys.read") == 1000
    assert value(runs, "r.perf.bloom_sst_miss_count") == value(runs, "rocksdb.bloom.filter.useful")
    assert value(runs, "r.perf.bloom_sst_miss_count") > 990
    with pytest.raises(rl.SpecError, match=r"Did you mean 'rocksdb.number.keys.read'"):
        runs.estimate("rocksdb.number.key.read")
    with pytest.raises(rl.SpecError, match="statistics=True"):
        once(rl.RocksDB(), r=rl.Get(count=1)).estimate("rocksdb.number.keys.read")


def test_stalls_have_their_cause_and_lie_on_the_latency_clock():
    engine = rl.RocksDB(
        write_buffer_size="256KiB",
        max_write_buffer_number=64,
        level0_file_num_compaction_trigger=1,
        level0_slowdown_writes_trigger=1,
        level0_stop_writes_trigger=1,
        rate_limiter_bytes_per_sec="10MiB",
    )
    runs = once(engine, SMALL, g=rl.Put(count=20_000, trace=20_000))
    trial = runs[0]
    assert value(runs, "flushes") >= 2
    assert value(runs, "compactions") >= 1
    assert value(runs, "stall_l0_files_s") == value(runs, "stall_s") > 0

    trace = trial.rows("trace")
    slowest = trace.loc[trace["service_ns"].idxmax()]
    middle_s = slowest["time_s"] + slowest["service_ns"] / 2e9
    stalls = trial.spans.query("event == 'stall' and state == 'stopped'")
    assert ((stalls["start_s"] < middle_s) & (middle_s < stalls["end_s"])).any()
    assert trial.rows("gauges")["l0_files"].max() >= 1
