#include "worker.h"

#include <optional>

#include "pacer.h"

namespace rockslab {

Worker::Worker(Group& group, const Subject& subject, uint64_t thread, size_t number)
    : group_(group),
      subject_(subject),
      thread_(thread),
      threads_(group.spec.at("threads")),
      number_(number),
      tallies_(group.spec.at("operations").size()) {
  double total = 0;
  for (const Json& operation : group.spec.at("operations")) {
    cumulative_weights_.push_back(total += operation.at("weight").get<double>());
  }
}

void Worker::run(const Schedule& schedule, Collector& collector, std::latch& ready,
                 std::latch& go) {
  Session session(subject_.database);
  uint64_t quota = kNever;
  if (const Json& count = group_.spec.at("count"); !count.is_null()) {
    quota = (count.get<uint64_t>() + threads_ - 1 - thread_) / threads_;
  }
  ready.count_down();
  go.wait();

  if (schedule.start_ns > schedule.begin_ns) {
    loop(session, {derive_seed(group_.seed, 0), group_.warmup_turns, schedule.begin_ns,
                   schedule.start_ns, kNever, schedule.start_ns - schedule.begin_ns, nullptr});
  }
  session.take_counters();
  loop(session, {derive_seed(group_.seed, 1), group_.timed_turns, schedule.start_ns,
                 schedule.end_ns, quota, schedule.interval_ns, &collector});
  counters_ = session.take_counters();
  collector.reached(number_, kNever);
}

void Worker::loop(Session& session, const Stretch& stretch) {
  Random random(derive_seed(stretch.seed, thread_));
  const Seat seat{thread_, threads_, subject_.seed, stretch.seed, stretch.turns};
  std::vector<std::unique_ptr<Operation>> operations;
  for (const Json& spec : group_.spec.at("operations")) {
    operations.push_back(make_operation(spec, subject_, seat));
  }
  std::optional<Pacer> pacer;
  if (!group_.spec.at("rate").is_null()) pacer.emplace(group_.spec, thread_, stretch.start_ns);
  const uint64_t traced = stretch.collector ? group_.spec.at("trace").get<uint64_t>() : 0;
  trace_.reserve(traced);

  int64_t interval = 0;
  int64_t interval_end_ns = stretch.start_ns + stretch.interval_ns;
  int64_t end_ns = stretch.start_ns;  // of the previous operation
  for (uint64_t done = 0; done < stretch.quota; ++done) {
    const size_t picked = pick(random);
    Operation& operation = *operations[picked];
    operation.prepare(random);
    if (pacer) pacer->wait(stretch.end_ns);

    const int64_t free_since_ns = end_ns;
    const int64_t start_ns = Clock::now_ns();
    if (start_ns >= stretch.end_ns.load(std::memory_order_relaxed)) {
      operation.abandon(session);
      break;
    }
    const int status = operation.call(session);
    end_ns = Clock::now_ns();

    // An operation belongs to the interval in which it ends.
    if (end_ns >= interval_end_ns) [[unlikely]] {
      hand_over(interval, stretch.collector);
      interval = (end_ns - stretch.start_ns) / stretch.interval_ns;
      interval_end_ns = stretch.start_ns + (interval + 1) * stretch.interval_ns;
      if (stretch.collector) stretch.collector->reached(number_, interval);
    }
    Tally& tally = tallies_[picked];
    operation.count(status, tally.counts);
    tally.service.record(end_ns - start_ns);
    if (status == RL_MISS) tally.miss.record(end_ns - start_ns);
    if (pacer) {
      tally.response.record(end_ns - pacer->due_ns());
      tally.lateness.record(start_ns - std::max(pacer->due_ns(), free_since_ns));
      pacer->advance();
    }
    if (done < traced) {
      trace_.push_back({picked, operation.first_index(), start_ns, end_ns - start_ns});
    }
  }
  finished_ns_ = Clock::now_ns();
  stretch.turns.leave(thread_);
  hand_over(interval, stretch.collector);
}

inline size_t Worker::pick(Random& random) const {
  if (cumulative_weights_.size() == 1) return 0;
  const double drawn = random.unit() * cumulative_weights_.back();
  size_t picked = 0;
  while (picked + 1 < cumulative_weights_.size() && cumulative_weights_[picked] <= drawn) ++picked;
  return picked;
}

void Worker::hand_over(int64_t interval, Collector* collector) {
  for (size_t operation = 0; operation < tallies_.size(); ++operation) {
    if (tallies_[operation].service.empty()) continue;
    Slice slice = tallies_[operation].take();
    written_bytes_ += slice.counts.written_bytes;
    if (collector)
      collector->submit(interval, group_.first_operation + operation, std::move(slice));
  }
}

void Worker::emit_trace() const {
  for (const Traced& traced : trace_) {
    emit("trace", {{"group", group_.spec.at("name")},
                   {"operation", group_.spec.at("operations")[traced.operation].at("name")},
                   {"thread", thread_},
                   {"key_index", traced.index},
                   {"time_ns", traced.start_ns},
                   {"service_ns", traced.service_ns}});
  }
}

}  // namespace rockslab
