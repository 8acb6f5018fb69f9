#include "core.h"

#include <thread>

namespace rockslab {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kMostEvents = 100'000;

thread_local int calls_on_this_thread = 0;

// Neither is ever destroyed: Python is gone by then.
auto& opened = *new std::vector<std::weak_ptr<Core>>;
auto& orphans = *new std::vector<std::shared_ptr<Core>>;

template <typename Condition>
void wait_until(Condition condition) {
  while (!condition()) {
    without_gil([] { std::this_thread::sleep_for(std::chrono::microseconds(200)); });
  }
}

}  // namespace

std::shared_ptr<Core> Core::open(const std::string& path, nb::handle recipe,
                                 const NamedRecipes& families, bool read_only) {
  if (in_callback) fail("Error", "A callback cannot open a database.");
  if (!read_only && forks_at_first_opening.value_or(forks) != forks) {
    fail("NotSupported",
         "RocksDB has no background threads after fork(). Start this process by multiprocessing's "
         "'spawn' method.");
  }
  if (!forks_at_first_opening) forks_at_first_opening = forks;
  std::exchange(orphans, {});
  const std::shared_ptr<Core> core(new Core, destroy);
  core->path = path;
  core->read_only = read_only;
  core->settings = core->callbacks.settings_from(recipe);
  std::vector<rocksdb::ColumnFamilyDescriptor> descriptors{
      {rocksdb::kDefaultColumnFamilyName, core->settings.options}};
  for (const auto& [name, its_recipe] : families) {
    const rocksdb::ColumnFamilyDescriptor descriptor(
        name.slice().ToString(), core->callbacks.settings_from(its_recipe).options);
    const bool is_default = descriptor.name == rocksdb::kDefaultColumnFamilyName;
    (is_default ? descriptors.front() : descriptors.emplace_back()) = descriptor;
  }

  for (const auto& other : all()) {
    if (other->path == path && !other->read_only && !read_only) fail("AlreadyOpen", path);
  }
  opened.push_back(core);
  core->start(descriptors);
  return core;
}

void Core::start(const std::vector<rocksdb::ColumnFamilyDescriptor>& descriptors) {
  const Use use(*this);
  if (!read_only) watch_events();
  std::vector<rocksdb::ColumnFamilyHandle*> handles;
  const rocksdb::Status status = without_gil([&] {
    const rocksdb::Options& options = settings.options;
    if (read_only) return rocksdb::DB::OpenForReadOnly(options, path, descriptors, &handles, &db);
    if (!settings.transactions) return rocksdb::DB::Open(options, path, descriptors, &handles, &db);
    const rocksdb::Status opening = rocksdb::TransactionDB::Open(
        options, *settings.transactions, path, descriptors, &handles, &transactions);
    db.reset(transactions);
    if (opening.ok()) transactions->GetAllPreparedTransactions(&in_doubt);
    return opening;
  });
  for (size_t i = 0; status.ok() && i < handles.size(); ++i) {
    add_family(handles[i], {settings.options, descriptors[i].options});
  }
  callbacks.check(status);
}

void Core::watch_events() {
  const auto listener = std::make_shared<Events>([this, start = Clock::now()](Json event) {
    event["time_s"] = std::chrono::duration<double>(Clock::now() - start).count();
    const std::lock_guard lock(events_mutex_);
    events_.push_back(event.dump(-1, ' ', false, Json::error_handler_t::replace));
    if (events_.size() > kMostEvents) events_.pop_front();
  });
  Events::attach(listener, path, settings.options);
}

std::vector<std::string> Core::events() {
  const std::lock_guard lock(events_mutex_);
  return {events_.begin(), events_.end()};
}

std::vector<std::shared_ptr<Core>> Core::all() {
  std::vector<std::shared_ptr<Core>> cores;
  std::erase_if(opened, [&](const std::weak_ptr<Core>& weak) {
    const auto core = weak.lock();
    if (!core || core->state_ == State::kClosed || core->forks_ != forks) return true;
    cores.push_back(core);
    return false;
  });
  return cores;
}

