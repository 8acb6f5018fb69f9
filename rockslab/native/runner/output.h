// The runner's output: one JSON object per line on stdout, each with a "type".
#pragma once

#include <cstdio>
#include <nlohmann/json.hpp>
#include <string>

namespace rockslab {

using Json = nlohmann::json;

// Any thread may call this: stdio writes each line under its own lock.
inline void emit(const char* type, Json line) {
  line["type"] = type;
  const std::string text = line.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
  std::fwrite(text.data(), 1, text.size(), stdout);
}

// Reports the cause and ends the process at once, from any thread. Closing an engine that has
// failed can block, and its files are scratch anyway.
[[noreturn]] inline void fail(const std::string& cause) {
  emit("error", {{"message", cause}});
  std::fflush(stdout);
  std::_Exit(1);
}

}  // namespace rockslab
