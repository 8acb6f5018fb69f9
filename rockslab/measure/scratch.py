"""The folders that trials work in. They never outlast their trial by more than a run."""

import fcntl
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rockslab.common.files import claim_folder, is_ours
from rockslab.measure.janitor import afterwards

SHARED_MEMORY = Path("/dev/shm")


@contextmanager
def work_folder(scratch: Path) -> Iterator[Path]:
    """An empty folder, which is removed afterwards however the block ends."""
    parent = claim_folder(scratch) / "work"
    parent.mkdir(exist_ok=True)
    with temporary_folder(parent) as folder:
        yield folder


@contextmanager
def shared_memory_folder() -> Iterator[Path]:
    """The same in RAM."""
    with temporary_folder(SHARED_MEMORY) as folder:
        yield claim_folder(folder)


@contextmanager
def temporary_folder(parent: Path) -> Iterator[Path]:
    folder = parent / f"rockslab-{secrets.token_hex(8)}"
    with afterwards("rm", "-rf", "--", folder):  # first, so that no kill can come between the two
        folder.mkdir(mode=0o700)
        with _in_use(folder):
            yield folder


def remove_abandoned_work(scratch: Path) -> None:
    """What a power cut, or the death of a run together with its janitor, left behind."""
    on_disk = scratch.glob("work/*") if is_ours(scratch) else []
    for folder in [*on_disk, *SHARED_MEMORY.glob("rockslab-*")]:
        with suppress(OSError), _in_use(folder):
            if folder.parent != SHARED_MEMORY or is_ours(folder):
                shutil.rmtree(folder)


@contextmanager
def _in_use(folder: Path) -> Iterator[None]:
    """Raises if another process, perhaps in another container, is using the folder."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
