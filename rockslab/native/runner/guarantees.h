// Checks three guarantees under concurrency. Each writer owns a row of keys, and writes one new
// version to all of them in a batch. So:
//   - a writer must then read that version (read-your-own-writes);
//   - a snapshot must show one version across a row (atomic batches);
//   - a snapshot must show the same row when read again (immutable snapshots).
#pragma once

#include <algorithm>
#include <vector>

#include "clock.h"
#include "operation.h"

namespace rockslab {

class Row {
 public:
  using Versions = std::vector<int64_t>;

  Row(const Entries& entries, uint64_t row, uint64_t size) : first_index_(row * size) {
    for (uint64_t index = first_index_; index < first_index_ + size; ++index) {
      // The extra byte keeps these keys apart from the dataset's, whose values never change.
      std::string& key = keys_.emplace_back(entries.key_size() + 1, '#');
      entries.blank_key(key.data());
      entries.write_key(index, key.data());
    }
  }

  uint64_t first_index() const { return first_index_; }
  size_t size() const { return keys_.size(); }
  rl_bytes key(size_t at) const { return {keys_[at].data(), keys_[at].size()}; }

  // A key that is missing has version 0. Reads against the order of writing, so as to meet a
  // writer halfway and not run behind it.
  int read(Session& session, Versions& versions) const {
    versions.assign(size(), 0);
    for (size_t at = size(); at-- > 0;) {
      rl_bytes value;
      if (session.get(key(at), value) == RL_BUSY) return RL_BUSY;
      if (value.size >= sizeof(int64_t)) std::memcpy(&versions[at], value.data, sizeof(int64_t));
    }
    return RL_OK;
  }

 private:
  uint64_t first_index_;
  std::vector<std::string> keys_;
};

class VersionedBatch : public Operation {
 public:
  VersionedBatch(const Json& spec, const Subject& subject, const Seat& seat)
      : row_(subject.entries, seat.thread, spec.at("size")),
        value_(view(subject.entries.value(0))) {
    value_.resize(std::max(value_.size(), sizeof version_));
    for (size_t at = 0; at < row_.size(); ++at) {
      batch_.push_back({row_.key(at), {value_.data(), value_.size()}});
    }
  }

  void prepare(Random&) override {
    version_ = std::max(version_ + 1, Clock::now_ns());  // above the warm-up's too
    std::memcpy(value_.data(), &version_, sizeof version_);
  }

  int call(Session& session) override {
    const int status = session.write(batch_);
    return status == RL_OK ? row_.read(session, seen_) : status;
  }

  void count(int status, Counts& counts) override {
    ++(status == RL_OK ? counts.operations : counts.errors);
    if (status != RL_OK) return;
    counts.keys += row_.size();
    counts.written_bytes += row_.size() * (row_.key(0).size + value_.size());
    counts.unseen_own_writes += std::ranges::count(seen_, version_) != std::ssize(seen_);
  }

  uint64_t first_index() const override { return row_.first_index(); }

 private:
  Row row_;
  std::string value_;
  std::vector<rl_entry> batch_;
  int64_t version_ = 0;
  Row::Versions seen_;
};

class SnapshotCheck : public Operation {
 public:
  SnapshotCheck(const Json& spec, const Subject& subject) {
    for (uint64_t row = 0; row < spec.at("rows"); ++row) {
      rows_.emplace_back(subject.entries, row, spec.at("size"));
    }
  }

  void prepare(Random& random) override { row_ = &rows_[random.below(rows_.size())]; }

  int call(Session& session) override {
    session.hold_snapshot(true);
    const int status = std::max(row_->read(session, first_), row_->read(session, second_));
    session.hold_snapshot(false);
    return status;
  }

  void count(int status, Counts& counts) override {
    ++(status == RL_OK ? counts.operations : counts.errors);
    if (status != RL_OK) return;
    counts.keys += row_->size();
    counts.torn_batches += is_torn(first_) || is_torn(second_);
    counts.changed_snapshots += first_ != second_;
  }

  uint64_t first_index() const override { return row_->first_index(); }

 private:
  static bool is_torn(const Row::Versions& versions) {
    return std::ranges::min(versions) != std::ranges::max(versions);
  }

  std::vector<Row> rows_;
  const Row* row_ = nullptr;
  Row::Versions first_;
  Row::Versions second_;
};

}  // namespace rockslab
