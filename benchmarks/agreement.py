"""Our throughput over db_bench's, on one library with the same options and the same files."""

import shutil
from collections.abc import Callable
from pathlib import Path

import rockslab as rl
from benchmarks.peers import db_bench, system_rocksdb
from benchmarks.timing import report, side_by_side, sweep
from rockslab.common import settings
from rockslab.measure.datasets import DatasetCache

BLOCKS = 27
KEYS = 1_000_000
SECONDS = 3
WRITE_RATE = 10_000
# db_bench's own default differs from version to version.
CACHE_BYTES = 2**30


def compare(what: str, ours: Callable[[int], float], theirs: Callable[[int], float]) -> None:
    rates = side_by_side("ops_per_s", {"ours": ours, "theirs": theirs}, BLOCKS)
    ratio = rates["ours"] / rates["theirs"]
    result = f"{rates['ours']:value} / {rates['theirs']:value} = {ratio}"
    report(what, result, "within 5%", abs(ratio.value - 1) <= 0.05)


def run(folder: Path) -> None:
    engine = system_rocksdb(block_cache=CACHE_BYTES)
    dataset = rl.Dataset(keys=KEYS, key_format="binary")
    cache = DatasetCache(settings.scratch_folder())
    cache.build(engine, dataset)

    def ours(data: rl.Dataset, workload: rl.Workload) -> Callable[[int], float]:
        def measure(block: int) -> float:
            runs = sweep(engine, data, workload.replace(drain=False), seed=block)
            return runs.estimate("main.ops_per_s").value

        return measure

    def theirs(data: rl.Dataset, **flags: object) -> Callable[[int], float]:
        def measure(block: int) -> float:
            cache.clone(engine, data, folder / "db")
            common = {"num": KEYS, "cache_size": CACHE_BYTES, "histogram": 1, "seed": block + 1}
            rates = db_bench(folder / "db", use_existing_db=int(data.complete), **common | flags)
            shutil.rmtree(folder / "db")
            return rates[-1]

        return measure

    empty = dataset.replace(shape="empty")
    for name, keys in {"fillseq": rl.Sequential(), "fillrandom": rl.Uniform()}.items():
        fill = rl.Workload(main=rl.Put(count=KEYS, keys=keys))
        compare(name, ours(empty, fill), theirs(empty, benchmarks=name))

    # Both fill the block cache by one scan first.
    scan = rl.Scan(keys=rl.Sequential(), length=KEYS, count=1)
    read = rl.Workload(main=rl.Get(), before=scan, seconds=SECONDS, warmup=0)
    flags = {"benchmarks": "readseq,readrandom", "duration": SECONDS}
    compare("readrandom", ours(dataset, read), theirs(dataset, **flags))

    flags["benchmarks"] = "readseq,readwhilewriting"
    flags["benchmark_write_rate_limit"] = WRITE_RATE * dataset.entry_bytes
    # db_bench releases its writes every 100 ms. An evenly paced writer is another workload: it
    # wakes for each put, which takes CPU time from the readers.
    writer = rl.Put(rate=WRITE_RATE, burst=WRITE_RATE // 10)
    for threads in (1, 4):
        both = read.replace(main=rl.Get(threads=threads), writer=writer)
        name = f"readwhilewriting, threads={threads}"
        compare(name, ours(dataset, both), theirs(dataset, threads=threads, **flags))
