"""Where results and scratch data go, and how a run behaves.

These come from environment variables, which is how `rockslab run` hands its flags to any notebook.
"""

import os
from pathlib import Path
from typing import cast

from rockslab.common.units import GIB, parse_size

SCALES = ("smoke", "quick", "full", "paper")
FIGURE_SIZES = ("one-column", "two-column", "slide", "blog")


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


def _path(variable: str) -> Path | None:
    return Path(path) if (path := os.environ.get(variable)) else None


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
    return _path("ROCKSLAB_RELAY")


def journal() -> Path | None:
    """The file in which a notebook lists what it used, for the `rockslab run` that started it."""
    return _path("ROCKSLAB_JOURNAL")


def replay() -> Path | None:
    """The published study that is being drawn again, from its data and with no measuring."""
    return _path("ROCKSLAB_REPLAY")


def figure_size() -> str | None:
    """One of FIGURE_SIZES. By default each figure is one column wide or two, as it needs."""
    return os.environ.get("ROCKSLAB_FIGURE_SIZE") or None


def scheduler() -> str | None:
    """The address of the Dask scheduler whose workers measure."""
    return os.environ.get("ROCKSLAB_SCHEDULER") or None
