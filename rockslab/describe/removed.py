"""Options that RocksDB has dropped, and what took their place."""

_STALLS = "soft_pending_compaction_bytes_limit and hard_pending_compaction_bytes_limit"
_COMPACTION_SIZE = "max_compaction_bytes"

REPLACEMENTS: dict[str, str | None] = {
    "access_hint_on_compaction_start": "compaction_readahead_size",
    "allow_os_buffer": "use_direct_reads",
    "base_background_compactions": "max_background_jobs",
    "block_cache_compressed": "a larger block_cache; the page cache holds compressed blocks",
    "db_stats_log_interval": "stats_dump_period_sec",
    "disable_data_sync": "disable_wal",
    "disableDataSync": "disable_wal",
    "disable_seek_compaction": None,
    "expanded_compaction_factor": _COMPACTION_SIZE,
    "filter_deletes": None,
    "hard_rate_limit": _STALLS,
    "hash_index_allow_collision": None,
    "max_grandparent_overlap_factor": _COMPACTION_SIZE,
    "max_mem_compaction_level": "level_compaction_dynamic_level_bytes",
    "max_write_buffer_number_to_maintain": "max_write_buffer_size_to_maintain",
    "memtable_prefix_bloom_bits": "memtable_prefix_bloom_size_ratio",
    "memtable_prefix_bloom_probes": "memtable_prefix_bloom_size_ratio",
    "new_table_reader_for_compaction_inputs": "compaction_readahead_size",
    "purge_redundant_kvs_while_flush": None,
    "rate_limit_delay_max_milliseconds": "delayed_write_rate",
    "skip_log_error_on_recovery": "wal_recovery_mode='kSkipAnyCorruptedRecords'",
    "soft_rate_limit": _STALLS,
    "source_compaction_factor": _COMPACTION_SIZE,
    "table_cache_remove_scan_count_limit": None,
    "verify_checksums_in_compaction": None,
}


def removal(name: str) -> str:
    replacement = REPLACEMENTS[name]
    advice = f"use {replacement}" if replacement else "nothing replaces it, so leave it out"
    return f"RocksDB has removed {name}; {advice}"
