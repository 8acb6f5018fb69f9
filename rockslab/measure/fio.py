"""Asks fio how many random reads the scratch folder's device can serve."""

import json
import shutil
import subprocess
import sysconfig
from pathlib import Path

from rockslab.common.errors import ResourceError, TrialError
from rockslab.common.files import Json
from rockslab.common.units import MIB

FILE_BYTES = 256 * MIB


def random_reads(work: Path, threads: int, block_bytes: int, seconds: float, seed: int) -> Json:
    """fio's JSON report of direct reads, one at a time on each thread, as an engine makes them.

    The file is laid out in `work` by the first call.
    """
    fio = shutil.which("fio", path=sysconfig.get_path("scripts")) or shutil.which("fio")
    if fio is None:
        raise ResourceError("The device baseline needs fio. Run `make env`, or install it.")
    job = {
        "name": "baseline",
        "filename": "baseline",
        "size": FILE_BYTES,
        "rw": "randread",
        "bs": block_bytes,
        "ioengine": "psync",
        "direct": 1,
        "numjobs": threads,
        "randseed": seed,
        "runtime": f"{round(seconds * 1000)}ms",
        "output-format": "json",
    }
    switches = ["--thread", "--time_based", "--group_reporting", "--norandommap"]
    command = [fio, *(f"--{name}={value}" for name, value in job.items()), *switches]
    done = subprocess.run(command, cwd=work, capture_output=True, text=True)
    if done.returncode != 0:
        raise TrialError(f"fio failed: {done.stderr.strip()}")
    return dict(json.loads(done.stdout))
