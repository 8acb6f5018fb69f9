// Ways for a group's threads to take turns.
#pragma once

#include <condition_variable>
#include <mutex>
#include <vector>

namespace rockslab {

// A token that goes round the threads in strict order, so that each turn costs a wake-up.
class TokenRing {
 public:
  explicit TokenRing(size_t threads) : wake_(threads), left_(threads, false) {}

  void take(size_t thread) {
    std::unique_lock lock(mutex_);
    wake_[thread].wait(lock, [&] { return holder_ == thread; });
  }

  // Any thread may pass the token on for its holder.
  void pass() { hand_on(std::unique_lock(mutex_)); }

  // The token skips this thread from now on.
  void leave(size_t thread) {
    std::unique_lock lock(mutex_);
    left_[thread] = true;
    if (holder_ == thread) hand_on(std::move(lock));
  }

 private:
  void hand_on(std::unique_lock<std::mutex> lock) {
    for (size_t step = 0; step < left_.size(); ++step) {
      holder_ = (holder_ + 1) % left_.size();
      if (!left_[holder_]) break;
    }
    std::condition_variable& next = wake_[holder_];
    lock.unlock();
    next.notify_one();
  }

  std::mutex mutex_;
  std::vector<std::condition_variable> wake_;
  std::vector<bool> left_;
  size_t holder_ = 0;
};

// A lock that goes to whoever asks first. Unlike a std::mutex, any thread may release it.
class Gate {
 public:
  void take() {
    std::unique_lock lock(mutex_);
    free_.wait(lock, [&] { return !taken_; });
    taken_ = true;
  }

  void pass() {
    {
      const std::lock_guard lock(mutex_);
      taken_ = false;
    }
    free_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable free_;
  bool taken_ = false;
};

// One of each kind for the two stages of a write: taking the next record, and writing it.
struct Turns {
  enum Stage { kTake, kWrite };

  explicit Turns(size_t threads) : rings{TokenRing(threads), TokenRing(threads)} {}

  void leave(size_t thread) {
    for (TokenRing& ring : rings) ring.leave(thread);
  }

  TokenRing rings[2];
  Gate gates[2];
};

}  // namespace rockslab
