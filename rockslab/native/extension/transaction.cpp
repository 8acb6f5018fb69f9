// Pessimistic transactions, under any write policy.

#include <rocksdb/utilities/transaction.h>

#include "iterator.h"

namespace rockslab {
namespace {

class Transaction {
 public:
  using Inner = rocksdb::Transaction;

  Transaction(Core& core, Inner* inner) : inner_(inner), lease_(core, [inner] { delete inner; }) {}

  // Whoever prepared it has promised that it can still commit.
  ~Transaction() {
    if (core().is_open() && inner_->GetState() == Inner::PREPARED) {
      lease_.cancel();
      core().in_doubt.push_back(inner_);
    }
  }

  Core& core() const { return lease_.core(); }

  // Runs `body` without the GIL. One that `rebuilds` the pending writes ends their iterators.
  template <typename Body>
  rocksdb::Status attempt(Body body, bool rebuilds = false) {
    const Use use(core());
    const Exclusive exclusive(turn_->busy, "transaction");
    if (!active()) fail("Closed", "The transaction has been committed or rolled back.");
    turn_->epoch += rebuilds;
    return without_gil([&] { return body(*inner_); });
  }

  template <typename Body>
  void run(Body body, bool rebuilds = false) {
    core().callbacks.check(attempt(body, rebuilds));
  }

  template <typename Body>
  void write(Key key, Body body) {
    const auto [family, bytes] = locate(key);
    run([&](Inner& inner) {
      if (inner.GetState() == Inner::STARTED) return body(inner, family, bytes);
      return rocksdb::Status::InvalidArgument("a prepared transaction takes no more writes");
    });
  }

  MaybeBytes get(Key key, bool lock) {
    const auto [family, bytes] = locate(key);
    std::string value;
    const rocksdb::Status status = attempt([&](Inner& inner) {
      return lock ? inner.GetForUpdate(reading(), family, bytes, &value)
                  : inner.Get(reading(), family, bytes, &value);
    });
    return found(core(), status, value);
  }

  static Iterator iterate(std::shared_ptr<Transaction> self, const Family* family) {
    const Use use(self->core());
    rocksdb::Iterator* at = nullptr;
    self->run([&, handle = self->core().family(family).handle](Inner& inner) {
      at = inner.GetIterator(self->reading(), handle);
      return rocksdb::Status::OK();
    });
    return {std::make_shared<Cursor>(self->core(), at, family, Yields::kItems, self, self->turn_)};
  }

  bool active() const {
    if (!core().is_open()) return false;
    return inner_->GetState() == Inner::STARTED || inner_->GetState() == Inner::PREPARED;
  }

  std::string name() const {
    const Use use(core());
    return inner_->GetName();
  }

 private:
  std::pair<rocksdb::ColumnFamilyHandle*, rocksdb::Slice> locate(Key key) const {
    const Use use(core());
    return core().locate(key);
  }

  rocksdb::ReadOptions reading() const {
    rocksdb::ReadOptions options = core().settings.read;
    options.snapshot = inner_->GetSnapshot();
    return options;
  }

  Inner* inner_;
  std::shared_ptr<Turn> turn_ = std::make_shared<Turn>();
  Lease lease_;
};

using Inner = Transaction::Inner;

std::shared_ptr<Transaction> begin_transaction(Core& core, bool snapshot, double lock_timeout_s) {
  if (!core.transactions) {
    fail("NotSupported",
         "Open the database for writing, with Options(transactions='write_committed'), "
         "'write_prepared' or 'write_unprepared'.");
  }
  if (!(lock_timeout_s >= 0 && lock_timeout_s <= 3600)) {
    throw std::invalid_argument("lock_timeout_s must be between 0 and 3600.");
  }
  rocksdb::TransactionOptions options;
  options.set_snapshot = snapshot;
  options.deadlock_detect = true;
  options.lock_timeout = std::llround(lock_timeout_s * 1000);
  Inner* inner = without_gil(
      [&] { return core.transactions->BeginTransaction(core.settings.write, options); });
  return std::make_shared<Transaction>(core, inner);
}

std::vector<std::shared_ptr<Transaction>> prepared_transactions(Core& core) {
  std::vector<std::shared_ptr<Transaction>> prepared;
  for (Inner* inner : std::exchange(core.in_doubt, {})) {
    prepared.push_back(std::make_shared<Transaction>(core, inner));
  }
  return prepared;
}

void finish(Transaction& self, bool commit) {
  self.run([&](Inner& inner) { return commit ? inner.Commit() : inner.Rollback(); }, true);
}

}  // namespace

void bind_transactions(nb::module_& module, DatabaseClass& db) {
  using Handle = rocksdb::ColumnFamilyHandle*;
  using rocksdb::Slice;
  nb::class_<Transaction>(module, "Transaction", "`with` commits it, or rolls back on an error.")
      .def(
          "get", [](Transaction& self, Key key) { return self.get(key, false); }, "key"_a)
      .def(
          "get_for_update", [](Transaction& self, Key key) { return self.get(key, true); }, "key"_a,
          "Reads the key, and locks it until the transaction ends.")
      .def("iteritems", Transaction::iterate, "column_family"_a = nb::none())
      .def(
          "put",
          [](Transaction& self, Key key, Bytes value) {
            self.write(
                key, [v = value.slice()](Inner& t, Handle in, Slice k) { return t.Put(in, k, v); });
          },
          "key"_a, "value"_a)
      .def(
          "merge",
          [](Transaction& self, Key key, Bytes value) {
            const Use use(self.core());
            require_merge_operator(self.core().family(split_key(key).first));
            self.write(key, [v = value.slice()](Inner& t, Handle in, Slice k) {
              return t.Merge(in, k, v);
            });
          },
          "key"_a, "value"_a)
      .def(
          "delete",
          [](Transaction& self, Key key) {
            self.write(key, [](Inner& t, Handle in, Slice k) { return t.Delete(in, k); });
          },
          "key"_a)
      .def(
          "prepare",
          [](Transaction& self, const std::string& name) {
            self.run(
                [&](Inner& inner) {
                  const rocksdb::Status naming = inner.SetName(name);
                  return naming.ok() ? inner.Prepare() : naming;
                },
                true);
          },
          "name"_a, "The first of two phases: from here on it outlasts a crash, under this name.")
      .def("commit", [](Transaction& self) { finish(self, true); })
      .def("rollback", [](Transaction& self) { finish(self, false); })
      .def_prop_ro("name", &Transaction::name)
      .def(
          "__enter__", [](Transaction& self) -> Transaction& { return self; },
          nb::rv_policy::reference)
      .def(
          "__exit__",
          [](Transaction& self, nb::handle raised, nb::handle, nb::handle) {
            // A commit that closing has made impossible must not pass in silence.
            const bool lost = raised.is_none() && !self.core().is_open();
            if (self.active() || lost) finish(self, raised.is_none());
          },
          nb::arg().none(), nb::arg().none(), nb::arg().none());

  def_call(db, "transaction", begin_transaction, "snapshot"_a = false, "lock_timeout_s"_a = 1.0,
           "With `snapshot` it reads as of now, and is Busy if it writes a key changed since.");
  def_call(db, "prepared_transactions", prepared_transactions,
           "Those that were prepared and then left, as by a crash. Commit or roll back each.");
}

}  // namespace rockslab
