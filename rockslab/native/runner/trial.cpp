#include "trial.h"

#include "clock.h"
#include "phase.h"
#include "usage.h"

namespace rockslab {
namespace {

// Counts what the database holds. With `read_values` there is also a digest, which equal contents
// make equal on any engine. Without, every value is taken to have its dataset's size.
Json take_census(const Database& database, const Entries& entries, bool read_values) {
  uint64_t digest = 0;
  rl_scan_request scan{};
  scan.limit = kNever;
  scan.keys_only = !read_values;
  scan.context = &digest;
  if (read_values) {
    scan.visit = [](void* context, rl_entry entry) {
      uint64_t& sum = *static_cast<uint64_t*>(context);
      for (const rl_bytes part : {entry.key, entry.value}) {
        sum = mix(sum + std::hash<std::string_view>{}(view(part)));
      }
    };
  }
  Session(database).scan(scan);
  if (!read_values) {
    return {{"keys", scan.entries}, {"bytes", scan.bytes + scan.entries * entries.value(0).size}};
  }
  return {{"keys", scan.entries}, {"bytes", scan.bytes}, {"digest", std::to_string(digest)}};
}

}  // namespace

Trial::Trial(const Engine& engine, const Json& request, Frontier& frontier)
    : request_(request),
      entries_(request.at("dataset")),
      database_(engine, request.at("engine")),
      subject_{database_,
               entries_,
               frontier,
               request.at("engine").at("path"),
               request.at("verify"),
               request.at("seed"),
               request.at("endpoint")},
      usage_when_opened_(read_usage(subject_.folder)) {
  if (!request.at("ram").is_null()) guard_.emplace(request.at("ram"));
  if (!request.at("service").is_null()) {
    subject_.endpoint["port"] = service_.emplace(database_, request.at("service")).port();
  }
}

Json Trial::measure() {
  uint64_t written_bytes = 0;
  Json steps = Json::array();
  for (const Json& workload : request_.at("before")) {
    const uint64_t seed = derive_seed(subject_.seed, ++phases_);
    if (!workload.at("measured")) {
      written_bytes += run_untimed(workload, subject_, seed);
      continue;
    }
    Json& step = steps.emplace_back(run_timed(workload, subject_, seed));
    written_bytes += step.at("written_bytes").get<uint64_t>();
    step["written_bytes"] = written_bytes;
    step["at_end"] = footprint();
    emit("step", Json::object());
  }
  Json result = run_timed(request_.at("workload"), subject_, derive_seed(subject_.seed, 0));
  result["written_bytes"] = result.at("written_bytes").get<uint64_t>() + written_bytes;
  result["steps"] = steps;
  result["peak_rss_bytes"] = peak_rss_bytes();
  result["at_end"] = footprint();
  if (request_.at("drain")) {
    database_.command("drain");
    result["drained"] = footprint();
  }
  if (request_.at("census"))
    result["census"] = take_census(database_, entries_, request_.at("digest"));
  result["options"] = database_.command("options");
  result["speeds"] = database_.command("speeds");
  result["clock"] = Clock::source();
  return result;
}

void Trial::carry_on() {
  Json endless = request_.at("workload");
  endless["seconds"] = nullptr;
  for (Json& group : endless.at("groups")) group["count"] = nullptr;
  run_untimed(endless, subject_, derive_seed(subject_.seed, ++phases_));
  fail("a workload without an end has ended");
}

Json Trial::footprint() const {
  const Json& config = request_.at("engine");
  std::vector<std::string> folders{config.at("path")};
  if (!config.at("wal_path").is_null()) folders.push_back(config.at("wal_path"));
  const Json now = read_usage(subject_.folder);
  const auto since_opened = [&](const char* name) {
    return now.at(name).get<double>() - usage_when_opened_.at(name).get<double>();
  };
  return {{"file_bytes", file_bytes(folders)},
          {"levels", database_.command("levels")},
          {"device_write_bytes", since_opened("device_write_bytes")},
          {"cpu_s", since_opened("user_s") + since_opened("system_s")},
          {"wall_s", since_opened("wall_s")}};
}

}  // namespace rockslab
