"""Generated from the extension by `make format`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

class Snapshot:
    """It is released when nothing refers to it any more."""

class ColumnFamilyHandle:
    @property
    def name(self) -> bytes: ...
    @property
    def id(self) -> int: ...
    @property
    def is_valid(self) -> bool: ...
    def __repr__(self) -> str: ...

class LRUCache:
    def __init__(self, capacity: int, shard_bits: int | None = None) -> None: ...
    @property
    def capacity(self) -> int: ...
    @property
    def usage(self) -> int: ...

version: str = "11.8.1"

def close_all(path: bytes | None = None) -> None: ...
def is_open(path: bytes) -> bool: ...
def option_names() -> list[str]: ...
def options_in_effect(arg: str, /) -> str: ...
def set_perf_level(arg: str, /) -> None: ...
def take_counters() -> str: ...

class DB:
    def __init__(
        self, path: bytes, recipe: object, families: Sequence[tuple[bytes, object]], read_only: bool
    ) -> None: ...
    def close(self) -> None:
        """
        Waits for running calls, and ends its iterators, snapshots and transactions.
        """

    @property
    def closed(self) -> bool: ...
    def get(
        self,
        key: bytes | tuple[ColumnFamilyHandle, bytes],
        verify_checksums: bool | None = None,
        fill_cache: bool | None = None,
        snapshot: Snapshot | None = None,
        read_tier: str = "all",
    ) -> bytes | None:
        """The key's value, or None."""

    def multi_get(
        self,
        keys: Iterable[bytes | tuple[ColumnFamilyHandle, bytes]],
        verify_checksums: bool | None = None,
        fill_cache: bool | None = None,
        snapshot: Snapshot | None = None,
        read_tier: str = "all",
    ) -> dict[bytes | tuple[ColumnFamilyHandle, bytes], bytes | None]:
        """Each key's value, or None, in a dict."""

    def key_may_exist(
        self,
        key: bytes | tuple[ColumnFamilyHandle, bytes],
        fetch: bool = False,
        verify_checksums: bool | None = None,
        fill_cache: bool | None = None,
        snapshot: Snapshot | None = None,
        read_tier: str = "all",
    ) -> tuple[bool, bytes | None]:
        """
        Without reading the disk: False if the key is surely absent, and its value if at hand.
        """

    def put(
        self,
        key: bytes | tuple[ColumnFamilyHandle, bytes],
        value: bytes,
        sync: bool | None = None,
        disable_wal: bool | None = None,
    ) -> None: ...
    def merge(
        self,
        key: bytes | tuple[ColumnFamilyHandle, bytes],
        value: bytes,
        sync: bool | None = None,
        disable_wal: bool | None = None,
    ) -> None: ...
    def delete(
        self,
        key: bytes | tuple[ColumnFamilyHandle, bytes],
        sync: bool | None = None,
        disable_wal: bool | None = None,
    ) -> None: ...
    def write(
        self, batch: WriteBatch, sync: bool | None = None, disable_wal: bool | None = None
    ) -> None: ...
    def iterkeys(
        self,
        column_family: ColumnFamilyHandle | None = None,
        verify_checksums: bool | None = None,
        fill_cache: bool | None = None,
        snapshot: Snapshot | None = None,
        read_tier: str = "all",
    ) -> BaseIterator: ...
    def itervalues(
        self,
        column_family: ColumnFamilyHandle | None = None,
        verify_checksums: bool | None = None,
        fill_cache: bool | None = None,
        snapshot: Snapshot | None = None,
        read_tier: str = "all",
    ) -> BaseIterator: ...
    def iteritems(
        self,
        column_family: ColumnFamilyHandle | None = None,
        verify_checksums: bool | None = None,
        fill_cache: bool | None = None,
        snapshot: Snapshot | None = None,
        read_tier: str = "all",
    ) -> BaseIterator: ...
    def transaction(self, snapshot: bool = False, lock_timeout_s: float = 1.0) -> Transaction:
        """
        With `snapshot` it reads as of now, and is Busy if it writes a key changed since.
        """

    def prepared_transactions(self) -> list[Transaction]:
        """
        Those that were prepared and then left, as by a crash. Commit or roll back each.
        """

    def _put_many(
        self,
        keys: object,
        values: object,
        column_family: ColumnFamilyHandle | None,
        sync: bool | None = None,
        disable_wal: bool | None = None,
    ) -> None: ...
    def _get_many(
        self,
        keys: object,
        column_family: ColumnFamilyHandle | None,
        verify_checksums: bool | None = None,
        fill_cache: bool | None = None,
        snapshot: Snapshot | None = None,
        read_tier: str = "all",
    ) -> tuple[Any, Any, Any]: ...
    def _scan(
        self,
        start: bytes | None,
        stop: bytes | None,
        limit: int | None,
        values: bool,
        column_family: ColumnFamilyHandle | None,
        verify_checksums: bool | None = None,
        fill_cache: bool | None = None,
        snapshot: Snapshot | None = None,
        read_tier: str = "all",
    ) -> list[Any]: ...
    def _create_column_family(self, name: bytes, recipe: object) -> ColumnFamilyHandle: ...
    def drop_column_family(self, column_family: ColumnFamilyHandle) -> None: ...
    def _column_families(self) -> list[ColumnFamilyHandle]: ...
    def snapshot(self) -> Snapshot:
        """The database as it is now, for reads' `snapshot=`."""

    def flush(self, column_family: ColumnFamilyHandle | None = None) -> None:
        """Writes one column family's memtables, or all, to files."""

    def flush_wal(self, sync: bool = False) -> None: ...
    def wait_for_compaction(self) -> None:
        """Until no flush or compaction is due."""

    def compact_range(
        self,
        begin: bytes | None = None,
        end: bytes | None = None,
        column_family: ColumnFamilyHandle | None = None,
        change_level: bool = False,
        target_level: int = -1,
        bottommost_level_compaction: str = "if_compaction_filter",
    ) -> None: ...
    def _set_options(
        self, named: str, of_database: bool, column_family: ColumnFamilyHandle | None = None
    ) -> None: ...
    def get_property(
        self, prop: bytes, column_family: ColumnFamilyHandle | None = None
    ) -> bytes | None: ...
    def get_live_files_metadata(self) -> list[dict[str, Any]]: ...
    def _statistics(self) -> str: ...
    def _events(self) -> list[str]: ...
    def _checkpoint(self, path: bytes) -> None: ...
    def _ingest(
        self, paths: Sequence[bytes], move_files: bool, column_family: ColumnFamilyHandle | None
    ) -> None: ...

