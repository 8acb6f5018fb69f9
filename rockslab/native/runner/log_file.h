// A write-ahead log kept by the application, outside the engine.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>

#include "engine.h"
#include "output.h"

namespace rockslab {

// Records are padded to whole blocks, and the file is reused in a circle. It is written once in
// advance, so that no sync has to allocate space.
class LogFile {
 public:
  LogFile(const std::string& path, size_t entry_bytes, bool direct)
      : record_bytes_((entry_bytes + kBlock - 1) / kBlock * kBlock),
        file_bytes_(std::max<size_t>(kCircleBytes / record_bytes_, 1) * record_bytes_),
        buffer_(static_cast<char*>(std::aligned_alloc(kBlock, file_bytes_)), &std::free),
        file_(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (direct ? O_DIRECT : 0), 0644)) {
    if (file_ < 0) fail_with_errno();
    std::memset(buffer_.get(), 0, record_bytes_);
    if (lseek(file_, 0, SEEK_END) > 0) return;  // it has been filled already
    std::memset(buffer_.get(), 0, file_bytes_);
    write_and_sync(file_bytes_);
  }
  LogFile(const LogFile&) = delete;
  ~LogFile() { close(file_); }

  void append(rl_entry entry) {
    std::memcpy(buffer_.get(), entry.key.data, entry.key.size);
    std::memcpy(buffer_.get() + entry.key.size, entry.value.data, entry.value.size);
    write_and_sync(record_bytes_);
  }

 private:
  static constexpr size_t kBlock = 4096;
  static constexpr size_t kCircleBytes = 10 << 20;

  void write_and_sync(size_t bytes) {
    errno = ENOSPC;  // a short write sets none
    const auto written = static_cast<size_t>(pwrite(file_, buffer_.get(), bytes, offset_));
    if (written != bytes || fsync(file_) != 0) fail_with_errno();
    offset_ = (offset_ + bytes) % file_bytes_;
  }

  [[noreturn]] static void fail_with_errno() {
    fail(std::string("cannot write a log file: ") + std::strerror(errno));
  }

  size_t record_bytes_;
  size_t file_bytes_;
  std::unique_ptr<char, decltype(&std::free)> buffer_;
  int file_;
  size_t offset_ = 0;
};

}  // namespace rockslab
