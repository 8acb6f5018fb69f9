"""What a search for the highest rate within a latency limit found."""

import math
from dataclasses import dataclass

import pandas as pd

from rockslab.analyse.estimate import Estimate
from rockslab.analyse.runs import Runs
from rockslab.common.units import format_metric, format_ns


@dataclass(frozen=True, eq=False, repr=False)
class RateSearch:
    percentile: float
    limit_ns: float
    capacity: Estimate
    """The closed loop's throughput, where the search began."""
    tried: dict[float, Runs]
    """The searched group's runs at each rate."""

    def latency(self, rate: float, percentile: float | None = None) -> Estimate:
        """Response time. In a mix, that of its slowest operation."""
        metric = f"response_p{percentile or self.percentile:09.6f}_ns"
        parts = self.tried[rate].split("operation").values()
        estimates = [part.estimate(metric) for part in parts if part.rows[0].spec["weight"]]
        # One with too few samples may be the slowest, so then the answer is unknown too.
        return max(estimates, key=lambda estimate: (math.isnan(estimate.value), estimate.value))

    def holds(self, rate: float) -> bool:
        """Whether the rate was reached, without errors and within the limit."""
        runs = self.tried[rate]
        made = runs.total("operations") / runs.total("elapsed_s")
        sound = made >= 0.99 * rate and not runs.total("errors")
        return sound and self.latency(rate).value <= self.limit_ns

    @property
    def too_high(self) -> float | None:
        """The lowest rate that failed."""
        return min((rate for rate in self.tried if not self.holds(rate)), default=None)

    @property
    def rate(self) -> float | None:
        """The highest rate that held, with none failing below it."""
        ceiling = self.too_high or float("inf")
        return max((rate for rate in self.tried if rate < ceiling), default=None)

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "rate_per_s": rate,
                "p50_ns": self.latency(rate, 50).value,
                f"p{self.percentile:g}_ns": self.latency(rate).value,
                "holds": self.holds(rate),
            }
            for rate in sorted(self.tried)
        )

    def __repr__(self) -> str:
        goal = f"p{self.percentile:g} stays within {format_ns(self.limit_ns, trim=True)}"
        held, failed = (
            rate and format_metric("_per_s", rate) for rate in (self.rate, self.too_high)
        )
        if held is None:
            return f"{goal} at no rate tried, down to {failed}"
        return f"{goal} up to {held}" + (f", and not at {failed}" if failed else "")
