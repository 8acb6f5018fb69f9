"""`rockslab doctor`: looks at the machine, and changes nothing on it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

import psutil

from rockslab.common import settings
from rockslab.common.errors import RockslabError
from rockslab.common.files import nearest_existing
from rockslab.common.units import GIB, format_bytes
from rockslab.describe.engines import Badger, RocksDB
from rockslab.measure import machine, needs
from rockslab.measure.datasets import DatasetCache
from rockslab.measure.engines import engine_facts
from rockslab.measure.lock import is_measuring
from rockslab.measure.memory_cap import DIRECT_IO, cap_method
from rockslab.measure.placement import ram_filesystem


@dataclass(frozen=True)
class Item:
    topic: str
    fact: str
    advice: str = ""
    """Empty if all is well."""
    fatal: bool = False


def examine() -> bool:
    """Prints the findings. False if nothing can be measured here."""
    items = [*_engine(), *_processor(), *_memory(), *_storage()]
    for item in items:
        grade = "FAIL" if item.fatal else "note" if item.advice else "ok"
        print(f"{grade:<5} {item.topic:<11} {item.fact}")
        if item.advice:
            print(f"{'':18}{item.advice}")
    return not any(item.fatal for item in items)


def _engine() -> Iterator[Item]:
    try:
        facts, badger = engine_facts(RocksDB()), engine_facts(Badger())
    except RockslabError as error:
        yield Item("engines", str(error), "Run `make env` to build it.", fatal=True)
        return
    yield Item("engines", f"RocksDB {facts.version}, Badger {badger.version}")
    if facts.features.get("Fast CRC32", "").startswith("Not"):
        advice = "WAL writes cost more than in a build for this CPU. Results record it."
        yield Item("checksums", "this RocksDB computes CRC32C in software", advice)


def _processor() -> Iterator[Item]:
    about = machine.describe_machine(settings.scratch_folder())
    few = "Arms with more busy threads than cores are flagged." if about["cores"] < 8 else ""
    virtual = ", virtual" if about["virtual"] else ""
    yield Item("cpu", f"{about['cpu']}, {about['cores']} cores{virtual}", few)
    if about["governor"] not in (None, "performance"):
        advice = "A changing clock speed widens intervals; 'performance' holds it."
        yield Item("governor", about["governor"], advice)

    clock = machine.system_text("/sys/devices/system/clocksource/clocksource0/current_clocksource")
    slow = "Reading this clock is slow, which inflates short latencies."
    yield Item("clock", clock or "unknown", slow if clock in ("hpet", "acpi_pm", "xen") else "")

    times = psutil.cpu_times_percent(interval=0.5)
    busy = (100 - times.idle - times.iowait - times.steal) / 100 * (os.cpu_count() or 1)
    advice = "Stop other work before measuring." if busy > 0.3 or times.steal > 5 else ""
    if is_measuring():
        advice = "rockslab is measuring now; a new run will wait for it."
    yield Item("load", f"{max(busy, 0):.1f} cores busy, {times.steal:.0f}% steal", advice)


def _memory() -> Iterator[Item]:
    available = machine.available_memory_bytes()
    little = "The quick scale needs about 4 GiB." if available < 4 * GIB else ""
    yield Item("memory", f"{format_bytes(available)} available", little)
    if cap_method() == DIRECT_IO:
        advice = "Cold arms use direct I/O instead. Root, or a systemd user session, allows a cap."
        yield Item("memory cap", "not available", advice)
    else:
        yield Item("memory cap", f"by {cap_method()}")
    yield Item("RAM files", f"on {ram_filesystem()}")


def _storage() -> Iterator[Item]:
    cache = DatasetCache(settings.scratch_folder())
    free, kind = needs.free_bytes(cache), machine.filesystem(cache.scratch)
    fact = f"{cache.scratch} ({kind}, {format_bytes(free)} free)"
    elsewhere = "Choose a folder on a local disk with --scratch."
    if not os.access(nearest_existing(cache.scratch), os.W_OK):
        yield Item("scratch", fact, f"It is not writable. {elsewhere}", fatal=True)
    elif kind in ("tmpfs", "ramfs", "overlay", "nfs", "nfs4", "9p", "virtiofs"):
        yield Item("scratch", fact, f"Results would describe {kind}, not a disk. {elsewhere}")
    else:
        yield Item("scratch", fact, "The quick scale needs about 5 GiB." if free < 5 * GIB else "")
    sizes = cache.sizes()
    yield Item("datasets", f"{len(sizes)} cached, {format_bytes(sum(sizes.values()))}")