void Core::close() {
  if (state_ == State::kClosed || forks_ != forks) return;
  if (in_callback || (calls_ && calls_on_this_thread)) {
    fail("Error", "A database cannot be closed from inside a callback, or one of its own calls.");
  }
  if (state_ == State::kClosing) return wait_until([&] { return state_ == State::kClosed; });
  state_ = State::kClosing;
  if (calls_ && !families.empty()) without_gil([&] { db->DisableManualCompaction(); });
  wait_until([&] { return calls_ == 0; });

  const auto releases = std::exchange(releases_, {});
  const rocksdb::Status status = without_gil([&] {
    if (!db) return rocksdb::Status::OK();
    for (const auto& [number, release] : releases) release();
    for (rocksdb::Transaction* transaction : in_doubt) delete transaction;
    for (const auto& family : families) db->DestroyColumnFamilyHandle(family->handle);
    const rocksdb::Status closing = close_db(*db);
    db.reset();
    return closing;
  });
  settings = {};  // frees the caches, and closes the LOG
  state_ = State::kClosed;
  if (!callbacks.broken()) check(status);
}

// The garbage collector can strike inside a callback, where closing would wait for itself.
void Core::destroy(Core* core) {
  if (core->forks_ != forks) return;
  if (in_callback && core->state_ != State::kClosed) {
    return opened.push_back(orphans.emplace_back(core, destroy));
  }
  const nb::error_scope exception_in_flight;
  try {
    core->close();
  } catch (const std::exception& error) {
    PySys_WriteStderr("Closing a RocksDB database failed: %.500s\n", error.what());
  }
  delete core;
}

std::shared_ptr<Family> Core::add_family(rocksdb::ColumnFamilyHandle* handle,
                                         const rocksdb::Options& options) {
  return families.emplace_back(new Family{weak_from_this(), handle, handle->GetName(),
                                          handle->GetID(), !table_options(options),
                                          options.merge_operator != nullptr});
}

const Family& Core::family(const Family* asked) const {
  if (!asked) return *families.front();
  if (asked->core.lock().get() != this) {
    throw std::invalid_argument("This column family belongs to another database.");
  }
  if (asked->dropped) throw std::invalid_argument("This column family has been dropped.");
  return *asked;
}

std::pair<const Family*, rocksdb::Slice> split_key(Key key) {
  if (!nb::isinstance<nb::tuple>(key.object)) return {nullptr, Bytes{key.object}.slice()};
  const auto pair = nb::borrow<nb::tuple>(key.object);
  const Family* family = nullptr;
  if (pair.size() != 2 || !nb::try_cast(pair[0], family) || !family) {
    nb::raise_type_error("A key in a tuple must be (column family handle, bytes).");
  }
  return {family, Bytes{pair[1]}.slice()};
}

std::pair<rocksdb::ColumnFamilyHandle*, rocksdb::Slice> Core::locate(Key key) const {
  const auto [asked, bytes] = split_key(key);
  return {family(asked).handle, bytes};
}

void Core::require_writable() const {
  if (read_only) fail("NotSupported", "The database is open read-only.");
}

void require_merge_operator(const Family& family) {
  if (!family.merges) fail("NotSupported", "A merge needs Options(merge_operator=...).");
}

Use::Use(Core& core) : core_(core) {
  if (core.forks_ != Core::forks) fail("Closed", "A database cannot be used after fork().");
  if (core.state_ != Core::State::kOpen) fail("Closed", "The database is closed.");
  if (in_callback) fail("Error", "A callback cannot use a database: RocksDB is waiting for it.");
  if (core.callbacks.broken()) core.callbacks.check({});
  if (!in_perf_context) rocksdb::SetPerfLevel(rocksdb::PerfLevel::kDisable);  // on by default
  ++core.calls_;
  ++calls_on_this_thread;
}

Use::~Use() {
  --core_.calls_;
  --calls_on_this_thread;
}

Lease::Lease(Core& core, std::function<void()> release)
    : core_(core.shared_from_this()), number_(core.leases_made_++) {
  core.releases_[number_] = std::move(release);
}

Lease::~Lease() {
  if (in_callback || core_->forks_ != Core::forks) return;  // closing will release it
  if (const auto entry = core_->releases_.extract(number_)) {
    ++core_->calls_;
    core_->briefly(entry.mapped());
    --core_->calls_;
  }
}

}  // namespace rockslab
