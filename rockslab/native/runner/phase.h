// Runs a workload's thread groups side by side.
#pragma once

#include "operation.h"

namespace rockslab {

// Runs a phase that only prepares the database. Returns the bytes that it wrote.
uint64_t run_untimed(const Json& workload, const Subject& subject, uint64_t seed);

// Runs the warm-up and the timed part, emits intervals and gauges, and returns the totals.
Json run_timed(const Json& workload, const Subject& subject, uint64_t seed);

}  // namespace rockslab
