"""The write-path studies' main ratios, by us and by db_bench, on one library and one ramfs."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import rockslab as rl
from benchmarks.peers import db_bench, system_rocksdb
from benchmarks.timing import report, side_by_side, sweep
from rockslab.measure.placement import ram_folder

BLOCKS = 6
NO_STALLS = {"level0_slowdown_writes_trigger": 100, "level0_stop_writes_trigger": 1000}

Arm: TypeAlias = tuple[dict[str, object], dict[str, object]]
"""Our options, and db_bench's flags for the same."""


def run(folder: Path) -> None:
    shared = {**NO_STALLS, "write_buffer_size": 2**23, "max_write_buffer_number": 6}
    dataset = rl.Dataset(keys=100_000, key_size=20, value_size=5678, compression_ratio=1)
    _compare(
        folder,
        (shared | {"compression": "none"}, shared | {"compression_type": "none"}),
        dataset,
        rl.Put(count=dataset.keys),
        {"synced WAL": ({"sync": True},) * 2, "no WAL": ({"disable_wal": True},) * 2},
    )

    shared = {
        "max_write_buffer_number": 16,
        "max_background_jobs": 64,
        "disable_auto_compactions": True,
        "enable_pipelined_write": False,
    }
    relaxed = {"unordered_write": True}
    prepared = {"two_write_queues": True, "skip_concurrency_control": True}
    modes = {
        "vanilla": ({}, {}),
        "WritePrepared": (
            relaxed | prepared | {"transactions": "write_prepared"},
            relaxed | {"transaction_db": True},
        ),
        "relaxed": (relaxed, relaxed),
    }
    for log, disable_wal in {"WAL": False, "no WAL": True}.items():
        common = shared | {"disable_wal": disable_wal}
        arms = {f"{mode}, {log}": arm for mode, arm in modes.items()}
        writers = rl.Batch(size=8, threads=32, count=64_000)
        _compare(folder, (common, common), rl.Dataset(keys=53_333), writers, arms)


def _compare(folder: Path, common: Arm, dataset: rl.Dataset, writers, arms: dict[str, Arm]) -> None:
    """Each arm over the first."""
    dataset = dataset.replace(key_format="binary", shape="empty")
    flags = {
        "benchmarks": "fillrandom",
        "histogram": 1,
        "num": dataset.keys,
        "key_size": dataset.key_size,
        "value_size": dataset.value_size,
        "compression_ratio": dataset.compression_ratio,
        "threads": writers.threads,
        "batch_size": writers.keys_per_call,
        "writes": writers.count * writers.keys_per_call // writers.threads,
    }

    def ours(options: dict[str, object]) -> Callable[[int], float]:
        engine = system_rocksdb(**common[0] | options)
        specs = engine, dataset, rl.Workload(writers=writers, drain=False), rl.Host(data="ram")
        return lambda block: sweep(*specs, seed=block).estimate("keys_per_s").value

    def theirs(more: dict[str, object]) -> Callable[[int], float]:
        def measure(block: int) -> float:
            with ram_folder(Path(tempfile.mkdtemp(dir=folder))) as (ram, wrapper):
                return db_bench(ram / "db", wrapper, seed=block + 1, **flags | common[1] | more)[0]

        return measure

    calls = {f"our {name}": ours(arm[0]) for name, arm in arms.items()}
    calls |= {f"their {name}": theirs(arm[1]) for name, arm in arms.items()}
    rates = side_by_side("keys_per_s", calls, BLOCKS)
    base, *others = arms
    for name in others:
        our, their = (rates[f"{who} {name}"] / rates[f"{who} {base}"] for who in ("our", "their"))
        overlap = our.low <= their.high and their.low <= our.high
        report(f"{name} over {base}", f"{our}; db_bench {their}", "intervals overlap", overlap)
