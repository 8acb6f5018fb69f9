// One thread of a group.
#pragma once

#include <latch>

#include "recorder.h"

namespace rockslab {

// The times that a phase's threads share. The warm-up runs from begin_ns to start_ns.
struct Schedule {
  int64_t begin_ns = 0;
  std::atomic<int64_t> start_ns = 0;
  std::atomic<int64_t> end_ns = kNever;  // brought forward when the counted groups finish
  int64_t interval_ns = 0;
};

class Worker {
 public:
  // `thread` counts within the group, and `number` within the phase.
  Worker(Group& group, const Subject& subject, uint64_t thread, size_t number)
      : group_(group), subject_(subject), thread_(thread), recorder_(group, thread, number) {}

  // Counts `ready` down once set up, and starts when `go` opens.
  void run(const Schedule& schedule, Collector& collector, std::latch& ready, std::latch& go);

  // Valid after run():
  int64_t finished_ns() const { return finished_ns_; }
  const Json& counters() const { return counters_; }
  const Recorder& recorder() const { return recorder_; }

 private:
  void call_engine(Session& session, const Stretch& stretch);

  Group& group_;
  const Subject& subject_;
  uint64_t thread_;
  Recorder recorder_;
  int64_t finished_ns_ = 0;
  Json counters_;
};

}  // namespace rockslab
