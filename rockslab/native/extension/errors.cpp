#include "errors.h"

#include "engines/rocksdb/options.h"

namespace rockslab {
namespace {

const char* class_of(const rocksdb::Status& status) {
  using Status = rocksdb::Status;
  switch (status.code()) {
    case Status::kNotFound:
      return "NotFound";
    case Status::kCorruption:
      return "Corruption";
    case Status::kNotSupported:
      return "NotSupported";
    case Status::kInvalidArgument:
      return "InvalidArgument";
    case Status::kIOError:
      return "RocksIOError";
    case Status::kMergeInProgress:
      return "MergeInProgress";
    case Status::kIncomplete:
      return "Incomplete";
    case Status::kBusy:
    case Status::kTryAgain:
      return "Busy";
    case Status::kTimedOut:
      return "TimedOut";
    default:
      return "Error";
  }
}

void set_error(const char* name, const std::string& message, nb::handle cause) {
  // RocksDB's messages can quote keys.
  const auto text = nb::steal(PyUnicode_DecodeUTF8(message.data(), message.size(), "replace"));
  const nb::object error = nb::module_::import_("rockslab.rocksdb.errors").attr(name)(text);
  if (cause.is_valid()) error.attr("__cause__") = cause;
  PyErr_SetObject(error.type().ptr(), error.ptr());
}

}  // namespace

void fail(const char* name, const std::string& message, nb::handle cause) {
  set_error(name, message, cause);
  throw nb::python_error();
}

void translate_statuses() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const StatusError& error) {
      set_error(class_of(error.status), error.what(), {});
    } catch (const UnknownOption& option) {
      PyErr_SetString(PyExc_KeyError, option.name.c_str());
    }
  });
}

}  // namespace rockslab
