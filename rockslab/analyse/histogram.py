"""Latency histograms: decoded from HdrHistogram's format, merged, and asked for percentiles."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from hdrh.codec import HdrHistogramEncoder
from numpy.typing import ArrayLike, NDArray

TAIL_SAMPLES = 10
"""A percentile is given only if at least this many samples lie beyond it."""


@dataclass(frozen=True, eq=False)
class Histogram:
    """The buckets that are in use, in rising order."""

    low_ns: NDArray[np.int64]
    high_ns: NDArray[np.int64]
    counts: NDArray[np.int64]

    @classmethod
    def decode(cls, encoded: str | None) -> Self:
        if not isinstance(encoded, str):
            return cls.merge([])
        payload = HdrHistogramEncoder.decode(encoded)
        header = payload.payload
        # The layout: two runs of `half` buckets one unit wide, then runs of doubling widths.
        half = 1 << (2 * 10**header.significant_figures - 1).bit_length() - 1
        unit_bits = header.lowest_trackable_value.bit_length() - 1
        runs = (header.highest_trackable_value // half >> unit_bits).bit_length() + 1
        used = payload.init_counts(max(runs, 2) * half)["max_nonzero_index"] + 1
        counts = np.frombuffer(payload.get_counts(), dtype=np.int64)[:used]
        index = np.flatnonzero(counts)
        doublings = np.maximum(index // half - 1, 0)
        low = (index - doublings * half) << (doublings + unit_bits)
        return cls(low, low + (1 << (doublings + unit_bits)) - 1, counts[index])

    @classmethod
    def merge(cls, histograms: Iterable[Self]) -> Self:
        parts = [np.stack([h.low_ns, h.high_ns, h.counts]) for h in histograms]
        low, high, counts = np.concatenate([np.empty((3, 0), np.int64), *parts], axis=1)
        _, first, bucket = np.unique(high, return_index=True, return_inverse=True)
        totals = np.bincount(bucket, weights=counts).astype(np.int64)
        used = first[totals > 0]
        return cls(low[used], high[used], totals[totals > 0])

    def without(self, part: Self) -> Self:
        return self.merge([self, replace(part, counts=-part.counts)])

    @property
    def count(self) -> int:
        return int(self.counts.sum())

    @property
    def mean_ns(self) -> float:
        if not self.count:
            return math.nan
        return float(np.average((self.low_ns + self.high_ns) / 2, weights=self.counts))

    @property
    def max_ns(self) -> float:
        return float(self.high_ns[-1]) if self.count else math.nan

    def count_above(self, latency_ns: float) -> int:
        return int(self.counts[self.low_ns > latency_ns].sum())

    def percentiles(self, percents: ArrayLike) -> NDArray[np.float64]:
        """By nearest rank, as the top of that sample's bucket. NaN where samples are too few."""
        shares, count = np.asarray(percents, dtype=float) / 100, self.count
        if not count:
            return np.full(shares.shape, math.nan)
        ranks = np.clip(np.ceil(np.round(shares * count, 6)), 1, count)
        values = self.high_ns[np.searchsorted(self.counts.cumsum(), ranks)]
        return np.where(count - ranks >= TAIL_SAMPLES, values, math.nan)

    def percentile(self, percent: float) -> float:
        return float(self.percentiles(percent))
