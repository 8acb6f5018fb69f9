// The one clock for latencies, schedules and engine events.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <limits>
#include <stop_token>

#if defined(__x86_64__)
#include <x86intrin.h>
#endif

namespace rockslab {

constexpr int64_t kNever = std::numeric_limits<int64_t>::max();

inline int64_t to_ns(double seconds) { return static_cast<int64_t>(seconds * 1e9 + 0.5); }

// Returns false, early, once a stop is asked for.
inline bool sleep_unless_stopped(std::chrono::milliseconds time, std::stop_token stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

// Reads the CPU's time-stamp counter where the kernel itself trusts it, which costs about half of
// a call to the monotonic clock. Elsewhere it reads the monotonic clock.
class Clock {
 public:
  // Call once, before any thread starts.
  static void calibrate();

  static const char* source() { return ns_per_tick_ > 0 ? "tsc" : "monotonic"; }

  static int64_t now_ns() {
#if defined(__x86_64__)
    if (ns_per_tick_ > 0) {
      const auto ticks = static_cast<int64_t>(__rdtsc() - first_tick_);
      return static_cast<int64_t>(static_cast<double>(ticks) * ns_per_tick_);
    }
#endif
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  }

 private:
  static inline double ns_per_tick_ = 0;
  static inline uint64_t first_tick_ = 0;
};

}  // namespace rockslab
