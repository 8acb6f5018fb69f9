"""What db_bench prints, from LevelDB's to today's, alone or among other text."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from rockslab.analyse.histogram import Histogram
from rockslab.common.errors import SpecError
from rockslab.common.files import Json
from rockslab.foreign.imported import Imported, Reported, imported_trial

NUMBER = r"(\d+(?:\.\d+)?)"
VERSION = re.compile(r"(?:RocksDB|LevelDB|Speedb):\s+version\s+(\d[\d.]*)")
RESULT = re.compile(
    rf"(\w+)\s*:\s+{NUMBER}\s+micros/op;?(?:\s+(\d+)\s+ops/sec)?"
    rf"(?:\s+{NUMBER}\s+seconds\s+(\d+)\s+operations)?(?:;|\s*$|\s+(?=\(|{NUMBER}\s+MB/s))"
)
FOUND = re.compile(r"\((\d+) of (\d+) found\)")
SUMMARY = re.compile(r"\[(AVG|MEDIAN)\s+\d+ runs\]\s*:\s+(\d+)")
BUCKET = re.compile(r"[\[(]\s*(\d+),\s*(\d+)\s*[\])]\s+(\d+)\s")
PERCENTILE = re.compile(rf"\b(P[\d.]+|Median|Average|Max):\s*{NUMBER}")
STALL = re.compile(r"rocksdb\.stall\.micros\s+COUNT\s*:\s*(\d+)")
STATISTICS = {
    "P50": "p50",
    "Median": "p50",
    "P99": "p99",
    "P99.9": "p999",
    "Average": "mean",
    "Max": "max",
}


def read_db_bench_output(path: Path, lines: Iterable[str]) -> Imported:
    reader = _Reader()
    for number, line in enumerate(lines, 1):
        reader.read(number, line.replace("*", "") if "micros/op" in line or "P50" in line else line)

    trials, seen = [], Counter[str]()
    for result in reader.about["results"]:
        name, repeat = result["benchmark"], result.pop("repeat")
        buckets = {kind: latency.pop("buckets") for kind, latency in result["latency"].items()}
        if not result["warm_up"]:
            seen[name] += repeat == 0
            label = {"benchmark": name if seen[name] == 1 else f"{name} ({seen[name]})"}
            trials.append(imported_trial(path, name, _reported(result, buckets), label, repeat))
    warm_ups = [at for at, result in enumerate(reader.about["results"]) if result["warm_up"]]
    return Imported.from_trials(trials, reader.about | {"warmup_result_indexes": warm_ups})


class _Reader:
    def __init__(self) -> None:
        lists = ["versions", "results", "avg_ops_per_s", "median_ops_per_s", "statistics_stall_s"]
        self.about: Json = {"kind": "db_bench_output", **{name: [] for name in lists}}
        self.latency: Json | None = None
        self.warm_ups = self.repeats = self.repeat = 0

    def read(self, number: int, line: str) -> None:
        about = self.about
        if "micros/op" in line:
            self._result(number, line)
        elif (kind := re.search(r"Microseconds per (\w+):", line)) and about["results"]:
            self.latency = about["results"][-1]["latency"][kind[1]] = {"buckets": []}
        elif "**" in line or "STATISTICS" in line or "histogram" in line:
            self.latency = None  # the histograms of levels and files look just like an operation's
        elif version := VERSION.search(line):
            about["versions"] = list(dict.fromkeys([*about["versions"], version[1]]))
        elif times := re.search(
            r"(Warming up) benchmark by running (\d+)|benchmark for (\d+) times", line
        ):
            self.warm_ups, self.repeats, self.repeat = int(times[2] or 0), int(times[3] or 0), 0
        elif summary := SUMMARY.search(line):
            about[f"{summary[1].lower()}_ops_per_s"].append(int(summary[2]))
        elif stall := STALL.search(line):
            about["statistics_stall_s"].append(int(stall[1]) / 1e6)
        elif self.latency is not None:
            self._histogram_line(self.latency, line)

    def _result(self, number: int, line: str) -> None:
        match = RESULT.search(line[-2000:])
        if not match:
            if re.search(r":\s+[\d,. ]+micros/op", line[-2000:]):
                raise SpecError(f"Line {number} is not as db_bench prints it: {line.strip()[:120]}")
            return
        name, micros, rate, seconds, operations = match.groups()[:5]
        found = FOUND.search(line)
        self.about["results"].append(
            {
                "benchmark": name,
                "ops_per_s": rate and int(rate),
                "micros_per_op": float(micros),
                "elapsed_s": seconds and float(seconds),
                "operations": operations and int(operations),
                "found_share": int(found[1]) / int(found[2]) if found and int(found[2]) else None,
                "latency": {},
                "warm_up": self.warm_ups > 0,
                "repeat": self.repeat if self.repeat < self.repeats else 0,
            }
        )
        self.latency, self.warm_ups = None, max(self.warm_ups - 1, 0)
        self.repeat += 1

    def _histogram_line(self, latency: Json, line: str) -> None:
        if count := re.search(r"Count:\s*(\d+)", line):
            if "count" in latency:  # a histogram of something else has begun
                self.latency = None
                return
            latency["count"] = int(count[1])
        if bucket := BUCKET.search(line):
            latency["buckets"].append(list(map(int, bucket.groups())))
        for name, micros in PERCENTILE.findall(line):
            if name in STATISTICS:
                latency[f"{STATISTICS[name]}_s"] = float(f"{micros}e-6")


def _reported(result: Json, buckets: Json) -> list[Reported]:
    """One row, or one for the whole and one for each kind of operation that has a histogram."""
    whole = {name: result[name] for name in ("ops_per_s", "elapsed_s", "operations")}
    whole |= {"keys_per_s": result["ops_per_s"], "hit_share": result["found_share"]}
    # Old versions print the inverse of the throughput, which is a mean only for one thread.
    threads = result["micros_per_op"] * (result["ops_per_s"] or 0) / 1e6
    if result["elapsed_s"] is not None or not 0 < threads < 1.5:
        whole["mean_ns"] = result["micros_per_op"] * 1e3
    parts = []
    for kind, latency in result["latency"].items():
        stated = {f"{n[:-2]}_ns": value * 1e9 for n, value in latency.items() if n.endswith("_s")}
        rows = [(low * 1000, high * 1000, count) for low, high, count in buckets[kind]]
        parts.append(Reported(kind, stated, {"service": Histogram.of(rows)} if rows else {}))
    if len(parts) == 1:
        return [Reported("all", whole | parts[0].metrics, parts[0].latencies)]
    return [Reported("all", whole), *parts]
