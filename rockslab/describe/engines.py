"""The storage engines and their options."""

import json
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import ConfigDict, Field, model_validator

from rockslab.common.errors import SpecError, unknown
from rockslab.common.files import Json
from rockslab.common.units import SIZE, parse_size
from rockslab.describe.spec import Seconds, Spec

BUILD_NAME = r"^\w[\w.-]*$"

COMPRESSIONS = {
    "none": "kNoCompression",
    "snappy": "kSnappyCompression",
    "zlib": "kZlibCompression",
    "bzip2": "kBZip2Compression",
    "lz4": "kLZ4Compression",
    "lz4hc": "kLZ4HCCompression",
    "zstd": "kZSTD",
}
COMPRESSION_OPTIONS = {
    "compression",
    "compression_per_level",
    "bottommost_compression",
    "blob_compression_type",
    "wal_compression",
}


class Engine(Spec):
    build: str | None = Field(default=None, pattern=BUILD_NAME)
    """The name of another build of this engine; by default, the one that came with rockslab."""

    def options(self) -> Json:
        """The options as the engine's library takes them."""
        raise NotImplementedError

    def for_loading(self) -> Self:
        """This engine without what only slows the building of a dataset."""
        return self

    def with_direct_io(self) -> Self | None:
        """This engine bypassing the page cache, if it can."""
        return None

    def plain(self) -> Json:
        return {"kind": self.kind, "build": self.build, "options": self.options()}


class NamedOptions(Engine):
    """An engine that takes its options as keywords, and checks them itself before any trial."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="after")
    def _check_values(self) -> Self:
        self.options()
        return self

    def options(self) -> Json:
        options = {}
        for name, value in (self.model_extra or {}).items():
            try:
                options[name] = self._native_value(name, value)
                json.dumps(options[name], allow_nan=False)
            except (TypeError, ValueError) as error:
                raise SpecError(f"option {name}: {str(error).rstrip('.')}") from None
        return options

    def _native_value(self, name: str, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [self._native_value(name, part) for part in value]
        if isinstance(value, dict):
            return {inner: self._native_value(inner, part) for inner, part in value.items()}
        if isinstance(value, str) and value.rstrip()[-1:].isalpha() and SIZE.fullmatch(value):
            return parse_size(value)
        return int(value) if isinstance(value, float) and value.is_integer() else value


class RocksDB(NamedOptions):
    """RocksDB with any of its options by name: `RocksDB(write_buffer_size="32MiB")`.

    Database, column family and block-based table options all go here, and so do `block_cache`,
    `bloom_bits`, `sync`, `disable_wal`, `transactions` and a few more: see docs/specs.md.
    """

    kind: ClassVar[str] = "rocksdb"

    if TYPE_CHECKING:

        def __init__(self, **options: Any) -> None: ...

    def _native_value(self, name: str, value: Any) -> Any:
        if name in COMPRESSION_OPTIONS and isinstance(value, str) and not value.startswith("k"):
            if value.lower() not in COMPRESSIONS:
                raise unknown("compression", value, COMPRESSIONS)
            return COMPRESSIONS[value.lower()]
        return super()._native_value(name, value)

    def for_loading(self) -> Self:
        writes = {"disable_wal": True, "sync": False, "no_slowdown": False, "low_pri": False}
        return self.replace(writes, statistics=False, perf_context="off")

    def with_direct_io(self) -> Self:
        return self.replace(use_direct_reads=True, use_direct_io_for_flush_and_compaction=True)


class Badger(NamedOptions):
    """Badger v4 with any field of its Options, in snake case: `Badger(value_threshold=20)`.

    `prefetch_size`, `gc_ratio` and `gc_interval_s` go here too: see docs/specs.md.
    """

    kind: ClassVar[str] = "badger"

    if TYPE_CHECKING:

        def __init__(self, **options: Any) -> None: ...

    def for_loading(self) -> Self:
        return self.replace(read_only=False, sync_writes=False)


class Null(Engine):
    """An engine that stores nothing, to measure the runner itself."""

    kind: ClassVar[str] = "null"

    delay_s: Seconds = 0
    """Each call spins for this long."""
    pause_s: Seconds = 0
    """Each thread sleeps for this long, once, in the call that follows `pause_after` others."""
    pause_after: int = Field(default=0, ge=0)

    def options(self) -> Json:
        return {
            "delay_ns": round(self.delay_s * 1e9),
            "pause_ns": round(self.pause_s * 1e9),
            "pause_after": self.pause_after,
        }
