"""The waits that a user sees: in Python, on the command line and in a notebook."""

import subprocess
import sys
from pathlib import Path

import rockslab as rl
from benchmarks.timing import report, seconds, sweep
from rockslab.lab.notebooks import studies

BIN = Path(sys.executable).parent


def command(*words: str | Path) -> str:
    took = seconds(lambda: subprocess.run(words, check=True, capture_output=True))
    return f"{took:.2f} s"


def run(folder: Path) -> None:
    _trials()
    _stored_results(folder)
    report("rockslab --help", command(BIN / "rockslab", "--help"))
    report("rockslab doctor", command(BIN / "rockslab", "doctor"))
    for study, notebook in studies().items():
        report(
            f"rockslab run {study} --dry-run", command(BIN / "rockslab", "run", study, "--dry-run")
        )
        report(f"rockslab run {study}", command(BIN / "rockslab", "run", study))
        report("  again, measuring nothing", command(BIN / "rockslab", "run", study))
        report("  again, by papermill", command(BIN / "papermill", notebook, folder / "out.ipynb"))
    report("rockslab claims", command(BIN / "rockslab", "claims"))
    report("rockslab clean", command(BIN / "rockslab", "clean"))


def _trials() -> None:
    workload = rl.Workload(readers=rl.Get(), writer=rl.Put(rate=10_000), seconds=0.1, warmup=0)
    for size, keys in {"10 MB": 12_000, "4 GB": 5_000_000}.items():
        specs = rl.RocksDB(compression="none"), rl.Dataset(keys=keys, value_size=800), workload
        sweep(*specs)
        took = seconds(lambda specs=specs: sweep(*specs, repeats=10))
        report(f"start-up and teardown of a trial, {size}", f"{took / 10 - 0.1:.3f} s")


def _stored_results(folder: Path) -> None:
    workload = rl.Workload(readers=rl.Get(count=10_000))
    vary = {"readers.threads": list(range(1, 11))}
    sweep(rl.Null(), rl.Dataset(keys=1000), workload, vary=vary, repeats=50, folder=folder / "many")
    runs = rl.load(folder / "many")
    for what, work in {
        "load": lambda: rl.load(folder / "many"),
        "compare": lambda: runs.compare("ops_per_s", by="threads"),
        "frame": runs.frame,
        "checks": runs.checks,
    }.items():
        report(f"500 stored trials: {what}", f"{seconds(work):.3f} s")
