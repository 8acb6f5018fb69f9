// One kind of call to the engine, as one thread makes it.
#pragma once

#include <memory>

#include "database.h"
#include "entries.h"
#include "frontier.h"
#include "tally.h"
#include "turns.h"

namespace rockslab {

// What all phases of a trial work on.
struct Subject {
  const Database& database;
  const Entries& entries;
  Frontier& frontier;
  std::string folder;
  bool verify;  // false for an engine that stores nothing
  uint64_t seed;
  Json endpoint;  // where groups with connections send their requests
};

// A thread's place in its group, and what it shares with others.
struct Seat {
  uint64_t thread;
  uint64_t threads;
  uint64_t trial_seed;  // places the popular keys, alike for all groups and phases
  uint64_t group_seed;  // orders the unique keys, alike for the group's threads
  Turns& turns;
  uint64_t& calls;  // so far in the phase, so that a sequence goes on after the warm-up
};

// Beside those of rl_status: a request that got no answer in time. It counts as an error too.
constexpr int kTimedOut = RL_FAILED + 1;

// Only call() is timed: choosing keys comes before it, and counting and verifying after.
class Operation {
 public:
  virtual ~Operation() = default;

  virtual void prepare(Random& random) = 0;
  virtual int call(Session& session) = 0;
  virtual void count(int status, Counts& counts) = 0;

  // Takes the place of call() when the time ran out after prepare().
  virtual void abandon(Session&) {}

  virtual uint64_t first_index() const = 0;
};

std::unique_ptr<Operation> make_operation(const Json& spec, const Subject& subject,
                                          const Seat& seat);

}  // namespace rockslab
