// Options built from Python's, with comparators, merge operators and prefix extractors in Python.
//
// RocksDB cannot unwind, so an exception in a callback is kept and raised afterwards. A failed
// merge loses nothing: its operands stay as they are. A failed comparison or prefix leaves memory
// in doubt, so the database is then `broken`: its manifest takes no more writes, which keeps every
// file made since from becoming live, and opening it again replays the WAL.
#pragma once

#include <atomic>

#include "arguments.h"
#include "engines/rocksdb/options.h"

namespace rockslab {

// Whether RocksDB is calling Python on this thread, perhaps with its own locks held.
inline thread_local bool in_callback = false;

struct SharedCache {
  std::shared_ptr<rocksdb::Cache> cache;
};

// It must outlive whatever uses its settings, and be destroyed with the GIL.
class Callbacks {
 public:
  // `recipe` is a Recipe from options.py.
  Settings settings_from(nb::handle recipe);

  // If so, no thread may hold the GIL inside RocksDB: another may need it under RocksDB's mutex.
  bool any() const { return !objects_.empty(); }
  bool broken() const { return broken_; }

  // Throws what a callback raised, if that is why `status` failed or the database is broken.
  void check(const rocksdb::Status& status) const;

  // Runs `body` with the GIL. If it raises, or once broken, returns `otherwise`.
  template <typename T, typename Body>
  T call(bool breaks, T otherwise, Body body);

 private:
  nb::handle keep(nb::object object) { return objects_.emplace_back(std::move(object)); }

  std::vector<nb::object> objects_;
  std::vector<std::unique_ptr<rocksdb::Comparator>> comparators_;
  std::unique_ptr<rocksdb::Env> env_;
  nb::object raised_;
  std::atomic<bool> broken_ = false;
};

}  // namespace rockslab
