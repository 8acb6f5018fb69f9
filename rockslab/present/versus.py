"""Published against measured, claim by claim."""

import textwrap
from collections.abc import Iterable, Mapping

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from rockslab.analyse.claims import Verdict
from rockslab.analyse.estimate import Estimate
from rockslab.common.errors import NotMeasuredError
from rockslab.present import plotted, theme


def versus(verdicts: Iterable[Verdict]) -> list[Axes]:
    """A row for each measured claim: the published value in its accepted range, and ours.

    Claims in the same unit share a panel. Ratios get a log axis.
    """
    by_unit: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        if verdict.estimate is not None:
            by_unit.setdefault(verdict.claim.unit, []).append(verdict)
    if not by_unit:
        raise NotMeasuredError("No claim has been measured yet.")
    rows = [len(part) for part in by_unit.values()]
    width = theme.width_inches()
    narrow = width == theme.COLUMN_INCHES
    size = (width, 0.3 + (0.62 if narrow else 0.36) * sum(rows) + 0.3 * len(rows))
    figure, grid = plt.subplots(len(rows), figsize=size, height_ratios=rows, squeeze=False)
    axes = list(grid.flat)
    for ax, (unit, part) in zip(axes, by_unit.items(), strict=True):
        _draw(ax, unit, part, narrow)
    figure.legend(
        *axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=1 if narrow else 3
    )
    return axes


def ratios(
    measured: Mapping[str, Estimate],
    published: pd.DataFrame | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """A row for each named ratio, on a log axis. `published` has a column for each source."""
    ax = ax or theme.panels(height=0.9 + 0.3 * len(measured))[0]
    rows = list(measured)
    sources = pd.DataFrame() if published is None else published.reindex(rows)
    for number, (source, values) in enumerate(sources.items()):
        look = dict(theme.PUBLISHED, marker=theme.MARKERS[number], markersize=6)
        ax.plot(
            values.to_numpy(), range(len(rows)), linestyle="", label=theme.literal(source), **look
        )
    _draw_measured(ax, list(measured.values()))
    labels = [{"series": row, **(sources.loc[row] if len(sources) else {})} for row in rows]
    plotted.keep_estimates(ax, list(zip(labels, measured.values(), strict=True)), dots=False)
    _ratio_axis(ax)
    theme.show_units(ax.xaxis, "ratio")
    ax.set_yticks(range(len(rows)), map(theme.literal, rows))
    ax.set_ylim(len(rows) - 0.5, -0.5)
    if published is not None:
        columns = 3 if ax.figure.bbox.width / ax.figure.dpi > theme.COLUMN_INCHES + 1 else 1
        ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=columns, borderpad=0)
    return ax


def _draw_measured(ax: Axes, estimates: list[Estimate]) -> None:
    ys, blue = range(len(estimates)), theme.COLOURS[0]
    ax.hlines(ys, [e.low for e in estimates], [e.high for e in estimates], blue)
    ax.plot([e.value for e in estimates], ys, "D", color=blue, label="measured, 95% interval")


def _ratio_axis(ax: Axes) -> None:
    ax.set_xscale("log")
    ax.axvline(1, color=theme.GREY, linewidth=0.6, zorder=0.8)


def _draw(ax: Axes, unit: str, verdicts: list[Verdict], narrow: bool) -> None:
    ys = range(len(verdicts))
    claims = [verdict.claim for verdict in verdicts]
    ours = [verdict.estimate for verdict in verdicts if verdict.estimate is not None]
    lows, highs = zip(*(claim.band for claim in claims), strict=True)

    ax.hlines(ys, lows, highs, "#d9d9d9", linewidth=10, label="counts as the same")
    published = [claim.published for claim in claims]
    ax.plot(published, ys, linestyle="", markersize=6.5, label="published", **theme.PUBLISHED)
    _draw_measured(ax, ours)
    labels = [
        {"claim": v.claim.statement, "published": v.claim.published, "verdict": v.verdict}
        for v in verdicts
    ]
    plotted.keep_estimates(ax, list(zip(labels, ours, strict=True)), dots=False)

    if unit == "ratio" and min(lows) > 0:
        _ratio_axis(ax)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(nbins=4, steps=[1, 2, 2.5, 5, 10]))
    theme.show_units(ax.xaxis, unit)
    words = [v.verdict + ("*" if v.unmet else "") for v in verdicts]
    texts = [textwrap.fill(claim.statement, 26 if narrow else 44) for claim in claims]
    if narrow:
        texts = [f"{text}:\n{word}" for text, word in zip(texts, words, strict=True)]
    else:
        right = ax.secondary_yaxis("right")
        right.set_ticks(list(ys), words)
        right.tick_params(length=0)
        right.spines["right"].set_visible(False)
    ax.set_yticks(ys, map(theme.literal, texts))
    ax.set_ylim(len(verdicts) - 0.5, -0.5)
