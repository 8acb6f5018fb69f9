"""Twelve five-second trials, each on a fresh 4 GB database: a sweep against a db_bench script."""

import shutil
from pathlib import Path

import rockslab as rl
from benchmarks.peers import db_bench, system_rocksdb
from benchmarks.timing import report, seconds, side_by_side, sweep
from rockslab.common import settings
from rockslab.measure.datasets import DatasetCache

KEYS, VALUE_SIZE, SECONDS, WRITE_RATE = 5_000_000, 800, 5, 10_000
THREADS, REPEATS = [1, 2, 4], 4


def run(folder: Path) -> None:
    arms = {
        "a sweep, with its dataset and warm-ups": lambda block: _sweep_s(warmup=None),
        "the same without warm-ups, as db_bench runs": lambda block: _sweep_s(warmup=0),
        "script": lambda block: _script_s(folder / "db_bench"),
    }
    times = side_by_side("elapsed_s", arms, blocks=3)
    script = times.pop("script")
    report("db_bench, reloading by fillseq", script)
    for name, ours in times.items():
        ratio = script / ours
        report(name, f"{ours}, sooner by {ratio}", "2× or more", ratio.value >= 2)


def _sweep_s(warmup: float | None) -> float:
    engine = system_rocksdb(compression="none")
    dataset = rl.Dataset(keys=KEYS, value_size=VALUE_SIZE, key_format="binary")
    writer = rl.Put(rate=WRITE_RATE)
    workload = rl.Workload(readers=rl.Get(), writer=writer, seconds=SECONDS, warmup=warmup)
    vary = {"readers.threads": THREADS}
    took = seconds(lambda: sweep(engine, dataset, workload, vary=vary, repeats=REPEATS))
    DatasetCache(settings.scratch_folder()).shrink(0)
    return took


def _script_s(folder: Path) -> float:
    shared = {"num": KEYS, "value_size": VALUE_SIZE, "compression_type": "none"}
    timed = {"duration": SECONDS, "benchmark_write_rate_limit": WRITE_RATE * (16 + VALUE_SIZE)}

    def script() -> None:
        for threads in THREADS * REPEATS:
            db_bench(folder, benchmarks="fillseq,flush", disable_wal=1, **shared)
            db_bench(
                folder,
                benchmarks="readwhilewriting",
                use_existing_db=1,
                threads=threads,
                **shared | timed,
            )

    took = seconds(script)
    shutil.rmtree(folder)
    return took
