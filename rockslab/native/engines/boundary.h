// Helpers for C++ engines at the C interface, which no exception may cross.
#pragma once

#include <cstring>
#include <exception>
#include <nlohmann/json.hpp>

#include "engine.h"

namespace rockslab {

using Json = nlohmann::json;

// Runs `body`, which returns a status, and reports an exception as RL_FAILED.
template <typename Body>
int guarded(char** text, Body body) {
  try {
    return body();
  } catch (const std::exception& error) {
    *text = strdup(error.what());
    return RL_FAILED;
  }
}

inline int reply(char** text, const Json& json) {
  *text = strdup(json.dump(-1, ' ', false, Json::error_handler_t::replace).c_str());
  return RL_OK;
}

template <typename T>
T& from_handle(rl_handle handle) {
  return *reinterpret_cast<T*>(handle);
}

template <typename T>
rl_handle to_handle(T* object) {
  return reinterpret_cast<rl_handle>(object);
}

}  // namespace rockslab
