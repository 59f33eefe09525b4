// The names of texel types, and the conversion of single numbers.
#include "core/formats/texel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "core/formats/narrowing.hpp"

namespace texscope {
namespace {

/// In the order of Scalar.
constexpr std::array<std::string_view, 11> stems = {"char",     "uchar",     "short", "ushort", "int",   "uint",
                                                    "longlong", "ulonglong", "half",  "float",  "double"};

}  // namespace

double load_scalar(Scalar scalar, const std::byte* bytes) {
  return visit_scalar(scalar, [&](auto value) {
    std::memcpy(&value, bytes, sizeof value);
    return static_cast<double>(value);
  });
}

void store_scalar(Scalar scalar, double value, std::byte* bytes) {
  visit_scalar(scalar, [&]<class T>(T stored) {
    stored = narrowed_to<T>(value);
    std::memcpy(bytes, &stored, sizeof stored);
  });
}

std::string name_of(TexelType type) {
  const std::string_view stem = stems[static_cast<std::size_t>(type.scalar)];
  if (type.channels == 1) return std::string(stem);
  return type.channels <= 4 ? fmt::format("{}{}", stem, type.channels) : fmt::format("{}[{}]", stem, type.channels);
}

std::optional<TexelType> parse_texel_type(std::string_view name) {
  using enum Scalar;
  static const std::map<std::string_view, Scalar> c_names = {
      {"signed char", i8}, {"unsigned char", u8}, {"unsigned short", u16}, {"unsigned int", u32},
      {"unsigned", u32},   {"long", i64},         {"long long", i64},      {"unsigned long", u64},
      {"ulong", u64},      {"size_t", u64},       {"int8_t", i8},          {"uint8_t", u8},
      {"int16_t", i16},    {"uint16_t", u16},     {"int32_t", i32},        {"uint32_t", u32},
      {"int64_t", i64},    {"uint64_t", u64},     {"__half", f16},         {"unsigned long long", u64}};
  if (const auto found = c_names.find(name); found != c_names.end()) return TexelType{found->second, 1};
  int channels = 1;
  if (!name.empty() && name.back() >= '1' && name.back() <= '4') {
    channels = name.back() - '0';
    name.remove_suffix(1);
  }
  const auto stem = std::ranges::find(stems, name);
  if (stem == stems.end()) return std::nullopt;
  return TexelType{static_cast<Scalar>(stem - stems.begin()), channels};
}

int alignment_bytes(TexelType type) {
  return type.channels == 2 || type.channels == 4 ? std::min(type.bytes(), 16) : size_bytes(type.scalar);
}

}  // namespace texscope
