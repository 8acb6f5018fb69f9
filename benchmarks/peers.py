"""The system's db_bench, and our RocksDB engine built on the very same library."""

import functools
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import rockslab as rl
from rockslab.measure.lock import machine_lock

ROOT = Path(__file__).resolve().parent.parent

# Where db_bench's defaults differ from the library's.
DB_BENCH_DEFAULTS = {
    "enable_pipelined_write": True,
    "level_compaction_dynamic_level_bytes": False,
    "compression": "snappy",
    "delayed_write_rate": "8MiB",
    "hard_pending_compaction_bytes_limit": "128GiB",
    "table_cache_numshardbits": 4,
    "index_shortening": "kShortenSeparatorsAndSuccessor",
}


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
    return rl.RocksDB(build="system", **DB_BENCH_DEFAULTS | options)


@functools.cache
def _build_system_engine() -> None:
    if not (Path("/usr/include/rocksdb").is_dir() and Path("/usr/bin/g++").exists()):
        raise MissingPeerError("needs the system's RocksDB (apt-get install librocksdb-dev g++)")
    engines, prefix = ROOT / "build/engines", Path(sys.prefix)
    configure = [
        *("-S", ROOT / "rockslab/native/engines/rocksdb", "-B", engines / "system", "-G", "Ninja"),
        f"-DCMAKE_MAKE_PROGRAM={prefix / 'bin/ninja'}",
        "-DCMAKE_CXX_COMPILER=/usr/bin/g++",
        "-DROCKSDB_ROOT=/usr",
        f"-DJSON_INCLUDE={prefix / 'include'}",
    ]
    for arguments in (configure, ["--build", engines / "system"]):
        done = subprocess.run([prefix / "bin/cmake", *arguments], capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stdout + done.stderr)
    os.environ["ROCKSLAB_ENGINES"] = str(engines)
