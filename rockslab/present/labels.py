"""Words for metrics and for the series of a plot."""

from typing import Any

from matplotlib.axes import Axes

from rockslab.analyse.metrics import LATENCY, is_of_operation
from rockslab.analyse.runs import Runs
from rockslab.analyse.trial import Trial
from rockslab.present.theme import literal

WORDS = {
    "ops_per_s": "Operations",
    "keys_per_s": "Keys",
    "bytes_per_s": "Data",
    "cpu_per_key_ns": "CPU time per key",
    "cpu_s": "CPU time",
    "cpu_cores": "Busy cores",
    "peak_rss_bytes": "Peak RSS",
    "debt_bytes": "Compaction debt",
    "device_reads_per_s": "Device reads",
    "drained_write_amp": "Write amplification",
    "drained_space_amp": "Space amplification",
    "write_amp": "Write amplification",
    "space_amp": "Space amplification",
}


def metric_words(name: str) -> str:
    if match := LATENCY.fullmatch(name):
        latency, statistic, whole, decimals = match.groups()
        statistic = f"p{whole}.{decimals}".rstrip(".") if whole else statistic.capitalize()
        return f"{statistic} {latency_words(latency)}"
    bare = name.removesuffix("_ns").removesuffix("_bytes").removesuffix("_s")
    return WORDS.get(name, bare.replace("_", " ").capitalize())


def latency_words(latency: str | None) -> str:
    words = {None: "latency", "lateness": "lateness", "hit": "hit", "miss": "miss"}
    return words.get(latency, f"{latency} time")


def factor_words(factor: str) -> str:
    return factor.removeprefix("engine.").removeprefix("workload.")


def mark_imported(ax: Axes, runs: Runs | list[Trial]) -> None:
    if runs[0].summary.get("imported"):
        ax.set_title(literal(f"Imported from {runs[0].labels['imported']}"))


def series(runs: Runs, metric: str, leave_out: str | None = None) -> tuple[str, dict[str, Runs]]:
    """Splits by whatever still varies. Returns the legend's title, and each part by its label."""
    factors = [f for f in runs.factors if f != leave_out and len(runs.levels(f)) > 1]
    several = (len(arm.split("group", "operation")) > 1 for arm in runs.split(*factors).values())
    operations = is_of_operation(metric) and any(several)
    parts = runs.split(*factors, *(["group", "operation"] if operations else []))

    def label(levels: tuple[Any, ...], part: Runs) -> str:
        words = [*levels[: len(factors)], *([part.rows[0].name] if operations else [])]
        return ", ".join(map(str, words))

    title = ", ".join(map(factor_words, factors))
    return title, {label(levels, part): part for levels, part in parts.items()}
