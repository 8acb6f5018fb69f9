"""What python-rocksdb's users rely on."""

import itertools
import struct

import pytest

from rockslab import rocksdb
from rockslab.rocksdb import errors, interfaces


class Backward(interfaces.Comparator):
    def compare(self, a, b):
        return (a < b) - (a > b)

    def name(self):
        return b"backward"


class TwoBytes(interfaces.SliceTransform):
    def name(self):
        return b"two"

    def transform(self, src):
        return 0, 2

    def in_domain(self, src):
        return len(src) >= 2


class Joiner(interfaces.MergeOperator):
    def name(self):
        return b"joiner"

    def full_merge(self, key, existing_value, operand_list):
        return True, b"+".join([existing_value or b"none", *operand_list])


def everything(iterator):
    iterator.seek_to_first()
    return list(iterator)


def test_reads(db):
    db.put(b"a", b"1", sync=True)
    db.put(b"", b"", disable_wal=1)
    assert db.multi_get(iter([b"a", b"b", b""])) == {b"a": b"1", b"b": None, b"": b""}
    assert db.key_may_exist(b"a") == (True, None)
    assert db.key_may_exist(b"a", fetch=True) == (True, b"1")
    assert db.key_may_exist(b"b") == (False, None)
    assert db.get_property(b"rocksdb.num-entries-active-mem-table") == b"2"
    assert db.get_property(b"nonsense") is None
    db.compact_range(change_level=True, target_level=2)
    (file,) = db.get_live_files_metadata()
    assert (file["level"], file["smallestkey"], file["largestkey"]) == (2, b"", b"a")


def test_a_read_from_the_cache_alone_is_incomplete_until_the_block_is_there(open_db):
    db = open_db()
    db.put(b"a", b"1")
    db.flush()
    with pytest.raises(errors.Incomplete):
        db.get(b"a", read_tier="cache")
    assert db.get(b"a") == db.get(b"a", read_tier="cache") == b"1"


def test_iterators(db):
    for key in b"abc":
        db.put(bytes([key]), bytes([key]).upper())
    assert list(db.iterkeys()) == []
    assert everything(db.itervalues()) == [b"A", b"B", b"C"]
    items = db.iteritems()
    items.seek_for_prev(b"bb")
    assert items.get() == (b"b", b"B")
    assert list(reversed(items)) == [(b"b", b"B"), (b"a", b"A")]
    with pytest.raises(ValueError, match="no entry"):
        items.get()


def test_a_batch_lists_and_serialises_itself(db):
    batch = rocksdb.WriteBatch()
    batch.put(b"a", b"1")
    batch.merge(b"b", b"2")
    batch.delete(b"c")
    copy = rocksdb.WriteBatch(batch.data())
    assert list(copy) == [("Put", b"a", b"1"), ("Merge", b"b", b"2"), ("Delete", b"c", b"")]
    batch.clear()
    assert (batch.count(), copy.count()) == (0, 3)


def test_column_families(open_db, tmp_path):
    with open_db() as db:
        one = db.create_column_family(b"one", rocksdb.ColumnFamilyOptions(comparator=Backward()))
        batch = rocksdb.WriteBatch()
        for key in (b"a", b"b"):
            batch.put((one, key), b"in one")
        db.write(batch)
        db.put(b"a", b"in default")
        assert next(iter(batch))[1] == (one.id, b"a")
    assert not one.is_valid
    assert rocksdb.list_column_families(tmp_path / "db", rocksdb.Options()) == [b"default", b"one"]
    with pytest.raises(errors.InvalidArgument, match="one"):
        open_db()

    db = open_db(families={b"one": rocksdb.ColumnFamilyOptions(comparator=Backward())})
    one = db.get_column_family(b"one")
    assert everything(db.iterkeys(one)) == [(one, b"b"), (one, b"a")]
    assert db.multi_get([b"a", (one, b"a")]) == {b"a": b"in default", (one, b"a"): b"in one"}
    assert [len(everything(it)) for it in db.itersvalues(db.column_families)] == [1, 2]
    db.drop_column_family(one)
    assert db.get_column_family(b"one") is None


@pytest.mark.parametrize(
    ("operator", "operands", "merged"),
    [
        (Joiner(), [b"x", b"y"], b"none+x+y"),
        (rocksdb.merge_operators.StringAppendOperator(), [b"x", b"y"], b"x,y"),
        (rocksdb.merge_operators.UintAddOperator(), [struct.pack("Q", 2)] * 3, struct.pack("Q", 6)),
        ("uint64add", [struct.pack("<Q", 2)] * 3, struct.pack("<Q", 6)),
    ],
)
def test_merge_operators(open_db, operator, operands, merged):
    db = open_db(merge_operator=operator)
    for operand in operands:
        db.merge(b"k", operand)
    assert db.get(b"k") == merged
    db.compact_range()
    assert db.get(b"k") == merged


