"""db_bench's flags as RocksDB's options."""

import re
from collections.abc import Collection

from rockslab.common.files import Json
from rockslab.common.units import MIB
from rockslab.describe.removed import REPLACEMENTS, removal
from rockslab.foreign.db_bench.flags import Flags, plain_value

DEFAULTS: Json = {
    "enable_pipelined_write": True,
    "level_compaction_dynamic_level_bytes": False,
    "compression": "snappy",
    "delayed_write_rate": "8MiB",
    "hard_pending_compaction_bytes_limit": "128GiB",
    "table_cache_numshardbits": 4,
    "index_shortening": "kShortenSeparatorsAndSuccessor",
    "pin_top_level_index_and_filter": False,
}
"""Where db_bench's differ from the library's."""

RENAMED = {
    "cache_numshardbits": "block_cache_shard_bits",
    "cache_size": "block_cache",
    "compression_type": "compression",
    "file_opening_threads": "max_file_opening_threads",
    "memtable_bloom_size_ratio": "memtable_prefix_bloom_size_ratio",
    "mmap_read": "allow_mmap_reads",
    "mmap_write": "allow_mmap_writes",
    "open_files": "max_open_files",
    "subcompactions": "max_subcompactions",
    "ttl_seconds": "ttl",
    "verify_checksum": "verify_checksums",
    "wal_size_limit_MB": "WAL_size_limit_MB",
    "wal_ttl_seconds": "WAL_ttl_seconds",
}
NUMBERED = {
    "compaction_style": [
        f"kCompactionStyle{name}" for name in ("Level", "Universal", "FIFO", "None")
    ],
    "compaction_pri": [
        *("kByCompensatedSize", "kOldestLargestSeqFirst", "kOldestSmallestSeqFirst"),
        *("kMinOverlappingRatio", "kRoundRobin"),
    ],
    "checksum_type": ["kNoChecksum", "kCRC32c", "kxxHash", "kxxHash64", "kXXH3"],
    "index_shortening_mode": ["kNoShortening", "kShortenSeparators", DEFAULTS["index_shortening"]],
    "prepopulate_block_cache": ["kDisable", "kFlushOnly"],
}
# Flags that are fields of a structure, by their prefix.
STRUCTURES = {
    "universal_": "compaction_options_universal",
    "compression_": "compression_opts",
    "fifo_compaction_": "compaction_options_fifo",
}
DEFAULT_AT_ZERO = re.compile(
    r"universal_(size_ratio|m.._merge_width|max_size_amplification_percent)"
)
OLD_NAMES = {"rate_limit": "hard_rate_limit", "bufferedio": "allow_os_buffer"}


def rocksdb_options(flags: Flags, known: Collection[str]) -> Json:
    """`known` are the names that this build of RocksDB takes."""
    options = dict(DEFAULTS)
    for flag, name in RENAMED.items():
        if flag in flags.left:
            options[name] = plain_value(flags.take(flag, ""))
    if options.get("block_cache_shard_bits") == -1:
        del options["block_cache_shard_bits"]
    if isinstance(options.get("block_cache"), int) and options["block_cache"] < 0:
        options["block_cache"] = 0
    for flag, names in NUMBERED.items():
        if flag in flags.left:
            choices = {str(number): name for number, name in enumerate(names)}
            name = flag.removesuffix("_type").removesuffix("_mode")
            options[name] = flags.choose(flag, choices, "0")

    for part in (_compression, _tables, _memtables, _writes):
        options |= part(flags, options)
    for flag, text in list(flags.left.items()):
        prefix = next((prefix for prefix in STRUCTURES if flag.startswith(prefix)), None)
        if flag in OLD_NAMES or (flag in REPLACEMENTS and flag not in known):
            flags.note(flag, "obsolete", removal(OLD_NAMES.get(flag, flag)))
        elif flag in known:
            options[flag] = plain_value(flags.left.pop(flag).replace(",", ":"))
        elif prefix:
            del flags.left[flag]
            if not (DEFAULT_AT_ZERO.fullmatch(flag) and text == "0"):
                field = {flag.removeprefix(prefix): plain_value(text)}
                options[STRUCTURES[prefix]] = options.get(STRUCTURES[prefix], {}) | field
    return options


