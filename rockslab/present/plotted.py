"""What a figure shows, kept beside it: its data, and what its marks mean."""

from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from rockslab.analyse.estimate import Estimate
from rockslab.common.files import Json

_rows: WeakKeyDictionary[Axes, list[pd.DataFrame]] = WeakKeyDictionary()
_meanings: WeakKeyDictionary[Axes, list[str]] = WeakKeyDictionary()
_runs: WeakKeyDictionary[Axes, list[tuple[int, bool]]] = WeakKeyDictionary()
"""For each interval: how many runs it rests on, and whether they are drawn."""


def keep(ax: Axes, rows: pd.DataFrame | Iterable[Json], meaning: str = "") -> None:
    _rows.setdefault(ax, []).append(pd.DataFrame(rows))
    _meanings.setdefault(ax, []).append(meaning)


def keep_estimates(ax: Axes, estimates: list[tuple[Json, Estimate]], dots: bool = True) -> None:
    """Each estimate with the labels that place it."""
    rows = [
        labels
        | {"metric": e.metric, "value": e.value, "low": e.low, "high": e.high}
        | {"trials": " ".join(f"{sample:.10g}" for sample in e.samples.values())}
        for labels, e in estimates
    ]
    keep(ax, rows)
    _runs.setdefault(ax, []).extend((len(e.samples), dots) for _, e in estimates)


def meanings(figure: Figure) -> list[str]:
    said = [meaning for ax in figure.axes for meaning in _meanings.get(ax, [])]
    if runs := [pair for ax in figure.axes for pair in _runs.get(ax, [])]:
        said.insert(0, _error_bars(sorted({n for n, _ in runs} - {0}), any(d for _, d in runs)))
    return list(dict.fromkeys(filter(None, said)))


def _error_bars(counts: list[int], dots: bool) -> str:
    if counts == [1]:
        return "Each point is one trial, and has no interval."
    number = " to ".join(map(str, dict.fromkeys(counts[:1] + counts[-1:]))) or "the"
    meaning = (
        f"Error bars are 95% confidence intervals (Student's t) over {number} independent runs"
    )
    return meaning + (", and small dots are the runs." if dots else ".")


def data(figure: Figure) -> pd.DataFrame:
    """A row for each plotted value. Of a panel that we did not draw, its lines, dots and bars."""
    tables = [
        table.assign(panel=number)
        for number, ax in enumerate(figure.axes, 1)
        for table in _rows.get(ax, []) or _marks(ax)
        if len(table)
    ]
    table = pd.concat(tables) if tables else pd.DataFrame(columns=["panel"])
    return table[["panel", *table.columns.drop("panel")]]


def _marks(ax: Axes) -> Iterator[pd.DataFrame]:
    for line in ax.lines:
        yield pd.DataFrame(
            {"series": line.get_label(), "x": line.get_xdata(), "y": line.get_ydata()}
        )
    for dots in ax.collections:
        if dots.get_offset_transform() == ax.transData:
            yield pd.DataFrame(dots.get_offsets(), columns=["x", "y"])  # type: ignore[arg-type]
    boxes = [bar.get_bbox().bounds for bar in ax.patches if isinstance(bar, Rectangle)]
    yield pd.DataFrame(boxes, columns=["x", "y", "width", "height"])
