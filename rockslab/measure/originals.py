"""A database of the user's own, which is only ever read: its files, and clones of them."""

import os
import re
import shutil
from pathlib import Path

from rockslab.common.errors import SpecError
from rockslab.common.files import digest, read_text

KEYS, ABOUT = "keys.bin", "about.json"
PARTS = re.compile(r"CURRENT|IDENTITY|MANIFEST-\d+|\d+\.(sst|blob|log)")
IMMUTABLE = (".sst", ".blob")


def database_files(folder: Path) -> list[Path]:
    """With its WAL, wherever that is. Raises unless this is a database that no one is writing."""
    if not (folder / "CURRENT").is_file():
        raise SpecError(f"There is no RocksDB database at {folder}: it has no file CURRENT.")
    if is_locked(folder / "LOCK"):
        raise SpecError(f"{folder} is open for writing. Close it, or name a checkpoint of it.")
    files = {file.name: file for file in folder.iterdir() if PARTS.fullmatch(file.name)}
    for options in sorted(folder.glob("OPTIONS-*"))[-1:]:
        wal = re.search(r"^\s*wal_dir=(.+)", read_text(options), re.MULTILINE)
        # A copy of a database still names the folder of the original's WAL, but holds its own.
        if wal and not any(name.endswith(".log") for name in files):
            if not (place := Path(wal[1].replace("\\", "").strip())).is_dir():
                raise SpecError(f"The database's WAL is in {place}, which is not here.")
            files |= {file.name: file for file in place.glob("*.log") if PARTS.fullmatch(file.name)}
    return sorted(files.values())


def is_locked(file: Path) -> bool:
    """From the kernel's list: to open and close the file would drop this process's own lock."""
    if not file.exists():
        return False
    about = file.stat()
    device = f"{os.major(about.st_dev):02x}:{os.minor(about.st_dev):02x}"
    return f" {device}:{about.st_ino} " in Path("/proc/locks").read_text()


def fingerprint(files: list[Path]) -> str:
    return digest([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files])


def clone(folder: Path, expected: str, target: Path) -> None:
    """RocksDB never writes to a table file, so those are shared where the filesystem allows."""
    files = database_files(folder)
    for file in files:
        try:
            if file.name.endswith(IMMUTABLE):
                os.link(file.resolve(), target / file.name)
                continue
        except OSError:
            pass  # another filesystem, or another owner
        shutil.copyfile(file, target / file.name)
    if fingerprint(database_files(folder)) != expected:
        raise SpecError(f"The database at {folder} has changed. Call rockslab.existing() again.")
