"""Runs one trial: a fresh process on a fresh copy of its dataset."""

import re
import shutil
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from rockslab.common.errors import TrialError
from rockslab.common.files import Json
from rockslab.common.units import MIB, format_bytes
from rockslab.describe.host import Host
from rockslab.describe.setup import Setup
from rockslab.describe.workload import Workload
from rockslab.measure import page_cache
from rockslab.measure.datasets import DatasetCache
from rockslab.measure.engines import engine_facts, native_build
from rockslab.measure.memory_cap import DIRECT_IO, cap_method, capped
from rockslab.measure.placement import placed, ram_filesystem
from rockslab.measure.profiles import profiler_wrapper, read_stacks
from rockslab.measure.request import check_supported, trial_request
from rockslab.measure.runner import Answer, RunnerKilledError, Tick, run_runner
from rockslab.measure.scratch import work_folder

DAMAGE = re.compile("corrupt|checksum|wrong value", re.IGNORECASE)
"""How the engines and the runner speak of files that have changed under them."""


@dataclass(frozen=True)
class Outcome:
    summary: Json
    timeline: list[Json]
    """Rows with a "type", and a "time_s" that counts from the end of the warm-up."""


def conditions(setup: Setup) -> Json:
    """How this machine and build will run the setup. Results are kept apart by these."""
    check_supported(setup)
    facts = engine_facts(setup.engine)
    volatile = setup.host.wal_place == "ram" and facts.durability != "none"
    return {
        "engine_version": facts.version,
        "engine_features": facts.features,
        "native_build": native_build(setup.engine),
        "durability": facts.durability + (" in RAM" if volatile else ""),
        "ram": ram_filesystem() if setup.host.uses_ram else None,
        "memory_cap": _memory_cap(setup),
    }


def _memory_cap(setup: Setup) -> str | None:
    if not setup.host.memory:
        return None
    bypasses = setup.host.cold and setup.engine.with_direct_io() is not None
    return cap_method() if cap_method() != DIRECT_IO or bypasses else "none"


def _likely_cause(error: TrialError, host: Host, work: Path) -> str:
    """For failures that cannot name theirs: an engine that maps its files dies on a full disk."""
    if isinstance(error, RunnerKilledError) and host.memory and cap_method() != DIRECT_IO:
        cap = format_bytes(host.memory)
        return f" Its memory cap was {cap}: raise that, or shrink the engine's caches."
    return " The scratch disk is full." if shutil.disk_usage(work).free < MIB else ""


def _run(request: Json, wrapper: list[str], setup: Setup, work: Path, tick: Tick) -> Answer:
    """Under a profiler, if the setup asks for one."""
    if setup.profile is None:
        return run_runner(request, wrapper, tick)
    file = None if engine_facts(setup.engine).profiles_itself else work / "profile"
    request["workload"]["profile"] = {"kind": setup.profile, "file": file and str(file)}
    if file is None:
        return run_runner(request, wrapper, tick)
    answer = run_runner(request, wrapper + profiler_wrapper(setup.profile), tick)
    return Answer(answer.result, answer.stream + read_stacks(setup.profile, file))


def run_trial(setup: Setup, seed: int, cache: DatasetCache, tick: Tick = lambda: None) -> Outcome:
    """The dataset must be in the cache, and the caller must hold the machine lock."""
    started = datetime.now(UTC).isoformat(timespec="seconds")
    how, host = conditions(setup), setup.host
    with (
        work_folder(cache.scratch) as work,
        capped(host.memory) as cap,
        placed(host, path := work / "db") as place,
    ):
        cache.clone(setup.engine, setup.dataset, path)
        if host.cold:
            page_cache.evict(path)
        how["page_cache"] = "warm" if not host.cold and page_cache.preload(path) else "cold"
        if how["memory_cap"] == DIRECT_IO:
            setup = setup.replace(engine=setup.engine.with_direct_io())
        key_file = cache.key_file(setup.engine, setup.dataset)
        request, wrapper = trial_request(setup, seed, place, key_file), cap + place.wrapper
        try:
            answer = _run(request, wrapper, setup, work, tick)
        except TrialError as error:
            cause = _likely_cause(error, host, work)
            if not cause and DAMAGE.search(str(error)) and cache.drop(setup.engine, setup.dataset):
                cause = " Its cached dataset may be damaged, so the next run builds that again."
            raise TrialError(f"{error}{cause}") from None

    result = answer.result
    if setup.keeps_its_keys and "census" not in result:
        keys = setup.dataset.keys
        result["census"] = {"keys": keys, "bytes": keys * setup.dataset.entry_bytes}
    timeline = _on_their_clocks(answer.stream, result, setup.workload)
    return Outcome({"started": started, "conditions": how, **result}, timeline)


def _on_their_clocks(stream: list[Json], result: Json, workload: Workload) -> list[Json]:
    """Events go by the last step's clock. Other rows go by their own step's."""
    measured = [*(step for step in workload.before if isinstance(step, Workload)), workload]
    starts_ns = [step.pop("start_ns") for step in [*result["steps"], result]]
    for step, start_ns in zip(result["steps"], starts_ns, strict=False):
        step["offset_s"] = (start_ns - starts_ns[-1]) / 1e9
    at = 0
    for row in stream:
        at += row["type"] == "step"
        start_ns = starts_ns[-1 if row["type"] == "event" else at]
        if row["type"] == "interval":
            row["time_s"] = round(row.pop("interval") * measured[at].interval_s, 9)
        else:
            row["time_s"] = (row.pop("time_ns", start_ns) - start_ns) / 1e9
        if row["type"] != "event" and at < len(result["steps"]):
            row["step"] = at
    return [row for row in stream if row["type"] != "step"]
