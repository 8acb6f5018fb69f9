#include "worker.h"

#include "http_client.h"

namespace rockslab {

void Worker::run(Schedule& schedule, Collector& collector) {
  auto& [warmup, timed, interval_ns] = schedule;
  Session session(subject_.database);
  std::optional<HttpClient> client;
  if (!group_.spec.at("connections").is_null()) client.emplace(group_, subject_, thread_);
  const auto run_through = [&](const Stretch& stretch) {
    session.take_counters();
    recorder_.begin(stretch);
    client ? client->run(stretch, recorder_, session) : call_engine(session, stretch);
    finished_ns_ = Clock::now_ns();
    stretch.turns.leave(thread_);
    recorder_.end();
  };
  // Making the operations once creates any files that they need, before the clock runs.
  Lane(group_, subject_, {0, group_.warmup_turns, 0, timed.end_ns, 0, nullptr}, thread_);

  if (warmup) {
    warmup->enter();
    run_through({derive_seed(group_.seed, 0), group_.warmup_turns, warmup->start_ns, warmup->end_ns,
                 interval_ns, nullptr});
  }
  timed.enter();
  run_through({derive_seed(group_.seed, 1), group_.timed_turns, timed.start_ns, timed.end_ns,
               interval_ns, &collector});
  counters_ = session.take_counters();
}

// The timed loop. It keeps a frame of its own, by which profiles tell workers from other threads.
[[gnu::noinline]] void Worker::call_engine(Session& session, const Stretch& stretch) {
  Lane lane(group_, subject_, stretch, thread_);
  while (lane.prepare()) {
    if (lane.pacer()) lane.pacer()->wait(stretch.end_ns);
    const int64_t start_ns = Clock::now_ns();
    if (stretch.is_over(start_ns)) return lane.operation().abandon(session);
    const int status = lane.operation().call(session);
    recorder_.record(lane, status, start_ns, Clock::now_ns());
  }
}

}  // namespace rockslab
