"""The waits that a user sees: in Python, on the command line and in a notebook."""

from pathlib import Path

import rockslab as rl
from benchmarks.timing import BIN, command, report, seconds, sweep
from rockslab.lab.notebooks import studies


def run(folder: Path) -> None:
    _trials()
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
    report("rockslab report", command(BIN / "rockslab", "report"))
    report("rockslab publish", command(BIN / "rockslab", "publish", "--to", folder / "figures"))
    report("rockslab clean", command(BIN / "rockslab", "clean"))


def _trials() -> None:
    workload = rl.Workload(readers=rl.Get(), writer=rl.Put(rate=10_000), seconds=0.1, warmup=0)
    for size, keys in {"10 MB": 12_000, "4 GB": 5_000_000}.items():
        specs = rl.RocksDB(compression="none"), rl.Dataset(keys=keys, value_size=800), workload
        sweep(*specs)
        took = seconds(lambda specs=specs: sweep(*specs, repeats=10))
        report(f"start-up and teardown of a trial, {size}", f"{took / 10 - 0.1:.3f} s")
