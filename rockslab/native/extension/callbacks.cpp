#include "callbacks.h"

#include <rocksdb/file_system.h>
#include <rocksdb/merge_operator.h>
#include <rocksdb/slice_transform.h>

#include <utility>

#include "errors.h"

namespace rockslab {

template <typename T, typename Body>
T Callbacks::call(bool breaks, T otherwise, Body body) {
  if (broken_) return otherwise;
  const nb::gil_scoped_acquire gil;
  const bool nested = std::exchange(in_callback, true);
  try {
    try {
      otherwise = body();
    } catch (const nb::builtin_exception& error) {
      fail("InvalidArgument", error.what());
    } catch (const nb::cast_error&) {
      fail("InvalidArgument", "The callback's answer has the wrong type or shape.");
    }
  } catch (const nb::python_error& error) {
    if (!broken_) raised_ = nb::borrow(error.value());
    if (breaks) broken_ = true;
  }
  in_callback = nested;
  return otherwise;
}

namespace {

using rocksdb::Slice;

template <typename Base>
class InPython : public Base {
 public:
  InPython(Callbacks& callbacks, nb::handle object)
      : callbacks_(callbacks),
        object_(object),
        name_(Bytes{object.attr("name")()}.slice().ToString()) {}

  const char* Name() const override { return name_.c_str(); }

 protected:
  Callbacks& callbacks_;
  nb::handle object_;

 private:
  std::string name_;
};

struct PythonComparator : InPython<rocksdb::Comparator> {
  using InPython::InPython;

  int Compare(const Slice& a, const Slice& b) const override {
    return callbacks_.call(true, 0, [&] {
      const nb::object order = object_.attr("compare")(to_python(a), to_python(b));
      return (order > nb::int_(0)) - (order < nb::int_(0));
    });
  }

  void FindShortestSeparator(std::string*, const Slice&) const override {}
  void FindShortSuccessor(std::string*) const override {}
};

struct PythonPrefix : InPython<rocksdb::SliceTransform> {
  using InPython::InPython;

  Slice Transform(const Slice& key) const override {
    return callbacks_.call(true, key, [&] {
      const auto [offset, size] =
          nb::cast<std::pair<size_t, size_t>>(object_.attr("transform")(to_python(key)));
      if (offset > key.size() || size > key.size() - offset) {
        fail("InvalidArgument", "transform() named bytes beyond the end of its key.");
      }
      return Slice(key.data() + offset, size);
    });
  }

  bool InDomain(const Slice& key) const override {
    return callbacks_.call(true, false, [&] {
      return static_cast<bool>(nb::bool_(object_.attr("in_domain")(to_python(key))));
    });
  }
};

struct PythonMerge : InPython<rocksdb::MergeOperator> {
  using InPython::InPython;

  bool FullMergeV2(const MergeOperationInput& in, MergeOperationOutput* out) const override {
    out->op_failure_scope = OpFailureScope::kMustMerge;  // flushes and compactions carry on
    return callbacks_.call(false, false, [&] {
      nb::list operands;
      for (const Slice& operand : in.operand_list) operands.append(to_python(operand));
      const nb::object existing = in.existing_value ? to_python(*in.existing_value) : nb::none();
      if (take(object_.attr("full_merge")(to_python(in.key), existing, operands), out->new_value)) {
        return true;
      }
      fail("Corruption", "The merge operator returned False.");
    });
  }

  bool PartialMerge(const Slice& key, const Slice& left, const Slice& right, std::string* merged,
                    rocksdb::Logger*) const override {
    return callbacks_.call(false, false, [&] {
      return take(object_.attr("partial_merge")(to_python(key), to_python(left), to_python(right)),
                  *merged);
    });
  }

