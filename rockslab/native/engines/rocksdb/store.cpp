#include "store.h"

#include <rocksdb/file_checksum.h>
#include <rocksdb/statistics.h>

#include <random>
#include <thread>

namespace rockslab {
namespace {

// Times the CRC32C that the WAL uses, which some builds compute in software. The best of a few.
double checksum_per_kib_ns() {
  constexpr size_t kKib = 16;
  std::string bytes(kKib << 10, 0);
  std::ranges::generate(bytes, std::minstd_rand());
  const auto crc = rocksdb::GetFileChecksumGenCrc32cFactory()->CreateFileChecksumGenerator({});
  auto best = std::chrono::nanoseconds::max();
  for (int attempt = 0; attempt < 20; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    crc->Update(bytes.data(), bytes.size());
    best = std::min(best, std::chrono::steady_clock::now() - start);
  }
  return static_cast<double>(best.count()) / kKib;
}

}  // namespace

std::unique_ptr<rocksdb::DB> open_db(Settings settings, const std::string& path,
                                     Families& families) {
  rocksdb::Options& options = settings.options;
  options.create_if_missing = true;
  std::vector<std::string> names{rocksdb::kDefaultColumnFamilyName};
  if (options.env->FileExists(path + "/CURRENT").ok()) {
    names.clear();
    check(rocksdb::DB::ListColumnFamilies(options, path, &names));
  }
  std::vector<rocksdb::ColumnFamilyDescriptor> descriptors;
  for (const std::string& name : names) descriptors.emplace_back(name, options);

  std::vector<rocksdb::ColumnFamilyHandle*> handles;
  std::unique_ptr<rocksdb::DB> db;
  if (settings.transactions) {
    rocksdb::TransactionDB* made = nullptr;
    check(rocksdb::TransactionDB::Open(options, *settings.transactions, path, descriptors, &handles,
                                       &made));
    db.reset(made);
  } else {
#if ROCKSDB_AT_LEAST(10, 0)
    check(rocksdb::DB::Open(options, path, descriptors, &handles, &db));
#else
    rocksdb::DB* made = nullptr;
    check(rocksdb::DB::Open(options, path, descriptors, &handles, &made));
    db.reset(made);
#endif
  }
  families = Families(handles.begin(), handles.end());
  return db;
}

Store::Store(const Json& config, rl_event_sink sink)
    : events_(std::make_shared<Events>([sink](const Json& event) { sink(event.dump().c_str()); })),
      settings_(parse_settings(config.at("options"))) {
  rocksdb::Options& options = settings_.options;
  const std::string path = config.at("path");
  if (!config.at("wal_path").is_null()) options.wal_dir = config.at("wal_path");
  Events::attach(events_, path, options);
  options.avoid_flush_during_shutdown = true;  // whatever is to be kept has been drained
  db_ = open_db(settings_, path, families_);
  const std::string name = config.value("column_family", rocksdb::kDefaultColumnFamilyName);
  for (const auto& family : families_) {
    if (family->GetName() == name) family_ = family.get();
  }
  if (!family_) throw std::invalid_argument("the database has no column family " + name);
}

rocksdb::Status Store::close() {
  families_.clear();
  return close_db(*db_);
}

Json Store::command(const std::string& name) {
  check(events_->background_status());
  if (name == "options") return options();
  if (name == "gauges") return gauges();
  if (name == "statistics") return statistics();
  if (name == "levels") return levels();
  if (name == "speeds") return {{"checksum_per_kib_ns", checksum_per_kib_ns()}};
  if (name == "flush" || name == "drain") flush();
  if (name == "wait" || name == "drain") wait();
  if (name == "compact") compact();
  return Json::object();
}

uint64_t Store::property(const std::string& name) const {
  std::string value;
  if (!db_->GetProperty(family_, "rocksdb." + name, &value))
    throw std::runtime_error("no property " + name);
  return std::stoull(value);
}

// Opening adjusts some options, so these come from the database and not from what was asked.
Json Store::options() const {
  Settings opened = settings_;
  opened.options = db_->GetOptions(family_);
  Json flat = Json::object();
  for (const Json& section : settings_in_effect(opened)) flat.update(section);
  return flat;
}

Json Store::gauges() const {
  Json gauges{{"l0_files", property("num-files-at-level0")},
              {"pending_compaction_bytes", property("estimate-pending-compaction-bytes")},
              {"memtable_bytes", property("cur-size-all-mem-tables")}};
  // With no_slowdown, writers are turned down and do not wait.
  if (!settings_.write.no_slowdown && property("is-write-stopped") &&
      !property("num-running-flushes") && !property("num-running-compactions")) {
    gauges["stuck"] =
        "Raise level0_stop_writes_trigger, or choose options under which level 0 is compacted.";
  }
  return gauges;
}

Json Store::statistics() const {
  Json counters = Json::object();
  if (const auto& statistics = settings_.options.statistics) {
    for (const auto& [ticker, name] : rocksdb::TickersNameMap) {
      counters[name] = statistics->getTickerCount(ticker);
    }
  }
  return counters;
}

Json Store::levels() const {
  rocksdb::ColumnFamilyMetaData tree;
  db_->GetColumnFamilyMetaData(family_, &tree);
  Json sizes = Json::object();
  for (const auto& level : tree.levels) {
    if (level.files.empty()) continue;
    sizes[std::to_string(level.level)] = {{"files", level.files.size()}, {"bytes", level.size}};
  }
  return sizes;
}

void Store::flush() {
  rocksdb::FlushOptions options;
  options.allow_write_stall = true;
  check(db_->Flush(options, family_));
}

void Store::compact() {
  rocksdb::CompactRangeOptions options;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  options.allow_write_stall = true;  // or it would wait for a stall that may never end
  check(db_->CompactRange(options, family_, nullptr, nullptr));
}

// Polls, because WaitForCompact() is missing from older versions.
void Store::wait() {
  while (property("num-running-flushes") > 0 || property("mem-table-flush-pending")) {
    check(events_->background_status());
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  // A compaction can be "pending" for ever, if it is disabled or the picker finds nothing to do.
  const int patience_ms = settings_.options.disable_auto_compactions ? 0 : 500;
  for (int idle_ms = 0; idle_ms < patience_ms; ++idle_ms) {
    check(events_->background_status());
    const auto running = [&] { return property("num-running-compactions") > 0; };
    if (running()) {
      idle_ms = 0;
    } else if (!property("compaction-pending") && !running()) {
      return;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace rockslab
