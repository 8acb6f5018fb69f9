"""HdrHistogram's percentile tables (.hgrm) and interval logs (.hlog), in all three encodings."""

import base64
import binascii
import re
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from rockslab.analyse.histogram import Histogram
from rockslab.common.errors import SpecError
from rockslab.common.files import Json
from rockslab.foreign.imported import NS_PER, Imported, Reported, imported_trial

ROW = re.compile(
    r"^[\s>]*(\d+\.\d+)[ \t,]+([01]\.\d{4,})[ \t,]+(\d+)(?:[ \t,]+\S+)?[ \t]*$", re.MULTILINE
)
INTERVAL = re.compile(r'(?:Tag=([^,]*),)?([\d.]+),([\d.]+),([\d.]+),"?(HIST[\w+/=]+)"?')
STATES_NANOSECONDS = re.compile("jHiccup|Values are in nanoseconds")
PERCENTS = {"p50": 50, "p99": 99, "p99_9": 99.9}
MOST_DECODED_BYTES = 64 << 20


def spectrum(text: str, ns_per_unit: float) -> Histogram:
    """From a percentile table. Each row's new samples count as at its value."""
    rows, counted = [], 0
    for value, _, total in ROW.findall(text):
        if int(total) < counted:
            raise SpecError(
                f"The count falls to {total} at {value}: this is not one percentile table."
            )
        time_ns = round(float(value) * ns_per_unit)
        rows.append((time_ns, time_ns, int(total) - counted))
        counted = int(total)
    return Histogram.of(rows)


def read_hgrm(path: Path, text: str, unit: str | None) -> Imported:
    rows = [(float(value), float(share), int(total)) for value, share, total in ROW.findall(text)]
    stated = re.search(r"Total count\s*=\s*(\d+)", text)
    if not rows or rows[-1][1] != 1 or (stated and int(stated[1]) != rows[-1][2]):
        raise SpecError("This percentile table is cut short, or not as HdrHistogram prints it.")
    histogram = spectrum(text, NS_PER[unit or "ns"])
    values = {
        name: next(value for value, share, _ in rows if share >= percent / 100)
        for name, percent in {**PERCENTS, "max": 100}.items()
    }
    reported = Reported(
        "all", {"operations": rows[-1][2]}, {"service": histogram} if unit else None
    )
    about = {"kind": "hdr", "total_count": rows[-1][2], **_in_units(values, unit)}
    return Imported.from_trials([imported_trial(path, "latency", [reported], {})], about)


def read_hlog(path: Path, lines: Iterable[str], unit: str | None) -> Imported:
    started, totals = None, defaultdict[str, Histogram](lambda: Histogram.merge([]))
    intervals = defaultdict[str, list[tuple[float, ...]]](list)
    for number, line in enumerate(map(str.strip, lines), 1):
        if match := INTERVAL.fullmatch(line):
            tag, start_s, length_s = match[1] or "all", float(match[2]), float(match[3])
            histogram = _decode(number, match[5])
            totals[tag] = Histogram.merge([totals[tag], histogram])
            if length_s > 1e9:  # some writers put the interval's end here
                length_s -= start_s
            tail = [*histogram.percentiles([50, 99]), histogram.max_ns]
            intervals[tag].append((start_s, length_s, histogram.count, *tail))
        elif start := re.search(r"StartTime:\s*([\d.]+)", line):
            started = started or float(start[1])
        elif STATES_NANOSECONDS.search(line):
            unit = unit or "ns"
        elif "HIST" in line and not line.startswith("#"):
            raise SpecError(f"Line {number} is not start,length,max,histogram: {line[:60]}")
    if not intervals:
        raise SpecError("This histogram log has no interval.")

    first_s = min(rows[0][0] for rows in intervals.values())
    elapsed_s = max(rows[-1][0] + rows[-1][1] for rows in intervals.values()) - first_s
    reported = [_tagged(tag, totals[tag], rows, first_s, unit) for tag, rows in intervals.items()]
    whole = Histogram.merge(totals.values())
    values = {name: whole.percentile(percent) for name, percent in PERCENTS.items()}
    about = {"kind": "hdr", "intervals": sum(map(len, intervals.values())), "tags": list(intervals)}
    about |= {"total_count": whole.count, "start_time_s": started}
    about |= _in_units(values | {"max": whole.max_ns}, unit)
    trial = imported_trial(path, "latency", reported, {}, elapsed_s=elapsed_s)
    return Imported.from_trials([trial], about)


def _tagged(
    tag: str, total: Histogram, rows: list[tuple[float, ...]], first_s: float, unit: str | None
) -> Reported:
    table = pd.DataFrame(
        rows, columns=["time_s", "length_s", "count", "p50_ns", "p99_ns", "max_ns"]
    )
    seconds, scale = table["length_s"].sum(), int(NS_PER[unit or "ns"])
    metrics = {"operations": total.count, "ops_per_s": total.count / seconds if seconds else None}
    over_time = (table[["p50_ns", "p99_ns", "max_ns"]] * scale).assign(
        time_s=table["time_s"] - first_s, ops_per_s=table["count"] / table["length_s"]
    )
    if total.count and int(total.high_ns[-1]) * scale >= 2**63:
        raise SpecError(f"In {unit}, its latencies would last for centuries.")
    scaled = Histogram(total.low_ns * scale, total.high_ns * scale, total.counts)
    return Reported(tag, metrics, {"service": scaled} if unit else None, over_time)


def _in_units(values: dict[str, float], unit: str | None) -> Json:
    known = {name: None if np.isnan(value) else value for name, value in values.items()}
    found: Json = {"unit": unit, **{f"{name}_value": value for name, value in known.items()}}
    if unit:
        found |= {
            f"{name}_s": value and value * NS_PER[unit] / 1e9 for name, value in known.items()
        }
    return found


def _decode(number: int, encoded: str) -> Histogram:
    try:
        packed = base64.b64decode(encoded)[8:]
        unpacker = zlib.decompressobj()
        payload = unpacker.decompress(packed, MOST_DECODED_BYTES)
        if not unpacker.eof:
            raise ValueError("it is cut short")
        found = Histogram.of_payload(payload)
    except (binascii.Error, zlib.error, struct.error, ValueError) as error:
        raise SpecError(f"The histogram on line {number} is damaged ({error}).") from None
    # At three digits, from each bucket's low end, as HdrHistogram's own reader totals a log.
    spread = (1 << np.maximum(np.frexp(found.low_ns)[1].astype(np.int64) - 11, 0)) - 1
    return Histogram.merge([Histogram(found.low_ns & ~spread, found.low_ns | spread, found.counts)])
