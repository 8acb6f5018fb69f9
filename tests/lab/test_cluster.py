"""A real Dask scheduler and two worker processes, on loopback."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import (
    BIN,
    SMALL,
    json_when_written,
    measuring_runner,
    rockslab,
    stored,
    wait_for,
    write_notebook,
)

import rockslab as rl

WORKLOAD = rl.Workload(g=rl.Put(rate=1000), seconds=0.4, warmup=0)


@pytest.fixture
def cluster(tmp_path):
    file, quiet = tmp_path / "scheduler.json", ["--host=127.0.0.1", "--no-dashboard"]
    where = [f"--scheduler-file={file}", "--dashboard-address=127.0.0.1:0"]
    subprocess.Popen([BIN / "dask", "scheduler", "--port=0", *quiet, *where])
    address = json_when_written(tmp_path, file.name)["address"]
    # Without a nanny, a killed worker stays dead.
    command = [
        BIN / "dask",
        "worker",
        "--no-nanny",
        f"--local-directory={tmp_path}",
        *quiet,
        *where,
    ]
    return address, [subprocess.Popen(command) for _ in range(2)]


def test_a_sweep_outlasts_a_worker_and_stores_each_trial_once(cluster, results):
    address, workers = cluster

    def sweep():
        vary = {"engine.bloom_bits": [0, 10]}
        return rl.sweep(rl.RocksDB(), SMALL, WORKLOAD, vary=vary, repeats=4, client=address)

    with ThreadPoolExecutor() as pool:
        running = pool.submit(sweep)
        wait_for(lambda: stored(results, ".json"))
        wait_for(lambda: [worker for worker in workers if measuring_runner(worker.pid)])[0].kill()
        runs = running.result(timeout=120)
    assert sorted((t.block, t.arm) for t in runs) == [(b, a) for b in range(4) for a in range(2)]
    before = {file: file.stat().st_mtime_ns for file in stored(results)}
    assert len(before) == 2 * 8
    assert len(sweep()) == 8
    assert {file: file.stat().st_mtime_ns for file in stored(results)} == before


def test_a_notebook_runs_on_it_unchanged(cluster, results, tmp_path):
    cell = """
rl.sweep(rl.Null(), rl.Dataset(keys=9), rl.Workload(g=rl.Get(count=9)), repeats=2)
rl.device_reads(seconds=0.05, repeats=1)
"""
    notebook = write_notebook(tmp_path / "mine.ipynb", cell)
    done = rockslab("run", notebook, "--scheduler", cluster[0], "--scratch", tmp_path / "unused")
    assert done.returncode == 0, done.stderr
    assert len(rl.load(results)) == 2
    assert not (tmp_path / "unused").exists()  # the workers measured, in their own scratch folder


def test_a_local_sweep_does_not_import_dask():
    sweep = "rl.sweep(rl.Null(), rl.Dataset(keys=9), rl.Workload(g=rl.Get(count=9)), repeats=1)"
    script = (
        f"import sys, rockslab as rl; {sweep}; print({{'dask', 'distributed'}} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
