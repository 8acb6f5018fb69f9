"""A stored trial, and each operation measured in it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rockslab.analyse.histogram import Histogram
from rockslab.analyse.spans import spans_of
from rockslab.common.errors import StoreError, unknown
from rockslab.common.files import Json
from rockslab.store.record import Record

LATENCIES = ("service", "response", "lateness", "hit", "miss")
FIGURES = ["p50_ns", "p99_ns", "max_ns"]
NO_CAP = {"direct I/O": "direct I/O", "none": "the whole page cache"}
"""What an engine had, by `memory_cap`, where a cap was asked for and could not be had."""


@dataclass(frozen=True, eq=False)
class Trial:
    record: Record = field(repr=False)
    step: int | None = field(default=None, kw_only=True)
    """Which of the measured steps before the trial's own workload this is, if it is one."""

    @cached_property
    def summary(self) -> Json:
        """The stored record, as docs/results.md describes it."""
        whole = self.record.summary
        if self.step is None:
            return whole
        before = whole["spec"]["workload"]["before"]
        at = [n for n, step in enumerate(before) if "groups" in step][self.step]
        spec = whole["spec"] | {"workload": before[at] | {"before": before[:at]}}
        shared = {name: whole[name] for name in whole.keys() - {"drained", "census", "crash"}}
        return {**shared, **whole["steps"][self.step], "spec": spec, "steps": []}

    @cached_property
    def steps(self) -> list["Trial"]:
        """Each workload in `before` as a trial of its own, and then this one."""
        earlier = range(len(self.summary.get("steps", [])))
        return [*(Trial(self.record, step=step) for step in earlier), self]

    @property
    def spec(self) -> Json:
        return dict(self.summary["spec"])

    @property
    def labels(self) -> Json:
        return dict(self.summary["labels"])

    @property
    def arm(self) -> int:
        return int(self.summary["arm"])

    @property
    def block(self) -> int:
        return int(self.summary["block"])

    @property
    def elapsed_s(self) -> float:
        return float(max(group["elapsed_s"] for group in self.summary["groups"].values()))

    @cached_property
    def operations(self) -> list["Measured"]:
        return [Measured(self, counts) for counts in self.summary["operations"]]

    def __repr__(self) -> str:
        place = {**self.labels, "block": self.block}
        return f"Trial({', '.join(f'{name}={value!r}' for name, value in place.items())})"

    def options(self) -> pd.DataFrame:
        """The engine's options in effect, beside those that were asked for."""
        columns = {"asked": self.spec["engine"]["options"], "in_effect": self.summary["options"]}
        table = pd.DataFrame({name: pd.Series(v, dtype=object) for name, v in columns.items()})
        return table.sort_index()

    def levels(self) -> pd.DataFrame:
        """The files and bytes in each level when the timed part ended."""
        levels = {int(level): size for level, size in self.summary["at_end"]["levels"].items()}
        table = pd.DataFrame.from_dict(levels, orient="index", columns=["files", "bytes"])
        return table.rename_axis("level").sort_index()

    def rows(self, kind: str) -> pd.DataFrame:
        """The timeline's rows of one type: "interval", "gauges", "event", "trace" or "stack"."""
        rows = self.record.timeline[self.has_type(kind)]
        rows = rows.drop(columns=["type", "step"], errors="ignore")
        if kind == "event":
            rows = rows.assign(time_s=rows["time_s"] - self.summary.get("offset_s", 0))
        used = rows.dropna(axis="columns", how="all") if len(rows) else rows[["time_s"]]
        return used.sort_values("time_s", kind="stable", ignore_index=True)

    def has_type(self, kind: str) -> NDArray[np.bool_]:
        """Which rows of the record's timeline those are. Events belong to every step."""
        timeline = self.record.timeline
        chosen: NDArray[np.bool_] = timeline["type"].to_numpy() == kind
        if kind != "event" and "step" in timeline:
            steps = timeline["step"].to_numpy(float)
            chosen &= np.isnan(steps) if self.step is None else steps == self.step
        return chosen

    def compact_timeline(self) -> pd.DataFrame:
        """The whole timeline, with three figures in the place of each interval's histogram."""
        timeline = self.record.timeline
        kinds = [kind for kind in ("service", "response") if kind in timeline]
        figures = [
            _figures(map(Histogram.decode, timeline[kind])).add_prefix(f"{kind}_") for kind in kinds
        ]
        return pd.concat(
            [timeline.drop(columns=list(LATENCIES), errors="ignore"), *figures], axis=1
        )

    @cached_property
    def spans(self) -> pd.DataFrame:
        """Flushes, compactions and stalls, cut to the timed part."""
        return spans_of(self.rows("event").to_dict("records"), within=(0, self.elapsed_s))


