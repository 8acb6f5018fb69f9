"""Loads gperftools into a runner, and reads the stacks that it wrote."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

import numpy as np

from rockslab.common.files import Json
from rockslab.measure.runner import native_file
from rockslab.measure.symbols import Symbols

# By bare name, since the loader would split a path at its spaces.
CPU_SETTINGS = ["LD_PRELOAD=libprofiler.so.0", "CPUPROFILE_FREQUENCY=1000"]
HEAP_SETTINGS = [
    "LD_PRELOAD=libtcmalloc.so.4",
    "HEAP_PROFILE_ALLOCATION_INTERVAL=0",
    "HEAP_PROFILE_INUSE_INTERVAL=0",
]
# The default follows frame pointers, which RocksDB and the C library do not keep.
UNWINDER = "TCMALLOC_STACKTRACE_METHOD=libunwind"
HEAP_LINE = re.compile(r"^ *\d+: +\d+ \[ *(\d+): +(\d+)\] @((?: 0x[0-9a-f]+)+)$", re.MULTILINE)

# The profiler's own hooks, and the C library's unnamed insides, which count toward their caller.
NOISE = re.compile(r"tcmalloc::|\[libc\.so")

Sample: TypeAlias = tuple[list[int], int, int]
"""Return addresses from the leaf up, a count, and a weight."""


def profiler_wrapper(kind: str) -> list[str]:
    folder = f"LD_LIBRARY_PATH={native_file('profilers')}"
    return ["env", folder, UNWINDER, *(HEAP_SETTINGS if kind == "allocation" else CPU_SETTINGS)]


def read_stacks(kind: str, file: Path) -> list[Json]:
    """Timeline rows: each distinct stack by name, from its root, with its samples and weight."""
    samples, maps = _read_heap(file) if kind == "allocation" else _read_cpu(file)
    symbols = Symbols(maps)
    counts: Counter[str] = Counter()
    weights: Counter[str] = Counter()
    for addresses, count, weight in samples:
        # A return address may already lie in the next function; the call is just before it.
        frames = [symbols.name(address - 1) for address in reversed(addresses)]
        stack = ";".join([frame for frame in frames if not NOISE.match(frame)] or frames)
        counts[stack] += count
        weights[stack] += weight
    return [
        {"type": "stack", "stack": s, "samples": counts[s], "weight": weights[s]} for s in counts
    ]


def _read_heap(prefix: Path) -> tuple[list[Sample], str]:
    text = max(prefix.parent.glob(f"{prefix.name}*.heap")).read_text(errors="surrogateescape")
    samples = [
        ([int(address, 16) for address in stack.split()], int(count), int(size))
        for count, size, stack in HEAP_LINE.findall(text)
    ]
    return samples, text.partition("MAPPED_LIBRARIES:")[2]


def _read_cpu(file: Path) -> tuple[list[Sample], str]:
    """The file is 64-bit words: a header, then (count, depth, addresses) up to a count of zero."""
    content = file.read_bytes()
    words = np.frombuffer(content, np.uint64, len(content) // 8).tolist()
    at = 5

    def records() -> Iterator[Sample]:
        nonlocal at
        while count := words[at]:
            leaf, *callers = words[at + 2 : at + 2 + words[at + 1]]
            at += 3 + len(callers)
            yield [leaf + 1, *callers], count, count

    return list(records()), content[(at + 3) * 8 :].decode(errors="surrogateescape")
