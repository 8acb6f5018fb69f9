// Batch calls on whole arrays. Each sorts its keys, so that neighbours share their way down.

#include <rocksdb/write_batch.h>
#include <sched.h>

#include "column.h"
#include "database.h"

namespace rockslab {
namespace {

using Buffers = nb::typed<nb::tuple, nb::any, nb::any, nb::any>;

constexpr size_t kKeysPerJob = 32;                // as many as RocksDB looks up together
constexpr size_t kMostReservedBytes = 256 << 20;  // on a guess; untouched pages cost nothing
constexpr uint64_t kBytesPerScanJob = 256 << 10;

// Python callbacks gain nothing from more threads, and a perf context sees only its own.
size_t threads_for(const Core& core) {
  cpu_set_t cpus;
  if (core.callbacks.any() || in_perf_context || sched_getaffinity(0, sizeof cpus, &cpus) != 0) {
    return 1;
  }
  return std::min(CPU_COUNT(&cpus), 8);
}

// All jobs of a call must see one state of the database.
void hold_still(Core& core, Reading& reading) {
  if (reading.snapshot) return;
  reading.snapshot = Snapshot::take(core);
  reading.options.snapshot = reading.snapshot->snapshot;
}

// Runs `body` without the GIL. It may throw a status from any of its threads.
template <typename Body>
void run_jobs(Core& core, Body body) {
  core.run([&] {
    try {
      body();
    } catch (const StatusError& error) {
      return error.status;
    }
    return rocksdb::Status::OK();
  });
}

void put_many(Core& core, const rocksdb::WriteOptions& options, nb::handle key_column,
              nb::handle value_column, const Family* family) {
  const Column keys(key_column), values(value_column);
  if (keys.size() != values.size()) throw std::invalid_argument("Each key needs one value.");
  rocksdb::ColumnFamilyHandle* handle = core.family(family).handle;
  run_jobs(core, [&] {
    rocksdb::WriteBatch batch(keys.bytes() + values.bytes() + 16 * keys.size());
    const std::vector<uint32_t> order = last_of_each(keys, *handle->GetComparator());
    for (size_t at = 0; at < order.size(); ++at) {
      const uint32_t soon = order[std::min(at + 8, order.size() - 1)];
      __builtin_prefetch(keys[soon].data());
      __builtin_prefetch(values[soon].data());
      check(batch.Put(handle, keys[order[at]], values[order[at]]));
    }
    if (!core.callbacks.broken()) check(core.db->Write(options, &batch));
  });
}

// Values that arrive in any order, from any thread, and leave as Arrow's buffers. Each has a slot
// as wide as the first to arrive, so that values of one size are copied only once.
class Gathered {
 public:
  explicit Gathered(size_t count) : sizes_(count, -1), longer_(count) {}

  void set(size_t at, rocksdb::Slice value) {
    std::call_once(sized_, [&] {
      if (value.size() * sizes_.size() <= kMostReservedBytes) width_ = value.size();
      slots_.extend(width_ * sizes_.size());
    });
    sizes_[at] = value.size();
    if (value.size() > width_) longer_[at] = std::make_unique_for_overwrite<char[]>(value.size());
    std::copy_n(value.data(), value.size(), place(at));
  }

  // Needs no GIL.
  void close_up() {
    const size_t count = sizes_.size();
    char* found = validity_.extend(count / 8 + 1);
    std::fill_n(found, count / 8 + 1, 0);
    auto* starts = reinterpret_cast<int64_t*>(offsets_.extend(8 * (count + 1)));
    starts[0] = 0;
    for (size_t i = 0; i < count; ++i) {
      found[i / 8] |= (sizes_[i] >= 0) << (i % 8);
      starts[i + 1] = starts[i] + std::max<int64_t>(sizes_[i], 0);
    }
    if (static_cast<size_t>(starts[count]) == slots_.size() &&
        std::ranges::all_of(longer_, std::logical_not()))
      return;
    char* out = packed_.emplace().extend(starts[count]);
    for (size_t i = 0; i < count; ++i)
      std::copy_n(place(i), starts[i + 1] - starts[i], out + starts[i]);
  }

