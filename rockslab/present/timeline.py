"""One trial over time: throughput, latency, and what the engine did meanwhile, on one clock."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from rockslab.analyse.runs import Runs
from rockslab.analyse.trial import Trial
from rockslab.common.errors import SpecError
from rockslab.present import plotted, theme
from rockslab.present.labels import mark_imported

CAUSES = {
    "memtables": "memtables",
    "l0_files": "L0 files",
    "pending_compaction": "debt",
}
STALL_COLOUR = theme.COLOURS[1]


def timeline(trial: Trial | Runs, axes: list[Axes] | None = None) -> list[Axes]:
    """Four panels: throughput, latency, L0 files, and flushes, compactions and stalls.

    Given the runs of one arm, it draws the first block's trial.
    """
    if isinstance(trial, Runs):
        if len({each.arm for each in trial}) > 1:
            raise SpecError("A timeline shows one arm: choose it with where(), or pass one trial.")
        trial = trial[0]
    measured = [m for m in trial.operations if m.operation != "log"]  # a LOG times no operation
    if axes is None:
        heights = [3, 3, 1.7, 1.7] if measured else [2, 2]
        size = (theme.width_inches(), 4.6 if measured else 2.6)
        axes = list(plt.subplots(len(heights), sharex=True, figsize=size, height_ratios=heights)[1])
    files, work = axes[-2:]

    if measured:
        _draw_operations(trial, *axes[:2])
    mark_imported(axes[0], [trial])
    gauges = trial.rows("gauges")
    if "l0_files" in gauges:
        files.step(gauges["time_s"], gauges["l0_files"], where="post", color=theme.GREY)
    files.set(ylabel="L0 files", ylim=(0, max(files.get_ylim()[1] * 1.05, 1)))
    files.yaxis.set_major_locator(MaxNLocator(nbins=3, integer=True))
    _draw_spans(trial.spans, work, shaded=axes[:-1])
    plotted.keep(files, gauges.reindex(columns=["time_s", "l0_files"]))
    plotted.keep(work, trial.spans, "One trial, so there are no error bars.")
    for ax in axes:
        ax.set_xlim(0, trial.elapsed_s or 1)
    work.set_xlabel("Time (s)")
    return axes


def _draw_operations(trial: Trial, rate: Axes, latency: Axes) -> None:
    step_s = trial.spec["workload"]["interval"]
    names, means = [], []
    for number, measured in enumerate(trial.operations):
        intervals = measured.intervals()
        middles = intervals["time_s"] + step_s / 2
        style = theme.style(number, marked=False)
        name = theme.literal(measured.name)
        rate.plot(middles, intervals["ops_per_s"], **style)
        latency.plot(middles, intervals["max_ns"], **style, linewidth=0.6, alpha=0.6)
        latency.plot(middles, intervals["p99_ns"], **style, linewidth=1.4)
        plotted.keep(rate, intervals[["time_s", "ops_per_s"]].assign(series=measured.name))
        plotted.keep(latency, intervals.drop(columns="ops_per_s").assign(series=measured.name))
        names.append(name)
        means.append(intervals["ops_per_s"].mean())

    if max(means) > 20 * min(means) > 0:  # the slower group would lie flat on the axis
        rate.set_yscale("log")
        rate.set_ylim(rate.get_ylim()[0] / 1.5, rate.get_ylim()[1] * 1.5)
    else:
        rate.set_ylim(0, rate.get_ylim()[1] * 1.1)
    rate.legend(rate.lines, names, ncols=4, loc="lower right", bbox_to_anchor=(1, 1), borderpad=0)
    rate.set_ylabel("Operations")
    latency.set(yscale="log", ylabel="Latency: p99,\nand max (thin)")
    theme.show_units(rate.yaxis, "ops_per_s")
    theme.show_units(latency.yaxis, "latency_ns")


def _draw_spans(spans: pd.DataFrame, work: Axes, shaded: list[Axes]) -> None:
    stalls = spans[spans["event"] == "stall"]
    lanes = {
        "flush": (spans[spans["event"] == "flush"], theme.COLOURS[2]),
        "compaction": (spans[spans["event"] == "compaction"], theme.COLOURS[3]),
    }
    if (collections := spans[spans["event"] == "gc"]).size:
        lanes["value-log GC"] = (collections, theme.COLOURS[4])
    for cause, part in stalls.groupby("cause"):
        lanes[f"stall: {CAUSES.get(str(cause), cause)}"] = (part, STALL_COLOUR)
    if stalls.empty:
        lanes["stall"] = (stalls, STALL_COLOUR)

    for lane, (part, colour) in enumerate(lanes.values()):
        # The edge keeps a span visible however short it is.
        work.broken_barh(_bars(part), (lane - 0.35, 0.7), color=colour, linewidth=0.4)
    work.set_yticks(range(len(lanes)), lanes)
    work.set_ylim(len(lanes) - 0.5, -0.5)
    for ax in shaded:
        low, high = limits = ax.get_ylim()
        ax.broken_barh(_bars(stalls), (low, high - low), facecolor=STALL_COLOUR, alpha=0.12)
        ax.set_ylim(limits)


def _bars(spans: pd.DataFrame) -> list[tuple[float, float]]:
    return list(zip(spans["start_s"], spans["end_s"] - spans["start_s"], strict=True))
