// An engine that stores nothing, to measure the runner itself. It can take a known time over
// each call, and pause once, so that the runner's latencies can be checked against the truth.

#include <chrono>
#include <thread>

#include "engines/boundary.h"

namespace rockslab {
namespace {

struct NullSession {
  std::chrono::nanoseconds delay;
  std::chrono::nanoseconds pause;
  uint64_t pause_after;
  uint64_t calls = 0;

  int call() {
    if (calls++ == pause_after) std::this_thread::sleep_for(pause);
    if (delay.count() > 0) {
      const auto end = std::chrono::steady_clock::now() + delay;
      while (std::chrono::steady_clock::now() < end) {
      }
    }
    return RL_OK;
  }
};

constexpr rl_bytes kEmpty{"", 0};

}  // namespace
}  // namespace rockslab

using namespace rockslab;

int rl_interface_version() { return RL_INTERFACE_VERSION; }

int rl_describe(const char*, char** text) {
  return reply(text, {{"version", "1"}, {"stores", false}, {"durability", "none"}});
}

int rl_open(const char* config, rl_event_sink, rl_handle* db, char** text) {
  return guarded(text, [&] {
    const Json options = Json::parse(config).at("options");
    // The database is only the template of its sessions.
    *db = to_handle(new NullSession{std::chrono::nanoseconds(options.at("delay_ns")),
                                    std::chrono::nanoseconds(options.at("pause_ns")),
                                    options.at("pause_after")});
    return RL_OK;
  });
}

int rl_command(rl_handle, const char*, char** text) { return reply(text, Json::object()); }

int rl_close(rl_handle db, char**) {
  delete &from_handle<NullSession>(db);
  return RL_OK;
}

int rl_session_open(rl_handle db, rl_handle* session, char**) {
  *session = to_handle(new NullSession(from_handle<NullSession>(db)));
  return RL_OK;
}

int rl_session_counters(rl_handle, char** text) { return reply(text, Json::object()); }

void rl_session_close(rl_handle session) { delete &from_handle<NullSession>(session); }

int rl_get(rl_handle session, rl_bytes, rl_bytes* value, char**) {
  *value = kEmpty;
  return from_handle<NullSession>(session).call();
}

int rl_multi_get(rl_handle session, const rl_bytes*, size_t count, rl_bytes* values, char**) {
  std::fill_n(values, count, kEmpty);
  return from_handle<NullSession>(session).call();
}

int rl_write(rl_handle session, const rl_entry*, size_t, char**) {
  return from_handle<NullSession>(session).call();
}

int rl_scan(rl_handle session, rl_scan_request* scan, char**) {
  scan->entries = 1;
  scan->bytes = scan->start.size;
  scan->first = {scan->start.data ? scan->start : kEmpty, kEmpty};
  return from_handle<NullSession>(session).call();
}
