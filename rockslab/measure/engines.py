"""Finds an engine's library, and asks it about a set of options."""

import functools
import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

from rockslab.common import settings
from rockslab.common.errors import OptionError, SpecError, TrialError, unknown
from rockslab.common.files import Json, digest
from rockslab.describe.engines import Engine
from rockslab.describe.removed import REPLACEMENTS, removal
from rockslab.measure.runner import native_file, run_runner

LINKED_LIBRARY = "rocksdb.link"


@dataclass(frozen=True)
class EngineFacts:
    """An engine's reply to rl_describe. It may leave out whatever has a default."""

    version: str
    durability: str
    """What an acknowledged write has reached: "none", "buffered", "logged" or "synced"."""
    features: Json = field(default_factory=dict)
    stores: bool = True
    compresses: bool = False
    compacts: bool = True
    can_ingest: bool = False
    can_layer: bool = False
    can_snapshot: bool = False
    can_compact: bool = False
    can_merge: bool = False
    can_sync: bool = False
    can_reverse: bool = True
    can_notify: bool = False
    can_place_wal: bool = False
    profiles_itself: bool = False
    read_only: bool = False
    option_names: list[str] = field(default_factory=list)
    immutable_suffixes: list[str] = field(default_factory=list)
    """Files that the engine never changes, so that clones may share them."""
    cache_bytes: int = 0
    write_buffer_bytes: int = 0
    batch_bytes: int = 2**20
    """A size that a batch may safely have."""
    ingested_layout: Json = field(default_factory=dict)
    """The options that shape the files of an ingested dataset."""
    written_layout: Json = field(default_factory=dict)
    """The same for a dataset built by real writes."""


def engine_library(engine: Engine) -> Path:
    name = f"librockslab_{engine.kind}.so"
    if engine.build is None:
        return native_file(name)
    builds = {path.parent.name: path for path in settings.engines_folder().glob(f"*/{name}")}
    if engine.build not in builds:
        error = unknown(f"{engine.kind} build", engine.build, builds)
        raise SpecError(f"{error} `rockslab engines add` makes one.")
    return builds[engine.build]


def engine_config(engine: Engine, path: Path | None = None, wal_path: Path | None = None) -> Json:
    """The part of a request that names the engine and its files."""
    places = {"path": path and str(path), "wal_path": wal_path and str(wal_path)}
    return {
        "library": str(engine_library(engine)),
        "engine": {"options": engine.options(), **places},
    }


def native_build(engine: Engine) -> str:
    """Changes whenever the runner or this engine's library does."""
    files = [native_file("rockslab-runner"), engine_library(engine)]
    # An added build points at its RocksDB, which its owner may well rebuild.
    if (linked := files[1].with_name(LINKED_LIBRARY)).is_symlink():
        if not linked.exists():
            raise SpecError(f"The build {engine.build!r} needs {linked.readlink()}, which is gone.")
        files.append(linked)
    return digest([_file_digest(file, file.stat().st_mtime_ns) for file in files])


@functools.cache
def _file_digest(file: Path, modified_ns: int) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def engine_facts(engine: Engine) -> EngineFacts:
    """Raises SpecError if the engine refuses its options."""
    request = json.dumps({"task": "describe", **engine_config(engine)}, sort_keys=True)
    return _describe(type(engine).__name__, request, native_build(engine))


def option_names(engine: Engine) -> list[str]:
    """Of every option that this engine's build takes."""
    return engine_facts(type(engine)(build=engine.build)).option_names


@functools.cache
def _describe(name: str, request: str, build: str) -> EngineFacts:
    try:
        reply = run_runner(json.loads(request)).result
    except TrialError as error:
        raise SpecError(str(error)) from None
    if "refused_option" in reply:
        raise OptionError(reply["message"], reply["refused_option"])
    if reply.get("unknown_option") in REPLACEMENTS:
        raise SpecError(f"{removal(reply['unknown_option'])}.")
    if "unknown_option" in reply:
        raise unknown(f"{name} option", reply["unknown_option"], reply["option_names"])
    return EngineFacts(**reply)
