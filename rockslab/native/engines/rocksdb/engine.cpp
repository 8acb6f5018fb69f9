// The engine interface on RocksDB: opening, and the calls of the timed loop.

#include <rocksdb/write_batch.h>

#include <span>

#include "counters.h"
#include "store.h"

namespace rockslab {
namespace {

rocksdb::Slice slice(rl_bytes bytes) { return {bytes.data, bytes.size}; }
rl_bytes bytes_of(const rocksdb::Slice& from) { return {from.data(), from.size()}; }

int status_of(const rocksdb::Status& status) {
  if (status.ok()) return RL_OK;
  if (status.IsNotFound()) return RL_MISS;
  if (status.IsBusy() || status.IsTimedOut() || status.IsIncomplete()) return RL_BUSY;
  throw std::runtime_error(status.ToString());
}

class RocksSession {
 public:
  explicit RocksSession(const Store& store)
      : db_(store.db()),
        family_(store.family()),
        written_(family_->GetID() == 0 ? nullptr : family_),
        settings_(store.settings()),
        read_(settings_.read) {
    rocksdb::SetPerfLevel(settings_.perf_level);
  }

  Json take_counters() const {
    const bool off = settings_.perf_level == rocksdb::PerfLevel::kDisable;
    return off ? Json::object() : take_thread_counters();
  }

  int get(rl_bytes key, rl_bytes& value) {
    value_.Reset();
    const int status = status_of(db_.Get(read_, family_, slice(key), &value_));
    value = bytes_of(value_);
    return status;
  }

  int multi_get(const rl_bytes* keys, size_t count, rl_bytes* values) {
    keys_.resize(count);
    statuses_.resize(count);
    if (values_.size() < count) values_ = std::vector<rocksdb::PinnableSlice>(count);
    for (size_t i = 0; i < count; ++i) {
      keys_[i] = slice(keys[i]);
      values_[i].Reset();
    }
    db_.MultiGet(read_, family_, count, keys_.data(), values_.data(), statuses_.data());
    for (size_t i = 0; i < count; ++i) {
      const int status = status_of(statuses_[i]);
      if (status == RL_BUSY) return status;
      values[i] = status == RL_OK ? bytes_of(values_[i]) : rl_bytes{};
    }
    return RL_OK;
  }

  // Always by Write(): a TransactionDB's Put() takes locks even when told to skip them.
  int write(std::span<const rl_entry> entries) {
    return status_of(db_.Write(settings_.write, batch_of(entries)));
  }

  int write_as(std::span<const rl_entry> entries, bool merge, bool sync) {
    rocksdb::WriteOptions options = settings_.write;
    options.sync |= sync;
    return status_of(db_.Write(options, batch_of(entries, merge)));
  }

#if ROCKSDB_AT_LEAST(9, 4)
  int write_and_notify(std::span<const rl_entry> entries, void (*logged)(void*), void* context) {
    struct Callback : rocksdb::UserWriteCallback {
      void OnWriteEnqueued() override {}
      void OnWalWriteFinish() override { function(argument); }
      void (*function)(void*);
      void* argument;
    } callback;
    callback.function = logged;
    callback.argument = context;
    return status_of(db_.WriteWithCallback(settings_.write, batch_of(entries), &callback));
  }
#endif

  void hold_snapshot(bool hold) {
    if (read_.snapshot) db_.ReleaseSnapshot(read_.snapshot);
    read_.snapshot = hold ? db_.GetSnapshot() : nullptr;
  }

  int scan(rl_scan_request& scan) {
    rocksdb::ReadOptions read = read_;
    read.total_order_seek |= !scan.start.data;
#if ROCKSDB_AT_LEAST(9, 8)
    read.allow_unprepared_value = scan.keys_only;  // or it would fetch every blob
#endif
    const std::unique_ptr<rocksdb::Iterator> at(db_.NewIterator(read, family_));
    scan.entries = scan.bytes = 0;
    if (scan.start.data) {
      scan.reverse ? at->SeekForPrev(slice(scan.start)) : at->Seek(slice(scan.start));
    } else {
      scan.reverse ? at->SeekToLast() : at->SeekToFirst();
    }
    for (; at->Valid(); scan.reverse ? at->Prev() : at->Next()) {
      const rl_entry entry{bytes_of(at->key()), bytes_of(scan.keys_only ? "" : at->value())};
      if (scan.entries == 0) {
        scan.first = {bytes_of(first_key_.assign(entry.key.data, entry.key.size)),
                      bytes_of(first_value_.assign(entry.value.data, entry.value.size))};
      }
      if (scan.visit) scan.visit(scan.context, entry);
      scan.bytes += entry.key.size + entry.value.size;
      if (++scan.entries == scan.limit) break;
    }
    return status_of(at->status());
  }

