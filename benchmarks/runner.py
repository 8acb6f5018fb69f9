"""What the runner itself costs, on the engine that does nothing."""

from pathlib import Path

import rockslab as rl
from benchmarks.timing import report, sweep
from rockslab.common.units import format_ns

GROUPS = {
    "get, uniform keys": rl.Get(),
    "put, uniform keys": rl.Put(),
    "mix of get and put": rl.Mix(reads=rl.Get(), writes=rl.Put()),
    "get, unique keys": rl.Get(keys=rl.Unique()),
    "get, zipfian keys": rl.Get(keys=rl.Zipfian()),
}


def run(folder: Path) -> None:
    dataset = rl.Dataset(keys=100_000_000)
    workload = rl.Workload(load=rl.Get(), seconds=1, warmup=0.1)
    runs = sweep(rl.Null(), dataset, workload, vary={"load": GROUPS}, repeats=3)
    for name in GROUPS:
        cost_ns = 1e9 / runs.where(load=name).frame().groupby("block")["ops_per_s"].sum().mean()
        target = "at most 40 ns" if "uniform" in name else ""
        report(f"per operation: {name}", format_ns(cost_ns), target, cost_ns <= 40)

    paced = rl.Workload(load=rl.Get(rate=15_000), seconds=1, warmup=0.1)
    runs = sweep(rl.Null(), dataset, paced, vary={"load.spin": [True, False]}, repeats=3)
    for spin, how in {True: "spinning", False: "asleep"}.items():
        late = runs.histogram("lateness", spin=spin).percentiles([50, 99])
        report(f"lateness at 15,000/s, {how}: p50, p99", ", ".join(map(format_ns, late)))
    _memory()


def _memory() -> None:
    workload = rl.Workload(
        reads=rl.Get(keys=rl.Zipfian()),
        writes=rl.Put(keys=rl.Unique(), rate=100_000),
        seconds=1,
        warmup=0,
        interval=0.01,
    )
    for seconds, keys in [(1, 10**6), (1, 10**10), (30, 10**6)]:
        runs = sweep(rl.Null(), rl.Dataset(keys=keys), workload.replace(seconds=seconds))
        report(f"peak RSS, {seconds} s on {keys:,} keys", runs.estimate("peak_rss_bytes"))
