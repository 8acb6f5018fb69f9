// RocksDB's per-thread counters: its perf context and its I/O statistics.
#pragma once

#include <rocksdb/iostats_context.h>
#include <rocksdb/perf_context.h>

#include <regex>

#include "engines/boundary.h"

namespace rockslab {

// This thread's counters since the last call.
inline Json take_thread_counters() {
  Json counters = Json::object();
  // RocksDB lists them only as text, in "name = 123" pairs.
  const auto add = [&](const std::string& printed, const std::string& prefix) {
    static const std::regex pair(R"((\w+) = (\d+)(,|$))");
    for (std::sregex_iterator at(printed.begin(), printed.end(), pair), end; at != end; ++at) {
      counters[prefix + (*at)[1].str()] = std::stoull((*at)[2]);
    }
  };
  add(rocksdb::get_perf_context()->ToString(), "");
  add(rocksdb::get_iostats_context()->ToString(), "io_");
  counters.erase("io_thread_pool_id");
  rocksdb::get_perf_context()->Reset();
  rocksdb::get_iostats_context()->Reset();
  return counters;
}

}  // namespace rockslab
