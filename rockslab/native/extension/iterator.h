// Iterators, over a database or within a transaction.
#pragma once

#include "database.h"

namespace rockslab {

enum class Yields { kKeys, kValues, kItems };

// Shared by a transaction and its iterators: one call at a time, and none from an earlier epoch.
struct Turn {
  bool busy = false;
  uint64_t epoch = 0;
};

class Cursor {
 public:
  // Takes `at` over. `source` is whatever has to outlive it.
  Cursor(Core& core, rocksdb::Iterator* at, const Family* family, Yields yields,
         std::shared_ptr<void> source, std::shared_ptr<Turn> transaction = nullptr);

  template <typename Move>
  void move(bool backward, Move body);

  // The entry here, or an invalid object if there is none. With `step`, it then moves on.
  nb::object entry(bool step, bool backward);

 private:
  void check_usable(bool backward) const;
  void arrive();

  rocksdb::Iterator* at_;
  nb::object family_;  // keys come paired with it, if the caller named one
  bool forward_only_;
  Yields yields_;
  std::shared_ptr<void> source_;
  std::shared_ptr<Turn> turn_;
  uint64_t epoch_;
  // A transaction's own entries lie in a buffer that its next write may move.
  std::optional<std::pair<std::string, std::string>> copy_;
  Lease lease_;
};

struct Iterator {
  std::shared_ptr<Cursor> cursor;
  bool reversed = false;
};

}  // namespace rockslab
