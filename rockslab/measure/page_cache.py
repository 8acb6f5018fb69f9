"""Puts a database's own files into the page cache, or takes them out. Nothing else is touched."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rockslab.common.files import folder_bytes
from rockslab.common.units import MIB
from rockslab.measure.machine import available_memory_bytes, cores


def evict(folder: Path) -> None:
    for path in folder.iterdir():
        with path.open("rb") as file:
            os.fdatasync(file.fileno())  # dirty pages would stay
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def preload(folder: Path) -> bool:
    """Returns False, and reads nothing, if the files would not fit."""
    if folder_bytes(folder) > available_memory_bytes():
        return False
    with ThreadPoolExecutor(2 * cores()) as pool:
        list(pool.map(_read, folder.iterdir()))
    return True


def _read(path: Path) -> None:
    with path.open("rb") as file, Path(os.devnull).open("wb") as nowhere:
        if path.stat().st_nlink == 1 and path.stat().st_size > MIB:
            os.fdatasync(file.fileno())  # or the copy would be written back in mid-trial
        while os.sendfile(nowhere.fileno(), file.fileno(), None, 2**30):
            pass
