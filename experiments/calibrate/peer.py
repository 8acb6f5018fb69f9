"""The machine's own db_bench, and its way of working out a percentile."""

import shutil
import subprocess

import numpy as np

import rockslab as rl


def run_db_bench(flags):
    """Its results, or None if there is no db_bench."""
    if not shutil.which("db_bench"):
        return None
    with rl.exclusive_folder() as folder, (folder / "db_bench").open("w") as output:
        command = ["db_bench", f"--db={folder / 'db'}", *flags.split()]
        subprocess.run(command, stdout=output, stderr=output, check=True)
        return rl.import_file(output.name)


def db_bench_percentile_ns(samples_ns, percent):
    """Whole microseconds go into buckets that grow by half, and the answer is interpolated.

    A call's length is the difference of two clock readings in whole microseconds.
    """
    ticks = np.cumsum(samples_ns) // 1000
    micros = np.diff(ticks, prepend=0)
    grown = [str(int(2 * 1.5**power)) for power in range(1, 45)]
    limits = np.array([1, 2, *(int(text[:2].ljust(len(text), "0")) for text in grown)])
    counts = np.bincount(np.searchsorted(limits, micros), minlength=len(limits))
    wanted = len(micros) * percent / 100
    at = np.searchsorted(counts.cumsum(), wanted)
    low = limits[at - 1] if at else 0
    share = (wanted - counts[:at].sum()) / counts[at]
    return 1000 * float(np.clip(low + (limits[at] - low) * share, micros.min(), micros.max()))
