#include "options.h"

#include <rocksdb/cache.h>
#include <rocksdb/convenience.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/rate_limiter.h>
#include <rocksdb/statistics.h>
#if ROCKSDB_AT_LEAST(8, 0)
#include <rocksdb/advanced_cache.h>
#endif

#include <cmath>
#include <map>
#include <regex>
#include <set>

namespace rockslab {
namespace {

using rocksdb::BlockBasedTableOptions;
using rocksdb::PerfLevel;

// rockslab alone decides where files go.
const std::set<std::string> kPathOptions{"wal_dir", "db_log_dir", "db_paths", "cf_paths"};

const std::map<std::string, PerfLevel> kPerfLevels{{"off", PerfLevel::kDisable},
                                                   {"count", PerfLevel::kEnableCount},
                                                   {"time", PerfLevel::kEnableTime}};

const std::map<std::string, rocksdb::TxnDBWritePolicy> kWritePolicies{
    {"write_committed", rocksdb::WRITE_COMMITTED},
    {"write_prepared", rocksdb::WRITE_PREPARED},
    {"write_unprepared", rocksdb::WRITE_UNPREPARED}};

template <typename Map>
std::string name_of(const Map& names, typename Map::mapped_type value) {
  return std::ranges::find(names, value, &Map::value_type::second)->first;
}

// The switches of ReadOptions and WriteOptions, which RocksDB's parser does not know.
template <typename S>
auto switches(S& settings) {
  return std::map<std::string, decltype(&settings.write.sync)>{
      {"sync", &settings.write.sync},
      {"disable_wal", &settings.write.disableWAL},
      {"no_slowdown", &settings.write.no_slowdown},
      {"low_pri", &settings.write.low_pri},
      {"verify_checksums", &settings.read.verify_checksums},
      {"fill_cache", &settings.read.fill_cache},
      {"total_order_seek", &settings.read.total_order_seek}};
}

rocksdb::ConfigOptions strict() {
  rocksdb::ConfigOptions config;
  config.ignore_unknown_options = false;
  config.ignore_unsupported_options = false;
  return config;
}

[[noreturn]] void refuse(const std::string& name, const Json& value, const std::string& why) {
  throw RefusedOption(name, "RocksDB option " + name + "=" + as_text(value) + ": " + why);
}

Json as_object(const std::string& option_string) {
  std::unordered_map<std::string, std::string> values;
  check(rocksdb::StringToMap(option_string, &values));
  for (const std::string& name : kPathOptions) values.erase(name);
  return values;
}

// The wording differs between versions and between kinds of option.
bool is_unknown(const rocksdb::Status& status) {
  static const std::regex wording("Could not find option|Unrecognized option|not recognized");
  return std::regex_search(status.ToString(), wording);
}

rocksdb::Status set_general(rocksdb::Options& options, const std::string& name,
                            const std::string& text) {
  const bool braces = text.find(';') != std::string::npos && !text.starts_with('{');
  const std::string pair = name + "=" + (braces ? "{" + text + "}" : text);
  return rocksdb::GetOptionsFromString(strict(), options, pair, &options);
}

rocksdb::Status set_table(BlockBasedTableOptions& table, const std::string& name,
                          const std::string& text) {
  return rocksdb::GetBlockBasedTableOptionsFromMap(strict(), table, {{name, text}}, &table);
}

// Sets an option with `set`. Returns false if the name is not one of that setter's.
template <typename Target, typename Setter>
bool try_set(Target& target, Setter set, const std::string& name, const Json& value,
             const Json& listed) {
  // RocksDB keeps the names of removed options, takes any value for them, and lists none of them.
  Target spare;
  const rocksdb::Status nonsense = set(spare, name, "?");
  if (!listed.contains(name) && nonsense.ok()) {
    refuse(name, value, "this version of RocksDB accepts the name but ignores it; remove it");
  }
  if (!listed.contains(name) && is_unknown(nonsense)) return false;
  const rocksdb::Status status = set(target, name, as_text(value));
  if (!status.ok()) refuse(name, value, "not a valid value (" + status.ToString() + ")");
  return true;
}

// RocksDB reads "1.5" as 1 and "12x" as 12 without a word, and lets numbers overflow.
void refuse_misread_numbers(const Json& asked, const Json& in_effect) {
  for (const Json& section : in_effect) {
    for (const auto& [name, value] : asked.items()) {
      if (!section.contains(name) || value.is_array()) continue;
      const Json taken = Json::parse(section.at(name).get<std::string>(), nullptr, false);
      const Json meant = Json::parse(as_text(value), nullptr, false);
      if (!taken.is_number()) continue;
      const double tolerance = taken.is_number_float() ? 1e-6 : 0;  // it prints six decimals
      if (!meant.is_number() || std::abs(meant.get<double>() - taken.get<double>()) > tolerance) {
        refuse(name, value, "RocksDB would read that as " + taken.dump());
      }
    }
  }
}

// Removes the option from `asked`, and returns its value.
template <typename T>
T take(Json& asked, const std::string& name, T otherwise) {
  if (!asked.contains(name)) return otherwise;
  const Json value = asked.at(name);
  asked.erase(name);
  if constexpr (std::is_same_v<T, bool>) {
    if (value == 0 || value == 1) return value == 1;
    if (!value.is_boolean()) refuse(name, value, "expected True or False");
  } else if constexpr (std::is_same_v<T, std::string>) {
    if (!value.is_string()) refuse(name, value, "expected a name");
  } else {
    if (!value.is_number() || value < 0) refuse(name, value, "expected a number, 0 or more");
  }
  return value.get<T>();
}

// RocksDB's parser makes an LRU cache of any size it is given, whatever kind its default is. Here
// a new size keeps the kind, so that varying the size varies nothing else.
void take_block_cache(Json& asked, BlockBasedTableOptions& table) {
  const std::string usual = table.block_cache->Name() == std::string("LRUCache") ? "lru" : "clock";
  const auto bytes = take<uint64_t>(asked, "block_cache", table.block_cache->GetCapacity());
  const auto kind = take<std::string>(asked, "block_cache_type", usual);
  const int shard_bits = take<int>(asked, "block_cache_shard_bits", -1);
  if (bytes == 0) {
    table.no_block_cache = true;
    table.block_cache = nullptr;
  } else if (kind == "lru") {
    table.block_cache = rocksdb::NewLRUCache(bytes, shard_bits);
#if ROCKSDB_AT_LEAST(8, 7)
  } else if (kind == "clock") {
    table.block_cache = rocksdb::HyperClockCacheOptions(bytes, 0, shard_bits).MakeSharedCache();
#endif
  } else {
    refuse("block_cache_type", kind, "expected 'lru' or, from RocksDB 8.7, 'clock'");
  }
  if (bytes > 0 && !table.block_cache) refuse("block_cache_shard_bits", shard_bits, "too many");
}

// RocksDB's parser does not know TransactionDBOptions either.
void take_transactions(Json& asked, Settings& settings) {
  const auto policy = take<std::string>(asked, "transactions", "off");
  const bool skip_locks = take(asked, "skip_concurrency_control", false);
  if (policy == "off") {
    if (skip_locks) refuse("skip_concurrency_control", true, "it needs the option transactions");
    return;
  }
  if (!kWritePolicies.contains(policy)) {
    refuse("transactions", policy,
           "expected off, write_committed, write_prepared or write_unprepared");
  }
  auto& transactions = settings.transactions.emplace();
  transactions.write_policy = kWritePolicies.at(policy);
  transactions.skip_concurrency_control = skip_locks;
}

void set_table_options(Json asked, const Json& listed, rocksdb::Options& options) {
  if (asked.empty()) return;
  if (!table_options(options)) {
    refuse(asked.begin().key(), asked.front(), "not an option of the chosen table format");
  }
  BlockBasedTableOptions table = *table_options(options);
  if (table.block_cache && (asked.contains("block_cache") || asked.contains("block_cache_type") ||
                            asked.contains("block_cache_shard_bits"))) {
    take_block_cache(asked, table);
  }
  if (asked.contains("bloom_bits") && asked.contains("filter_policy")) {
    refuse("bloom_bits", asked.at("bloom_bits"), "filter_policy is set too; keep one of them");
  }
  if (const double bits = take(asked, "bloom_bits", 0.0); bits > 0) {
    table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(bits));
  }
  for (const auto& [name, value] : asked.items()) {
    if (!try_set(table, set_table, name, value, listed)) throw UnknownOption(name);
  }
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
}

}  // namespace

