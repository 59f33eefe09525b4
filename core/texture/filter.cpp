// The arithmetic of the texture unit's filter. All of it is measured. Loops run over a chunk of fetches without
// branching, so that the compiler can vectorize them.
#include "core/texture/filter.hpp"

#include "core/base/vectorized.hpp"
#include "core/texture/addressing.hpp"
#include "core/texture/conversion.hpp"

namespace texscope {
namespace {

constexpr std::uint32_t infinity_bits = 0x7f800000;
constexpr std::uint32_t minus_zero_bits = 0x80000000;

/// `condition ? yes : no`, in a form that is never compiled to a branch.
template <class Integer>
Integer choose(bool condition, Integer yes, Integer no) {
  const Integer mask = -static_cast<Integer>(condition);
  return (yes & mask) | (no & ~mask);
}

/// The quads of a chunk's fetches. Those with fewer than the others are padded with corners that aren't read.
struct Chunk {
  int fetches = 0;
  int quads = 0;
  int slices = 1;  ///< How many of the quads each level has.
  std::array<std::array<Corners, 4>, Quads::capacity> inputs;

  void pad(int quad, const std::byte* any_texel) {
    for (Corners& corner : inputs[quad]) {
      corner.texel.fill(any_texel);
      corner.weight.fill(0);
      corner.read.fill(0);
    }
  }
};

/// A channel of one corner of each fetch, as significand * 2^(exponent - the format's offset).
struct Operands {
  PerFetch<float> significand;  ///< A whole number with its sign, or infinity, or NaN.
  PerFetch<std::int32_t> exponent;
};

/// An IEEE format. Four guard bits survive the alignment of the significands.
template <class Bits, int FractionBits, bool Denormals, std::uint32_t Nan>
struct Ieee {
  static constexpr int sign_bit = 8 * sizeof(Bits) - 1;
  static constexpr int special_exponent = (1 << (sign_bit - FractionBits)) - 1;
  static constexpr int offset = special_exponent / 2 + FractionBits + 4;
  static constexpr int result_bits = FractionBits + 1;
  static constexpr int lowest_exponent = 1 - special_exponent / 2;
  static constexpr bool denormals = Denormals;
  static constexpr std::uint32_t nan = Nan;

  static void decode(const Corners& inputs, int channel, int count, Operands& operands) {
    constexpr std::int32_t leading_bit = 1 << (FractionBits + 4);
    PerFetch<std::uint32_t> stored;
    for (int i = 0; i < count; ++i) stored[i] = load_channel<Bits>(inputs.texel[i], channel);
    for (int i = 0; i < count; ++i) {
      const auto exponent = static_cast<std::int32_t>(stored[i] >> FractionBits & special_exponent);
      const auto fraction = static_cast<std::int32_t>(stored[i] << 4 & (leading_bit - 1));
      const std::int32_t magnitude = choose(exponent > 0, leading_bit | fraction, denormals ? fraction : 0);
      const std::uint32_t special = choose(exponent == special_exponent, infinity_bits, 0U);
      operands.significand[i] =
          std::bit_cast<float>(float_bits(static_cast<float>(magnitude)) | special | stored[i] >> sign_bit << 31);
      operands.exponent[i] = choose(exponent > 0, exponent, 1);
    }
  }
};

using Float32 = Ieee<std::uint32_t, 23, false, 0x7fffffff>;
using Float16 = Ieee<std::uint16_t, 10, true, 0x7fffe000>;

/// sRGB is filtered as half is, but from its table's 8 bits, with no guard bits.
struct Srgb : Float16 {
  static constexpr int offset = 15 + 7;

