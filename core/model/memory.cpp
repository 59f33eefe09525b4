// The model's memory.
#include "core/model/memory.hpp"

#include <cstring>

#include "core/base/parallel.hpp"

namespace texscope {

Storage::Storage(const AllocateHost& call) : Storage(call.layout ? 0 : call.content.size()) {
  if (call.layout) *this = sharing(call.content);
}

Storage Storage::sharing(Bytes bytes) {
  Storage storage;
  storage.defined = {bytes.size(), true};
  storage.bytes_ = std::move(bytes);
  storage.shared_ = true;
  return storage;
}

std::byte* Storage::writable() {
  if (shared_) bytes_ = Bytes::copy_of(bytes_.span());
  shared_ = untouched_ = false;
  return bytes_.data();
}

std::byte* Storage::writable(const Region& region) {
  if (untouched_ && region.size.count() == bytes_.size()) bytes_.populate();
  return writable();
}

void copy_region(std::byte* to, const Region& to_region, const std::byte* from, const Region& from_region) {
  constexpr std::int64_t piece_bytes = 1 << 20;
  const Extent size = to_region.size;
  const Extent pieces{(size.width + piece_bytes - 1) / piece_bytes, size.height, size.depth};
  parallel_for(pieces.count(), 1 + piece_bytes / size.width, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      const Position at = position_of(i, pieces);
      const std::int64_t x = at.x * piece_bytes;
      std::memmove(to + to_region.row_start(at.y, at.z) + x, from + from_region.row_start(at.y, at.z) + x,
                   std::min(piece_bytes, size.width - x));
    }
  });
}

}  // namespace texscope
