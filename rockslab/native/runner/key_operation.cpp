#include "key_operation.h"

#include <thread>

namespace rockslab {
namespace {

// One call in this many has its values compared with what was written.
constexpr uint64_t kVerifyEvery = 64;

// An absent key is a real one plus this byte. It sorts among the real keys, so the engine cannot
// rule it out by a file's key range.
constexpr char kAbsentSuffix = '.';

}  // namespace

KeyOperation::KeyOperation(const Json& spec, const Subject& subject, const Seat& seat)
    : kind_(kind_named(spec.at("kind"))),
      entries_(subject.entries),
      chooser_(spec.at("keys"), seat, subject.frontier),
      miss_share_(spec.value("misses", 0.0)),
      verify_(subject.verify),
      merge_(spec.at("kind") == "merge"),
      sync_(spec.value("sync", false)),
      from_end_(spec.value("from_end", false)),
      shortest_scan_(spec.value("min_length", uint64_t{0})),
      longest_scan_(spec.value("length", uint64_t{0})),
      indexes_(spec.value("size", 1)),
      key_buffer_(indexes_.size() * (entries_.key_size() + 1)),
      keys_(indexes_.size()),
      absent_(indexes_.size()),
      values_(indexes_.size()),
      writes_(indexes_.size()) {
  for (size_t at = 0; at < key_buffer_.size(); at += entries_.key_size() + 1) {
    entries_.blank_key(&key_buffer_[at]);
  }
  scan_.limit = longest_scan_;
  scan_.reverse = spec.value("reverse", false);
  scan_.keys_only = spec.value("keys_only", false);
}

KeyOperation::Kind KeyOperation::kind_named(const std::string& name) {
  static const std::map<std::string, Kind> kinds{{"get", Kind::kGet},
                                                 {"merge", Kind::kPut},
                                                 {"multi_get", Kind::kMultiGet},
                                                 {"put", Kind::kPut},
                                                 {"serial_put", Kind::kPut},
                                                 {"batch", Kind::kPut},
                                                 {"delete", Kind::kDelete},
                                                 {"scan", Kind::kScan},
                                                 {"read_modify_write", Kind::kReadModifyWrite}};
  return kinds.at(name);
}

void KeyOperation::prepare(Random& random) {
  if (unwritten_) return;
  chooser_.choose(indexes_, random);
  if (shortest_scan_)
    scan_.limit = shortest_scan_ + random.below(longest_scan_ - shortest_scan_ + 1);
  char* buffer = key_buffer_.data();
  for (size_t i = 0; i < indexes_.size(); ++i, buffer += entries_.key_size() + 1) {
    rl_bytes key = entries_.write_key(indexes_[i], buffer);
    absent_[i] = miss_share_ > 0 && random.unit() < miss_share_;
    if (absent_[i]) buffer[key.size++] = kAbsentSuffix;
    keys_[i] = key;
    if (writes()) {
      writes_[i] = {key, kind_ == Kind::kDelete ? rl_bytes{} : entries_.value(indexes_[i])};
    }
  }
}

int KeyOperation::call(Session& session) {
  switch (kind_) {
    case Kind::kGet:
      return session.get(keys_[0], values_[0]);
    case Kind::kMultiGet:
      return session.multi_get(keys_, values_.data());
    case Kind::kScan:
      scan_.start = from_end_ ? rl_bytes{} : keys_[0];
      return session.scan(scan_);
    case Kind::kReadModifyWrite:
      if (session.get(keys_[0], values_[0]) == RL_BUSY) return RL_BUSY;
      // The write ends the life of the value that was read, so work on a copy, as a client would.
      if (values_[0].data) values_[0].data = value_copy_.assign(view(values_[0])).data();
      break;
    case Kind::kPut:
    case Kind::kDelete:
      break;
  }
  return write(session);
}

void KeyOperation::count(int status, Counts& counts) {
  // An append that failed is tried again: its keys are claimed, and must not pass for written.
  unwritten_ = chooser_.appends() && status != RL_OK;
  if (!unwritten_) chooser_.written(indexes_);
  if (status >= RL_BUSY) [[unlikely]] {
    counts.timeouts += status == kTimedOut;
    ++counts.errors;
    return;
  }
  ++counts.operations;
  const bool verify = verify_ && calls_++ % kVerifyEvery == 0;
  if (kind_ == Kind::kScan) return count_scan(verify, counts);
  counts.keys += keys_.size();
  if (kind_ != Kind::kPut && kind_ != Kind::kDelete) count_reads(verify, counts);
  if (writes()) counts.written_bytes += writes_.size() * (keys_[0].size + writes_[0].value.size);
}

void KeyOperation::abandon(Session& session) {
  if (!chooser_.appends()) return chooser_.take_back();
  // The keys are already claimed. Left unwritten, they would be a hole that stops the frontier.
  while (write(session) != RL_OK) std::this_thread::yield();
  chooser_.written(indexes_);
}

inline void KeyOperation::count_reads(bool verify, Counts& counts) const {
  for (size_t i = 0; i < keys_.size(); ++i) {
    const bool absent = absent_[i];
    counts.intended_misses += absent;
    if (!values_[i].data) {
      ++counts.misses;
      continue;
    }
    ++counts.hits;
    counts.read_bytes += keys_[i].size + values_[i].size;
    if (verify && absent) fail("the engine returned a value for a key that was never written");
    if (verify) verify_value(indexes_[i], values_[i], counts);
  }
}

void KeyOperation::count_scan(bool verify, Counts& counts) const {
  counts.keys += scan_.entries;
  counts.read_bytes += scan_.bytes;
  if (from_end_) return void(++(scan_.entries ? counts.hits : counts.misses));
  const bool found = scan_.entries > 0 && view(scan_.first.key) == view(keys_[0]);
  ++(found ? counts.hits : counts.misses);
  if (verify && found && !scan_.keys_only) verify_value(indexes_[0], scan_.first.value, counts);
}

void KeyOperation::verify_value(uint64_t index, rl_bytes value, Counts& counts) const {
  if (view(value) != view(entries_.value(index))) {
    fail("the engine returned a wrong value for key number " + std::to_string(index));
  }
  ++counts.verified;
}

}  // namespace rockslab
