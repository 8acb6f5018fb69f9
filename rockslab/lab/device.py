"""The device's own speed, as a ceiling for an engine's reads."""

import functools
from dataclasses import asdict
from pathlib import Path

from pydantic import Field

from rockslab.analyse.estimate import Estimate
from rockslab.common import settings
from rockslab.common.errors import NotMeasuredError, StoreError
from rockslab.common.files import Json, digest, write_atomically
from rockslab.common.units import MIB
from rockslab.describe.spec import Count, Seconds, Size, Spec
from rockslab.lab.cluster import measuring_machines, spread
from rockslab.lab.plan import Plan
from rockslab.lab.progress import Progress, relay
from rockslab.measure import fio
from rockslab.measure.lock import machine_lock
from rockslab.measure.machine import describe_machine
from rockslab.measure.scratch import work_folder
from rockslab.store.executed import next_replayed, note_use
from rockslab.store.seal import read_sealed, sealed
from rockslab.store.sweeps import SweepFolder


class DeviceReads(Spec):
    threads: int = Field(ge=1, le=1024)
    block_size: Size = Field(ge=512, le=MIB, multiple_of=512)
    seconds: Seconds = Field(ge=0.01)
    repeats: Count


def device_reads(
    threads: int = 1,
    *,
    block_size: int | str = 4096,
    seconds: float = 0.5,
    repeats: int = 3,
    folder: str | Path | None = None,
) -> Estimate:
    """Random direct reads per second from the scratch folder's device, by fio.

    Like a sweep's trials, fio's reports are stored in `folder`, and reused.
    """
    asked: Json = {"threads": threads, "block_size": block_size, "seconds": seconds}
    spec = DeviceReads(repeats=repeats, **asked)
    if replayed := next_replayed("device"):
        return _estimate(*replayed)
    cluster = settings.scheduler()
    machine = measuring_machines(cluster, lambda: Progress("device").wait("a worker"))
    key = digest({"spec": spec.replace(repeats=1).plain(), "machine": machine})
    place = SweepFolder.find(settings.chosen_folder(folder), key, settings.fresh())
    missing = [block for block in range(spec.repeats) if not _file(place.path, block).exists()]

    if settings.dry_run():
        seconds = len(missing) * (spec.seconds + 0.3)
        stored, disk = spec.repeats - len(missing), fio.FILE_BYTES * bool(missing)
        relay(asdict(Plan("device", len(missing), stored, seconds, disk, 0, [])))
        raise NotMeasuredError("A dry run has no results.")
    if missing:
        place.create()
        job = functools.partial(_run_fio, spec, missing)
        (reports,) = spread(cluster, [job], lambda any_worker: None) if cluster else [job()]
        for block, report in zip(missing, reports, strict=True):
            write_atomically(_file(place.path, block), sealed(report))
    note_use("device", place.path, spec.repeats, [], {})
    return _estimate(place.path, spec.repeats)


def _run_fio(spec: DeviceReads, blocks: list[int]) -> list[Json]:
    scratch = settings.scratch_folder()
    about = {"spec": spec.replace(repeats=1).plain(), "machine": describe_machine(scratch)}
    with machine_lock(Progress("device").wait), work_folder(scratch) as work:
        reads = functools.partial(
            fio.random_reads, work, spec.threads, spec.block_size, spec.seconds
        )
        return [{**about, "fio": reads(block)} for block in blocks]


def _file(run: Path, block: int) -> Path:
    return run / f"fio-{block:03}.json"


def _estimate(run: Path, blocks: int) -> Estimate:
    rates = {(run.parent.name, block): _rate(_file(run, block)) for block in range(blocks)}
    return Estimate.of("device_reads_per_s", rates)


def _rate(report: Path) -> float:
    try:
        return float(read_sealed(report)["fio"]["jobs"][0]["read"]["iops"])
    except (FileNotFoundError, ValueError, KeyError) as error:
        raise StoreError(
            f"{report} is damaged ({error}). Delete it, and it is measured again."
        ) from None
