#include "iterator.h"

namespace rockslab {

Cursor::Cursor(Core& core, rocksdb::Iterator* at, const Family* family, Yields yields,
               std::shared_ptr<void> source, std::shared_ptr<Turn> transaction)
    : at_(at),
      family_(family ? nb::find(family) : nb::object()),
      forward_only_(core.family(family).forward_only),
      yields_(yields),
      source_(std::move(source)),
      turn_(transaction ? transaction : std::make_shared<Turn>()),
      epoch_(turn_->epoch),
      lease_(core, [at] { delete at; }) {
  if (transaction) copy_.emplace();
}

void Cursor::arrive() {
  if (copy_ && at_->Valid()) copy_.emplace(at_->key().ToString(), at_->value().ToString());
}

void Cursor::check_usable(bool backward) const {
  if (epoch_ != turn_->epoch) fail("Closed", "This iterator's transaction has moved on.");
  if (backward && forward_only_) fail("NotSupported", "These tables cannot be read backward.");
}

template <typename Move>
void Cursor::move(bool backward, Move body) {
  const Use use(lease_.core());
  const Exclusive turn(turn_->busy, "iterator");
  check_usable(backward);
  lease_.core().run([&] {
    body(*at_);
    arrive();
    return at_->status();
  });
}

nb::object Cursor::entry(bool step, bool backward) {
  Core& core = lease_.core();
  const Use use(core);
  const Exclusive turn(turn_->busy, "iterator");
  check_usable(backward);
  if (!at_->Valid()) {
    core.callbacks.check(at_->status());
    return {};
  }
  const auto value = [&] { return to_python(copy_ ? copy_->second : at_->value()); };
  nb::object found =
      yields_ == Yields::kValues ? value() : to_python(copy_ ? copy_->first : at_->key());
  if (family_.is_valid() && yields_ != Yields::kValues) found = nb::make_tuple(family_, found);
  if (yields_ == Yields::kItems) found = nb::make_tuple(found, value());
  if (step) core.briefly([&] { backward ? at_->Prev() : at_->Next(); });
  if (step) arrive();
  return found;
}

namespace {

// As a slot: a bound __next__ would take as long as the step itself.
PyObject* next_entry(PyObject* object) {
  try {
    if (!nb::inst_ready(object)) fail("Error", "Only a database can make an iterator.");
    const Iterator& self = *nb::inst_ptr<Iterator>(object);
    return self.cursor->entry(true, self.reversed).release().ptr();
  } catch (...) {
    // A call through nanobind turns any exception into Python's.
    const auto rethrow = [thrown = std::current_exception()] { std::rethrow_exception(thrown); };
    return PyObject_CallNoArgs(nb::cpp_function(rethrow).ptr());
  }
}

template <Yields kYields>
Iterator iterate(Core& core, Reading& reading, const Family* family) {
  rocksdb::ColumnFamilyHandle* handle = core.family(family).handle;
  auto* at = core.briefly([&] { return core.db->NewIterator(reading.options, handle); });
  return {std::make_shared<Cursor>(core, at, family, kYields, reading.snapshot)};
}

PyType_Slot iterator_slots[] = {{Py_tp_iter, reinterpret_cast<void*>(PyObject_SelfIter)},
                                {Py_tp_iternext, reinterpret_cast<void*>(next_entry)},
                                {0, nullptr}};

}  // namespace

void bind_iterators(nb::module_& module, DatabaseClass& db) {
  using At = rocksdb::Iterator;
  nb::class_<Iterator>(module, "BaseIterator", nb::type_slots(iterator_slots),
                       nb::sig("class BaseIterator(collections.abc.Iterator[typing.Any])"),
                       "It yields nothing until one of its seek methods has placed it.")
      .def("seek_to_first",
           [](Iterator& self) { self.cursor->move(false, [](At& at) { at.SeekToFirst(); }); })
      .def("seek_to_last",
           [](Iterator& self) { self.cursor->move(true, [](At& at) { at.SeekToLast(); }); })
      .def(
          "seek",
          [](Iterator& self, Bytes key) {
            self.cursor->move(false, [to = key.slice()](At& at) { at.Seek(to); });
          },
          "key"_a, "To the first key that is not below this one.")
      .def(
          "seek_for_prev",
          [](Iterator& self, Bytes key) {
            self.cursor->move(true, [to = key.slice()](At& at) { at.SeekForPrev(to); });
          },
          "key"_a, "To the last key that is not above this one.")
      .def(
          "get",
          [](Iterator& self) {
            nb::object found = self.cursor->entry(false, false);
            if (!found.is_valid()) throw std::invalid_argument("The iterator is at no entry.");
            return nb::borrow<nb::any>(found);
          },
          "The entry here, without moving on.")
      .def("__reversed__", [](Iterator& self) { return Iterator{self.cursor, !self.reversed}; });

  def_read(db, "iterkeys", iterate<Yields::kKeys>, "column_family"_a = nb::none());
  def_read(db, "itervalues", iterate<Yields::kValues>, "column_family"_a = nb::none());
  def_read(db, "iteritems", iterate<Yields::kItems>, "column_family"_a = nb::none());
}

}  // namespace rockslab
