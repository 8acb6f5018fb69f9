"""A profile as a flame graph: callers below, callees above, and width for weight."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

import pandas as pd
from matplotlib.axes import Axes

from rockslab.analyse.profile import Profile
from rockslab.present import plotted, theme

FONT_POINTS = 5.5
ROW_INCHES = 0.115
CHARACTER_INCHES = 0.6 * FONT_POINTS / 72  # of the fixed-width font
ENGINE_COLOURS = ["#f6c28b", "#f3b06b", "#f9d3a5"]
OTHER_COLOURS = ["#c4dcec", "#aecfe5", "#d8e8f3"]
ENGINE_PREFIXES = ("rocksdb::", "badger.", "skl.", "table.", "y.")
WEIGHTS = {"cpu": "CPU time", "waiting": "waiting time", "allocation": "bytes allocated"}


@dataclass
class _Frame:
    weight: float = 0
    callees: dict[str, "_Frame"] = field(default_factory=dict)

    def boxes(self, least: float, left: float = 0, depth: int = 0) -> Iterator["_Box"]:
        for name, callee in sorted(self.callees.items()):
            if callee.weight >= least:
                yield name, left, callee.weight, depth
                yield from callee.boxes(least, left, depth + 1)
            left += callee.weight


_Box: TypeAlias = tuple[str, float, float, int]


def flame(profile: Profile, *, least_share: float = 0.005, ax: Axes | None = None) -> Axes:
    """The engine's functions are orange. Those with less than `least_share` are left out."""
    root, total = _Frame(), profile.stacks["weight"].sum()
    for stack, weight in profile.stacks[["stack", "weight"]].to_numpy():
        frame = root
        for name in stack.split(";"):
            frame = frame.callees.setdefault(name, _Frame())
            frame.weight += weight / total
    boxes = list(root.boxes(least_share))
    rows = max((depth for *_, depth in boxes), default=0) + 1

    ax = ax or theme.panels(height=0.6 + rows * ROW_INCHES, wide=True)[0]
    columns = ["function", "left", "share", "depth"]
    plotted.keep(ax, pd.DataFrame(boxes, columns=columns), "Widths are shares, with no error bars.")
    inches = 0.95 * ax.figure.bbox.width / ax.figure.dpi / len(ax.figure.axes)
    for name, left, width, depth in boxes:
        colours = ENGINE_COLOURS if name.startswith(ENGINE_PREFIXES) else OTHER_COLOURS
        colour = colours[zlib.crc32(name.encode()) % len(colours)]
        ax.barh(depth, width, 1, left, color=colour, edgecolor="white", linewidth=0.4)
        if label := _fitted(name, int(width * inches / CHARACTER_INCHES) - 1):
            place = left + 0.003, depth
            ax.text(*place, theme.literal(label), size=FONT_POINTS, va="center", family="monospace")

    ax.set(xlim=(0, 1), ylim=(-0.5, rows - 0.5), yticks=[])
    ax.set_xlabel(f"Share of {WEIGHTS[profile.kind]}, from {profile.samples:,} samples")
    ax.grid(False)
    ax.spines["left"].set_visible(False)
    theme.show_units(ax.xaxis, "share")
    return ax


def _fitted(name: str, characters: int) -> str:
    """Drops namespaces from the left, and then letters from the right."""
    while len(name) > characters and "::" in name:
        name = name.partition("::")[2]
    if len(name) <= characters:
        return name
    return name[: characters - 1] + "…" if characters >= 5 else ""
