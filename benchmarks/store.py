"""Opening and questioning many stored trials."""

import json
import os
from pathlib import Path

import rockslab as rl
from benchmarks.timing import report, seconds, sweep


def run(folder: Path) -> None:
    workload = rl.Workload(readers=rl.Get(), seconds=0.2, warmup=0)
    vary = {"engine.bloom_bits": list(range(10))}
    real = sweep(rl.RocksDB(), rl.Dataset(keys=100_000), workload, vary=vary)
    for trials in (1000, 10_000):
        _time(trials, _copies(real, trials, folder / str(trials)))


def _copies(real: rl.Runs, trials: int, folder: Path) -> Path:
    """Real records, each stored again under many block numbers."""
    (run := folder / "trials/key/run-1").mkdir(parents=True)
    for block in range(trials // len(real)):
        for trial in real:
            path = run / f"b{block:03}-a{trial.arm:03}.json"
            path.write_text(json.dumps(trial.summary | {"block": block}))
            os.link(trial.record.path.with_suffix(".parquet"), path.with_suffix(".parquet"))
    return folder


def _time(trials: int, folder: Path) -> None:
    for metric in ("ops_per_s", "p99_ns"):
        took = seconds(lambda metric=metric: rl.load(folder).compare(metric, by="bloom_bits"))
        report(f"{trials:,} trials: load, and compare {metric}", f"{took:.2f} s", "2 s", took <= 2)
    report(
        f"{trials:,} trials: load, and frame", f"{seconds(lambda: rl.load(folder).frame()):.2f} s"
    )
