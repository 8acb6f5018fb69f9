"""Another tool's results in the shape of our own, so that the same tables and plots take them."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from rockslab.analyse.histogram import Histogram
from rockslab.analyse.metrics import LATENCY
from rockslab.analyse.runs import Runs
from rockslab.analyse.trial import Measured, Trial
from rockslab.common.errors import SpecError
from rockslab.common.files import Json
from rockslab.store.record import Record

NO_UNIT = "This file does not state its unit. Import it with unit='ns', 'us', 'ms' or 's'."
NS_PER = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9, "m": 60e9, "h": 3600e9}


@dataclass(frozen=True, eq=False)
class Reported:
    """What a file says of one operation."""

    operation: str
    metrics: dict[str, float | None]
    """By our names. Whatever is left out is unknown."""
    latencies: dict[str, Histogram] | None = field(default_factory=dict)
    """By kind, the usual one first. None if their unit is unknown."""
    intervals: pd.DataFrame | None = None


@dataclass(frozen=True, eq=False)
class ImportedOperation(Measured):
    reported: Reported = field(kw_only=True)

    @property
    def group_spec(self) -> Json:
        return {"kind": "mix" if len(self.trial.operations) > 1 else self.operation, "rate": None}

    def stated(self, metric: str) -> float | None:
        value = self.reported.metrics.get(metric)
        if value is None and LATENCY.fullmatch(metric) and self.reported.latencies != {}:
            return None  # it comes from the histogram
        return math.nan if value is None else value

    def histogram(self, latency: str | None = None) -> Histogram:
        latencies = self.reported.latencies
        if latencies is None:
            raise SpecError(NO_UNIT)
        return latencies.get(latency or next(iter(latencies), "")) or Histogram.merge([])

    def intervals(self, latency: str | None = None) -> pd.DataFrame:
        self.histogram()
        if self.reported.intervals is None:
            raise SpecError("This file has no figures over time.")
        return self.reported.intervals


@dataclass(frozen=True, eq=False, repr=False)
class ImportedTrial(Trial):
    reported: Sequence[Reported] = ()
    gauges: pd.DataFrame | None = None
    known_spans: pd.DataFrame | None = None

    @cached_property
    def operations(self) -> list[Measured]:
        return [
            ImportedOperation(
                self, {"group": self.summary["group"], "operation": r.operation}, reported=r
            )
            for r in self.reported
        ]

    def rows(self, kind: str) -> pd.DataFrame:
        known = self.gauges if kind == "gauges" else None
        return pd.DataFrame(columns=["time_s"]) if known is None else known

    @cached_property
    def spans(self) -> pd.DataFrame:
        return super().spans if self.known_spans is None else self.known_spans


def imported_trial(
    path: Path, group: str, reported: Sequence[Reported], labels: Json, block: int = 0, **more: Any
) -> ImportedTrial:
    summary = {
        "imported": True,
        "sweep": {"id": path.name, "name": "imported"},
        "labels": {"imported": path.name, **labels},
        "arm": 0,
        "block": block,
        "group": group,
        "groups": {group: {"elapsed_s": more.pop("elapsed_s", math.nan)}},
        "spec": {"engine": {"kind": "imported"}, "workload": {"interval": 0}},
    }
    return ImportedTrial(Record(path, summary), reported, **more)


@dataclass(frozen=True, eq=False, repr=False)
class Imported(Runs):
    """Runs with a factor `imported`. A metric that the file does not give is NaN."""

    about: Json = field(default_factory=dict)
    """All that was read, in the file's own terms."""
    _shown: ClassVar[tuple[str, ...]] = ("ops_per_s", "mean_ns", "p50_ns", "p99_ns", "errors")

    @classmethod
    def from_trials(cls, trials: Iterable[Trial], about: Json) -> "Imported":
        return cls(tuple(row for trial in trials for row in trial.operations), about)

    @property
    def rows(self) -> tuple[Measured, ...]:
        if not self._rows:
            raise SpecError("The file holds no result. `.about` has what it does hold.")
        return self._rows

    def plain(self) -> Json:
        return {**self.about, "imported": True}

    def _has_a_table(self) -> bool:
        timed = all(row.reported.latencies is not None for row in self._rows)  # type: ignore[attr-defined]
        return bool(self._rows) and timed and self.about.get("kind") != "log"

    def __repr__(self) -> str:
        if self._has_a_table():
            return super().__repr__()
        return "\n".join(f"{name}: {json.dumps(value)}" for name, value in self.plain().items())

    def _repr_html_(self) -> str | None:
        return super()._repr_html_() if self._has_a_table() else None
