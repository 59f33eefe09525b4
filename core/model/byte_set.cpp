// A set of byte offsets, with one bit for each.
#include "core/model/byte_set.hpp"

#include <algorithm>
#include <atomic>

namespace texscope {
namespace {

constexpr std::uint64_t all_bits = ~std::uint64_t{0};

/// Calls `visitor(word's index, the range's bits in it)`.
template <class Visitor>
void for_each_word(std::int64_t offset, std::int64_t count, Visitor&& visitor) {
  const std::int64_t end = offset + count;
  const auto part = [&](std::int64_t bits) {
    if (bits > 0) visitor(offset / 64, all_bits >> (64 - bits) << offset % 64);
    offset += bits;
  };
  part(std::min(-offset & 63, count));
  const std::int64_t whole_words = (end - offset) / 64;
  for (std::int64_t i = 0, first = offset / 64; i < whole_words; ++i) visitor(first + i, all_bits);
  offset += 64 * whole_words;
  part(end - offset);
}

bool is_contiguous(const Region& region) {
  return region.end_bytes() - region.offset_bytes == region.size.count() &&
         (region.size.height == 1 || region.row_pitch_bytes == region.size.width);
}

}  // namespace

void ByteSet::expand() {
  if (words_.empty()) words_.assign((size_bytes_ + 63) / 64, full_ ? all_bits : 0);
}

void ByteSet::compact() {
  if (!contains(0, size_bytes_)) return;
  words_ = {};
  full_ = true;
}

bool ByteSet::contains(std::int64_t offset, std::int64_t count) const {
  if (words_.empty()) return full_ || count == 0;
  std::uint64_t missing = 0;
  for_each_word(offset, count, [&](std::int64_t index, std::uint64_t bits) { missing |= bits & ~words_[index]; });
  return missing == 0;
}

bool ByteSet::contains(const Region& region) const {
  if (words_.empty()) return full_ || region.empty();
  bool all = true;
  region.for_each_row([&](auto y, auto z) { all = all && contains(region.row_start(y, z), region.size.width); });
  return all;
}

void ByteSet::assign(std::int64_t offset, std::int64_t count, bool member) {
  if (count == size_bytes_) *this = {size_bytes_, member};
  if (words_.empty() && full_ == member) return;
  expand();
  for_each_word(offset, count, [&](std::int64_t index, std::uint64_t bits) {
    words_[index] = member ? words_[index] | bits : words_[index] & ~bits;
  });
}

void ByteSet::assign(const Region& region, bool member) {
  if (is_contiguous(region)) return assign(region.offset_bytes, region.size.count(), member);
  region.for_each_row([&](auto y, auto z) { assign(region.row_start(y, z), region.size.width, member); });
}

void ByteSet::copy(const Region& to, const ByteSet& source, const Region& from) {
  if (const bool all = source.contains(from); all || source.words_.empty()) return assign(to, all);
  from.for_each_row([&](std::int64_t y, std::int64_t z) {
    const std::int64_t first = from.row_start(y, z);
    const std::int64_t shift = to.row_start(y, z) - first;
    for_each_word(first, from.size.width, [&](std::int64_t index, std::uint64_t bits) {
      const std::uint64_t members = source.words_[index] & bits;
      const std::int64_t start = index * 64 + std::countr_zero(bits);
      if (members == 0 || members == bits) return assign(start + shift, std::popcount(bits), members != 0);
      for (std::int64_t at = start; at < start + std::popcount(bits); ++at)
        assign(at + shift, 1, (members >> at % 64 & 1) != 0);
    });
  });
}

void ByteSet::assign(const ByteSet& members, bool member) {
  if (members.contains(0, size_bytes_)) return assign(0, size_bytes_, member);
  if (std::ranges::all_of(members.words_, [](std::uint64_t word) { return word == 0; })) return;
  if (words_.empty() && full_ == member) return;
  expand();
  for (std::size_t i = 0; i < words_.size(); ++i) {
    words_[i] = member ? words_[i] | members.words_[i] : words_[i] & ~members.words_[i];
  }
  compact();
}

bool ByteSet::claim(std::int64_t offset, std::int64_t count) {
  std::uint64_t taken = 0;
  for_each_word(offset, count, [&](std::int64_t index, std::uint64_t bits) {
    taken |= std::atomic_ref(words_[index]).fetch_or(bits, std::memory_order_relaxed) & bits;
  });
  return taken != 0;
}

}  // namespace texscope
