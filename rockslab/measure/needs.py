"""Estimates the time, disk and memory that trials need, and finds what the machine lacks."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass

from rockslab.common.errors import SpecError
from rockslab.common.files import nearest_existing
from rockslab.common.units import MIB, format_bytes
from rockslab.describe.dataset import ExistingDataset
from rockslab.describe.operations import Group
from rockslab.describe.setup import Setup
from rockslab.describe.workload import Workload
from rockslab.measure.datasets import DatasetCache, dataset_key, is_ingested
from rockslab.measure.engines import engine_facts
from rockslab.measure.machine import available_memory_bytes, cores
from rockslab.measure.placement import SPARE_SHARE, ram_filesystem
from rockslab.measure.scratch import SHARED_MEMORY

# Rough speeds of a small cloud machine. The progress bar corrects them as trials finish.
OVERHEAD_S = 0.2
CALL_S = 2e-6
KEY_S = 1e-6
WRITTEN_BYTES_PER_S = 400e6
INGESTED_BYTES_PER_CORE_S = 400e6

RUNNER_BYTES = 24 * MIB
THREAD_BYTES = MIB // 2
# What a tree holds on disk, as a multiple of its live data.
SPACE_FACTOR = {"empty": 0, "sorted": 1.05, "layered": 1.6, "grown": 1.6}


@dataclass(frozen=True)
class Needs:
    seconds: float
    disk_bytes: float
    memory_bytes: float
    lacking: list[str]


def needs(trials: Sequence[Setup], cache: DatasetCache) -> Needs:
    """For running these trials one after another, with the datasets that are not yet cached."""
    setups = list({id(setup): setup for setup in trials}.values())
    unbuilt = unbuilt_datasets(setups, cache)
    seconds = sum(map(build_seconds, unbuilt)) + sum(map(trial_seconds, trials))
    disk = sum(map(dataset_bytes, unbuilt)) + max(map(_trial_disk_bytes, setups), default=0)
    memory = max(map(_capped_memory_bytes, setups), default=0)

    lacking = []
    wanted = {dataset_key(setup.engine, setup.dataset) for setup in setups}
    evictable = sum(size for key, size in cache.sizes().items() if key not in wanted)
    free = free_bytes(cache) + evictable
    if disk > free:
        lacking.append(
            f"{format_bytes(disk)} of disk for scratch data, and {format_bytes(free)} is free "
            "(choose another place with --scratch, or a smaller dataset)"
        )
    if memory > (available := available_memory_bytes()):
        lacking.append(
            f"{format_bytes(memory)} of memory, and {format_bytes(available)} is available"
        )
    files = max(map(ram_file_bytes, setups), default=0)
    if (
        files
        and ram_filesystem() == "tmpfs"
        and files > (room := shutil.disk_usage(SHARED_MEMORY).free)
    ):
        lacking.append(
            f"{format_bytes(files)} in {SHARED_MEMORY}, and {format_bytes(room)} is free "
            "(in Docker, raise --shm-size)"
        )
    return Needs(seconds, disk, memory, lacking)


def free_bytes(cache: DatasetCache) -> int:
    return shutil.disk_usage(nearest_existing(cache.scratch)).free


def unbuilt_datasets(setups: Sequence[Setup], cache: DatasetCache) -> list[Setup]:
    """One setup for each dataset that has to be built."""
    by_key = {dataset_key(setup.engine, setup.dataset): setup for setup in setups}
    return [setup for key, setup in by_key.items() if key and not cache.has(key)]


def build_seconds(setup: Setup) -> float:
    dataset = setup.dataset
    if isinstance(dataset, ExistingDataset):
        return OVERHEAD_S + dataset.stored_bytes / WRITTEN_BYTES_PER_S
    if is_ingested(setup.engine, dataset):
        size = dataset.keys * (dataset.entry_bytes + 100) * SPACE_FACTOR[dataset.shape]
        return OVERHEAD_S + size / INGESTED_BYTES_PER_CORE_S / cores()
    rewrites = 4
    per_key_s = KEY_S + rewrites * dataset.entry_bytes / WRITTEN_BYTES_PER_S
    return OVERHEAD_S + (dataset.writes or dataset.keys) * per_key_s


def trial_seconds(setup: Setup) -> float:
    return OVERHEAD_S + sum(_running_seconds(setup, step) for step in setup.workload.steps)


def dataset_bytes(setup: Setup) -> float:
    if isinstance(setup.dataset, ExistingDataset):
        return setup.dataset.stored_bytes
    return setup.dataset.keys * _stored_entry_bytes(setup) * SPACE_FACTOR[setup.dataset.shape]


def written_bytes(setup: Setup, place: str) -> float:
    """The most that a trial's new files take at one time, on "disk" or in "ram"."""
    facts, host = engine_facts(setup.engine), setup.host
    if not facts.stores:
        return 0
    keys = written_keys(setup)
    logs = min(keys * setup.dataset.entry_bytes, facts.write_buffer_bytes)
    # Compaction drops overwritten keys, but holds its input and output at once.
    stored = 2 * min(keys, setup.key_range) if facts.compacts else keys
    tables = stored * _stored_entry_bytes(setup)
    return logs * (host.wal_place == place and facts.durability != "none") + tables * (
        host.data == place
    )