std::string as_text(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_null()) return "nullptr";
  if (!value.is_structured()) return value.dump();
  std::string text;
  for (const auto& [name, part] : value.items()) {
    if (value.is_array()) text += (text.empty() ? "" : ":") + as_text(part);
    if (value.is_object()) text += name + "=" + as_text(part) + ";";
  }
  return value.is_object() ? "{" + text + "}" : text;
}

Json option_names() {
  Json names{"bloom_bits", "block_cache_shard_bits"};
  for (const Json& section : settings_in_effect({})) {
    for (const auto& option : section.items()) names.push_back(option.key());
  }
  return names;
}

Settings parse_settings(const Json& asked) {
  Settings settings;
  const Json defaults = settings_in_effect(settings);
  Json general_names = defaults.at("db");
  general_names.update(defaults.at("column_family"));

  Json left = asked;
  for (const auto& [name, flag] : switches(settings)) *flag = take(left, name, *flag);
  settings.read.readahead_size = take<size_t>(left, "readahead_size", 0);
  if (take(left, "statistics", false)) settings.options.statistics = rocksdb::CreateDBStatistics();
  const auto perf = take<std::string>(left, "perf_context", "off");
  if (!kPerfLevels.contains(perf)) refuse("perf_context", perf, "expected off, count or time");
  settings.perf_level = kPerfLevels.at(perf);
  take_transactions(left, settings);
  if (const auto rate = take<int64_t>(left, "rate_limiter_bytes_per_sec", 0)) {
    settings.options.rate_limiter.reset(rocksdb::NewGenericRateLimiter(rate));
  }

  // Setting the table's options as one string must not smuggle a dead one in.
  if (const auto nested = left.find("block_based_table_factory"); nested != left.end()) {
    BlockBasedTableOptions spare;
    const Json inner = as_object(as_text(*nested));
    for (const auto& [name, value] : inner.items()) {
      try_set(spare, set_table, name, value, defaults.at("table"));
    }
  }

  Json for_table = Json::object();
  for (const auto& [name, value] : left.items()) {
    if (kPathOptions.contains(name)) refuse(name, value, "rockslab places the files; see rl.Host");
    if (!try_set(settings.options, set_general, name, value, general_names)) {
      for_table[name] = value;
    }
  }
  set_table_options(for_table, defaults.at("table"), settings.options);

  Json in_effect = settings_in_effect(settings);
  in_effect.erase("rockslab");
  refuse_misread_numbers(asked, in_effect);
  if (settings.write.sync && settings.write.disableWAL) {
    refuse("sync", true, "there is no WAL to sync with disable_wal=true");
  }
  return settings;
}

