"""Measures a sweep: plans it, reuses what is stored, and runs the rest."""

from dataclasses import asdict
from pathlib import Path

from rockslab.analyse.runs import Runs
from rockslab.common import settings
from rockslab.common.errors import ResourceError, TrialError
from rockslab.common.files import Json, digest
from rockslab.common.units import format_duration
from rockslab.describe.dataset import Dataset
from rockslab.describe.design import Design, Slot, Vary, design
from rockslab.describe.engines import Engine
from rockslab.describe.host import Host
from rockslab.describe.setup import Setup
from rockslab.describe.workload import Workload
from rockslab.lab.plan import Plan
from rockslab.lab.progress import Progress, relay
from rockslab.measure import needs
from rockslab.measure.datasets import DatasetCache, dataset_key
from rockslab.measure.lock import machine_lock
from rockslab.measure.machine import describe_machine, describe_software
from rockslab.measure.memory_cap import remove_abandoned_cgroups
from rockslab.measure.scratch import remove_abandoned_work
from rockslab.measure.trial import conditions, run_trial
from rockslab.store.record import Record
from rockslab.store.sweeps import SweepFolder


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
) -> Runs:
    """Measure every combination of the levels in `vary`, `repeats` times each.

    `vary` maps a path, such as "engine.bloom_bits" or "readers.threads", to its values. A dict of
    values labels them. Under a name without a dot, a label may map to several changes at once:
    `{"mode": {"safe": {"engine.sync": True}, "fast": {"engine.disable_wal": True}}}`.

    Trials are stored in `folder` as they finish, and a sweep that is run again measures only what
    is missing. With `fresh`, it measures everything anew and keeps the earlier trials too.
    """
    base = Setup(engine=engine, dataset=dataset, workload=workload, host=host or Host())
    planned = design(base, vary or {}, repeats, seed)
    return measure(name, planned, settings.chosen_folder(folder), fresh)


def measure(name: str, planned: Design, study: Path, fresh: bool) -> Runs:
    return _Sweep(name, planned, study, fresh or settings.fresh()).run()


class _Sweep:
    def __init__(self, name: str, planned: Design, study: Path, fresh: bool) -> None:
        self.name, self.study, self.fresh = name, study, fresh
        self.slots = list(planned.slots())
        self.setups = [arm.setup for arm in planned.arms]
        self.cache = DatasetCache(settings.scratch_folder())
        self.machine = describe_machine(self.cache.scratch)
        self.key = digest([planned.plain(), [conditions(s) for s in self.setups], self.machine])
        self.about: Json = {"name": name, "seed": planned.seed, "arms": len(planned.arms)}
        self.progress = Progress(name)
        self._find_stored()

    def _find_stored(self) -> None:
        shelf = "profiles" if self.setups[0].profile else "trials"
        self.folder = SweepFolder.find(self.study, self.key, self.fresh, shelf)
        stored = [self.folder.read(slot.block, slot.arm.number) for slot in self.slots]
        self.records: list[Record] = [record for record in stored if record]
        self.missing = [slot for slot, record in zip(self.slots, stored, strict=True) if not record]

    def _needs(self) -> needs.Needs:
        return needs.needs([slot.arm.setup for slot in self.missing], self.cache)

    def run(self) -> Runs:
        if settings.dry_run():
            plan = Plan(self.name, len(self.missing), len(self.records), **asdict(self._needs()))
            if not relay(asdict(plan)):
                self.progress.finish(str(plan))
            return Runs(())

        if self.missing:
            self._refuse_if_lacking(self._needs())  # at once, not after waiting for the machine
            with machine_lock(self.progress.wait):
                self._find_stored()  # whoever held the lock may have run this very sweep
                self._measure()
        runs = Runs.of(self.records)
        self.progress.finish(self._closing_line(runs))
        return runs

    def _refuse_if_lacking(self, needed: needs.Needs) -> None:
        if needed.lacking:
            raise ResourceError(f"The sweep {self.name!r} needs {'; and '.join(needed.lacking)}.")

    def _measure(self) -> None:
        remove_abandoned_work(self.cache.scratch)
        remove_abandoned_cgroups()
        needed = self._needs()
        self._refuse_if_lacking(needed)
        self.folder.create()
        self.progress.expect(needed.seconds)
        try:
            self._build_datasets(needed)
            software = describe_software()
            for slot in self.missing:
                self._measure_one(slot, software)
        except BaseException as error:
            self.progress.finish(f"stopped with {len(self.records)} of {len(self.slots)} stored")
            if isinstance(error, OSError):  # such as a disk that filled up while cloning
                raise ResourceError(f"The sweep {self.name!r} cannot go on: {error}") from error
            raise

    def _build_datasets(self, needed: needs.Needs) -> None:
        keep = [key for s in self.setups if (key := dataset_key(s.engine, s.dataset))]
        room = needs.free_bytes(self.cache) + sum(self.cache.sizes().values()) - needed.disk_bytes
        self.cache.shrink(room, keep)
        for setup in needs.unbuilt_datasets([s.arm.setup for s in self.missing], self.cache):
            self.progress.step("building a dataset", needs.build_seconds(setup))
            try:
                self.cache.build(setup.engine, setup.dataset, self.progress.tick)
            except TrialError as error:
                raise TrialError(f"Building {setup.dataset} failed: {error}") from None
        self.cache.shrink(settings.cache_limit_bytes(), keep)

    def _measure_one(self, slot: Slot, software: Json) -> None:
        setup = slot.arm.setup
        step = f"trial {len(self.records) + 1} of {len(self.slots)}"
        self.progress.step(step, needs.trial_seconds(setup))
        try:
            outcome = run_trial(setup, slot.seed, self.cache, self.progress.tick)
        except TrialError as error:
            arm = f" ({slot.arm})" if slot.arm.labels else ""
            raise TrialError(f"In {self.name!r}, {step}{arm} failed: {error}") from None
        summary = {
            "sweep": {"id": f"{self.key}/{self.folder.run}", **self.about},
            "block": slot.block,
            "position": slot.position,
            "arm": slot.arm.number,
            "labels": slot.arm.labels,
            "seed": slot.seed,
            "spec": setup.plain(),
            "machine": self.machine,
            "software": software,
            **outcome.summary,
        }
        self.records.append(self.folder.write(summary, outcome.timeline))

    def _closing_line(self, runs: Runs) -> str:
        measured, reused = len(self.missing), len(self.slots) - len(self.missing)
        line = f"{measured} trial{'s' * (measured != 1)} measured"
        line += f" in {format_duration(self.progress.elapsed_s)}" if measured else ""
        line += f", {reused} reused." if reused else "."
        fired = runs.checks().names
        return f"{line} Validity checks that fired: {', '.join(fired)}." if fired else line
