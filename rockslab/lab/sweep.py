"""Measures a sweep: plans it, reuses what is stored, and runs the rest."""

import functools
import itertools
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rockslab.analyse.runs import Runs
from rockslab.common import settings
from rockslab.common.errors import ResourceError
from rockslab.common.files import Json, digest
from rockslab.common.units import counted, format_duration
from rockslab.describe.dataset import Dataset
from rockslab.describe.design import Design, Slot, Vary, design
from rockslab.describe.engines import Engine
from rockslab.describe.host import Host
from rockslab.describe.setup import Setup
from rockslab.describe.workload import Workload
from rockslab.lab.cluster import measuring_machines, spread
from rockslab.lab.plan import Plan
from rockslab.lab.progress import Progress, relay
from rockslab.lab.workbench import Workbench, run_block
from rockslab.measure.lock import machine_lock
from rockslab.measure.trial import Outcome, conditions
from rockslab.store.executed import next_replayed, note_use
from rockslab.store.record import Record
from rockslab.store.sweeps import SweepFolder, read_run


def sweep(
    engine: Engine,
    dataset: Dataset,
    workload: Workload,
    host: Host | None = None,
    *,
    vary: Vary | None = None,
    repeats: int = 5,
    seed: int = 1,
    name: str = "sweep",
    folder: str | Path | None = None,
    fresh: bool = False,
    client: Any = None,
) -> Runs:
    """Measure every combination of the levels in `vary`, `repeats` times each.

    `vary` maps a path, such as "engine.bloom_bits" or "readers.threads", to its values. A dict of
    values labels them. Under a name without a dot, a label may map to several changes at once:
    `{"mode": {"safe": {"engine.sync": True}, "fast": {"engine.disable_wal": True}}}`.

    Trials are stored in `folder` as they finish, and a sweep that is run again measures only what
    is missing. With `fresh`, it measures everything anew and keeps the earlier trials too.

    With a Dask `client`, or a scheduler's address, each block runs on one of its machines.
    """
    base = Setup(engine=engine, dataset=dataset, workload=workload, host=host or Host())
    planned = design(base, vary or {}, repeats, seed)
    return measure(name, planned, settings.chosen_folder(folder), fresh, client)


def measure(name: str, planned: Design, study: Path, fresh: bool, client: Any = None) -> Runs:
    if replayed := next_replayed(name):
        return Runs.of(read_run(replayed[0]))
    fresh, client = fresh or settings.fresh(), client or settings.scheduler()
    return _Sweep(name, planned, study, fresh, client).run()


class _Sweep:
    def __init__(self, name: str, planned: Design, study: Path, fresh: bool, client: Any) -> None:
        self.name, self.study, self.fresh, self.client = name, study, fresh, client
        self.planned, self.slots = planned, list(planned.slots())
        self.conditions = [conditions(arm.setup) for arm in planned.arms]
        self.progress = Progress(name)
        machine = measuring_machines(client, lambda: self.progress.wait("a worker"))
        self.key = digest([planned.plain(), self.conditions, machine])
        self.here = Workbench(name, self._begin, self.progress.tick)
        self._find_stored()

    def _find_stored(self) -> None:
        shelf = "profiles" if self.planned.arms[0].setup.profile else "trials"
        self.folder = SweepFolder.find(self.study, self.key, self.fresh, shelf)
        stored = [self.folder.read(slot.block, slot.arm.number) for slot in self.slots]
        if self.client:  # the rest of a block would run on another machine than its start did
            broken = {slot.block for slot, r in zip(self.slots, stored, strict=True) if not r}
            stored = [r if r and r.summary["block"] not in broken else None for r in stored]
        self.records: list[Record] = [record for record in stored if record]
        self.missing = [slot for slot, record in zip(self.slots, stored, strict=True) if not record]

    def run(self) -> Runs:
        if settings.dry_run():
            needs = asdict(self.here.needs(self.missing))
            plan = Plan(self.name, len(self.missing), len(self.records), **needs)
            if not relay(asdict(plan)):
                self.progress.finish(str(plan))
            return Runs(())

        try:
            if self.missing:
                self._measure_on_a_cluster() if self.client else self._measure_here()
        except BaseException as error:
            if self.progress.has_begun:
                self.progress.finish(
                    f"stopped with {len(self.records)} of {len(self.slots)} stored"
                )
            if isinstance(error, OSError):  # such as a disk that filled up while cloning
                raise ResourceError(f"The sweep {self.name!r} cannot go on: {error}") from error
            raise
        runs = Runs.of(self.records)
        findings = {finding.check: str(finding) for finding in runs.checks()}
        machines = [record.summary["machine"] for record in self.records]
        note_use(self.name, self.folder.path, self.planned.repeats, machines, findings)
        self.progress.finish(self._closing_line(list(findings)))
        return runs

    def _measure_here(self) -> None:
        self.here.refuse_if_lacking(self.missing)  # at once, not after waiting for the machine
        with machine_lock(self.progress.wait):
            self._find_stored()  # whoever held the lock may have run this very sweep
            self.folder.create()
            self.progress.expect(self.here.needs(self.missing).seconds)
            for outcome in self.here.run(self.missing):
                self._store(outcome)

    def _measure_on_a_cluster(self) -> None:
        self.folder.create()
        blocks = [list(slots) for _, slots in itertools.groupby(self.missing, lambda s: s.block)]
        block_s = self.here.needs(blocks[0]).seconds
        self.progress.expect(block_s * len(blocks))
        self.progress.step(f"{len(blocks)} blocks to go", block_s)

        def tick(any_worker: bool) -> None:
            self.progress.tick() if any_worker else self.progress.wait("a worker")

        jobs = [functools.partial(run_block, self.name, slots) for slots in blocks]
        for done, outcomes in enumerate(spread(self.client, jobs, tick), 1):
            for outcome in outcomes:
                ours = self.conditions[outcome.summary["arm"]]["engine_version"]
                if (theirs := outcome.summary["conditions"]["engine_version"]) != ours:
                    raise ResourceError(f"A worker has version {theirs} of the engine, not {ours}.")
            for outcome in outcomes:
                self._store(outcome)
            self.progress.step(f"{len(blocks) - done} blocks to go", block_s)

    def _begin(self, slot: Slot | None, planned_s: float) -> None:
        trial = f"trial {len(self.records) + 1} of {len(self.slots)}"
        self.progress.step(trial if slot else "building a dataset", planned_s)

    def _store(self, outcome: Outcome) -> None:
        about: Json = {"id": f"{self.key}/{self.folder.run}", "name": self.name}
        about |= {"seed": self.planned.seed, "arms": len(self.planned.arms)}
        self.records.append(
            self.folder.write({"sweep": about, **outcome.summary}, outcome.timeline)
        )

    def _closing_line(self, fired: list[str]) -> str:
        measured, reused = len(self.missing), len(self.slots) - len(self.missing)
        line = f"{counted(measured, 'trial')} measured"
        line += f" in {format_duration(self.progress.elapsed_s)}" if measured else ""
        line += f", {reused} reused." if reused else "."
        return f"{line} Validity checks that fired: {', '.join(fired)}." if fired else line
