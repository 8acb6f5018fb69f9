#include "recorder.h"

namespace rockslab {

Lane::Lane(Group& group, const Subject& subject, const Stretch& stretch, uint64_t lane)
    : random_(derive_seed(stretch.seed, lane)), free_since_ns_(stretch.start_ns) {
  const Json& specs = group.spec.at("operations");
  const uint64_t lanes = group.lanes();
  double total = 0;
  for (const Json& spec : specs) {
    uint64_t& calls = group.calls[lane * specs.size() + operations_.size()].count;
    const Seat seat{lane, lanes, subject.seed, group.seed, stretch.turns, calls};
    operations_.push_back(make_operation(spec, subject, seat));
    cumulative_weights_.push_back(total += spec.at("weight").get<double>());
  }
  if (!group.spec.at("rate").is_null()) pacer_.emplace(group.spec, lane, lanes, stretch.start_ns);
  if (const Json& count = group.spec.at("count"); stretch.collector && !count.is_null()) {
    left_ = (count.get<uint64_t>() + lanes - 1 - lane) / lanes;
  }
}

size_t Lane::pick() {
  const double drawn = random_.unit() * cumulative_weights_.back();
  size_t picked = 0;
  while (picked + 1 < cumulative_weights_.size() && cumulative_weights_[picked] <= drawn) ++picked;
  return picked;
}

Recorder::Recorder(const Group& group, uint64_t thread, size_t worker)
    : group_(group),
      thread_(thread),
      worker_(worker),
      tallies_(group.spec.at("operations").size()) {}

void Recorder::begin(const Stretch& stretch) {
  stretch_ = &stretch;
  interval_ = 0;
  interval_end_ns_ = stretch.start_ns + stretch.interval_ns;
  traced_ = stretch.collector ? group_.spec.at("trace").get<size_t>() : 0;
  trace_.reserve(traced_);
}

void Recorder::end() {
  hand_over();
  if (stretch_->collector) stretch_->collector->reached(worker_, kNever);
}

void Recorder::enter_interval_of(int64_t time_ns) {
  hand_over();
  interval_ = (time_ns - stretch_->start_ns) / stretch_->interval_ns;
  interval_end_ns_ = stretch_->start_ns + (interval_ + 1) * stretch_->interval_ns;
  if (stretch_->collector) stretch_->collector->reached(worker_, interval_);
}

void Recorder::hand_over() {
  for (size_t operation = 0; operation < tallies_.size(); ++operation) {
    const Counts& counts = tallies_[operation].counts;
    if (counts.operations + counts.errors == 0) continue;
    Slice slice = tallies_[operation].take();
    written_bytes_ += slice.counts.written_bytes;
    if (Collector* collector = stretch_->collector) {
      collector->submit(interval_, group_.first_operation + operation, std::move(slice));
    }
  }
}

void Recorder::emit_trace() const {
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
