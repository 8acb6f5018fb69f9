"""Where a sweep's records live: STUDY/trials/KEY/run-N/bBLOCK-aARM.json.

Profiled runs lie in STUDY/profiles/ in the same way, where no search for timings finds them.
"""

import gc
import os
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Self

from rockslab.common.errors import StoreError
from rockslab.common.files import Json, claim_folder
from rockslab.store import packed
from rockslab.store.record import DamagedRecordError, Record, read_record, write_record

RECORDS = "b*-a*.json"


@dataclass(frozen=True)
class SweepFolder:
    study: Path
    key: str
    run: int
    """Counts from 1. Measuring afresh starts the next run, and leaves the earlier ones."""
    shelf: str = "trials"

    @classmethod
    def find(cls, study: Path, key: str, fresh: bool, shelf: str = "trials") -> Self:
        """The latest run of this sweep or, if `fresh`, the one after it."""
        folders = (study / shelf / key).glob("run-*")
        latest = max((int(f.name[4:]) for f in folders if f.name[4:].isdecimal()), default=0)
        return cls(study, key, latest + 1 if fresh else max(latest, 1), shelf)

    @property
    def path(self) -> Path:
        return self.study / self.shelf / self.key / f"run-{self.run}"

    def create(self) -> None:
        claim_folder(self.study)
        self.path.mkdir(parents=True, exist_ok=True)
        for partial in self.path.glob(".*.partial"):
            partial.unlink()

    def _record_path(self, block: int, arm: int) -> Path:
        return self.path / f"b{block:03}-a{arm:03}.json"

    def read(self, block: int, arm: int) -> Record | None:
        """None if that trial is missing or damaged, and so has to be measured."""
        try:
            record = read_record(self._record_path(block, arm))
            record.checked_timeline_bytes()
        except DamagedRecordError:
            return None
        return record

    def write(self, summary: Json, timeline: list[Json]) -> Record:
        path = self._record_path(summary["block"], summary["arm"])
        for damaged in [path, path.with_suffix(".parquet")] if path.exists() else []:
            if damaged.exists():
                damaged.replace(f"{damaged}.damaged")
        return write_record(path, summary, timeline)


def stored_runs(folder: Path) -> list[Path]:
    """The run folders at or below `folder` that hold a record, the oldest first."""
    runs = []
    for path, _, files in os.walk(folder):
        holds = packed.SUMMARIES in files or any(fnmatch(file, RECORDS) for file in files)
        if holds and Path(path).parent.parent.name != "profiles":
            runs.append(Path(path).absolute())
    return sorted(runs, key=lambda run: (run.stat().st_mtime, run))


def sweep_name(folder: Path) -> str | None:
    """From any record of the run that can be read."""
    if (folder / packed.SUMMARIES).exists():
        return str(packed.read_packed(folder)[0].summary["sweep"]["name"])
    for path in folder.glob(RECORDS):
        with suppress(StoreError):
            return str(read_record(path).summary["sweep"]["name"])
    return None


def study_of(run: Path) -> Path:
    """Published data lies one folder deeper."""
    return run.parents[3 if (run / packed.SUMMARIES).exists() else 2]


def read_run(folder: Path) -> list[Record]:
    if (folder / packed.SUMMARIES).exists():
        return packed.read_packed(folder)
    # The collector would walk all earlier records again and again, for as long as parsing takes.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return [read_record(path) for path in sorted(folder.glob(RECORDS), key=str)]
    finally:
        if collecting:
            gc.enable()
