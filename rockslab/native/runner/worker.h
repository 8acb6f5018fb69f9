// One thread of a group: the timed loop.
#pragma once

#include <atomic>
#include <latch>

#include "clock.h"
#include "collector.h"
#include "operation.h"
#include "turns.h"

namespace rockslab {

// The times that a phase's threads share. The warm-up runs from begin_ns to start_ns.
struct Schedule {
  int64_t begin_ns = 0;
  std::atomic<int64_t> start_ns = 0;
  std::atomic<int64_t> end_ns = kNever;  // brought forward when the counted groups finish
  int64_t interval_ns = 0;
};

// What the threads of one group share.
struct Group {
  const Json& spec;
  uint64_t seed;
  size_t first_operation;  // its operations are numbered from here, within the phase
  Turns warmup_turns{spec.at("threads")};
  Turns timed_turns{spec.at("threads")};
};

class Worker {
 public:
  // `thread` counts within the group, and `number` within the phase.
  Worker(Group& group, const Subject& subject, uint64_t thread, size_t number);

  // Counts `ready` down once set up, and starts when `go` opens.
  void run(const Schedule& schedule, Collector& collector, std::latch& ready, std::latch& go);

  // Valid after run():
  int64_t finished_ns() const { return finished_ns_; }
  uint64_t written_bytes() const { return written_bytes_; }  // the warm-up's too
  const Json& counters() const { return counters_; }
  void emit_trace() const;

 private:
  struct Traced {
    size_t operation;
    uint64_t index;
    int64_t start_ns;
    int64_t service_ns;
  };

  // A stretch of the loop with its own seeds: the warm-up or the timed part.
  struct Stretch {
    uint64_t seed;
    Turns& turns;
    int64_t start_ns;
    const std::atomic<int64_t>& end_ns;
    uint64_t quota;
    int64_t interval_ns;
    Collector* collector;  // null in the warm-up
  };

  void loop(Session& session, const Stretch& stretch);
  size_t pick(Random& random) const;
  void hand_over(int64_t interval, Collector* collector);

  Group& group_;
  const Subject& subject_;
  uint64_t thread_;
  uint64_t threads_;
  size_t number_;
  std::vector<double> cumulative_weights_;
  std::vector<Tally> tallies_;
  std::vector<Traced> trace_;

  int64_t finished_ns_ = 0;
  uint64_t written_bytes_ = 0;
  Json counters_;
};

}  // namespace rockslab
