// Counts and locates the differences between two images.
#include "core/compare/compare.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "core/base/parallel.hpp"
#include "core/base/vectorized.hpp"
#include "core/compare/screen.hpp"

namespace texscope {
namespace {

constexpr std::int64_t block_texels = 4096;  // Whole words of wrong_bits, so that threads share none.

struct Block {
  std::int64_t wrong_texels = 0;
  std::int64_t first_wrong = -1;  ///< A texel's index, as is `worst`.
  std::int64_t worst = 0;
  double max_error = 0;
};

/// Turns each of `got` into its error, marks those that are too large, and returns the largest.
TEXSCOPE_VECTORIZED double judge_values(const double* wanted, double* __restrict got, const double* slack,
                                        std::uint8_t* __restrict wrong, std::size_t count, double absolute,
                                        double relative) {
  std::int64_t largest = 0;  // Errors are never negative, so they are in the order of their bits.
  for (std::size_t i = 0; i < count; ++i) {
    const double distance = std::abs(got[i] - wanted[i]);
    const bool alike = (wanted[i] == got[i]) | (std::isnan(wanted[i]) & std::isnan(got[i]));
    const double error = alike ? 0 : std::min(HUGE_VAL, distance);
    got[i] = error;
    wrong[i] = (error > absolute + slack[i] + relative * std::abs(wanted[i])) | (error == HUGE_VAL);
    largest = std::max(largest, std::bit_cast<std::int64_t>(error));
  }
  return std::bit_cast<double>(largest);
}

/// The values from `first` to `end`, in doubles.
Block compare_exactly(const Image& expected, const Image& actual, const Tolerance& tolerance, std::int64_t first,
                      std::int64_t end, std::span<std::uint64_t> wrong_bits) {
  constexpr std::int64_t piece = 512;
  const int channels = expected.type.channels;
  std::array<double, piece> wanted;
  std::array<double, piece> got;
  std::array<double, piece> slack{};
  std::vector<std::uint8_t> wrong(end - first + 3);
  Block block;
  for (std::int64_t at = first; at < end; at += piece) {
    const auto count = static_cast<std::size_t>(std::min(piece, end - at));
    expected.load(at, {wanted.data(), count});
    actual.load(at, {got.data(), count});
    if (!tolerance.per_value.empty()) tolerance.per_value.load(at, {slack.data(), count});
    const double largest = judge_values(wanted.data(), got.data(), slack.data(), &wrong[at - first], count,
                                        tolerance.absolute, tolerance.relative);
    if (largest <= block.max_error) continue;
    block.max_error = largest;
    block.worst = (at + (std::ranges::find(got, largest) - got.begin())) / channels;
  }
  const std::uint8_t* flags = wrong.data();
  for (std::int64_t texel = first / channels, last = end / channels; texel < last; ++texel, flags += channels) {
    // Four channels at a time, with those of the next texel shifted out.
    std::uint32_t any = 0;
    for (int c = 0; c < channels; c += 4) {
      std::uint32_t four = 0;
      std::memcpy(&four, flags + c, sizeof four);
      any |= four << 8 * std::max(c + 4 - channels, 0);
    }
    if (any == 0) continue;
    if (block.wrong_texels++ == 0) block.first_wrong = texel;
    if (!wrong_bits.empty()) wrong_bits[texel / 64] |= std::uint64_t{1} << texel % 64;
  }
  return block;
}

/// Leaves `worst` open where the block is within the tolerance.
Block compare_quickly(const Image& expected, const Image& actual, const Tolerance& tolerance, std::int64_t first,
                      std::int64_t end, std::span<std::uint64_t> wrong_bits) {
  const Scalar scalar = expected.type.scalar;
  if (scalar == actual.type.scalar) {
    const std::byte* wanted = expected.bytes.data() + first * size_bytes(scalar);
    const std::byte* got = actual.bytes.data() + first * size_bytes(scalar);
    if (wanted == got || std::memcmp(wanted, got, (end - first) * size_bytes(scalar)) == 0) return {};
    if ((scalar == Scalar::f32 || scalar == Scalar::f16) && tolerance.absolute + tolerance.relative > 0) {
      const Screening screening =
          screen_floats(scalar, wanted, got, end - first, tolerance.absolute, tolerance.relative);
      if (screening.within) return {.max_error = screening.max_error};
    }
  }
  return compare_exactly(expected, actual, tolerance, first, end, wrong_bits);
}

}  // namespace

Comparison compare(const Image& expected, const Image& actual, const Tolerance& tolerance,
                   std::span<std::uint64_t> wrong_bits) {
  const std::int64_t block_values = block_texels * expected.type.channels;
  const auto end_of = [&](std::int64_t block) { return std::min((block + 1) * block_values, expected.value_count()); };
  std::vector<Block> blocks((expected.size.count() + block_texels - 1) / block_texels);
  parallel_for(std::ssize(blocks), 8, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i)
      blocks[i] = compare_quickly(expected, actual, tolerance, i * block_values, end_of(i), wrong_bits);
  });
  Comparison total{.texels = expected.size.count()};
  for (const Block& block : blocks) {
    total.wrong_texels += block.wrong_texels;
    if (!total.first_wrong && block.wrong_texels > 0) total.first_wrong = position_of(block.first_wrong, expected.size);
  }
  const auto worst = std::ranges::max_element(blocks, {}, &Block::max_error);
  if (worst == blocks.end() || worst->max_error == 0) return total;
  const std::int64_t number = worst - blocks.begin();
  const Block exact = compare_exactly(expected, actual, tolerance, number * block_values, end_of(number), {});
  total.max_error = exact.max_error;
  total.worst = position_of(exact.worst, expected.size);
  return total;
}

}  // namespace texscope
