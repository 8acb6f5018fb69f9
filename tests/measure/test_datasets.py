import hashlib
import os

import pytest
from helpers import SMALL, once, value

import rockslab as rl
from rockslab.measure.datasets import DatasetCache, dataset_key

SMALL_TREE = rl.RocksDB(
    compression="none",
    write_buffer_size="128KiB",
    target_file_size_base="128KiB",
    max_bytes_for_level_base="256KiB",
    max_bytes_for_level_multiplier=4,
)
DATA = rl.Dataset(keys=50_000)


def read_all(engine, dataset):
    return once(engine, dataset, g=rl.Get(keys=rl.Sequential(), count=dataset.keys))


def contents(folder):
    return {
        str(f): hashlib.sha256(f.read_bytes()).digest() for f in folder.rglob("*") if f.is_file()
    }


@pytest.mark.parametrize("shape", ["sorted", "layered", "grown"])
@pytest.mark.parametrize(
    "dataset",
    [
        rl.Dataset(keys=1, value_size=0),
        rl.Dataset(keys=1000, key_size=3, value_size=7),
        rl.Dataset(keys=20_011, key_format="binary", key_prefix="é=", key_size=12),
        rl.Dataset(keys=5, value_size="2MiB", key_prefix="user"),
    ],
    ids=repr,
)
def test_every_shape_holds_every_key_with_its_value(shape, dataset):
    runs = read_all(SMALL_TREE, dataset.replace(shape=shape))
    assert value(runs, "hits") == dataset.keys
    assert value(runs, "verified") > 0


def test_sorted_is_one_level_of_files_of_the_target_size():
    levels = read_all(SMALL_TREE, DATA)[0].levels()
    assert list(levels.index) == [6]
    assert levels.loc[6, "bytes"] / levels.loc[6, "files"] == pytest.approx(128 * 1024, rel=0.1)


@pytest.mark.parametrize(("dynamic", "expected"), [(True, [3, 4, 5, 6]), (False, [1, 2, 3, 4])])
def test_layered_fills_the_levels_and_leaves_no_compaction_due(dynamic, expected):
    engine = SMALL_TREE.replace(level_compaction_dynamic_level_bytes=dynamic)
    runs = read_all(engine, DATA.replace(shape="layered"))
    sizes = runs[0].levels()["bytes"]
    assert list(sizes.index) == expected
    assert sizes.iloc[2] / sizes.iloc[1] == pytest.approx(4, rel=0.1)
    assert runs[0].rows("event").empty
    assert value(runs, "debt_bytes") == 0


def test_grown_with_replacement_leaves_the_share_that_theory_gives():
    runs = read_all(SMALL_TREE, DATA.replace(shape="grown", writes=DATA.keys))
    assert value(runs, "hit_share") == pytest.approx(0.632, abs=0.01)
    assert len(runs[0].levels()) > 1


@pytest.mark.parametrize("ratio", [0.25, 0.5, 1])
def test_values_compress_as_asked(ratio):
    dataset = rl.Dataset(keys=2000, value_size=4000, compression_ratio=ratio)
    assert value(read_all(rl.RocksDB(), dataset), "space_amp") == pytest.approx(ratio, abs=0.08)


def test_an_engine_that_turns_writes_down_still_gets_a_whole_dataset():
    hasty = SMALL_TREE.replace(no_slowdown=True, rate_limiter_bytes_per_sec="20MiB")
    assert value(read_all(hasty, SMALL.replace(shape="grown")), "misses") == 0


def test_compression_by_level_counts_from_the_first_level_in_use():
    engine = rl.RocksDB(compression_per_level=["none", "none", "zstd"])
    assert value(read_all(engine, DATA), "space_amp") > 0.9
    assert value(read_all(engine.replace(max_bytes_for_level_base="1MiB"), DATA), "space_amp") < 0.7


def test_blob_files_are_really_written():
    engine = rl.RocksDB(enable_blob_files=True, min_blob_size=10)
    assert read_all(engine, SMALL)[0].summary["at_end"]["file_bytes"]["blob"] > 100 * SMALL.keys
    with pytest.raises(rl.SpecError, match="shape='grown'"):
        read_all(engine, SMALL.replace(shape="layered"))


def test_only_options_that_shape_the_files_make_another_dataset():
    key = dataset_key(rl.RocksDB(), SMALL)
    assert key == dataset_key(rl.RocksDB(block_cache=0, sync=True, write_buffer_size=2**20), SMALL)
    assert key != dataset_key(rl.RocksDB(bloom_bits=10), SMALL)
    assert key != dataset_key(rl.RocksDB(compression="zstd"), SMALL)
    assert key != dataset_key(rl.RocksDB(), SMALL.replace(value_size=99))


def test_a_trial_that_rewrites_everything_leaves_the_cached_dataset_as_it_was(scratch):
    read_all(SMALL_TREE, DATA)
    before = contents(scratch / "datasets")
    once(SMALL_TREE, DATA, g=rl.Delete(keys=rl.Unique(), count=DATA.keys))
    assert contents(scratch / "datasets") == before
    assert not list(scratch.glob("work/*"))


def test_a_clone_shares_tables_and_copies_the_rest(scratch, tmp_path):
    cache = DatasetCache(scratch)
    cache.build(rl.RocksDB(), SMALL)
    cache.clone(rl.RocksDB(), SMALL, tmp_path / "clone")
    links = {(f.suffix == ".sst", f.stat().st_nlink) for f in (tmp_path / "clone").iterdir()}
    assert links == {(True, 2), (False, 1)}


@pytest.mark.parametrize("damage", [lambda whole: whole[:9], lambda whole: bytes(len(whole))])
def test_a_damaged_dataset_is_built_again(scratch, damage):
    read_all(rl.RocksDB(), SMALL)
    file = next(scratch.rglob("*.sst"))
    file.write_bytes(damage(file.read_bytes()))
    assert value(once(rl.RocksDB(), g=rl.Get(count=50)), "hits") == 50


def test_damage_that_leaves_no_trace_fails_one_trial_and_no_more(scratch):
    read_all(rl.RocksDB(), SMALL)
    file = next(scratch.rglob("*.sst"))
    before = file.stat()
    file.write_bytes(bytes(999) + file.read_bytes()[999:])
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    reads = rl.Get(keys=rl.Sequential(), count=SMALL.keys)
    with pytest.raises(rl.TrialError, match="builds that again"):
        once(rl.RocksDB(), seed=2, g=reads)
    assert value(once(rl.RocksDB(), seed=2, g=reads), "hits") == SMALL.keys


def test_the_least_recently_used_dataset_makes_way(scratch, monkeypatch):
    monkeypatch.setenv("ROCKSLAB_CACHE_LIMIT", "2.5MiB")
    first, second, third = (rl.Dataset(keys=1000 + n, value_size=2000) for n in range(3))
    for seed, dataset in enumerate([first, second, first, third]):
        once(rl.RocksDB(), dataset, seed=seed, g=rl.Get(count=1))
    expected = {dataset_key(rl.RocksDB(), dataset) for dataset in (first, third)}
    assert DatasetCache(scratch).sizes().keys() == expected
