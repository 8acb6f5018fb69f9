"""Asks fio how many random reads the scratch folder's device can serve."""

import json
import subprocess
from pathlib import Path

from rockslab.common.errors import TrialError
from rockslab.common.files import Json
from rockslab.common.units import MIB
from rockslab.measure.tools import program

FILE_BYTES = 256 * MIB


def random_reads(work: Path, threads: int, block_bytes: int, seconds: float, seed: int) -> Json:
    """fio's JSON report of direct reads, one at a time on each thread, as an engine makes them.

    The file is laid out in `work` by the first call.
    """
    fio = program("fio", "The device baseline")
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
