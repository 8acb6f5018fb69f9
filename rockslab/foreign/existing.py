"""A dataset from a RocksDB database of the user's own."""

from pathlib import Path

from rockslab.common import settings
from rockslab.common.errors import SpecError, TrialError
from rockslab.common.files import read_stored
from rockslab.describe.dataset import ExistingDataset
from rockslab.foreign.options_file import read_options_file
from rockslab.measure import originals
from rockslab.measure.datasets import DatasetCache
from rockslab.measure.lock import machine_lock


def existing(
    path: str | Path, column_family: str = "default", sample: int = 1_000_000
) -> ExistingDataset:
    """Trials run on clones of this database, with up to `sample` keys drawn evenly from it.

    The original is only read, and must not be open for writing. This reads a clone through once.
    """
    path = Path(path).expanduser().resolve()
    files = originals.database_files(path)
    loaded = read_options_file(path, column_family=column_family)
    if order := next((c for c in loaded.changed if c.option == "comparator"), None):
        raise SpecError(f"The database sorts by {order.value}, which rockslab's RocksDB lacks.")
    dataset = ExistingDataset(
        keys=1,
        path=path,
        fingerprint=originals.fingerprint(files),
        stored_bytes=sum(file.stat().st_size for file in files),
        column_family=column_family,
        sample=sample,
        reader=loaded.engine,
    )
    cache = DatasetCache(settings.scratch_folder())
    with machine_lock():
        try:
            cache.build(loaded.engine, dataset)
        except TrialError as error:
            raise SpecError(f"Cannot read the database at {path}: {error}") from None
        found = read_stored(cache.file_of(dataset, originals.ABOUT), "Run `rockslab clean`.")
    if not found["keys"]:
        raise SpecError(f"The column family {column_family!r} is empty. Name another one.")
    return dataset.replace(found)
