"""Room for timings of one's own, which are not trials."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rockslab.common import settings
from rockslab.measure.lock import machine_lock
from rockslab.measure.scratch import work_folder
from rockslab.store.executed import note_in_journal


@contextmanager
def exclusive_folder() -> Iterator[Path]:
    """An empty scratch folder, removed afterwards. No trial runs on this machine meanwhile."""
    note_in_journal({"unstored": True})
    with machine_lock(), work_folder(settings.scratch_folder()) as folder:
        yield folder
