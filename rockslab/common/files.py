"""Writing files safely, and only in folders that rockslab made."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from rockslab.common.errors import ResourceError, SpecError, StoreError

Json: TypeAlias = dict[str, Any]

MARKER = ".rockslab"


def digest(content: object) -> str:
    """A short, stable name for JSON-like content."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def plain_name(what: str, name: str) -> str:
    if not name or "/" in name or name.startswith(".") or not name.isprintable():
        raise SpecError(f"{name!r} cannot name a {what}: it must work as a file's name.")
    return name


def is_ours(folder: Path) -> bool:
    return (folder / MARKER).is_file()


def claim_folder(folder: Path) -> Path:
    """Make and mark the folder. One that already holds someone else's files is refused."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()) and not is_ours(folder):
            raise ResourceError(
                f"{folder} holds files that rockslab did not make, so it will not write there. "
                "Choose another folder, or move those files."
            )
        (folder / MARKER).touch()
    except OSError as error:
        raise ResourceError(f"Cannot write to {folder}: {error.strerror}.") from None
    return folder


def write_atomically(path: Path, content: bytes) -> None:
    """After a crash or on a full disk, `path` is either whole or as it was."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise ResourceError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def read_stored(path: Path, remedy: str) -> Any:
    """A JSON file that rockslab wrote."""
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise StoreError(f"{path} is damaged ({error}). {remedy}") from None


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise SpecError(f"Cannot read {path}: {error.strerror}.") from None


def nearest_existing(path: Path) -> Path:
    return next(folder for folder in [path, *path.absolute().parents] if folder.exists())


def folder_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
