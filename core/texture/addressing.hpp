// From a fetch's arguments to the texels it reads, and their weights. No texel's value is read here.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/texture/axis.hpp"
#include "core/texture/texture_unit.hpp"

namespace texscope {

/// Weights are whole 256ths, and those of a fetch add up to exactly this.
constexpr int weight_one = 256;

struct Corner {
  std::int32_t x;  ///< One of x, y and z is negative where the corner isn't a texel.
  std::int32_t y;
  std::int32_t z;
  std::int32_t weight;
  bool read;  ///< A weight may be rounded to 0 while the texel is still read, and its NaN or infinity spreads.

  bool outside() const { return (x | y | z) < 0; }
};

/// What the unit filters in one step: 2 x 2 texels of one slice of one level, x fastest.
struct Quad {
  int level;
  std::array<Corner, 4> corners;
};

/// Those of one level, or of two. A 3D texture has two slices for each, even if one has no weight.
struct Quads {
  static constexpr int capacity = 4;

  int count = 0;
  std::array<Quad, capacity> quads;

  const Quad* begin() const { return quads.data(); }
  const Quad* end() const { return quads.data() + count; }
};

/// One corner of one quad of each fetch of a chunk.
struct Corners {
  PerFetch<const std::byte*> texel;
  PerFetch<std::int32_t> weight;
  PerFetch<std::int32_t> read;
};

constexpr int quads_per_level(TextureKind kind) { return kind == TextureKind::array_3d ? 2 : 1; }

/// Whether the unit answers such fetches. It returns zeros for the others.
bool answers(const TextureView& texture, const Fetches& fetches);

/// Whether values pass through the filter, which changes some of them even where one texel has all the weight.
bool is_filtered(const TextureView& texture, FetchKind fetch);

/// Finds the texels of fetches that the unit answers. It borrows both arguments.
class Addressing {
 public:
  Addressing(const TextureView& texture, const Fetches& fetches);

  /// A gather is one quad, in the order of its registers, with all four weights whole.
  void find_quads(int which, Quads& found) const;

  /// Whether fetches go by plain coordinates into one level, so that a chunk's can be found together.
  bool is_plain() const;
  /// The quads of a chunk of such fetches, which are filtered.
  void find_plain_quads(int first, int count, std::array<Corners, 4>* quads) const;

  /// The one texel of a fetch that is neither filtered nor a gather, for a chunk of fetches from `first` on.
  void find_texels(int first, std::span<const std::byte*> texels) const;

  /// What stands in for a corner that isn't a texel.
  const std::byte* outside() const { return outside_.data(); }

  const std::byte* address_of(int level_number, const Corner& corner) const {
    const TextureLevel& level = texture_.levels[level_number];
    if (corner.outside()) return outside();
    return level.base + corner.z * level.slice_pitch_bytes + corner.y * level.row_pitch_bytes + corner.x * texel_bytes_;
  }

 private:
  static constexpr int max_levels = 18;

  /// Where a fetch points, in any level.
  struct Place {
    std::array<double, 3> at{};
    std::int32_t slice = 0;
  };

  /// A chunk's coordinates along an axis, which are 0 where the fetch has none.
  const float* coordinates(int axis, int first) const;
  std::int32_t layer_of(int which) const;
  Place place_of(int which) const;
  /// In 256ths.
  int level_of_detail(int which) const;
  Corner indexed_texel(int which) const;
  Corner nearest_texel(const Place& place, int level) const;
  void locate(const std::array<const PerFetch<std::int32_t>*, 3>& at, int count, const std::byte** texels) const;
  void add_level(const Place& place, int level, int weight, Quads& found) const;

  const TextureView& texture_;
  const Fetches& fetches_;
  std::int64_t texel_bytes_;
  std::int64_t layers_;
  std::array<std::byte, 16> outside_{};
  std::array<std::array<Axis, 3>, max_levels> axes_;
};

}  // namespace texscope
