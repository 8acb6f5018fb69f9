// Seeded randomness that is the same on every platform and needs no memory per key.
#pragma once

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

// A seeded shuffle of 0 .. size-1: a Feistel network, reapplied until it lands in range.
class Permutation {
 public:
  Permutation(uint64_t size, uint64_t seed)
      : size_(size), seed_(mix(seed)), half_bits_((std::bit_width(size - 1) + 1) / 2) {}

  uint64_t operator()(uint64_t index) const {
    const uint64_t mask = (uint64_t{1} << half_bits_) - 1;
    do {
      uint64_t left = index >> half_bits_;
      uint64_t right = index & mask;
      for (uint64_t round = 1; round <= 4; ++round) {
        const uint64_t mixed = left ^ (mix(right + seed_ + round * kGoldenGamma) & mask);
        left = right;
        right = mixed;
      }
      index = left << half_bits_ | right;
    } while (index >= size_);
    return index;
  }

 private:
  uint64_t size_;
  uint64_t seed_;
  unsigned half_bits_;
};

// Exact Zipf ranks 0 .. size-1, with P(rank) proportional to (rank + 1)^-skew, for any skew above
// zero. Rejection-inversion (Hörmann and Derflinger, 1996): draw from the area under x^-skew, and
// keep the draw if it falls within the bar of its nearest integer.
class Zipf {
 public:
  Zipf(uint64_t size, double skew)
      : size_(static_cast<double>(size)),
        skew_(skew),
        low_(area(1.5) - 1),
        high_(area(size_ + 0.5)) {}

  uint64_t operator()(Random& random) const {
    while (true) {
      const double drawn = low_ + random.unit() * (high_ - low_);
      const double x = inverse_area(drawn);
      const double k = std::fmin(std::fmax(std::round(x), 1), size_);
      // The upper half of a bar always lies under a falling curve, which saves the exact test.
      if (x >= k || drawn >= area(k + 0.5) - std::pow(k, -skew_)) {
        return static_cast<uint64_t>(k) - 1;
      }
    }
  }

 private:
  // The integral of t^-skew from 1 to x.
  double area(double x) const {
    return skew_ == 1 ? std::log(x) : std::expm1((1 - skew_) * std::log(x)) / (1 - skew_);
  }

  double inverse_area(double a) const {
    return std::exp(skew_ == 1 ? a : std::log1p((1 - skew_) * a) / (1 - skew_));
  }

  double size_;
  double skew_;
  double low_;
  double high_;
};

}  // namespace rockslab
