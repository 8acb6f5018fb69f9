// Samples an engine's gauges. That is also how a phase notices a failure in the background, and
// writers that would wait for ever.
#pragma once

#include "clock.h"
#include "database.h"

namespace rockslab {

class Gauges {
 public:
  Gauges(const Database& database, const Json& workload)
      : database_(database), writes_(workload.at("writes")) {}

  Json sample() {
    Json gauges = database_.command("gauges");
    const std::string remedy = gauges.value("stuck", "");
    gauges.erase("stuck");
    if (remedy.empty() || !writes_) {
      stuck_samples_ = 0;
    } else if (++stuck_samples_ == 1) {
      stuck_since_ns_ = Clock::now_ns();
    } else if (stuck_samples_ >= kSamples && Clock::now_ns() - stuck_since_ns_ >= kPatienceNs) {
      fail("the engine has stopped writes, and runs nothing that would let them go on. " + remedy);
    }
    return gauges;
  }

 private:
  // An engine also looks stuck for a moment between two background jobs.
  static constexpr int kSamples = 10;
  static constexpr int64_t kPatienceNs = 2'000'000'000;

  const Database& database_;
  const bool writes_;
  int stuck_samples_ = 0;
  int64_t stuck_since_ns_ = 0;
};

}  // namespace rockslab
