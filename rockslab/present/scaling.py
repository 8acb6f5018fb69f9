"""A metric against a factor: as curves, or as bars."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from rockslab.analyse.estimate import Estimate
from rockslab.analyse.runs import Runs
from rockslab.common.errors import SpecError
from rockslab.present import plotted, theme
from rockslab.present.labels import factor_words, mark_imported, metric_words, series


def scaling(
    runs: Runs,
    metric: str = "ops_per_s",
    x: str | None = None,
    *,
    published: pd.DataFrame | None = None,
    log: bool | None = None,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """A curve for each arm over the factor `x`: 95% intervals, with a dot for each trial.

    `x` is the last factor that varies, unless named. `published` has the source's values in a
    column named like `metric`, indexed by `x`. Latencies get a log axis, and the rest start at 0.
    """
    ax = ax or theme.panels()[0]
    runs, name = runs.where(where).for_metric(metric)
    x = _x_factor(runs, x)
    theirs = published[metric].dropna() if published is not None else pd.Series()
    place = _x_axis(ax, list(dict.fromkeys([*runs.levels(x), *theirs.index])))

    title, parts = series(runs, name, leave_out=x)
    handles: dict[str, Any] = {}
    kept = []
    for number, (label, part) in enumerate(parts.items()):
        arms = {level: arm.estimate(name) for (level,), arm in part.split(x).items()}
        kept += [({"series": label, x: level}, estimate) for level, estimate in arms.items()]
        points = {place[level]: estimate for level, estimate in arms.items()}
        xs = sorted(points)
        estimates, style = [points[at] for at in xs], theme.style(number)
        (handles[label or "measured"],) = ax.plot(xs, [e.value for e in estimates], **style)
        draw_spread(ax, xs, estimates, style["color"])
    plotted.keep_estimates(ax, kept)
    if len(theirs):
        plotted.keep(ax, ({"series": "published", x: at, "value": v} for at, v in theirs.items()))
        xs = [place[level] for level in theirs.index]
        (handles["published"],) = ax.plot(xs, theirs.to_numpy(), linestyle=":", **theme.PUBLISHED)

    if name.endswith("_ns") if log is None else log:
        ax.set_yscale("log")
        ax.margins(y=0.1)
    else:
        ax.update_datalim([(ax.dataLim.x0, 0)])
        ax.margins(y=0.15)
        ax.autoscale(axis="y")  # again, in case the axis is shared with a panel already drawn
        ax.set_ylim(bottom=0)
    theme.show_units(ax.yaxis, name)
    ax.set(xlabel=theme.literal(factor_words(x)), ylabel=theme.literal(metric_words(name)))
    mark_imported(ax, runs)
    if len(handles) > 1:
        ax.legend(handles.values(), map(theme.literal, handles), title=theme.literal(title))
    return ax


def bars(
    runs: Runs,
    metric: str = "ops_per_s",
    x: str | None = None,
    *,
    ceiling: Estimate | float | None = None,
    ax: Axes | None = None,
    **where: Any,
) -> Axes:
    """A bar from zero for each level of `x`, lying down so that long names fit.

    `ceiling`, such as the device's own speed, is drawn as a dashed line.
    """
    ax = ax or theme.panels()[0]
    runs, name = runs.where(where).for_metric(metric)
    x = _x_factor(runs, x)
    levels = runs.levels(x)
    title, parts = series(runs, name, leave_out=x)
    thickness = 0.75 / len(parts)
    handles, kept = [], []
    for number, (label, part) in enumerate(parts.items()):
        arms = {level: arm.estimate(name) for (level,), arm in part.split(x).items()}
        kept += [({"series": label, x: level}, estimate) for level, estimate in arms.items()]
        ys = [levels.index(level) + (number - (len(parts) - 1) / 2) * thickness for level in arms]
        values = [estimate.value for estimate in arms.values()]
        handles.append(ax.barh(ys, values, thickness, **theme.fill(number)))
        draw_spread(ax, ys, list(arms.values()), "black", lying=True)

    plotted.keep_estimates(ax, kept)
    if ceiling is not None:
        plotted.keep(ax, [{"series": "ceiling", "value": float(ceiling)}])
        ax.axvline(float(ceiling), color="black", linestyle="--", linewidth=0.8)
    _finish_bars(ax, levels, name)
    mark_imported(ax, runs)
    if not any(isinstance(level, str) for level in levels):  # bare numbers say nothing
        ax.set_ylabel(theme.literal(factor_words(x)))
    if len(parts) > 1:
        ax.legend(handles, map(theme.literal, parts), title=theme.literal(title))
    return ax


def stacked(parts: pd.DataFrame, metric: str, *, ax: Axes | None = None) -> Axes:
    """A bar for each row, made of its columns. `metric` names their unit, as "time_ns" does."""
    ax = ax or theme.panels()[0]
    ys, starts = range(len(parts)), parts.cumsum(axis="columns") - parts
    handles = [
        ax.barh(ys, parts[name], 0.7, starts[name], **theme.fill(number))
        for number, name in enumerate(parts)
    ]
    plotted.keep(
        ax, parts.rename_axis("series").reset_index(), "Stacked bars are means, with no error bars."
    )
    _finish_bars(ax, list(parts.index), metric)
    ax.legend(handles, map(theme.literal, parts))
    return ax


def _finish_bars(ax: Axes, names: list[Any], metric: str) -> None:
    ax.set_yticks(range(len(names)), map(theme.literal, names))
    ax.set(ylim=(len(names) - 0.5, -0.5), xlabel=theme.literal(metric_words(metric)))
    ax.margins(x=0.15)
    ax.set_xlim(left=0)
    ax.yaxis.grid(False)
    ax.locator_params(axis="x", nbins=4)
    theme.show_units(ax.xaxis, metric)


def _x_factor(runs: Runs, x: str | None) -> str:
    if x is not None:
        return runs.factor(x)
    if not runs.factors:
        raise SpecError("This plot needs a sweep that varies something: pass vary= to it.")
    varying = [factor for factor in runs.factors if len(runs.levels(factor)) > 1]
    return (varying or runs.factors)[-1]


def _x_axis(ax: Axes, levels: list[Any]) -> dict[Any, float]:
    """Puts a tick at each level, and returns where each lies."""
    numeric = all(type(level) in (int, float) for level in levels)
    place = {level: level if numeric else at for at, level in enumerate(levels)}
    if numeric and min(levels) > 0 and max(levels) >= 8 * min(levels):
        ax.set_xscale("log")
        ax.xaxis.minorticks_off()
    ax.set_xticks(list(place.values()), [f"{x:,}" if numeric else theme.literal(x) for x in levels])
    return place


def draw_spread(
    ax: Axes,
    places: Sequence[float],
    estimates: Sequence[Estimate],
    colour: str,
    lying: bool = False,
) -> None:
    """Each interval as a line, and each trial as a dot."""
    ends = [[(at, e.low), (at, e.high)] for at, e in zip(places, estimates, strict=True)]
    segments = [[point[::-1] if lying else point for point in line] for line in ends]
    # The trials set the axis. One wide interval runs off it, and does not flatten the rest.
    ax.add_collection(LineCollection(segments, color=colour, linewidth=0.8), autolim=False)
    at = np.repeat(places, [len(estimate.samples) for estimate in estimates])
    values = np.array([value for estimate in estimates for value in estimate.samples.values()])
    xs, ys = (values, at) if lying else (at, values)
    on_a_bar = {"s": 8, "edgecolors": "white", "linewidths": 0.4}
    look: dict[str, Any] = on_a_bar if lying else {"s": 5, "alpha": 0.45, "linewidths": 0}
    ax.scatter(xs, ys, color=colour, zorder=3, **look)
