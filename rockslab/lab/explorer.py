"""Widgets for looking through stored sweeps in JupyterLab."""

import html
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from rockslab import plot
from rockslab.analyse import metrics
from rockslab.analyse.runs import Runs
from rockslab.common import settings
from rockslab.common.errors import RockslabError, StoreError
from rockslab.present.figures import as_png
from rockslab.store.sweeps import read_run, stored_runs, study_of, sweep_name

PLOTS = ["bars", "scaling", "tail", "timeline"]
USUAL = ["ops_per_s", "p50_ns", "p99_ns", "p999_ns", "mean_ns", "max_ns"]
METRICS = list(dict.fromkeys([*USUAL, *metrics.OF_OPERATION, *metrics.OF_TRIAL]))


def explore(folder: str | Path | None = None) -> "Explorer":
    """Pick among the sweeps stored below a folder, by default results/, and see them drawn."""
    return Explorer(
        Path(folder).expanduser() if folder else settings.replay() or settings.results_folder()
    )


class Explorer:
    """`runs` is what is chosen now, for further work in a cell."""

    runs: Runs

    def __init__(self, folder: Path) -> None:
        stored = stored_runs(folder)[::-1]
        if not stored:
            raise StoreError(f"There is no stored trial in {folder}. Run a sweep first.")
        choices = [(_label(run), run) for run in stored]
        self.sweep = widgets.Dropdown(
            options=choices, description="Sweep", layout={"width": "26em"}
        )
        self.plot = widgets.Dropdown(options=PLOTS, description="Plot")
        self.metric = widgets.Dropdown(options=METRICS, description="Metric")
        self.arms: dict[str, Any] = {}
        self.picture = widgets.Image(layout={"width": "800px", "max_width": "100%"})
        self.text = widgets.HTML().add_class("jp-RenderedHTMLCommon")
        self._arms_box = widgets.HBox(layout={"flex_flow": "row wrap"})
        choosers = widgets.HBox([self.sweep, self.plot, self.metric], layout=self._arms_box.layout)
        self._box = widgets.VBox([choosers, self._arms_box, self.picture, self.text])

        self.sweep.observe(self._open, "value")
        self.plot.observe(self._draw, "value")
        self.metric.observe(self._draw, "value")
        self._open()

    def _open(self, change: object = None) -> None:
        self.arms = {}
        try:
            self._all = Runs.of(read_run(self.sweep.value))
        except StoreError as error:
            self._all, self._arms_box.children = Runs(()), []
            return self._complain(error)
        for factor in [*self._all.factors, "group"]:
            if len(levels := self._all.levels(factor)) > 1:
                self.arms[factor] = widgets.SelectMultiple(
                    options=[(str(level), level) for level in levels],
                    value=levels,
                    description=factor.rpartition(".")[2],
                    rows=min(len(levels), 5),
                )
                self.arms[factor].observe(self._draw, "value")
        self._arms_box.children = list(self.arms.values())
        self._draw()

    def _draw(self, change: object = None) -> None:
        kind, metric = self.plot.value, self.metric.value
        chosen = {name: list(box.value) for name, box in self.arms.items() if box.value}
        try:
            self.runs = runs = self._all.where(chosen)
            if kind == "timeline":
                drawn: Any = plot.timeline(runs)
            elif kind == "tail" or not runs.factors:
                drawn = plot.tail(runs, ax=plot.panels(wide=True)[0])
            else:
                drawn = getattr(plot, kind)(runs, metric, ax=plot.panels(wide=True)[0])
            self.picture.value, self.picture.layout.display = as_png(drawn), None
            self.text.value = runs.summary(metric)._repr_html_() + runs.checks()._repr_html_()
        except RockslabError as error:
            self._complain(error)

    def _complain(self, error: Exception) -> None:
        self.picture.layout.display, self.text.value = "none", html.escape(str(error))

    def _repr_mimebundle_(self, **how: Any) -> Any:
        return self._box._repr_mimebundle_(**how) | {"text/plain": repr(self)}

    def __repr__(self) -> str:
        return "The explorer's widgets show here in a running JupyterLab."


def _label(run: Path) -> str:
    study, key = study_of(run).name, run.parent.name
    return f"{study}: {sweep_name(run)} ({key[:4]}, {run.name.replace('-', ' ')})"
