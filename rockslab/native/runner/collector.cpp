#include "collector.h"

namespace rockslab {

Collector::Collector(std::vector<Json> labels, size_t workers)
    : labels_(std::move(labels)), totals_(labels_.size()), reached_(workers, 0) {}

void Collector::submit(int64_t interval, size_t operation, Slice slice) {
  const std::lock_guard lock(mutex_);
  pending_[{interval, operation}].push_back(std::move(slice));
}

void Collector::reached(size_t worker, int64_t interval) {
  const std::lock_guard lock(mutex_);
  reached_[worker] = interval;
}

void Collector::emit_finished_intervals() {
  Pending finished;
  {
    const std::lock_guard lock(mutex_);
    const int64_t open = std::ranges::min(reached_);
    while (!pending_.empty() && pending_.begin()->first.first < open) {
      finished.insert(pending_.extract(pending_.begin()));
    }
  }
  for (const auto& [place, slices] : finished) {
    const auto [interval, operation] = place;
    for (const Slice& slice : slices) merged_.add(slice);
    Json line = merged_.to_json();
    line.update(labels_[operation]);
    line["interval"] = interval;
    emit("interval", std::move(line));
    totals_[operation].add(merged_.take());
  }
}

void Collector::discard() {
  const std::lock_guard lock(mutex_);
  pending_.clear();
}

Json Collector::totals() const {
  Json operations = Json::array();
  for (size_t operation = 0; operation < labels_.size(); ++operation) {
    operations.push_back(totals_[operation].to_json());
    operations.back().update(labels_[operation]);
  }
  return operations;
}

}  // namespace rockslab
