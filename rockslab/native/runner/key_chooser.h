// Chooses which key indexes one thread's operation touches.
#pragma once

#include <span>

#include "operation.h"

namespace rockslab {

class KeyChooser {
 public:
  KeyChooser(const Json& spec, const Seat& seat, Frontier& frontier);

  bool appends() const { return kind_ == Kind::kAppend; }

  void choose(std::span<uint64_t> indexes, Random& random) {
    // The group's threads take turns at the calls of one shared sequence.
    uint64_t position = (calls_++ * threads_ + thread_) * indexes.size();
    if (appends()) position = frontier_.claim(indexes.size());
    for (uint64_t& index : indexes) index = next(position++, random);
  }

  // Leaves the last choice for the next call.
  void take_back() { --calls_; }

  // Call once the chosen keys are written.
  void written(std::span<const uint64_t> indexes) {
    if (appends()) frontier_.finish(indexes.front(), indexes.size());
  }

 private:
  enum class Kind { kUniform, kSequential, kUnique, kZipfian, kLatest, kHotspot, kAppend };

  uint64_t next(uint64_t position, Random& random) const {
    switch (kind_) {
      case Kind::kUniform:
        return random.below(count_);
      case Kind::kSequential:
        return position % count_;
      case Kind::kUnique:
        return shuffle_(position % count_);
      case Kind::kZipfian:
        return scatter_ ? shuffle_(zipf_(random)) : zipf_(random);
      case Kind::kLatest:
        return frontier_.written() - 1 - zipf_(random);
      case Kind::kHotspot:
        return random.unit() < hot_operations_ ? random.below(hot_keys_)
                                               : hot_keys_ + random.below(count_ - hot_keys_);
      case Kind::kAppend:
        break;
    }
    return position;
  }

  static Kind kind_named(const std::string& name);

  Kind kind_;
  uint64_t count_;
  uint64_t thread_;
  uint64_t threads_;
  uint64_t& calls_;
  Permutation shuffle_;
  Zipf zipf_;
  bool scatter_;
  uint64_t hot_keys_;
  double hot_operations_;
  Frontier& frontier_;
};

}  // namespace rockslab
