// A key-value service over any engine, on loopback. docs/http.md lists its requests and statuses.
#pragma once

#include <memory>

#include "database.h"

namespace rockslab {

// It serves from construction to destruction, on threads of its own.
class HttpService {
 public:
  // `spec` has "threads", "lookup" ("point" or "seek"), "port" (0 for a free one) and "body_limit".
  HttpService(const Database& database, const Json& spec);
  ~HttpService();

  uint16_t port() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rockslab
