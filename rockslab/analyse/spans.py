"""Pairs an engine's events into spans: flushes, compactions and stalls."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

SPAN_COLUMNS = ["event", "start_s", "end_s", "state", "cause", "level", "bytes"]


def spans_of(events: Iterable[Mapping[Any, Any]]) -> pd.DataFrame:
    """The events come in the order of their times. A span that never ended ends at infinity."""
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
    table = pd.DataFrame(spans, columns=SPAN_COLUMNS).astype({"start_s": float, "end_s": float})
    return table.sort_values("start_s", ignore_index=True)
