"""Turns specs into the runner's requests."""

from pathlib import Path

from rockslab.common.files import Json
from rockslab.describe.dataset import Dataset
from rockslab.describe.engines import Engine
from rockslab.describe.operations import Group, Mix
from rockslab.describe.setup import Setup
from rockslab.describe.workload import Workload
from rockslab.measure.engines import engine_config, engine_facts
from rockslab.measure.machine import cores


def ingest_request(engine: Engine, dataset: Dataset, path: Path) -> Json:
    return {
        "task": "ingest",
        **engine_config(engine, path),
        "dataset": {**dataset.plain(), "highest_index": dataset.keys - 1},
        "threads": cores(),
    }


def trial_request(setup: Setup, seed: int, path: Path, wal_path: Path | None = None) -> Json:
    dataset, workload = setup.dataset, setup.workload
    drain = workload.drain and workload.writes
    return {
        "task": "trial",
        **engine_config(setup.engine, path, wal_path),
        "dataset": {**dataset.plain(), "highest_index": setup.key_range - 1},
        "first_new_index": dataset.keys,
        "seed": seed,
        "verify": engine_facts(setup.engine).stores,
        "before": [_workload(Workload(untimed=group), dataset) for group in workload.before],
        "workload": _workload(workload, dataset),
        "drain": drain,
        # Space amplification needs the live bytes. They are counted only if they are not known.
        "census": drain and not setup.keeps_its_keys,
    }


def _workload(workload: Workload, dataset: Dataset) -> Json:
    # One core is left for the engine's own threads and the kernel.
    spare_core = sum(group.threads for group in workload.groups.values()) < cores()
    return {
        "seconds": workload.seconds,
        "warmup_s": workload.warmup_s,
        "interval_s": workload.interval_s,
        "groups": [
            _group(name, group, dataset, spare_core) for name, group in workload.groups.items()
        ],
    }


def _group(name: str, group: Group, dataset: Dataset, spare_core: bool) -> Json:
    operations = [
        {
            **operation.plain(),
            "name": label,
            "weight": operation.weight if isinstance(group, Mix) else 1,
            "keys": {**operation.keys.plain(), "count": operation.keys.count or dataset.keys},
        }
        for label, operation in group.operations.items()
    ]
    return {
        "name": name,
        "threads": group.threads,
        "rate": group.rate,
        "count": group.count,
        "trace": group.trace,
        "spin": group.rate is not None and (spare_core if group.spin is None else group.spin),
        "operations": operations,
    }
