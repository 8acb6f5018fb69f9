"""Runs trials on this machine, whether for a sweep here or for one elsewhere in a cluster."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from rockslab.common import settings
from rockslab.common.errors import ResourceError, TrialError
from rockslab.common.files import Json
from rockslab.describe.design import Slot
from rockslab.measure import needs
from rockslab.measure.datasets import DatasetCache, dataset_key
from rockslab.measure.lock import machine_lock
from rockslab.measure.machine import describe_machine, describe_software
from rockslab.measure.memory_cap import remove_abandoned_cgroups
from rockslab.measure.needs import Needs
from rockslab.measure.runner import Tick
from rockslab.measure.scratch import remove_abandoned_work
from rockslab.measure.trial import Outcome, run_trial


@dataclass(frozen=True)
class Workbench:
    sweep: str
    step: Callable[[Slot | None, float], None] = lambda slot, planned_s: None
    """Called as each trial begins or, with None, the building of a dataset."""
    tick: Tick = lambda: None

    @property
    def cache(self) -> DatasetCache:
        return DatasetCache(settings.scratch_folder())

    def needs(self, slots: Sequence[Slot]) -> Needs:
        return needs.needs([slot.arm.setup for slot in slots], self.cache)

    def refuse_if_lacking(self, slots: Sequence[Slot]) -> Needs:
        if (needed := self.needs(slots)).lacking:
            raise ResourceError(f"The sweep {self.sweep!r} needs {'; and '.join(needed.lacking)}.")
        return needed

    def run(self, slots: Sequence[Slot]) -> Iterator[Outcome]:
        """The caller must hold the machine lock."""
        remove_abandoned_work(self.cache.scratch)
        remove_abandoned_cgroups()
        self._build_datasets(slots, self.refuse_if_lacking(slots))
        shared = {"machine": describe_machine(self.cache.scratch), "software": describe_software()}
        for slot in slots:
            yield self._run_one(slot, shared)

    def _build_datasets(self, slots: Sequence[Slot], needed: Needs) -> None:
        cache, setups = self.cache, list({s.arm.number: s.arm.setup for s in slots}.values())
        keep = [key for s in setups if (key := dataset_key(s.engine, s.dataset))]
        cache.shrink(
            needs.free_bytes(cache) + sum(cache.sizes().values()) - needed.disk_bytes, keep
        )
        for setup in needs.unbuilt_datasets(setups, cache):
            self.step(None, needs.build_seconds(setup))
            try:
                cache.build(setup.engine, setup.dataset, self.tick)
            except TrialError as error:
                raise TrialError(f"Building {setup.dataset} failed: {error}") from None
        cache.shrink(settings.cache_limit_bytes(), keep)

    def _run_one(self, slot: Slot, shared: Json) -> Outcome:
        setup = slot.arm.setup
        self.step(slot, needs.trial_seconds(setup))
        try:
            outcome = run_trial(setup, slot.seed, self.cache, self.tick)
        except TrialError as error:
            arm = f" ({slot.arm})" if slot.arm.labels else ""
            raise TrialError(
                f"In {self.sweep!r}, a trial of block {slot.block}{arm} failed: {error}"
            ) from None
        place = {"block": slot.block, "position": slot.position, "arm": slot.arm.number}
        about = {"labels": slot.arm.labels, "seed": slot.seed, "spec": setup.plain()}
        return Outcome(place | about | shared | outcome.summary, outcome.timeline)


def run_block(sweep: str, slots: Sequence[Slot]) -> list[Outcome]:
    """A cluster's job."""
    with machine_lock():
        return list(Workbench(sweep).run(slots))
