"""Where results and scratch data go, and how a run behaves.

These come from environment variables, which is how `rockslab run` hands its flags to any notebook.
"""

import os
from pathlib import Path
from typing import cast

from rockslab.common.units import GIB, parse_size

SCALES = ("smoke", "quick", "full", "paper")


def workspace() -> Path:
    """The nearest folder with notebooks/ and experiments/, or else the current one.

    JupyterLab starts a kernel in notebooks/, and it should find what batch runs stored.
    """
    here = Path.cwd()
    for folder in [here, *here.parents]:
        if (folder / "notebooks").is_dir() and (folder / "experiments").is_dir():
            return folder
    return here


def own_root() -> Path:
    """Where rockslab's notebooks/ and experiments/ are: in the package, or in its checkout."""
    package = Path(__file__).resolve().parents[1]
    return package if (package / "notebooks").is_dir() else package.parent


def study_roots() -> list[Path]:
    """The folders whose notebooks/ and experiments/ hold studies: the user's, then rockslab's."""
    return list(dict.fromkeys([workspace(), own_root()]))


def _folder(variable: str, otherwise: Path) -> Path:
    return Path(os.environ.get(variable) or otherwise).expanduser().absolute()


def results_folder() -> Path:
    return _folder("ROCKSLAB_RESULTS", workspace() / "results")


def study_folder(name: str) -> Path:
    """Under `rockslab run`, everything goes to the folder of the notebook being run."""
    return results_folder() / os.environ.get("ROCKSLAB_STUDY", name)


def chosen_folder(folder: str | Path | None) -> Path:
    """Where a measurement is stored, if it is made outside a study."""
    return Path(folder).expanduser().absolute() if folder else study_folder("sweeps")


def scratch_folder() -> Path:
    """Our own folder, inside the one that the user named."""
    cache = _folder("XDG_CACHE_HOME", Path("~/.cache"))
    return _folder("ROCKSLAB_SCRATCH", cache) / "rockslab-scratch"


def _data_folder() -> Path:
    return _folder("XDG_DATA_HOME", Path("~/.local/share")) / "rockslab"


def engines_folder() -> Path:
    return _folder("ROCKSLAB_ENGINES", _data_folder() / "engines")


def environments_folder() -> Path:
    return _data_folder() / "environments"


def cache_limit_bytes() -> int:
    return cast(int, parse_size(os.environ.get("ROCKSLAB_CACHE_LIMIT", 20 * GIB)))


def fresh() -> bool:
    return os.environ.get("ROCKSLAB_FRESH") == "1"


def dry_run() -> bool:
    return os.environ.get("ROCKSLAB_DRY_RUN") == "1"


def relay() -> Path | None:
    """The pipe through which a notebook reports to the `rockslab run` that started it."""
    path = os.environ.get("ROCKSLAB_RELAY")
    return Path(path) if path else None
