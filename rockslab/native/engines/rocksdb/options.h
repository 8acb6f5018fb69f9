// Options by name. RocksDB's own parser takes them, so every option of every version works.
#pragma once

#include <rocksdb/options.h>
#include <rocksdb/perf_level.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/transaction_db.h>
#include <rocksdb/version.h>

#include <optional>
#include <stdexcept>

#include "engines/boundary.h"

#define ROCKSDB_AT_LEAST(major, minor) (ROCKSDB_MAJOR * 100 + ROCKSDB_MINOR >= major * 100 + minor)

namespace rockslab {

struct Settings {
  rocksdb::Options options;
  rocksdb::ReadOptions read;
  rocksdb::WriteOptions write;
  std::optional<rocksdb::TransactionDBOptions> transactions;
  rocksdb::PerfLevel perf_level = rocksdb::PerfLevel::kDisable;
};

// Thrown for a name that is no option at all, so that the caller can suggest one.
struct UnknownOption : std::invalid_argument {
  explicit UnknownOption(const std::string& option)
      : std::invalid_argument("unknown RocksDB option '" + option + "'"), name(option) {}
  std::string name;
};

struct RefusedOption : std::invalid_argument {
  RefusedOption(const std::string& option, const std::string& message)
      : std::invalid_argument(message), name(option) {}
  std::string name;
};

// Throws for an option that is unknown or dead, or whose value RocksDB would misread.
Settings parse_settings(const Json& asked);

// Every option's value as text, in the sections "db", "column_family", "table" and "rockslab".
Json settings_in_effect(const Settings& settings);

// Null unless the tables are block-based.
const rocksdb::BlockBasedTableOptions* table_options(const rocksdb::Options& options);

uint64_t block_cache_bytes(const rocksdb::Options& options);

// A value in the syntax of RocksDB's option strings.
std::string as_text(const Json& value);

Json option_names();

struct StatusError : std::runtime_error {
  explicit StatusError(const rocksdb::Status& failed)
      : std::runtime_error(failed.ToString()), status(failed) {}
  rocksdb::Status status;
};

inline void check(const rocksdb::Status& status) {
  if (!status.ok()) throw StatusError(status);
}

// Under WritePrepared a running flush holds a snapshot, which makes Close() give up. The
// destructor then waits for that flush, and closes.
inline rocksdb::Status close_db(rocksdb::DB& db) {
  const rocksdb::Status status = db.Close();
  return status.IsAborted() ? rocksdb::Status::OK() : status;
}

}  // namespace rockslab
