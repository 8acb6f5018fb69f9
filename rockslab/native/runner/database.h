// The runner's side of the engine interface. A failed call throws. A failed command ends the
// process, since workers may be stuck in the engine.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "engine.h"
#include "output.h"

namespace rockslab {

inline std::string_view view(rl_bytes bytes) { return {bytes.data, bytes.size}; }

// An engine's shared library. It stays loaded for the life of the process.
class Engine {
 public:
  explicit Engine(const std::string& library);

  Json describe(const Json& config) const;
  void ingest(const Json& config, const rl_source& source) const;

 private:
  friend class Database;
  friend class Session;

  // Calls an engine function with a place for its text, and returns its status.
  template <typename Function, typename... Arguments>
  static int call(Function function, Arguments... arguments) {
    char* text = nullptr;
    const int status = function(arguments..., &text);
    if (status == RL_FAILED) [[unlikely]] {
      const std::unique_ptr<char, decltype(&std::free)> owned(text, &std::free);
      throw std::runtime_error(text);
    }
    return status;
  }

  // The same for a function that replies with JSON.
  template <typename Function, typename... Arguments>
  static Json ask(Function function, Arguments... arguments) {
    char* text = nullptr;
    if (function(arguments..., &text) == RL_FAILED) fail(text);
    Json answer = Json::parse(text);
    std::free(text);
    return answer;
  }

  decltype(&rl_describe) describe_;
  decltype(&rl_ingest) ingest_;
  decltype(&rl_open) open_;
  decltype(&rl_command) command_;
  decltype(&rl_close) close_;
  decltype(&rl_session_open) session_open_;
  decltype(&rl_session_counters) session_counters_;
  decltype(&rl_session_close) session_close_;
  decltype(&rl_get) get_;
  decltype(&rl_multi_get) multi_get_;
  decltype(&rl_write) write_;
  decltype(&rl_write_as) write_as_;
  decltype(&rl_scan) scan_;
  decltype(&rl_snapshot) snapshot_;
  decltype(&rl_write_and_notify) write_and_notify_;
};

class Database {
 public:
  Database(const Engine& engine, const Json& config);
  Database(const Database&) = delete;
  ~Database();

  Json command(const char* name) const { return Engine::ask(engine_.command_, handle_, name); }

 private:
  friend class Session;

  const Engine& engine_;
  rl_handle handle_ = 0;
};

// One thread's access to a database.
class Session {
 public:
  explicit Session(const Database& database) : engine_(database.engine_) {
    Engine::call(engine_.session_open_, database.handle_, &handle_);
  }
  Session(const Session&) = delete;
  ~Session() { engine_.session_close_(handle_); }

  Json take_counters() { return Engine::ask(engine_.session_counters_, handle_); }

  // A miss gives the value a null `data`.
  int get(rl_bytes key, rl_bytes& value) {
    const int status = Engine::call(engine_.get_, handle_, key, &value);
    if (status == RL_MISS) value = {};
    return status;
  }

  int multi_get(std::span<const rl_bytes> keys, rl_bytes* values) {
    return Engine::call(engine_.multi_get_, handle_, keys.data(), keys.size(), values);
  }

  int write(std::span<const rl_entry> entries) {
    return Engine::call(engine_.write_, handle_, entries.data(), entries.size());
  }

  int write_as(std::span<const rl_entry> entries, bool merge, bool sync) {
    return Engine::call(engine_.write_as_, handle_, entries.data(), entries.size(), merge, sync);
  }

  int write_and_notify(std::span<const rl_entry> entries, void (*logged)(void*), void* context) {
    return Engine::call(engine_.write_and_notify_, handle_, entries.data(), entries.size(), logged,
                        context);
  }

  void hold_snapshot(bool hold) { Engine::call(engine_.snapshot_, handle_, hold); }

  int scan(rl_scan_request& request) { return Engine::call(engine_.scan_, handle_, &request); }

 private:
  const Engine& engine_;
  rl_handle handle_ = 0;
};

}  // namespace rockslab
