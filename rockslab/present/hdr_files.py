"""Latencies in HdrHistogram's own file formats, for its plotters and log tools."""

import io
from datetime import datetime
from pathlib import Path
from typing import Any

from hdrh.histogram import HdrHistogram
from hdrh.log import HistogramLogWriter

from rockslab.analyse.histogram import Histogram
from rockslab.analyse.runs import Runs
from rockslab.common import settings
from rockslab.common.errors import SpecError
from rockslab.common.files import write_atomically

HIGHEST_NS = 3_600_000_000_000
NS_PER_MS = 1e6


def write_hgrm(runs: Runs, path: str | Path, latency: str | None = None, **where: Any) -> None:
    """One operation of one arm, merged over blocks, as a percentile table in milliseconds."""
    text = io.BytesIO()
    _theirs(runs.histogram(latency, **where)).output_percentile_distribution(text, NS_PER_MS)
    write_atomically(Path(path), text.getvalue())


def write_hlog(runs: Runs, path: str | Path, latency: str | None = None, **where: Any) -> None:
    """One operation of one trial, as a log with a histogram of nanoseconds for each interval."""
    if settings.replay():  # published data has no histogram for each interval
        return
    measured, *others = runs.where(where).rows
    if others:
        raise SpecError("A log holds one operation of one trial: choose its arm, group and block=.")
    step_s = measured.trial.spec["workload"]["interval"]
    started = datetime.fromisoformat(measured.trial.summary["started"]).timestamp()

    text = io.StringIO()
    log = HistogramLogWriter(text)
    log.output_log_format_version()
    log.output_comment(f"[StartTime: {started:.3f} (seconds since epoch)]")
    log.output_comment("[Values are in nanoseconds]")
    log.output_legend()
    for time_s, histogram in measured.interval_histograms(latency).items():
        start_s = started + time_s  # the package takes a time of zero for no time
        log.output_interval_histogram(_theirs(histogram), start_s, start_s + step_s, NS_PER_MS)
    write_atomically(Path(path), text.getvalue().encode())


def _theirs(histogram: Histogram) -> Any:
    theirs = HdrHistogram(1, HIGHEST_NS, 3)
    for latency_ns, count in zip(histogram.low_ns.tolist(), histogram.counts.tolist(), strict=True):
        theirs.record_value(latency_ns, count)
    return theirs
