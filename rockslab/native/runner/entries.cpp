#include "entries.h"

#include "key_sample.h"

namespace rockslab {

Entries::Entries(const Json& dataset)
    : blank_key_(dataset.at("key_prefix").get<std::string>()),
      prefix_size_(blank_key_.size()),
      binary_(dataset.at("key_format") != "decimal"),
      big_endian_(dataset.at("key_format") == "binary"),
      digits_(std::to_string(dataset.at("highest_index").get<uint64_t>()).size()),
      value_size_(dataset.at("value_size")),
      piece_size_(std::clamp<size_t>(value_size_, 1, 100)),
      windows_((1 << 20) / piece_size_) {
  blank_key_.resize(dataset.at("key_size"), '0');
  if (dataset.contains("key_file")) {
    for (const std::string& key : read_key_file(dataset.at("key_file"))) {
      listed_ends_.push_back(listed_.append(key).size());
    }
  }
  for (int pair = 0; pair < 100; ++pair) {
    digit_pairs_[pair][0] = static_cast<char>('0' + pair / 10);
    digit_pairs_[pair][1] = static_cast<char>('0' + pair % 10);
  }

  // Each piece is random bytes, repeated to its end, so it compresses to about the asked share.
  const double ratio = dataset.at("compression_ratio");
  const size_t distinct = std::max<size_t>(1, std::lround(ratio * piece_size_));
  Random random(0);
  pool_.resize(windows_ * piece_size_ + value_size_);
  for (size_t piece = 0; piece < pool_.size(); piece += piece_size_) {
    const size_t end = std::min(piece + piece_size_, pool_.size());
    for (size_t at = piece; at < end; ++at) {
      pool_[at] = at < piece + distinct ? static_cast<char>(random.next()) : pool_[at - distinct];
    }
  }
}

}  // namespace rockslab
