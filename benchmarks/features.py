"""Each feature's own cost, on a usual study and on one ten times its size.

The sweep has ten times the trials, and the long trial ten times the intervals.
"""

import contextlib
import io
from collections.abc import Callable
from pathlib import Path

import nbformat

import rockslab as rl
from benchmarks.timing import BIN, command_seconds, report, seconds
from rockslab.present.figures import as_png

TRIAL_S = 0.06
MEASURE = f"""
import rockslab as rl

study = rl.Study(name)
specs = rl.RocksDB(write_buffer_size="2MiB"), rl.Dataset(keys=30_011 * times, value_size=333)
clients = rl.Mix(reads=rl.Get(keys=rl.Zipfian(), weight=7), writes=rl.Put(weight=1))
workload = rl.Workload(clients=clients, seconds={TRIAL_S}, warmup=0, interval=0.01, drain=False)
vary = {{"engine.bloom_bits": [0, 7], "clients.threads": [1, 2, 3]}}
runs = study.sweep("many", *specs, workload, vary=vary, repeats=5 * times)
long = study.sweep("long", *specs, workload.replace(seconds=2 * times), repeats=1)
"""
PRESENT = """
study.figure("scaling", rl.plot.scaling(runs, "clients.reads.p50_ns"))
study.figure("timeline", rl.plot.timeline(long))
study.table("speed", rl.table(runs.where(operation="reads"), ["ops_per_s", "p50_ns", "flushes"]))
"""


def run(folder: Path) -> None:
    usual, larger = _times(folder, 1), _times(folder, 10)
    report("", "usual, ten times")
    for feature in usual:
        report(feature, f"{usual[feature]:.2f} s, {larger[feature]:.2f} s")


def _times(folder: Path, times: int) -> dict[str, float]:
    name, names = f"times-{times}", {"name": f"times-{times}", "times": times}
    with contextlib.redirect_stderr(io.StringIO()):
        first = seconds(lambda: exec(MEASURE, names))
        timed = sum(trial.elapsed_s for part in ("runs", "long") for trial in names[part])
        found = {"Python: measuring, beyond the timed parts": first - timed}
        found["Python: the same again, measuring nothing"] = seconds(lambda: exec(MEASURE, names))

    stored = names["study"].folder
    for feature, call in _calls(stored, folder).items():
        found[f"Python: load and {feature}"] = seconds(call)

    notebook = folder / f"{name}.ipynb"
    cells = [f"name, times = {name!r}, {times}", MEASURE, PRESENT]
    nbformat.write(
        nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells))), notebook
    )
    trials = names["runs"][0].record.path.parent
    commands = {
        "notebook: by papermill": [
            "papermill",
            "-k",
            "python3",
            "-l",
            "python",
            notebook,
            folder / "out.ipynb",
        ],
        "notebook: by rockslab run": ["rockslab", "run", notebook],
        "rockslab compare": ["rockslab", "compare", trials, trials],
        "rockslab publish": ["rockslab", "publish", name, "--to", folder / "figures"],
        "rockslab report": ["rockslab", "report"],
        "rockslab import, of a histogram log": ["rockslab", "import", folder / "long.hlog"],
    }
    for feature, (program, *words) in commands.items():
        found[feature] = command_seconds(BIN / program, *words)
    return found


def _calls(stored: Path, folder: Path) -> dict[str, Callable[[], object]]:
    def many() -> rl.Runs:
        return rl.load(stored, "many")

    def long() -> rl.Runs:
        return rl.load(stored, "long")

    return {
        "make the frame": lambda: many().frame(),
        "compare p50": lambda: many().compare("p50_ns", by="bloom_bits"),
        "run the validity checks": lambda: many().checks(),
        "sum up the stalls": lambda: many().summary("stall_s"),
        "draw a scaling plot": lambda: as_png(rl.plot.scaling(many(), "p50_ns")),
        "draw the tails": lambda: as_png(rl.plot.tail(many(), operation="reads")),
        "draw a timeline": lambda: as_png(rl.plot.timeline(long())),
        "write a histogram log": lambda: rl.write_hlog(
            long(), folder / "long.hlog", operation="reads"
        ),
        "explore": lambda: rl.explore(stored),
    }
