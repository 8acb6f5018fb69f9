#include "key_chooser.h"

namespace rockslab {

KeyChooser::KeyChooser(const Json& spec, const Seat& seat, Frontier& frontier)
    : kind_(kind_named(spec.at("kind"))),
      count_(spec.at("count")),
      thread_(seat.thread),
      threads_(seat.threads),
      calls_(seat.calls),
      shuffle_(count_, kind_ == Kind::kUnique ? seat.group_seed : seat.trial_seed),
      zipf_(count_, spec.value("skew", 1.0)),
      scatter_(spec.value("scatter", false)),
      hot_keys_(std::max<uint64_t>(1, std::floor(spec.value("hot_keys", 0.0) * count_ + 1e-9))),
      hot_operations_(hot_keys_ < count_ ? spec.value("hot_operations", 0.0) : 1.0),
      frontier_(frontier) {}

KeyChooser::Kind KeyChooser::kind_named(const std::string& name) {
  static const std::map<std::string, Kind> kinds{
      {"uniform", Kind::kUniform}, {"sequential", Kind::kSequential}, {"unique", Kind::kUnique},
      {"zipfian", Kind::kZipfian}, {"latest", Kind::kLatest},         {"hotspot", Kind::kHotspot},
      {"append", Kind::kAppend}};
  return kinds.at(name);
}

}  // namespace rockslab
