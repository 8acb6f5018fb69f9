"""The machine and software that a result came from. No user or host name, and no path."""

import importlib.metadata
import math
import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

import psutil

from rockslab.common.files import Json, digest, nearest_existing
from rockslab.common.units import GIB
from rockslab.measure import cgroups

PACKAGES = ["rockslab", "numpy", "pandas", "pyarrow", "scipy", "matplotlib", "papermill"]


def cores() -> int:
    """The cores that we may use, after affinity and a container's CPU quota."""
    return max(1, math.floor(min(len(os.sched_getaffinity(0)), cgroups.cpu_quota())))


def total_memory_bytes() -> int:
    return int(min(psutil.virtual_memory().total, cgroups.memory_limit_bytes()))


def available_memory_bytes() -> int:
    return min(psutil.virtual_memory().available, total_memory_bytes())


def filesystem(path: Path) -> str:
    path = nearest_existing(path).resolve()
    mounts = [m for m in psutil.disk_partitions(all=True) if path.is_relative_to(m.mountpoint)]
    # Of mounts on one point, the last hides the others.
    return max(reversed(mounts), key=lambda mount: len(mount.mountpoint)).fstype


def system_text(path: str) -> str:
    """A file of /proc, /sys or /etc, or nothing where this system has none."""
    file = Path(path)
    return file.read_text().strip() if os.access(file, os.R_OK) else ""


def describe_machine(scratch: Path) -> Json:
    """What sets this machine's results apart from another's. It is the same from run to run."""
    cpuinfo = system_text("/proc/cpuinfo")
    model = re.search(r"^model name\s*: (.*)$", cpuinfo, re.MULTILINE)
    return {
        "id": digest(["rockslab", system_text("/etc/machine-id")]),
        "cpu": model[1] if model else platform.machine(),
        "cores": cores(),
        "virtual": " hypervisor" in cpuinfo,
        "governor": system_text("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor") or None,
        "memory_gib": round(total_memory_bytes() / GIB),
        "kernel": platform.release(),
        "filesystem": filesystem(scratch),
        "read_ahead_kib": _read_ahead_kib(scratch),
    }


def _read_ahead_kib(path: Path) -> int | None:
    """Of the device under the path. It sets how much one fault in a mapped file reads."""
    number = nearest_existing(path).stat().st_dev
    device = f"/sys/dev/block/{os.major(number)}:{os.minor(number)}"
    # A partition has no queue of its own.
    text = system_text(f"{device}/queue/read_ahead_kb")
    text = text or system_text(f"{device}/../queue/read_ahead_kb")
    return int(text) if text else None


def describe_software() -> Json:
    packages = {name: importlib.metadata.version(name) for name in PACKAGES}
    return {"python": platform.python_version(), **packages, "git": _git_revision()}


def _git_revision() -> str | None:
    """Of the repository that the study runs in."""
    if not shutil.which("git"):
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
