"""Twelve five-second trials, each on a fresh 4 GB database: a sweep against a db_bench script."""

from pathlib import Path

import rockslab as rl
from benchmarks.peers import db_bench, system_rocksdb
from benchmarks.timing import report, seconds, sweep

KEYS, VALUE_SIZE, SECONDS = 5_000_000, 800, 5
THREADS, REPEATS = [1, 2, 4], 4


def run(folder: Path) -> None:
    engine = system_rocksdb(compression="none")
    dataset = rl.Dataset(keys=KEYS, value_size=VALUE_SIZE, key_format="binary")
    workload = rl.Workload(readers=rl.Get(), writer=rl.Put(rate=10_000), seconds=SECONDS)
    vary = {"readers.threads": THREADS}
    ours = seconds(lambda: sweep(engine, dataset, workload, vary=vary, repeats=REPEATS))
    theirs = seconds(lambda: _script(folder / "db_bench"))
    report("rockslab, with its dataset and warm-ups", f"{ours:.0f} s")
    report("db_bench, reloading by fillseq", f"{theirs:.0f} s")
    report("sooner by", f"{theirs / ours:.2f}×", "2× or more", theirs >= 2 * ours)


def _script(folder: Path) -> None:
    shared = {"num": KEYS, "value_size": VALUE_SIZE, "compression_type": "none"}
    timed = {"duration": SECONDS, "benchmark_write_rate_limit": 10_000 * (16 + VALUE_SIZE)}
    for threads in THREADS * REPEATS:
        db_bench(folder, benchmarks="fillseq,flush", disable_wal=1, **shared)
        db_bench(
            folder,
            benchmarks="readwhilewriting",
            use_existing_db=1,
            threads=threads,
            **shared | timed,
        )
