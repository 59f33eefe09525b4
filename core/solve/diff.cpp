// Brings two sets of data into one shape, compares them, and seeks the cause.
#include "core/solve/diff.hpp"

#include <algorithm>
#include <cstring>

#include "core/base/parallel.hpp"
#include "core/solve/dump.hpp"
#include "core/solve/solve.hpp"

namespace texscope {
namespace {

bool same_shape(const Image& a, const Image& b) { return a.size == b.size && a.type.channels == b.type.channels; }

/// `image` by coordinates in the shape of `model`, or value by value if it is a plain list.
Image fitted(const Image& image, const Image& model) {
  Image result = Image::zeroed({image.type.scalar, model.type.channels}, model.size);
  if (image.size.dimensions() == 1 && image.type.channels == 1) {
    std::memcpy(result.bytes.data(), image.bytes.data(), std::min(image.bytes.size(), result.bytes.size()));
    return result;
  }
  const std::int64_t height = std::min(image.size.height, model.size.height);
  const std::int64_t width = std::min(image.size.width, model.size.width);
  const std::int64_t run_texels = image.type == result.type ? width : 1;
  const std::int64_t run_bytes = run_texels * std::min(image.type.bytes(), result.type.bytes());
  parallel_for(height * std::min(image.size.depth, model.size.depth), 64, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) {
      for (Position at{0, row % height, row / height}; at.x < width; at.x += run_texels) {
        std::memcpy(result.texel(at), image.texel(at), run_bytes);
      }
    }
  });
  return result;
}

/// A few units in the last place of the narrower float type.
Tolerance rounding_of(Scalar a, Scalar b) {
  if (a == Scalar::f16 || b == Scalar::f16)
    return a == b ? Tolerance{} : Tolerance{.absolute = 0x1p-25, .relative = 0x1p-11};
  return {.relative = is_float(a) && is_float(b) ? 1e-6 : 0};
}

/// JPEG moves single values far, but keeps the mean of each of its blocks.
bool differs_as_jpeg_does(const Image& expected, const Image& actual) {
  constexpr std::int64_t block = 16;
  constexpr double max_mean_levels = 10;
  constexpr double max_mean_distance_levels = 48;
  for (std::int64_t top = 0; top < expected.size.height; top += block) {
    for (std::int64_t left = 0; left < expected.size.width; left += block) {
      for (int channel = 0; channel < std::min(expected.type.channels, 3); ++channel) {
        double sum = 0;
        double distance = 0;
        for (std::int64_t y = top; y < std::min(top + block, expected.size.height); ++y) {
          for (std::int64_t x = left; x < std::min(left + block, expected.size.width); ++x) {
            const double error = actual.value({x, y, 0}, channel) - expected.value({x, y, 0}, channel);
            sum += error;
            distance += std::abs(error);
          }
        }
        if (!(std::abs(sum) <= max_mean_levels * block * block && distance <= max_mean_distance_levels * block * block))
          return false;
      }
    }
  }
  return true;
}

void excuse_jpeg(Diff& result) {
  const std::vector<Fact>& facts = result.findings.front().facts;
  const bool same_picture =
      result.findings.front().id == "unexplained" && std::ranges::count(facts, "residual", &Fact::name) > 0;
  if (!same_picture || !differs_as_jpeg_does(result.expected, result.actual)) return;
  result.verdict = Verdict::pass;
  result.findings = {
      {.id = "unexplained",
       .severity = Severity::note,
       .message = "The pictures differ no more than JPEG's compression makes them. Small faults may hide in that: "
                  "save as PNG or .npy to be sure.",
       .facts = facts,
       .guess = true}};
}

