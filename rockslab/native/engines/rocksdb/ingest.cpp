// rl_ingest: writes table files directly, on all cores, and places them level by level.

#include <rocksdb/sst_file_writer.h>

#include <atomic>
#include <filesystem>
#include <future>

#include "store.h"

namespace rockslab {
namespace {

// Upper levels stay this far below their targets, so that no compaction is due on opening.
constexpr double kFill = 0.9;

// One level of the tree. The bottom holds every key; a level above holds an evenly spread sample,
// as overwrites would leave it.
struct Layer {
  int level;
  uint64_t keys;
  uint64_t keys_per_file;
  std::vector<std::string> files;
};

class Builder {
 public:
  Builder(const Json& config, const rl_source& source)
      : settings_(parse_settings(config.at("options"))),
        path_(config.at("path")),
        source_(source) {}

  void build() {
    find_base_level();
    std::vector<Layer> layers = plan();
    write_files(layers);

    // A file is ingested just above the highest level that it overlaps, so the layers stack up
    // from the last level. The database opens later with all of its levels.
    Settings settings = settings_;
    settings.transactions.reset();
    settings.options.num_levels = layers.front().level + 1;
    settings.options.level_compaction_dynamic_level_bytes = false;
    settings.options.disable_auto_compactions = true;
    Families families;
    const auto db = open_db(settings, path_, families);
    families.clear();
    rocksdb::IngestExternalFileOptions ingest;
    ingest.move_files = true;
    ingest.write_global_seqno = false;
    for (const Layer& layer : layers) check(db->IngestExternalFile(layer.files, ingest));
    check(db->Close());
  }

 private:
  // With dynamic level sizes, compression_per_level counts from the first level in use.
  void find_base_level() {
    const rocksdb::Options& options = settings_.options;
    if (!options.level_compaction_dynamic_level_bytes) return;
    int base = options.num_levels - 1;
    double bytes = entry_bytes(base, true) * source_.count;
    for (; base > 1 && bytes > options.max_bytes_for_level_base; --base) {
      bytes /= options.max_bytes_for_level_multiplier;
    }
    base_level_ = std::max(base, 1);
  }

  // The layers, from the bottom up.
  std::vector<Layer> plan() const {
    const rocksdb::Options& options = settings_.options;
    const int last = options.num_levels - 1;
    const double total = entry_bytes(last, true) * source_.count;
    const double base = options.max_bytes_for_level_base;
    const double growth = options.max_bytes_for_level_multiplier;
    const bool dynamic = options.level_compaction_dynamic_level_bytes;
    const auto target = [&](int level) {
      return dynamic ? total / std::pow(growth, last - level) : base * std::pow(growth, level - 1);
    };

    int bottom = last;
    while (source_.layered && !dynamic && bottom > 1 && target(bottom - 1) * kFill > total) {
      --bottom;
    }
    std::vector<Layer> layers{layer(bottom, total, true)};
    layers.front().keys = source_.count;
    for (int level = bottom - 1; source_.layered && level >= 1; --level) {
      if (dynamic && target(level + 1) <= base) break;  // the level below is the base level
      Layer upper = layer(level, target(level) * kFill, false);
      if (upper.keys < 2) break;
      layers.push_back(upper);
    }
    return layers;
  }

  Layer layer(int level, double bytes, bool bottom) const {
    const rocksdb::Options& options = settings_.options;
    const double per_entry = entry_bytes(level, bottom);
    const double file_bytes = options.target_file_size_base *
                              std::pow(options.target_file_size_multiplier, std::max(level - 1, 0));
    return {level,
            std::min<uint64_t>(bytes / per_entry, source_.count),
            std::max<uint64_t>(std::min<double>(file_bytes / per_entry, source_.count), 1),
            {}};
  }

  // The size of an entry on disk at this level, from a sample of about 256 KiB.
  double entry_bytes(int level, bool bottom) const {
    std::string key(source_.key_size, 0);
    const size_t raw = key.size() + source_.entry(source_.context, 0, key.data()).value.size;
    const uint64_t sample = std::min<uint64_t>(source_.count, (256 << 10) / raw + 1);
    const std::string file = path_ + "/sample.ingest";
    write_file(file, options_for(level, bottom), sample, [](uint64_t i) { return i; });
    const double bytes = std::filesystem::file_size(file);
    std::filesystem::remove(file);
    return bytes / sample;
  }

  // SstFileWriter would compress every file as for the bottom level.
  rocksdb::Options options_for(int level, bool bottom) const {
    rocksdb::Options options = settings_.options;
    if (!bottom) options.bottommost_compression = rocksdb::kDisableCompressionOption;
    auto& per_level = options.compression_per_level;
    const size_t position = std::max(level - base_level_ + 1, 0);
    if (per_level.size() > position + 1) per_level.resize(position + 1);
    return options;
  }

  void write_files(std::vector<Layer>& layers) const {
    std::vector<std::function<void()>> jobs;
    for (Layer& layer : layers) {
      const auto options = options_for(layer.level, &layer == &layers.front());
      for (uint64_t first = 0; first < layer.keys; first += layer.keys_per_file) {
        const std::string file = path_ + "/" + std::to_string(jobs.size()) + ".ingest";
        layer.files.push_back(file);
        jobs.push_back([=, this, &layer] {
          write_file(file, options, std::min(layer.keys_per_file, layer.keys - first),
                     [&](uint64_t i) { return sampled_index(layer, first + i); });
        });
      }
    }
    std::atomic<size_t> next = 0;
    std::vector<std::future<void>> threads;
    for (int thread = 0; thread < source_.threads; ++thread) {
      threads.push_back(std::async(std::launch::async, [&] {
        for (size_t job; (job = next++) < jobs.size();) jobs[job]();
      }));
    }
    for (auto& thread : threads) thread.get();
  }

  // Cuts the key range into as many strips as the layer has keys, and takes one key from each.
  uint64_t sampled_index(const Layer& layer, uint64_t position) const {
    if (layer.keys == source_.count) return position;
    __extension__ using Wide = unsigned __int128;
    const uint64_t low = Wide{position} * source_.count / layer.keys;
    const uint64_t high = Wide{position + 1} * source_.count / layer.keys;
    return low + ((position * 8 + layer.level) * 0x9e3779b97f4a7c15 >> 24) % (high - low);
  }

  template <typename IndexAt>
  void write_file(const std::string& file, const rocksdb::Options& options, uint64_t entries,
                  IndexAt index_at) const {
    const bool evict_from_page_cache = false;
    rocksdb::SstFileWriter writer({}, options, nullptr, evict_from_page_cache);
    check(writer.Open(file));
    std::string key(source_.key_size, 0);
    for (uint64_t i = 0; i < entries; ++i) {
      const rl_entry entry = source_.entry(source_.context, index_at(i), key.data());
      check(writer.Put({entry.key.data, entry.key.size}, {entry.value.data, entry.value.size}));
    }
    check(writer.Finish());
  }

  Settings settings_;
  std::string path_;
  const rl_source& source_;
  int base_level_ = 1;
};

}  // namespace
}  // namespace rockslab

int rl_ingest(const char* config, const rl_source* source, char** text) {
  return rockslab::guarded(text, [&] {
    rockslab::Builder(rockslab::Json::parse(config), *source).build();
    return RL_OK;
  });
}
