// The plain operations: get, multi-get, put, batch, merge, delete, scan and read-modify-write.
#pragma once

#include <vector>

#include "key_chooser.h"
#include "operation.h"

namespace rockslab {

class KeyOperation : public Operation {
 public:
  KeyOperation(const Json& spec, const Subject& subject, const Seat& seat);

  void prepare(Random& random) override;
  int call(Session& session) override;
  void count(int status, Counts& counts) override;
  void abandon(Session& session) override;
  uint64_t first_index() const override { return indexes_.front(); }

  // For a caller that makes the call itself, over HTTP. A read or a delete has no value.
  bool writes() const {
    return kind_ == Kind::kPut || kind_ == Kind::kDelete || kind_ == Kind::kReadModifyWrite;
  }
  rl_entry first_entry() const { return {keys_.front(), writes_.front().value}; }
  void set_value(rl_bytes value) { values_.front() = value; }

 protected:
  std::span<const rl_entry> prepared_writes() const { return writes_; }

 private:
  enum class Kind { kGet, kMultiGet, kPut, kDelete, kScan, kReadModifyWrite };

  static Kind kind_named(const std::string& name);
  int write(Session& session) const {
    return merge_ || sync_ ? session.write_as(writes_, merge_, sync_) : session.write(writes_);
  }
  void count_reads(bool verify, Counts& counts) const;
  void count_scan(bool verify, Counts& counts) const;
  void verify_value(uint64_t index, rl_bytes value, Counts& counts) const;

  Kind kind_;
  const Entries& entries_;
  KeyChooser chooser_;
  double miss_share_;
  bool verify_;
  bool merge_;
  bool sync_;
  bool from_end_;
  uint64_t shortest_scan_;
  uint64_t longest_scan_;
  bool unwritten_ = false;
  uint64_t calls_ = 0;

  std::vector<uint64_t> indexes_;
  std::vector<char> key_buffer_;
  std::vector<rl_bytes> keys_;
  std::vector<char> absent_;
  std::vector<rl_bytes> values_;
  std::vector<rl_entry> writes_;
  std::string value_copy_;
  rl_scan_request scan_{};
};

}  // namespace rockslab
