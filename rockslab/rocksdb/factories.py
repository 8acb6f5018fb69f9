"""python-rocksdb's table and memtable factories. Each stands for some options by name."""

from dataclasses import dataclass
from typing import Any, NoReturn

from rockslab.common.errors import SpecError
from rockslab.common.files import Json
from rockslab.rocksdb import errors
from rockslab.rocksdb.interfaces import Comparator

NO_FILTER_CALLS = (
    "RocksDB 7 removed filters that are made or asked from outside it. Use "
    "filter_policy=BloomFilterPolicy(bits_per_key) or 'ribbonfilter:10', and DB.key_may_exist()."
)


class BytewiseComparator(Comparator):
    """RocksDB's default order. A database does not call into Python for it."""

    def name(self) -> bytes:
        return b"leveldb.BytewiseComparator"

    def compare(self, a: bytes, b: bytes) -> int:
        return (a > b) - (a < b)


@dataclass(frozen=True)
class BloomFilterPolicy:
    bits_per_key: float

    def name(self) -> bytes:
        return b"rocksdb.BuiltinBloomFilter"

    def create_filter(self, keys: object) -> NoReturn:
        raise errors.NotSupported(NO_FILTER_CALLS)

    def key_may_match(self, key: object, filter_: object) -> NoReturn:
        raise errors.NotSupported(NO_FILTER_CALLS)


class Factory:
    def __init__(self, **arguments: Any) -> None:
        self.arguments = {name: value for name, value in arguments.items() if value is not None}

    def options(self, others: Json) -> Json:
        """The options that it stands for, beside the others that are set."""
        raise NotImplementedError

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.arguments.items())
        return f"{type(self).__name__}({arguments})"


class BlockBasedTableFactory(Factory):
    """Takes any option of RocksDB's block-based tables. `Options` takes them directly too."""

    def options(self, others: Json) -> Json:
        for name in self.arguments.keys() & others.keys():
            raise SpecError(f"{name} is set both on the options and on their table_factory.")
        # RocksDB has dropped this switch, and now always does what True asked for.
        usual = ("hash_index_allow_collision", True)
        return dict(pair for pair in self.arguments.items() if pair != usual)


class PlainTableFactory(Factory):
    """Takes any option of RocksDB's plain tables, such as `user_key_len`."""

    def options(self, others: Json) -> Json:
        # Its hash index is of prefixes. With none to hash, every flush would fail.
        unhashed = {} if others.get("prefix_extractor") else {"hash_table_ratio": 0}
        return {"table_factory": {"id": "PlainTable", **unhashed, **self.arguments}}


class SkipListMemtableFactory(Factory):
    def __init__(self) -> None:
        super().__init__()

    def options(self, others: Json) -> Json:
        return {}


class _SerialMemtableFactory(Factory):
    """A kind of memtable that takes one writer at a time."""

    kind: str

    def options(self, others: Json) -> Json:
        for name, value in self.arguments.items():
            least, most = (0 if name == "count" else 1), (32 if "height" in name else 2**30)
            if not least <= value <= most:
                raise SpecError(f"{self!r}: {name} must be between {least} and {most}.")
        factory = {"memtable_factory": {"id": self.kind, **self.arguments}}
        return factory | {"allow_concurrent_memtable_write": False}


class VectorMemtableFactory(_SerialMemtableFactory):
    kind = "VectorRepFactory"

    def __init__(self, count: int = 0) -> None:
        super().__init__(count=count)


class HashSkipListMemtableFactory(_SerialMemtableFactory):
    kind = "HashSkipListRepFactory"

    def __init__(
        self,
        bucket_count: int = 1_000_000,
        skiplist_height: int = 4,
        skiplist_branching_factor: int = 4,
    ) -> None:
        super().__init__(
            bucket_count=bucket_count,
            skiplist_height=skiplist_height,
            branching_factor=skiplist_branching_factor,
        )


class HashLinkListMemtableFactory(_SerialMemtableFactory):
    kind = "HashLinkListRepFactory"

    def __init__(self, bucket_count: int = 50_000) -> None:
        super().__init__(bucket_count=bucket_count)
