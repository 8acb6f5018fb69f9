#include "key_sample.h"

#include <fstream>

#include "random.h"

namespace rockslab {
namespace {

constexpr size_t kMostSampleBytes = 64 << 20;

// A reservoir, which shrinks if its keys take too much room.
struct Sampler {
  void add(rl_entry entry) {
    const std::string_view key = view(entry.key);
    value_bytes += entry.value.size;
    numbered = numbered && key.size() >= 8 && key[0] == 0 &&
               key.find_first_not_of('0', 8) == key.npos && (seen == 0 || key.size() == longest);
    longest = std::max(longest, key.size());
    most = std::clamp<size_t>(kMostSampleBytes / (longest + 1), 1, most);
    while (kept.size() > most) {
      std::swap(kept[random.below(kept.size())], kept.back());
      kept.pop_back();
    }
    const uint64_t slot = kept.size() < most ? kept.size() : random.below(seen + 1);
    if (slot == kept.size() && slot < most) kept.emplace_back();
    if (slot < kept.size()) kept[slot] = {seen, std::string(key)};
    ++seen;
  }

  size_t most;
  Random random{1};
  std::vector<std::pair<uint64_t, std::string>> kept{};
  uint64_t seen = 0, value_bytes = 0;
  size_t longest = 0;
  bool numbered = true;  // as db_bench makes its keys
};

}  // namespace

Json sample_task(const Engine& engine, const Json& request) {
  Sampler sampler{.most = request.at("sample")};
  rl_scan_request scan{};
  scan.limit = UINT64_MAX;
  scan.context = &sampler;
  scan.visit = [](void* context, rl_entry entry) { static_cast<Sampler*>(context)->add(entry); };
  const Database database(engine, request.at("engine"));
  Session(database).scan(scan);

  std::ranges::sort(sampler.kept);
  std::ofstream file(request.at("key_file").get<std::string>(), std::ios::binary);
  for (const auto& [position, key] : sampler.kept) {
    const uint32_t size = key.size();
    file.write(reinterpret_cast<const char*>(&size), sizeof size) << key;
  }
  if (!file.flush()) fail("cannot write the sample of keys");
  return {{"keys", sampler.kept.size()},
          {"entries", sampler.seen},
          {"key_size", std::max<size_t>(sampler.longest, 1)},
          {"value_size", sampler.value_bytes / std::max<uint64_t>(sampler.seen, 1)},
          {"numbered", sampler.numbered}};
}

std::vector<std::string> read_key_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::vector<std::string> keys;
  for (uint32_t size; file.read(reinterpret_cast<char*>(&size), sizeof size);) {
    file.read(keys.emplace_back(size, 0).data(), size);
  }
  if (keys.empty()) fail("cannot read the sample of keys");
  return keys;
}

}  // namespace rockslab
