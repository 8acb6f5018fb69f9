// One trial: an open database, and the phases that run on it.
#pragma once

#include <optional>

#include "http_service.h"
#include "operation.h"
#include "ram_guard.h"

namespace rockslab {

class Trial {
 public:
  Trial(const Engine& engine, const Json& request, Frontier& frontier);

  // Prepares the database, measures the workload, and lets compaction drain.
  Json measure();

  // Runs the workload on, unmeasured, until the process is killed.
  [[noreturn]] void carry_on();

 private:
  Json footprint() const;

  const Json& request_;
  std::optional<RamGuard> guard_;
  Entries entries_;
  Database database_;
  std::optional<HttpService> service_;
  Subject subject_;
  Json usage_when_opened_;
  uint64_t phases_ = 0;
};

}  // namespace rockslab