  Buffers release() {
    return nb::make_tuple(validity_.release(), offsets_.release(),
                          (packed_ ? *packed_ : slots_).release());
  }

 private:
  char* place(size_t at) const {
    return longer_[at] ? longer_[at].get() : slots_.data() + at * width_;
  }

  std::vector<int64_t> sizes_;
  std::vector<std::unique_ptr<char[]>> longer_;
  std::once_flag sized_;
  size_t width_ = 0;
  Buffer slots_, validity_, offsets_;
  std::optional<Buffer> packed_;
};

Buffers get_many(Core& core, Reading& reading, nb::handle key_column, const Family* family) {
  const Column keys(key_column);
  rocksdb::ColumnFamilyHandle* handle = core.family(family).handle;
  if (keys.size() > kKeysPerJob) hold_still(core, reading);
  const size_t jobs = (keys.size() + kKeysPerJob - 1) / kKeysPerJob;
  Gathered gathered(keys.size());

  run_jobs(core, [&, threads = jobs > 2 ? threads_for(core) : 1] {
    const std::vector<uint32_t> order = sorted_order(keys, *handle->GetComparator());
    in_parallel(jobs, threads, [&](size_t job) {
      std::array<rocksdb::Slice, kKeysPerJob> asked;
      std::array<rocksdb::PinnableSlice, kKeysPerJob> values;
      std::array<rocksdb::Status, kKeysPerJob> statuses;
      const uint32_t* positions = &order[job * kKeysPerJob];
      const size_t count = std::min(kKeysPerJob, order.size() - job * kKeysPerJob);
      for (size_t i = 0; i < count; ++i) asked[i] = keys[positions[i]];
      core.db->MultiGet(reading.options, handle, count, asked.data(), values.data(),
                        statuses.data(), true);
      for (size_t i = 0; i < count; ++i) {
        if (statuses[i].IsNotFound()) continue;
        check(statuses[i]);
        gathered.set(positions[i], values[i]);
      }
    });
    gathered.close_up();
  });
  return gathered.release();
}

struct Scanned {
  Scanned() {
    const int64_t zero = 0;
    offsets.append(&zero, 8);
  }

  void add(rocksdb::Slice entry) {
    data.append(entry.data(), entry.size());
    const int64_t end = data.size();
    offsets.append(&end, 8);
  }

  nb::tuple release() { return nb::make_tuple(nb::none(), offsets.release(), data.release()); }

  Buffer offsets, data;
};

class RangeScan {
 public:
  using Bound = std::optional<rocksdb::Slice>;

  RangeScan(rocksdb::DB& db, rocksdb::ColumnFamilyHandle* family,
            const rocksdb::ReadOptions& options)
      : db_(db), family_(family), options_(options) {}

  // Keys that cut the range into parts of about equal bytes, by RocksDB's estimate of the `total`.
  std::vector<std::string> cuts(Bound start, Bound stop, size_t most_parts, uint64_t& total) const {
    const auto at = iterator(start, stop);
    if (!at->Valid()) return {};
    const std::string first = at->key().ToString();
    at->SeekToLast();
    if (!at->Valid()) return {};
    const std::string last = at->key().ToString();
    total = bytes_between(first, last);
    const size_t parts = std::min(most_parts, total / kBytesPerScanJob);

    const size_t shared = rocksdb::Slice(first).difference_offset(last);
    const auto key_at = [&](uint64_t leading) {
      std::string key = first.substr(0, shared);
      for (int shift = 56; shift >= 0; shift -= 8) key += static_cast<char>(leading >> shift);
      return key;
    };
    std::vector<std::string> found;
    uint64_t low = leading_bytes(first, shared);
    for (size_t part = 1; part < parts; ++part) {
      const double wanted = static_cast<double>(total) * part / parts;
      for (uint64_t high = leading_bytes(last, shared); high - low > 1;) {
        const uint64_t middle = low + (high - low) / 2;
        const double bytes = bytes_between(first, key_at(middle));
        if (std::abs(bytes - wanted) < 0.2 * total / parts) high = low = middle;
        (bytes < wanted ? low : high) = middle;
      }
      if (key_at(low) > first && key_at(low) < last) found.push_back(key_at(low));
    }
    return found;
  }

