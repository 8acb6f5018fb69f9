"""The time to a 4 GB database: by ingest, by db_bench's two ways, and by cloning."""

import shutil
from collections.abc import Callable
from pathlib import Path

import rockslab as rl
from benchmarks.peers import db_bench
from benchmarks.timing import report, seconds, side_by_side
from rockslab.common import settings
from rockslab.measure import page_cache
from rockslab.measure.datasets import DatasetCache

KEYS, VALUE_SIZE = 5_000_000, 800
PEERS = {"filluniquerandom,waitforcompaction": 8, "fillseq,flush": 2}


def run(folder: Path) -> None:
    engine = rl.RocksDB(compression="none")
    dataset = rl.Dataset(keys=KEYS, value_size=VALUE_SIZE, key_format="binary")
    cache = DatasetCache(settings.scratch_folder())

    def ours(shape: str) -> Callable[[int], float]:
        def build(block: int) -> float:
            took = seconds(lambda: cache.build(engine, dataset.replace(shape=shape)))
            cache.shrink(0)
            return took

        return build

    def theirs(benchmarks: str) -> Callable[[int], float]:
        def build(block: int) -> float:
            flags = {"num": KEYS, "value_size": VALUE_SIZE, "compression_type": "none"}
            took = seconds(lambda: db_bench(folder / "db", benchmarks=benchmarks, **flags))
            shutil.rmtree(folder / "db")
            return took

        return build

    arms = {shape: ours(shape) for shape in ("sorted", "layered")}
    times = side_by_side("build_s", arms | {name: theirs(name) for name in PEERS}, blocks=3)
    for shape in arms:
        report(f"4 GB, {shape}", times[shape])
    for name, target in PEERS.items():
        ratio = times[name] / times["sorted"]
        result = f"{times[name]:value}, {ratio} of sorted"
        report(f"db_bench {name}", result, f"at least {target}×", ratio.value >= target)

    cache.build(engine, dataset)
    clones = [folder / f"clone-{number}" for number in range(5)]
    took = max(seconds(lambda c=clone: cache.clone(engine, dataset, c)) for clone in clones)
    report("clone, the slowest of 5", f"{took * 1000:.1f} ms", "under 50 ms", took < 0.05)
    took = seconds(lambda: page_cache.preload(clones[0]))
    report("making sure that it is in the page cache", f"{took * 1000:.0f} ms")