  static void decode(const Corners& inputs, int channel, int count, Operands& operands) {
    const std::array<SrgbValue, 256>& table = srgb_table();
    for (int i = 0; i < count; ++i) {
      const SrgbValue& entry = table[load_channel<std::uint8_t>(inputs.texel[i], channel)];
      operands.significand[i] = static_cast<float>(entry.significand);
      operands.exponent[i] = entry.exponent + offset;
    }
  }
};

/// Weighted sums, as value * 2^(exponent - the format's offset - 8).
struct Sums {
  PerFetch<double> value;
  PerFetch<std::int32_t> exponent;
  /// The plain sum of the significands that were read. Like the unit's result it is NaN, infinite or -0 when due.
  PerFetch<float> witness;
};

double power_of_two(int exponent) { return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52); }

/// A bit for each corner that any fetch reads. At the centres of texels that is only the first.
unsigned used_corners(const std::array<Corners, 4>& inputs, int count) {
  unsigned used = 0;
  for (int corner = 0; corner < 4; ++corner) {
    std::int32_t any = 0;
    for (int i = 0; i < count; ++i) any |= inputs[corner].weight[i] | inputs[corner].read[i];
    used |= (any != 0 ? 1U : 0U) << corner;
  }
  return used;
}

/// A quad is aligned to the largest exponent that has a weight, which cuts bits off. The rest is exact.
void sum_quad(const std::array<Corners, 4>& inputs, const std::array<Operands, 4>& operands, unsigned used, int count,
              Sums& __restrict sums) {
  std::fill_n(sums.value.begin(), count, 0);
  std::fill_n(sums.exponent.begin(), count, 0);
  std::fill_n(sums.witness.begin(), count, -0.0F);
  for (int corner = 0; corner < 4; ++corner) {
    if ((used >> corner & 1) == 0) continue;
    for (int i = 0; i < count; ++i) {
      const std::int32_t exponent = choose(inputs[corner].weight[i] > 0, operands[corner].exponent[i], 0);
      sums.exponent[i] = choose(exponent > sums.exponent[i], exponent, sums.exponent[i]);
    }
  }
  for (int corner = 0; corner < 4; ++corner) {
    if ((used >> corner & 1) == 0) continue;
    for (int i = 0; i < count; ++i) {
      const std::uint32_t bits = float_bits(operands[corner].significand[i]);
      const auto shift = static_cast<std::uint32_t>(sums.exponent[i] - operands[corner].exponent[i]);
      const bool counts = (shift < 32) & ((bits & infinity_bits) != infinity_bits);
      const float scale = std::bit_cast<float>((127 - (shift & 31)) << 23);
      const auto aligned = static_cast<std::int32_t>(std::bit_cast<float>(choose(counts, bits, 0U)) * scale);
      sums.value[i] += static_cast<double>(aligned) * inputs[corner].weight[i];
      sums.witness[i] += std::bit_cast<float>(choose(inputs[corner].read[i] != 0, bits, minus_zero_bits));
    }
  }
}

/// Adds all of `sums` to the first at once. Their common exponent is a multiple of four, and aligning rounds down.
void accumulate(std::span<Sums> sums, int count) {
  for (int i = 0; i < count; ++i) {
    int common = 0;
    for (const Sums& part : sums) common = std::max(common, part.exponent[i] & ~3);
    std::int64_t total = 0;
    float witness = -0.0F;
    for (const Sums& part : sums) {
      const int shift = std::min(common - (part.exponent[i] & ~3), 63);
      total += static_cast<std::int64_t>(part.value[i]) << (part.exponent[i] & 3) >> shift;
      witness += part.witness[i];
    }
    sums[0].value[i] = static_cast<double>(total);
    sums[0].exponent[i] = common;
    sums[0].witness[i] = witness;
  }
}

/// Rounds to the format's precision, halves away from zero.
template <class Format>
void round_sums(const Sums& sums, int count, std::uint32_t* __restrict out) {
  constexpr int dropped_bits = 53 - Format::result_bits;
  const double smallest_normal = power_of_two(Format::lowest_exponent);
  for (int i = 0; i < count; ++i) {
    const double exact = std::abs(sums.value[i]) * power_of_two(sums.exponent[i] - Format::offset - 8);
    // Among denormals, the steps are those of the first binade.
    const double lift = Format::denormals && exact < smallest_normal ? smallest_normal : 0;
    const auto raised = std::bit_cast<std::uint64_t>(exact + lift) + (std::uint64_t{1} << (dropped_bits - 1));
    const double rounded = std::bit_cast<double>(raised >> dropped_bits << dropped_bits) - lift;
    const double kept = Format::denormals || rounded >= smallest_normal ? rounded : 0;
    out[i] = float_bits(static_cast<float>(std::copysign(kept, sums.value[i])));
  }
  for (int i = 0; i < count; ++i) {
    const std::uint32_t witness = float_bits(sums.witness[i]);
    const std::uint32_t magnitude = witness & ~minus_zero_bits;
    const bool decides = (witness == minus_zero_bits) | (magnitude == infinity_bits);
    out[i] = choose(magnitude > infinity_bits, Format::nan, choose(decides, witness, out[i]));
  }
}

template <class Format>
void filter_floats(const Chunk& chunk, int channel, std::uint32_t* out) {
  std::array<Operands, 4> operands;
  // The first level's total so far, if there is one, and then the slices of the level at hand.
  std::array<Sums, 3> sums;
  int pending = 0;
  for (int quad = 0; quad < chunk.quads; ++quad) {
    const unsigned used = used_corners(chunk.inputs[quad], chunk.fetches);
    for (int i = 0; i < 4; ++i) {
      if ((used >> i & 1) != 0) Format::decode(chunk.inputs[quad][i], channel, chunk.fetches, operands[i]);
    }
    sum_quad(chunk.inputs[quad], operands, used, chunk.fetches, sums[pending++]);
    if (pending > 1 && (quad + 1) % chunk.slices == 0) {
      accumulate(std::span(sums).first(pending), chunk.fetches);
      pending = 1;
    }
  }
  round_sums<Format>(sums[0], chunk.fetches, out);
}

/// A normalized read has 16 bits after the filter, even from 8.
template <class T>
std::uint32_t normalized_sum(std::int32_t sum) {
  if constexpr (std::is_same_v<T, std::uint8_t>) {
    return normalized_bits<std::uint16_t>((sum * 257 + 128) >> 8);
  } else if constexpr (std::is_same_v<T, std::int8_t>) {
    // Nearly sum * 32767 / (127 * 256), by shifts and additions.
    return normalized_bits<std::int16_t>(sum + (((sum >> 4) * 257 + 1024) >> 11));
  } else {
    return normalized_bits<T>((sum + 128) >> 8);
  }
}

/// Integers are added exactly. In element mode, only gather and the mip filter get here.
template <class T>
void filter_integers(const Chunk& chunk, int channel, ReadMode mode, std::uint32_t* out) {
  using Sum = std::conditional_t<sizeof(T) == 4, std::int64_t, std::int32_t>;
  const int count = chunk.fetches;
  PerFetch<Sum> sums{};
  for (int quad = 0; quad < chunk.quads; ++quad) {
    for (const Corners& corner : chunk.inputs[quad]) {
      for (int i = 0; i < count; ++i) sums[i] += Sum{load_channel<T>(corner.texel[i], channel)} * corner.weight[i];
    }
  }
  if (mode == ReadMode::element) {
    constexpr Sum half = sizeof(T) == 4 ? 0 : 128;
    for (int i = 0; i < count; ++i) out[i] = static_cast<std::uint32_t>((sums[i] + half) >> 8);
  } else if constexpr (sizeof(T) < 4) {
    for (int i = 0; i < count; ++i) out[i] = normalized_sum<T>(sums[i]);
  }
}

TEXSCOPE_VECTORIZED void filter_channel(const TextureView& texture, const Chunk& chunk, int channel,
                                        std::uint32_t* out) {
  if (channel < srgb_channels(texture)) return filter_floats<Srgb>(chunk, channel, out);
  visit_scalar(texture.format.scalar, [&]<class T>(T) {
    if constexpr (std::is_same_v<T, float>) {
      filter_floats<Float32>(chunk, channel, out);
    } else if constexpr (std::is_same_v<T, Half>) {
      filter_floats<Float16>(chunk, channel, out);
    } else if constexpr (sizeof(T) <= 4) {
      filter_integers<T>(chunk, channel, texture.state.read_mode, out);
    }
  });
}

void load_chunk(const Addressing& addressing, int first, Chunk& chunk) {
  chunk.quads = chunk.slices;
  if (addressing.is_plain()) return addressing.find_plain_quads(first, chunk.fetches, chunk.inputs.data());
  Quads quads;
  for (int i = 0; i < chunk.fetches; ++i) {
    addressing.find_quads(first + i, quads);
    for (; chunk.quads < quads.count; ++chunk.quads) chunk.pad(chunk.quads, addressing.outside());
    for (int quad = 0; quad < quads.count; ++quad) {
      for (int which = 0; which < 4; ++which) {
        const Corner& corner = quads.quads[quad].corners[which];
        Corners& inputs = chunk.inputs[quad][which];
        inputs.texel[i] = addressing.address_of(quads.quads[quad].level, corner);
        inputs.weight[i] = corner.weight;
        inputs.read[i] = corner.read ? 1 : 0;
      }
    }
  }
}

}  // namespace

void filter_texels(const TextureView& texture, const Fetches& fetches, const std::array<std::uint32_t*, 4>& registers) {
  const Addressing addressing(texture, fetches);
  Chunk chunk;
  chunk.slices = quads_per_level(texture.kind);
  for (int first = 0; first < fetches.count; first += chunk.fetches) {
    chunk.fetches = std::min(chunk_fetches, fetches.count - first);
    load_chunk(addressing, first, chunk);
    if (fetches.kind != FetchKind::tex_2d_gather) {
      for (int channel = 0; channel < texture.format.channels; ++channel)
        filter_channel(texture, chunk, channel, registers[channel] + first);
      continue;
    }
    // Each of gather's texels passes through the filter alone.
    const std::array<Corners, 4> corners = chunk.inputs[0];
    chunk.pad(0, addressing.outside());
    for (int corner = 0; corner < 4; ++corner) {
      chunk.inputs[0][0] = corners[corner];
      filter_channel(texture, chunk, fetches.gather_channel, registers[corner] + first);
    }
  }
}

}  // namespace texscope
