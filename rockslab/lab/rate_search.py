"""Searches for the highest rate that keeps a percentile of response time under a limit."""

import math
from typing import Any

from pydantic import Field

from rockslab.analyse.rate_search import RateSearch
from rockslab.analyse.runs import Runs
from rockslab.common.errors import SpecError, unknown
from rockslab.describe.dataset import Dataset
from rockslab.describe.engines import Engine
from rockslab.describe.host import Host
from rockslab.describe.spec import Seconds, Spec
from rockslab.describe.workload import Workload
from rockslab.lab.sweep import sweep


class Search(Spec):
    limit_s: Seconds = Field(gt=0)
    percentile: float = Field(gt=0, lt=100)
    steps: int = Field(ge=1, le=20)


def highest_rate(
    engine: Engine,
    dataset: Dataset,
    workload: Workload,
    host: Host | None = None,
    *,
    limit_s: float,
    percentile: float = 99,
    group: str | None = None,
    steps: int = 6,
    repeats: int = 3,
    name: str = "search",
    **options: Any,
) -> RateSearch:
    """Bisect between zero and the closed loop's throughput, for one group of the workload.

    Each step is a sweep of `repeats` trials, stored and reused like any other; `options` go to it.
    """
    Search(limit_s=limit_s, percentile=percentile, steps=steps)
    if group is None and len(workload.groups) > 1:
        raise SpecError(f"Say whose rate to search: group= one of {list(workload.groups)}.")
    chosen = group or next(iter(workload.groups))
    if chosen not in workload.groups:
        raise unknown("group", chosen, workload.groups)

    def at(rate: float | None) -> Runs:
        paced = workload.replace({f"{chosen}.rate": rate, f"{chosen}.burst": 1})
        label = f"{name}, " + (f"{rate:,.0f}/s" if rate else "closed loop")
        runs = sweep(engine, dataset, paced, host, repeats=repeats, name=label, **options)
        return runs.where(group=chosen)

    first, *others = (part.estimate("ops_per_s") for part in at(None).split("operation").values())
    search = RateSearch(percentile, limit_s * 1e9, sum(others, first), {})
    for _ in range(steps):
        middle = ((search.rate or 0) + (search.too_high or search.capacity.value)) / 2
        rate = float(f"{middle:.3g}")
        if rate in search.tried:
            break
        search.tried[rate] = at(rate)
        if math.isnan(search.latency(rate).value):
            raise SpecError(
                f"At {rate:,.0f}/s, a trial has too few operations to give p{percentile:g}. "
                "Lengthen the workload's seconds=."
            )
    return search