Json settings_in_effect(const Settings& settings) {
  const rocksdb::Options& options = settings.options;
  std::string db, column_family, table;
  check(rocksdb::GetStringFromDBOptions(strict(), options, &db));
  check(rocksdb::GetStringFromColumnFamilyOptions(strict(), options, &column_family));
  check(options.table_factory->GetOptionString(strict(), &table));

  const BlockBasedTableOptions* blocks = table_options(options);
  const auto& transactions = settings.transactions;
  Json ours{
      {"statistics", as_text(options.statistics != nullptr)},
      {"perf_context", name_of(kPerfLevels, settings.perf_level)},
      {"transactions", transactions ? name_of(kWritePolicies, transactions->write_policy) : "off"},
      {"skip_concurrency_control", as_text(transactions && transactions->skip_concurrency_control)},
      {"rate_limiter_bytes_per_sec",
       as_text(options.rate_limiter ? options.rate_limiter->GetBytesPerSecond() : 0)},
      {"readahead_size", as_text(settings.read.readahead_size)},
      {"block_cache", as_text(block_cache_bytes(options))},
      {"block_cache_type", blocks && blocks->block_cache ? blocks->block_cache->Name() : ""}};
  for (const auto& [name, flag] : switches(settings)) ours[name] = as_text(*flag);

  Json family_values = as_object(column_family);
  family_values.emplace("compression_per_level", "");  // RocksDB leaves an empty list out
  Json table_values = as_object(table);
  table_values.erase("block_cache");
  return {{"db", as_object(db)},
          {"column_family", family_values},
          {"table", table_values},
          {"rockslab", ours}};
}

const BlockBasedTableOptions* table_options(const rocksdb::Options& options) {
  return options.table_factory->GetOptions<BlockBasedTableOptions>();
}

uint64_t block_cache_bytes(const rocksdb::Options& options) {
  const BlockBasedTableOptions* table = table_options(options);
  return table && table->block_cache ? table->block_cache->GetCapacity() : 0;
}

}  // namespace rockslab
