// The end of a growing key range: appending threads move it, and "latest" readers follow it.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>

namespace rockslab {

class Frontier {
 public:
  explicit Frontier(uint64_t keys) : claimed_(keys), written_(keys) {}

  // Reserves `count` new indexes and returns the first.
  uint64_t claim(uint64_t count) { return claimed_.fetch_add(count); }

  // Threads finish out of order. The frontier passes an index only when all below it are written,
  // so that a reader never asks for a key that is still on its way.
  void finish(uint64_t first, uint64_t count) {
    const std::lock_guard lock(mutex_);
    finished_early_[first] = first + count;
    while (const auto next = finished_early_.extract(written_.load())) written_ = next.mapped();
  }

  uint64_t written() const { return written_; }

 private:
  std::atomic<uint64_t> claimed_;
  std::atomic<uint64_t> written_;
  std::mutex mutex_;
  std::map<uint64_t, uint64_t> finished_early_;
};

}  // namespace rockslab
