"""RocksDB in this process, with python-rocksdb's API and more: see docs/rocksdb.md."""

from rockslab.rocksdb import errors, interfaces, merge_operators
from rockslab.rocksdb._native import (
    BaseIterator,
    ColumnFamilyHandle,
    LRUCache,
    Snapshot,
    Transaction,
    WriteBatch,
    version,
)
from rockslab.rocksdb.arrays import to_numpy
from rockslab.rocksdb.database import DB, close_all
from rockslab.rocksdb.factories import (
    BlockBasedTableFactory,
    BloomFilterPolicy,
    BytewiseComparator,
    HashLinkListMemtableFactory,
    HashSkipListMemtableFactory,
    PlainTableFactory,
    SkipListMemtableFactory,
    VectorMemtableFactory,
)
from rockslab.rocksdb.files import BackupEngine, SstFileWriter, list_column_families, repair_db
from rockslab.rocksdb.names import CompactionPri, CompressionType
from rockslab.rocksdb.options import ColumnFamilyOptions, Options
from rockslab.rocksdb.perf import perf_context

__all__ = [
    "DB",
    "BackupEngine",
    "BaseIterator",
    "BlockBasedTableFactory",
    "BloomFilterPolicy",
    "BytewiseComparator",
    "ColumnFamilyHandle",
    "ColumnFamilyOptions",
    "CompactionPri",
    "CompressionType",
    "HashLinkListMemtableFactory",
    "HashSkipListMemtableFactory",
    "LRUCache",
    "Options",
    "PlainTableFactory",
    "SkipListMemtableFactory",
    "Snapshot",
    "SstFileWriter",
    "Transaction",
    "VectorMemtableFactory",
    "WriteBatch",
    "close_all",
    "errors",
    "interfaces",
    "list_column_families",
    "merge_operators",
    "perf_context",
    "repair_db",
    "to_numpy",
    "version",
]
