// The one place where failures become the exceptions of rockslab.rocksdb.errors.
#pragma once

#include "arguments.h"

namespace rockslab {

// Needs the GIL. `name` is that of a class in errors.py.
[[noreturn]] void fail(const char* name, const std::string& message, nb::handle cause = {});

void translate_statuses();

}  // namespace rockslab
