// What is counted for one operation: by a thread, over an interval, or over a whole trial.
#pragma once

#include <hdr/hdr_histogram.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "output.h"

namespace rockslab {

// An HDR histogram of nanoseconds, to three significant digits.
class Histogram {
 public:
  struct Bucket {
    int64_t value_ns;
    int64_t count;
  };
  using Buckets = std::vector<Bucket>;

  Histogram();

  void record(int64_t value_ns) {
    hdr_record_value(counts_.get(), std::clamp<int64_t>(value_ns, 0, kHighestNs));
  }

  void add(const Buckets& buckets);

  // Returns the buckets that are in use and empties them, without touching the rest.
  Buckets take();

  bool empty() const { return counts_->total_count == 0; }

  // HdrHistogram's standard compressed form, in base64.
  std::string encode() const;

 private:
  static constexpr int64_t kHighestNs = 3'600'000'000'000;

  std::unique_ptr<hdr_histogram, decltype(&hdr_close)> counts_{nullptr, &hdr_close};
};

struct Counts {
  uint64_t operations = 0;
  uint64_t keys = 0;
  uint64_t hits = 0;
  uint64_t misses = 0;
  uint64_t intended_misses = 0;
  uint64_t errors = 0;
  uint64_t timeouts = 0;
  uint64_t verified = 0;
  uint64_t read_bytes = 0;
  uint64_t written_bytes = 0;
  uint64_t torn_batches = 0;
  uint64_t changed_snapshots = 0;
  uint64_t unseen_own_writes = 0;

  void operator+=(const Counts& other);
};

// A tally's contents in compact form, on their way from a worker to the collector.
struct Slice {
  Counts counts;
  Histogram::Buckets service;
  Histogram::Buckets response;
  Histogram::Buckets lateness;
  Histogram::Buckets miss;
};

struct Tally {
  Counts counts;
  Histogram service;   // from the call to its return
  Histogram response;  // paced only: from the scheduled start to the return
  Histogram lateness;  // paced only: from when the call could have started to when it did
  Histogram miss;      // the service times of gets that found nothing

  Slice take();
  void add(const Slice& slice);
  Json to_json() const;
};

}  // namespace rockslab
