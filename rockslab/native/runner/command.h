// A flush, a compaction or a wait, timed as one operation.
#pragma once

#include "operation.h"

namespace rockslab {

class Command : public Operation {
 public:
  Command(const Json& spec, const Subject& subject)
      : action_(spec.at("action")), database_(subject.database) {}

  void prepare(Random&) override {}

  int call(Session&) override {
    database_.command(action_.c_str());
    return RL_OK;
  }

  void count(int, Counts& counts) override { ++counts.operations; }
  uint64_t first_index() const override { return 0; }

 private:
  std::string action_;
  const Database& database_;
};

}  // namespace rockslab
