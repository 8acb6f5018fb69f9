// An open RocksDB database, and what can be asked of it outside the timed loop.
#pragma once

#include <rocksdb/db.h>

#include "events.h"
#include "options.h"

namespace rockslab {

using Families = std::vector<std::unique_ptr<rocksdb::ColumnFamilyHandle>>;

// Opens every column family that the database has, all with these settings. The handles must go
// before the database does.
std::unique_ptr<rocksdb::DB> open_db(Settings settings, const std::string& path,
                                     Families& families);

class Store {
 public:
  Store(const Json& config, rl_event_sink sink);

  rocksdb::DB& db() const { return *db_; }
  rocksdb::ColumnFamilyHandle* family() const { return family_; }
  const Settings& settings() const { return settings_; }

  // The commands of rl_command.
  Json command(const std::string& name);

  rocksdb::Status close();

 private:
  uint64_t property(const std::string& name) const;
  Json options() const;
  Json gauges() const;
  Json statistics() const;
  Json levels() const;
  void flush();
  void compact();
  void wait();

  std::shared_ptr<Events> events_;
  Settings settings_;
  std::unique_ptr<rocksdb::DB> db_;
  Families families_;
  rocksdb::ColumnFamilyHandle* family_ = nullptr;
};

}  // namespace rockslab
