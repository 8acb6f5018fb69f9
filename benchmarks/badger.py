"""Badger behind our runner, over Badger in a plain Go loop."""

import functools
import shutil
import subprocess
from pathlib import Path

import rockslab as rl
from benchmarks.peers import ROOT
from benchmarks.timing import report, side_by_side, sweep
from rockslab.common import settings
from rockslab.measure.datasets import DatasetCache
from rockslab.measure.lock import machine_lock

BLOCKS = 7
DATASET = rl.Dataset(keys=1_000_000, value_size=128, compression_ratio=1, key_format="binary")
GROUPS = {
    "get": rl.Get(count=300_000),
    "load": rl.Batch(size=1000, count=1500),
    "scan": rl.Scan(length=1000, count=4000),
}


def run(folder: Path) -> None:
    loop = folder / "badger_loop"
    build = ["go", "build", "-o", loop, ROOT / "benchmarks/badger_loop.go"]
    subprocess.run(build, cwd=ROOT / "rockslab/native/engines/badger", check=True)
    for task in GROUPS:
        arms = {
            "ours": functools.partial(_ours, task),
            "theirs": functools.partial(_theirs, task, loop),
        }
        rates = side_by_side("keys_per_s", arms, BLOCKS)
        ratio = rates["ours"] / rates["theirs"]
        result = f"{rates['ours']:value} / {rates['theirs']:value} = {ratio}"
        report(task, result, "within 10%", abs(ratio.value - 1) <= 0.1)


def _specs(task: str) -> tuple[rl.Badger, rl.Dataset]:
    engine = rl.Badger(value_threshold=20, read_only=task != "load")
    return engine, DATASET.replace(shape="empty" if task == "load" else "sorted")


def _ours(task: str, block: int) -> float:
    group = GROUPS[task]
    workload = rl.Workload(main=group, before=() if task == "load" else group, drain=False)
    return sweep(*_specs(task), workload, seed=block).estimate("keys_per_s").value


def _theirs(task: str, loop: Path, block: int) -> float:
    cache, db = DatasetCache(settings.scratch_folder()), loop.with_name("db")
    with machine_lock():
        cache.build(*_specs(task))
        cache.clone(*_specs(task), db)
        rate = subprocess.check_output([loop, task, db, str(DATASET.keys), str(GROUPS[task].count)])
    shutil.rmtree(db)
    return float(rate)
