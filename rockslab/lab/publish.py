"""Publishes a study: packs the trials that it used, and replays its notebook on those alone."""

import json
import shutil
import tempfile
from pathlib import Path

from rockslab.analyse.trial import Trial
from rockslab.common.errors import SpecError, StoreError, unknown
from rockslab.common.files import MARKER, claim_folder, is_ours, read_stored
from rockslab.common.settings import FIGURE_SIZES
from rockslab.lab.execute import replay
from rockslab.lab.experiment import FILE
from rockslab.lab.notebooks import read_notebook, without_outputs
from rockslab.store import packed
from rockslab.store.executed import Executed
from rockslab.store.sweeps import read_run

LISTING = ".published"


def publish(study: Executed, destination: Path, size: str | None = None) -> Path:
    """Replaces the study's folder in `destination`, once the new one is whole."""
    if size not in (None, *FIGURE_SIZES):
        raise unknown("size", size, FIGURE_SIZES)
    if why := study.why_unpublishable:
        raise SpecError(f"Cannot publish {study.name}: {why}.")
    target = destination / study.name
    if any((target / shelf).exists() for shelf in ("trials", "profiles")):
        raise SpecError(f"{target} holds results, which publishing would replace. Use --to.")
    claim_folder(target)
    try:
        with tempfile.TemporaryDirectory(prefix=".publishing-", dir=destination) as work:
            made = claim_folder(Path(work, "new", study.name))
            _pack(study, made)
            drawn = replay(made, Path(work, "drawn"), size)
            for pattern in ("figures/*", "tables", "*.tex", "*.json"):
                for file in list(drawn.glob(pattern)):
                    file.rename(made / file.name)
            _keep_additions(target, made)
            target.rename(Path(work, "old"))
            made.rename(target)
    finally:
        if is_ours(target) and len(list(target.iterdir())) == 1:
            shutil.rmtree(target)
    return target


def _keep_additions(old: Path, new: Path) -> None:
    """Lists what is published now, and takes over whatever was added to the last edition."""

    def files(folder: Path) -> list[str]:
        return sorted(str(f.relative_to(folder)) for f in folder.rglob("*") if not f.is_dir())

    listed = (old / LISTING).exists()
    ours = read_stored(old / LISTING, "Publish to another folder.") if listed else []
    (new / LISTING).write_text(json.dumps(files(new), indent=1) + "\n")
    for name in set(files(old)) - {*ours, LISTING, MARKER}:
        if (new / name).exists():
            raise SpecError(f"{old / name} is yours, and publishing would replace it. Rename it.")
        (new / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(old / name, new / name, follow_symlinks=False)


def _pack(study: Executed, made: Path) -> None:
    """The data, and the notebook and the file that turn it into figures."""
    notebook = without_outputs(read_notebook(study.folder / f"{study.name}.ipynb"))
    lines = [line for line in notebook.metadata.rockslab if "run" in line]
    for number, line in enumerate(lines, 1):
        if line["run"] is None or not (source := study.folder / line["run"]).is_dir():
            raise StoreError(f"The trials of {line['name']!r} are not in {study.folder}.")
        shelf = "profiles" if "profiles" in Path(line["run"]).parts else "trials"
        line["run"] = f"data/{shelf}/{number:02}/run-1"
        if (source / packed.SUMMARIES).exists() or any(source.glob("fio-*.json")):
            shutil.copytree(source, made / line["run"])
            continue
        trials = [Trial(r) for r in read_run(source) if r.summary["block"] < line["blocks"]]
        if len(trials) != line["blocks"] * (trials[0].summary["sweep"]["arms"] if trials else 1):
            raise StoreError(f"Some trials of {line['name']!r} are gone. Run {study.name} again.")
        timelines = [trial.compact_timeline() for trial in trials]
        packed.write_packed(made / line["run"], [trial.summary for trial in trials], timelines)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number:02}"
        cell.source = cell.source.rstrip("\n")  # papermill's own cell would fail a formatter
    text = json.dumps(notebook, indent=1, ensure_ascii=False, sort_keys=True)
    (made / f"{study.name}.ipynb").write_text(text + "\n", encoding="utf-8")
    for line in study.journal:
        if line.get("experiment"):
            (made / FILE).write_text(line["experiment"], encoding="utf-8")
