// The key and the value that belong to each index. Every engine gets the same bytes.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "engine.h"
#include "output.h"
#include "random.h"

namespace rockslab {

class Entries {
 public:
  explicit Entries(const Json& dataset);

  // That of the longest key.
  size_t key_size() const { return blank_key_.size(); }

  // Fills a buffer of key_size() bytes with what all keys share. Call before write_key().
  void blank_key(char* buffer) const { std::memcpy(buffer, blank_key_.data(), key_size()); }

  // Keys sort as their indexes do, unless they are little-endian.
  rl_bytes write_key(uint64_t index, char* buffer) const {
    if (!listed_ends_.empty()) [[unlikely]] {
      const size_t start = index ? listed_ends_[index - 1] : 0;
      return {buffer, listed_.copy(buffer, listed_ends_[index] - start, start)};
    }
    if (binary_) {
      const uint64_t bytes = big_endian_ ? __builtin_bswap64(index) : index;
      std::memcpy(buffer + prefix_size_, &bytes, sizeof bytes);
    } else {
      char* end = buffer + key_size();
      for (size_t pair = 0; pair < digits_ / 2; ++pair, index /= 100) {
        std::memcpy(end -= 2, digit_pairs_[index % 100], 2);
      }
      if (digits_ % 2) *--end = static_cast<char>('0' + index);
    }
    return {buffer, key_size()};
  }

  // A window on the pool, placed by the index: nothing is copied, and any read can be verified.
  rl_bytes value(uint64_t index) const {
    return {pool_.data() + scale_to(mix(index + 1), windows_) * piece_size_, value_size_};
  }

 private:
  std::string blank_key_;
  size_t prefix_size_;
  bool binary_;
  bool big_endian_;
  size_t digits_;  // of the highest index; those before them stay zero
  char digit_pairs_[100][2];
  size_t value_size_;
  size_t piece_size_;
  size_t windows_;
  std::string pool_;
  std::string listed_;  // the keys of a database of the user's own, one after another
  std::vector<uint32_t> listed_ends_;
};

}  // namespace rockslab
