"""`rockslab clean`."""

from rockslab.common import settings
from rockslab.common.files import folder_bytes, is_ours
from rockslab.common.units import format_bytes
from rockslab.lab.progress import Progress
from rockslab.measure.datasets import DatasetCache
from rockslab.measure.lock import machine_lock
from rockslab.measure.memory_cap import remove_abandoned_cgroups
from rockslab.measure.scratch import remove_abandoned_work


def free_caches() -> None:
    scratch = settings.scratch_folder()
    if not is_ours(scratch):
        print(f"Nothing to free: rockslab has made no folder at {scratch}.")
        return
    with machine_lock(Progress("clean").wait):
        before = folder_bytes(scratch)
        remove_abandoned_work(scratch)
        remove_abandoned_cgroups()
        DatasetCache(scratch).shrink(limit_bytes=-1)
        print(f"Freed {format_bytes(before - folder_bytes(scratch))} in {scratch}.")
