import threading

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from rockslab import rocksdb

WORDS = [b"pear", b"fig", b"", b"plum"]
FIXED = [b"\0\0\1\0", b"\0\0\0\0", b"abcd"]


@pytest.mark.parametrize(
    ("entries", "meant"),
    [
        (WORDS, WORDS),
        (np.array(WORDS), WORDS),
        (np.array(WORDS)[::2], WORDS[::2]),
        (np.array(WORDS, object), WORDS),
        (pd.Series(WORDS), WORDS),
        (pa.array([b"x", *WORDS])[1:], WORDS),
        (pa.array([b"x", *WORDS], pa.large_binary())[1:], WORDS),
        (pa.array(WORDS, pa.binary_view()), WORDS),
        (pa.array(["é", "b"]), ["é".encode(), b"b"]),
        (pa.chunked_array([WORDS[:1], WORDS[1:]]), WORDS),
        (pa.array([b"skip", *FIXED], pa.binary(4))[1:], FIXED),
        (np.frombuffer(b"".join(FIXED), "V4"), FIXED),
        (np.asfortranarray(np.frombuffer(b"".join(FIXED), np.uint8).reshape(3, 4)), FIXED),
        (np.array([256, 0], ">u4"), FIXED[:2]),
        ([], []),
        (np.array([], "S4"), []),
    ],
)
def test_every_kind_of_array_means_its_bytes(db, entries, meant):
    db.put_many(entries, entries)
    assert db.scan().to_pydict() == {"key": sorted(meant), "value": sorted(meant)}
    assert db.get_many(entries).to_pylist() == meant


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (np.arange(2), "astype"),
        (np.array([256, 1], ">u8").view("S8"), "may or may not be padding"),
        ([b"a", None], "nulls"),
        ([1, 2], "must be bytes"),
        (b"ab", "a single one"),
        ([b"a"], "one value"),
    ],
)
def test_an_unclear_array_is_refused_and_writes_nothing(db, keys, message):
    with pytest.raises((TypeError, ValueError), match=message):
        db.put_many(keys, [b"1", b"2"])
    assert len(db.scan()) == 0


@pytest.mark.parametrize("flushed", [False, True])
@pytest.mark.parametrize("prefix", [b"", b"a long shared prefix ", b"\xff" * 3])
def test_large_batches_agree_with_a_dictionary(db, flushed, prefix):
    chance = np.random.default_rng(1)
    numbers = chance.integers(40_000, size=60_000)
    keys = [prefix + b"%09d" % (n // 7) + b"\0" * (n % 7) for n in numbers]
    values = [chance.bytes(size) for size in chance.integers(200, size=len(keys))]
    db.put_many(keys, values)
    if flushed:
        db.flush()
    model = dict(sorted(dict(zip(keys, values, strict=True)).items()))
    asked = [*keys[::3], b"absent", *keys[:5]]
    assert db.get_many(asked).to_pylist() == [model.get(key) for key in asked]
    assert db.scan().to_pydict() == {"key": list(model), "value": list(model.values())}
    ordered = list(model)
    part = db.scan(ordered[100], ordered[-100], values=False)
    assert part.to_pydict() == {"key": ordered[100:-100]}
    assert db.scan(ordered[5], limit=2)["key"].to_pylist() == ordered[5:7]
    assert len(db.scan(ordered[9], ordered[5])) == len(db.scan(limit=0)) == 0


def test_a_batch_call_sees_one_state_while_another_thread_writes(db):
    keys, done = np.arange(20_000, dtype=">u8"), threading.Event()

    def write(version):
        db.put_many(keys, np.full((len(keys), 64), version, np.uint8))

    write(0)
    writer = threading.Thread(target=lambda: [*map(write, range(1, 12)), done.set()])
    writer.start()
    while not done.is_set():
        for values in (db.get_many(keys), db.scan()["value"]):
            assert len(np.unique(rocksdb.to_numpy(values)[:, 0])) == 1
    writer.join()


def test_to_numpy_gives_rows_only_of_one_width(db):
    db.put_many(np.arange(3, dtype=">u8"), np.arange(3.0).view("V8"))
    assert rocksdb.to_numpy(db.scan()["value"]).view(float).ravel().tolist() == [0, 1, 2]
    with pytest.raises(ValueError, match="from 0 to 4 bytes"):
        rocksdb.to_numpy(WORDS)
