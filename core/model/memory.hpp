// The model's memory: the bytes of every storage, and which of them hold something defined.
#pragma once

#include <map>

#include "core/model/byte_set.hpp"

namespace texscope {

/// The most that a scenario may have allocated at one time.
constexpr std::int64_t max_live_bytes = std::int64_t{16} << 30;

class Storage {
 public:
  Storage() = default;
  /// Zeros, none of them defined.
  explicit Storage(std::int64_t size_bytes)
      : defined(size_bytes, false), bytes_(Bytes::zeroed(size_bytes)), untouched_(true) {}
  explicit Storage(const AllocateHost& call);
  /// All defined. The bytes are copied before they are first written.
  static Storage sharing(Bytes bytes);

  const Bytes& bytes() const { return bytes_; }
  /// Whether they are still the zeros that it began with.
  bool untouched() const { return untouched_; }
  /// Data is shared with the scenario until it is first written.
  std::byte* writable();
  /// The same, for a driver, which will write the region on one thread.
  std::byte* writable(const Region& region);

  ByteSet defined;

 private:
  Bytes bytes_;
  bool shared_ = false;
  bool untouched_ = false;
};

/// By the id of the resource that owns the bytes.
using Memory = std::map<Id, Storage>;

/// Copies between regions of one size, which lie within their blocks and don't overlap.
void copy_region(std::byte* to, const Region& to_region, const std::byte* from, const Region& from_region);

}  // namespace texscope
