#include "tally.h"

#include <hdr/hdr_histogram_log.h>

#include <utility>

namespace rockslab {

Histogram::Histogram() {
  hdr_histogram* counts = nullptr;
  if (hdr_init(1, kHighestNs, 3, &counts) != 0) fail("out of memory for a histogram");
  counts_.reset(counts);
}

void Histogram::add(const Buckets& buckets) {
  for (const auto [value_ns, count] : buckets) hdr_record_values(counts_.get(), value_ns, count);
}

Histogram::Buckets Histogram::take() {
  Buckets buckets;
  hdr_histogram& histogram = *counts_;
  for (int32_t index = 0; histogram.total_count > 0; ++index) {
    if (histogram.counts[index] == 0) continue;
    const int64_t count = std::exchange(histogram.counts[index], 0);
    buckets.push_back({hdr_value_at_index(&histogram, index), count});
    histogram.total_count -= count;
  }
  histogram.min_value = INT64_MAX;
  histogram.max_value = 0;
  return buckets;
}

std::string Histogram::encode() const {
  char* text = nullptr;
  if (hdr_log_encode(counts_.get(), &text) != 0) fail("cannot encode a histogram");
  std::string encoded(text);
  std::free(text);
  return encoded;
}

void Counts::operator+=(const Counts& other) {
  operations += other.operations;
  keys += other.keys;
  hits += other.hits;
  misses += other.misses;
  intended_misses += other.intended_misses;
  errors += other.errors;
  timeouts += other.timeouts;
  verified += other.verified;
  read_bytes += other.read_bytes;
  written_bytes += other.written_bytes;
  torn_batches += other.torn_batches;
  changed_snapshots += other.changed_snapshots;
  unseen_own_writes += other.unseen_own_writes;
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(Counts, operations, keys, hits, misses,
                                                  intended_misses, errors, timeouts, verified,
                                                  read_bytes, written_bytes, torn_batches,
                                                  changed_snapshots, unseen_own_writes)

Slice Tally::take() {
  return {std::exchange(counts, {}), service.take(), response.take(), lateness.take(), miss.take()};
}

void Tally::add(const Slice& slice) {
  counts += slice.counts;
  service.add(slice.service);
  response.add(slice.response);
  lateness.add(slice.lateness);
  miss.add(slice.miss);
}

Json Tally::to_json() const {
  Json json = counts;
  if (!service.empty()) json["service"] = service.encode();
  if (!response.empty()) json["response"] = response.encode();
  if (!lateness.empty()) json["lateness"] = lateness.encode();
  if (!miss.empty()) json["miss"] = miss.encode();
  return json;
}

}  // namespace rockslab
