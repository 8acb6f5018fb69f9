"""Every number that can be asked of a trial, by name. A name ends in its unit."""

import math
import re
from collections.abc import Callable
from typing import Any

from rockslab.analyse.trial import LATENCIES, Measured, Trial
from rockslab.common.errors import SpecError, unknown

COUNTS = ["operations", "keys", "hits", "misses", "errors", "timeouts", "verified"]
VIOLATIONS = ["torn_batches", "changed_snapshots", "unseen_own_writes"]
STALL_CAUSES = ["memtables", "l0_files", "pending_compaction"]

# p50_ns, p999_ns (99.9), p99.99_ns, mean_ns, max_ns; after service_, miss_ and so on.
LATENCY = re.compile(rf"(?:({'|'.join(LATENCIES)})_)?(mean|max|p(\d\d)\.?(\d*))_ns")


def divide(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else math.nan


def _count(name: str) -> Callable[[Measured], float]:
    return lambda m: m.counts.get(name, 0)


def _rate(*names: str) -> Callable[[Measured], float]:
    return lambda m: divide(sum(m.counts[name] for name in names), m.elapsed_s)


OF_OPERATION: dict[str, Callable[[Measured], float]] = {
    "ops_per_s": _rate("operations"),
    "keys_per_s": _rate("keys"),
    "bytes_per_s": _rate("read_bytes", "written_bytes"),
    "hit_share": lambda m: divide(m.counts["hits"], m.counts["hits"] + m.counts["misses"]),
    "busy_ns": lambda m: m.histogram("service").mean_ns * m.histogram("service").count,
    **{name: _count(name) for name in COUNTS + VIOLATIONS},
}


def _usage(*names: str) -> Callable[[Trial], float]:
    return lambda t: sum(t.summary["usage"].get(name, math.nan) for name in names)


def _per_key(total: Callable[[Trial], float], scale: float = 1) -> Callable[[Trial], float]:
    return lambda t: divide(total(t) * scale, sum(m.counts["keys"] for m in t.operations))


def _stall_s(cause: str | None) -> Callable[[Trial], float]:
    def seconds(trial: Trial) -> float:
        stalls = trial.spans[trial.spans["event"] == "stall"]
        stalls = stalls[stalls["cause"] == cause] if cause else stalls
        return float((stalls["end_s"] - stalls["start_s"]).sum())

    return seconds


def _footprint(moment: str, prefix: str) -> dict[str, Callable[[Trial], float]]:
    """Sizes and amplification at the end of the timed part, or once compaction has drained."""

    def files(t: Trial, *suffixes: str) -> float:
        if moment not in t.summary:
            return math.nan
        sizes = t.summary[moment]["file_bytes"]
        return float(sum(sizes.get(suffix, 0) for suffix in suffixes or sizes))

    def disk_bytes(t: Trial) -> float:
        return files(t)

    def lsm_bytes(t: Trial) -> float:
        return files(t, "sst")

    def value_log_bytes(t: Trial) -> float:
        return files(t, "vlog", "blob")

    def write_amp(t: Trial) -> float:
        # Nothing reaches a device from a folder in RAM.
        written = t.summary.get(moment, {}).get("device_write_bytes") or math.nan
        return divide(written, t.summary["written_bytes"])

    def space_amp(t: Trial) -> float:
        return divide(disk_bytes(t), t.summary.get("census", {}).get("bytes", 0))

    metrics = [disk_bytes, lsm_bytes, value_log_bytes, write_amp, space_amp]
    return {prefix + metric.__name__: metric for metric in metrics}


def _drain(name: str) -> Callable[[Trial], float]:
    return lambda t: t.summary.get("drained", {}).get(name, math.nan) - t.summary["at_end"][name]


def _per_read(total: Callable[[Trial], float]) -> Callable[[Trial], float]:
    def keys_read(trial: Trial) -> float:
        reading = [m.counts for m in trial.operations if m.counts["hits"] + m.counts["misses"]]
        return float(sum(counts["keys"] for counts in reading))

    return lambda t: divide(total(t), keys_read(t))


def _crash(name: str) -> Callable[[Trial], float]:
    return lambda t: t.summary.get("crash", {}).get(name, math.nan)


_cpu_s = _usage("user_s", "system_s")

OF_TRIAL: dict[str, Callable[[Trial], float]] = {
    "elapsed_s": lambda t: t.elapsed_s,
    "cpu_s": _cpu_s,
    "cpu_cores": lambda t: divide(_cpu_s(t), t.summary["usage"]["wall_s"]),
    "cpu_per_key_ns": _per_key(_cpu_s, 1e9),
    "context_switches_per_key": _per_key(_usage("context_switches")),
    "peak_rss_bytes": lambda t: t.summary["peak_rss_bytes"],
    "device_read_bytes": _usage("device_read_bytes"),
    "device_write_bytes": _usage("device_write_bytes"),
    "device_read_per_key_bytes": _per_read(_usage("device_read_bytes")),
    "device_reads_per_key": _per_read(_usage("device_reads")),
    "device_reads_per_s": lambda t: divide(_usage("device_reads")(t), _usage("wall_s")(t)),
    **_footprint("at_end", ""),
    **_footprint("drained", "drained_"),
    "drain_s": _drain("wall_s"),
    "drain_cpu_s": _drain("cpu_s"),
    "settled_s": lambda t: t.elapsed_s + _drain("wall_s")(t),
    "debt_bytes": lambda t: t.summary["gauges"]["end"].get("pending_compaction_bytes", math.nan),
    "l0_files": lambda t: t.summary["gauges"]["end"].get("l0_files", math.nan),
    "largest_level": lambda t: float(t.levels()["bytes"].idxmax()) if len(t.levels()) else math.nan,
    "largest_level_bytes": lambda t: t.levels()["bytes"].max(),
    "acknowledged": _crash("acknowledged"),
    "lost": _crash("lost"),
    "lost_share": lambda t: divide(_crash("lost")(t), _crash("acknowledged")(t)),
    "checksum_per_kib_ns": lambda t: t.summary.get("speeds", {}).get(
        "checksum_per_kib_ns", math.nan
    ),
    "flushes": lambda t: (t.spans["event"] == "flush").sum(),
    "compactions": lambda t: (t.spans["event"] == "compaction").sum(),
    "stall_s": _stall_s(None),
    "stall_share": lambda t: divide(_stall_s(None)(t), t.elapsed_s),
    **{f"stall_{cause}_s": _stall_s(cause) for cause in STALL_CAUSES},
}


def is_of_operation(name: str) -> bool:
    """Otherwise the metric belongs to the whole trial."""
    return name in OF_OPERATION or name.startswith("perf.") or bool(LATENCY.fullmatch(name))


def value_of(measured: Measured, name: str) -> float:
    trial = measured.trial
    known = name in OF_OPERATION or name in OF_TRIAL or LATENCY.fullmatch(name)
    if known and (stated := measured.stated(name)) is not None:
        return stated
    if name in OF_OPERATION:
        return float(OF_OPERATION[name](measured))
    if name in OF_TRIAL:
        return float(OF_TRIAL[name](trial))
    if match := LATENCY.fullmatch(name):
        latency, statistic, whole, decimals = match.groups()
        histogram = measured.histogram(latency)
        if whole is None:
            return histogram.mean_ns if statistic == "mean" else histogram.max_ns
        if whole + decimals == "100":
            raise SpecError(f"For {name!r}, ask for max_ns.")
        return histogram.percentile(float(f"{whole}.{decimals}"))
    if name.startswith("perf."):
        return _counter(measured.counters, name.removeprefix("perf."), "perf_context='time'")
    if name.startswith(f"{trial.spec['engine']['kind']}."):
        return _counter(trial.summary["statistics"], name, "statistics=True")
    latencies = [f"{kind}_p99_ns" for kind in LATENCIES] + ["p50_ns", "p99_ns", "mean_ns", "max_ns"]
    raise unknown("metric", name, [*OF_OPERATION, *latencies, *OF_TRIAL])


def _counter(counters: dict[str, Any], name: str, option: str) -> float:
    if not counters:
        raise SpecError(f"{name!r} was not recorded: give the engine {option}.")
    if name not in counters:
        raise unknown("counter", name, counters)
    return float(counters[name])
