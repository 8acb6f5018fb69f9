#include "column.h"

#include <numeric>

namespace rockslab {

Column::Column(nb::handle column)
    : data_(nb::cast<decltype(data_)>(column.attr("data"))),
      count_(nb::cast<uint32_t>(column.attr("size"))),
      width_(nb::cast<uint32_t>(column.attr("width"))) {
  bool fits = count_ * width_ <= data_.size();
  if (!column.attr("offsets").is_none()) {
    offsets_ = nb::cast<decltype(offsets_)>(column.attr("offsets"));
    const std::span offsets(offsets_.data(), offsets_.size());
    fits = offsets.size() == count_ + 1 && offsets.front() >= 0 &&
           std::ranges::is_sorted(offsets) && at(count_) <= data_.size();
  }
  if (!fits) throw std::invalid_argument("The array is damaged: its entries lie outside its data.");
}

uint64_t leading_bytes(rocksdb::Slice key, size_t skip) {
  uint64_t bytes = 0;
  if (key.size() >= skip + 8) {
    std::memcpy(&bytes, key.data() + skip, 8);
  } else if (key.size() > skip) {
    std::memcpy(&bytes, key.data() + skip, key.size() - skip);
  }
  return std::endian::native == std::endian::little ? __builtin_bswap64(bytes) : bytes;
}

namespace {

struct Ranked {
  uint64_t leading;
  uint32_t position;
};

// A stable radix sort, which passes over the bytes in which no two differ.
void sort_by_leading(std::vector<Ranked>& ranked) {
  uint64_t varying = 0;
  for (const Ranked& entry : ranked) varying |= entry.leading ^ ranked.front().leading;
  std::vector<Ranked> spare(ranked.size());
  for (int shift = 0; shift < 64; shift += 8) {
    if ((varying >> shift & 255) == 0) continue;
    std::array<uint32_t, 256> starts{};
    for (const Ranked& entry : ranked) ++starts[entry.leading >> shift & 255];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0u);
    for (const Ranked& entry : ranked) spare[starts[entry.leading >> shift & 255]++] = entry;
    ranked.swap(spare);
  }
}

}  // namespace

std::vector<uint32_t> sorted_order(const Column& keys, const rocksdb::Comparator& comparator) {
  // Under any other order all keys lead with 0, and so are one run for the comparator to sort.
  const bool bytewise = &comparator == rocksdb::BytewiseComparator();
  size_t shared = keys.size() ? keys[0].size() : 0;
  for (size_t i = 1; i < keys.size(); ++i) {
    if (!keys[i].starts_with({keys[0].data(), shared})) shared = keys[0].difference_offset(keys[i]);
  }
  std::vector<Ranked> ranked(keys.size());
  for (uint32_t i = 0; i < keys.size(); ++i) {
    ranked[i] = {bytewise ? leading_bytes(keys[i], shared) : 0, i};
  }
  sort_by_leading(ranked);

  std::vector<uint32_t> order(keys.size());
  std::ranges::transform(ranked, order.begin(), &Ranked::position);
  for (size_t start = 0, end = 0; start < order.size(); start = end) {
    while (end < order.size() && ranked[end].leading == ranked[start].leading) ++end;
    if (end - start == 1) continue;
    std::stable_sort(order.begin() + start, order.begin() + end, [&](uint32_t a, uint32_t b) {
      return comparator.Compare(keys[a], keys[b]) < 0;
    });
  }
  return order;
}

std::vector<uint32_t> last_of_each(const Column& keys, const rocksdb::Comparator& comparator) {
  std::vector<uint32_t> order = sorted_order(keys, comparator);
  const auto equal = [&](uint32_t a, uint32_t b) { return comparator.Equal(keys[a], keys[b]); };
  order.erase(order.begin(), std::unique(order.rbegin(), order.rend(), equal).base());
  return order;
}

void Buffer::reserve(size_t capacity) {
  if (capacity <= capacity_) return;
  void* grown = std::realloc(data_, capacity);
  if (!grown) throw std::bad_alloc();
  data_ = static_cast<char*>(grown);
  capacity_ = capacity;
}

nb::object Buffer::release() {
  reserve(1);
  char* data = std::exchange(data_, nullptr);
  const nb::capsule owner(data, [](void* bytes) noexcept { std::free(bytes); });
  return nb::ndarray<nb::numpy, uint8_t>(data, {size_}, owner).cast();
}

}  // namespace rockslab
