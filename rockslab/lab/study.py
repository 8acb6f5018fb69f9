"""A study: what a notebook measures, draws and concludes, kept in one folder."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import matplotlib.pyplot as plt
import pandas as pd

from rockslab.analyse.claims import Claim, Verdict
from rockslab.analyse.estimate import Estimate
from rockslab.analyse.profile import Profile
from rockslab.analyse.rate_search import RateSearch
from rockslab.analyse.runs import Runs
from rockslab.common import settings
from rockslab.common.errors import SpecError, unknown
from rockslab.common.files import Json, claim_folder, plain_name, write_atomically
from rockslab.common.units import format_metric, significant
from rockslab.describe.engines import RocksDB
from rockslab.describe.spec import Spec
from rockslab.lab.device import device_reads
from rockslab.lab.experiment import experiment_file, read_experiment
from rockslab.lab.profile import profile
from rockslab.lab.rate_search import highest_rate
from rockslab.lab.sweep import sweep
from rockslab.measure.builds import build_named
from rockslab.present import markup
from rockslab.present.figures import Drawn, figure_of, full_caption, inline, save_figure
from rockslab.present.prose import note, say, show
from rockslab.present.tables import scorecard_table, show_left_aligned, starred
from rockslab.store.executed import note_in_journal
from rockslab.store.scorecard import write_claims

T = TypeVar("T")

SMOKE_CONDITION = "longer trials (smoke runs are too short to trust)"


class Study:
    """Reads experiments/NAME/study.toml, and writes to results/NAME/.

    `engine` names a build from `rockslab engines add`, which then stands in for rockslab's own
    RocksDB throughout. Other keyword arguments replace sizes of the scale, unless they are None.
    That lets a notebook offer them as parameters.
    """

    def __init__(
        self, name: str, scale: str = "quick", seed: int = 1, engine: object = None, **sizes: Any
    ) -> None:
        self.name, self.scale, self.seed = plain_name("study", name), scale, seed
        self.build = build_named(engine)
        self.folder = settings.study_folder(name)
        self._experiment = read_experiment(name)
        self._verdicts: dict[str, Verdict] = {}
        self._numbers: dict[str, str] = {}

        self.size = self._experiment.sizes(scale, sizes)
        note_in_journal({"scale": scale})
        if scale == "smoke":
            say("**This is a smoke run: it tests the notebook, and is too short to trust.**")

    @property
    def source(self) -> Json:
        return self._experiment.source

    def file(self, name: str) -> Path:
        """A file of this study's own, in experiments/NAME/."""
        return experiment_file(self.name, name)

    def published(self, name: str) -> pd.DataFrame:
        """One of the source's tables. Its first column is the index."""
        if name not in self._experiment.published:
            raise unknown("published table", name, self._experiment.published)
        table = pd.DataFrame(self._experiment.published[name])
        return table.set_index(table.columns[0])

    def sweep(self, name: str, *specs: Spec, **options: Any) -> Runs:
        """`rockslab.sweep`, with this study's folder and seed, and its scale's `repeats`."""
        if "repeats" in vars(self.size):
            options.setdefault("repeats", self.size.repeats)
        return self._measure(sweep, name, specs, options)

    def profile(self, name: str, *specs: Spec, **options: Any) -> Profile:
        """`rockslab.profile`, with this study's folder and seed."""
        return self._measure(profile, name, specs, options)

    def highest_rate(self, name: str, *specs: Spec, **options: Any) -> RateSearch:
        """`rockslab.highest_rate`, with this study's folder and seed."""
        return self._measure(highest_rate, name, specs, options)

    def _measure(self, how: Callable[..., T], name: str, specs: Sequence[Spec], options: Json) -> T:
        specs = [self._on_our_build(spec) for spec in specs]
        options = {name: self._on_our_build(value) for name, value in options.items()}
        return how(*specs, name=name, **{"seed": self.seed, "folder": self.folder} | options)

    def _on_our_build(self, value: Any) -> Any:
        if self.build is None:
            return value
        if isinstance(value, dict):
            return {name: self._on_our_build(part) for name, part in value.items()}
        if isinstance(value, list):
            return [self._on_our_build(part) for part in value]
        usual = isinstance(value, RocksDB) and value.build is None
        return value.replace(build=self.build) if usual else value

    def device_reads(self, threads: int = 1, **options: Any) -> Estimate:
        """`rockslab.device_reads`, stored in this study's folder."""
        return device_reads(threads, folder=self.folder, **options)

    def figure(self, name: str, drawn: Drawn, caption: str = "") -> None:
        """Save a figure in figures/, with its data and its caption, and show it."""
        figure, name = figure_of(drawn), plain_name("figure", name)
        plt.close(figure)
        if settings.dry_run():
            return
        folder = claim_folder(self.folder) / "figures"
        save_figure(figure, folder, name, caption)
        picture, width = inline(figure)
        show(f"figures/{name}.png", picture, metadata=width)
        if caption := full_caption(figure, caption):
            show(caption, note(caption))

    def table(self, name: str, table: pd.DataFrame) -> pd.DataFrame:
        """Save a table in tables/, as LaTeX and Markdown. Returns it, for the notebook to show."""
        self._save(f"tables/{plain_name('table', name)}.tex", markup.latex_table(table))
        self._save(f"tables/{name}.md", markup.markdown_table(table))
        return table

    def number(self, name: str, value: T) -> T:
        """Save a value as a macro in numbers.tex, as each verdict's is. Returns it."""
        if isinstance(value, Estimate):
            ends = {"": value.value, " low": value.low, " high": value.high}
            texts = {name + end: format_metric(value.metric, x) for end, x in ends.items()}
        else:
            texts = {name: significant(value) if isinstance(value, float) else str(value)}
        self._save("numbers.tex", markup.macros(self.name, self._numbers | texts))
        self._numbers |= texts
        return value

    def _save(self, name: str, text: str) -> None:
        if not settings.dry_run():
            path = claim_folder(self.folder) / name
            path.parent.mkdir(exist_ok=True)
            write_atomically(path, text.encode())

    def claim(self, name: str) -> Claim:
        if name not in self._experiment.claims:
            raise unknown("claim", name, self._experiment.claims)
        return self._experiment.claims[name]

    def judge(self, name: str, estimate: Estimate, unmet: Sequence[str] = ()) -> None:
        """Give a claim its verdict. `unmet` adds conditions that only the notebook can test."""
        if not isinstance(estimate, Estimate):
            raise SpecError("A verdict needs an interval: pass what runs.estimate() returns.")
        lacking = [unmet] if isinstance(unmet, str) else list(unmet)
        lacking += [SMOKE_CONDITION] if self.scale == "smoke" else []
        self._verdicts[name] = Verdict.judge(name, self.claim(name), estimate, lacking)

    def not_measurable(self, name: str, reason: str) -> None:
        self._verdicts[name] = Verdict(name, self.claim(name), "not measurable", reason=reason)

    @property
    def verdicts(self) -> list[Verdict]:
        """Those given so far, in the order of the study's file."""
        return [self._verdicts[name] for name in self._experiment.claims if name in self._verdicts]

    def scorecard(self) -> None:
        """Store and show the verdicts. Every claim must have one."""
        if settings.dry_run():
            return
        if open_claims := [name for name in self._experiment.claims if name not in self._verdicts]:
            raise SpecError(f"These claims have no verdict yet: {', '.join(open_claims)}.")
        study = {"study": self.folder.name, "scale": self.scale}
        rows = [study | verdict.plain() for verdict in self.verdicts]
        write_claims(self.folder, rows)
        note_in_journal({"claims": rows})
        for verdict in self.verdicts:
            self.number(
                f"{verdict.name} published",
                format_metric(verdict.claim.unit, verdict.claim.published),
            )
            self.number(f"{verdict.name} verdict", verdict.verdict)
            if verdict.estimate is not None:
                self.number(verdict.name, verdict.estimate)
        table = scorecard_table(rows)
        if rows:
            self._save("tables/claims.tex", markup.latex_table(starred(rows), text_columns=1))
            self._save("tables/claims.md", markup.markdown_table(table))
        show_left_aligned(table)
