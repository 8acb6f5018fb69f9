"""One measurement at a time on a machine, across notebooks and users."""

import errno
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# An abstract socket name: it needs no file or permission, and dies with its holder.
NAME = "\0rockslab-measuring"


@contextmanager
def machine_lock(on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    with socket.socket(socket.AF_UNIX) as lock:
        while not _bind(lock):
            on_wait()
            time.sleep(0.5)
        yield


def is_measuring() -> bool:
    with socket.socket(socket.AF_UNIX) as lock:
        return not _bind(lock)


def _bind(lock: socket.socket) -> bool:
    try:
        lock.bind(NAME)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        return False
    return True
