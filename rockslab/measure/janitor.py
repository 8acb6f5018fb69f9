"""Cleaning up that happens even if this process is killed."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# The second try outlasts a runner that was still dying during the first.
SCRIPT = 'read line; "$@" || { sleep 1; "$@"; }'


@contextmanager
def afterwards(*command: str | Path) -> Iterator[None]:
    """Run the command when the block ends or when this process dies, whichever comes first.

    A shell in a session of its own waits on a pipe from us, which the kernel closes if we die.
    """
    janitor = subprocess.Popen(
        ["sh", "-c", SCRIPT, "rockslab-janitor", *command],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        yield
    finally:
        janitor.communicate(b"\n")