  // `values` may be null.
  void read(Bound start, Bound stop, uint64_t limit, Scanned& keys, Scanned* values) const {
    const auto at = iterator(start, stop);
    if (values && at->Valid() && limit <= 1 << 16) {
      values->data.reserve(std::min(at->value().size() * limit, kMostReservedBytes));
    }
    for (; at->Valid() && limit > 0; --limit, at->Next()) {
      keys.add(at->key());
      if (values) values->add(at->value());
    }
    check(at->status());
  }

 private:
  // At the first entry. `stop` must outlive it.
  std::unique_ptr<rocksdb::Iterator> iterator(Bound start, Bound& stop) const {
    rocksdb::ReadOptions options = options_;
    options.iterate_upper_bound = pointer_to(stop);
    options.total_order_seek = true;
    std::unique_ptr<rocksdb::Iterator> at(db_.NewIterator(options, family_));
    start ? at->Seek(*start) : at->SeekToFirst();
    return at;
  }

  uint64_t bytes_between(rocksdb::Slice start, rocksdb::Slice stop) const {
    rocksdb::SizeApproximationOptions options;
    options.include_memtables = true;
    const rocksdb::Range range(
        std::min(start, stop, [](auto a, auto b) { return a.compare(b) < 0; }), stop);
    uint64_t bytes = 0;
    check(db_.GetApproximateSizes(options, family_, &range, 1, &bytes));
    return bytes;
  }

  rocksdb::DB& db_;
  rocksdb::ColumnFamilyHandle* family_;
  const rocksdb::ReadOptions& options_;
};

// Returns the range in parts, each with Arrow's buffers for its keys and for its values.
nb::typed<nb::list, nb::any> scan(Core& core, Reading& reading, Bytes start, Bytes stop,
                                  std::optional<uint64_t> limit, bool with_values,
                                  const Family* asked) {
  const Family& family = core.family(asked);
  const bool divisible = !limit && !family.forward_only &&
                         family.handle->GetComparator() == rocksdb::BytewiseComparator();
  const size_t threads = divisible ? threads_for(core) : 1;
  if (threads > 1) hold_still(core, reading);
  const RangeScan range(*core.db, family.handle, reading.options);
  const RangeScan::Bound first = start.unless_none(), last = stop.unless_none();

  std::deque<Scanned> keys, values;
  run_jobs(core, [&] {
    std::vector<std::string> cuts;
    uint64_t bytes = 0;
    if (threads > 1) cuts = range.cuts(first, last, 3 * threads, bytes);
    keys.resize(cuts.size() + 1);
    values.resize(cuts.size() + 1);
    in_parallel(keys.size(), threads, [&](size_t part) {
      if (with_values)
        values[part].data.reserve(std::min(2 * bytes / keys.size(), kMostReservedBytes));
      range.read(part > 0 ? rocksdb::Slice(cuts[part - 1]) : first,
                 part < cuts.size() ? rocksdb::Slice(cuts[part]) : last, limit.value_or(-1),
                 keys[part], with_values ? &values[part] : nullptr);
    });
  });
  nb::list parts;
  for (size_t i = 0; i < keys.size(); ++i) {
    parts.append(nb::make_tuple(keys[i].release(), values[i].release()));
  }
  return parts;
}

}  // namespace

void bind_arrays(DatabaseClass& db) {
  def_write(db, "_put_many", put_many, "keys"_a, "values"_a, "column_family"_a.none());
  def_read(db, "_get_many", get_many, "keys"_a, "column_family"_a.none());
  def_read(db, "_scan", scan, "start"_a.none(), "stop"_a.none(), "limit"_a.none(), "values"_a,
           "column_family"_a.none());
}

}  // namespace rockslab
