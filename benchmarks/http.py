"""The HTTP generator's floor at a fixed rate, and its closed loop beside wrk's."""

import re
import subprocess
from pathlib import Path

import rockslab as rl
from benchmarks.timing import report, side_by_side, sweep
from rockslab.measure.lock import machine_lock
from rockslab.measure.tools import program

DATASET = rl.Dataset(keys=225_000, key_prefix="key", key_size=9, value_size=11)
SECONDS = 2


def run(folder: Path) -> None:
    clients = rl.Get(threads=4, connections=16, rate=15_000)
    paced = rl.Workload(clients=clients, service=rl.Service(threads=2), seconds=SECONDS, warmup=0.3)
    ways = {
        "4 threads, asleep": {},
        "1 thread, spinning": {"clients.threads": 1, "clients.spin": True, "service.threads": 1},
    }
    runs = sweep(rl.Null(), DATASET, paced, vary={"way": ways}, repeats=7)
    for way in ways:
        p50, late = (runs.estimate(name, way=way) for name in ("p50_ns", "lateness_p50_ns"))
        result = f"{p50}, lateness {late:value}"
        report(f"response p50 at 15,000/s, {way}", result, "at most 70 µs", p50.value <= 70_000)

    with rl.serve(rl.Null(), DATASET) as service:
        closed = rl.Workload(
            clients=rl.Get(connections=16), service=rl.Service(url=service.url), seconds=SECONDS
        )

        def ours(block: int) -> float:
            return sweep(rl.Null(), DATASET, closed.replace(warmup=0)).estimate("ops_per_s").value

        def wrk(block: int) -> float:
            url = f"{service.url}/v0/entity?id=key000001"
            command = [program("wrk", "This benchmark"), "-t1", "-c16", f"-d{SECONDS}s", url]
            with machine_lock():
                output = subprocess.check_output(command, text=True)
            return float(re.findall(r"Requests/sec: +([\d.]+)", output)[0])

        rates = side_by_side("ops_per_s", {"ours": ours, "wrk": wrk}, blocks=7)
    ratio = rates["ours"] / rates["wrk"]
    result = f"{rates['ours']:value} / {rates['wrk']:value} = {ratio}"
    report("closed loop, over wrk's", result, "within 5%", abs(ratio.value - 1) <= 0.05)
