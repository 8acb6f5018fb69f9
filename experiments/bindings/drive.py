"""Times one binding on one case, under whichever Python has it: drive.py BINDING FOLDER CASE_JSON.

Each binding gets its inputs in the form that suits it, made beforehand, and is asked by its
quickest call. python-rocksdb is told to verify checksums, as the others do, except in single gets,
where a keyword would slow it. What it returns is checked once the clock has stopped.
"""

import gc
import itertools
import json
import random
import sys
import time
from pathlib import Path

SMALL_BATCH = 100
CACHE_BYTES = 32 << 20


class PythonRocksDB:
    def __init__(self, path, buffer_bytes):
        self.library = library = self.load()
        tables = library.BlockBasedTableFactory(block_cache=library.LRUCache(CACHE_BYTES))
        options = library.Options(
            create_if_missing=True,
            write_buffer_size=buffer_bytes,
            compression="no_compression",
            table_factory=tables,
        )
        self.db = library.DB(path, options)

    def load(self):
        import rocksdb

        return rocksdb

    def pack(self, entries):
        return entries

    def unpack(self, entries):
        return list(entries)

    def new_batch(self):
        return self.library.WriteBatch()

    def put_many(self, keys, values):
        batch = self.new_batch()
        put = batch.put
        for key, value in zip(keys, values, strict=True):
            put(key, value)
        self.db.write(batch)

    def get_many(self, keys):
        return self.db.multi_get(keys, verify_checksums=True).values()

    def items(self, start):
        items = self.db.iteritems(verify_checksums=True)
        items.seek(start)
        return items

    def scan(self, start, limit):
        return list(itertools.islice(self.items(start), limit))

    def scanned_values(self, scanned):
        return [value for _, value in scanned]

    def settle(self):
        self.db.compact_range(None, None)


class Rocksdict(PythonRocksDB):
    def __init__(self, path, buffer_bytes):
        import rocksdict

        self.library = rocksdict
        tables, options = rocksdict.BlockBasedOptions(), rocksdict.Options(raw_mode=True)
        tables.set_block_cache(rocksdict.Cache(CACHE_BYTES))
        options.set_block_based_table_factory(tables)
        options.set_write_buffer_size(buffer_bytes)
        options.set_compression_type(rocksdict.DBCompressionType.none())
        self.db = rocksdict.Rdict(path, options)

    def new_batch(self):
        return self.library.WriteBatch(raw_mode=True)

    def get_many(self, keys):
        return self.db.get(keys)

    def items(self, start):
        return self.db.items(from_key=start)


class Rockslab(PythonRocksDB):
    def load(self):
        from rockslab import rocksdb

        return rocksdb

    def pack(self, entries):
        import numpy as np

        return np.frombuffer(b"".join(entries), f"V{len(entries[0])}")

    def unpack(self, entries):
        return entries.to_pylist()

    def put_many(self, keys, values):
        self.db.put_many(keys, values)

    def get_many(self, keys):
        return self.db.get_many(keys)

    def scan(self, start, limit):
        return self.db.scan(start, limit=limit)

    def scanned_values(self, scanned):
        return scanned["value"].to_pylist()


BINDINGS = {"python-rocksdb": PythonRocksDB, "rocksdict": Rocksdict, "rockslab": Rockslab}


def measure(kind, folder, entries, value_bytes, place, seed):
    chance = random.Random(seed)
    pairs = {b"%016d" % number: chance.randbytes(value_bytes) for number in range(entries)}
    in_order = list(pairs)
    rates = {}

    def timed(call, batch, work):
        began = time.perf_counter()
        answer = work()
        rates[f"{call}, {batch}" if batch else call] = entries / (time.perf_counter() - began)
        return answer

    def shuffled():
        keys = chance.sample(in_order, entries)
        return keys, [pairs[key] for key in keys]

    def fresh(name):
        return kind(str(folder / name), 4 << 20 if place == "disk" else 1 << 30)

    def in_batches(label, size):
        binding, starts = fresh(label), range(0, entries, size)

        def cut(whole):
            return [binding.pack(whole[start : start + size]) for start in starts]

        batches = list(zip(*map(cut, shuffled()), strict=True))
        timed("put many", label, lambda: [binding.put_many(*batch) for batch in batches])
        if place == "disk":
            binding.settle()

        keys, values = shuffled()
        batches = cut(keys)
        got = timed("get many", label, lambda: [binding.get_many(batch) for batch in batches])
        assert [value for part in got for value in binding.unpack(part)] == values

        limit = size if size < entries else None
        got = timed("scan", label, lambda: [binding.scan(in_order[at], limit) for at in starts])
        assert [v for part in got for v in binding.scanned_values(part)] == list(pairs.values())

    def one_by_one():
        binding = fresh("single")
        put, get = binding.db.put, binding.db.get
        keys, values = shuffled()
        timed("put", "", lambda: any(map(put, keys, values)))
        if place == "disk":
            binding.settle()
        keys, values = shuffled()
        assert timed("get", "", lambda: list(map(get, keys))) == values
        assert timed("iterate", "", lambda: sum(1 for _ in binding.items(b""))) == entries

    gc.disable()  # it would charge the bindings that make objects for walking over our inputs
    one_by_one()
    in_batches(f"by {SMALL_BATCH}", SMALL_BATCH)
    in_batches("all at once", entries)
    version = (folder / "single/LOG").read_text().partition("RocksDB version: ")[2].split()[0]
    return {"version": version, "keys_per_s": rates}


if __name__ == "__main__":
    name, folder, case = sys.argv[1:]
    print(json.dumps(measure(BINDINGS[name], Path(folder), **json.loads(case))))
