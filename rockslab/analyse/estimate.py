"""A measured value with its 95% confidence interval. The trial is the unit of statistics."""

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from rockslab.analyse.trial import Trial
from rockslab.common.errors import SpecError
from rockslab.common.units import format_metric

CONFIDENCE = 0.95

Block: TypeAlias = tuple[str, int]
"""A run of a sweep, and a block's number in it."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """Estimates divide, subtract and add block by block, so that slow drift cancels."""

    metric: str
    value: float
    low: float
    high: float
    samples: Mapping[Block, float] = field(default_factory=dict)
    trials: tuple[Trial, ...] = ()
    signed: bool = False
    """Whether it could have either sign, as a difference and whatever is made from one can."""

    @classmethod
    def of(
        cls,
        metric: str,
        samples: Mapping[Block, float],
        trials: tuple[Trial, ...] = (),
        signed: bool = False,
    ) -> Self:
        """A t interval on logs, around the geometric mean. No sample is dropped.

        With a zero among the samples, or if they could have either sign, it is on the values
        themselves. A single sample has no interval.
        """
        values = np.array(list(samples.values()), dtype=float)
        if not signed and (values > 0).all():
            value, low, high = np.exp(_t_interval(np.log(values)))
        else:
            value, low, high = _t_interval(values)
            low = 0 if low < 0 and not signed and (values >= 0).all() else low
        if (values == values[0]).all():  # keep it exact, where logs would round
            value, low, high = np.where(np.isnan([value, low, high]), math.nan, values[0])
        return cls(metric, float(value), float(low), float(high), samples, trials, signed)

    def differs_from(self, value: float) -> bool:
        return self.low > value or self.high < value

    def named(self, metric: str) -> Self:
        """The same estimate under another name. The name's ending sets the unit it prints in."""
        return replace(self, metric=metric)

    def __truediv__(self, other: "Estimate | float") -> "Estimate":
        if not isinstance(other, Estimate):
            return self * (1 / other)
        if self.samples.keys() & other.samples.keys():
            return self._paired(other, lambda a, b: a / b if b else math.nan, "ratio", False)
        return self.unpaired_ratio(other)

    def __mul__(self, factor: float) -> "Estimate":
        low, high = sorted([self.low * factor, self.high * factor])
        samples = {block: value * factor for block, value in self.samples.items()}
        return replace(self, value=self.value * factor, low=low, high=high, samples=samples)

    def __add__(self, other: "Estimate") -> "Estimate":
        return self._paired(other, operator.add, self.metric, False)

    def __sub__(self, other: "Estimate") -> "Estimate":
        return self._paired(other, operator.sub, self.metric, True)

    def _paired(
        self, other: "Estimate", combine: Callable[[float, float], float], metric: str, signed: bool
    ) -> "Estimate":
        blocks = [block for block in self.samples if block in other.samples]
        if not blocks:
            raise SpecError("These estimates share no block: take both from one sweep.")
        samples = {block: combine(self.samples[block], other.samples[block]) for block in blocks}
        signed = signed or self.signed or other.signed
        return Estimate.of(metric, samples, self.trials + other.trials, signed)

    def unpaired_ratio(self, other: "Estimate", confidence: float = CONFIDENCE) -> "Estimate":
        """Welch's interval on logs, for estimates from two sweeps."""
        if not self.samples or not other.samples:
            raise SpecError("A ratio across sweeps has no samples, and cannot be divided again.")
        trials = self.trials + other.trials
        sides = [np.array(list(estimate.samples.values())) for estimate in (self, other)]
        ratio = self.value / other.value if other.value else math.nan
        if (
            self.signed
            or other.signed
            or any(len(side) < 2 or not (side > 0).all() for side in sides)
        ):
            return Estimate("ratio", ratio, math.nan, math.nan, {}, trials)
        variances = np.array([np.log(side).var(ddof=1) / len(side) for side in sides])
        factor = 1.0
        if variances.any():
            freedom = variances.sum() ** 2 / (variances**2 / [len(s) - 1 for s in sides]).sum()
            factor = math.exp(_t_quantile(freedom, confidence) * math.sqrt(variances.sum()))
        return Estimate("ratio", ratio, ratio / factor, ratio * factor, {}, trials)

    def __float__(self) -> float:
        return self.value

    def __format__(self, how: str) -> str:
        """`{estimate}` has the interval, `{estimate:value}` has not, and `.2f` works too."""
        if how not in ("", "value"):
            return format(self.value, how)
        value, low, high = (
            format_metric(self.metric, x) for x in (self.value, self.low, self.high)
        )
        if how == "value" or not self.low < self.high:
            return value
        return f"{value} [{low}, {high}]"

    def __repr__(self) -> str:
        return format(self)


def _t_quantile(degrees_of_freedom: float, confidence: float = CONFIDENCE) -> float:
    return float(stdtrit(degrees_of_freedom, (1 + confidence) / 2))


def _t_interval(values: NDArray[np.float64]) -> tuple[float, float, float]:
    mean, count = float(values.mean()), len(values)
    if count < 2:
        return mean, math.nan, math.nan
    margin = _t_quantile(count - 1) * float(values.std(ddof=1)) / math.sqrt(count)
    return mean, mean - margin, mean + margin
