// Keys drawn from a database of the user's own, and the file that keeps them.
#pragma once

#include <vector>

#include "database.h"

namespace rockslab {

// Reads the database through, writes an even sample of its keys to "key_file", in their order, and
// replies with their number and sizes.
Json sample_task(const Engine& engine, const Json& request);

std::vector<std::string> read_key_file(const std::string& path);

}  // namespace rockslab
