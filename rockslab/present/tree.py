"""An LSM tree: its levels, and the range of keys that each file covers."""

import bisect

import pandas as pd
from matplotlib.axes import Axes

from rockslab.common.units import counted, format_bytes
from rockslab.present import plotted, theme

MOST_L0_LANES = 4


def tree(files: pd.DataFrame, *, title: str = "", ax: Axes | None = None) -> Axes:
    """A box for each of `DB.files()`. Level 0's files overlap, and so lie one above another.

    A key is placed by the share of the deepest level that lies before it, so any keys spread out.
    """
    ax = ax or theme.panels(height=0.9 + 0.3 * tree_rows(files), wide=True)[0]
    place = _places(files)
    plotted.keep(ax, files)
    top, ticks = 0.0, {}
    for level, part in files.groupby("level"):
        height = min(len(part), MOST_L0_LANES) / 2 + 0.5 if level == 0 else 1
        lanes = len(part) if level == 0 else 1
        thickness = (height - 0.25) / lanes
        starts, ends = part["first_key"].map(place), part["last_key"].map(place)
        ys = [top + 0.125 + thickness * (number % lanes) for number in range(len(part))]
        look = {"color": theme.COLOURS[level == 0], "edgecolor": "white", "linewidth": 0.5}
        ax.barh(ys, (ends - starts).clip(lower=0.004), thickness, starts, align="edge", **look)  # type: ignore[arg-type]
        count = counted(len(part), "file")
        ticks[top + height / 2] = f"L{level}: {count}, {format_bytes(part['bytes'].sum())}"
        top += height

    ax.set_yticks(list(ticks), ticks.values())
    keys = list(place)
    ends_of_axis = {place[key]: _shown(key) for key in keys[:1] + keys[-1:]}
    ax.set_xticks(list(ends_of_axis), ends_of_axis.values())
    for label, side in zip(ax.get_xticklabels(), ["left", "right"], strict=False):
        label.set(horizontalalignment=side)
    ax.set(xlim=(0, 1.004), ylim=(max(top, 1), 0), title=theme.literal(title))
    ax.set_xlabel("Keys, in order" if keys else "No table files yet")
    ax.grid(False)
    return ax


def tree_rows(files: pd.DataFrame) -> float:
    """How tall the picture is, in levels."""
    lanes = min((files["level"] == 0).sum(), MOST_L0_LANES)
    return float(files["level"].nunique() + max(lanes - 1, 0) / 2)


def _places(files: pd.DataFrame) -> dict[bytes, float]:
    """Within a file of the deepest level, keys are taken to lie as evenly as numbers."""
    keys = sorted({*files["first_key"], *files["last_key"]})
    if len(keys) < 2:
        return dict.fromkeys(keys, 0)
    deepest = files[files["level"] == files["level"].max()].sort_values("first_key")
    marks = {keys[0]: 0.0}
    for first, before in zip(
        deepest["first_key"], deepest["bytes"].cumsum() - deepest["bytes"], strict=True
    ):
        marks.setdefault(first, before / deepest["bytes"].sum())
    marks[keys[-1]] = 1
    edges, places = sorted(marks), {keys[-1]: 1.0}
    for key in keys[:-1]:
        at = bisect.bisect_right(edges, key)
        low, high = edges[at - 1], edges[at]
        width = max(len(low), len(key), len(high))
        start, here, end = (int.from_bytes(k.ljust(width, b"\0")) for k in (low, key, high))
        places[key] = marks[low] + (here - start) / (end - start or 1) * (marks[high] - marks[low])
    return dict(sorted(places.items()))


def _shown(key: bytes) -> str:
    text = key.decode() if key.isascii() and key.decode().isprintable() else f"0x{key.hex()}"
    return theme.literal(text if len(text) <= 32 else text[:31] + "…")
