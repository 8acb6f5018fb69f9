// Merges the workers' tallies by interval, and writes each interval out once all have passed it,
// so that memory does not grow with the length of a trial.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "tally.h"

namespace rockslab {

class Collector {
 public:
  // `labels` names each operation of the workload; a worker refers to one by its position.
  Collector(std::vector<Json> labels, size_t workers);

  // Workers call these two. The lock is held only to move a few pointers.
  void submit(int64_t interval, size_t operation, Slice slice);
  void reached(size_t worker, int64_t interval);

  // The main thread calls these.
  void emit_finished_intervals();
  void discard();
  Json totals() const;

 private:
  using Pending = std::map<std::pair<int64_t, size_t>, std::vector<Slice>>;

  std::vector<Json> labels_;
  std::vector<Tally> totals_;
  Tally merged_;

  std::mutex mutex_;
  Pending pending_;
  std::vector<int64_t> reached_;
};

}  // namespace rockslab
