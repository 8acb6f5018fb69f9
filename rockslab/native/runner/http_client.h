// The load generator for HTTP: one thread's keep-alive connections, each with its own schedule and
// at most one request outstanding.
#pragma once

#include <memory>

#include "recorder.h"

namespace rockslab {

class HttpClient {
 public:
  // Connects at once. The group's connections are dealt out to its threads in turn.
  HttpClient(Group& group, const Subject& subject, uint64_t thread);
  ~HttpClient();

  void run(const Stretch& stretch, Recorder& recorder, Session& session);

 private:
  class Connection;

  Group& group_;
  const Subject& subject_;
  uint64_t thread_;
  std::vector<std::unique_ptr<Connection>> connections_;
};

}  // namespace rockslab
