"""Latency by percentile, with room for the tail."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rockslab.analyse.histogram import TAIL_SAMPLES
from rockslab.analyse.runs import Runs
from rockslab.present import plotted, theme
from rockslab.present.labels import latency_words, mark_imported, series

MEANING = (
    "Each curve has all calls of {} run{}, with no error bars, and ends where ten remain beyond it."
)


def tail(
    runs: Runs,
    latency: str | None = None,
    *,
    published: pd.DataFrame | None = None,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """A curve for each arm and operation, merged over blocks. It ends where samples thin out.

    Percentile p lies at 1 / (1 - p) on a log axis. `latency` is "service", "response" or
    "lateness"; by default, response time for paced groups and service time for the rest.
    `published` has nanoseconds by percentile, in a column for each of the source's curves.
    """
    ax = ax or theme.panels()[0]
    title, parts = series(runs.where(where), "p99_ns")
    handles, farthest = [], 10.0
    for number, (label, part) in enumerate(parts.items()):
        histogram = part.histogram(latency)
        reach = max(histogram.count / TAIL_SAMPLES, 2)
        one_in = np.geomspace(2, reach, 200)
        values = histogram.percentiles(100 * (1 - 1 / one_in))
        handles += ax.plot(one_in, values, **theme.style(number, marked=False))
        points = {"series": label, "percentile": 100 * (1 - 1 / one_in), "latency_ns": values}
        plotted.keep(ax, pd.DataFrame(points), MEANING.format(len(part), "s" * (len(part) > 1)))
        farthest = max(farthest, reach)

    labels = [label or "measured" for label in parts]
    for number, (name, curve) in enumerate(published.items() if published is not None else []):
        one_in = 100 / (100 - curve.index.to_numpy())
        look = dict(theme.PUBLISHED, marker=theme.MARKERS[number], linestyle=":")
        handles += ax.plot(one_in, curve.to_numpy(), **look)
        labels.append(f"{name}, published")
        points = {"series": labels[-1], "percentile": curve.index, "latency_ns": curve.to_numpy()}
        plotted.keep(ax, pd.DataFrame(points))
        farthest = max(farthest, one_in.max() * 1.001)

    ax.set(xscale="log", yscale="log", xlabel="Percentile", xlim=(2, farthest * 1.2))
    ax.set_ylabel(latency_words(latency).capitalize())
    decades = math.floor(math.log10(farthest))
    nines = range(1, decades + 1) if decades < 6 else range(2, decades + 1, 2)
    ticks = {2: "50", **{10**n: f"{100 - 100 / 10**n:.{max(n - 2, 0)}f}" for n in nines}}
    ax.set_xticks(list(ticks), ticks.values())
    ax.xaxis.minorticks_off()
    theme.show_units(ax.yaxis, "latency_ns")
    mark_imported(ax, runs)
    if len(labels) > 1:
        ax.legend(handles, map(theme.literal, labels), title=theme.literal(title))
    return ax
