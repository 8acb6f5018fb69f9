"""The device's own speed, as a ceiling for an engine's reads."""

import json
from dataclasses import asdict
from pathlib import Path

from pydantic import Field

from rockslab.analyse.estimate import Estimate
from rockslab.common import settings
from rockslab.common.errors import NotMeasuredError
from rockslab.common.files import Json, digest, write_atomically
from rockslab.common.units import MIB
from rockslab.describe.spec import Count, Seconds, Size, Spec
from rockslab.lab.plan import Plan
from rockslab.lab.progress import Progress, relay
from rockslab.measure import fio
from rockslab.measure.lock import machine_lock
from rockslab.measure.machine import describe_machine
from rockslab.measure.scratch import work_folder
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
    scratch = settings.scratch_folder()
    about = {"spec": spec.replace(repeats=1).plain(), "machine": describe_machine(scratch)}
    place = SweepFolder.find(settings.chosen_folder(folder), digest(about), settings.fresh())
    files = [place.path / f"fio-{block:03}.json" for block in range(spec.repeats)]
    missing = {block: file for block, file in enumerate(files) if not file.exists()}

    if settings.dry_run():
        seconds = len(missing) * (spec.seconds + 0.3)
        stored, disk = len(files) - len(missing), fio.FILE_BYTES * bool(missing)
        relay(asdict(Plan("device", len(missing), stored, seconds, disk, 0, [])))
        raise NotMeasuredError("A dry run has no results.")
    if missing:
        with machine_lock(Progress("device").wait), work_folder(scratch) as work:
            place.create()
            for block, file in missing.items():
                report = fio.random_reads(work, spec.threads, spec.block_size, spec.seconds, block)
                write_atomically(file, json.dumps({**about, "fio": report}).encode())

    reports = [json.loads(file.read_bytes())["fio"] for file in files]
    rates = {(place.key, block): r["jobs"][0]["read"]["iops"] for block, r in enumerate(reports)}
    return Estimate.of("device_reads_per_s", rates)
