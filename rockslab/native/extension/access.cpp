// Reading and writing single keys, and write batches.

#include <rocksdb/write_batch.h>

#include "database.h"

namespace rockslab {
namespace {

using rocksdb::Slice;
using rocksdb::Status;
using rocksdb::WriteOptions;

MaybeBytes get(Core& core, Reading& reading, Key key) {
  const auto [family, bytes] = core.locate(key);
  rocksdb::PinnableSlice value;
  const Status status =
      core.briefly([&] { return core.db->Get(reading.options, family, bytes, &value); });
  return found(core, status, value);
}

nb::typed<nb::dict, Key, MaybeBytes> multi_get(Core& core, Reading& reading,
                                               nb::typed<nb::iterable, Key> asked) {
  const nb::tuple keys(asked);
  std::vector<rocksdb::ColumnFamilyHandle*> families(keys.size());
  std::vector<Slice> slices(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    std::tie(families[i], slices[i]) = core.locate({keys[i]});
  }
  std::vector<rocksdb::PinnableSlice> values(keys.size());
  std::vector<Status> statuses(keys.size());
  without_gil([&] {
    core.db->MultiGet(reading.options, slices.size(), families.data(), slices.data(), values.data(),
                      statuses.data());
  });
  nb::dict answers;
  for (size_t i = 0; i < keys.size(); ++i) answers[keys[i]] = found(core, statuses[i], values[i]);
  return answers;
}

std::pair<bool, MaybeBytes> key_may_exist(Core& core, Reading& reading, Key key, bool fetch) {
  const auto [family, bytes] = core.locate(key);
  std::string value;
  bool fetched = false;
  const bool may = core.briefly(
      [&] { return core.db->KeyMayExist(reading.options, family, bytes, &value, &fetched); });
  core.callbacks.check({});
  return {may, may && fetch && fetched ? MaybeBytes(to_python(value)) : std::nullopt};
}

// Keeps the GIL, unless the write has to wait for the device or for a stall to end.
template <typename Write>
void write_one(Core& core, const WriteOptions& options, Write write) {
  if (!options.sync) {
    WriteOptions at_once = options;
    at_once.no_slowdown = true;
    const Status status = core.briefly([&] { return write(at_once); });
    if (!status.IsIncomplete()) return core.callbacks.check(status);
  }
  core.run([&] { return write(options); });
}

void put(Core& core, const WriteOptions& options, Key key, Bytes value) {
  const auto [family, bytes] = core.locate(key);
  write_one(core, options, [&, its = value.slice()](const WriteOptions& how) {
    return core.db->Put(how, family, bytes, its);
  });
}

void merge(Core& core, const WriteOptions& options, Key key, Bytes value) {
  const auto [family, bytes] = core.locate(key);
  write_one(core, options, [&, its = value.slice()](const WriteOptions& how) {
    return core.db->Merge(how, family, bytes, its);
  });
}

void erase(Core& core, const WriteOptions& options, Key key) {
  const auto [family, bytes] = core.locate(key);
  write_one(core, options,
            [&](const WriteOptions& how) { return core.db->Delete(how, family, bytes); });
}

// What a batch asks of each column family that it names. RocksDB would find out too late: after
// logging the batch, and applying half of it.
struct Need {
  bool merges = false;
  std::optional<std::weak_ptr<Core>> database;
};
using Needs = std::map<uint32_t, Need>;

// Lists a batch's entries as python-rocksdb does. Any other kind of entry is an error.
struct Lister : rocksdb::WriteBatch::Handler {
  Status PutCF(uint32_t id, const Slice& key, const Slice& value) override {
    return add("Put", id, key, value);
  }
  Status MergeCF(uint32_t id, const Slice& key, const Slice& value) override {
    return add("Merge", id, key, value);
  }
  Status DeleteCF(uint32_t id, const Slice& key) override { return add("Delete", id, key, {}); }
  Status SingleDeleteCF(uint32_t, const Slice&) override { return Status::NotSupported("entry"); }

  Status add(const char* kind, uint32_t id, const Slice& key, const Slice& value) {
    const nb::object place = id ? nb::object(nb::make_tuple(id, to_python(key))) : to_python(key);
    needs[id].merges |= kind == std::string_view("Merge");
    entries.append(nb::make_tuple(kind, place, to_python(value)));
    return Status::OK();
  }

