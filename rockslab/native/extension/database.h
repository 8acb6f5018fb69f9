// The class DB, and how its methods take the options of a read or a write.
#pragma once

#include "core.h"

namespace rockslab {

struct Database {
  std::shared_ptr<Core> core;
};

struct Snapshot {
  Snapshot(Core& core, const rocksdb::Snapshot* taken)
      : snapshot(taken), lease(core, [&core, taken] { core.db->ReleaseSnapshot(taken); }) {}

  static std::shared_ptr<Snapshot> take(Core& core) {
    return std::make_shared<Snapshot>(core, core.briefly([&] { return core.db->GetSnapshot(); }));
  }

  const rocksdb::Snapshot* snapshot;
  Lease lease;
};

struct Reading {
  rocksdb::ReadOptions options;
  std::shared_ptr<Snapshot> snapshot;
};

using DatabaseClass = nb::class_<Database>;

// Defines a method as `body`, with the options of a read after its own arguments.
template <typename Result, typename... Arguments, typename... Extras>
void def_read(DatabaseClass& type, const char* name, Result (*body)(Core&, Reading&, Arguments...),
              Extras... extras) {
  const auto method = [body](Database& self, Arguments... arguments, Flag verify_checksums,
                             Flag fill_cache, std::shared_ptr<Snapshot> snapshot,
                             std::string_view read_tier) {
    Core& core = *self.core;
    const Use use(core);
    Reading reading{core.settings.read, std::move(snapshot)};
    verify_checksums.apply(reading.options.verify_checksums);
    fill_cache.apply(reading.options.fill_cache);
    if (reading.snapshot) {
      if (&reading.snapshot->lease.core() != &core) {
        throw std::invalid_argument("This snapshot belongs to another database.");
      }
      reading.options.snapshot = reading.snapshot->snapshot;
    }
    if (read_tier == "cache") {
      reading.options.read_tier = rocksdb::kBlockCacheTier;
    } else if (read_tier != "all") {
      throw std::invalid_argument("read_tier must be 'all' or 'cache'.");
    }
    return body(core, reading, arguments...);
  };
  type.def(name, method, extras..., "verify_checksums"_a = nb::none(), "fill_cache"_a = nb::none(),
           "snapshot"_a = nb::none(), "read_tier"_a = "all");
}

// The same for a write.
template <typename... Arguments, typename... Extras>
void def_write(DatabaseClass& type, const char* name,
               void (*body)(Core&, const rocksdb::WriteOptions&, Arguments...), Extras... extras) {
  const auto method = [body](Database& self, Arguments... arguments, Flag sync, Flag disable_wal) {
    const Use use(*self.core);
    rocksdb::WriteOptions options = self.core->settings.write;
    sync.apply(options.sync);
    disable_wal.apply(options.disableWAL);
    body(*self.core, options, arguments...);
  };
  type.def(name, method, extras..., "sync"_a = nb::none(), "disable_wal"_a = nb::none());
}

// Defines a method that needs the database open.
template <typename Result, typename... Arguments, typename... Extras>
void def_call(DatabaseClass& type, const char* name, Result (*body)(Core&, Arguments...),
              Extras... extras) {
  const auto method = [body](Database& self, Arguments... arguments) {
    const Use use(*self.core);
    return body(*self.core, arguments...);
  };
  type.def(name, method, extras...);
}

using MaybeBytes = std::optional<nb::bytes>;

// The value of a finished read, or None if the key is absent.
inline MaybeBytes found(const Core& core, const rocksdb::Status& status, rocksdb::Slice value) {
  core.callbacks.check(status.IsNotFound() ? rocksdb::Status::OK() : status);
  return status.ok() ? MaybeBytes(to_python(value)) : std::nullopt;
}

void bind_access(nb::module_& module, DatabaseClass& db);
void bind_arrays(DatabaseClass& db);
void bind_files(nb::module_& module, DatabaseClass& db);
void bind_iterators(nb::module_& module, DatabaseClass& db);
void bind_transactions(nb::module_& module, DatabaseClass& db);
void bind_upkeep(DatabaseClass& db);

}  // namespace rockslab
