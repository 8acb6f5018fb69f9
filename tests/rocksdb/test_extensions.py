"""What python-rocksdb lacks."""

import numpy as np
import pytest
from helpers import wait_for

import rockslab as rl
from rockslab import rocksdb
from rockslab.rocksdb import errors

POLICIES = ["write_committed", "write_prepared", "write_unprepared"]
KEYS = np.arange(2000, dtype=">u8")


@pytest.mark.parametrize("policy", POLICIES)
def test_transactions_isolate_lock_and_roll_back(open_db, policy):
    db = open_db(transactions=policy)
    earlier = db.transaction(snapshot=True)
    with db.transaction() as transaction:
        transaction.put(b"a", b"1")
        assert (transaction.get(b"a"), db.get(b"a")) == (b"1", None)
        with pytest.raises(errors.TimedOut):
            db.transaction(lock_timeout_s=0.01).get_for_update(b"a")
    assert earlier.get(b"a") is None
    with pytest.raises(errors.Busy):
        earlier.put(b"a", b"2")
    with pytest.raises(KeyError), db.transaction() as transaction:  # noqa: PT012
        transaction.delete(b"a")
        raise KeyError
    assert db.get(b"a") == b"1"


@pytest.mark.parametrize("policy", POLICIES)
def test_a_prepared_transaction_outlasts_its_object_and_a_reopening(open_db, policy):
    with open_db(transactions=policy) as db:
        transaction = db.transaction()
        transaction.put(b"a", b"1")
        transaction.prepare("payment")
        del transaction
        assert [each.name for each in db.prepared_transactions()] == ["payment"]
    db = open_db(transactions=policy)
    assert db.get(b"a") is None
    db.prepared_transactions()[0].commit()
    assert (db.get(b"a"), db.prepared_transactions()) == (b"1", [])


def test_reading_only_changes_no_file(db):
    db.put(b"a", b"1")
    db.close()
    before = {file.name: file.read_bytes() for file in db.path.iterdir()}
    with rocksdb.DB(db.path, read_only=True) as reader:
        assert reader.get_many([b"a"] * 50).to_pylist() == [b"1"] * 50
        with pytest.raises(errors.NotSupported):
            reader.put(b"b", b"2")
    assert {file.name: file.read_bytes() for file in db.path.iterdir()} == before


def test_a_missing_database_is_named_and_not_made(tmp_path):
    with pytest.raises(errors.InvalidArgument, match="create_if_missing=True"):
        rocksdb.DB(tmp_path / "typo")
    assert not (tmp_path / "typo").exists()


def test_checkpoint_and_ingest(db, open_db, tmp_path):
    db.put(b"before", b"1")
    db.checkpoint(tmp_path / "copy")
    with rocksdb.SstFileWriter(tmp_path / "bulk.sst") as writer:
        writer.put_many(KEYS[::-1], KEYS[::-1])
        writer.delete(b"before")
    db.ingest_external_file(tmp_path / "bulk.sst")
    assert (len(db.scan()), db.get(b"before")) == (len(KEYS), None)
    assert open_db("copy").scan()["key"].to_pylist() == [b"before"]


def test_the_tree_and_its_events(open_db):
    db = open_db(disable_auto_compactions=True)
    assert db.levels().empty
    assert db.events().empty
    assert "image/png" in db._repr_mimebundle_()[0]
    for _ in range(3):
        db.put_many(KEYS, KEYS)
        db.flush()
    assert db.levels()[["files", "entries"]].to_dict("index") == {0: {"files": 3, "entries": 6000}}
    ax = rl.plot.tree(db.files())
    assert (len(ax.patches), ax.get_yticklabels()[0].get_text()[:11]) == (3, "L0: 3 files")

    triggers = {"level0_file_num_compaction_trigger": 2, "level0_slowdown_writes_trigger": 2}
    db.set_options(disable_auto_compactions=False, max_background_jobs=3, **triggers)
    db.wait_for_compaction()
    assert db.levels()["entries"].to_dict() == {6: 2000}
    wait_for(lambda: db.events()["end_s"].notna().all())
    events = db.events()
    assert events["event"].value_counts().to_dict() == {"flush": 3, "compaction": 1, "stall": 1}
    assert events["cause"].dropna().tolist() == ["l0_files"]


def test_a_perf_context_counts_its_block_alone(db):
    db.put_many(KEYS, KEYS)
    with rocksdb.perf_context() as perf:
        db.get(b"a")
        db.get(b"b")
    assert perf["get_from_memtable_count"] == 2
    assert perf["get_from_memtable_time"] > 0
    assert "write_wal_time" not in perf
