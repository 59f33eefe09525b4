// Allocates shared blocks of memory.
#include "core/base/bytes.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"

namespace texscope {

Bytes Bytes::zeroed(std::int64_t size) {
  if (size < 0 || size > max_block_bytes) {
    throw InputError("{} bytes is above texscope's limit of {} GiB for one block", size, max_block_bytes >> 30);
  }
  // calloc hands out untouched pages, so a block costs nothing until it is written.
  auto* memory = static_cast<std::byte*>(std::calloc(std::max<std::size_t>(size, 1), 1));
  if (memory == nullptr) throw RunError("out of memory for a block of {} bytes", size);
  // Faulting in 4 KiB pages takes longer than filling them.
  constexpr std::int64_t huge_page_bytes = 2 << 20;
  if (size >= 2 * huge_page_bytes) {
    const std::int64_t lead_bytes = -reinterpret_cast<std::intptr_t>(memory) & (huge_page_bytes - 1);
    madvise(memory + lead_bytes, size - lead_bytes, MADV_HUGEPAGE);
  }
  return {{memory, [](std::byte* block) { std::free(block); }}, size};
}

Bytes Bytes::copy_of(std::span<const std::byte> bytes) {
  Bytes copy = zeroed(std::ssize(bytes));
  parallel_for(copy.size(), 4 << 20, [&](std::int64_t begin, std::int64_t end) {
    std::memcpy(copy.data() + begin, bytes.data() + begin, end - begin);
  });
  return copy;
}

void Bytes::populate() const {
  constexpr std::int64_t page_bytes = 4096;
  parallel_for(size_ / page_bytes, 2048, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t page = begin; page < end; ++page) {
      volatile std::byte& first = data()[page * page_bytes];
      first = std::byte{0};
    }
  });
}

bool Bytes::operator==(const Bytes& other) const {
  if (size_ != other.size_ || data() == other.data()) return size_ == other.size_;
  std::atomic<bool> same = true;
  parallel_for(size_, 4 << 20, [&](std::int64_t begin, std::int64_t end) {
    if (same && std::memcmp(data() + begin, other.data() + begin, end - begin) != 0) same = false;
  });
  return same;
}

}  // namespace texscope
