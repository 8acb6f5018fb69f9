"""Saving a figure in every format that a write-up needs."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rockslab.common.files import write_atomically

# Without dates, the same data gives the same bytes.
FORMATS: dict[str, dict[str, Any]] = {
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
    "png": {},
}

type Drawn = Axes | Sequence[Axes] | Figure


def figure_of(drawn: Drawn) -> Figure:
    if isinstance(drawn, Figure):
        return drawn
    figure = (drawn if isinstance(drawn, Axes) else drawn[0]).get_figure(root=True)
    assert figure is not None
    return figure


def save_figure(figure: Figure, folder: Path, name: str) -> None:
    folder.mkdir(exist_ok=True)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # laid out once, and alike in every format
    for suffix, metadata in FORMATS.items():
        content = io.BytesIO()
        figure.savefig(content, format=suffix, metadata=metadata)
        write_atomically(folder / f"{name}.{suffix}", content.getvalue())
