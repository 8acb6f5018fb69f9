// One kind of call to the engine, as one thread makes it. Only call() is timed: choosing keys
// comes before it, and counting and verifying after.
#pragma once

#include <vector>

#include "database.h"
#include "entries.h"
#include "key_chooser.h"
#include "tally.h"

namespace rockslab {

// What all phases of a trial work on.
struct Subject {
  const Database& database;
  const Entries& entries;
  Frontier& frontier;
  bool verify;  // false for an engine that stores nothing
  uint64_t seed;
};

class Operation {
 public:
  Operation(const Json& spec, const Subject& subject, const Seat& seat);

  void prepare(Random& random);
  int call(Session& session);
  void count(int status, Counts& counts);

  // Call in place of call() when the time ran out after prepare().
  void abandon(Session& session);

  uint64_t first_index() const { return indexes_.front(); }

 private:
  enum class Kind { kGet, kMultiGet, kPut, kDelete, kScan, kReadModifyWrite };

  static Kind kind_named(const std::string& name);
  bool writes() const {
    return kind_ == Kind::kPut || kind_ == Kind::kDelete || kind_ == Kind::kReadModifyWrite;
  }
  void count_reads(bool verify, Counts& counts) const;
  void count_scan(bool verify, Counts& counts) const;
  void verify_value(uint64_t index, rl_bytes value, Counts& counts) const;

  Kind kind_;
  const Entries& entries_;
  KeyChooser chooser_;
  double miss_share_;
  bool verify_;
  uint64_t calls_ = 0;

  std::vector<uint64_t> indexes_;
  std::vector<char> key_buffer_;
  std::vector<rl_bytes> keys_;
  std::vector<rl_bytes> values_;
  std::vector<rl_entry> writes_;
  std::string value_copy_;
  rl_scan_request scan_{};
};

}  // namespace rockslab
