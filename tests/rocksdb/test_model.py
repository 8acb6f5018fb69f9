"""Random sequences of calls, against a dictionary."""

import tempfile

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from rockslab import rocksdb

keys = st.binary(max_size=2).map(lambda key: bytes(byte % 3 for byte in key)) | st.binary()
values = st.binary(min_size=1, max_size=40)
pairs = st.lists(st.tuples(keys, values), max_size=50)


class AgainstADictionary(RuleBasedStateMachine):
    @initialize(policy=st.sampled_from(["write_committed", "write_prepared", "write_unprepared"]))
    def start(self, policy):
        self.folder, self.model = tempfile.TemporaryDirectory(), {}
        self.options = rocksdb.Options(
            create_if_missing=True,
            transactions=policy,
            merge_operator=rocksdb.merge_operators.StringAppendOperator(),
        )
        self.reopen()

    def teardown(self):
        rocksdb.close_all()
        if hasattr(self, "folder"):
            self.folder.cleanup()

    @rule()
    def reopen(self):
        rocksdb.close_all(self.folder.name)
        self.db, self.snapshots = rocksdb.DB(self.folder.name, self.options), []

    @rule(key=keys, value=values)
    def put(self, key, value):
        self.db.put(key, value)
        self.model[key] = value

    @rule(key=keys, value=values)
    def merge(self, key, value):
        self.db.merge(key, value)
        self.model[key] = b",".join(filter(None, [self.model.get(key), value]))

    @rule(key=keys)
    def delete(self, key):
        self.db.delete(key)
        self.model.pop(key, None)

    @rule(pairs=pairs)
    def put_many(self, pairs):
        self.db.put_many([key for key, _ in pairs], [value for _, value in pairs])
        self.model |= dict(pairs)

    @rule(pairs=pairs, deleted=keys)
    def write_a_batch(self, pairs, deleted):
        batch = rocksdb.WriteBatch()
        for pair in pairs:
            batch.put(*pair)
        batch.delete(deleted)
        self.db.write(batch)
        self.model |= dict(pairs)
        self.model.pop(deleted, None)

    @rule(pairs=pairs, prepare=st.booleans(), commit=st.booleans())
    def transact(self, pairs, prepare, commit):
        transaction = self.db.transaction()
        for pair in pairs:
            transaction.put(*pair)
        items = transaction.iteritems()
        items.seek_to_first()
        assert dict(items) == self.model | dict(pairs)
        if prepare:
            transaction.prepare("only")
        transaction.commit() if commit else transaction.rollback()
        self.model |= dict(pairs) if commit else {}

    @rule(compact=st.booleans())
    def flush(self, compact):
        self.db.compact_range() if compact else self.db.flush()

    @rule()
    def take_a_snapshot(self):
        self.snapshots = [*self.snapshots[-1:], (self.db.snapshot(), dict(self.model))]

    @rule(asked=st.lists(keys, max_size=50))
    def read(self, asked):
        for snapshot, model in [(None, self.model), *self.snapshots]:
            expected = [model.get(key) for key in asked]
            assert [self.db.get(key, snapshot=snapshot) for key in asked] == expected
            assert self.db.get_many(asked, snapshot=snapshot).to_pylist() == expected
            assert self.db.multi_get(asked, snapshot=snapshot) == {k: model.get(k) for k in asked}

    @rule(start=keys, stop=keys)
    def read_a_range(self, start, stop):
        inside = sorted(key for key in self.model if start <= key < stop)
        assert self.db.scan(start, stop)["key"].to_pylist() == inside
        backward = reversed(self.db.iterkeys())
        backward.seek_for_prev(stop)
        assert list(backward) == sorted((key for key in self.model if key <= stop), reverse=True)

    @invariant()
    def holds_what_the_dictionary_does(self):
        for snapshot, model in [(None, self.model), *self.snapshots]:
            items = self.db.iteritems(snapshot=snapshot)
            items.seek_to_first()
            assert list(items) == sorted(model.items())


AgainstADictionary.TestCase.settings = settings(max_examples=30, stateful_step_count=30)
TestAgainstADictionary = AgainstADictionary.TestCase
