"""The class DB. Its calls on single keys are the extension's own, with no Python in between."""

import atexit
import gc
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import pyarrow as pa

from rockslab.rocksdb import _native, errors
from rockslab.rocksdb._native import BaseIterator, ColumnFamilyHandle
from rockslab.rocksdb.arrays import Entries, column, to_arrow
from rockslab.rocksdb.options import (
    ColumnFamilyOptions,
    Options,
    is_of_database,
    real_path,
    recipe,
)

if TYPE_CHECKING:
    import pandas as pd

AnyPath: TypeAlias = str | bytes | os.PathLike[str]
Family: TypeAlias = ColumnFamilyHandle | None


def close_all(path: AnyPath | None = None) -> None:
    """Close every database that this process has open, or those at one path."""
    _native.close_all(None if path is None else real_path(path))


atexit.register(close_all)


def already_open(path: AnyPath) -> errors.AlreadyOpen:
    name = os.fsdecode(path)
    return errors.AlreadyOpen(
        f"{name} is already open in this process, perhaps from an earlier run of this cell. "
        f"Close that object, or put rocksdb.close_all({name!r}) before this line."
    )


class DB(_native.DB):
    """An open database. It closes by `close()`, at the end of a `with`, or when Python exits.

    A key is bytes, or `(handle, bytes)` for another column family than the default one.
    """

    def __init__(
        self,
        db_name: AnyPath,
        opts: Options | None = None,
        column_families: Mapping[bytes, ColumnFamilyOptions] | None = None,
        read_only: bool = False,
    ) -> None:
        path = real_path(db_name)
        self.options = Options() if opts is None else opts
        self.path = Path(os.fsdecode(path))
        families = [(name, recipe(its)) for name, its in (column_families or {}).items()]
        if _native.is_open(path):
            gc.collect()  # it may be held by nothing but a cycle
        if not (self.path / "CURRENT").exists() and (
            read_only or not self.options.create_if_missing
        ):
            raise errors.InvalidArgument(
                f"There is no database at {os.fsdecode(db_name)}. To make one, open it for "
                "writing with Options(create_if_missing=True)."
            )
        try:
            super().__init__(path, recipe(self.options), families, bool(read_only))
        except errors.AlreadyOpen:
            raise already_open(db_name) from None
        except errors.RocksIOError as error:
            if "While lock file" in str(error):
                error.add_note(
                    "Another process, such as another notebook's kernel, has it open. Close it "
                    "there, or open it here with read_only=True."
                )
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    # Column families

    @property
    def column_families(self) -> list[ColumnFamilyHandle]:
        return self._column_families()

    def get_column_family(self, name: bytes) -> Family:
        return next((family for family in self.column_families if family.name == name), None)

    def create_column_family(
        self, name: bytes, copts: ColumnFamilyOptions | None = None
    ) -> ColumnFamilyHandle:
        if self.get_column_family(name):
            raise ValueError(f"There is a column family {name!r} already.")
        return self._create_column_family(name, recipe(copts or ColumnFamilyOptions()))

    def iterskeys(self, column_families: Iterable[Family], **read: Any) -> list[BaseIterator]:
        """An iterator for each column family, all as of one moment."""
        return self._together(self.iterkeys, column_families, read)

    def itersvalues(self, column_families: Iterable[Family], **read: Any) -> list[BaseIterator]:
        return self._together(self.itervalues, column_families, read)

    def itersitems(self, column_families: Iterable[Family], **read: Any) -> list[BaseIterator]:
        return self._together(self.iteritems, column_families, read)

    def _together(self, iterate: Any, families: Iterable[Family], read: Any) -> list[BaseIterator]:
        read["snapshot"] = read.get("snapshot") or self.snapshot()
        return [iterate(family, **read) for family in families]

    # Whole arrays

    def put_many(
        self, keys: Entries, values: Entries, column_family: Family = None, **write: Any
    ) -> None:
        """Write all pairs as one atomic batch. Of equal keys, the last wins."""
        self._put_many(column(keys), column(values), column_family, **write)

    def get_many(self, keys: Entries, column_family: Family = None, **read: Any) -> pa.Array:
        """The values in the order of the keys, as an Arrow array with a null for each miss."""
        return to_arrow(self._get_many(column(keys), column_family, **read))

    def scan(
        self,
        start: bytes | None = None,
        stop: bytes | None = None,
        limit: int | None = None,
        values: bool = True,
        column_family: Family = None,
        **read: Any,
    ) -> pa.Table:
        """The entries from `start` up to but not including `stop`, as columns `key` and `value`."""
        read.setdefault("fill_cache", None if limit else False)  # a long scan would empty it
        parts = self._scan(start, stop, limit, values, column_family, **read)
        names = ["key", "value"] if values else ["key"]
        columns = [[to_arrow(part[side]) for part in parts] for side in range(len(names))]
        return pa.Table.from_arrays([pa.chunked_array(chunks) for chunks in columns], names)

    # Files and options

    def checkpoint(self, path: AnyPath) -> None:
        """Make a database of its own in a new folder, sharing the table files by hard links."""
        self._checkpoint(real_path(path))

    def ingest_external_file(
        self, *paths: AnyPath, move_files: bool = False, column_family: Family = None
    ) -> None:
        """Add table files from `SstFileWriter`, all or none."""
        self._ingest([real_path(path) for path in paths], move_files, column_family)

    def set_options(self, column_family: Family = None, **changes: Any) -> None:
        """Change options that RocksDB can change while it is open."""
        named = json.loads(recipe(Options(**changes)).named)
        if len(named) < len(changes):
            raise errors.NotSupported("Callbacks, caches and folders are set only on opening.")
        for of_database in (False, True):
            if some := {n: v for n, v in named.items() if is_of_database(n) == of_database}:
                self._set_options(json.dumps(some), of_database, column_family)

    # What it tells of itself. These import pandas only when they are asked.

    def files(self, column_family: Family = None) -> "pd.DataFrame":
        """A row for each table file, with its level, bytes, entries and range of keys."""
        from rockslab.rocksdb import frames

        return frames.files(self, column_family)

    def levels(self, column_family: Family = None) -> "pd.DataFrame":
        """The files, bytes and entries in each level that has any."""
        files = self.files(column_family).groupby("level")
        return files.agg(files=("name", "size"), bytes=("bytes", "sum"), entries=("entries", "sum"))

    def events(self) -> "pd.DataFrame":
        """Flushes, compactions and stalls, in seconds since opening. A running one has no end."""
        from rockslab.rocksdb import frames

        return frames.events(self._events())

    def statistics(self) -> "pd.DataFrame":
        """RocksDB's counters and histograms. It needs `Options(statistics=True)`."""
        from rockslab.rocksdb import frames

        return frames.statistics(self._statistics())

    def __repr__(self) -> str:
        return f"<DB {self.path.name!r}{', closed' if self.closed else ''}>"

    def _repr_mimebundle_(self, **_: object) -> Any:
        from rockslab.rocksdb import frames

        return None if self.closed else frames.picture(self)