/// Values are compared as doubles, in which integers above 2^53 may look the same.
void tell_long_integers_apart(Diff& result) {
  const TexelType type = result.expected.type;
  if (is_float(type.scalar) || size_bytes(type.scalar) < 8 || result.actual.type != type ||
      result.tolerance.absolute + result.tolerance.relative > 0)
    return;
  const auto halves = [&](const Image& image) {
    return Image{{Scalar::u32, 2 * type.channels}, image.size, image.bytes};
  };
  result.comparison = compare(halves(result.expected), halves(result.actual), {});
  if (result.comparison.equal()) return;
  result.findings = {
      {.id = "unexplained",
       .message = "The integers differ only beyond their first 53 bits, as when they pass through a double."}};
}

/// Another reading of `file`, if only that has as many values as `other`.
const DataFile* reading_beside(const DataFile& file, const DataFile& other) {
  const auto fits = [&](const DataFile& reading) { return reading.image.value_count() == other.image.value_count(); };
  const auto found = std::ranges::find_if(file.other_readings, fits);
  return fits(file) || found == file.other_readings.end() ? nullptr : &*found;
}

}  // namespace

Diff diff(const Image& expected, const Image& actual, const Tolerance& tolerance) {
  Diff result{.expected = expected, .tolerance = tolerance};
  Image got = actual;
  share_shape(result.expected, got);
  result.same_shape = same_shape(result.expected, got);
  result.actual = result.same_shape ? got : fitted(got, result.expected);
  result.comparison = compare(result.expected, result.actual, tolerance);
  if (!result.same_shape || !result.comparison.equal()) {
    result.findings = solve_mismatch(result.expected, got, tolerance);
  } else {
    tell_long_integers_apart(result);
  }
  result.verdict = has_fault(result.findings) ? Verdict::fail : Verdict::pass;
  return result;
}

Diff diff(const DataFile& expected, const DataFile& actual, const std::optional<Tolerance>& tolerance) {
  if (const DataFile* reading = reading_beside(actual, expected)) return diff(expected, *reading, tolerance);
  if (const DataFile* reading = reading_beside(expected, actual)) return diff(*reading, actual, tolerance);
  Tolerance allowed = tolerance.value_or(rounding_of(expected.image.type.scalar, actual.image.type.scalar));
  const Tolerance& coarser =
      expected.precision.absolute + expected.precision.relative > actual.precision.absolute + actual.precision.relative
          ? expected.precision
          : actual.precision;
  allowed.absolute += coarser.absolute;
  // Reading the digits as a float rounds once more.
  allowed.relative += coarser.relative + (coarser.absolute + coarser.relative > 0 ? 0x1p-23 : 0);
  Diff result = diff(expected.image, actual.image, allowed);
  const bool lossy = expected.format == DataFormat::jpeg || actual.format == DataFormat::jpeg;
  if (lossy && !tolerance && !result.findings.empty() && result.expected.size == actual.image.size) excuse_jpeg(result);
  return result;
}

void lay_out_dumps(DataFile& expected, DataFile& actual, const DumpOptions& options) {
  const auto lay_out = [&](DataFile& dump, const DataFile& other, bool other_is_known) {
    RawLayout layout = options.layout;
    const bool sized = layout.width > 0 || layout.height > 0 || layout.pitch_bytes > 0 || layout.depth > 1;
    if (!options.typed && other_is_known) layout.type = other.image.type;
    if (!options.typed && !other_is_known) layout.type = guess_type(dump.image.bytes);
    if (other_is_known && layout.width == 0 && (layout.pitch_bytes > 0 || layout.stride_bytes > 0)) {
      layout.width = other.image.size.width;
      if (layout.height == 0 && layout.depth == 1)
        std::tie(layout.height, layout.depth) = std::pair(other.image.size.height, other.image.size.depth);
    }
    // With no size, the dump is a list of all its values, and its pitch is for the solver to find.
    if (!sized && layout.stride_bytes == 0 && other_is_known) layout.type.channels = 1;
    dump.image = read_raw(dump.image.bytes, layout);
  };
  if (expected.format == DataFormat::raw) lay_out(expected, actual, actual.format != DataFormat::raw);
  if (actual.format == DataFormat::raw) lay_out(actual, expected, true);
}

}  // namespace texscope
