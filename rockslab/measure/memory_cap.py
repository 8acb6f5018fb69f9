"""Caps a trial's memory, page cache included, by the first method that this machine allows."""

import functools
import os
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from rockslab.common.units import MIB
from rockslab.measure.cgroups import own_cgroup
from rockslab.measure.janitor import afterwards

DIRECT_IO = "direct I/O"
"""No cap is to be had, so the engine bypasses the page cache instead."""

PROBE_BYTES = 64 * MIB


@functools.cache
def cap_method() -> str:
    """ "cgroup v1", "cgroup v2", "systemd-run" or DIRECT_IO."""
    group = own_cgroup("memory")
    if group is None:
        return DIRECT_IO
    with suppress(OSError), _child_cgroup(PROBE_BYTES) as wrapper:
        if subprocess.run([*wrapper, "true"], capture_output=True).returncode == 0:
            return f"cgroup v{group.version}"
    # Where the memory controller is not delegated, systemd-run succeeds and caps nothing.
    show_limit = 'cat "$0$(sed -n s/^0:://p /proc/self/cgroup)/memory.max"'
    with suppress(OSError, subprocess.TimeoutExpired):
        probe = [*_systemd_scope(PROBE_BYTES), "sh", "-c", show_limit, str(group.mount)]
        if subprocess.run(probe, capture_output=True, timeout=30).stdout == b"%d\n" % PROBE_BYTES:
            return "systemd-run"
    return DIRECT_IO


@contextmanager
def capped(limit_bytes: int | None) -> Iterator[list[str]]:
    """Yields the words to put before a command, to run it under the cap."""
    if limit_bytes is None or cap_method() == DIRECT_IO:
        yield []
    elif cap_method() == "systemd-run":
        yield _systemd_scope(limit_bytes)
    else:
        with _child_cgroup(limit_bytes) as wrapper:
            yield wrapper


@contextmanager
def _child_cgroup(limit_bytes: int) -> Iterator[list[str]]:
    own = own_cgroup("memory")
    assert own is not None
    folder = own.folder / f"rockslab-{os.getpid()}-{secrets.token_hex(4)}"
    limit, swap = ("memory.max", "memory.swap.max")
    if own.version == 1:
        limit, swap = ("memory.limit_in_bytes", "memory.swappiness")
    with afterwards("sh", "-c", 'test ! -d "$0" || rmdir "$0"', folder):
        folder.mkdir()
        _set(folder / limit, limit_bytes)
        if (folder / swap).exists():
            _set(folder / swap, 0)
        yield ["sh", "-c", 'echo $$ > "$0" && exec "$@"', str(folder / "cgroup.procs")]


def _set(control: Path, value: int) -> None:
    with control.open("r+") as file:
        file.write(str(value))


def _systemd_scope(limit_bytes: int) -> list[str]:
    manager = "--system" if os.geteuid() == 0 else "--user"
    limits = ["-p", f"MemoryMax={limit_bytes}", "-p", "MemorySwapMax=0"]
    return ["systemd-run", manager, "--scope", "--quiet", "--collect", *limits, "--"]


def remove_abandoned_cgroups() -> None:
    """Those whose maker died together with its janitor."""
    own = own_cgroup("memory")
    for folder in own.folder.glob("rockslab-[0-9]*-*") if own else []:
        if not psutil.pid_exists(int(folder.name.split("-")[1])):
            with suppress(OSError):
                folder.rmdir()
