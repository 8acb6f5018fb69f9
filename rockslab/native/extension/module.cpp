// rockslab.rocksdb._native. The Python files beside it add paths, options and DataFrames.

#include <pthread.h>
#include <rocksdb/advanced_cache.h>

#include "database.h"
#include "engines/rocksdb/counters.h"

namespace rockslab {
namespace {

void bind_handles(nb::module_& module) {
  nb::class_<Snapshot>(module, "Snapshot", "It is released when nothing refers to it any more.");

  nb::class_<Family>(module, "ColumnFamilyHandle")
      .def_prop_ro("name", [](const Family& self) { return to_python(self.name); })
      .def_ro("id", &Family::id)
      .def_prop_ro("is_valid",
                   [](const Family& self) {
                     const auto core = self.core.lock();
                     return core && core->is_open() && !self.dropped;
                   })
      .def("__repr__", [](const Family& self) {
        return nb::str("<ColumnFamilyHandle {!r}>").format(to_python(self.name));
      });

  nb::class_<SharedCache>(module, "LRUCache")
      .def(
          "__init__",
          [](SharedCache* self, size_t capacity, std::optional<int> shard_bits) {
            auto cache = rocksdb::NewLRUCache(capacity, shard_bits.value_or(-1));
            if (!cache) throw std::invalid_argument("shard_bits must be below 20.");
            new (self) SharedCache{std::move(cache)};
          },
          "capacity"_a, "shard_bits"_a = nb::none())
      .def_prop_ro("capacity", [](const SharedCache& self) { return self.cache->GetCapacity(); })
      .def_prop_ro("usage", [](const SharedCache& self) { return self.cache->GetUsage(); });
}

void close_all(Bytes path) {
  const auto only = path.unless_none();
  std::exception_ptr failure;
  for (const auto& core : Core::all()) {
    try {
      if (!only || *only == core->path) core->close();
    } catch (const StatusError&) {
      failure = std::current_exception();  // the others are closed all the same
    }
  }
  if (failure) std::rethrow_exception(failure);
}

bool is_open(Bytes path) {
  return std::ranges::any_of(Core::all(), [&](auto& core) { return core->path == path.slice(); });
}

void bind_functions(nb::module_& module) {
  module.attr("version") = rocksdb::GetRocksVersionAsString(true);
  module.def("close_all", close_all, "path"_a = nb::none());
  module.def("is_open", is_open, "path"_a);
  module.def("option_names", [] { return option_names().get<std::vector<std::string>>(); });
  module.def("options_in_effect", [](const std::string& named) {
    return settings_in_effect(parse_settings(Json::parse(named))).dump();
  });
  module.def("set_perf_level", [](const std::string& level) {
    if (in_perf_context && level != "off") fail("Error", "Perf contexts cannot be nested.");
    rocksdb::SetPerfLevel(parse_settings({{"perf_context", level}}).perf_level);
    in_perf_context = level != "off";
  });
  module.def("take_counters", [] { return take_thread_counters().dump(); });
}

}  // namespace
}  // namespace rockslab

NB_MODULE(_native, module) {
  using namespace rockslab;
  nb::set_leak_warnings(false);  // a notebook's objects live until the kernel ends
  pthread_atfork(nullptr, nullptr, [] { ++Core::forks; });
  translate_statuses();
  bind_handles(module);
  bind_functions(module);

  DatabaseClass db(module, "DB");
  db.def(
        "__init__",
        [](Database* self, Bytes path, nb::handle recipe, const NamedRecipes& families,
           bool read_only) {
          new (self) Database{Core::open(path.slice().ToString(), recipe, families, read_only)};
        },
        "path"_a, "recipe"_a, "families"_a, "read_only"_a)
      .def(
          "close", [](Database& self) { self.core->close(); },
          "Waits for running calls, and ends its iterators, snapshots and transactions.")
      .def_prop_ro("closed", [](Database& self) { return !self.core->is_open(); });
  bind_access(module, db);
  bind_iterators(module, db);
  bind_transactions(module, db);
  bind_arrays(db);
  bind_upkeep(db);
  bind_files(module, db);
}
