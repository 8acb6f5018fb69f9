"""The trials of a sweep, and the questions that can be put to them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import pandas as pd

from rockslab.analyse import metrics, validity
from rockslab.analyse.estimate import Estimate
from rockslab.analyse.histogram import Histogram
from rockslab.analyse.interval_table import IntervalTable
from rockslab.analyse.trial import Measured, Trial
from rockslab.common.errors import NotMeasuredError, SpecError, StoreError, unknown
from rockslab.common.files import Json
from rockslab.store.record import Record
from rockslab.store.sweeps import read_run, stored_runs, sweep_name

FRAME_METRICS = [
    *["ops_per_s", "keys_per_s", "operations", "hits", "misses", "errors"],
    *["mean_ns", "p50_ns", "p99_ns", "p999_ns", "max_ns"],
    *["elapsed_s", "cpu_s", "peak_rss_bytes", "device_read_bytes", "device_write_bytes"],
    *["disk_bytes", "write_amp", "drained_write_amp", "space_amp", "drained_space_amp"],
]


@dataclass(frozen=True, eq=False, repr=False)
class Runs:
    """A sweep's results, or a part of them.

    A metric is named as in docs/results.md. "readers.p99_ns" is that of the group `readers`.
    `**where` narrows the trials first, as `where()` does.
    """

    _rows: tuple[Measured, ...]
    _shown: ClassVar[tuple[str, ...]] = ("ops_per_s", "p50_ns", "p99_ns")

    @classmethod
    def of(cls, records: Iterable[Record]) -> Self:
        trials = sorted(map(Trial, records), key=lambda trial: (trial.arm, trial.block))
        return cls(tuple(measured for trial in trials for measured in trial.operations))

    @property
    def rows(self) -> tuple[Measured, ...]:
        """One for each operation of each trial."""
        if not self._rows:
            raise NotMeasuredError("A dry run has no results.")
        return self._rows

    @cached_property
    def trials(self) -> list[Trial]:
        return list(dict.fromkeys(row.trial for row in self.rows))

    def __len__(self) -> int:
        return len(self.trials)

    def __iter__(self) -> Iterator[Trial]:
        return iter(self.trials)

    def __getitem__(self, index: int) -> Trial:
        return self.trials[index]

    @property
    def factors(self) -> list[str]:
        return list(self.rows[0].trial.labels)

    def factor(self, name: str) -> str:
        """A factor's full name. Its last part is enough, if no other factor ends so."""
        matches = [f for f in self.factors if f == name or f.endswith(f".{name}")]
        if name in matches or len(matches) == 1:
            return name if name in matches else matches[0]
        if matches:
            raise SpecError(f"{name!r} could be {' or '.join(matches)}; give the full name.")
        raise unknown("factor", name, self.factors)

    def levels(self, factor: str) -> list[Any]:
        """The values that a factor, "group", "operation" or "block" takes here."""
        return list(dict.fromkeys(map(self._reader(factor), self.rows)))

    def _reader(self, name: str) -> Callable[[Measured], Any]:
        if name in ("group", "operation"):
            return lambda row: getattr(row, name)
        if name == "block":
            return lambda row: row.trial.block
        factor = self.factor(name)
        return lambda row: row.trial.summary["labels"][factor]

    def where(self, conditions: Json | None = None, /, **more: Any) -> Self:
        """Only these levels: `where(threads=4, group="readers")`, `where(threads=[1, 4])`."""
        runs = self
        for name, wanted in {**(conditions or {}), **more}.items():
            values = list(wanted) if isinstance(wanted, list | tuple | set) else [wanted]
            levels, read = runs.levels(name), runs._reader(name)
            for value in values:
                if value not in levels:
                    raise SpecError(f"No trial has {name}={value!r}. It takes: {levels}.")
            runs = type(self)(tuple(row for row in runs.rows if read(row) in values))
        return runs

    def split(self, *names: str) -> dict[tuple[Any, ...], Self]:
        """A part for each combination of these factors' levels."""
        readers = [self._reader(name) for name in names]
        parts: dict[tuple[Any, ...], list[Measured]] = {}
        for row in self.rows:
            parts.setdefault(tuple(read(row) for read in readers), []).append(row)
        return {levels: type(self)(tuple(rows)) for levels, rows in parts.items()}

    def for_metric(self, metric: str) -> tuple[Self, str]:
        """Narrows to the group that the metric's name starts with, and returns the bare name."""
        runs = self
        for part in ("group", "operation"):
            head, _, rest = metric.partition(".")
            if rest and head in runs.levels(part):
                runs, metric = runs.where({part: head}), rest
        return runs, metric

    def estimate(self, metric: str, /, **where: Any) -> Estimate:
        """One arm's value over the blocks, with its 95% interval."""
        runs, name = self.where(where).for_metric(metric)
        samples = {
            (row.trial.summary["sweep"]["id"], row.trial.block): metrics.value_of(row, name)
            for row in runs.rows
        }
        runs._require_one(runs.factors, metric)
        if metrics.is_of_operation(name):
            runs._require_one(["group", "operation"], metric)
        return Estimate.of(name, samples, tuple(runs.trials))

    def total(self, metric: str, /, **where: Any) -> float:
        """A count, such as "lost", summed over all these trials, whatever their arm."""
        runs, name = self.where(where).for_metric(metric)
        rows = runs.rows if metrics.is_of_operation(name) else [t.operations[0] for t in runs]
        return sum(metrics.value_of(row, name) for row in rows)

    def histogram(self, latency: str | None = None, /, **where: Any) -> Histogram:
        """One operation's latencies in one arm, merged over the blocks."""
        runs = self.where(where)
        runs._require_one([*runs.factors, "group", "operation"], "The histogram")
        return Histogram.merge(row.histogram(latency) for row in runs.rows)

    def _require_one(self, names: Sequence[str], what: str) -> None:
        for name in names:
            if len(levels := self.levels(name)) > 1:
                short = name.rpartition(".")[2]
                raise SpecError(
                    f"{what} differs by {name}, which takes {levels}. "
                    f"Choose one, as in {short}={levels[0]!r}."
                )

    def _apart(self, name: str) -> list[str]:
        """What has to be told apart in a table of this metric."""
        return [*self.factors, *(["group", "operation"] if metrics.is_of_operation(name) else [])]

    def frame(self, *more_metrics: str) -> pd.DataFrame:
        """A row for each operation of each trial. Whole-trial metrics repeat on its rows."""
        names = list(dict.fromkeys([*FRAME_METRICS, *more_metrics]))
        return pd.DataFrame(
            {
                **row.trial.labels,
                "block": row.trial.block,
                "group": row.group,
                "operation": row.operation,
                **{name: metrics.value_of(row, name) for name in names},
            }
            for row in self.rows
        )

    def summary(self, metric: str = "ops_per_s", /, **where: Any) -> IntervalTable:
        """Each arm's value, with the ends of its 95% interval."""
        runs, name = self.where(where).for_metric(metric)
        apart = runs._apart(name)
        return IntervalTable(
            dict(zip(apart, levels, strict=True)) | _columns(name, part.estimate(name))
            for levels, part in runs.split(*apart).items()
        )

    def compare(self, metric: str, by: str, baseline: Any = None, **where: Any) -> IntervalTable:
        """Each level of `by` over the baseline, which is its first level unless named.

        Ratios are paired by block. `differs` says whether the 95% interval excludes 1.
        """
        runs, name = self.where(where).for_metric(metric)
        by = runs.factor(by)
        if len(levels := runs.levels(by)) < 2:
            raise SpecError(f"There is nothing to compare: {by} takes only {levels[0]!r}.")
        baseline = levels[0] if baseline is None else baseline
        runs.where({by: baseline})  # refuses a baseline that is no level
        apart = [factor for factor in runs._apart(name) if factor != by]
        table = []
        for others, part in runs.split(*apart).items():
            estimates = {level: arm.estimate(name) for (level,), arm in part.split(by).items()}
            if (base := estimates.pop(baseline, None)) is None:
                continue
            for level, estimate in estimates.items():
                ratio = estimate / base
                place = {**dict(zip(apart, others, strict=True)), by: level, "baseline": baseline}
                table.append(place | _columns("ratio", ratio) | {"differs": ratio.differs_from(1)})
        return IntervalTable(table)

    def steps(self) -> list["Runs"]:
        """The results of each workload in `before`, and then these."""
        if len({len(trial.steps) for trial in self}) > 1:
            raise SpecError("These arms have different steps: choose one with where().")
        by_step = list(zip(*(trial.steps for trial in self), strict=True))[:-1]
        return [*(Runs(tuple(m for t in step for m in t.operations)) for step in by_step), self]

    def checks(self) -> validity.Findings:
        """The validity checks that fired, each with its remedy."""
        return validity.check(self.trials)

    def _overview(self) -> pd.DataFrame:
        apart = self._apart("ops_per_s")
        table = [
            dict(zip(apart, levels, strict=True))
            | {metric: format(part.estimate(metric)) for metric in self._shown}
            for levels, part in self.split(*apart).items()
        ]
        return pd.DataFrame(table)

    def __repr__(self) -> str:
        if not self._rows:
            return "Runs (not measured)"
        return f"{self._overview().to_string(index=False, max_rows=60)}\n{self.checks()!r}"

    def _repr_html_(self) -> str | None:
        if not self._rows:
            return None
        return self._overview().to_html(index=False, max_rows=60) + self.checks()._repr_html_()


def _columns(name: str, estimate: Estimate) -> Json:
    interval = {"low": estimate.low, "high": estimate.high}
    return {name: estimate.value, **interval, "blocks": len(estimate.samples)}


def load(folder: str | Path, name: str | None = None) -> Runs:
    """Open the latest stored sweep below a folder, or the latest measured under this name.

    It needs neither the native code nor the machine that measured it.
    """
    names = []
    for run in reversed(stored_runs(Path(folder).expanduser())):
        names.append(sweep_name(run))
        if name in (None, names[-1]):
            return Runs.of(read_run(run))
    if not names:
        raise StoreError(f"There is no stored trial in {folder}.")
    raise unknown("sweep", name, dict.fromkeys(names))
