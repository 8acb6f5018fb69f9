"""Turns specs into the runner's requests."""

from pathlib import Path

from rockslab.common.errors import SpecError
from rockslab.common.files import Json
from rockslab.common.units import MIB
from rockslab.describe.dataset import Dataset, ExistingDataset
from rockslab.describe.engines import Engine
from rockslab.describe.operations import Command, Merge, Mix, Operation
from rockslab.describe.ordering import SerialPut, SnapshotCheck
from rockslab.describe.service import Service
from rockslab.describe.setup import Setup
from rockslab.describe.workload import Workload
from rockslab.measure.engines import engine_config, engine_facts
from rockslab.measure.machine import cores
from rockslab.measure.placement import Placement

OFF_BEAT = 1.00103
"""A profiled rate is raised by this, so that the kernel's sampling tick, which a round rate
divides evenly, does not always land at the same point of an operation."""


def ingest_request(engine: Engine, dataset: Dataset, path: Path) -> Json:
    return {
        "task": "ingest",
        **engine_config(engine, path),
        "dataset": {**dataset.plain(), "highest_index": dataset.keys - 1},
        "threads": 2 * cores(),  # some write while others wait for their files to sync
    }


def check_supported(setup: Setup) -> None:
    """Raises if the workload needs something that the engine lacks under these options."""
    facts = engine_facts(setup.engine)
    if facts.read_only and (setup.workload.writes or setup.dataset.shape == "empty"):
        raise SpecError("A read-only engine needs a built dataset, and a workload that only reads.")
    if setup.host.wal_place != setup.host.data and facts.stores and not facts.can_place_wal:
        raise SpecError(f"{setup.engine} keeps its WAL with its data; drop wal= from the Host.")
    for operation in setup.workload.operations():
        if isinstance(operation, SerialPut) and operation.release == "wal" and not facts.can_notify:
            raise SpecError(
                f"SerialPut(release='wal') needs a callback from the WAL, which {setup.engine} "
                "does not give. RocksDB does from 9.4, without disable_wal or transactions."
            )
        wants = {
            "snapshots": isinstance(operation, SnapshotCheck) and not facts.can_snapshot,
            "a merge operator": isinstance(operation, Merge) and not facts.can_merge,
            "writes that sync one by one": getattr(operation, "sync", False) and not facts.can_sync,
            "reverse scans": getattr(operation, "reverse", False) and not facts.can_reverse,
            "flushes and compactions on demand": (
                isinstance(operation, Command)
                and operation.action != "levels"
                and not facts.can_compact
            ),
        }
        for what in filter(wants.get, wants):
            name = type(operation).__name__
            raise SpecError(
                f"{name} needs {what}, which {setup.engine.kind} lacks under these options."
            )


def database_config(engine: Engine, dataset: Dataset, place: Placement) -> Json:
    config = engine_config(engine, place.path, place.wal_path)
    if isinstance(dataset, ExistingDataset):
        config["engine"]["column_family"] = dataset.column_family
    return config


def trial_request(setup: Setup, seed: int, place: Placement, key_file: Path | None = None) -> Json:
    dataset, workload, stores = setup.dataset, setup.workload, engine_facts(setup.engine).stores
    keys = {"highest_index": setup.key_range - 1} | (
        {"key_file": str(key_file)} if key_file else {}
    )
    steps = zip(workload.steps, workload.before, strict=False)
    unknown_size = not setup.keeps_its_keys and setup.values_are_known
    # A drain would flush just what a crash might lose.
    drain = workload.drain and workload.writes and not workload.crash_within
    in_ram = {"folders": list(map(str, place.ram_folders)), "limit_bytes": place.ram_limit_bytes}
    return {
        "task": "crash" if workload.crash_within else "trial",
        **database_config(setup.engine, dataset, place),
        "dataset": dataset.plain() | keys,
        "first_new_index": dataset.keys,
        "seed": seed,
        "verify": stores and setup.values_are_known,
        "before": [
            _phase(step, setup, place) | {"measured": step is given} for step, given in steps
        ],
        "workload": _phase(workload, setup, place),
        "drain": drain,
        # Space amplification needs the live bytes. They are counted only if they are not known.
        "census": stores and (workload.digest or (drain and unknown_size)),
        "digest": workload.digest,
        "crash_within_s": workload.crash_within,
        "ram": in_ram if place.ram_folders else None,
        "service": service_request(workload.service, dataset) if workload.serves else None,
        "endpoint": workload.service.endpoint(),
    }


def service_request(service: Service, dataset: Dataset) -> Json:
    limit = max(MIB, dataset.value_size)
    return {"threads": service.threads, "lookup": service.lookup, "port": 0, "body_limit": limit}


def _phase(workload: Workload, setup: Setup, place: Placement) -> Json:
    # One core is left for the engine's own threads and the kernel.
    spare_core = workload.threads < cores()
    groups = [
        {
            "name": name,
            "threads": group.threads,
            "rate": group.rate and group.rate * (OFF_BEAT if setup.profile else 1),
            "burst": group.burst,
            "count": group.count,
            "connections": group.connections,
            "trace": group.trace,
            "spin": group.rate is not None and (spare_core if group.spin is None else group.spin),
            "operations": [
                _operation(operation, setup)
                | {"name": label, "weight": operation.weight if isinstance(group, Mix) else 1}
                | {"log_path": f"{place.wal_path or place.path}/group{number}-thread"}
                for label, operation in group.operations.items()
            ],
        }
        for number, (name, group) in enumerate(workload.groups.items())
    ]
    times = {"warmup_s": workload.warmup_s, "interval_s": workload.interval_s}
    writes = any(op.writes for g in workload.groups.values() for op in g.operations.values())
    return {"seconds": workload.seconds, **times, "groups": groups, "writes": writes}


def _operation(operation: Operation, setup: Setup) -> Json:
    request = operation.plain()
    request["keys"]["count"] = operation.keys.count or setup.dataset.keys
    if isinstance(operation, SerialPut):
        request["log_direct"] = setup.host.wal_place == "disk"
    if isinstance(operation, SnapshotCheck):
        (writers,) = setup.workload.versioned_batches
        request |= {"rows": writers.threads, "size": writers.size}
    return request
