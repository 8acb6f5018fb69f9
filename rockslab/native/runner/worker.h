// One thread of a group.
#pragma once

#include <latch>

#include "recorder.h"

namespace rockslab {

// A part of a phase, which all threads enter together. Its times are set before `go` opens.
struct Part {
  explicit Part(size_t threads) : ready(threads) {}

  void enter() {
    ready.count_down();
    go.wait();
  }

  std::latch ready;
  std::latch go{1};
  int64_t start_ns = 0;
  std::atomic<int64_t> end_ns = kNever;  // brought forward when the counted groups finish
};

// The timed part waits for the warm-up's last call, which would take its time and not be counted.
struct Schedule {
  std::optional<Part> warmup;
  Part timed;
  int64_t interval_ns;
};

class Worker {
 public:
  // `thread` counts within the group, and `number` within the phase.
  Worker(Group& group, const Subject& subject, uint64_t thread, size_t number)
      : group_(group), subject_(subject), thread_(thread), recorder_(group, thread, number) {}

  void run(Schedule& schedule, Collector& collector);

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
