// From a fetch's arguments to the texels it reads, and their weights. The rounding is measured.
#include "core/texture/addressing.hpp"

#include "core/base/vectorized.hpp"
#include "core/texture/conversion.hpp"
#include "core/texture/cube.hpp"

namespace texscope {
namespace {

/// The rounded part of a weight that a fraction in 256ths takes.
int part_of(int weight, int fraction) { return (weight * fraction + 128) >> 8; }

/// How many bits after the point a normalized coordinate keeps. Large levels get one or two more.
int fraction_bits(const TextureView& texture, Extent size, int axis) {
  const bool plain_2d = !texture.mipmapped && !is_layered(texture.kind) && !is_cube(texture.kind);
  const std::int64_t side = axis == 2 ? 0 : std::max(size.width, size.height);
  if (side > (plain_2d ? 65536 : 16384)) return 23;
  return side > 8192 || (texture.kind == TextureKind::array_3d && size.depth > 2300) ? 22 : 21;
}

/// Wrap and mirror need the flag for normalized coordinates, even where several mip levels make them normalized.
AddressMode effective_mode(const TextureView& texture, int axis) {
  const SamplerState& state = texture.state;
  const AddressMode mode = state.address[axis];
  const bool allowed =
      !state.seamless_cubemap && (state.normalized_coordinates || is_cube(texture.kind) || mode == AddressMode::border);
  return allowed ? mode : AddressMode::clamp;
}

/// Cut off toward zero, to 256ths.
int fixed_level(float level, int lowest, int highest) {
  return static_cast<int>(std::clamp(level * 256, static_cast<float>(lowest), static_cast<float>(highest)));
}

/// The weight is split along x, and then each side along y. Halves go to the first and the last corner.
struct Split {
  Split(int weight, int x_fraction, int y_fraction) {
    const int right = part_of(weight, x_fraction);
    const int left = weight - right;
    const int first = part_of(left, weight_one - y_fraction);
    const int last = part_of(right, y_fraction);
    weights = {first, right - last, left - first, last};
    reads = {weight != 0, weight * x_fraction != 0, weight * y_fraction != 0, weight * x_fraction * y_fraction != 0};
  }

  std::array<int, 4> weights;
  std::array<int, 4> reads;
};

void split_in_quad(int level, const TexelPair& x, const TexelPair& y, std::int32_t z, int weight, Quad& quad) {
  const Split split(weight, x.fraction, y.fraction);
  quad.level = level;
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i)
    quad.corners[i] = {x.index[i & 1], y.index[i >> 1], z, split.weights[i], split.reads[i] != 0};
}

/// Moves the corners that lie beyond their face to its neighbours. Only three texels meet at a corner of the cube,
/// and they share the fourth's weight.
void fold_over_edges(Quad& quad, std::int64_t width) {
  const auto beyond = [&](std::int32_t index) { return index < 0 || index >= width; };
  for (int i = 0; i < 4; ++i) {
    Corner& missing = quad.corners[i];
    if (!beyond(missing.x) || !beyond(missing.y)) continue;
    const int third = part_of(missing.weight, 85);
    quad.corners[i ^ 1].weight += third;
    quad.corners[i ^ 2].weight += third;
    quad.corners[i ^ 3].weight += missing.weight - 2 * third;
    for (Corner& corner : quad.corners) corner.read = true;
    missing = {0, 0, 0, 0, false};
  }
  for (Corner& corner : quad.corners) {
    if (beyond(corner.x) == beyond(corner.y)) continue;
    const std::int32_t face = corner.z % 6;
    const Position folded = across_edge({corner.x, corner.y, face}, width);
    corner.x = static_cast<std::int32_t>(folded.x);
    corner.y = static_cast<std::int32_t>(folded.y);
    corner.z += static_cast<std::int32_t>(folded.z) - face;
  }
}

}  // namespace

bool answers(const TextureView& texture, const Fetches& fetches) {
  using enum FetchKind;
  const FetchKind fetch = fetches.kind;
  if (fetch == tex_2d_gather && fetches.gather_channel >= texture.format.channels) return false;
  switch (texture.kind) {
    case TextureKind::linear: return fetch == tex_1d_fetch;
    case TextureKind::layered_1d: return fetch == tex_1d_fetch || fetch == tex_1d_layered;
    case TextureKind::array_3d: return fetch == tex_3d;
    case TextureKind::cube:
    case TextureKind::layered_cube: return fetch == tex_cubemap || fetch == tex_cubemap_layered;
    default: return fetch == tex_1d || fetch == tex_2d || fetch == tex_2d_layered || fetch == tex_2d_gather;
  }
}

