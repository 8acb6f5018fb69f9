"""Builds datasets once, caches them by content, and clones them for trials."""

import json
import os
import shutil
from collections.abc import Collection
from pathlib import Path

from rockslab.common.errors import SpecError, TrialError
from rockslab.common.files import Json, digest, folder_bytes, is_ours, write_atomically
from rockslab.common.units import MIB
from rockslab.describe.dataset import Dataset, ExistingDataset
from rockslab.describe.engines import Engine
from rockslab.describe.keys import Sequential, Uniform, Unique
from rockslab.describe.operations import Batch
from rockslab.describe.setup import Setup
from rockslab.describe.workload import Workload
from rockslab.measure import originals
from rockslab.measure.engines import engine_facts, native_build
from rockslab.measure.placement import Placement
from rockslab.measure.request import database_config, ingest_request, trial_request
from rockslab.measure.runner import Tick, run_runner
from rockslab.measure.scratch import work_folder

RECIPE = 1
"""Raise this when the same spec would give other files than before."""


def is_ingested(engine: Engine, dataset: Dataset) -> bool:
    return dataset.shape in ("sorted", "layered") and engine_facts(engine).can_ingest


def dataset_key(engine: Engine, dataset: Dataset) -> str | None:
    """Equal for equal files. None if there is nothing to build."""
    facts = engine_facts(engine)
    if dataset.shape == "empty" or not facts.stores:
        return None
    if isinstance(dataset, ExistingDataset):
        return _existing_key(dataset)
    if dataset.shape == "layered" and not facts.can_layer:
        raise SpecError(
            f"{engine} cannot be laid out level by level, as shape='layered' asks. "
            "Use shape='grown', which real writes build."
        )
    layout = facts.ingested_layout if is_ingested(engine, dataset) else facts.written_layout
    build = engine.build and native_build(engine)  # a patched one keeps its name and version
    return digest([RECIPE, engine.kind, build, facts.version, layout, dataset.plain()])


def _existing_key(dataset: ExistingDataset) -> str:
    return digest([RECIPE, dataset.fingerprint, dataset.column_family, dataset.sample])


class DatasetCache:
    """Each dataset is a folder with the database in db/, and a list of its files."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.folder = scratch / "datasets"

    def has(self, key: str) -> bool:
        """False also if a file is missing, or has been written to."""
        try:
            listed = json.loads((self.folder / key / "files.json").read_text())
            return bool(listed == _file_states(self.folder / key / "db"))
        except (OSError, ValueError):
            return False

    def sizes(self) -> dict[str, int]:
        """The bytes of each dataset, the least recently used first."""
        folders = self.folder.glob("*") if is_ours(self.scratch) else []
        by_age = sorted(folders, key=lambda folder: folder.stat().st_mtime)
        return {folder.name: folder_bytes(folder) for folder in by_age}

    def shrink(self, limit_bytes: float, keep: Collection[str] = ()) -> None:
        sizes = self.sizes()
        total = sum(sizes.values())
        for key, size in sizes.items():
            if total > limit_bytes and key not in keep:
                shutil.rmtree(self.folder / key)
                total -= size

    def build(self, engine: Engine, dataset: Dataset, tick: Tick = lambda: None) -> None:
        key = dataset_key(engine, dataset)
        if key is None or self.has(key):
            return
        with work_folder(self.scratch) as work:
            built = work / key
            (built / "db").mkdir(parents=True)
            if isinstance(dataset, ExistingDataset):
                _adopt(dataset, built, work / "sampled", tick)
            else:
                result = run_runner(_build_request(engine, dataset, built / "db"), tick=tick).result
                if any(operation["errors"] for operation in result.get("operations", [])):
                    raise TrialError("the engine turned down some of its writes")
            write_atomically(built / "files.json", json.dumps(_file_states(built / "db")).encode())
            self.folder.mkdir(exist_ok=True)
            shutil.rmtree(self.folder / key, ignore_errors=True)  # a damaged one
            built.rename(self.folder / key)

    def drop(self, engine: Engine, dataset: Dataset) -> bool:
        """False if there is no such dataset."""
        if key := dataset_key(engine, dataset):
            shutil.rmtree(self.folder / key)
        return key is not None

    def file_of(self, dataset: ExistingDataset, name: str) -> Path:
        return self.folder / _existing_key(dataset) / name

    def key_file(self, engine: Engine, dataset: Dataset) -> Path | None:
        if isinstance(dataset, ExistingDataset) and dataset.sampled and engine_facts(engine).stores:
            return self.file_of(dataset, originals.KEYS)
        return None

    def clone(self, engine: Engine, dataset: Dataset, target: Path) -> None:
        """Fill a new folder with the built dataset. Immutable files are shared, by hard links."""
        target.mkdir()
        key = dataset_key(engine, dataset)
        if key is None:
            return
        os.utime(self.folder / key)
        _share(self.folder / key / "db", target, engine)


def _share(source: Path, target: Path, engine: Engine) -> None:
    immutable = tuple(engine_facts(engine).immutable_suffixes)
    for file in os.scandir(source):
        place = os.link if file.name.endswith(immutable) else shutil.copyfile
        place(file.path, target / file.name)


def _adopt(dataset: ExistingDataset, built: Path, spare: Path, tick: Tick) -> None:
    """The keys are drawn from a second clone: opening one would change it for older RocksDBs."""
    originals.clone(dataset.path, dataset.fingerprint, built / "db")
    spare.mkdir()
    _share(built / "db", spare, dataset.reader)
    reader = dataset.reader.replace(disable_auto_compactions=True, fill_cache=False)
    request = {"task": "sample", "sample": dataset.sample, "key_file": str(built / originals.KEYS)}
    answer = run_runner(request | database_config(reader, dataset, Placement(spare)), tick=tick)
    write_atomically(built / originals.ABOUT, json.dumps(answer.result).encode())


def _file_states(folder: Path) -> dict[str, list[int]]:
    return {f.name: [f.stat().st_size, f.stat().st_mtime_ns] for f in os.scandir(folder)}


def _build_request(engine: Engine, dataset: Dataset, path: Path) -> Json:
    if is_ingested(engine, dataset):
        return ingest_request(engine, dataset, path)
    writes = dataset.writes or dataset.keys
    order = Sequential() if dataset.shape == "sorted" else Uniform() if dataset.writes else Unique()
    batch_bytes = min(engine_facts(engine).batch_bytes // 2, MIB // 2)
    most = min(1000, batch_bytes // (dataset.entry_bytes + 100) or 1)
    size = max(size for size in range(1, most + 1) if writes % size == 0)
    load = Workload(loader=Batch(size=size, count=writes // size, keys=order), interval=1)
    setup = Setup(engine=engine.for_loading(), dataset=dataset, workload=load)
    return {**trial_request(setup, seed=0, place=Placement(path)), "census": False}
