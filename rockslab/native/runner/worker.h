// One thread of a group: the timed loop.
#pragma once

#include <atomic>
#include <latch>

#include "clock.h"
#include "collector.h"
#include "operation.h"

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
  // `number` is unique in the phase. The group's operations are numbered from `first_operation`.
  Worker(const Json& group, const Subject& subject, uint64_t thread, uint64_t group_seed,
         size_t number, size_t first_operation);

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
    int64_t start_ns;
    const std::atomic<int64_t>& end_ns;
    uint64_t quota;
    int64_t interval_ns;
    Collector* collector;  // null in the warm-up
  };

  void loop(Session& session, const Stretch& stretch);
  size_t pick(Random& random) const;
  void hand_over(int64_t interval, Collector* collector);

  const Json& group_;
  const Subject& subject_;
  uint64_t thread_;
  uint64_t threads_;
  uint64_t group_seed_;
  size_t number_;
  size_t first_operation_;
  std::vector<double> cumulative_weights_;
  std::vector<Tally> tallies_;
  std::vector<Traced> trace_;

  int64_t finished_ns_ = 0;
  uint64_t written_bytes_ = 0;
  Json counters_;
};

}  // namespace rockslab