bool is_filtered(const TextureView& texture, FetchKind fetch) {
  if (fetch == FetchKind::tex_1d_fetch) return false;
  return fetch == FetchKind::tex_2d_gather || texture.state.filter == FilterMode::linear ||
         (texture.mipmapped && texture.state.mip_filter == FilterMode::linear);
}

Addressing::Addressing(const TextureView& texture, const Fetches& fetches)
    : texture_(texture),
      fetches_(fetches),
      texel_bytes_(texture.format.bytes()),
      layers_(texture.levels[0].size.depth / (is_cube(texture.kind) ? 6 : 1)) {
  const SamplerState& state = texture.state;
  if (fetches.kind == FetchKind::tex_1d_fetch) return;
  if (std::ranges::count(state.address, AddressMode::border) > 0) outside_ = border_texel(texture);
  const bool normalized = state.normalized_coordinates || texture.levels.size() > 1 || is_cube(texture.kind);
  for (std::size_t level = 0; level < texture.levels.size(); ++level) {
    for (int axis = 0; axis < 3; ++axis) {
      axes_.at(level)[axis] = Axis(texture.levels[level].size[axis], effective_mode(texture, axis),
                                   normalized ? fraction_bits(texture, texture.levels[level].size, axis) : 0);
    }
  }
}

const float* Addressing::coordinates(int axis, int first) const {
  static constexpr PerFetch<float> zeros{};
  return fetches_.coordinates[axis] != nullptr ? fetches_.coordinates[axis] + first : zeros.data();
}

std::int32_t Addressing::layer_of(int which) const {
  if (fetches_.index == nullptr) return 0;
  // Layers are unsigned, so a negative one is the last.
  return static_cast<std::int32_t>(
      std::min<std::int64_t>(static_cast<std::uint32_t>(fetches_.index[which]), layers_ - 1));
}

Addressing::Place Addressing::place_of(int which) const {
  Place place{.slice = layer_of(which)};
  const auto [x, y, z] = fetches_.coordinates;
  if (is_cube(texture_.kind)) {
    const FacePoint point = project_on_cube({x[which], y[which], z[which]});
    return {{point.at[0], point.at[1], 0}, 6 * place.slice + point.face};
  }
  place.at = {x[which], y != nullptr ? y[which] : 0, z != nullptr ? z[which] : 0};
  return place;
}

int Addressing::level_of_detail(int which) const {
  if (!texture_.mipmapped || fetches_.kind == FetchKind::tex_2d_gather) return 0;
  const SamplerState& state = texture_.state;
  const int last = static_cast<int>(texture_.levels.size() - 1) * 256;
  const auto setting = [](float value, int lowest, int highest) {
    return std::isnan(value) ? highest : fixed_level(value, lowest, highest);
  };
  // A fetch without a level of detail is compiled to one at -32.
  const float asked = fetches_.lod != nullptr ? fetches_.lod[which] : -32;
  const int biased =
      (std::isnan(asked) ? 0 : fixed_level(asked, -32 * 256, 32 * 256)) + setting(state.mip_bias, -15 * 256, 15 * 256);
  const int level =
      std::max(std::min(biased, setting(state.max_mip_clamp, 0, last)), setting(state.min_mip_clamp, 0, last));
  return state.mip_filter == FilterMode::linear ? level : (level + 128) & ~255;
}

Corner Addressing::indexed_texel(int which) const {
  const std::int32_t index = fetches_.index[which];
  return {index < texture_.levels[0].size.width ? index : -1, 0, 0, weight_one, true};
}

Corner Addressing::nearest_texel(const Place& place, int level) const {
  const std::array<Axis, 3>& axes = axes_[level];
  return {axes[0].nearest(place.at[0]), axes[1].nearest(place.at[1]),
          texture_.kind == TextureKind::array_3d ? axes[2].nearest(place.at[2]) : place.slice, weight_one, true};
}