class WriteBatch:
    """Updates that are applied in order, all or none."""

    def __init__(self, data: bytes | None = None) -> None: ...
    def put(self, key: bytes | tuple[ColumnFamilyHandle, bytes], value: bytes) -> None: ...
    def merge(self, key: bytes | tuple[ColumnFamilyHandle, bytes], value: bytes) -> None: ...
    def delete(self, key: bytes | tuple[ColumnFamilyHandle, bytes]) -> None: ...
    def clear(self) -> None: ...
    def data(self) -> bytes: ...
    def count(self) -> int: ...
    def __iter__(self) -> Iterator[tuple[str, Any, bytes]]: ...

class BaseIterator(Iterator[Any]):
    """It yields nothing until one of its seek methods has placed it."""

    def __iter__(self, /) -> Any:
        """Implement iter(self)."""

    def __next__(self, /) -> Any:
        """Implement next(self)."""

    def seek_to_first(self) -> None: ...
    def seek_to_last(self) -> None: ...
    def seek(self, key: bytes) -> None:
        """To the first key that is not below this one."""

    def seek_for_prev(self, key: bytes) -> None:
        """To the last key that is not above this one."""

    def get(self) -> Any:
        """The entry here, without moving on."""

    def __reversed__(self) -> BaseIterator: ...

class Transaction:
    """`with` commits it, or rolls back on an error."""

    def get(self, key: bytes | tuple[ColumnFamilyHandle, bytes]) -> bytes | None: ...
    def get_for_update(self, key: bytes | tuple[ColumnFamilyHandle, bytes]) -> bytes | None:
        """Reads the key, and locks it until the transaction ends."""

    def iteritems(self, column_family: ColumnFamilyHandle | None = None) -> BaseIterator: ...
    def put(self, key: bytes | tuple[ColumnFamilyHandle, bytes], value: bytes) -> None: ...
    def merge(self, key: bytes | tuple[ColumnFamilyHandle, bytes], value: bytes) -> None: ...
    def delete(self, key: bytes | tuple[ColumnFamilyHandle, bytes]) -> None: ...
    def prepare(self, name: str) -> None:
        """
        The first of two phases: from here on it outlasts a crash, under this name.
        """

    def commit(self) -> None: ...
    def rollback(self) -> None: ...
    @property
    def name(self) -> str: ...
    def __enter__(self) -> Transaction: ...
    def __exit__(self, arg0: object | None, arg1: object | None, arg2: object | None) -> None: ...

def repair(path: bytes, recipe: object) -> None: ...
def list_column_families(path: bytes) -> list[bytes]: ...

class SstFileWriter:
    def __init__(self, path: bytes, recipe: object) -> None: ...
    def put(self, key: bytes, value: bytes) -> None: ...
    def delete(self, key: bytes) -> None: ...
    def _put_many(self, keys: object, values: object) -> None: ...
    def finish(self) -> None: ...

class BackupEngine:
    def __init__(self, backup_dir: bytes) -> None: ...
    def create_backup(self, db: DB, flush_before_backup: bool = False) -> None: ...
    def _restore(self, backup_id: int | None, db_dir: bytes, wal_dir: bytes) -> None: ...
    def get_backup_info(self) -> list[dict[str, int]]: ...
    def purge_old_backups(self, num_backups_to_keep: int) -> None: ...
    def delete_backup(self, backup_id: int) -> None: ...
    def stop_backup(self) -> None: ...
