// rl_describe: checks the options, and says what the planner needs to know about them.

#include <rocksdb/env.h>

#include <regex>

#include "store.h"

namespace rockslab {
namespace {

// Collects the "X supported: Y" lines that RocksDB logs when it opens: its only account of how it
// was built.
class FeatureLog : public rocksdb::Logger {
 public:
  using Logger::Logv;

  void Logv(const char* format, va_list arguments) override {
    static const std::regex feature(R"(^\s*(\S.*) supported: (.*)$)");
    char line[256];
    std::vsnprintf(line, sizeof line, format, arguments);
    std::cmatch match;
    if (std::strstr(line, " supported: ") && std::regex_match(line, match, feature) &&
        match[2] != "0") {
      features[match[1]] = match[2];
    }
  }

  std::map<std::string, std::string> features;
};

// Opens an empty database in memory: RocksDB refuses some combinations of options only then.
Json open_in_memory(Settings settings) {
  const std::unique_ptr<rocksdb::Env> memory(rocksdb::NewMemEnv(rocksdb::Env::Default()));
  const auto log = std::make_shared<FeatureLog>();
  settings.options.env = memory.get();
  settings.options.info_log = log;
  // Files in memory cannot be mapped. Beside direct reads the option stays, to be refused.
  settings.options.allow_mmap_reads &= settings.options.use_direct_reads;
  try {
    Families families;
    const auto db = open_db(settings, "/check", families);
    families.clear();
  } catch (const std::exception& error) {
    throw std::invalid_argument(std::string("RocksDB refuses these options: ") + error.what());
  }
  return log->features;
}

// The options on which a dataset's files depend. Arms that agree on these share one dataset.
Json layout(const Json& in_effect, bool ingested) {
  static const std::regex only_while_writing(
      "write_buffer_size|max_write_buffer_.*|min_write_buffer_.*|level0_.*|memtable_.*|"
      ".*_pending_compaction_bytes_limit|disable_auto_compactions");
  Json options = in_effect.at("table");
  options.erase("no_block_cache");
  for (const auto& [name, value] : in_effect.at("column_family").items()) {
    if (!ingested || !std::regex_match(name, only_while_writing)) options[name] = value;
  }
  if (!ingested) options.update(in_effect.at("db"));
  return options;
}

Json describe(const Settings& settings) {
  const rocksdb::Options& options = settings.options;
  const Json in_effect = settings_in_effect(settings);
  const char* durability = settings.write.sync ? "synced" : "logged";
  if (settings.write.disableWAL) durability = "none";
  if (options.manual_wal_flush && !settings.write.disableWAL && !settings.write.sync) {
    durability = "buffered";
  }
  // SstFileWriter cannot write blob files or plain tables, and only levelled trees have layers to
  // fill.
  const bool can_ingest = !options.enable_blob_files && table_options(options);
  return {{"version", rocksdb::GetRocksVersionAsString(true)},
          {"features", open_in_memory(settings)},
          {"durability", durability},
          {"compresses", options.compression != rocksdb::kNoCompression},
          {"compacts", !options.disable_auto_compactions},
          {"can_ingest", can_ingest},
          {"can_layer", can_ingest && options.compaction_style == rocksdb::kCompactionStyleLevel},
          {"can_snapshot", true},
          {"can_compact", true},
          {"can_merge", options.merge_operator != nullptr},
          {"can_sync", !settings.write.disableWAL},
          {"can_reverse", table_options(options) != nullptr},
          {"option_names", option_names()},
          {"can_place_wal", true},
          {"can_notify",
           ROCKSDB_AT_LEAST(9, 4) && !settings.transactions && !settings.write.disableWAL},
          {"immutable_suffixes", Json::array({".sst", ".blob"})},
          {"cache_bytes", block_cache_bytes(options)},
          {"write_buffer_bytes", options.write_buffer_size * options.max_write_buffer_number},
          {"ingested_layout", layout(in_effect, true)},
          {"written_layout", layout(in_effect, false)}};
}

}  // namespace
}  // namespace rockslab

int rl_describe(const char* config, char** text) {
  using namespace rockslab;
  return guarded(text, [&] {
    try {
      return reply(text, describe(parse_settings(Json::parse(config).at("options"))));
    } catch (const UnknownOption& option) {
      return reply(text, {{"unknown_option", option.name}, {"option_names", option_names()}});
    } catch (const RefusedOption& option) {
      return reply(text, {{"refused_option", option.name}, {"message", option.what()}});
    }
  });
}
