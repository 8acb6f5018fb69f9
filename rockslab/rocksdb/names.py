"""python-rocksdb's words for options and their values, and RocksDB's own."""

import json
import re
from typing import Any


class CompressionType:
    no_compression = "no_compression"
    snappy_compression = "snappy_compression"
    zlib_compression = "zlib_compression"
    bzip2_compression = "bzip2_compression"
    lz4_compression = "lz4_compression"
    lz4hc_compression = "lz4hc_compression"
    xpress_compression = "xpress_compression"
    zstd_compression = "zstd_compression"
    zstdnotfinal_compression = "zstdnotfinal_compression"
    disable_compression = "disable_compression"


class CompactionPri:
    by_compensated_size = "by_compensated_size"
    oldest_largest_seq_first = "oldest_largest_seq_first"
    oldest_smallest_seq_first = "oldest_smallest_seq_first"
    min_overlapping_ratio = "min_overlapping_ratio"


SPELLINGS = {"wal_ttl_seconds": "WAL_ttl_seconds", "wal_size_limit_mb": "WAL_size_limit_MB"}

_COMPRESSIONS = {
    "no_compression": "kNoCompression",
    "snappy_compression": "kSnappyCompression",
    "zlib_compression": "kZlibCompression",
    "bzip2_compression": "kBZip2Compression",
    "lz4_compression": "kLZ4Compression",
    "lz4hc_compression": "kLZ4HCCompression",
    "xpress_compression": "kXpressCompression",
    "zstdnotfinal_compression": "kZSTD",
    "zstd_compression": "kZSTD",
    "disable_compression": "kDisableCompressionOption",
}
_WORDS = {
    "compression": _COMPRESSIONS,
    "bottommost_compression": _COMPRESSIONS,
    "compaction_style": {
        "level": "kCompactionStyleLevel",
        "universal": "kCompactionStyleUniversal",
        "fifo": "kCompactionStyleFIFO",
        "none": "kCompactionStyleNone",
    },
    "compaction_pri": {
        "by_compensated_size": "kByCompensatedSize",
        "oldest_largest_seq_first": "kOldestLargestSeqFirst",
        "oldest_smallest_seq_first": "kOldestSmallestSeqFirst",
        "min_overlapping_ratio": "kMinOverlappingRatio",
    },
    "stop_style": {
        "similar_size": "kCompactionStopStyleSimilarSize",
        "total_size": "kCompactionStopStyleTotalSize",
    },
    "index_type": {"binary_search": "kBinarySearch", "hash_search": "kHashSearch"},
    "checksum": {"crc32": "kCRC32c", "xxhash": "kxxHash"},
    "encoding_type": {"plain": "kPlain", "prefix": "kPrefix"},
}


def to_rocksdb(name: str, value: Any) -> Any:
    if isinstance(value, dict):
        return {inner: to_rocksdb(inner, part) for inner, part in value.items()}
    return _WORDS.get(name, {}).get(value, value) if isinstance(value, str) else value


def from_rocksdb(name: str, text: str) -> Any:
    """A value as RocksDB prints it, as python-rocksdb would give it."""
    if "=" in text:
        return {key: from_rocksdb(key, part) for key, part in re.findall(r"(\w+)=([^;{}]*)", text)}
    if re.fullmatch(r"\d+(:\d+)+", text):
        return [int(part) for part in text.split(":")]
    try:
        return json.loads(text)
    except ValueError:
        words = {theirs: ours for ours, theirs in _WORDS.get(name, {}).items()}
        return None if text == "nullptr" else words.get(text, text)
