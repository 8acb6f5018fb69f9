// A put from an application that orders its own writes. Each thread takes its turn for the next
// record, logs it to a file of its own if asked, and takes its turn again to write it.
#pragma once

#include <atomic>
#include <optional>

#include "key_operation.h"
#include "log_file.h"

namespace rockslab {

class SerialPut : public KeyOperation {
 public:
  SerialPut(const Json& spec, const Subject& subject, const Seat& seat)
      : KeyOperation(spec, subject, seat),
        thread_(seat.thread),
        turns_(seat.turns),
        by_token_(spec.at("turns") == "token"),
        by_mutex_(spec.at("turns") == "mutex"),
        pass_when_logged_(spec.at("release") == "wal") {
    if (!spec.at("log")) return;
    const std::string path = spec.at("log_path").get<std::string>() + std::to_string(thread_);
    const size_t entry_bytes = subject.entries.key_size() + subject.entries.value(0).size;
    log_.emplace(path + ".applog", entry_bytes, spec.at("log_direct"));
  }

  int call(Session& session) override {
    take(Turns::kTake);
    pass(Turns::kTake);
    if (log_) log_->append(prepared_writes().front());

    take(Turns::kWrite);
    holding_ = true;
    const auto release = [](void* self) { static_cast<SerialPut*>(self)->release(); };
    const int status = pass_when_logged_
                           ? session.write_and_notify(prepared_writes(), release, this)
                           : session.write(prepared_writes());
    release(this);
    return status;
  }

 private:
  void take(Turns::Stage stage) {
    if (by_token_) turns_.rings[stage].take(thread_);
    if (by_mutex_) turns_.gates[stage].take();
  }

  void pass(Turns::Stage stage) {
    if (by_token_) turns_.rings[stage].pass();
    if (by_mutex_) turns_.gates[stage].pass();
  }

  // Ends the turn at writing, once, whether the engine's callback or its return comes first.
  void release() {
    if (holding_.exchange(false)) pass(Turns::kWrite);
  }

  uint64_t thread_;
  Turns& turns_;
  bool by_token_;
  bool by_mutex_;
  bool pass_when_logged_;
  std::optional<LogFile> log_;
  std::atomic<bool> holding_ = false;
};

}  // namespace rockslab
