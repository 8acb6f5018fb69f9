// What the process and the machine have used so far, from the kernel's own counters.
#pragma once

#include <string>
#include <vector>

#include "output.h"

namespace rockslab {

// Counters that only grow: subtract two readings. `folder` lies on the device to be watched.
Json read_usage(const std::string& folder);

uint64_t rss_bytes();
uint64_t peak_rss_bytes();

// The bytes in the files under these folders, by file suffix. A sparse file counts what it holds.
Json file_bytes(const std::vector<std::string>& folders);

}  // namespace rockslab
