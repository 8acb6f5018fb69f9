// Reports flushes, compactions and write stalls as they happen.
#pragma once

#include <rocksdb/env.h>
#include <rocksdb/listener.h>

#include <functional>
#include <mutex>

#include "options.h"

namespace rockslab {

class Events : public rocksdb::EventListener {
 public:
  using Sink = std::function<void(Json event)>;

  explicit Events(Sink sink) : sink_(std::move(sink)) {}

  // Listens to the database that these options will open. RocksDB names a stall's cause only in
  // its log, so that is watched too.
  static void attach(std::shared_ptr<Events> events, const std::string& path,
                     rocksdb::Options& options);

  // Not OK once a flush or compaction has failed. RocksDB itself would carry on, or wait for space.
  rocksdb::Status background_status();

  void OnFlushBegin(rocksdb::DB*, const rocksdb::FlushJobInfo& flush) override;
  void OnFlushCompleted(rocksdb::DB*, const rocksdb::FlushJobInfo& flush) override;
  void OnCompactionBegin(rocksdb::DB*, const rocksdb::CompactionJobInfo& compaction) override;
  void OnCompactionCompleted(rocksdb::DB*, const rocksdb::CompactionJobInfo& compaction) override;
  void OnStallConditionsChanged(const rocksdb::WriteStallInfo& stall) override;
  void OnBackgroundError(rocksdb::BackgroundErrorReason, rocksdb::Status* status) override;

 private:
  class Watcher;

  void note_cause(const char* cause);
  void report_job(const char* event, const char* state, int job, int level, uint64_t bytes);
  void report_stall();

  Sink sink_;
  std::mutex mutex_;
  rocksdb::WriteStallCondition condition_ = rocksdb::WriteStallCondition::kNormal;
  std::string cause_ = "unknown";
  rocksdb::Status background_status_;
};

}  // namespace rockslab
