// `value-scale`: normalized values where raw ones were meant, the reverse, and any other common factor.
#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <optional>
#include <set>

#include "core/solve/mistake.hpp"

namespace texscope::solver {
namespace {

/// actual = expected * scale + bias.
struct Line {
  double scale = 1;
  double bias = 0;
};

/// The largest values of the integer formats, which normalizing divides by. Others are what people write in their
/// place.
constexpr std::array format_maxima = {255.0, 65535.0, 127.0, 32767.0};
constexpr std::array other_factors = {257.0, 256.0, 65536.0, 128.0, 32768.0, 1023.0, 4095.0};

Findings describe_line(Line line) {
  const bool divided = std::abs(line.scale) < 1;
  const double factor = divided ? 1 / line.scale : line.scale;
  std::string message = fmt::format("Every value is {} by {:.6g}", divided ? "divided" : "multiplied", factor);
  if (line.bias != 0) {
    message += fmt::format(", and {:.6g} is added", line.bias);
  } else if (std::ranges::any_of(format_maxima, [&](double top) { return std::abs(factor - top) < 1e-6; })) {
    message += divided ? ": they are normalized, where raw values were expected"
                       : ": they are raw, where normalized values were expected";
  }
  const double whole = std::round(factor);
  return {{.id = "value-scale",
           .message = message + ".",
           .facts = {{"scale", line.scale},
                     {"bias", line.bias},
                     {divided ? "divisor" : "multiplier", std::abs(factor - whole) < 1e-6 ? whole : factor}}}};
}

/// What the target's type saturates to.
std::pair<double, double> limits_of(Scalar scalar) {
  return visit_scalar(scalar, []<class T>(T) -> std::pair<double, double> {
    if constexpr (std::is_integral_v<T>) {
      return {static_cast<double>(std::numeric_limits<T>::min()), static_cast<double>(std::numeric_limits<T>::max())};
    }
    return {-HUGE_VAL, HUGE_VAL};
  });
}

Mistake line_mistake(const Problem& problem, Line line, double rounding, int rarity) {
  Slack slack = problem.slack_after_arithmetic();
  slack.absolute =
      slack.absolute * std::max(1.0, std::abs(line.scale)) + rounding + slack.relative * std::abs(line.bias);
  auto [low, high] = limits_of(problem.target.scalar);
  // Signed formats have one more negative value than positive ones, and it too is read as -1.
  if (line.scale == 1 / 127.0 || line.scale == 1 / 32767.0) low = std::max(low, -1.0);
  const auto convert = [line, low, high](double value, const Coordinates&) {
    return std::clamp(value * line.scale + line.bias, low, high);
  };
  return {.apply = [=](const View& view) { return converted(view, slack, convert); },
          .describe = [line] { return describe_line(line); },
          .rarity = rarity};
}

void add_known_line(const Problem& problem, Line line, int rarity, Mistakes& out) {
  if (problem.target_is_levels()) {
    // Nothing is left of data that rounds to a level or two, so it would fit anything.
    if (problem.source_range.amplitude() * line.scale < 4) return;
    out.push_back(line_mistake(problem, line, 0.501, rarity));
    out.push_back(line_mistake(problem, line, 0.999, rarity + 2));
    return;
  }
  out.push_back(line_mistake(problem, line, 0, rarity));
  // The expected levels may be the rounded side.
  if (problem.source_range.whole && line.scale < 0.1)
    out.push_back(line_mistake(problem, line, 0.501 * line.scale, rarity + 2));
}

/// The least-squares line through the pairs, if they are varied enough to show one.
std::optional<Line> fit_line(std::span<const double> from, std::span<const double> to, Scalar target, bool with_bias) {
  const auto [low, high] = limits_of(target);
  std::vector<std::pair<double, double>> pairs;
  std::set<double> distinct;
  double mean_x = 0;
  double mean_y = 0;
  for (std::size_t i = 0; i < std::min(from.size(), batch_values); ++i) {
    if (!std::isfinite(from[i]) || !(to[i] > low && to[i] < high)) continue;
    pairs.emplace_back(from[i], to[i]);
    if (distinct.size() < 8) distinct.insert(from[i]);
    mean_x += from[i];
    mean_y += to[i];
  }
  if (distinct.size() < (with_bias ? 5U : 3U)) return std::nullopt;
  const double weight = with_bias ? 1 / static_cast<double>(pairs.size()) : 0;
  mean_x *= weight;
  mean_y *= weight;
  double xx = 0;
  double xy = 0;
  for (const auto& [x, y] : pairs) {
    xx += (x - mean_x) * (x - mean_x);
    xy += (x - mean_x) * (y - mean_y);
  }
  return Line{xy / xx, mean_y - xy / xx * mean_x};
}

void add_fitted_line(const Problem& problem, std::optional<Line> line, int rarity, Mistakes& out) {
  if (!line || !std::isnormal(line->scale) || std::abs(line->scale - 1) < 0.01) return;
  // Small integers read as floats lie on a line too, and no program scales them back.
  if (std::abs(line->scale) > 1e30) return;
  const double spread = std::abs(line->scale) * (problem.source_range.high - problem.source_range.low);
  const double precision = problem.target.scalar == Scalar::f16 ? 1e-3 : 1e-6;
  const double rounding = problem.target_is_levels() ? 1 : precision * (spread + std::abs(line->bias));
  // A line that hardly rises, or hardly leaves the identity, by more than the slack says nothing.
  const double slack = rounding + problem.source.slack.absolute;
  const double effect = std::abs(line->scale - 1) * problem.source_range.amplitude();
  if (std::min(spread, 2 * effect) > 16 * slack) out.push_back(line_mistake(problem, *line, rounding, rarity));
}

}  // namespace

void list_value_scales(const Problem& problem, Mistakes& out) {
  for (const double factor : format_maxima) {
    add_known_line(problem, {1 / factor}, 0, out);
    add_known_line(problem, {factor}, 0, out);
  }
  for (const double factor : other_factors) {
    add_known_line(problem, {1 / factor}, 1, out);
    add_known_line(problem, {factor}, 1, out);
  }
  for (const Line signed_range : {Line{2, -1}, Line{0.5, 0.5}, Line{2 / 255.0, -1}, Line{127.5, 127.5}}) {
    add_known_line(problem, signed_range, 1, out);
  }
  if (!problem.aligned()) return;
  // Too near 1 to be fitted: a division by 256 where 255 belongs, and the reverse.
  for (const double factor : {255.0 / 256, 256.0 / 255}) {
    if (!problem.target_is_levels()) add_known_line(problem, {factor}, 3, out);
  }
  const Scalar target = problem.target.scalar;
  add_fitted_line(problem, fit_line(problem.given, problem.wanted, target, false), 4, out);
  add_fitted_line(problem, fit_line(problem.given, problem.wanted, target, true), 5, out);
  if (!problem.thorough) return;
  // A wrong pitch leaves the first row in place, so that row shows the factor by itself.
  const Index head = std::min<Index>(problem.source.shape.row(), batch_values);
  add_fitted_line(problem, fit_line(problem.source.read(0, head), problem.target.read(0, head), target, false), 6, out);
}

}  // namespace texscope::solver