  nb::list entries;
  Needs needs;
};

struct Batch {
  Lister listed() {
    const Exclusive turn(busy, "batch");
    Lister lister;
    check(batch.Iterate(&lister));
    return lister;
  }

  template <typename Change>
  void change(Key key, bool merges, Change make) {
    const Exclusive turn(busy, "batch");
    const auto [family, bytes] = split_key(key);
    if (merges) needs[family ? family->id : 0].merges = true;
    if (!family) return check(make(nullptr, bytes));
    const auto core = family->core.lock();
    if (!core) fail("Closed", "The column family's database is closed.");
    const Use use(*core);
    auto& database = needs[family->id].database;
    if (database && database->lock() != core)
      throw std::invalid_argument("A batch is for one database.");
    database = core;
    check(make(core->family(family).handle, bytes));
  }

  rocksdb::WriteBatch batch;
  Needs needs;
  bool busy = false;
};

void write_batch(Core& core, const WriteOptions& options, Batch& batch) {
  const Exclusive turn(batch.busy, "batch");
  for (const auto& [id, need] : batch.needs) {
    const auto family = std::ranges::find(core.families, id, &Family::id);
    if (family == core.families.end() || (need.database && need.database->lock().get() != &core)) {
      throw std::invalid_argument("The batch names a column family of another database.");
    }
    core.family(family->get());
    if (need.merges) require_merge_operator(**family);
  }
  core.run([&] { return core.db->Write(options, &batch.batch); });
}

void bind_batch(nb::module_& module) {
  using Handle = rocksdb::ColumnFamilyHandle*;
  nb::class_<Batch>(module, "WriteBatch", "Updates that are applied in order, all or none.")
      .def(
          "__init__",
          [](Batch* self, Bytes data) {
            Batch made;
            if (const auto bytes = data.unless_none()) {
              made.batch = rocksdb::WriteBatch(bytes->ToString());
              made.needs = made.listed().needs;  // which also refuses a damaged one
            }
            new (self) Batch(std::move(made));
          },
          "data"_a = nb::none())
      .def(
          "put",
          [](Batch& self, Key key, Bytes value) {
            self.change(key, false,
                        [&](Handle in, Slice k) { return self.batch.Put(in, k, value.slice()); });
          },
          "key"_a, "value"_a)
      .def(
          "merge",
          [](Batch& self, Key key, Bytes value) {
            self.change(key, true,
                        [&](Handle in, Slice k) { return self.batch.Merge(in, k, value.slice()); });
          },
          "key"_a, "value"_a)
      .def(
          "delete",
          [](Batch& self, Key key) {
            self.change(key, false, [&](Handle in, Slice k) { return self.batch.Delete(in, k); });
          },
          "key"_a)
      .def("clear",
           [](Batch& self) {
             const Exclusive turn(self.busy, "batch");
             self.batch.Clear();
             self.needs.clear();
           })
      .def("data", [](Batch& self) { return to_python(self.batch.Data()); })
      .def("count", [](Batch& self) { return self.batch.Count(); })
      .def("__iter__", [](Batch& self) {
        using Entry = nb::typed<nb::tuple, nb::str, nb::any, nb::bytes>;
        return nb::typed<nb::iterator, Entry>(nb::iter(self.listed().entries));
      });
}

}  // namespace

void bind_access(nb::module_& module, DatabaseClass& db) {
  bind_batch(module);
  def_read(db, "get", get, "key"_a, "The key's value, or None.");
  def_read(db, "multi_get", multi_get, "keys"_a, "Each key's value, or None, in a dict.");
  def_read(
      db, "key_may_exist", key_may_exist, "key"_a, "fetch"_a = false,
      "Without reading the disk: False if the key is surely absent, and its value if at hand.");
  def_write(db, "put", put, "key"_a, "value"_a);
  def_write(db, "merge", merge, "key"_a, "value"_a);
  def_write(db, "delete", erase, "key"_a);
  def_write(db, "write", write_batch, "batch"_a);
}

}  // namespace rockslab
