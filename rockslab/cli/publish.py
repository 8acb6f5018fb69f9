"""`rockslab publish`."""

import os
import sys
from pathlib import Path

from rockslab.common import settings
from rockslab.common.errors import StoreError, unknown
from rockslab.common.units import counted
from rockslab.lab.publish import publish
from rockslab.store.executed import executed_studies


def publish_studies(names: list[str], destination: Path | None, size: str | None) -> None:
    results = settings.results_folder()
    studies = {study.name: study for study in executed_studies(results)}
    for name in set(names) - studies.keys():
        raise unknown("executed study", name, studies)
    if not names:
        for name, study in studies.items():
            if why := study.why_unpublishable:
                print(f"Leaving out {name}: {why}.", file=sys.stderr)
            else:
                names.append(name)
    if not names:
        raise StoreError(f"There is nothing to publish in {results}. Use `rockslab run` first.")
    for name in names:
        folder = publish(studies[name], destination or settings.workspace() / "figures", size)
        figures, tables = (len(list(folder.glob(files))) for files in ("*.pdf", "tables/*.tex"))
        made = f"{counted(figures, 'figure')}, {counted(tables, 'table')}"
        print(f"{os.path.relpath(folder)}/: {made}, and their data")
