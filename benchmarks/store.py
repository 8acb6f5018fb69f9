"""Opening and questioning many stored trials."""

import os
from pathlib import Path

import rockslab as rl
from benchmarks.timing import report, seconds, sweep
from rockslab.store.seal import sealed


def run(folder: Path) -> None:
    workload = rl.Workload(readers=rl.Get(), seconds=0.2, warmup=0)
    vary = {"engine.bloom_bits": list(range(10))}
    real = sweep(rl.RocksDB(), rl.Dataset(keys=100_000), workload, vary=vary)
    for trials in (1000, 10_000):
        _time(trials, _copies(real, trials, folder / str(trials)))


def _copies(real: rl.Runs, trials: int, folder: Path) -> Path:
    """Real records, each stored again under many block numbers.

    Spaces, which base64 ignores, keep the copies' histograms from being decoded only once.
    """
    (run := folder / "trials/key/run-1").mkdir(parents=True)
    for block in range(trials // len(real)):
        for trial in real:
            path = run / f"b{block:03}-a{trial.arm:03}.json"
            (reads,) = trial.summary["operations"]
            unlike = reads | {"service": reads["service"] + " " * (block % 100)}
            path.write_bytes(sealed(trial.summary | {"block": block, "operations": [unlike]}))
            os.link(trial.record.path.with_suffix(".parquet"), path.with_suffix(".parquet"))
    os.sync()
    return folder


def _time(trials: int, folder: Path) -> None:
    for metric in ("ops_per_s", "p99_ns"):
        took = seconds(lambda metric=metric: rl.load(folder).compare(metric, by="bloom_bits"))
        report(f"{trials:,} trials: load, and compare {metric}", f"{took:.2f} s", "2 s", took <= 2)
    report(
        f"{trials:,} trials: load, and frame", f"{seconds(lambda: rl.load(folder).frame()):.2f} s"
    )
