"""Work on a database's files: backups, table files to ingest, and repair."""

import os
import re
from pathlib import Path
from typing import Self

from rockslab.measure.originals import is_locked
from rockslab.rocksdb import _native, errors
from rockslab.rocksdb.arrays import Entries, column
from rockslab.rocksdb.database import AnyPath, already_open
from rockslab.rocksdb.options import ColumnFamilyOptions, Options, real_path, recipe

OWN_FILES = re.compile(
    r"(CURRENT|IDENTITY|LOCK|LOG|MANIFEST-\d+|OPTIONS-\d+|\d+\.(sst|blob|log|dbtmp))(\.(old\.\d+|tmp|dbtmp))?"
)


class BackupEngine(_native.BackupEngine):
    def __init__(self, backup_dir: AnyPath) -> None:
        super().__init__(real_path(backup_dir))

    def restore_backup(self, backup_id: int, db_dir: AnyPath, wal_dir: AnyPath) -> None:
        """Replace the database in `db_dir`, which must be closed."""
        self._restore(backup_id, _replaceable(db_dir), _replaceable(wal_dir))

    def restore_latest_backup(self, db_dir: AnyPath, wal_dir: AnyPath) -> None:
        self._restore(None, _replaceable(db_dir), _replaceable(wal_dir))


class SstFileWriter(_native.SstFileWriter):
    """Writes a table file for `DB.ingest_external_file`. Each call's keys must follow the last."""

    def __init__(self, path: AnyPath, opts: ColumnFamilyOptions | None = None) -> None:
        super().__init__(real_path(path), recipe(opts or Options()))

    def put_many(self, keys: Entries, values: Entries) -> None:
        """In any order. Of equal keys, the last wins."""
        self._put_many(column(keys), column(values))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, raised: object, *details: object) -> None:
        if raised is None:
            self.finish()


def list_column_families(db_name: AnyPath, opts: Options | None = None) -> list[bytes]:
    return _native.list_column_families(real_path(db_name))


def repair_db(db_name: AnyPath, opts: Options) -> None:
    """Rebuild a damaged database from whatever of its files can still be read."""
    _native.repair(_closed(db_name), recipe(opts))


def _closed(path: AnyPath) -> bytes:
    if _native.is_open(real_path(path)):
        raise already_open(path)
    if is_locked(Path(os.fsdecode(real_path(path)), "LOCK")):
        raise errors.RocksIOError(f"Another process has {os.fsdecode(path)} open.")
    return real_path(path)


def _replaceable(path: AnyPath) -> bytes:
    """RocksDB empties the folders that it restores into."""
    for file in Path(os.fsdecode(real_path(path))).glob("*"):
        if file.is_file() and not OWN_FILES.fullmatch(file.name):
            raise errors.InvalidArgument(f"Restoring would delete {file}, which is not RocksDB's.")
    return _closed(path)
