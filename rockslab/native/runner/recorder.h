// What one thread measures: its tallies, handed over interval by interval, and its trace.
#pragma once

#include <atomic>
#include <optional>

#include "collector.h"
#include "operation.h"
#include "pacer.h"

namespace rockslab {

// What the threads of one group share.
struct Group {
  const Json& spec;
  uint64_t seed;
  size_t first_operation;  // its operations are numbered from here, within the phase
  Turns warmup_turns{spec.at("threads")};
  Turns timed_turns{spec.at("threads")};

  // Each lane's count of calls, by operation, on a cache line of its own.
  struct alignas(64) Calls {
    uint64_t count = 0;
  };
  std::vector<Calls> calls{lanes() * spec.at("operations").size()};

  uint64_t lanes() const {
    return spec.at(spec.at("connections").is_null() ? "threads" : "connections");
  }
};

// A stretch of a thread's loop with its own seeds: the warm-up or the timed part.
struct Stretch {
  uint64_t seed;
  Turns& turns;
  int64_t start_ns;
  const std::atomic<int64_t>& end_ns;
  int64_t interval_ns;
  Collector* collector;  // null in the warm-up

  bool is_over(int64_t now_ns) const { return now_ns >= end_ns.load(std::memory_order_relaxed); }
};

// One source of operations, made one at a time: a thread, or one of its connections.
class Lane {
 public:
  Lane(Group& group, const Subject& subject, const Stretch& stretch, uint64_t lane);

  // Picks and prepares the next operation. False once the lane has made its share of the count.
  bool prepare() {
    if (left_ == 0) return false;
    --left_;
    picked_ = operations_.size() == 1 ? 0 : pick();
    operation().prepare(random_);
    return true;
  }

  Operation& operation() const { return *operations_[picked_]; }
  const std::optional<Pacer>& pacer() const { return pacer_; }

 private:
  friend class Recorder;

  size_t pick();

  Random random_;
  std::vector<std::unique_ptr<Operation>> operations_;
  std::vector<double> cumulative_weights_;
  std::optional<Pacer> pacer_;
  uint64_t left_ = kNever;
  size_t picked_ = 0;
  int64_t free_since_ns_;
};

class Recorder {
 public:
  // `thread` counts within the group, and `worker` within the phase.
  Recorder(const Group& group, uint64_t thread, size_t worker);

  void begin(const Stretch& stretch);
  void end();

  // Takes the outcome of the lane's prepared operation, and moves the lane's schedule on.
  void record(Lane& lane, int status, int64_t start_ns, int64_t end_ns) {
    // An operation belongs to the interval in which it ends.
    if (end_ns >= interval_end_ns_) [[unlikely]] {
      enter_interval_of(end_ns);
    }
    Tally& tally = tallies_[lane.picked_];
    lane.operation().count(status, tally.counts);
    // A refusal comes at once, and in great numbers: it would drown the real latencies.
    const bool timed = status != RL_BUSY;
    if (timed) tally.service.record(end_ns - start_ns);
    if (status == RL_MISS) tally.miss.record(end_ns - start_ns);
    if (lane.pacer_) {
      const int64_t due_ns = lane.pacer_->due_ns();
      if (timed) tally.response.record(end_ns - due_ns);
      tally.lateness.record(start_ns - std::max(due_ns, lane.free_since_ns_));
      lane.pacer_->advance();
      lane.free_since_ns_ = end_ns;
    }
    if (trace_.size() < traced_) {
      trace_.push_back({lane.picked_, lane.operation().first_index(), start_ns, end_ns - start_ns});
    }
  }

  uint64_t written_bytes() const { return written_bytes_; }  // the warm-up's too
  void emit_trace() const;

 private:
  struct Traced {
    size_t operation;
    uint64_t index;
    int64_t start_ns;
    int64_t service_ns;
  };

  void enter_interval_of(int64_t time_ns);
  void hand_over();

  const Group& group_;
  uint64_t thread_;
  size_t worker_;
  const Stretch* stretch_ = nullptr;
  int64_t interval_ = 0;
  int64_t interval_end_ns_ = 0;
  std::vector<Tally> tallies_;
  size_t traced_ = 0;
  std::vector<Traced> trace_;
  uint64_t written_bytes_ = 0;
};

}  // namespace rockslab
