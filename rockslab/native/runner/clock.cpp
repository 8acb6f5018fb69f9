#include "clock.h"

#include <fstream>
#include <string>
#include <thread>

namespace rockslab {

void Clock::calibrate() {
#if defined(__x86_64__)
  std::string kernel_source;
  std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >>
      kernel_source;
  if (kernel_source != "tsc") return;

  struct Reading {
    uint64_t tick = 0;
    int64_t ns = 0;
  };
  // The tightest of several tries, so that an interrupt between the two clocks cannot skew it.
  const auto read_both = [] {
    Reading best;
    int64_t best_gap = kNever;
    for (int attempt = 0; attempt < 32; ++attempt) {
      const int64_t before = now_ns();
      const uint64_t tick = __rdtsc();
      const int64_t gap = now_ns() - before;
      if (gap < best_gap) {
        best_gap = gap;
        best = {tick, before + gap / 2};
      }
    }
    return best;
  };
  const Reading first = read_both();
  std::this_thread::sleep_for(std::chrono::milliseconds(4));  // good to about 10 parts per million
  const Reading last = read_both();
  first_tick_ = first.tick;
  ns_per_tick_ =
      static_cast<double>(last.ns - first.ns) / static_cast<double>(last.tick - first.tick);
#endif
}

}  // namespace rockslab
