// A block of memory that is cheap to pass around: copies of a Bytes share it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace texscope {

/// The largest block, and so the largest single allocation or data set.
constexpr std::int64_t max_block_bytes = std::int64_t{4} << 30;

class Bytes {
 public:
  Bytes() = default;
  /// Borrows `size` bytes, which `data` keeps alive.
  Bytes(std::shared_ptr<std::byte> data, std::int64_t size) : data_(std::move(data)), size_(size) {}

  /// Throws InputError above max_block_bytes, and RunError when memory is short.
  static Bytes zeroed(std::int64_t size);
  static Bytes copy_of(std::span<const std::byte> bytes);

  std::byte* data() const { return data_.get(); }
  std::int64_t size() const { return size_; }
  std::span<std::byte> span() const { return {data(), static_cast<std::size_t>(size_)}; }
  Bytes slice(std::int64_t offset, std::int64_t size) const { return {{data_, data() + offset}, size}; }

  /// For a block that is still all zeros: has all cores fault its pages in, which takes longer than one's filling them.
  void populate() const;

  bool operator==(const Bytes& other) const;

 private:
  std::shared_ptr<std::byte> data_;
  std::int64_t size_ = 0;
};

}  // namespace texscope