void Addressing::add_level(const Place& place, int level, int weight, Quads& found) const {
  const bool blends = texture_.state.filter == FilterMode::linear || fetches_.kind == FetchKind::tex_2d_gather;
  const auto span = [&](int which) {
    const Axis& axis = axes_[level][which];
    if (!blends) return TexelPair{{axis.nearest(place.at[which])}};
    return texture_.state.seamless_cubemap ? axis.unaddressed(place.at[which]) : axis.between(place.at[which]);
  };
  // tex1D is compiled to tex2D at y = 0, which lies between the first row and whatever comes before it.
  const TexelPair x = span(0);
  const TexelPair y = texture_.kind == TextureKind::layered_1d ? TexelPair{} : span(1);
  Quad& quad = found.quads[found.count++];
  if (texture_.kind == TextureKind::array_3d) {
    const TexelPair z = span(2);
    const int near = part_of(weight, weight_one - z.fraction);
    split_in_quad(level, x, y, z.index[0], near, quad);
    split_in_quad(level, x, y, z.index[1], weight - near, found.quads[found.count++]);
  } else {
    split_in_quad(level, x, y, place.slice, weight, quad);
    if (texture_.state.seamless_cubemap) fold_over_edges(quad, texture_.levels[level].size.width);
  }
}

TEXSCOPE_VECTORIZED void Addressing::find_quads(int which, Quads& found) const {
  found.count = 0;
  if (fetches_.kind == FetchKind::tex_1d_fetch) {
    found.quads[found.count++] = {0, {indexed_texel(which)}};
    return;
  }
  const Place place = place_of(which);
  const int detail = level_of_detail(which);
  const int fraction = detail & 255;
  add_level(place, detail >> 8, weight_one - fraction, found);
  if (fraction != 0) add_level(place, (detail >> 8) + 1, fraction, found);
  if (fetches_.kind == FetchKind::tex_2d_gather) {
    std::array<Corner, 4>& corners = found.quads[0].corners;
    corners = {corners[2], corners[3], corners[1], corners[0]};
    for (Corner& corner : corners) corner = {corner.x, corner.y, corner.z, weight_one, true};
  }
}

bool Addressing::is_plain() const {
  return !texture_.mipmapped && !is_cube(texture_.kind) && !texture_.state.seamless_cubemap &&
         texture_.kind != TextureKind::layered_1d && fetches_.kind != FetchKind::tex_1d_fetch &&
         fetches_.kind != FetchKind::tex_2d_gather;
}

TEXSCOPE_VECTORIZED void Addressing::find_plain_quads(int first, int count, std::array<Corners, 4>* quads) const {
  const int slices = quads_per_level(texture_.kind);
  std::array<TexelPairs, 3> along;
  for (int axis = 0; axis <= slices; ++axis) axes_[0][axis].between(coordinates(axis, first), count, along[axis]);
  const auto& [x, y, z] = along;
  for (int i = 0; i < count && slices == 1; ++i) {
    along[2].index[0][i] = layer_of(first + i);
    along[2].fraction[i] = 0;
  }
  for (int slice = 0; slice < slices; ++slice) {
    std::array<Corners, 4>& corners = quads[slice];
    for (int i = 0; i < count; ++i) {
      const int near = part_of(weight_one, weight_one - z.fraction[i]);
      const Split split(slice == 0 ? near : weight_one - near, x.fraction[i], y.fraction[i]);
#pragma GCC unroll 4
      for (int corner = 0; corner < 4; ++corner) {
        corners[corner].weight[i] = split.weights[corner];
        corners[corner].read[i] = split.reads[corner];
      }
    }
    for (int corner = 0; corner < 4; ++corner)
      locate({&x.index[corner & 1], &y.index[corner >> 1], &z.index[slice]}, count, corners[corner].texel.data());
  }
}

void Addressing::locate(const std::array<const PerFetch<std::int32_t>*, 3>& at, int count,
                        const std::byte** __restrict texels) const {
  for (int i = 0; i < count; ++i) texels[i] = address_of(0, {(*at[0])[i], (*at[1])[i], (*at[2])[i]});
}

TEXSCOPE_VECTORIZED void Addressing::find_texels(int first, std::span<const std::byte*> texels) const {
  if (is_plain()) {
    const int count = static_cast<int>(texels.size());
    const int axes = texture_.kind == TextureKind::array_3d ? 3 : 2;
    std::array<PerFetch<std::int32_t>, 3> at;
    for (int axis = 0; axis < axes; ++axis) axes_[0][axis].nearest(coordinates(axis, first), count, at[axis]);
    for (int i = 0; i < count && axes == 2; ++i) at[2][i] = layer_of(first + i);
    return locate({&at[0], &at[1], &at[2]}, count, texels.data());
  }
  for (int which = first; const std::byte*& texel : texels) {
    if (fetches_.kind == FetchKind::tex_1d_fetch) {
      texel = address_of(0, indexed_texel(which));
    } else {
      const int level = level_of_detail(which) >> 8;
      texel = address_of(level, nearest_texel(place_of(which), level));
    }
    ++which;
  }
}

}  // namespace texscope
