"""Puts a trial's data or WAL in RAM: on a ramfs of its own where allowed, and else on tmpfs."""

import functools
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from rockslab.describe.host import Host
from rockslab.measure.machine import available_memory_bytes
from rockslab.measure.scratch import shared_memory_folder

MOUNT = 'mount -n -t ramfs ramfs "$1"'

SPARE_SHARE = 0.9
"""Of the available memory, or of the cap, what a trial with files in RAM may take."""


@dataclass(frozen=True)
class Placement:
    path: Path
    wal_path: Path | None = None
    wrapper: list[str] = field(default_factory=list)
    """The words to put before the runner. It alone can see a ramfs, which ends when it does."""
    ram_folders: list[Path] = field(default_factory=list)
    ram_limit_bytes: int = 0


def ram_filesystem() -> str:
    return "ramfs" if _unshare() else "tmpfs"


@functools.cache
def _unshare() -> list[str] | None:
    """The command that gives a mount namespace in which we may mount a ramfs."""
    if not shutil.which("unshare"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        for command in (["unshare", "--mount"], ["unshare", "--mount", "--map-root-user"]):
            probe = [*command, *_first(MOUNT, folder), "true"]
            if subprocess.run(probe, capture_output=True).returncode == 0:
                return command
    return None


def _first(script: str, *arguments: str | Path) -> list[str]:
    """A wrapper that runs a shell script on the arguments, and then the command after it."""
    script = f'{script}; shift {len(arguments)}; exec "$@"'
    return ["sh", "-ec", script, "rockslab", *map(str, arguments)]


@contextmanager
def ram_folder(work: Path) -> Iterator[tuple[Path, list[str]]]:
    """An empty folder in RAM, and the wrapper under which a command sees it."""
    if unshare := _unshare():
        (work / "ram").mkdir()
        yield work / "ram", [*unshare, *_first(MOUNT, work / "ram")]
    else:
        with shared_memory_folder() as folder:
            yield folder, []


@contextmanager
def placed(host: Host, clone: Path) -> Iterator[Placement]:
    """Where a trial works, given its clone of the dataset in a work folder."""
    if not host.uses_ram:
        yield Placement(clone)
        return
    with ram_folder(clone.parent) as (ram, wrapper):
        path, wal_path = clone, None
        if host.data == "ram":
            path = ram / "db"
            wrapper += _first('cp -R "$1" "$2"', clone, path)
        if host.wal_place != host.data:
            wal_path = (ram if host.wal_place == "ram" else clone.parent) / "wal"
            wrapper += _first('mkdir "$1"', wal_path)
        in_ram = [folder for folder in (path, wal_path) if folder and folder.parent == ram]
        limit = int(SPARE_SHARE * (host.memory or available_memory_bytes()))
        yield Placement(path, wal_path, wrapper, in_ram, limit)
