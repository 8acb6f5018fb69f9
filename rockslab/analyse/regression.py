"""Two sets of results side by side: their ratios, and what else differs between them."""

import html
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas as pd

from rockslab.analyse import metrics
from rockslab.analyse.estimate import CONFIDENCE, Estimate
from rockslab.analyse.runs import Runs
from rockslab.analyse.trial import Measured
from rockslab.common.errors import SpecError
from rockslab.common.files import Json

Place: TypeAlias = tuple[str, str, str]
"""A sweep's name, an arm and an operation."""

SHOWN = ["keys_per_s", "p50_ns", "p99_ns"]


@dataclass(frozen=True)
class Row:
    place: Place
    metric: str
    a: Estimate
    b: Estimate
    ratio: Estimate
    verdict: str
    """For the metric that decides: "regression", "improvement", "no change" or "too few trials"."""

    def plain(self) -> Json:
        numbers = [self.a.value, self.b.value, self.ratio.value, self.ratio.low, self.ratio.high]
        named = zip(["a", "b", "ratio", "low", "high"], numbers, strict=True)
        return {
            **dict(zip(["sweep", "arm", "operation"], self.place, strict=True)),
            "metric": self.metric,
            **{name: number if math.isfinite(number) else None for name, number in named},
            "verdict": self.verdict,
        }


@dataclass(frozen=True, repr=False)
class Comparison:
    rows: list[Row]
    differences: list[tuple[str, Any, Any]] | None
    """In the options, the specs, the build and the machine. None if a side was imported."""
    unmatched: list[str]

    def having(self, verdict: str) -> list[Row]:
        return [row for row in self.rows if row.verdict == verdict]

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(row.plain() for row in self.rows)

    def plain(self) -> Json:
        return {
            "ratios": [row.plain() for row in self.rows],
            "differences": [
                {"what": what, "a": a, "b": b} for what, a, b in self.differences or []
            ],
            "unmatched": self.unmatched,
            "regression": bool(self.having("regression")),
        }

    def __repr__(self) -> str:
        table = pd.DataFrame(
            {"": ", ".join(dict.fromkeys(filter(None, row.place))), "metric": row.metric}
            | {
                "A": f"{row.a:value}",
                "B": f"{row.b:value}",
                "B / A": f"{row.ratio}",
                "verdict": row.verdict,
            }
            for row in self.rows
        )
        lines = [f"  {what}: {a} → {b}" for what, a, b in self.differences or []]
        heading = "What differs:" if lines else "The options, build and machine are the same."
        if self.differences is None:
            heading = "An imported file does not tell its options, build and machine."
        alone = [f"Only in {where}" for where in self.unmatched]
        return "\n".join([table.to_string(index=False), "", heading, *lines, *alone])

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


def compare_sets(
    a: Mapping[str, Runs], b: Mapping[str, Runs], tolerance: float, metric: str | None
) -> Comparison:
    """Sweeps are matched by name, unless each side has just one."""
    if len(a) == len(b) == 1:
        b = dict(zip(a, b.values(), strict=True))
    left, right = _by_place(a), _by_place(b)
    shared = [place for place in left if place in right]
    if not shared:
        raise SpecError("The two have no sweep, arm and operation in common.")
    confidence = 1 - (1 - CONFIDENCE) / len(shared)  # it holds for all verdicts together

    rows, stated = [], True
    differences: dict[str, tuple[str, Any, Any]] = {}
    for place in shared:
        # A paced group's throughput is its rate, whatever the engine does; a flush has none.
        first = left[place][0]
        latency = first.group_spec["rate"] or not metrics.value_of(first, "keys_per_s") > 0
        usual = "p50_ns" if metrics.value_of(first, "p50_ns") > 0 else "mean_ns"
        deciding = metric or (usual if latency else "keys_per_s")
        for name in dict.fromkeys([deciding, *SHOWN]):
            ours, theirs = (_estimate(name, side[place]) for side in (left, right))
            if name == deciding or (ours.value > 0 and theirs.value >= 0):
                ratio = theirs.unpaired_ratio(ours, confidence)
                verdict = _verdict(name, ratio, tolerance) if name == deciding else ""
                rows.append(Row(place, name, ours, theirs, ratio, verdict))
        one, other = (dict(_facts(side[place][0].trial.summary)) for side in (left, right))
        for what in one.keys() | other.keys():
            # Two versions have many options that the other lacks.
            if one.get(what) != other.get(what) and (
                what in one.keys() & other.keys() or not what.startswith("options.")
            ):
                differences.setdefault(what, (what, one.get(what), other.get(what)))
        stated &= "machine.cpu" in one.keys() & other.keys()

    sides = {"A": (left, right), "B": (right, left)}
    alone = [
        f"{name}: {', '.join(filter(None, p))}"
        for name, (x, y) in sides.items()
        for p in x
        if p not in y
    ]
    return Comparison(rows, sorted(differences.values()) if stated else None, alone)


def _by_place(sweeps: Mapping[str, Runs]) -> dict[Place, list[Measured]]:
    """Steps of one name, as from db_bench's [X3], count as repeats."""
    places = defaultdict(list)
    for name, runs in sweeps.items():
        for row in (row for step in runs.steps() for row in step.rows):
            if not row.group.endswith("warm-up"):
                labels = {f: v for f, v in row.trial.labels.items() if f != "imported"}
                arm = ", ".join(f"{factor}={level}" for factor, level in labels.items())
                places[name, arm, row.name].append(row)
    return places


def _estimate(metric: str, rows: list[Measured]) -> Estimate:
    return Estimate.of(
        metric, {("", n): metrics.value_of(row, metric) for n, row in enumerate(rows)}
    )


def _verdict(metric: str, ratio: Estimate, tolerance: float) -> str:
    if ratio.value == 0:
        return "regression" if metric.endswith("_per_s") else "improvement"
    if math.isnan(ratio.low):
        return "too few trials"
    rose, fell = ratio.low > 1 + tolerance, ratio.high < 1 / (1 + tolerance)
    if not (rose or fell):
        return "no change"
    return "improvement" if rose == metric.endswith(("_per_s", "hit_share")) else "regression"


def _facts(summary: Json) -> Iterator[tuple[str, Any]]:
    def flat(prefix: str, value: Any) -> Iterator[tuple[str, Any]]:
        if isinstance(value, dict):
            for name, part in value.items():
                yield from flat(f"{prefix}.{name}", part)
        elif isinstance(value, list):
            yield from flat(prefix, dict(enumerate(value)))
        else:
            yield prefix, value

    for part in ("options", "conditions", "machine", "software"):
        yield from flat(part, summary.get(part, {}))
    for part in ("dataset", "workload", "host"):
        yield from flat(part, summary["spec"].get(part, {}))
    yield from flat("engine", {n: summary["spec"]["engine"].get(n) for n in ("kind", "build")})
