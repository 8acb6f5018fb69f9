import json
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil

import rockslab as rl

BIN = Path(sys.executable).parent
ROOT = Path(__file__).parent.parent
SMALL = rl.Dataset(keys=10_000)


def once(engine, dataset=SMALL, host=None, seed=1, **workload):
    """The runs of a single trial."""
    return rl.sweep(engine, dataset, rl.Workload(**workload), host, repeats=1, seed=seed)


def value(runs, metric, **where):
    return runs.estimate(metric, **where).value


def stored(results, suffix=".*"):
    """The content of the trials' records (.json) and timelines (.parquet), by file."""
    return {file: file.read_bytes() for file in results.rglob(f"b*-a*{suffix}")}


def rockslab(*arguments, **options):
    command = [BIN / "rockslab", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


def write_notebook(path, *cells, parameters=None):
    notebook = nbformat.v4.new_notebook()
    if parameters is not None:
        notebook.cells.append(
            nbformat.v4.new_code_cell(parameters, metadata={"tags": ["parameters"]})
        )
    notebook.cells += map(nbformat.v4.new_code_cell, ["import rockslab as rl", *cells])
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return path


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return found


def json_when_written(folder, pattern):
    def whole():
        with suppress(StopIteration, ValueError):
            return json.loads(next(folder.glob(pattern)).read_text())

    return wait_for(whole)


def descendants(pid):
    return psutil.Process(pid).children(recursive=True)


def alive(processes):
    def running(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(running, processes))


def measuring_runner(pid):
    """The runner of a trial below this process, once it has opened its database's WAL.

    The runner that builds the dataset opens one too, a folder deeper.
    """
    wal = re.compile(r"/rockslab-\w+/(ram/)?db/\d+\.log$")
    for process in descendants(pid):
        try:
            files = [str(link.readlink()) for link in Path(f"/proc/{process.pid}/fd").iterdir()]
            if process.name() == "rockslab-runner" and any(map(wal.search, files)):
                return process
        except (psutil.Error, OSError):
            pass
    return None


def with_mounts(script, *command):
    """A command that first runs `script` in a mount namespace of its own."""
    shell = ["sh", "-ec", f'{script}; exec "$@"', "sh"]
    return ["unshare", "--map-root-user", "--mount", *shell, *map(str, command)]


CAN_MOUNT = subprocess.run(with_mounts("true", "true"), capture_output=True).returncode == 0
