"""Pairs an engine's events into spans: flushes, compactions and stalls."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

SPAN_COLUMNS = ["event", "start_s", "end_s", "state", "cause", "level", "bytes"]


def spans_of(
    events: Iterable[Mapping[Any, Any]], within: tuple[float, float] = (-math.inf, math.inf)
) -> pd.DataFrame:
    """The events come in the order of their times. Spans are cut to the times `within`.

    One that never ended lasts until the end of those.
    """
    running: dict[object, dict[Any, Any]] = {}
    spans = []
    for event in events:
        # Any report of a stall ends the state before it.
        which = "stall" if event["event"] == "stall" else (event["event"], event["job"])
        if begun := running.pop(which, None):
            spans.append({**begun, "end_s": event["time_s"], "bytes": event.get("bytes")})
        if event["state"] != "end":
            running[which] = {**event, "start_s": event["time_s"]}
    spans += [{**begun, "end_s": math.inf} for begun in running.values()]
    first_s, last_s = within
    cut = [
        span | {"start_s": max(span["start_s"], first_s), "end_s": min(span["end_s"], last_s)}
        for span in sorted(spans, key=lambda span: span["start_s"])
        if span["end_s"] > first_s and span["start_s"] < last_s
    ]
    return pd.DataFrame(cut, columns=SPAN_COLUMNS).astype({"start_s": float, "end_s": float})
