"""Nothing done from Python may crash it, hang it, or lose what was stored."""

import gc
import subprocess
import sys
import threading

import numpy as np
import pytest
from helpers import wait_for

from rockslab import rocksdb
from rockslab.rocksdb import errors, interfaces

KEYS = np.arange(5000, dtype=">u8")


class Fickle(interfaces.Comparator, interfaces.SliceTransform, interfaces.AssociativeMergeOperator):
    """In any of the three roles, it first does whatever `mischief` says."""

    def __init__(self, mischief=lambda: None):
        self.mischief = mischief

    def name(self):
        return b"fickle"

    def compare(self, a, b):
        return self.mischief() or (a < b) - (a > b)

    def in_domain(self, src):
        return True

    def transform(self, src):
        return self.mischief() or (0, 1)

    def merge(self, key, existing_value, value):
        return self.mischief() or (True, (existing_value or b"") + value)


def python(script, *arguments):
    start = "import os, sys, threading, time\nfrom rockslab import rocksdb\n"
    command = [sys.executable, "-c", start + script, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_everything_refuses_use_after_close(open_db, tmp_path):
    db = open_db(transactions="write_prepared")
    family = db.create_column_family(b"f")
    db.put_many(KEYS, KEYS)
    db.flush()
    items, snapshot, transaction = db.iteritems(), db.snapshot(), db.transaction()
    items.seek_to_first()
    transaction.put(b"a", b"1")
    inside = transaction.iteritems()
    db.close()
    db.close()
    for call in [
        lambda: db.get(b"a", snapshot=snapshot),
        lambda: db.put(b"a", b"1"),
        lambda: db.get_many(KEYS),
        lambda: next(items),
        lambda: next(reversed(items)),
        lambda: rocksdb.WriteBatch().put((family, b"a"), b"1"),
        lambda: rocksdb.BackupEngine(tmp_path / "backups").create_backup(db),
        lambda: transaction.get(b"a"),
        *(items.seek_to_last, inside.seek_to_first, transaction.commit),
        *(db.scan, db.flush, db.snapshot, db.levels, db.iterkeys, db.compact_range),
    ]:
        with pytest.raises(errors.Closed):
            call()
    assert (db.closed, family.name, repr(db)) == (True, b"f", "<DB 'db', closed>")


def test_an_iterator_keeps_its_database_and_snapshot_alive(open_db):
    db = open_db()
    db.put(b"a", b"old")
    values = db.itervalues(snapshot=db.snapshot())
    db.put(b"a", b"new")
    db.compact_range()
    del db
    gc.collect()
    values.seek_to_first()
    assert list(values) == [b"old"]


@pytest.mark.parametrize("options", [{}, {"comparator": Fickle()}], ids=["plain", "callbacks"])
def test_closing_while_other_threads_work(open_db, options):
    db, ended, rounds = open_db(write_buffer_size=1 << 16, **options), [], []

    def iterate():
        items = db.iteritems()
        items.seek_to_first()
        list(items)

    def work(job):
        try:
            while True:
                job()
                rounds.append(job)
        except errors.Error as error:
            ended.append(error)

    some = KEYS[:600]
    jobs = [lambda: db.put_many(some, some), lambda: db.get_many(some), db.scan, iterate]
    threads = [threading.Thread(target=work, args=[job]) for job in [*jobs, db.compact_range]]
    for thread in threads:
        thread.start()
    wait_for(lambda: all(rounds.count(job) > 2 for job in jobs))
    threads.append(threading.Thread(target=db.close))
    threads[-1].start()
    db.close()
    for thread in threads:
        thread.join()
    assert sum(isinstance(error, errors.Closed) for error in ended) >= len(jobs)
    assert len(open_db(**options).scan()) == len(some)


@pytest.mark.parametrize("role", ["comparator", "prefix_extractor"])
@pytest.mark.parametrize("when", ["put_many", "flush", "compact_range"])
@pytest.mark.parametrize("mischief", [lambda: 1 / 0, lambda: "nonsense", sys.exit], ids=range(3))
def test_a_failing_order_or_prefix_spoils_nothing_stored(open_db, role, when, mischief):
    options = {"bloom_bits": 10, "memtable_prefix_bloom_size_ratio": 0.1}
    db = open_db(**{role: (callback := Fickle())}, **options)
    for part in (KEYS[:300:3], KEYS[1:300:3]):
        db.put_many(part, part)
        db.flush()
    db.put_many(KEYS[2:300:3], KEYS[2:300:3])
    callback.mischief = mischief
    with pytest.raises(errors.CallbackFailed) as raised:
        db.put_many(KEYS[:9], KEYS[:9]) if when == "put_many" else getattr(db, when)()
    assert raised.value.__cause__ is not None
    with pytest.raises(errors.CallbackFailed):
        db.get(b"a")
    db.close()

    db = open_db(**{role: Fickle()}, **options)
    expected = [key.to_bytes(8) for key in range(300)]
    assert db.get_many(KEYS[:300]).to_pylist() == expected
    assert db.scan()["key"].to_pylist() == sorted(expected, reverse=role == "comparator")


@pytest.mark.parametrize("mischief", [lambda: 1 / 0, lambda: (True, "text"), lambda: (False, None)])
def test_a_failing_merge_keeps_its_operands(open_db, mischief):
    db = open_db(merge_operator=(operator := Fickle(mischief)))
    db.put(b"k", b"a")
    db.merge(b"k", b"b")
    for read in (lambda: db.get(b"k"), lambda: db.get_many([b"k"]), db.scan):
        with pytest.raises(errors.Corruption, match="merge operator") as raised:
            read()
        assert raised.value.__cause__ is not None
    db.compact_range()
    operator.mischief = lambda: None
    assert db.get(b"k") == b"ab"


@pytest.mark.parametrize("call", ["close", "flush", "snapshot"])
def test_a_callback_that_uses_its_database_is_refused(open_db, call):
    db = open_db(merge_operator=Fickle(lambda: getattr(db, call)()))
    db.merge(b"k", b"a")
    with pytest.raises(errors.Corruption) as raised:
        db.get(b"k")
    assert "callback" in str(raised.value.__cause__)


def test_a_database_dropped_inside_a_callback_closes_later(open_db):
    held = [open_db("other")]
    held[0].put(b"a", b"1")
    held.append(held[0].iterkeys())
    db = open_db(merge_operator=Fickle(held.clear))
    db.merge(b"k", b"a")
    assert db.get(b"k") == b"a"
    assert open_db("other").get(b"a") == b"1"


def test_another_databases_handles_and_dropped_ones_are_refused(open_db):
    db, other = open_db(), open_db("other")
    dropped = db.create_column_family(b"f")
    keys = db.iterkeys(dropped)
    db.drop_column_family(dropped)
    keys.seek_to_first()
    with pytest.raises(ValueError, match="dropped"):
        db.get((dropped, b"a"))
    with pytest.raises(ValueError, match="another database"):
        db.put((other.column_families[0], b"a"), b"1")
    with pytest.raises(ValueError, match="another database"):
        db.get(b"a", snapshot=other.snapshot())


def test_wrong_arguments(db, open_db):
    for key in ("text", None, 1, (b"a", b"b"), (None, b"a"), ()):
        with pytest.raises(TypeError):
            db.get(key)
    for damaged in (b"", b"short", bytes(8) + b"\xff" * 20):
        with pytest.raises(errors.Corruption):
            rocksdb.WriteBatch(damaged)
    with pytest.raises(errors.Error, match="Only a database"):
        next(rocksdb.BaseIterator.__new__(rocksdb.BaseIterator))
    with pytest.raises(errors.NotSupported):
        open_db("plain", table_factory=rocksdb.PlainTableFactory()).iterkeys().seek_to_last()


def test_an_iterator_ends_with_its_transaction(open_db):
    with open_db(transactions="write_committed").transaction() as transaction:
        transaction.put(b"a", b"1")
        items = transaction.iteritems()
        items.seek_to_first()
    with pytest.raises(errors.Closed):
        next(items)


def test_running_a_cell_again_names_the_remedy(db, open_db, tmp_path):
    (tmp_path / "link").symlink_to(db.path)
    for name in ("db", "link"):
        with pytest.raises(errors.AlreadyOpen, match=r"earlier run of this cell.*close_all"):
            open_db(name)
    said = python(
        "try: rocksdb.DB(sys.argv[1])\nexcept Exception as error: print(error.__notes__)", db.path
    )
    assert "Another process" in said
    rocksdb.close_all(tmp_path / "link")
    assert db.closed
    assert not open_db().closed


def test_exit_with_everything_open_keeps_even_unlogged_writes(tmp_path):
    python(
        """
merges = rocksdb.merge_operators.StringAppendOperator()
options = rocksdb.Options(create_if_missing=True, write_buffer_size=1 << 16, merge_operator=merges)
db = rocksdb.DB(sys.argv[1], options)
db.put(b"unlogged", b"1", disable_wal=True)
items, snapshot = db.iteritems(), db.snapshot()
def write():
    while True:
        db.merge(b"k", b"x" * 100)
        db.flush()
threading.Thread(target=write, daemon=True).start()
time.sleep(0.2)
""",
        tmp_path,
    )
    options = rocksdb.Options(merge_operator=rocksdb.merge_operators.StringAppendOperator())
    with rocksdb.DB(tmp_path, options) as db:
        assert db.get(b"unlogged") == b"1"


def test_a_forked_child_leaves_the_database_alone(tmp_path):
    said = python(
        """
db = rocksdb.DB(sys.argv[1], rocksdb.Options(create_if_missing=True))
db.put(b"a", b"1")
if os.fork() == 0:
    try: db.flush()
    except rocksdb.errors.Closed as error: print(error)
    try: rocksdb.DB(sys.argv[1] + "/new", db.options)
    except rocksdb.errors.NotSupported as error: print("spawn" in str(error))
    sys.exit()
print(os.wait()[1], db.get(b"a"))
""",
        tmp_path,
    )
    assert said.splitlines() == ["A database cannot be used after fork().", "True", "0 b'1'"]


def test_writing_inside_a_transactions_own_loop(open_db):
    db, keys = open_db(transactions="write_committed"), [b"%d" % n for n in range(9)]
    with db.transaction() as transaction:
        for key in keys:
            transaction.put(key, key)
        items = transaction.iteritems()
        items.seek_to_first()
        for key, value in items:
            transaction.put(key, value * 10_000)
    assert db.get_many(keys).to_pylist() == [key * 10_000 for key in keys]


def test_a_batch_that_rocksdb_would_half_apply_is_refused_whole(open_db):
    db, other = open_db(transactions="write_committed"), open_db("other")
    theirs, dropped = other.create_column_family(b"f"), db.create_column_family(b"f")
    batches = [rocksdb.WriteBatch() for _ in range(3)]
    for batch in batches:
        batch.put(b"a", b"1")
    batches[0].merge(b"b", b"2")
    batches[1].put((theirs, b"b"), b"2")
    batches[2].put((dropped, b"b"), b"2")
    db.drop_column_family(dropped)
    for batch in [*batches, rocksdb.WriteBatch(batches[0].data())]:
        with pytest.raises((ValueError, errors.NotSupported)):
            db.write(batch)
    with pytest.raises(errors.NotSupported):
        db.transaction().merge(b"b", b"2")
    db.flush()
    assert len(db.scan()) == 0


def test_a_reader_beside_a_writer_changes_nothing(db):
    db.put((db.create_column_family(b"f"), b"a"), b"1")
    reader = rocksdb.DB(db.path, None, {b"f": rocksdb.ColumnFamilyOptions()}, read_only=True)
    for call in [
        reader.flush,
        lambda: reader.drop_column_family(reader.column_families[1]),
        lambda: reader.set_options(max_open_files=99),
    ]:
        with pytest.raises(errors.NotSupported, match="read-only"):
            call()


def test_a_backup_is_not_restored_over_other_files(db, tmp_path):
    backups = rocksdb.BackupEngine(tmp_path / "backups")
    backups.create_backup(db)
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(errors.InvalidArgument, match="thesis"):
        backups.restore_latest_backup(tmp_path / "new", tmp_path)
