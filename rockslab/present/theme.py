"""The one look of all figures: drawn at printed size, and readable in grey."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import matplotlib as mpl
import matplotlib.pyplot as plt
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from rockslab.common import settings
from rockslab.common.units import format_metric

COLUMN_INCHES = 3.33
PAGE_INCHES = 7.0
# Across a 16:9 slide, six inches of 8-point text read as 18 points.
SIZE_INCHES = {"one-column": COLUMN_INCHES, "two-column": PAGE_INCHES, "slide": 6.0, "blog": 6.5}
SIZE_PIXELS = {"slide": 1920, "blog": 1600}

# Okabe and Ito's colours, which people with any colour vision can tell apart.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
MARKERS = ["o", "s", "^", "D", "v", "P", "X", "*"]
DASHES = ["-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1))]
HATCHES = ["", "////", "....", "xxx", "\\\\\\"]
GREY = "#666666"
PUBLISHED: dict[str, Any] = {"color": GREY, "marker": "o", "markerfacecolor": "white"}

RC: dict[str, Any] = {
    "figure.figsize": (COLUMN_INCHES, 2.4),
    "figure.dpi": 150,
    "figure.constrained_layout.use": True,
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "hatch.linewidth": 0.5,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "legend.title_fontsize": 7.5,
    "savefig.dpi": 300,
    # Publishers often reject Type 3 fonts.
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "svg.hashsalt": "rockslab",
}


def use_theme() -> None:
    """Sets matplotlib's defaults, so that users' own plots and `savefig` calls match ours.

    Whatever the user has already changed stays.
    """
    ours = {name: value for name, value in RC.items() if _untouched(name)}
    mpl.rcParams.update(ours)  # type: ignore[arg-type]


def _untouched(name: Any) -> bool:
    return bool(mpl.rcParams[name] == mpl.rcParamsDefault[name])


def width_inches(wide: bool = True) -> float:
    """The size that is being published, if one is."""
    return SIZE_INCHES.get(settings.figure_size() or "", PAGE_INCHES if wide else COLUMN_INCHES)


def legend_columns(labels: Iterable[str], inches: float) -> int:
    """As many as fit in one row."""
    widths = [0.5 + 0.06 * len(label) for label in labels]
    return len(widths) if sum(widths) < inches else max(int(inches / max(widths)), 1)


def panels(
    columns: int = 1,
    rows: int = 1,
    height: float = 2.4,
    wide: bool = False,
    sharey: bool | Literal["row"] = False,
) -> list[Axes]:
    """The axes of a new figure. One panel is a paper's column wide, unless `wide`; more, a page."""
    width = width_inches(wide or columns > 1)
    if width == COLUMN_INCHES:  # side by side they would not fit
        columns, rows = 1, rows * columns
    size = (width, height * rows)
    _, axes = plt.subplots(rows, columns, figsize=size, sharey=sharey, squeeze=False)
    return list(axes.flat)


def one_legend(axes: Sequence[Axes]) -> None:
    """Replace the panels' legends by one row above the figure, where it covers no data."""
    entries: dict[str, Any] = {}
    for legend in filter(None, (ax.get_legend() for ax in axes)):
        texts = [text.get_text() for text in legend.get_texts()]
        entries |= dict(zip(texts, legend.legend_handles, strict=True))
        legend.remove()
    figure = axes[0].get_figure(root=True)
    assert figure is not None
    columns = legend_columns(entries, figure.get_figwidth())
    figure.legend(entries.values(), entries, loc="outside upper right", ncols=columns)


def style(series: int, marked: bool = True) -> dict[str, Any]:
    return {
        "color": COLOURS[series % len(COLOURS)],
        "marker": MARKERS[series % len(MARKERS)] if marked else "",
        "linestyle": DASHES[series % len(DASHES)],
    }


def fill(series: int) -> dict[str, Any]:
    colour, hatch = COLOURS[series % len(COLOURS)], HATCHES[series % len(HATCHES)]
    return {"facecolor": colour, "hatch": hatch, "edgecolor": "white", "alpha": 0.85}


def literal(text: object) -> str:
    """Keeps matplotlib from reading a label as mathematics."""
    return str(text).replace("$", r"\$")


def show_units(axis: Axis, metric: str) -> None:
    """Ticks at round values, each with the metric's unit."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: _tick(metric, value)))
    axis.set_minor_formatter(NullFormatter())
    if axis.get_scale() == "log":
        axis.set_major_locator(_RoundLogLocator())
    elif metric.endswith(("_bytes", "bytes_per_s")):
        axis.set_major_locator(_BytesLocator(nbins=5, steps=[1, 2, 5, 10]))


def _tick(metric: str, value: float) -> str:
    if value == 0:
        return "0"
    if metric.endswith(("ratio", "_amp")):
        return f"{value:g}×"
    return f"{value * 100:g}%" if metric.endswith("share") else format_metric(metric, value, True)


class _RoundLogLocator(LogLocator):
    """Powers of ten, with steps between them where the axis spans only a few."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        span = vmax / vmin if vmin > 0 else 1e9
        if span < 4:
            return MaxNLocator(nbins=5, steps=[1, 2, 5, 10]).tick_values(vmin, vmax)
        return LogLocator(subs=[1, 2, 5] if span < 300 else [1], numticks=99).tick_values(
            vmin, vmax
        )


class _BytesLocator(MaxNLocator):
    """Round numbers of KiB, MiB or GiB."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        unit = 1024 ** ((int(max(vmax, 1)).bit_length() - 1) // 10)
        return [tick * unit for tick in super().tick_values(vmin / unit, vmax / unit)]
