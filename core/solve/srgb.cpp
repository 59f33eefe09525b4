// `srgb`: one sRGB conversion too many or too few.
#include <fmt/format.h>

#include <cmath>

#include "core/solve/mistake.hpp"

namespace texscope::solver {
namespace {

/// A transfer function. A table serves most of [0, 1], since pow would take longer than all the rest of a diff.
class Curve {
 public:
  Curve(bool encodes, bool plain_gamma) : encodes_(encodes), plain_gamma_(plain_gamma) {
    for (int i = 0; i <= steps; ++i) table_[i] = exact(static_cast<double>(i) / steps);
  }

  double operator()(double value) const {
    const double place = value * steps;
    if (!(place >= steep_steps && place < steps)) return exact(value);
    const int below = static_cast<int>(place);
    return table_[below] + (place - below) * (table_[below + 1] - table_[below]);
  }

  Findings describe(bool alpha_too) const {
    return {
        {.id = "srgb",
         .message = fmt::format(
             fmt::runtime(
                 encodes_ ? "The values are too bright: they are encoded to sRGB{} once more, or decoded once less, "
                            "than expected."
                          : "The values are too dark: they are decoded from sRGB{} once more, or encoded once "
                            "less, than expected."),
             plain_gamma_ ? " (as a gamma of 2.2)" : ""),
         .facts = {{"direction", encodes_ ? "encoded" : "decoded"},
                   {"curve", plain_gamma_ ? "gamma 2.2" : "sRGB"},
                   {"alpha", alpha_too ? "converted" : "kept"}}}};
  }

  bool plain_gamma() const { return plain_gamma_; }

 private:
  static constexpr int steps = 4096;
  static constexpr int steep_steps = 16;

  double exact(double v) const {
    if (plain_gamma_) return v <= 0 ? 0 : std::pow(v, encodes_ ? 1 / 2.2 : 2.2);
    if (encodes_) return v <= 0.0031308 ? 12.92 * v : 1.055 * std::pow(v, 1 / 2.4) - 0.055;
    return v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4);
  }

  bool encodes_;
  bool plain_gamma_;
  std::array<double, steps + 1> table_{};
};

/// The values that may stand for full brightness.
std::vector<double> whites(const Problem& problem) {
  const double high = problem.source_range.high;
  // Floats may be brighter than white.
  if (is_float(problem.source.scalar) && high > 16) return {high > 256 ? 65535.0 : 255.0, 1.0};
  if (high > 256 || problem.source.scalar == Scalar::u16)
    return high > 256 ? std::vector{65535.0} : std::vector{65535.0, 255.0, 1.0};
  // Up to 1 of 255 the curve is a straight line, which with a factor would fit any factor.
  if (high <= 1) return {1.0};
  return high > 16 ? std::vector{255.0} : std::vector{1.0, 255.0};
}

}  // namespace

void list_srgb(const Problem& problem, Mistakes& out) {
  static const std::array curves = {Curve(true, false), Curve(false, false), Curve(true, true), Curve(false, true)};
  const Index channels = problem.source.shape.channels;
  for (const double white : whites(problem)) {
    // Texture units decode through a table of their own, with 8 good bits.
    Slack slack{problem.source.slack.absolute + 1e-4 * white, std::max(problem.source.slack.relative, 0x1p-8)};
    if (white > 1 && problem.target_is_levels()) slack.absolute = std::max(slack.absolute, 0.99);
    for (const Curve& curve : curves) {
      for (const bool alpha_too : {false, true}) {
        if (alpha_too && channels != 4 && channels != 2) continue;
        const Index alpha = alpha_too || (channels != 4 && channels != 2) ? nowhere : channels - 1;
        const auto convert = [&curve, white, alpha](double value, const Coordinates& at) {
          return at[0] == alpha ? value : white * curve(value / white);
        };
        out.push_back({.apply = [=](const View& view) { return converted(view, slack, convert); },
                       .describe = [&curve, alpha_too] { return curve.describe(alpha_too); },
                       .rarity = (curve.plain_gamma() ? 1 : 0) + (alpha_too ? 1 : 0)});
      }
    }
  }
}

}  // namespace texscope::solver