  static bool take(const nb::object& answer, std::string& merged) {
    const auto [worked, value] = nb::cast<std::pair<nb::object, nb::object>>(answer);
    if (!nb::bool_(worked)) return false;
    merged = Bytes{value}.slice().ToString();
    return true;
  }
};

class GuardedManifest : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  GuardedManifest(std::unique_ptr<rocksdb::FSWritableFile> file, const Callbacks& callbacks)
      : FSWritableFileOwnerWrapper(std::move(file)), callbacks_(callbacks) {}

  rocksdb::IOStatus Append(const Slice& data, const rocksdb::IOOptions& options,
                           rocksdb::IODebugContext* debug) override {
    if (callbacks_.broken()) return rocksdb::IOStatus::IOError("a Python callback failed");
    return target()->Append(data, options, debug);
  }

  rocksdb::IOStatus Append(const Slice& data, const rocksdb::IOOptions& options,
                           const rocksdb::DataVerificationInfo&,
                           rocksdb::IODebugContext* debug) override {
    return Append(data, options, debug);
  }

 private:
  const Callbacks& callbacks_;
};

class GuardedFiles : public rocksdb::FileSystemWrapper {
 public:
  explicit GuardedFiles(const Callbacks& callbacks)
      : FileSystemWrapper(rocksdb::FileSystem::Default()), callbacks_(callbacks) {}

  const char* Name() const override { return "GuardedFiles"; }

  rocksdb::IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                                    std::unique_ptr<rocksdb::FSWritableFile>* file,
                                    rocksdb::IODebugContext* debug) override {
    rocksdb::IOStatus status = target()->NewWritableFile(path, options, file, debug);
    if (status.ok() && path.substr(path.rfind('/') + 1).starts_with("MANIFEST")) {
      *file = std::make_unique<GuardedManifest>(std::move(*file), callbacks_);
    }
    return status;
  }

 private:
  const Callbacks& callbacks_;
};

}  // namespace

Settings Callbacks::settings_from(nb::handle recipe) {
  Settings settings = parse_settings(Json::parse(nb::cast<std::string>(recipe.attr("named"))));
  rocksdb::Options& options = settings.options;
  // Always: a column family that is made later may bring the first callback.
  if (!env_) env_ = rocksdb::NewCompositeEnv(std::make_shared<GuardedFiles>(*this));
  options.env = env_.get();

  for (const auto& [key, value] : nb::cast<nb::dict>(recipe.attr("objects"))) {
    const auto name = nb::cast<std::string>(key);
    if (name == "comparator") {
      comparators_.push_back(std::make_unique<PythonComparator>(*this, keep(nb::borrow(value))));
      options.comparator = comparators_.back().get();
    } else if (name == "merge_operator") {
      options.merge_operator = std::make_shared<PythonMerge>(*this, keep(nb::borrow(value)));
    } else if (name == "prefix_extractor") {
      options.prefix_extractor = std::make_shared<PythonPrefix>(*this, keep(nb::borrow(value)));
    } else if (name == "row_cache") {
      options.row_cache = nb::cast<SharedCache&>(value).cache;
    } else if (name == "block_cache") {
      if (!table_options(options)) throw std::invalid_argument("These tables use no block_cache.");
      rocksdb::BlockBasedTableOptions table = *table_options(options);
      table.block_cache = nb::cast<SharedCache&>(value).cache;
      options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
    } else {
      (name == "wal_dir" ? options.wal_dir : options.db_log_dir) = Bytes{value}.slice().ToString();
    }
  }
  return settings;
}

void Callbacks::check(const rocksdb::Status& status) const {
  if (broken_) {
    fail("CallbackFailed",
         "A Python comparator or prefix extractor failed. The stored data is intact: mend the "
         "callback, then close the database and open it again.",
         raised_);
  }
  if (status.ok()) return;
  if (status.IsCorruption() && raised_.is_valid() &&
      (status.subcode() == rocksdb::Status::kMergeOperatorFailed)) {
    fail("Corruption", "The Python merge operator failed. Its operands are kept.", raised_);
  }
  throw StatusError(status);
}

}  // namespace rockslab
