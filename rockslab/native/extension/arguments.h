// Arguments that are converted where they are used, so that a wrong one gets a plain message.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <rocksdb/slice.h>

namespace rockslab {

namespace nb = nanobind;
using namespace nb::literals;

struct Bytes {
  static constexpr auto kName = nb::detail::const_name("bytes");

  // Valid while the object lives: bytes cannot change.
  rocksdb::Slice slice() const {
    if (!PyBytes_Check(object.ptr())) {
      nb::raise_type_error("Keys, values and names must be bytes, not %s.",
                           Py_TYPE(object.ptr())->tp_name);
    }
    return {PyBytes_AS_STRING(object.ptr()), static_cast<size_t>(PyBytes_GET_SIZE(object.ptr()))};
  }

  std::optional<rocksdb::Slice> unless_none() const {
    return object.is_none() ? std::nullopt : std::optional(slice());
  }

  nb::handle object;
};

// A key of the default column family, or a column family's handle and a key.
struct Key {
  static constexpr auto kName = nb::detail::const_name("bytes | tuple[ColumnFamilyHandle, bytes]");
  nb::handle object;
};

// A switch that None leaves as the database's options have it.
struct Flag {
  static constexpr auto kName = nb::detail::const_name("bool");

  void apply(bool& setting) const {
    if (!object.is_none()) setting = static_cast<bool>(nb::bool_(object));
  }

  nb::handle object;
};

inline nb::bytes to_python(const rocksdb::Slice& bytes) {
  return nb::bytes(bytes.data(), bytes.size());
}

template <typename T>
T* pointer_to(std::optional<T>& maybe) {
  return maybe ? &*maybe : nullptr;
}

}  // namespace rockslab

template <typename T>
  requires requires(T argument) { T::kName, argument.object; }
struct nanobind::detail::type_caster<T> {
  NB_TYPE_CASTER(T, T::kName)

  bool from_python(handle source, uint8_t, cleanup_list*) noexcept {
    value.object = source;
    return true;
  }
};
