// Many keys or values as Arrow and numpy lay them out, with no Python object for each.
#pragma once

#include <nanobind/ndarray.h>

#include <atomic>
#include <future>
#include <span>

#include "core.h"

namespace rockslab {

// `count` entries, one after another in `data`: all `width` long, or as `offsets` divides them.
class Column {
 public:
  // `column` is a Column from arrays.py. Needs the GIL, as the destructor does.
  explicit Column(nb::handle column);

  size_t size() const { return count_; }
  size_t bytes() const { return offsets_.is_valid() ? at(count_) - at(0) : count_ * width_; }

  rocksdb::Slice operator[](size_t i) const {
    const char* data = reinterpret_cast<const char*>(data_.data());
    if (!offsets_.is_valid()) return {data + i * width_, width_};
    return {data + at(i), at(i + 1) - at(i)};
  }

 private:
  size_t at(size_t i) const { return offsets_.data()[i]; }

  nb::ndarray<const uint8_t, nb::ndim<1>, nb::c_contig> data_;
  nb::ndarray<const int64_t, nb::ndim<1>, nb::c_contig> offsets_;
  size_t count_;
  size_t width_;
};

// The positions of the keys in their order. Equal keys keep the caller's order.
std::vector<uint32_t> sorted_order(const Column& keys, const rocksdb::Comparator& comparator);

// The same, with only the last of equal keys.
std::vector<uint32_t> last_of_each(const Column& keys, const rocksdb::Comparator& comparator);

// The eight bytes from `skip` on, as a number that sorts as they do.
uint64_t leading_bytes(rocksdb::Slice key, size_t skip);

// Bytes that grow at the end, uninitialised, and can be handed to Python without a copy.
class Buffer {
 public:
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  ~Buffer() { std::free(data_); }

  void reserve(size_t capacity);

  // Returns the start of the new bytes.
  char* extend(size_t more) {
    if (size_ + more > capacity_) reserve(std::max(size_ + more, 2 * capacity_));
    return data_ + std::exchange(size_, size_ + more);
  }

  void append(const void* bytes, size_t size) {
    if (size) std::memcpy(extend(size), bytes, size);
  }

  char* data() const { return data_; }
  size_t size() const { return size_; }

  // As a numpy array, which takes the bytes over. Needs the GIL.
  nb::object release();

 private:
  char* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

// Calls `job` with each number below `jobs`, on up to `threads` threads, this one among them.
template <typename Job>
void in_parallel(size_t jobs, size_t threads, Job job) {
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t number; (number = next++) < jobs;) job(number);
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min(jobs, threads)) {
    helpers.push_back(std::async(std::launch::async, work));
  }
  work();
  for (auto& helper : helpers) helper.get();
}

}  // namespace rockslab
