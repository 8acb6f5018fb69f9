// Seeded randomness that is the same on every platform and needs no memory per key.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace rockslab {

// The SplitMix64 finaliser (Steele, Lea and Flood, 2014).
inline uint64_t mix(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

constexpr uint64_t kGoldenGamma = 0x9e3779b97f4a7c15;

// A seed for part number `part` of whatever `seed` drives.
inline uint64_t derive_seed(uint64_t seed, uint64_t part) {
  return mix(mix(seed) + (part + 1) * kGoldenGamma);
}

// Maps 64 random bits to 0 .. bound-1.
inline uint64_t scale_to(uint64_t bits, uint64_t bound) {
  __extension__ using Wide = unsigned __int128;
  return static_cast<uint64_t>((static_cast<Wide>(bits) * bound) >> 64);
}

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() { return mix(state_ += kGoldenGamma); }
  uint64_t below(uint64_t bound) { return scale_to(next(), bound); }
  double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }

 private:
  uint64_t state_;
};

// A seeded shuffle of 0 .. size-1. It scrambles the smallest number of bits that holds the size,
// by steps that can each be undone, and repeats until the result lies in range.
class Permutation {
 public:
  Permutation(uint64_t size, uint64_t seed)
      : size_(size), mask_(std::bit_ceil(size) - 1), shift_(std::bit_width(mask_) / 2 + 1) {
    Random random(seed);
    for (Round& round : rounds_) round = {random.next() | 1, random.next()};
  }

  uint64_t operator()(uint64_t index) const {
    do {
      for (const auto [odd_factor, offset] : rounds_) {
        index = (index * odd_factor + offset) & mask_;
        index ^= index >> shift_;
      }
    } while (index >= size_);
    return index;
  }

 private:
  struct Round {
    uint64_t odd_factor;
    uint64_t offset;
  };

  uint64_t size_;
  uint64_t mask_;
  unsigned shift_;
  Round rounds_[4];
};

// Exact Zipf ranks 0 .. size-1, with P(rank) proportional to (rank + 1)^-skew, for any skew above
// zero. Rejection-inversion (Hörmann and Derflinger, 1996): draw from the area under x^-skew, and
// keep the draw if it falls within the bar of its nearest integer.
class Zipf {
 public:
  Zipf(uint64_t size, double skew)
      : size_(size),
        skew_(skew),
        power_(std::abs(1 - skew) < 1e-6 ? 0 : 1 - skew),
        low_(area(1.5) - 1),
        high_(area(size + 0.5)),
        surely_inside_(2 - inverse_area(area(2.5) - std::pow(2, -skew))) {}

  uint64_t operator()(Random& random) const {
    while (true) {
      const double drawn = low_ + random.unit() * (high_ - low_);
      const double x = inverse_area(drawn);
      const int64_t k = std::clamp<int64_t>(x + 0.5, 1, size_);
      if (k - x <= surely_inside_ || drawn >= area(k + 0.5) - std::pow(k, -skew_)) return k - 1;
    }
  }

 private:
  // The integral of t^-skew from 1 to x.
  double area(double x) const {
    return power_ == 0 ? std::log(x) : (std::pow(x, power_) - 1) / power_;
  }

  double inverse_area(double a) const {
    return power_ == 0 ? std::exp(a) : std::pow(1 + power_ * a, 1 / power_);
  }

  int64_t size_;
  double skew_;
  double power_;  // 1 - skew, or zero where dividing by it would lose precision
  double low_;
  double high_;
  double surely_inside_;  // every bar reaches at least this far below its integer
};

}  // namespace rockslab
