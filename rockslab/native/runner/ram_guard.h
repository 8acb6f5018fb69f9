// Ends a trial whose files in RAM outgrow their allowance. A ramfs has no limit of its own, and the
// kernel cannot reclaim it, so it would take the machine's memory and wake the OOM killer.
#pragma once

#include <thread>

#include "clock.h"
#include "usage.h"

namespace rockslab {

class RamGuard {
 public:
  // `spec` has the "folders" in RAM, and "limit_bytes" for them and this process together.
  explicit RamGuard(const Json& spec)
      : thread_([&spec](std::stop_token stop) { watch(spec, stop); }) {}

 private:
  static void watch(const Json& spec, std::stop_token stop) {
    const std::vector<std::string> folders = spec.at("folders");
    const uint64_t limit = spec.at("limit_bytes");
    while (!stop.stop_requested()) {
      uint64_t used = rss_bytes();
      for (const uint64_t bytes : file_bytes(folders)) used += bytes;
      if (used > limit) {
        fail("its files in RAM and its own memory outgrew the " + std::to_string(limit >> 20) +
             " MiB that can be spared. Write less, or keep the data on disk.");
      }
      // No sooner than the rest could fill, at a speed that no writer reaches.
      constexpr uint64_t kBytesPerMs = 20 << 20;
      const std::chrono::milliseconds pause(std::max<uint64_t>((limit - used) / kBytesPerMs, 2));
      sleep_unless_stopped(pause, stop);
    }
  }

  std::jthread thread_;
};

}  // namespace rockslab
