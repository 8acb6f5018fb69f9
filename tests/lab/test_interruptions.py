"""Kills, Ctrl-C and full disks lose no finished trial and leave nothing behind."""

import os
import signal
import subprocess
import sys

import pytest
from helpers import (
    BIN,
    CAN_MOUNT,
    alive,
    descendants,
    measuring_runner,
    rockslab,
    stored,
    wait_for,
    with_mounts,
    write_notebook,
)

import rockslab as rl
from rockslab.measure.cgroups import own_cgroup

SWEEP = """
rl.sweep(
    rl.RocksDB(write_buffer_size="4MiB"),
    rl.Dataset(keys=1000),
    rl.Workload(g=rl.Put(), seconds=0.4, warmup=0),
    rl.Host(memory="256MiB"),
    repeats=5,
)
"""
SCRIPT = [sys.executable, "-c", f"import rockslab as rl\n{SWEEP}"]


def records(results):
    return stored(results, ".json")


def start(command):
    def allow_ctrl_c():  # a shell turns it off for background jobs
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    return subprocess.Popen(command, preexec_fn=allow_ctrl_c, **options)


def kernel_of(command):
    return next(p for p in descendants(command.pid) if "ipykernel_launcher" in p.cmdline())


@pytest.mark.parametrize(
    ("strike", "message"),
    [
        (lambda command, runner: command.kill(), ""),
        (lambda command, runner: kernel_of(command).kill(), "kernel died"),
        (lambda command, runner: runner.kill(), "block 2 failed: The runner was killed"),
        (lambda command, runner: runner.send_signal(signal.SIGSEGV), "Segmentation fault"),
        (lambda command, runner: os.killpg(command.pid, signal.SIGINT), "Interrupted"),
        (lambda command, runner: command.terminate(), ""),
    ],
    ids=["kill command", "kill kernel", "kill runner", "crash runner", "ctrl-c", "terminate"],
)
def test_the_next_run_finishes_only_the_missing_trials(strike, message, tmp_path, results, scratch):
    notebook = write_notebook(tmp_path / "mine.ipynb", SWEEP)
    command = start([BIN / "rockslab", "run", notebook])
    wait_for(lambda: len(records(results)) == 2)
    runner = wait_for(lambda: measuring_runner(command.pid))
    family = descendants(command.pid)
    strike(command, runner)

    errors = command.communicate(timeout=60)[1]
    assert command.returncode != 0
    assert message in errors
    assert "Traceback" not in errors
    wait_for(lambda: not alive(family))
    wait_for(lambda: not list(scratch.glob("work/*")))
    assert not list(own_cgroup("memory").folder.glob("rockslab-*"))

    kept = records(results)
    assert 2 <= len(kept) < 5
    again = rockslab("run", notebook)
    assert f"{len(kept)} reused" in again.stderr
    assert len(records(results)) == 5
    assert records(results).items() >= kept.items()


def test_what_outlives_even_the_janitor_goes_with_the_next_run(results, scratch):
    script = start(SCRIPT)
    runner = wait_for(lambda: records(results) and measuring_runner(script.pid))
    family = descendants(script.pid)
    script.send_signal(signal.SIGSTOP)
    for process in family:
        process.kill()
    script.kill()
    script.communicate()
    wait_for(lambda: not alive([runner]))
    assert list(scratch.glob("work/*"))

    subprocess.run(SCRIPT, check=True)
    assert not list(scratch.glob("work/*"))
    assert not list(own_cgroup("memory").folder.glob("rockslab-*"))


def test_two_runs_take_turns_and_share_their_trials(results):
    scripts = [start(SCRIPT), start(SCRIPT)]
    most = 0
    while any(script.poll() is None for script in scripts):
        runners = [measuring_runner(s.pid) for s in scripts if s.returncode is None]
        most = max(most, len(alive(filter(None, runners))))
    lines = sorted(script.communicate()[1].splitlines()[-1] for script in scripts)
    assert most == 1
    assert lines[0].startswith("sweep: 0 trials measured, 5 reused")
    assert len(rl.load(results)) == 5


@pytest.mark.skipif(not CAN_MOUNT, reason="needs a mount namespace")
@pytest.mark.parametrize(
    ("full", "engine", "message"),
    [
        ("scratch", "RocksDB", "No space left on device"),
        ("scratch", "Badger", "The scratch disk is full"),
        ("results", "RocksDB", "No space left on device"),
    ],
)
def test_a_disk_that_fills_up_gives_one_clear_error(full, engine, message, tmp_path, monkeypatch):
    disk = tmp_path / "disk"
    disk.mkdir()
    monkeypatch.setenv(f"ROCKSLAB_{full.upper()}", str(disk))
    script = f"""
import os, pathlib, rockslab as rl
from rockslab.store.sweeps import SweepFolder
disk, write = pathlib.Path({str(disk)!r}), SweepFolder.write

def write_then_fill(*arguments):
    record = write(*arguments)
    space = os.statvfs(disk)
    blocks = max(0, space.f_bavail - {400 if full == "scratch" else 0})
    with (disk / "filler").open("ab") as filler:
        filler.write(bytes(blocks * space.f_frsize))
    return record

def sweep():
    load = rl.Workload(g=rl.Put(count=50_000))
    return rl.sweep(rl.{engine}(), rl.Dataset(keys=1000), load, repeats=3)

SweepFolder.write = write_then_fill
try:
    sweep()
except rl.RockslabError as error:
    print(error)
print("left:", list(disk.rglob("*.partial")) + list(disk.glob("*/work/*")))
SweepFolder.write = write
(disk / "filler").unlink()
sweep()
"""
    command = with_mounts(
        f"mount -t tmpfs -o size=100m none '{disk}'", sys.executable, "-c", script
    )
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert message in done.stdout
    assert "left: []" in done.stdout
    assert "2 trials measured" in done.stderr
    assert "1 reused" in done.stderr
