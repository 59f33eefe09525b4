// Test patterns.
#include "core/run/patterns.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/parallel.hpp"
#include "core/base/vectorized.hpp"

namespace texscope {
namespace {

/// From 0 up to 1, and the same on every machine.
double noise(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15 + seed * 0xd1342543de82ef95;
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
  return static_cast<double>(bits >> 40) / (1 << 24);
}

/// Four channels for each of `count` texels of one row.
TEXSCOPE_VECTORIZED void card(Position start, Extent size, int count, double* __restrict colours) {
  const double v = (static_cast<double>(start.y) + 0.5) / static_cast<double>(size.height);
  const double w = static_cast<double>(start.z) / static_cast<double>(size.depth);
  const double mark_end = v <= 0.08 || v >= 0.42 ? 0 : v < 0.18 ? 0.3 : 0.14;
  for (int i = 0; i < count; ++i) {
    const double u = (static_cast<double>(start.x) + i + 0.5) / static_cast<double>(size.width);
    const double radius_squared = (u - 0.58) * (u - 0.58) + (v - 0.55) * (v - 0.55);
    const bool ring = (radius_squared > 0.055 - 0.05 * w) & (radius_squared < 0.095);
    const bool mark = (u > 0.06) & (u < mark_end);
    const double shade = 0.86 + (1 - 0.86) * (~(static_cast<int>(u * 8) + static_cast<int>(v * 8)) & 1);
    const auto colour = [&](double of_mark, double of_ring, double of_square) {
      const double beneath = ring ? of_ring : of_square * shade;
      return mark ? of_mark : beneath;
    };
    colours[4 * i] = colour(0.9 + 0.1 * u, 0.98 - 0.1 * v, 0.12 + 0.68 * u);
    colours[4 * i + 1] = colour(0.93 - 0.1 * w, 0.72 + 0.15 * u, 0.22 + 0.5 * v + 0.1 * w);
    colours[4 * i + 2] = colour(0.95 - 0.1 * v, 0.2 + 0.4 * w, 0.8 - 0.35 * u - 0.15 * v);
    colours[4 * i + 3] = 1;
  }
}

/// The card with another number of channels.
void from_colour(const double* colour, std::span<double> texel) {
  for (std::size_t c = 0; c < texel.size(); ++c) texel[c] = c < 4 ? colour[c] : colour[c % 3] / static_cast<double>(c);
  if (texel.size() == 1) texel[0] = 0.6 * colour[0] + 0.4 * colour[1];
}

/// One channel counts the texels from 1. Several hold x, y, z and x + y; in floats the digit after the point is the
/// channel's number, and in integers each channel starts higher than the one before.
void coordinates(Position at, Extent size, Scalar scalar, double top, std::span<double> texel) {
  const auto whole = static_cast<std::int64_t>(top);
  if (texel.size() == 1) {
    texel[0] = static_cast<double>(index_of(at, size) % whole + 1);
    return;
  }
  for (int c = 0; c < std::ssize(texel); ++c) {
    const std::int64_t place = c < size.dimensions() ? at[c] : at.x + at.y + at.z;
    texel[c] = is_float(scalar) ? static_cast<double>(place) + (c + 1) * 0.1
                                : static_cast<double>((place + 50 * c) % whole + 1);
  }
}

}  // namespace

double pattern_top(Scalar scalar) {
  if (is_float(scalar)) return scalar == Scalar::f16 ? 2047 : (1 << 24) - 1;
  return std::exp2(std::min(8 * size_bytes(scalar) - (is_unsigned(scalar) ? 0 : 1), 24)) - 1;
}

Image make_pattern(Pattern pattern, TexelType type, Extent size, std::uint64_t seed) {
  const Image image = Image::zeroed(type, size);
  const double top = pattern_top(type.scalar);
  const double scale = is_float(type.scalar) || pattern == Pattern::coordinates || pattern == Pattern::count ? 1 : top;
  constexpr std::int64_t block_texels = 256;
  parallel_for(size.count(), 1 << 16, [&](std::int64_t begin, std::int64_t end) {
    std::vector<double> values;
    std::array<double, 4 * block_texels> colours;
    for (std::int64_t first = begin, count = 0; first < end; first += count) {
      Position at = position_of(first, size);
      count = std::min({block_texels, end - first, size.width - at.x});
      values.resize(count * type.channels);
      const bool plain_card = pattern == Pattern::card && type.channels == 4;
      if (pattern == Pattern::card)
        card(at, size, static_cast<int>(count), plain_card ? values.data() : colours.data());
      for (std::int64_t i = 0; i < count && !plain_card; ++i, ++at.x) {
        const std::span<double> texel(&values[i * type.channels], type.channels);
        if (pattern == Pattern::card) from_colour(&colours[4 * i], texel);
        if (pattern == Pattern::coordinates) coordinates(at, size, type.scalar, top, texel);
        for (int c = 0; c < type.channels && pattern == Pattern::noise; ++c)
          texel[c] = noise(seed, (first + i) * type.channels + c);
        for (int c = 0; c < type.channels && pattern == Pattern::count; ++c)
          texel[c] = std::fmod(static_cast<double>((first + i) * type.channels + c), top) + 1;
      }
      if (scale != 1) std::ranges::transform(values, values.begin(), [scale](double value) { return value * scale; });
      image.store(first * type.channels, values);
    }
  });
  return image;
}

}  // namespace texscope
