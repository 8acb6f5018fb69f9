// An open database and its lifetime, which no order of calls from Python may upset.
//
// All bookkeeping here happens under the GIL. A call holds a `Use` for as long as it is inside
// RocksDB. Closing refuses new calls, waits for the running ones, and then releases every
// iterator, snapshot and transaction before the database itself.
#pragma once

#include <rocksdb/db.h>

#include <deque>
#include <functional>
#include <map>

#include "callbacks.h"
#include "engines/rocksdb/events.h"
#include "errors.h"

namespace rockslab {

class Core;

inline thread_local bool in_perf_context = false;

// Its handle lives until the database closes, even once it is dropped.
struct Family {
  std::weak_ptr<Core> core;
  rocksdb::ColumnFamilyHandle* handle;
  std::string name;
  uint32_t id;
  bool forward_only;
  bool merges;
  bool dropped = false;
};

using NamedRecipes = std::vector<std::pair<Bytes, nb::object>>;

template <typename Body>
auto without_gil(Body body) {
  const nb::gil_scoped_release released;
  return body();
}

class Core : public std::enable_shared_from_this<Core> {
 public:
  static std::shared_ptr<Core> open(const std::string& path, nb::handle recipe,
                                    const NamedRecipes& families, bool read_only);

  // Every database of this process that is not closed.
  static std::vector<std::shared_ptr<Core>> all();

  void close();
  bool is_open() const { return state_ == State::kOpen && forks_ == forks; }

  // For calls so short that giving up the GIL would cost more than it gives.
  template <typename Body>
  auto briefly(Body body) const {
    return callbacks.any() || transactions ? without_gil(body) : body();
  }

  template <typename Body>
  void run(Body body) const {
    callbacks.check(without_gil(body));
  }

  std::shared_ptr<Family> add_family(rocksdb::ColumnFamilyHandle* handle,
                                     const rocksdb::Options& options);

  // Null means the default column family. Throws for one that is dropped, or another database's.
  const Family& family(const Family* asked) const;
  std::pair<rocksdb::ColumnFamilyHandle*, rocksdb::Slice> locate(Key key) const;

  // RocksDB leaves some calls unguarded on a read-only database.
  void require_writable() const;

  // JSON lines, the oldest first.
  std::vector<std::string> events();

  // A child of fork() has none of RocksDB's threads, and must leave inherited databases alone.
  static inline int forks = 0;
  static inline std::optional<int> forks_at_first_opening;

  std::string path;
  bool read_only = false;
  Callbacks callbacks;
  Settings settings;
  std::unique_ptr<rocksdb::DB> db;
  rocksdb::TransactionDB* transactions = nullptr;
  std::vector<std::shared_ptr<Family>> families;  // the default one first
  std::vector<rocksdb::Transaction*> in_doubt;    // prepared, and held by no Python object

 private:
  friend class Use;
  friend class Lease;
  enum class State { kOpen, kClosing, kClosed };

  static void destroy(Core* core);
  void start(const std::vector<rocksdb::ColumnFamilyDescriptor>& descriptors);
  void watch_events();

  State state_ = State::kOpen;
  int forks_ = forks;
  int calls_ = 0;
  uint64_t leases_made_ = 0;
  std::map<uint64_t, std::function<void()>, std::greater<>> releases_;  // the newest first

  std::mutex events_mutex_;
  std::deque<std::string> events_;
};

// One call into an open database. Throws if that is not allowed.
class Use {
 public:
  explicit Use(Core& core);
  Use(const Use&) = delete;
  ~Use();

 private:
  Core& core_;
};

// Something of RocksDB's that has to be released before its database closes.
class Lease {
 public:
  Lease(Core& core, std::function<void()> release);
  Lease(const Lease&) = delete;
  ~Lease();

  Core& core() const { return *core_; }

  // Leaves the release to someone else.
  void cancel() { core_->releases_.erase(number_); }

 private:
  std::shared_ptr<Core> core_;
  uint64_t number_;
};

// Keeps two threads out of an object that only one may use at a time.
class Exclusive {
 public:
  Exclusive(bool& busy, const char* what) : busy_(busy) {
    if (busy) fail("Error", std::string("Another call is using this ") + what + ".");
    busy = true;
  }
  Exclusive(const Exclusive&) = delete;
  ~Exclusive() { busy_ = false; }

 private:
  bool& busy_;
};

// RocksDB would log such a merge, and then fail at every flush and every opening.
void require_merge_operator(const Family& family);

// A key's column family, which is null for the default one, and its bytes.
std::pair<const Family*, rocksdb::Slice> split_key(Key key);

}  // namespace rockslab
