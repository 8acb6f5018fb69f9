"""Options as attributes. They reach RocksDB by the same code as those of `rockslab.RocksDB`."""

import functools
import json
import os
from dataclasses import dataclass
from typing import Any, ClassVar

from rockslab.common.errors import SpecError, unknown
from rockslab.common.files import Json
from rockslab.describe.engines import RocksDB
from rockslab.describe.removed import REPLACEMENTS, removal
from rockslab.rocksdb import _native, errors, names
from rockslab.rocksdb.factories import (
    NO_FILTER_CALLS,
    BloomFilterPolicy,
    BytewiseComparator,
    Factory,
)

CALLBACKS = {
    "comparator": ["name", "compare"],
    "merge_operator": ["name", "full_merge", "partial_merge"],
    "prefix_extractor": ["name", "transform", "in_domain"],
}
FOLDERS = ("wal_dir", "db_log_dir")
OBJECTS = ("block_cache", "row_cache", "table_factory", "memtable_factory", "filter_policy")
TABLE_SETTINGS = {"block_cache", "block_cache_type", "block_cache_shard_bits", "bloom_bits"}


@dataclass(frozen=True)
class Recipe:
    """Options as the extension takes them."""

    named: str
    """JSON, for the engine's option parser."""
    objects: Json
    """Callbacks, caches and folders."""


class UnknownOptionError(SpecError, AttributeError):
    pass


class ColumnFamilyOptions:
    """Any option of a column family or of its tables, as a keyword or an attribute."""

    _sections: ClassVar[tuple[str, ...]] = ("column_family", "table")
    _asked: Json

    def __init__(self, **options: Any) -> None:
        self.__dict__["_asked"] = {}
        for name, value in options.items():
            setattr(self, name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        name = self._known(name)
        # What depends on other options is checked when the database opens.
        beside = {"transactions": "write_committed"} if name == "skip_concurrency_control" else {}
        _in_effect(recipe_of(beside | {name: value}).named)
        self._asked[name] = value

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        name = self._known(name)
        default = _default(name)
        value = self._asked.get(name, default)
        return default | value if isinstance(default, dict) and isinstance(value, dict) else value

    def _known(self, name: str) -> str:
        name = names.SPELLINGS.get(name, name)
        if name in REPLACEMENTS:
            raise UnknownOptionError(f"{removal(name)}.")
        if name not in _names(Options._sections):
            raise UnknownOptionError(str(unknown("RocksDB option", name, dir(self))))
        if name not in _names(self._sections):
            raise UnknownOptionError(f"{name} belongs to the whole database; set it on Options.")
        return name

    def __dir__(self) -> list[str]:
        return sorted(_names(self._sections))

    def __repr__(self) -> str:
        asked = ", ".join(f"{name}={value!r}" for name, value in self._asked.items())
        return f"{type(self).__name__}({asked})"


class Options(ColumnFamilyOptions):
    """Any option of RocksDB's: `Options(create_if_missing=True, write_buffer_size="8MiB")`.

    `sync`, `disable_wal`, `verify_checksums` and `fill_cache` set the defaults of each call.
    """

    _sections = ("column_family", "table", "db", "rockslab")


def recipe(options: ColumnFamilyOptions) -> Recipe:
    if not isinstance(options, ColumnFamilyOptions):
        raise TypeError(f"Expected rocksdb.Options, not {type(options).__name__}.")
    return recipe_of(options._asked)


def recipe_of(asked: Json) -> Recipe:
    flat = {name: value for name, value in asked.items() if value is not None}
    for name, value in list(flat.items()):
        if isinstance(value, Factory):
            del flat[name]
            flat |= value.options(flat)

    named: Json = {}
    objects: Json = {}
    for name, value in flat.items():
        if name in REPLACEMENTS:
            raise SpecError(f"{removal(name)}.")
        if name == "perf_context":
            raise SpecError("A perf context is a thread's: use `with rocksdb.perf_context()`.")
        if name in FOLDERS:
            objects[name] = value and real_path(value)
        elif name in ("block_cache", "row_cache") and isinstance(value, _native.LRUCache):
            objects[name] = value
        elif name == "filter_policy" and not isinstance(value, str):
            if not isinstance(value, BloomFilterPolicy):
                raise errors.NotSupported(NO_FILTER_CALLS)
            named["bloom_bits"] = value.bits_per_key
        elif name in CALLBACKS and not isinstance(value, str | dict):
            objects[name] = type(value) is not BytewiseComparator and _callback(name, value)
        else:
            named[name] = names.to_rocksdb(name, value)
    wanted = {name: value for name, value in objects.items() if value not in ("", b"", False)}
    return Recipe(json.dumps(RocksDB(**named).options()), wanted)


def real_path(path: str | bytes | os.PathLike[str]) -> bytes:
    """RocksDB knows its locks by name, and would open one folder twice under two."""
    if not os.fspath(path):
        raise ValueError("The path is empty.")
    return os.path.realpath(os.fsencode(os.path.expanduser(path)))  # noqa: PTH111


def is_of_database(name: str) -> bool:
    return name in _defaults()["db"]


def _callback(name: str, value: object) -> object:
    for method in CALLBACKS[name]:
        if not callable(getattr(value, method, None)):
            raise TypeError(f"A {name} needs {method}(): derive it from rocksdb.interfaces.")
    return value


def _in_effect(named: str) -> Json:
    try:
        return dict(json.loads(_native.options_in_effect(named)))
    except KeyError as error:
        raise unknown("RocksDB option", error.args[0], _native.option_names()) from None


@functools.cache
def _defaults() -> Json:
    return _in_effect("{}")


@functools.cache
def _names(sections: tuple[str, ...]) -> set[str]:
    known = TABLE_SETTINGS.union(*(_defaults()[section] for section in sections))
    return known | {*FOLDERS, "row_cache"} if "db" in sections else known


def _default(name: str) -> Any:
    if name == "comparator":
        return BytewiseComparator()
    if name in FOLDERS:
        return ""
    texts = [section[name] for section in _defaults().values() if name in section]
    return names.from_rocksdb(name, texts[0]) if texts and name not in OBJECTS else None
