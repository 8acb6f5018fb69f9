#include "events.h"

#include <string_view>
#include <utility>

namespace rockslab {

class Events::Watcher : public rocksdb::Logger {
 public:
  // Sees warnings even if the real log is set to drop them.
  Watcher(Events& events, std::shared_ptr<rocksdb::Logger> log)
      : Logger(std::min(log->GetInfoLogLevel(), rocksdb::WARN_LEVEL)),
        events_(events),
        log_(std::move(log)) {}

  void Logv(const char* format, va_list arguments) override { log_->Logv(format, arguments); }

  void Logv(rocksdb::InfoLogLevel level, const char* format, va_list arguments) override {
    const auto says = [line = std::string_view(format)](const char* words) {
      return line.find(words) != std::string_view::npos;
    };
    if (level == rocksdb::WARN_LEVEL && says("ing writes because")) {
      if (says("immutable memtables")) events_.note_cause("memtables");
      if (says("level-0 files")) events_.note_cause("l0_files");
      if (says("pending compaction")) events_.note_cause("pending_compaction");
    }
    log_->Logv(level, format, arguments);
  }

  void Flush() override { log_->Flush(); }

 private:
  Events& events_;
  std::shared_ptr<rocksdb::Logger> log_;
};

void Events::attach(std::shared_ptr<Events> events, const std::string& path,
                    rocksdb::Options& options) {
  std::shared_ptr<rocksdb::Logger> log;
  check(rocksdb::CreateLoggerFromOptions(path, options, &log));
  options.info_log = std::make_shared<Watcher>(*events, std::move(log));
  options.listeners.push_back(std::move(events));
}

rocksdb::Status Events::background_status() {
  const std::lock_guard lock(mutex_);
  return background_status_;
}

void Events::OnFlushBegin(rocksdb::DB*, const rocksdb::FlushJobInfo& flush) {
  report_job("flush", "begin", flush.job_id, 0, 0);
}

void Events::OnFlushCompleted(rocksdb::DB*, const rocksdb::FlushJobInfo& flush) {
  report_job("flush", "end", flush.job_id, 0, flush.table_properties.data_size);
}

void Events::OnCompactionBegin(rocksdb::DB*, const rocksdb::CompactionJobInfo& compaction) {
  report_job("compaction", "begin", compaction.job_id, compaction.output_level, 0);
}

void Events::OnCompactionCompleted(rocksdb::DB*, const rocksdb::CompactionJobInfo& compaction) {
  report_job("compaction", "end", compaction.job_id, compaction.output_level,
             compaction.stats.total_output_bytes);
}

void Events::OnStallConditionsChanged(const rocksdb::WriteStallInfo& stall) {
  const std::lock_guard lock(mutex_);
  condition_ = stall.condition.cur;
  report_stall();
}

void Events::OnBackgroundError(rocksdb::BackgroundErrorReason, rocksdb::Status* status) {
  const std::lock_guard lock(mutex_);
  if (background_status_.ok()) background_status_ = *status;
}

void Events::note_cause(const char* cause) {
  const std::lock_guard lock(mutex_);
  const bool changed = std::exchange(cause_, cause) != cause;
  if (changed && condition_ != rocksdb::WriteStallCondition::kNormal) report_stall();
}

void Events::report_job(const char* event, const char* state, int job, int level, uint64_t bytes) {
  sink_({{"event", event}, {"state", state}, {"job", job}, {"level", level}, {"bytes", bytes}});
}

void Events::report_stall() {
  Json line{{"event", "stall"}, {"state", "end"}};
  if (condition_ != rocksdb::WriteStallCondition::kNormal) {
    line["state"] = condition_ == rocksdb::WriteStallCondition::kStopped ? "stopped" : "delayed";
    line["cause"] = cause_;
  }
  sink_(line);
}

}  // namespace rockslab
