"""The system's db_bench, and our RocksDB engine built on the very same library."""

import functools
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

import rockslab as rl
from rockslab.foreign.db_bench.options import DEFAULTS
from rockslab.measure.builds import add_build
from rockslab.measure.lock import machine_lock

ROOT = Path(__file__).resolve().parent.parent


class MissingPeerError(Exception):
    pass


def db_bench(folder: Path, wrapper: Sequence[str] = (), **flags: object) -> list[float]:
    """The operations per second of each benchmark that reports them."""
    if not shutil.which("db_bench"):
        raise MissingPeerError("needs db_bench (Debian: apt-get install rocksdb-tools)")
    command = [
        *wrapper,
        "db_bench",
        f"--db={folder}",
        *(f"--{name}={x}" for name, x in flags.items()),
    ]
    with machine_lock():
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    if any(found != asked for found, asked in re.findall(r"\((\d+) of (\d+) found", output)):
        raise RuntimeError(f"db_bench's reads missed:\n{output}")
    return [float(rate) for rate in re.findall(r"micros/op (\d+) ops/sec", output)]


def system_rocksdb(**options: object) -> rl.RocksDB:
    """With db_bench's defaults."""
    _build_system_engine()
    return rl.RocksDB(build="system", **DEFAULTS | options)


@functools.cache
def _build_system_engine() -> None:
    if not (Path("/usr/include/rocksdb").is_dir() and Path("/usr/bin/c++").exists()):
        raise MissingPeerError("needs the system's RocksDB (apt-get install librocksdb-dev g++)")
    os.environ["ROCKSLAB_ENGINES"] = str(ROOT / "build/engines")
    add_build("system", Path("/usr"), say=lambda line: None)
