import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import CAN_MOUNT, SMALL, alive, descendants, measuring_runner, once, value, wait_for

import rockslab as rl
from rockslab.measure import placement

IN_RAM = rl.Host(data="ram")


def left_in_ram():
    mounts = [line for line in Path("/proc/mounts").read_text().splitlines() if "rockslab" in line]
    return mounts + list(Path("/dev/shm").glob("rockslab-*"))


@pytest.fixture(params=["ramfs", "tmpfs"])
def filesystem(request, monkeypatch):
    if request.param == "tmpfs":
        monkeypatch.setattr(placement, "_unshare", lambda: None)
    elif not CAN_MOUNT:
        pytest.skip("needs a mount namespace")
    return request.param


@pytest.mark.parametrize(
    ("host", "on_disk"),
    [
        (rl.Host(data="ram"), []),
        (rl.Host(wal="ram"), ["tables"]),
        (rl.Host(data="ram", wal="disk"), ["wal"]),
    ],
    ids=repr,
)
def test_only_what_is_on_disk_reaches_the_device(host, on_disk, filesystem):
    # 8 MB of WAL, which flushes to 2 MB of tables.
    dataset = rl.Dataset(keys=2000, value_size=1000, compression_ratio=1)
    writes = rl.Put(keys=rl.Sequential(), count=8000)
    runs = once(rl.RocksDB(), dataset, host, w=writes, r=rl.Get(count=2000))
    summary = runs[0].summary
    expected = sum({"tables": 2e6, "wal": 8.3e6}[part] for part in on_disk)
    assert summary["drained"]["device_write_bytes"] == pytest.approx(expected, abs=1e6)
    assert summary["at_end"]["file_bytes"]["log"] > 8e6
    assert summary["conditions"]["ram"] == filesystem
    assert value(runs, "r.hits") == 2000
    assert left_in_ram() == []


def test_a_wal_in_ram_is_less_durable_than_one_on_disk():
    vary = {"host.wal": ["disk", "ram"]}
    runs = rl.sweep(
        rl.RocksDB(sync=True), SMALL, rl.Workload(g=rl.Put(count=5)), vary=vary, repeats=1
    )
    assert "(synced, synced in RAM)" in repr(runs.checks())


def test_a_load_that_would_not_fit_in_ram_is_refused(scratch):
    dataset = rl.Dataset(keys=10**9, value_size=5000, shape="empty")
    with pytest.raises(rl.ResourceError, match="TiB of memory"):
        once(rl.RocksDB(), dataset, IN_RAM, g=rl.Put(count=10**9))
    assert not scratch.exists()


def test_a_trial_that_outgrows_its_estimate_is_stopped_before_the_memory_runs_out(
    filesystem, monkeypatch
):
    monkeypatch.setattr(placement, "available_memory_bytes", lambda: 100 * 2**20)
    engine = rl.RocksDB(write_buffer_size="4MiB", disable_auto_compactions=True)
    dataset = rl.Dataset(keys=10**6, value_size=5000, compression_ratio=1, shape="empty")
    with pytest.raises(rl.TrialError, match="outgrew the 90 MiB"):
        once(engine, dataset, IN_RAM, g=rl.Put(count=100_000))
    assert left_in_ram() == []


@pytest.mark.parametrize("janitors_too", [False, True])
def test_nothing_stays_in_ram_after_a_kill(filesystem, janitors_too):
    script = f"""
import rockslab as rl
from rockslab.measure import placement
if {filesystem == "tmpfs"}:
    placement._unshare = lambda: None
load = rl.Workload(g=rl.Put(rate=1000), seconds=60)
rl.sweep(rl.RocksDB(), rl.Dataset(keys=100), load, rl.Host(data="ram"))
"""
    process = subprocess.Popen([sys.executable, "-c", script])
    runner = wait_for(lambda: measuring_runner(process.pid))
    sees_ramfs = " ramfs " in Path(f"/proc/{runner.pid}/mounts").read_text().splitlines()[-1]
    assert (sees_ramfs, bool(left_in_ram())) == (filesystem == "ramfs", filesystem == "tmpfs")

    family = descendants(process.pid)
    process.send_signal(signal.SIGSTOP)
    for member in family if janitors_too else []:
        member.kill()
    process.kill()
    process.wait()
    wait_for(lambda: not alive(family))
    if janitors_too:
        once(rl.Null(), g=rl.Get(count=1))
    assert left_in_ram() == []
