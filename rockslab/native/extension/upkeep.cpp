// Column families, flushes and compactions, and what a database tells of itself.

#include <rocksdb/statistics.h>

#include "database.h"

namespace rockslab {
namespace {

using Row = nb::typed<nb::dict, nb::str, nb::any>;

std::shared_ptr<Family> create_family(Core& core, Bytes name, nb::handle recipe) {
  core.require_writable();
  const rocksdb::Options options = core.callbacks.settings_from(recipe).options;
  rocksdb::ColumnFamilyHandle* handle = nullptr;
  core.run([&, its = name.slice().ToString()] {
    return core.db->CreateColumnFamily(options, its, &handle);
  });
  return core.add_family(handle, options);
}

void drop_family(Core& core, Family& family) {
  core.require_writable();
  core.run([&, handle = core.family(&family).handle] { return core.db->DropColumnFamily(handle); });
  family.dropped = true;
}

std::vector<std::shared_ptr<Family>> live_families(Core& core) {
  auto live = core.families;
  std::erase_if(live, [](const auto& family) { return family->dropped; });
  return live;
}

void flush(Core& core, const Family* family) {
  core.require_writable();
  std::vector<rocksdb::ColumnFamilyHandle*> handles;
  for (const auto& each : live_families(core)) {
    if (!family || each.get() == &core.family(family)) handles.push_back(each->handle);
  }
  core.run([&] { return core.db->Flush({}, handles); });
}

void flush_wal(Core& core, bool sync) {
  core.require_writable();
  core.run([&] { return core.db->FlushWAL(sync); });
}

void wait_for_compaction(Core& core) {
  core.require_writable();
  core.run([&] { return core.db->WaitForCompact({}); });
}

void compact_range(Core& core, Bytes begin, Bytes end, const Family* family, bool change_level,
                   int target_level, const std::string& bottommost) {
  core.require_writable();
  using Bottommost = rocksdb::BottommostLevelCompaction;
  static const std::map<std::string, Bottommost> choices{
      {"skip", Bottommost::kSkip},
      {"if_compaction_filter", Bottommost::kIfHaveCompactionFilter},
      {"force", Bottommost::kForce}};
  if (!choices.contains(bottommost)) {
    throw std::invalid_argument(
        "bottommost_level_compaction must be 'skip', 'if_compaction_filter' or 'force'.");
  }
  rocksdb::CompactRangeOptions options;
  options.change_level = change_level;
  options.target_level = target_level;
  options.bottommost_level_compaction = choices.at(bottommost);
  auto first = begin.unless_none(), last = end.unless_none();
  core.run([&, handle = core.family(family).handle] {
    return core.db->CompactRange(options, handle, pointer_to(first), pointer_to(last));
  });
}

void set_options(Core& core, const std::string& named, bool of_database, const Family* family) {
  core.require_writable();
  std::unordered_map<std::string, std::string> changes;
  const Json asked = Json::parse(named);
  for (const auto& [name, value] : asked.items()) changes[name] = as_text(value);
  core.run([&, handle = core.family(family).handle] {
    return of_database ? core.db->SetDBOptions(changes) : core.db->SetOptions(handle, changes);
  });
}

MaybeBytes get_property(Core& core, Bytes name, const Family* family) {
  std::string value;
  const bool known = without_gil([&, handle = core.family(family).handle, its = name.slice()] {
    return core.db->GetProperty(handle, its, &value);
  });
  return known ? MaybeBytes(to_python(value)) : std::nullopt;
}

std::vector<Row> live_files(Core& core) {
  std::vector<rocksdb::LiveFileMetaData> files;
  without_gil([&] { core.db->GetLiveFilesMetaData(&files); });
  std::vector<Row> rows;
  for (const auto& file : files) {
    nb::dict row;
    row["name"] = file.name;
    row["column_family"] = to_python(file.column_family_name);
    row["level"] = file.level;
    row["size"] = file.size;
    row["entries"] = file.num_entries;
    row["smallestkey"] = to_python(file.smallestkey);
    row["largestkey"] = to_python(file.largestkey);
    row["smallest_seqno"] = file.smallest_seqno;
    row["largest_seqno"] = file.largest_seqno;
    rows.emplace_back(row);
  }
  return rows;
}

std::string statistics(Core& core) {
  const auto& kept = core.settings.options.statistics;
  if (!kept) fail("NotSupported", "Open the database with Options(statistics=True).");
  Json rows = Json::object();
  for (const auto& [ticker, name] : rocksdb::TickersNameMap) {
    rows[name] = {{"count", kept->getTickerCount(ticker)}};
  }
  for (const auto& [histogram, name] : rocksdb::HistogramsNameMap) {
    rocksdb::HistogramData data;
    kept->histogramData(histogram, &data);
    rows[name] = {{"count", data.count}};
    if (data.count == 0) continue;
    rows[name].update({{"mean", data.average},
                       {"p50", data.median},
                       {"p99", data.percentile99},
                       {"max", data.max}});
  }
  return rows.dump();
}

}  // namespace

void bind_upkeep(DatabaseClass& db) {
  const auto family = "column_family"_a = nb::none();
  def_call(db, "_create_column_family", create_family, "name"_a, "recipe"_a);
  def_call(db, "drop_column_family", drop_family, "column_family"_a);
  def_call(db, "_column_families", live_families);
  def_call(db, "snapshot", Snapshot::take, "The database as it is now, for reads' `snapshot=`.");
  def_call(db, "flush", flush, family, "Writes one column family's memtables, or all, to files.");
  def_call(db, "flush_wal", flush_wal, "sync"_a = false);
  def_call(db, "wait_for_compaction", wait_for_compaction, "Until no flush or compaction is due.");
  def_call(db, "compact_range", compact_range, "begin"_a = nb::none(), "end"_a = nb::none(), family,
           "change_level"_a = false, "target_level"_a = -1,
           "bottommost_level_compaction"_a = "if_compaction_filter");
  def_call(db, "_set_options", set_options, "named"_a, "of_database"_a, family);
  def_call(db, "get_property", get_property, "prop"_a, family);
  def_call(db, "get_live_files_metadata", live_files);
  def_call(db, "_statistics", statistics);
  db.def("_events", [](Database& self) { return self.core->events(); });
}

}  // namespace rockslab
