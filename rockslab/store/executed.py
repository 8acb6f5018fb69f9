"""An executed notebook, STUDY/STUDY.ipynb, and the stored trials that it used.

While a notebook runs, each measurement adds a line to a journal. `rockslab run` then puts those
lines into the notebook's metadata, from where a replay finds the same trials again.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from rockslab.common import settings
from rockslab.common.errors import StoreError
from rockslab.common.files import Json, read_stored
from rockslab.store import scorecard


@dataclass(frozen=True)
class Executed:
    folder: Path
    notebook: Json

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def journal(self) -> list[Json]:
        return list(self.notebook["metadata"].get("rockslab", []))

    @property
    def used(self) -> list[Json]:
        """For each measurement: its `name`, `run` folder, `blocks`, `machines` and `findings`."""
        return [line for line in self.journal if "run" in line]

    @property
    def scale(self) -> str | None:
        return next((line["scale"] for line in self.journal if "scale" in line), None)

    @property
    def why_unpublishable(self) -> str | None:
        if self.scale == "smoke":
            return "it ran at the smoke scale, which is too short to publish"
        if any("unstored" in line for line in self.journal):
            return "it times things that are not stored as trials, and so cannot be redrawn"
        return None if self.used else "it names no stored trials; run it by `rockslab run`"

    @property
    def machines(self) -> list[Json]:
        found = {json.dumps(m, sort_keys=True): m for line in self.used for m in line["machines"]}
        return [found[key] for key in sorted(found)]

    @property
    def claims(self) -> list[Json]:
        """As they were when this notebook ran, whatever has been stored since."""
        said = [line["claims"] for line in self.journal if "claims" in line]
        return said[-1] if said else [] if self.journal else scorecard.read_claims(self.folder)


def read_executed(folder: Path) -> Executed:
    return Executed(folder, read_stored(folder / f"{folder.name}.ipynb", "Run its study again."))


def executed_studies(results: Path) -> list[Executed]:
    files = sorted(results.glob("*/*.ipynb"))
    return [read_executed(file.parent) for file in files if file.stem == file.parent.name]


def note_in_journal(line: Json) -> None:
    if journal := settings.journal():
        with journal.open("a") as file:
            file.write(json.dumps(line) + "\n")


def note_use(name: str, run: Path, blocks: int, machines: list[Json], findings: Json) -> None:
    study = settings.study_folder("")
    place = str(run.relative_to(study)) if run.is_relative_to(study) else None
    distinct = list({machine["id"]: machine for machine in machines}.values())
    line = {"name": name, "run": place, "blocks": blocks, "machines": distinct}
    note_in_journal(line | {"findings": findings})


_replayed: list[Json] = []


def next_replayed(name: str) -> tuple[Path, int] | None:
    """In a replay, the run folder and the blocks that this measurement had. Otherwise None."""
    if (folder := settings.replay()) is None:
        return None
    used = [line for line in read_executed(folder).used if line["name"] == name]
    earlier = sum(line["name"] == name for line in _replayed)
    if earlier >= len(used):
        raise StoreError(
            f"The published data has no sweep {name!r}, and a replay measures nothing."
        )
    _replayed.append(used[earlier])
    return folder / used[earlier]["run"], used[earlier]["blocks"]
