"""The real python-rocksdb, from its side environment, writes; we read."""

import subprocess

from helpers import ROOT

import rockslab as rl
from rockslab import rocksdb

OPEN = """
options = rocksdb.Options(create_if_missing=True, write_buffer_size=1 << 16)
options.merge_operator = rocksdb.merge_operators.StringAppendOperator()
options.table_factory = rocksdb.BlockBasedTableFactory(filter_policy=rocksdb.BloomFilterPolicy(10))
"""
WRITE = f"""
import os, random, sys, rocksdb, rocksdb.merge_operators
{OPEN}
db = rocksdb.DB(sys.argv[1], options)
other = db.create_column_family(b"other", rocksdb.ColumnFamilyOptions())
chance = random.Random(1)
for step in range(20_000):
    key, value = b"%d" % chance.randrange(5000), chance.randbytes(chance.randrange(60))
    chance.choice([db.put, db.merge, lambda k, v: db.delete(k)])(key, value)
    db.put((other, key), value)
keys, others = db.iteritems(), db.itervalues(other)
keys.seek_to_first(), others.seek_to_first()
print(repr((list(keys), list(others))), flush=True)
os._exit(0)  # the last writes are in the WAL alone
"""


def test_a_database_of_python_rocksdb_opens_whole(tmp_path):
    side = rl.side_environment((ROOT / "experiments/bindings/environment.yml").read_text())
    printed = subprocess.check_output([side / "bin/python", "-c", WRITE, tmp_path], text=True)
    assert "RocksDB version: 6.29" in (tmp_path / "LOG").read_text()
    assert list(tmp_path.glob("*.sst"))

    names = {"rocksdb": rocksdb}
    exec(OPEN, names)
    with rocksdb.DB(tmp_path, names["options"], {b"other": rocksdb.ColumnFamilyOptions()}) as db:
        items = list(zip(*db.scan().to_pydict().values(), strict=True))
        others = db.scan(column_family=db.get_column_family(b"other"))["value"].to_pylist()
    assert len(items) > 3000
    assert repr((items, others)) == printed.strip()
