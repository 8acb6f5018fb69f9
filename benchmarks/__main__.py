"""Runs the benchmarks named on the command line, or all: `make bench ONLY="runner datasets"`."""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks import (
    agreement,
    badger,
    bindings,
    datasets,
    features,
    foreign,
    http,
    interfaces,
    runner,
    store,
    time_to_result,
    write_path,
)
from benchmarks.peers import MissingPeerError
from rockslab.common import settings
from rockslab.common.errors import unknown
from rockslab.measure.machine import describe_machine
from rockslab.measure.scratch import work_folder

BENCHMARKS = {
    "runner": runner.run,
    "agreement": agreement.run,
    "write_path": write_path.run,
    "badger": badger.run,
    "http": http.run,
    "bindings": bindings.run,
    "datasets": datasets.run,
    "time_to_result": time_to_result.run,
    "foreign": foreign.run,
    "store": store.run,
    "features": features.run,
    "interfaces": interfaces.run,
}


def main(names: list[str]) -> int:
    for name in set(names) - BENCHMARKS.keys():
        sys.exit(str(unknown("benchmark", name, BENCHMARKS)))
    scratch = settings.scratch_folder()
    machine = describe_machine(scratch)
    print("{cpu}, {cores} cores, {memory_gib} GiB, Linux {kernel}, {filesystem}".format(**machine))

    skipped = 0
    for name in names or BENCHMARKS:
        print(f"\n{name}", flush=True)
        with work_folder(scratch) as work:
            folder = Path(tempfile.mkdtemp(dir=work))
            os.environ["ROCKSLAB_SCRATCH"] = str(folder)
            os.environ["ROCKSLAB_RESULTS"] = str(folder / "results")
            try:
                BENCHMARKS[name](folder)
            except MissingPeerError as error:
                print(f"  skipped: {error}")
                skipped += 1
    return 1 if skipped else 0


sys.exit(main(sys.argv[1:]))
