"""kill -9 at random moments. `KILLS=100 pytest THIS_FILE` tries harder."""

import os
import random
import subprocess
import time
from contextlib import suppress

import psutil
from helpers import BIN, alive, descendants, rockslab, stored, wait_for, write_notebook

import rockslab as rl

KILLS = int(os.environ.get("KILLS", "6"))
SWEEP = """
load = rl.Workload(w=rl.Put(count=2000), r=rl.Get(count=2000))
vary = {"host.wal": ["disk", "ram"], "dataset.keys": [50_000, 1000]}
rl.sweep(rl.RocksDB(), rl.Dataset(keys=1), load, vary=vary, repeats=blocks)
"""


def test_no_kill_loses_a_trial_or_leaves_anything_behind(results, scratch, tmp_path):
    notebook = write_notebook(tmp_path / "killed.ipynb", SWEEP, parameters="blocks = 1")
    arguments = ["run", notebook, "-p", "blocks"]
    chance, kept = random.Random(1), {}
    for victim in (["rockslab-runner", "ipykernel", "command"][n % 3] for n in range(KILLS)):
        command = subprocess.Popen(
            [BIN / "rockslab", *arguments, "2000"], stderr=subprocess.DEVNULL
        )
        wait_for(lambda: list(scratch.glob("work/*")))
        time.sleep(chance.uniform(0, 0.25))
        target, family = wait_for(lambda c=command, v=victim: find(c, v))
        with suppress(psutil.NoSuchProcess):
            target.kill()
        with suppress(subprocess.TimeoutExpired):
            command.wait(timeout=1)  # a runner may just have ended by itself
        command.kill()
        wait_for(lambda family=family: not alive(family) and not list(scratch.glob("work/*")))

        records = stored(results, ".json")
        assert records.items() >= kept.items()
        if kept := records:
            assert all(len(trial.record.timeline) for trial in rl.load(results))
    blocks = len(kept) // 4 + 2
    assert rockslab(*arguments, blocks).returncode == 0
    assert len(rl.load(results)) == blocks * 4
    assert all(file.read_bytes() == content for file, content in kept.items())
    assert not list(results.rglob("*.damaged"))


def find(command, victim):
    """The process to kill, and all that must then end."""
    family = descendants(command.pid)
    if victim == "command":
        return psutil.Process(command.pid), family
    for process in family:
        with suppress(psutil.NoSuchProcess):
            if victim == process.name() or f"{victim}_launcher" in process.cmdline():
                return process, family
    return None