def _compression(flags: Flags, options: Json) -> Json:
    first, levels = flags.take("min_level_to_compress", -1), flags.take("num_levels", 7)
    kind = str(options["compression"]).lower()
    per_level = ["none" if level < first else kind for level in range(min(levels, 99))]
    return {"num_levels": levels} | ({"compression_per_level": per_level} if first >= 0 else {})


def _tables(flags: Flags, options: Json) -> Json:
    found: Json = {}
    bits, ribbon = flags.take("bloom_bits", -1), flags.take("use_ribbon_filter", False)
    if prefix := flags.take("prefix_size", 0):
        found["prefix_extractor"] = f"fixed:{prefix}"
    if flags.take("use_plain_table", False):
        for name in ("cache_size", "cache_numshardbits", "block_size"):
            flags.note(name, "no effect", "plain tables have no blocks")
        for name in ("index_shortening", "pin_top_level_index_and_filter"):
            del options[name]
        for name in ("block_cache", "block_cache_shard_bits"):
            options.pop(name, None)
        plain = {"user_key_len": flags.take("key_size", 16), "bloom_bits_per_key": max(bits, 0)}
        return found | {"table_factory": {"id": "PlainTable", **plain}}

    if bits > 0:
        found |= {"filter_policy": f"ribbonfilter:{bits}"} if ribbon else {"bloom_bits": bits}
    if "cache_type" in flags.left:
        kinds = dict.fromkeys(["hyper_clock_cache", "auto_hyper_clock_cache"], "clock")
        found["block_cache_type"] = flags.choose(
            "cache_type", kinds | {"lru_cache": "lru"}, "lru_cache"
        )
    if flags.take("use_hash_search", False):
        found["index_type"] = "kHashSearch"
    if flags.take("index_with_first_key", False):
        found["index_type"] = "kBinarySearchWithFirstKey"
    if flags.take("partition_index_and_filters", False):
        found |= {"index_type": "kTwoLevelIndexSearch", "partition_filters": True}
    if flags.take("partition_index", False):
        found["index_type"] = "kTwoLevelIndexSearch"
    if flags.take("use_data_block_hash_index", False):
        found["data_block_index_type"] = "kDataBlockBinaryAndHash"
    if "readahead" in flags.left:
        found["advise_random_on_open"] = not flags.take("readahead", False)
        flags.note(
            "readahead", "translated", f"advise_random_on_open={found['advise_random_on_open']}"
        )
    return found


def _memtables(flags: Flags, options: Json) -> Json:
    buckets = {"bucket_count": flags.take("hash_bucket_count", 2**20)}
    kinds = {
        "skip_list": None,
        "vector": {"id": "VectorRepFactory"},
        "prefix_hash": {"id": "HashSkipListRepFactory", **buckets},
        "hash_linkedlist": {"id": "HashLinkListRepFactory", **buckets},
    }
    if not (factory := flags.choose("memtablerep", kinds, "skip_list")):
        return {}
    if "allow_concurrent_memtable_write" not in flags.given:
        flags.note("memtablerep", "translated", "it needs allow_concurrent_memtable_write=false")
    return {"memtable_factory": factory, "allow_concurrent_memtable_write": False}


def _writes(flags: Flags, options: Json) -> Json:
    found: Json = {}
    if flags.take("transaction_db", False):
        found["transactions"] = "write_committed"
        if flags.take("unordered_write", False):
            found |= {"transactions": "write_prepared", "unordered_write": True}
            found |= {"two_write_queues": True, "skip_concurrency_control": True}
            why = "with unordered_write, db_bench uses WritePrepared and takes no locks"
            flags.note("transaction_db", "translated", why)
    if (level := flags.take("perf_level", 1)) > 1:
        found["perf_context"] = "count" if level == 2 else "time"
    if rate := flags.take("rate_limiter_bytes_per_sec", 0):
        found["rate_limiter_bytes_per_sec"] = rate
    if flags.given.get("compaction_style") == "2":
        size = flags.take("fifo_compaction_max_table_files_size_mb", 0) * MIB
        found["compaction_options_fifo"] = {"max_table_files_size": size, "allow_compaction": True}
    if "fifo_compaction_ttl" in flags.left:
        found["ttl"] = flags.take("fifo_compaction_ttl", 0)
    if merges := flags.take("merge_operator", ""):
        found["merge_operator"] = merges
    return found
