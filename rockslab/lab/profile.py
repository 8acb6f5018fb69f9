"""Profiles a setup, in runs of their own."""

from pathlib import Path
from typing import Literal

from rockslab.analyse.profile import Profile
from rockslab.common import settings
from rockslab.describe.dataset import Dataset
from rockslab.describe.design import design
from rockslab.describe.engines import Engine
from rockslab.describe.host import Host
from rockslab.describe.setup import Setup
from rockslab.describe.workload import Workload
from rockslab.lab.sweep import measure


def profile(
    engine: Engine,
    dataset: Dataset,
    workload: Workload,
    host: Host | None = None,
    *,
    kind: Literal["cpu", "waiting", "allocation"] = "cpu",
    repeats: int = 1,
    seed: int = 1,
    name: str = "profile",
    folder: str | Path | None = None,
    fresh: bool = False,
) -> Profile:
    """Sample the stacks of the timed part: on a CPU, asleep or in I/O, or allocating memory.

    The runs are stored and reused like a sweep's trials, but apart from them.
    """
    setup = Setup(
        engine=engine, dataset=dataset, workload=workload, host=host or Host(), profile=kind
    )
    runs = measure(name, design(setup, {}, repeats, seed), settings.chosen_folder(folder), fresh)
    return Profile.of(runs.trials)
