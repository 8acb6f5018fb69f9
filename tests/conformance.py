"""Drives an engine's library through the C interface, beside a dictionary, and compares them.

    python conformance.py KIND OPTIONS_JSON FOLDER SEED

It runs in a process of its own, so that the tests' process never holds an engine's runtime.
"""

import ctypes as c
import json
import random
import sys

from rockslab.measure.runner import native_file

OK, MISS, FAILED = 0, 1, 3


class Bytes(c.Structure):
    _fields_ = (("data", c.c_void_p), ("size", c.c_size_t))

    @classmethod
    def of(cls, content):
        if content is None:
            return cls()
        made = cls(c.cast(c.c_char_p(content), c.c_void_p), len(content))
        made.keep_alive = content
        return made

    def read(self):
        return None if self.data is None else c.string_at(self.data, self.size)


class Entry(c.Structure):
    _fields_ = (("key", Bytes), ("value", Bytes))

    def read(self):
        return self.key.read(), self.value.read()


Visit = c.CFUNCTYPE(None, c.c_void_p, Entry)
IGNORE_EVENTS = c.CFUNCTYPE(None, c.c_char_p)(lambda event: None)


class Scan(c.Structure):
    _fields_ = (
        *[("start", Bytes), ("reverse", c.c_int), ("limit", c.c_uint64)],
        *[("keys_only", c.c_int), ("visit", Visit)],
        *[("context", c.c_void_p), ("entries", c.c_uint64), ("bytes", c.c_uint64)],
        ("first", Entry),
    )


class Engine:
    def __init__(self, kind, options, folder):
        self.library = c.CDLL(str(native_file(f"librockslab_{kind}.so")))
        self.config = json.dumps({"options": options, "path": folder, "wal_path": None}).encode()
        self.db, self.session = c.c_size_t(), c.c_size_t()
        self.open()

    def call(self, name, *arguments):
        text = c.c_char_p()
        status = getattr(self.library, f"rl_{name}")(*arguments, c.byref(text))
        assert status != FAILED, text.value
        return status

    def open(self):
        self.call("open", self.config, IGNORE_EVENTS, c.byref(self.db))
        self.call("session_open", self.db, c.byref(self.session))

    def drain_and_reopen(self):
        self.library.rl_session_close(self.session)
        self.call("command", self.db, b"drain")
        self.call("close", self.db)
        self.open()

    def write(self, pairs):
        entries = (Entry * len(pairs))(*(Entry(Bytes.of(k), Bytes.of(v)) for k, v in pairs))
        assert self.call("write", self.session, entries, c.c_size_t(len(pairs))) == OK

    def get(self, key):
        value = Bytes()
        status = self.call("get", self.session, Bytes.of(key), c.byref(value))
        assert status == MISS or value.data is not None
        return value.read() if status == OK else None

    def multi_get(self, keys):
        asked, values = (Bytes * len(keys))(*map(Bytes.of, keys)), (Bytes * len(keys))()
        assert self.call("multi_get", self.session, asked, c.c_size_t(len(keys)), values) == OK
        return [value.read() for value in values]

    def scan(self, start, limit, keys_only, reverse=False):
        seen = []
        visit = Visit(lambda context, entry: seen.append(entry.read()))
        scan = Scan(Bytes.of(start), reverse, limit, keys_only, visit)
        assert self.call("scan", self.session, c.byref(scan)) == OK
        assert (scan.entries, scan.bytes) == (len(seen), sum(len(k + v) for k, v in seen))
        assert not seen or scan.first.read() == seen[0]
        return seen


def compare(engine, seed, steps=1500):
    draw = random.Random(seed)
    pool = [draw.randbytes(draw.randint(1, 12)) for _ in range(150)] + [
        b"\0",
        b"\xff",
        b"a",
        b"a\0",
    ]
    model, snapshot = {}, None

    def value():
        return draw.choice([None, b"", draw.randbytes(9), draw.randbytes(draw.randint(1, 5000))])

    for step in range(1, steps + 1):
        pairs = [(draw.choice(pool), value()) for _ in range(draw.choice([1, 1, 7]))]
        engine.write(pairs)
        model = {k: v for k, v in (model | dict(pairs)).items() if v is not None}

        visible = model if snapshot is None else snapshot
        keys = draw.choices(pool, k=5)
        assert engine.get(keys[0]) == visible.get(keys[0])
        assert engine.multi_get(keys) == [visible.get(key) for key in keys]
        start, limit, bare = draw.choice([b"", keys[0]]), draw.randint(1, 200), draw.randint(0, 1)
        expected = [(k, b"" if bare else visible[k]) for k in sorted(visible) if k >= start]
        assert engine.scan(start, limit, bare) == expected[:limit]
        start = draw.choice([None, keys[1]])
        backward = [k for k in sorted(visible, reverse=True) if start is None or k <= start]
        assert [key for key, _ in engine.scan(start, limit, bare, True)] == backward[:limit]

        if step % 50 == 0:
            snapshot = dict(model) if step % 100 else None
            engine.call("snapshot", engine.session, snapshot is not None)
        if step % 500 == 0:
            engine.drain_and_reopen()
    assert engine.scan(b"", 10**6, 0) == sorted(model.items())
    return len(model)


if __name__ == "__main__":
    kind, options, folder, seed = sys.argv[1:]
    print(compare(Engine(kind, json.loads(options), folder), int(seed)))