@dataclass(frozen=True, eq=False)
class Measured:
    """One operation of one thread group in one trial."""

    trial: Trial
    counts: Json = field(repr=False)

    @property
    def group(self) -> str:
        return str(self.counts["group"])

    @property
    def operation(self) -> str:
        return str(self.counts["operation"])

    @property
    def group_spec(self) -> Json:
        return dict(self.trial.summary["spec"]["workload"]["groups"][self.group])

    @property
    def spec(self) -> Json:
        group = self.group_spec
        return dict(group[self.operation]) if group["kind"] == "mix" else group

    @property
    def name(self) -> str:
        return f"{self.group}.{self.operation}" if self.group_spec["kind"] == "mix" else self.group

    @property
    def elapsed_s(self) -> float:
        return float(self.trial.summary["groups"][self.group]["elapsed_s"])

    @property
    def counters(self) -> Json:
        """The engine's per-thread counters, summed over the group."""
        return dict(self.trial.summary["groups"][self.group]["counters"])

    def stated(self, metric: str) -> float | None:
        """A value that is given outright, as another tool's are, and not computed."""
        return None

    def _stored_name(self, latency: str | None) -> str:
        """By default, what a client sees: from the scheduled start, where there is a schedule."""
        if latency is not None and latency not in LATENCIES:
            raise unknown("latency", latency, LATENCIES)
        paced = self.group_spec["rate"] is not None
        return latency or ("response" if paced else "service")

    def histogram(self, latency: str | None = None) -> Histogram:
        return _histogram(self.counts, self._stored_name(latency))

    def _interval_places(self) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64]]:
        """This operation's rows in the timeline, each one's interval, and all intervals' starts.

        An interval in which nothing finished has no row. A last sliver is left out.
        """
        timeline, step_s = self.trial.record.timeline, self._step_s
        starts_s = np.arange(max(1, round(self.elapsed_s / step_s)), dtype=np.float64) * step_s
        mine = self.trial.has_type("interval")
        for name in ("group", "operation") if mine.any() else ():
            mine &= timeline[name].to_numpy() == self.counts[name]
        intervals = np.round(timeline["time_s"].to_numpy(float) / step_s).astype(np.intp)
        rows = np.flatnonzero(mine & (intervals < len(starts_s)))
        return rows, intervals[rows], starts_s

    @property
    def _step_s(self) -> float:
        return float(self.trial.summary["spec"]["workload"]["interval"])

    def throughput(self) -> "pd.Series[float]":
        """Operations per second, by the start of each interval."""
        rows, intervals, starts_s = self._interval_places()
        operations = np.zeros(len(starts_s))
        if len(rows):
            operations[intervals] = self.trial.record.timeline["operations"].to_numpy()[rows]
        seconds = np.minimum(self.elapsed_s - starts_s, self._step_s)
        return pd.Series(operations / seconds, pd.Index(starts_s, name="time_s"), name="ops_per_s")

    def interval_histograms(self, latency: str | None = None) -> dict[float, Histogram]:
        """By the start of each interval in which a call ended."""
        if "service_max_ns" in self.trial.record.timeline:
            raise StoreError("Published data has percentiles for each interval, but no histograms.")
        rows = self.trial.rows("interval").to_dict("records")
        mine = [r for r in rows if (r["group"], r["operation"]) == (self.group, self.operation)]
        return {row["time_s"]: _histogram(row, self._stored_name(latency)) for row in mine}

    def intervals(self, latency: str | None = None) -> pd.DataFrame:
        """Throughput and latency over time."""
        places, intervals, _ = self._interval_places()
        rows, name = self.trial.record.timeline.iloc[places], self._stored_name(latency)
        if f"{name}_max_ns" in rows:
            figures = rows[[f"{name}_{figure}" for figure in FIGURES]].set_axis(FIGURES, axis=1)
        else:
            figures = _figures(_histogram(row, name) for row in rows.to_dict("records"))
        return self.throughput().reset_index().join(figures.astype(float).set_axis(intervals))


def _figures(histograms: Iterable[Histogram]) -> pd.DataFrame:
    return pd.DataFrame([[*h.percentiles([50, 99]), h.max_ns] for h in histograms], columns=FIGURES)


_decoded = lru_cache(maxsize=64)(Histogram.decode)
"""Several figures of one histogram are often asked in a row. Keeping all would take gigabytes."""


def _histogram(counts: Mapping[Any, Any], latency: str) -> Histogram:
    if latency != "hit":
        return _decoded(counts.get(latency))
    missed = _histogram(counts, "miss")
    if missed.count != counts["misses"]:  # only a get's latency belongs to one hit or miss
        return Histogram.merge([])
    return _histogram(counts, "service").without(missed)
