"""Where one thread's calls into RocksDB spend their time."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from rockslab.rocksdb import _native


@contextmanager
def perf_context(level: Literal["count", "time"] = "time") -> Iterator[dict[str, int]]:
    """Gives a dict that, after the block, holds the counters that rose in it on this thread."""
    counters: dict[str, int] = {}
    _native.set_perf_level(level)
    _native.take_counters()
    try:
        yield counters
    finally:
        counters |= {name: n for name, n in json.loads(_native.take_counters()).items() if n}
        _native.set_perf_level("off")
