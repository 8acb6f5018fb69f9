// Records stacks for as long as it lives, by gperftools or by the engine's own profiler.
#pragma once

#include <thread>

#include "database.h"

namespace rockslab {

class Profiler {
 public:
  // `spec` has the "kind" ("cpu", "waiting" or "allocation"), and the "file" for gperftools to
  // write. Without a file the engine profiles itself, and its stacks are emitted at the end.
  Profiler(const Json& spec, const Database& database);
  ~Profiler();

 private:
  std::string kind_;
  Json file_;
  const Database& database_;
  std::jthread ticker_;
};

}  // namespace rockslab
