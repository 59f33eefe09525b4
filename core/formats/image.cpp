// Values by coordinate.
#include "core/formats/image.hpp"

#include <cstring>

#include "core/base/error.hpp"
#include "core/base/vectorized.hpp"
#include "core/formats/narrowing.hpp"

namespace texscope {

std::string to_string(Extent size) {
  std::string text = std::to_string(size.width);
  for (int axis = 1; axis < size.dimensions(); ++axis) text += fmt::format(" x {}", size[axis]);
  return text;
}

std::string to_string(Position at, Extent size) {
  std::string text = std::to_string(at.x);
  for (int axis = 1; axis < size.dimensions(); ++axis) text += fmt::format(", {}", at[axis]);
  return "(" + text + ")";
}

Image Image::zeroed(TexelType type, Extent size) {
  std::int64_t bytes = type.bytes();
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] < 0 || __builtin_mul_overflow(bytes, size[axis], &bytes) || bytes > max_block_bytes) {
      throw InputError("{} texels of {} are above texscope's limit of {} GiB for one block", to_string(size),
                       name_of(type), max_block_bytes >> 30);
    }
  }
  return {type, size, Bytes::zeroed(bytes)};
}

TEXSCOPE_VECTORIZED void Image::load(std::int64_t first, std::span<double> values) const {
  visit_scalar(type.scalar, [values, from = bytes.data(), first]<class T>(T) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      T value;
      std::memcpy(&value, from + (first + i) * sizeof value, sizeof value);
      values[i] = static_cast<double>(value);
    }
  });
}

TEXSCOPE_VECTORIZED void Image::store(std::int64_t first, std::span<const double> values) const {
  visit_scalar(type.scalar, [values, to = bytes.data(), first]<class T>(T) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const T value = narrowed_to<T>(values[i]);
      std::memcpy(to + (first + i) * sizeof value, &value, sizeof value);
    }
  });
}

}  // namespace texscope
