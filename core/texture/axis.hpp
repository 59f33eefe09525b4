// One coordinate's way to texel indices: fixed-point conversion and the address modes. All of it is measured.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/texture/texture.hpp"

namespace texscope {

/// The two texels that a coordinate lies between, and the second's share in 256ths.
struct TexelPair {
  std::array<std::int32_t, 2> index{};
  int fraction = 0;
};

/// Fetches are worked on in chunks of up to this many, in loops without branches, which the compiler can vectorize.
constexpr int chunk_fetches = 64;
template <class T>
using PerFetch = std::array<T, chunk_fetches>;

struct TexelPairs {
  std::array<PerFetch<std::int32_t>, 2> index;
  PerFetch<std::int32_t> fraction;
};

class Axis {
 public:
  Axis() = default;  // Leaves it unset, so that unused mip levels cost nothing.
  /// `fraction_bits` is how many a normalized coordinate keeps, or 0 for texel coordinates.
  Axis(std::int64_t size, AddressMode mode, int fraction_bits)
      : size_(size),
        mode_(mode),
        scale_(fraction_bits > 0 ? 1 << fraction_bits : 1 << step_bits),
        multiplier_(fraction_bits > 0 ? static_cast<double>(size) : 1) {}

  /// -1 for the border.
  std::int32_t nearest(double coordinate) const {
    return addressed(static_cast<std::int64_t>(steps(coordinate)) >> step_bits);
  }

  /// The same for a chunk. Only the few that need the address mode are taken one by one.
  void nearest(const float* coordinates, int count, PerFetch<std::int32_t>& __restrict indices) const {
    for (int i = 0; i < count; ++i) indices[i] = inside(steps(coordinates[i]), size_ << step_bits) >> step_bits;
    for (int i = 0; i < count; ++i) {
      if (indices[i] < 0) indices[i] = nearest(coordinates[i]);
    }
  }

  /// For a coordinate within a texel of the texture, without the address mode.
  TexelPair unaddressed(double coordinate) const {
    const auto position = static_cast<std::int32_t>(from_first_centre(coordinate));
    return {{position >> 8, (position >> 8) + 1}, position & 255};
  }

  /// Where both texels are clamped to the same one, the first takes all the weight.
  TexelPair between(double coordinate) const {
    const auto position = static_cast<std::int64_t>(from_first_centre(coordinate));
    const std::int32_t first = addressed(position >> 8);
    const std::int32_t second = addressed((position >> 8) + 1);
    return {{first, second}, mode_ == AddressMode::clamp && first == second ? 0 : static_cast<int>(position & 255)};
  }

  void between(const float* coordinates, int count, TexelPairs& __restrict pairs) const {
    for (int i = 0; i < count; ++i) {
      const std::int32_t position = inside(from_first_centre(coordinates[i]), (size_ - 1) << 8);
      pairs.index[0][i] = position >> 8;
      pairs.index[1][i] = (position >> 8) + 1;
      pairs.fraction[i] = position & 255;
    }
    for (int i = 0; i < count; ++i) {
      if (pairs.index[0][i] >= 0) continue;
      const TexelPair pair = between(coordinates[i]);
      pairs.index[0][i] = pair.index[0];
      pairs.index[1][i] = pair.index[1];
      pairs.fraction[i] = pair.fraction;
    }
  }

 private:
  static constexpr int step_bits = 9;  ///< One more than a weight has, for rounding it.

  /// In 512ths of a texel, rounded down. NaN and denormals count as 0.
  /// Every float beyond the limit is even, as the limit is, so it wraps alike.
  double steps(double coordinate) const {
    constexpr double limit = 0x1p24;
    const double kept = std::abs(coordinate) >= std::numeric_limits<float>::min() ? coordinate : 0;
    const double fixed = std::floor(std::min(std::max(kept, -limit), limit) * scale_) * ((1 << step_bits) / scale_);
    // fixed * multiplier_, in two parts that are each exact.
    const double whole = std::floor(fixed);
    return whole * multiplier_ + std::floor((fixed - whole) * multiplier_);
  }

  /// In 256ths of a texel, with halves rounded up.
  double from_first_centre(double coordinate) const { return std::floor((steps(coordinate) - 255) / 2); }

  /// A whole number from 0 to below `end` as it is, and any other as -1.
  static std::int32_t inside(double position, std::int64_t end) {
    return static_cast<std::int32_t>((position >= 0) & (position < static_cast<double>(end)) ? position : -1);
  }

  std::int32_t addressed(std::int64_t index) const {
    if (index >= 0 && index < size_) return static_cast<std::int32_t>(index);
    if (mode_ == AddressMode::border) return -1;
    if (mode_ == AddressMode::clamp) return static_cast<std::int32_t>(index < 0 ? 0 : size_ - 1);
    const std::int64_t period = mode_ == AddressMode::wrap ? size_ : 2 * size_;
    const std::int64_t remainder = index % period;
    const std::int64_t phase = remainder < 0 ? remainder + period : remainder;
    return static_cast<std::int32_t>(phase < size_ ? phase : period - 1 - phase);
  }

  std::int64_t size_;
  AddressMode mode_;
  double scale_;
  double multiplier_;
};

}  // namespace texscope
