#include "database.h"

#include <dlfcn.h>

#include "clock.h"

namespace rockslab {
namespace {

template <typename Function>
void find_symbol(void* library, const char* name, Function& function, bool required = true) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  if (required && !function) fail(std::string("the engine library lacks ") + name);
}

void stamp_event(const char* text) {
  const int64_t now_ns = Clock::now_ns();
  Json event = Json::parse(text);
  event["time_ns"] = now_ns;
  emit("event", std::move(event));
}

}  // namespace

Engine::Engine(const std::string& library) {
  void* loaded = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!loaded) fail(std::string("cannot load the engine: ") + dlerror());

  decltype(&rl_interface_version) version;
  find_symbol(loaded, "rl_interface_version", version);
  if (version() != RL_INTERFACE_VERSION) {
    fail("the engine was built for another version of rockslab: build it again");
  }
  find_symbol(loaded, "rl_describe", describe_);
  find_symbol(loaded, "rl_open", open_);
  find_symbol(loaded, "rl_command", command_);
  find_symbol(loaded, "rl_close", close_);
  find_symbol(loaded, "rl_session_open", session_open_);
  find_symbol(loaded, "rl_session_counters", session_counters_);
  find_symbol(loaded, "rl_session_close", session_close_);
  find_symbol(loaded, "rl_get", get_);
  find_symbol(loaded, "rl_multi_get", multi_get_);
  find_symbol(loaded, "rl_write", write_);
  find_symbol(loaded, "rl_scan", scan_);
  find_symbol(loaded, "rl_ingest", ingest_, false);
  find_symbol(loaded, "rl_write_as", write_as_, false);
  find_symbol(loaded, "rl_snapshot", snapshot_, false);
  find_symbol(loaded, "rl_write_and_notify", write_and_notify_, false);
}

Json Engine::describe(const Json& config) const { return ask(describe_, config.dump().c_str()); }

void Engine::ingest(const Json& config, const rl_source& source) const {
  call(ingest_, config.dump().c_str(), &source);
}

Database::~Database() {
  char* text = nullptr;
  if (engine_.close_(handle_, &text) == RL_FAILED) fail(text);
}

Database::Database(const Engine& engine, const Json& config) : engine_(engine) {
  Engine::call(engine.open_, config.dump().c_str(), &stamp_event, &handle_);
}

}  // namespace rockslab
