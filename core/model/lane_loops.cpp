// The loops that move a batch of threads' values between their registers and memory.
#include "core/model/lane_loops.hpp"

#include <algorithm>
#include <cstring>

#include "core/base/vectorized.hpp"

namespace texscope {
namespace {

/// Calls `visitor` with an integer as wide as `scalar` that extends to a Word as `scalar` does.
template <class Visitor>
void visit_bits(Scalar scalar, Visitor&& visitor) {
  const Scalar bits = scalar == Scalar::f16   ? Scalar::u16
                      : scalar == Scalar::f32 ? Scalar::u32
                                              : std::min(scalar, Scalar::u64);
  visit_scalar(bits, [&]<class T>(T zero) {
    if constexpr (std::is_integral_v<T>) visitor(zero);
  });
}

template <class T>
void widen_by(Operand& operand, const Word* words, Lanes lanes) {
  // Several running bounds side by side make one vector.
  constexpr int width = 8;
  std::array<T, width> low;
  std::array<T, width> high;
  low.fill(std::numeric_limits<T>::max());
  high.fill(std::numeric_limits<T>::lowest());
  const auto include = [&](int which, T value) {
    low[which] = value < low[which] ? value : low[which];
    high[which] = value > high[which] ? value : high[which];
  };
  int lane = 0;
  for (; lanes.mask == nullptr && lane + width <= lanes.count; lane += width) {
    for (int i = 0; i < width; ++i) include(i, from_word<T>(words[lane + i]));
  }
  for (; lane < lanes.count; ++lane) {
    if (lanes.active(lane)) include(lane % width, from_word<T>(words[lane]));
  }
  if (std::ranges::min(low) > std::ranges::max(high)) return;
  operand.min = std::min(operand.min, static_cast<double>(std::ranges::min(low)));
  operand.max = std::max(operand.max, static_cast<double>(std::ranges::max(high)));
}

/// Calls `move(T, word's index, byte's offset)` for each channel of each lane that touches something.
template <class Move>
void for_each_value(TexelType type, const std::int64_t* offsets, int count, Move move) {
  Word stray = offsets[0] == nowhere ? 1 : 0;
  const std::int64_t texel_bytes = type.bytes();
  for (int i = 1; i < count; ++i) stray |= offsets[i] ^ (offsets[i - 1] + texel_bytes);
  visit_bits(type.scalar, [&]<class T>(T zero) {
    const auto in_a_row = [&, first = offsets[0]]<int Channels>() {
      for (std::int64_t i = 0; i < count; ++i) {
#pragma GCC unroll 4
        for (int c = 0; c < Channels; ++c) move(zero, c * batch_lanes + i, first + (i * Channels + c) * sizeof(T));
      }
    };
    if (stray == 0 && type.channels == 4) return in_a_row.template operator()<4>();
    if (stray == 0 && type.channels == 1) return in_a_row.template operator()<1>();
    for (int c = 0; c < type.channels; ++c) {
      for (int i = 0; i < count; ++i) {
        if (offsets[i] != nowhere) move(zero, c * batch_lanes + i, offsets[i] + c * sizeof(T));
      }
    }
  });
}

}  // namespace

TEXSCOPE_VECTORIZED void widen(Operand& operand, Scalar scalar, const Word* words, Lanes lanes) {
  if (scalar == Scalar::i32) widen_by<std::int32_t>(operand, words, lanes);
  if (scalar == Scalar::i64) widen_by<std::int64_t>(operand, words, lanes);
  if (scalar == Scalar::f32) widen_by<float>(operand, words, lanes);
}

TEXSCOPE_VECTORIZED Word subtract_lanes(const Word* addresses, Word start, std::int64_t* offsets, int count) {
  Word any_bits = 0;
  for (int i = 0; i < count; ++i) any_bits |= offsets[i] = static_cast<std::int64_t>(addresses[i] - start);
  return any_bits;
}

TEXSCOPE_VECTORIZED void load_lanes(TexelType type, const std::byte* bytes, const std::int64_t* offsets, Word* words,
                                    int count) {
  for (int c = 0; c < type.channels; ++c) std::fill_n(words + c * batch_lanes, count, 0);
  for_each_value(type, offsets, count, [=](auto value, std::int64_t word, std::int64_t offset) {
    std::memcpy(&value, bytes + offset, sizeof value);
    words[word] = to_word(value);
  });
}

TEXSCOPE_VECTORIZED void store_lanes(TexelType type, const Word* words, std::byte* bytes, const std::int64_t* offsets,
                                     int count) {
  for_each_value(type, offsets, count, [=]<class T>(T value, std::int64_t word, std::int64_t offset) {
    value = static_cast<T>(words[word]);
    std::memcpy(bytes + offset, &value, sizeof value);
  });
}

TEXSCOPE_VECTORIZED void extend_lanes(Scalar scalar, const std::uint32_t* registers, Word* words, int count) {
  visit_bits(scalar, [=]<class T>(T) {
    for (int i = 0; i < count; ++i) words[i] = to_word(static_cast<T>(registers[i]));
  });
}

}  // namespace texscope
