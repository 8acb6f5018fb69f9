"""Saving a figure in every format that a write-up needs."""

import base64
import io
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rockslab.common import settings
from rockslab.common.files import Json, write_atomically
from rockslab.present import markup, plotted, theme

# Without dates, the same data gives the same bytes.
FORMATS: dict[str, dict[str, Any]] = {
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
    "png": {},
}

Drawn: TypeAlias = Axes | Sequence[Axes] | Figure


def figure_of(drawn: Drawn) -> Figure:
    if isinstance(drawn, Figure):
        return drawn
    figure = (drawn if isinstance(drawn, Axes) else drawn[0]).get_figure(root=True)
    assert figure is not None
    return figure


def as_png(drawn: Drawn) -> bytes:
    """For a screen. The figure is closed."""
    figure, png = figure_of(drawn), io.BytesIO()
    plt.close(figure)
    figure.savefig(png, format="png", dpi=200)
    return png.getvalue()


def inline(drawn: Drawn) -> tuple[Json, Json]:
    """The picture as Jupyter takes it: its data and its metadata."""
    width = round(figure_of(drawn).get_figwidth() * 115)
    return {"image/png": base64.b64encode(as_png(drawn)).decode()}, {"image/png": {"width": width}}


def full_caption(figure: Figure, caption: str) -> str:
    """With what the marks mean."""
    return " ".join([*caption.split(), *plotted.meanings(figure)])


def save_figure(figure: Figure, folder: Path, name: str, caption: str = "") -> None:
    """In each format, with its data as CSV and its caption as text and as LaTeX."""
    folder.mkdir(exist_ok=True)
    size, width = settings.figure_size(), figure.get_figwidth()
    if size and width != theme.width_inches():  # it was not made by theme.panels()
        figure.set_size_inches(*figure.get_size_inches() * theme.width_inches() / width)
    dpi = theme.SIZE_PIXELS[size] / figure.get_figwidth() if size in theme.SIZE_PIXELS else 300
    for ax in figure.axes if size == "one-column" else []:
        ax.set_xlabel(textwrap.fill(ax.get_xlabel(), 34))
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # laid out once, and alike in every format
    for suffix, metadata in FORMATS.items():
        content = io.BytesIO()
        figure.savefig(content, format=suffix, metadata=metadata, dpi=dpi)
        write_atomically(folder / f"{name}.{suffix}", content.getvalue())
    words = full_caption(figure, caption)
    texts = {
        "csv": markup.csv(plotted.data(figure)),
        "txt": f"{words}\n",
        "tex": f"{markup.latex(words)}%\n",
    }
    for suffix, text in texts.items():
        write_atomically(folder / f"{name}.{suffix}", text.encode())
