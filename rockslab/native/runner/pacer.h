// An open-loop schedule: each operation is due at a fixed time, however long earlier ones took.
#pragma once

#include <sys/prctl.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <thread>

#include "clock.h"
#include "output.h"

namespace rockslab {

class Pacer {
 public:
  // The group's lanes take the slots of one schedule in turn. `burst` slots are due at once.
  Pacer(const Json& group, uint64_t lane, uint64_t lanes, int64_t start_ns)
      : period_ns_(1e9 / group.at("rate").get<double>()),
        burst_(group.at("burst")),
        slot_(lane),
        stride_(lanes),
        spin_(group.at("spin")),
        start_ns_(start_ns) {
    prctl(PR_SET_TIMERSLACK, 1);  // by default the kernel may wake this thread 50 µs late
  }

  int64_t due_ns() const {
    return start_ns_ + static_cast<int64_t>((slot_ - slot_ % burst_) * period_ns_);
  }
  void advance() { slot_ += stride_; }

  // Returns when the operation is due, or at `end_ns`, which another thread may bring forward.
  void wait(const std::atomic<int64_t>& end_ns) const {
    const int64_t due = due_ns();
    while (Clock::now_ns() < std::min(due, end_ns.load(std::memory_order_relaxed))) {
      if (!spin_ || due - Clock::now_ns() > kSpinNs) {
        std::this_thread::sleep_for(std::chrono::nanoseconds(rest_ns(end_ns)));
      }
    }
  }

  // How long the thread may sleep before it looks again. Not above zero while it is to spin.
  int64_t rest_ns(const std::atomic<int64_t>& end_ns) const {
    const int64_t left =
        std::min(due_ns(), end_ns.load(std::memory_order_relaxed)) - Clock::now_ns();
    return std::min(left - (spin_ ? kSpinNs : 0), kNapNs);
  }

 private:
  static constexpr int64_t kSpinNs = 2'000'000;  // longer than a late wake-up
  static constexpr int64_t kNapNs = 10'000'000;

  double period_ns_;
  uint64_t burst_;
  uint64_t slot_;
  uint64_t stride_;
  bool spin_;
  int64_t start_ns_;
};

}  // namespace rockslab
