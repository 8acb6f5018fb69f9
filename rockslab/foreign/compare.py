"""Compares two sets of results, wherever each comes from."""

from pathlib import Path

from rockslab.analyse.regression import Comparison, compare_sets
from rockslab.analyse.runs import Runs
from rockslab.common.errors import SpecError, StoreError
from rockslab.foreign.reader import import_file
from rockslab.store.sweeps import read_run, stored_runs, study_of, sweep_name


def compare(
    a: Runs | str | Path, b: Runs | str | Path, tolerance: float = 0.05, metric: str | None = None
) -> Comparison:
    """B over A. Each is a sweep's runs, a folder of results, or a file that can be imported.

    A regression is an interval that lies wholly beyond the tolerance. Throughput decides or, for a
    paced group, median latency, unless `metric` names another.
    """
    if not 0 <= tolerance < 100:
        raise SpecError(f"tolerance={tolerance}: expected a share, such as 0.05.")
    return compare_sets(_sweeps(a), _sweeps(b), tolerance, metric)


def _sweeps(source: Runs | str | Path) -> dict[str, Runs]:
    if isinstance(source, Runs):
        return {"": source}
    path = Path(source).expanduser().absolute()
    if not path.is_dir():
        if not isinstance(imported := import_file(path), Runs):
            raise SpecError(f"{path} holds no results.")
        return {"": imported}
    latest = {}
    for run in stored_runs(path):
        study = study_of(run).relative_to(path).parts if path in study_of(run).parents else ()
        latest["/".join([*study, str(sweep_name(run))])] = run
    if not latest:
        raise StoreError(f"There is no stored trial in {path}.")
    return {name: Runs.of(read_run(run)) for name, run in latest.items()}
