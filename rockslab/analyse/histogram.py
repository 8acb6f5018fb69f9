"""Latency histograms: decoded from HdrHistogram's format, merged, and asked for percentiles."""

import base64
import math
import struct
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

ENCODINGS = {0x1C849308: 0, 0x1C849301: 1, 0x1C849303: 2}

MOST_SAMPLES = 2**48
"""A file that claims this many in one bucket is damaged."""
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
        return cls.of_payload(zlib.decompress(base64.b64decode(encoded)[8:]))

    @classmethod
    def of_payload(cls, payload: bytes) -> Self:
        """From any of HdrHistogram's three encodings, once it is decompressed."""
        (cookie,) = struct.unpack_from(">I", payload)
        version, word_bytes = ENCODINGS.get(cookie & ~0xF0), cookie >> 4 & 0xF
        if version is None or (version < 2 and word_bytes not in (2, 4, 8)):
            raise ValueError("it is in no known encoding")
        digits, lowest = struct.unpack_from(">iq", payload, 12 if version else 4)
        if not (0 <= digits <= 5 and lowest >= 1):
            raise ValueError("its header is impossible")
        body = payload[40 if version else 32 :]
        if version == 2:
            index, counts = _run_lengths(np.frombuffer(body, np.uint8))
        else:
            counts = np.frombuffer(body, f">i{word_bytes}").astype(np.int64)
            index = np.arange(len(counts))
        used = counts > 0
        index, counts = index[used], counts[used]

        # The layout: two runs of `half` buckets one unit wide, then runs of doubling widths.
        half, unit_bits = 1 << (2 * 10**digits - 1).bit_length() - 1, lowest.bit_length() - 1
        doublings = np.maximum(index // half - 1, 0)
        if len(index) and not (
            index.min() >= 0
            and int(doublings.max()) + unit_bits + half.bit_length() < 63
            and counts.max() < MOST_SAMPLES
        ):
            raise ValueError("its values or counts are impossible")
        low = (index - doublings * half) << (doublings + unit_bits)
        return cls(low, low + (1 << (doublings + unit_bits)) - 1, counts)

    @classmethod
    def of(cls, buckets: Iterable[tuple[int, int, int]]) -> Self:
        """From the low end, the high end and the count of each bucket."""
        low, high, counts = np.array(list(buckets), np.int64).reshape(-1, 3).T
        if (counts >= MOST_SAMPLES).any():
            raise ValueError("its counts are impossible")
        return cls.merge([cls(low, high, counts)])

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
        ranks = np.minimum(np.maximum(np.ceil((shares * count).round(6)), 1), count)
        values = self.high_ns[self.counts.cumsum().searchsorted(ranks.astype(np.int64))]
        return np.where(count - ranks >= TAIL_SAMPLES, values, math.nan)

    def percentile(self, percent: float) -> float:
        return float(self.percentiles(percent))


def _run_lengths(body: NDArray[np.uint8]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Bucket numbers and counts, from ZigZag LEB128 numbers of which negative ones skip buckets."""
    if not len(body):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    starts = np.flatnonzero(np.concatenate([[True], body[:-1] < 128]))
    zigzag = (body[starts] & 127).astype(np.int64)
    longer = np.flatnonzero(body[starts] >= 128)
    for place in range(1, 9):  # few numbers have a second byte, and fewer a third
        if not len(longer):
            break
        more = body.take(starts[longer] + place, mode="clip").astype(np.int64)
        zigzag[longer] |= (more & 127) << 7 * place
        longer = longer[more >= 128]
    numbers = (zigzag >> 1) ^ -(zigzag & 1)
    return np.where(numbers < 0, -numbers, 1).cumsum() - 1, numbers
