// A model of NVIDIA's texture unit: joins addressing, conversion and filtering.
#include "core/texture/texture_unit.hpp"

#include "core/base/vectorized.hpp"
#include "core/texture/addressing.hpp"
#include "core/texture/conversion.hpp"
#include "core/texture/filter.hpp"

namespace texscope {
namespace {

/// Writes one channel of each texel as an unfiltered fetch returns it.
TEXSCOPE_VECTORIZED void convert_channel(const TextureView& texture, std::span<const std::byte* const> texels,
                                         int channel, std::uint32_t* out) {
  visit_scalar(texture.format.scalar, [&]<class T>(T) {
    const auto convert = [&](auto to_bits) {
      for (const std::byte* texel : texels) *out++ = to_bits(load_channel<T>(texel, channel));
    };
    if constexpr (std::is_same_v<T, Half>) {
      convert([](T value) { return float_bits(value); });
    } else if constexpr (sizeof(T) == 4) {
      convert([](T value) { return std::bit_cast<std::uint32_t>(value); });
    } else if constexpr (sizeof(T) < 4) {
      if (channel < srgb_channels(texture)) {
        convert([&table = srgb_table()](T code) { return float_bits(table[static_cast<std::uint8_t>(code)].value); });
      } else if (texture.state.read_mode == ReadMode::normalized) {
        convert([](T value) { return normalized_bits<T>(value); });
      } else {
        convert([](T value) { return static_cast<std::uint32_t>(std::int64_t{value}); });
      }
    }
  });
}

void pick_texels(const TextureView& texture, const Fetches& fetches, const std::array<std::uint32_t*, 4>& registers) {
  const Addressing addressing(texture, fetches);
  PerFetch<const std::byte*> chunk;
  for (int first = 0, count = 0; first < fetches.count; first += count) {
    count = std::min(chunk_fetches, fetches.count - first);
    const std::span texels = std::span(chunk).first(count);
    addressing.find_texels(first, texels);
    for (int channel = 0; channel < texture.format.channels; ++channel) {
      convert_channel(texture, texels, channel, registers[channel] + first);
    }
  }
}

}  // namespace

void sample(const TextureView& texture, const Fetches& fetches, const std::array<std::uint32_t*, 4>& registers) {
  const bool answered = answers(texture, fetches);
  const int written = fetches.kind == FetchKind::tex_2d_gather ? 4 : texture.format.channels;
  for (int i = answered ? written : 0; i < 4; ++i) std::fill_n(registers[i], fetches.count, 0);
  if (!answered) return;
  if (is_filtered(texture, fetches.kind)) {
    filter_texels(texture, fetches, registers);
  } else {
    pick_texels(texture, fetches, registers);
  }
}

void footprint(const TextureView& texture, const Fetches& fetches, int which, std::vector<Tap>& taps) {
  taps.clear();
  if (!answers(texture, fetches)) return;
  Quads quads;
  Addressing(texture, fetches).find_quads(which, quads);
  for (const Quad& quad : quads) {
    for (const Corner& corner : quad.corners) {
      if (corner.weight == 0) continue;
      taps.push_back(
          {quad.level, {corner.x, corner.y, corner.z}, corner.outside(), corner.weight / double{weight_one}});
    }
  }
}

}  // namespace texscope
