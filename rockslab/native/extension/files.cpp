// Whole files: checkpoints, backups, table files to ingest, and repair.

#include <rocksdb/sst_file_writer.h>
#include <rocksdb/utilities/backup_engine.h>
#include <rocksdb/utilities/checkpoint.h>

#include "column.h"
#include "database.h"

namespace rockslab {
namespace {

std::string path_of(Bytes path) { return path.slice().ToString(); }

void checkpoint(Core& core, Bytes path) {
  core.run([&, to = path_of(path)] {
    rocksdb::Checkpoint* made = nullptr;
    check(rocksdb::Checkpoint::Create(core.db.get(), &made));
    return std::unique_ptr<rocksdb::Checkpoint>(made)->CreateCheckpoint(to);
  });
}

void ingest(Core& core, std::vector<Bytes> paths, bool move_files, const Family* family) {
  std::vector<std::string> files;
  std::ranges::transform(paths, std::back_inserter(files), path_of);
  rocksdb::IngestExternalFileOptions options;
  options.move_files = move_files;
  core.run([&, handle = core.family(family).handle] {
    return core.db->IngestExternalFile(handle, files, options);
  });
}

class TableWriter {
 public:
  TableWriter(Bytes path, nb::handle recipe)
      : options_(callbacks_.settings_from(recipe).options), writer_({}, options_) {
    run([&, to = path_of(path)] { return writer_.Open(to); });
  }

  void put(Bytes key, Bytes value) {
    run([&, k = key.slice(), v = value.slice()] { return writer_.Put(k, v); });
  }

  void erase(Bytes key) {
    run([&, k = key.slice()] { return writer_.Delete(k); });
  }

  void put_many(nb::handle key_column, nb::handle value_column) {
    const Column keys(key_column), values(value_column);
    if (keys.size() != values.size()) throw std::invalid_argument("Each key needs one value.");
    run([&] {
      for (const uint32_t i : last_of_each(keys, *options_.comparator)) {
        check(writer_.Put(keys[i], values[i]));
      }
      return rocksdb::Status::OK();
    });
  }

  void finish() {
    run([&] { return writer_.Finish(); });
  }

 private:
  template <typename Body>
  void run(Body body) {
    const Exclusive turn(busy_, "writer");
    callbacks_.check({});
    callbacks_.check(without_gil(body));
  }

  Callbacks callbacks_;
  rocksdb::Options options_;
  rocksdb::SstFileWriter writer_;
  bool busy_ = false;
};

// RocksDB's backup engine does its own locking.
struct Backups {
  explicit Backups(Bytes folder) {
    const rocksdb::BackupEngineOptions options(path_of(folder));
    rocksdb::BackupEngine* made = nullptr;
    run([&] { return rocksdb::BackupEngine::Open(options, rocksdb::Env::Default(), &made); });
    engine.reset(made);
  }

  void create(Database& from, bool flush) {
    const Use use(*from.core);
    from.core->run([&] { return engine->CreateNewBackup(from.core->db.get(), flush); });
  }

  void restore(std::optional<uint32_t> id, Bytes db_dir, Bytes wal_dir) {
    run([&, db = path_of(db_dir), wal = path_of(wal_dir)] {
      return id ? engine->RestoreDBFromBackup(*id, db, wal)
                : engine->RestoreDBFromLatestBackup(db, wal);
    });
  }

  std::vector<nb::typed<nb::dict, nb::str, int>> list() const {
    std::vector<rocksdb::BackupInfo> backups;
    without_gil([&] { engine->GetBackupInfo(&backups); });
    decltype(list()) rows;
    for (const auto& backup : backups) {
      nb::dict row;
      row["backup_id"] = backup.backup_id;
      row["timestamp"] = backup.timestamp;
      row["size"] = backup.size;
      rows.emplace_back(row);
    }
    return rows;
  }

  void purge(uint32_t keep) {
    run([&] { return engine->PurgeOldBackups(keep); });
  }

  void erase(uint32_t id) {
    run([&] { return engine->DeleteBackup(id); });
  }

  static void run(const std::function<rocksdb::Status()>& body) { check(without_gil(body)); }

  std::unique_ptr<rocksdb::BackupEngine> engine;
};

void repair(Bytes path, nb::handle recipe) {
  Callbacks callbacks;
  const rocksdb::Options options = callbacks.settings_from(recipe).options;
  callbacks.check(without_gil([&, at = path_of(path)] { return rocksdb::RepairDB(at, options); }));
}

std::vector<nb::bytes> list_families(Bytes path) {
  std::vector<std::string> names;
  check(rocksdb::DB::ListColumnFamilies({}, path_of(path), &names));
  std::vector<nb::bytes> found;
  for (const std::string& name : names) found.push_back(to_python(name));
  return found;
}

}  // namespace

void bind_files(nb::module_& module, DatabaseClass& db) {
  def_call(db, "_checkpoint", checkpoint, "path"_a);
  def_call(db, "_ingest", ingest, "paths"_a, "move_files"_a, "column_family"_a.none());
  module.def("repair", repair, "path"_a, "recipe"_a);
  module.def("list_column_families", list_families, "path"_a);

  nb::class_<TableWriter>(module, "SstFileWriter")
      .def(nb::init<Bytes, nb::handle>(), "path"_a, "recipe"_a)
      .def("put", &TableWriter::put, "key"_a, "value"_a)
      .def("delete", &TableWriter::erase, "key"_a)
      .def("_put_many", &TableWriter::put_many, "keys"_a, "values"_a)
      .def("finish", &TableWriter::finish);

  nb::class_<Backups>(module, "BackupEngine")
      .def(nb::init<Bytes>(), "backup_dir"_a)
      .def("create_backup", &Backups::create, "db"_a, "flush_before_backup"_a = false)
      .def("_restore", &Backups::restore, "backup_id"_a.none(), "db_dir"_a, "wal_dir"_a)
      .def("get_backup_info", &Backups::list)
      .def("purge_old_backups", &Backups::purge, "num_backups_to_keep"_a)
      .def("delete_backup", &Backups::erase, "backup_id"_a)
      .def("stop_backup", [](Backups& self) { self.engine->StopBackup(); });
}

}  // namespace rockslab
