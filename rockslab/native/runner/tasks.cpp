#include "tasks.h"

#include <string_view>

#include "clock.h"
#include "phase.h"
#include "usage.h"

namespace rockslab {
namespace {

// Counts what the database holds. Equal contents give equal digests, on any engine.
Json take_census(const Database& database) {
  uint64_t digest = 0;
  rl_scan_request scan{};
  scan.start = {"", 0};
  scan.limit = kNever;
  scan.context = &digest;
  scan.visit = [](void* context, rl_entry entry) {
    uint64_t& sum = *static_cast<uint64_t*>(context);
    for (const rl_bytes part : {entry.key, entry.value}) {
      sum = mix(sum + std::hash<std::string_view>{}({part.data, part.size}));
    }
  };
  Session(database).scan(scan);
  return {{"keys", scan.entries}, {"bytes", scan.bytes}, {"digest", std::to_string(digest)}};
}

}  // namespace

Json ingest_task(const Engine& engine, const Json& request) {
  const Json& dataset = request.at("dataset");
  const Entries entries(dataset);
  const rl_source source{.count = dataset.at("keys"),
                         .key_size = entries.key_size(),
                         .layered = dataset.at("shape") == "layered",
                         .threads = request.at("threads"),
                         .context = &entries,
                         .entry = [](const void* context, uint64_t index, char* key) {
                           const auto& from = *static_cast<const Entries*>(context);
                           from.blank_key(key);
                           return rl_entry{from.write_key(index, key), from.value(index)};
                         }};
  engine.ingest(request.at("engine"), source);
  return Json::object();
}

Json trial_task(const Engine& engine, const Json& request) {
  const Json& config = request.at("engine");
  std::vector<std::string> folders{config.at("path")};
  if (!config.at("wal_path").is_null()) folders.push_back(config.at("wal_path"));

  const Entries entries(request.at("dataset"));
  Frontier frontier(request.at("first_new_index"));
  const Database database(engine, config);
  const Subject subject{database, entries, frontier, request.at("verify"), request.at("seed")};

  const Json opened = read_usage();
  const auto footprint = [&] {
    const Json now = read_usage();
    const auto since_opened = [&](const char* name) {
      return now.at(name).get<double>() - opened.at(name).get<double>();
    };
    return Json{{"file_bytes", file_bytes(folders)},
                {"levels", database.command("levels")},
                {"device_write_bytes", since_opened("device_write_bytes")},
                {"cpu_s", since_opened("user_s") + since_opened("system_s")},
                {"wall_s", since_opened("wall_s")}};
  };

  uint64_t phase = 0, written_bytes = 0;
  for (const Json& workload : request.at("before")) {
    written_bytes += run_untimed(workload, subject, derive_seed(subject.seed, ++phase));
  }
  Json result = run_timed(request.at("workload"), subject, derive_seed(subject.seed, 0));
  result["written_bytes"] = result.at("written_bytes").get<uint64_t>() + written_bytes;
  result["peak_rss_bytes"] = peak_rss_bytes();
  result["at_end"] = footprint();
  if (request.at("drain")) {
    database.command("drain");
    result["drained"] = footprint();
  }
  if (request.at("census")) result["census"] = take_census(database);
  result["options"] = database.command("options");
  result["clock"] = Clock::source();
  return result;
}

}  // namespace rockslab
