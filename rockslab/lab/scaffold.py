"""Makes workspaces, and new studies from the template."""

import json
import re
from pathlib import Path

import nbformat

from rockslab.common import settings
from rockslab.common.errors import ResourceError, SpecError
from rockslab.common.files import plain_name
from rockslab.lab.notebooks import TEMPLATE, read_notebook, without_outputs


def new_study(name: str, workspace: Path) -> list[Path]:
    """Returns its notebook and its file. Nothing is overwritten."""
    if plain_name("study", name) in ("all", TEMPLATE) or name.endswith(".ipynb"):
        raise SpecError(f"{name!r} cannot name a study; choose another name.")
    notebook = without_outputs(read_notebook(settings.own_root() / f"notebooks/{TEMPLATE}.ipynb"))
    title = re.sub(r"([^\w\s-])", r"\\\1", name)
    for cell in notebook.cells:
        cell.source = cell.source.replace("# Template", f"# {title}", 1)
        cell.source = cell.source.replace(f'"{TEMPLATE}"', json.dumps(name, ensure_ascii=False))
    claims = settings.own_root() / "experiments" / TEMPLATE / "study.toml"
    files = {
        workspace / "notebooks" / f"{name}.ipynb": nbformat.writes(notebook) + "\n",  # type: ignore[no-untyped-call]
        workspace / "experiments" / name / "study.toml": claims.read_text(encoding="utf-8"),
    }
    _create({path: text.encode() for path, text in files.items()})
    return list(files)


def new_workspace(folder: Path) -> None:
    """With copies of rockslab's notebooks and their files. Nothing is overwritten."""
    own = settings.own_root()
    files = [*own.glob("notebooks/*.ipynb"), *own.glob("experiments/*/*.*")]
    _create({folder / file.relative_to(own): file.read_bytes() for file in files})


def _create(files: dict[Path, bytes]) -> None:
    try:
        for path in filter(Path.exists, files):
            raise ResourceError(f"{path} exists already, and rockslab overwrites no one's work.")
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    except OSError as error:
        raise ResourceError(f"Cannot write {error.filename}: {error.strerror}.") from None
