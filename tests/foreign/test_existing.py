"""A user's own database, and a user's own OPTIONS file."""

import subprocess
import time

import pytest
from helpers import BIN, measuring_runner, once, rockslab, value, wait_for

import rockslab as rl
from rockslab import rocksdb

KEYS = [b"user/%d" % (number * 7) for number in range(3000)]


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture
def mine(tmp_path):
    """With a second column family, and with its last writes only in a WAL that lies elsewhere."""
    options = rocksdb.Options(create_if_missing=True, wal_dir=tmp_path / "wal", bloom_bits=7)
    with rocksdb.DB(tmp_path / "my db", options) as db:
        orders = db.create_column_family(b"orders", rocksdb.ColumnFamilyOptions(block_size=999))
        db.put_many(KEYS[:2000], [b"v" * 50] * 2000)
        db.flush()
        db.put_many(KEYS[2000:], [b"v" * 50] * 1000)
        db.put((orders, b"only"), b"order")
    return db.path


def test_trials_read_its_own_keys_and_write_to_a_clone(mine):
    before, dataset = contents(mine), rl.existing(mine, sample=500)
    assert (dataset.keys, dataset.entries, dataset.value_size) == (500, 3000, 50)
    compact = [rl.Put(count=5000), rl.Command(action="compact")]
    groups = {"hits": rl.Get(count=900), "absent": rl.Get(count=900, misses=1)}
    runs = once(rl.read_options_file(mine).engine, dataset, before=compact, digest=True, **groups)
    assert (value(runs, "hits.hits"), value(runs, "absent.hits")) == (900, 0)
    assert runs[0].summary["census"]["keys"] == 3000
    assert "my db" not in runs[0].record.path.read_text()
    assert contents(mine) == before
    orders = once(rl.RocksDB(), rl.existing(mine, "orders"), g=rl.Get(count=5))
    assert value(orders, "hits") == 5


def test_it_is_unchanged_by_a_write_benchmark_and_by_a_kill_in_the_middle_of_one(mine):
    before = contents(mine)
    flags = ["bench", f"--db={mine}", "--use_existing_db", "--write_buffer_size=100000"]
    done = rockslab(*flags, "--benchmarks=overwrite,deleterandom,compact", "--num=20000")
    assert done.returncode == 0, done.stderr
    with subprocess.Popen(
        [BIN / "rockslab", *flags, "--benchmarks=overwrite", "--duration=60"]
    ) as command:
        runner = wait_for(lambda: measuring_runner(command.pid))
        time.sleep(0.5)
        runner.kill()
        command.kill()
    assert contents(mine) == before


def test_a_database_that_is_open_or_has_changed_is_not_taken_for_the_same(mine):
    first = rl.existing(mine)
    families = {b"orders": rocksdb.ColumnFamilyOptions()}
    with rocksdb.DB(mine, rocksdb.Options(wal_dir=mine.parent / "wal"), families) as db:
        db.put(b"new", b"1")
        with pytest.raises(rl.SpecError, match="open for writing"):
            rl.existing(mine)
    assert rl.existing(mine).entries == first.entries + 1


def test_rocksdbs_own_options_file_is_taken_whole(mine):
    loaded = rl.read_options_file(mine, column_family="orders")
    assert set(loaded.changes["option"]) == {"column family", "wal_dir"}
    assert once(loaded.engine, g=rl.Get(count=1))[0].summary["options"]["block_size"] == "999"


OLD = """\ufeff# tuned in 2017
[Version]
rocksdb_version=5.1.0
[DBOptions]
  disable_data_sync=false
  max_open_files = 77   # the container's limit
  speedy_fork_mode=true
[CFOptions "default"]
  compression_per_level=kNoCompression:kZSTD
  merge_operator=OurCounter
  compaction_options_fifo={max_table_files_size=5;no_such_field=1;}
  table_factory=BlockBasedTable
[TableOptions/BlockBasedTable "default"]
  filter_policy=rocksdb.BuiltinBloomFilter
"""


def test_an_old_options_file_with_its_table_of_changes(tmp_path):
    (tmp_path / "old.ini").write_text(OLD, newline="\r\n")
    loaded = rl.import_file(tmp_path / "old.ini")
    assert dict(loaded.changes[["option", "change"]].values) == {
        "disable_data_sync": "dropped",
        "speedy_fork_mode": "dropped",
        "merge_operator": "dropped",
        "compaction_options_fifo.no_such_field": "dropped",
        "filter_policy": "changed",
    }
    in_effect = once(loaded.engine, g=rl.Get(count=1))[0].summary["options"]
    assert in_effect["max_open_files"] == "77"
    assert in_effect["compression_per_level"] == "kNoCompression:kZSTD"
    assert in_effect["filter_policy"].startswith("bloomfilter:10")


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("block_size=4,096", "block_size"),
        ("block_size 4096", "Line 15"),
        ("filter_policy=x", "again"),
    ],
)
def test_a_slip_in_an_options_file_is_an_error(tmp_path, line, named):
    (tmp_path / "old.ini").write_text(OLD + line)
    with pytest.raises(rl.SpecError, match=named):
        rl.read_options_file(tmp_path / "old.ini")