@pytest.mark.parametrize(
    "options",
    [
        {"memtable_factory": rocksdb.SkipListMemtableFactory()},
        {"memtable_factory": rocksdb.VectorMemtableFactory()},
        {"memtable_factory": rocksdb.HashSkipListMemtableFactory()},
        {"memtable_factory": rocksdb.HashLinkListMemtableFactory()},
        {"table_factory": rocksdb.PlainTableFactory(bloom_bits_per_key=8)},
        {"table_factory": rocksdb.BlockBasedTableFactory(index_type="hash_search")},
        {"table_factory": rocksdb.BlockBasedTableFactory(checksum="xxhash", no_block_cache=True)},
        {"compaction_style": "universal", "compaction_options_universal": {"min_merge_width": 3}},
        {"compression": rocksdb.CompressionType.zstd_compression, "compression_opts": {"level": 2}},
        {"compaction_pri": rocksdb.CompactionPri.oldest_largest_seq_first, "wal_ttl_seconds": 5},
        {"row_cache": rocksdb.LRUCache(1 << 20), "comparator": rocksdb.BytewiseComparator()},
    ],
    ids=lambda options: next(iter(options)),
)
def test_factories_and_styles_with_a_python_prefix(open_db, options):
    db = open_db(prefix_extractor=TwoBytes(), **options)
    for key in (b"aa1", b"bb1", b"bb2", b"cc1"):
        db.put(key, key)
    for _ in ("in the memtable", "in a file"):
        keys = db.iterkeys()
        keys.seek(b"bb")
        assert list(itertools.takewhile(lambda key: key < b"c", keys)) == [b"bb1", b"bb2"]
        assert db.get(b"cc1") == b"cc1"
        db.flush()


def test_plain_tables_work_without_a_prefix_extractor(open_db):
    db = open_db(table_factory=rocksdb.PlainTableFactory())
    db.put(b"a", b"1")
    db.flush()
    assert db.scan().to_pylist() == [{"key": b"a", "value": b"1"}]
    assert "PlainTable" in next(db.path.glob("OPTIONS-*")).read_text()


def test_a_cache_and_a_filter_take_effect(open_db):
    cache = rocksdb.LRUCache(1 << 20)
    tables = rocksdb.BlockBasedTableFactory(
        block_cache=cache, filter_policy=rocksdb.BloomFilterPolicy(10)
    )
    db = open_db(table_factory=tables, statistics=True)
    db.put_many([b"a", b"c"], [b"x" * 50_000] * 2)
    db.flush()
    assert db.get(b"b") is None
    assert db.statistics().loc["rocksdb.bloom.filter.useful", "count"] == 1
    assert db.get(b"a")
    assert cache.usage > 50_000


def test_options_read_back_as_python_rocksdb_gives_them():
    options = rocksdb.Options(compaction_options_universal={"size_ratio": 7})
    options.max_open_files = 50
    assert (options.max_open_files, options.create_if_missing, options.wal_dir) == (50, False, "")
    assert (options.compaction_style, options.merge_operator) == ("level", None)
    assert options.max_bytes_for_level_multiplier_additional == [1] * 7
    universal = options.compaction_options_universal
    assert (universal["size_ratio"], universal["stop_style"]) == (7, "total_size")
    assert options.comparator.name() == b"leveldb.BytewiseComparator"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"soft_rate_limit": 2}, "use soft_pending_compaction_bytes_limit"),
        (
            {"table_factory": rocksdb.BlockBasedTableFactory(block_cache_compressed=1)},
            "block_cache",
        ),
        ({"filter_policy": interfaces.FilterPolicy()}, "BloomFilterPolicy"),
        ({"write_bufer_size": 1}, "Did you mean 'write_buffer_size'"),
        ({"table_factory": rocksdb.BlockBasedTableFactory(blocksize=1)}, "'block_size'"),
        ({"num_levels": "many"}, "num_levels"),
        ({"comparator": object()}, "needs name"),
        ({"memtable_factory": rocksdb.HashLinkListMemtableFactory(0)}, "between 1 and"),
    ],
)
def test_a_wrong_or_removed_option_is_refused_at_once(options, message):
    with pytest.raises((ValueError, TypeError, errors.NotSupported), match=message):
        rocksdb.Options(**options)


def test_backups_and_repair(open_db, tmp_path):
    db, backups = open_db(), rocksdb.BackupEngine(tmp_path / "backups")
    for value in (b"1", b"2", b"3"):
        db.put(b"k", value)
        backups.create_backup(db, flush_before_backup=True)
    backups.purge_old_backups(2)
    assert [info["backup_id"] for info in backups.get_backup_info()] == [2, 3]
    with pytest.raises(errors.AlreadyOpen):
        backups.restore_latest_backup(db.path, db.path)
    db.close()
    backups.restore_backup(2, db.path, db.path)
    next(db.path.glob("MANIFEST-*")).unlink()
    rocksdb.repair_db(db.path, rocksdb.Options())
    assert open_db().get(b"k") == b"2"