 private:
  rocksdb::WriteBatch* batch_of(std::span<const rl_entry> entries, bool merge = false) {
    batch_.Clear();
    for (const auto& [key, value] : entries) {
      check(!value.data ? batch_.Delete(written_, slice(key))
            : merge     ? batch_.Merge(written_, slice(key), slice(value))
                        : batch_.Put(written_, slice(key), slice(value)));
    }
    return &batch_;
  }

  rocksdb::DB& db_;
  rocksdb::ColumnFamilyHandle* family_;
  rocksdb::ColumnFamilyHandle* written_;  // a batch takes null for the default one more quickly
  const Settings& settings_;
  rocksdb::ReadOptions read_;

  rocksdb::PinnableSlice value_;
  std::vector<rocksdb::Slice> keys_;
  std::vector<rocksdb::PinnableSlice> values_;
  std::vector<rocksdb::Status> statuses_;
  rocksdb::WriteBatch batch_;
  std::string first_key_;
  std::string first_value_;
};

}  // namespace
}  // namespace rockslab

using namespace rockslab;

int rl_interface_version() { return RL_INTERFACE_VERSION; }

int rl_open(const char* config, rl_event_sink on_event, rl_handle* db, char** text) {
  return guarded(text, [&] {
    *db = to_handle(new Store(Json::parse(config), on_event));
    return RL_OK;
  });
}

int rl_command(rl_handle db, const char* name, char** text) {
  return guarded(text, [&] { return reply(text, from_handle<Store>(db).command(name)); });
}

int rl_close(rl_handle db, char** text) {
  const std::unique_ptr<Store> store(&from_handle<Store>(db));
  return guarded(text, [&] { return status_of(store->close()); });
}

int rl_session_open(rl_handle db, rl_handle* session, char** text) {
  return guarded(text, [&] {
    *session = to_handle(new RocksSession(from_handle<Store>(db)));
    return RL_OK;
  });
}

int rl_session_counters(rl_handle session, char** text) {
  return guarded(text,
                 [&] { return reply(text, from_handle<RocksSession>(session).take_counters()); });
}

void rl_session_close(rl_handle session) { delete &from_handle<RocksSession>(session); }

int rl_get(rl_handle session, rl_bytes key, rl_bytes* value, char** text) {
  return guarded(text, [&] { return from_handle<RocksSession>(session).get(key, *value); });
}

int rl_multi_get(rl_handle session, const rl_bytes* keys, size_t count, rl_bytes* values,
                 char** text) {
  return guarded(text,
                 [&] { return from_handle<RocksSession>(session).multi_get(keys, count, values); });
}

int rl_write(rl_handle session, const rl_entry* entries, size_t count, char** text) {
  return guarded(text, [&] { return from_handle<RocksSession>(session).write({entries, count}); });
}

int rl_write_as(rl_handle session, const rl_entry* entries, size_t count, int merge, int sync,
                char** text) {
  return guarded(text, [&] {
    return from_handle<RocksSession>(session).write_as({entries, count}, merge, sync);
  });
}

int rl_scan(rl_handle session, rl_scan_request* scan, char** text) {
  return guarded(text, [&] { return from_handle<RocksSession>(session).scan(*scan); });
}

int rl_snapshot(rl_handle session, int hold, char**) {
  from_handle<RocksSession>(session).hold_snapshot(hold);
  return RL_OK;
}

#if ROCKSDB_AT_LEAST(9, 4)
int rl_write_and_notify(rl_handle session, const rl_entry* entries, size_t count,
                        void (*logged)(void*), void* context, char** text) {
  return guarded(text, [&] {
    return from_handle<RocksSession>(session).write_and_notify({entries, count}, logged, context);
  });
}
#endif
