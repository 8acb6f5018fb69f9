#include "phase.h"

#include <condition_variable>
#include <deque>
#include <functional>
#include <thread>

#include "gauges.h"
#include "profiler.h"
#include "usage.h"
#include "worker.h"

namespace rockslab {
namespace {

// Adds `sign` times each number of `other` to the same name in `totals`.
void add_numbers(Json& totals, const Json& other, int sign) {
  for (const auto& [name, value] : other.items()) {
    if (value.is_number_float()) {
      totals[name] = totals.value(name, 0.0) + sign * value.get<double>();
    } else {
      totals[name] = totals.value(name, int64_t{0}) + sign * value.get<int64_t>();
    }
  }
}

Json growth(const Json& before, Json after) {
  add_numbers(after, before, -1);
  return after;
}

size_t count_threads(const Json& workload) {
  size_t threads = 0;
  for (const Json& group : workload.at("groups")) threads += group.at("threads").get<size_t>();
  return threads;
}

// Null seconds set no end.
void start(Part& part, const Json& seconds) {
  part.start_ns = Clock::now_ns();
  if (!seconds.is_null()) part.end_ns = part.start_ns + to_ns(seconds);
  part.go.count_down();
}

// The threads of one phase. They start together, and stop when the time is up or when every group
// with a count has reached it.
class Crew {
 public:
  Crew(const Json& workload, const Subject& subject, uint64_t seed)
      : workload_(workload),
        gauges_(subject.database, workload),
        schedule_{{}, Part(count_threads(workload)), to_ns(workload.at("interval_s"))} {
    std::vector<Json> labels;
    for (const Json& group : workload.at("groups")) {
      Group& shared = groups_.emplace_back(group, derive_seed(seed, labels.size()), labels.size());
      for (uint64_t thread = 0; thread < group.at("threads"); ++thread) {
        members_.push_back({group, Worker(shared, subject, thread, members_.size())});
        counting_ += !group.at("count").is_null();
      }
      for (const Json& operation : group.at("operations")) {
        labels.push_back({{"group", group.at("name")}, {"operation", operation.at("name")}});
      }
    }
    collector_.emplace(std::move(labels), members_.size());
    running_ = members_.size();
    if (to_ns(workload.at("warmup_s")) > 0) schedule_.warmup.emplace(members_.size());
  }

  // Calls `at_start` when the warm-up ends, and `each_interval` from then until the last thread
  // has finished.
  void run(const std::function<void()>& at_start, const std::function<void()>& each_interval) {
    std::vector<std::jthread> threads;
    try {
      for (Member& member : members_) threads.emplace_back([&] { work(member); });
    } catch (const std::system_error& error) {
      fail(std::string("cannot start another thread: ") + error.what());
    }
    auto& [warmup, timed, interval_ns] = schedule_;
    if (warmup) {
      warmup->ready.wait();
      start(*warmup, workload_.at("warmup_s"));
      const std::jthread watcher([&](std::stop_token stop) {
        while (sleep_unless_stopped(std::chrono::milliseconds(100), stop)) gauges_.sample();
      });
      timed.ready.wait();  // here too, so that the watcher lasts as long as the warm-up
    }
    timed.ready.wait();
    at_start();
    start(timed, workload_.at("seconds"));

    // Half an interval out of step, to find the workers' last interval handed over.
    for (int64_t next_ns = timed.start_ns + interval_ns / 2; wait_until(next_ns);
         next_ns += interval_ns) {
      each_interval();
    }
  }

  Gauges& gauges() { return gauges_; }
  Collector& collector() { return *collector_; }
  int64_t start_ns() const { return schedule_.timed.start_ns; }

  uint64_t written_bytes() const {
    uint64_t bytes = 0;
    for (const Member& member : members_) bytes += member.worker.recorder().written_bytes();
    return bytes;
  }

  Json groups() const {
    Json groups;
    for (const auto& [group, worker] : members_) {
      Json& summary = groups[group.at("name").get<std::string>()];
      if (summary.is_null()) summary = {{"spin", group.at("spin")}, {"counters", Json::object()}};
      const double elapsed_s = (worker.finished_ns() - start_ns()) / 1e9;
      summary["elapsed_s"] = std::max(elapsed_s, summary.value("elapsed_s", 0.0));
      add_numbers(summary["counters"], worker.counters(), 1);
    }
    return groups;
  }

  void emit_traces() const {
    for (const Member& member : members_) member.worker.recorder().emit_trace();
  }

 private:
  struct Member {
    const Json& group;
    Worker worker;
  };

  void work(Member& member) {
    try {
      member.worker.run(schedule_, *collector_);
    } catch (const std::exception& error) {
      fail(error.what());
    }
    const std::lock_guard lock(mutex_);
    if (!member.group.at("count").is_null() && --counting_ == 0) {
      schedule_.timed.end_ns = std::min(schedule_.timed.end_ns.load(), Clock::now_ns());
    }
    if (--running_ == 0) all_finished_.notify_one();
  }

  // Returns false, early, once every thread has finished.
  bool wait_until(int64_t time_ns) {
    std::unique_lock lock(mutex_);
    const std::chrono::nanoseconds left(time_ns - Clock::now_ns());
    return !all_finished_.wait_for(lock, left, [&] { return running_ == 0; });
  }

  const Json& workload_;
  Gauges gauges_;
  std::deque<Group> groups_;
  std::deque<Member> members_;
  std::optional<Collector> collector_;
  alignas(64) Schedule schedule_;

  alignas(64) std::mutex mutex_;
  std::condition_variable all_finished_;
  size_t running_ = 0;
  size_t counting_ = 0;
};

void emit_gauges(Json gauges) {
  gauges["time_ns"] = Clock::now_ns();
  emit("gauges", std::move(gauges));
}

}  // namespace

uint64_t run_untimed(const Json& workload, const Subject& subject, uint64_t seed) {
  Crew crew(workload, subject, seed);
  crew.run([] {},
           [&] {
             crew.gauges().sample();
             crew.collector().discard();
           });
  return crew.written_bytes();
}

Json run_timed(const Json& workload, const Subject& subject, uint64_t seed) {
  const Database& database = subject.database;
  Crew crew(workload, subject, seed);
  Json statistics, gauges, usage;
  std::optional<Profiler> profiler;
  crew.run(
      [&] {
        statistics = database.command("statistics");
        gauges = crew.gauges().sample();
        usage = read_usage(subject.folder);
        if (workload.contains("profile")) profiler.emplace(workload.at("profile"), database);
      },
      [&] {
        emit_gauges(crew.gauges().sample());
        crew.collector().emit_finished_intervals();
        std::fflush(stdout);
      });
  profiler.reset();
  Json result{{"usage", growth(usage, read_usage(subject.folder))},
              {"statistics", growth(statistics, database.command("statistics"))},
              {"gauges", {{"start", gauges}, {"end", crew.gauges().sample()}}},
              {"start_ns", crew.start_ns()},
              {"groups", crew.groups()},
              {"written_bytes", crew.written_bytes()}};
  crew.collector().emit_finished_intervals();
  result["operations"] = crew.collector().totals();
  crew.emit_traces();
  return result;
}

}  // namespace rockslab
