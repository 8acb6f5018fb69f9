"""Reading a large LOG, `rockslab bench` beside db_bench, and what `compare` can tell."""

import os
import subprocess
from pathlib import Path

import numpy as np

from benchmarks.peers import system_rocksdb
from benchmarks.timing import BIN, command, report, seconds
from rockslab import rocksdb

ROCKSLAB = BIN / "rockslab"


def run(folder: Path) -> None:
    _large_logs(folder)
    _comparisons(folder)
    system_rocksdb()
    flags = {"benchmarks": "fillrandom,readrandom,readseq", "num": 500_000, "cache_size": 32 << 20}
    words = [f"--{name}={value}" for name, value in flags.items()]
    report(
        "three benchmarks by rockslab bench", command(ROCKSLAB, "bench", "--engine=system", *words)
    )
    report(
        "  by db_bench", command("db_bench", f"--db={folder / 'db_bench'}", "--histogram", *words)
    )


def _large_logs(folder: Path) -> None:
    """A real LOG that is nearly all flushes, compactions and stalls, repeated."""
    options = rocksdb.Options(create_if_missing=True, write_buffer_size=1 << 16)
    options.level0_slowdown_writes_trigger = 4
    chance = np.random.default_rng(1)
    with rocksdb.DB(folder / "busy", options) as db:
        for _ in range(1000):
            db.put_many(chance.integers(10**4, size=100).astype(">u8"), [chance.bytes(500)] * 100)
    text = (db.path / "LOG").read_bytes()
    for size in (10**8, 10**9):
        with (folder / "LOG").open("wb") as file:
            file.writelines([text] * (size // len(text) + 1))
        os.sync()
        reader = subprocess.Popen([ROCKSLAB, "import", folder / "LOG"], stdout=subprocess.DEVNULL)
        ended = []
        took = seconds(lambda reader=reader, ended=ended: ended.extend(os.wait4(reader.pid, 0)))
        assert ended[1] == 0
        result = f"{took:.1f} s, {size / took / 1e6:.0f} MB/s, {ended[2].ru_maxrss >> 10} MiB"
        report(f"rockslab import, a LOG of {size // 10**6:,} MB", result)


def _comparisons(folder: Path) -> None:
    flags = ["--benchmarks=fillseq,flush,readmissing", "--num=300000", "--repeats=4"]
    for name, bits in {"first": 10, "again": 10, "no filter": 0}.items():
        command(ROCKSLAB, "bench", *flags, f"--bloom_bits={bits}", "--results", folder / name)
    for name, expected in {"again": 0, "no filter": 1}.items():
        done = subprocess.run(
            [ROCKSLAB, "compare", folder / "first", folder / name], capture_output=True
        )
        status = f"exits with {done.returncode}"
        report(f"rockslab compare, {name}", status, f"{expected}", done.returncode == expected)