def _trial_disk_bytes(setup: Setup) -> float:
    facts = engine_facts(setup.engine)
    copied = facts.stores and not facts.immutable_suffixes
    return written_bytes(setup, "disk") + (dataset_bytes(setup) if copied else 0)


def ram_file_bytes(setup: Setup) -> float:
    copied = setup.host.data == "ram" and engine_facts(setup.engine).stores
    return written_bytes(setup, "ram") + (dataset_bytes(setup) if copied else 0)


def written_keys(setup: Setup) -> float:
    return sum(
        _calls(setup, group, _running_seconds(setup, step))
        * _keys_per_call(group, writes_only=True)
        for step in setup.workload.steps
        for group in step.groups.values()
    )


def memory_bytes(setup: Setup) -> float:
    """What the runner itself holds: caches and write buffers count as far as they can fill."""
    facts, workload, entry = engine_facts(setup.engine), setup.workload, setup.dataset.entry_bytes
    read_keys = max(
        (op.keys.count or setup.dataset.keys for op in workload.operations() if op.reads), default=0
    )
    threads = sum(
        group.threads * (THREAD_BYTES + _keys_per_call(group) * entry)
        for group in workload.groups.values()
    )
    cached = min(facts.cache_bytes, read_keys * entry)
    buffered = min(facts.write_buffer_bytes, written_keys(setup) * entry)
    return RUNNER_BYTES + threads + cached + buffered


def _capped_memory_bytes(setup: Setup) -> float:
    needed, cap = memory_bytes(setup), setup.host.memory
    if setup.host.uses_ram:
        needed = (needed + ram_file_bytes(setup)) / SPARE_SHARE
    if cap and needed > cap:
        raise SpecError(
            f"The engine's cache and buffers, and any files in RAM, need "
            f"{format_bytes(needed)}, which is more than the memory cap of {format_bytes(cap)}. "
            "Shrink them, or raise the cap."
        )
    return cap or needed


def _stored_entry_bytes(setup: Setup) -> float:
    dataset = setup.dataset
    ratio = dataset.compression_ratio if engine_facts(setup.engine).compresses else 1
    return dataset.key_size + dataset.value_size * ratio


def _running_seconds(setup: Setup, workload: Workload) -> float:
    """From the warm-up to the last write."""
    counted = [g.count / _speed(setup, g) for g in workload.groups.values() if g.count]
    ends = [max(counted, default=None), workload.seconds]
    timed = min(end for end in ends if end is not None)
    return workload.warmup_s + timed + (workload.crash_within or 0)


def _calls(setup: Setup, group: Group, seconds: float) -> float:
    return group.count or _speed(setup, group) * seconds


def _speed(setup: Setup, group: Group) -> float:
    """Calls per second."""
    per_key_s = KEY_S + setup.dataset.entry_bytes / WRITTEN_BYTES_PER_S
    unpaced = 1 / (CALL_S + _keys_per_call(group) * per_key_s)
    return min(group.rate or unpaced, unpaced)


def _keys_per_call(group: Group, writes_only: bool = False) -> float:
    operations = group.operations.values()
    counted = [operation for operation in operations if operation.writes or not writes_only]
    total = sum(operation.weight for operation in operations) or 1
    return sum(operation.weight * operation.keys_per_call for operation in counted) / total
