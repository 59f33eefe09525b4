// Scores mistakes by their mean error on a sample of the picture.
#include "core/solve/best_fit.hpp"

#include <cmath>
#include <random>

#include "core/base/parallel.hpp"
#include "core/solve/addressing.hpp"

namespace texscope::solver {
namespace {

constexpr Index min_values = 64;
constexpr Index sample_values = 768;
/// The residual that still counts as a fit. Compression and rescaling blur detail, so a picture with much of it gets
/// more.
constexpr double max_smooth_residual = 0.25;
constexpr double max_rough_residual = 0.55;
/// Each cause has to bring the error down to this share, or it is only fitting the noise.
constexpr double required_gain = 0.6;

/// The view as a picture of another size and channel count shows it: means over each texel's footprint.
View as_shown(const View& view, Shape shown) {
  if (view.shape == shown) return view;
  const Shape shape = view.shape;
  const int taps = shape.size == shown.size ? 1 : 3;
  std::vector<View> tapped;
  for (int tap = 0; tap < taps * taps; ++tap) {
    const auto along = [taps](Index at, int step, Index from, Index to) {
      const double ratio = static_cast<double>(from) / static_cast<double>(to);
      const double place = (static_cast<double>(at) + 0.5) * ratio + ((step + 0.5) / taps - 0.5) * std::max(ratio, 1.0);
      return std::clamp<Index>(static_cast<Index>(place), 0, from - 1);
    };
    tapped.push_back(remapped(view, shown, [=](const Coordinates& at) {
      return shape.index_inside({shape.channels == 1 && at[0] < 3 ? 0 : at[0],
                                 along(at[1], tap % taps, shape.size.width, shown.size.width),
                                 along(at[2], tap / taps, shape.size.height, shown.size.height), at[3]});
    }));
  }
  return tapped.front().with([tapped](std::span<const Index> indices, double* values) {
    std::fill_n(values, indices.size(), 0);
    Batch<double> tap_values;
    for (const View& tap : tapped) {
      tap.gather(indices, tap_values.data());
      for (std::size_t i = 0; i < indices.size(); ++i) {
        const bool open = is_unknown(values[i]) || is_unknown(tap_values[i]);
        values[i] = open ? unknown : values[i] + tap_values[i] / static_cast<double>(tapped.size());
      }
    }
  });
}

/// The value that stands for full brightness.
double white_of(Scalar scalar, const Range& range) {
  return scalar == Scalar::u8    ? 255
         : scalar == Scalar::u16 ? 65535
         : range.high <= 4       ? 1
         : range.high <= 256     ? 255
                                 : 65535;
}

class Scorer {
 public:
  explicit Scorer(const Problem& problem) : shape_(problem.target.shape) {
    std::mt19937_64 random(1);
    for (Index i = 0; i < sample_values; ++i) places_.push_back(static_cast<Index>(random() % problem.target.length));
    wanted_ = problem.target.gather(places_);
    // A picture file has its own range, whatever the data's was.
    if (problem.source.scalar != problem.target.scalar) {
      gain_ =
          white_of(problem.target.scalar, problem.target_range) / white_of(problem.source.scalar, problem.source_range);
    }
    if (!is_float(problem.target.scalar) && is_unsigned(problem.target.scalar))
      white_ = white_of(problem.target.scalar, problem.target_range);
  }

  /// Infinite where too little is predicted to tell, and for what is far off after the first few values.
  double residual(const View& predicted) const {
    const View shown = as_shown(predicted, shape_);
    constexpr std::size_t glance = 64;
    std::vector<double> values(places_.size());
    shown.gather({places_.data(), glance}, values.data());
    if (const double first = residual_of({values.data(), glance}, gain_); std::isfinite(first) && first > 2)
      return first;
    shown.gather(std::span(places_).subspan(glance), values.data() + glance);
    return residual_of(values, gain_);
  }

  /// The residual of the picture against itself, one texel further on.
  double roughness(const View& target) const {
    std::vector<Index> beside = places_;
    for (Index& place : beside) place = std::max(place - shape_.channels, nowhere);
    return residual_of(target.gather(beside), 1);
  }

 private:
  double residual_of(std::span<const double> values, double gain) const {
    const auto usable = [&](std::size_t i) { return std::isfinite(values[i]) && std::isfinite(wanted_[i]); };
    std::vector<std::pair<double, double>> sums(shape_.channels);
    std::size_t known = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!usable(i)) continue;
      auto& [sum, count] = sums[places_[i] % shape_.channels];
      sum += wanted_[i];
      count += 1;
      ++known;
    }
    double error = 0;
    double spread = 0;
    double reach = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!usable(i)) continue;
      const auto& [sum, count] = sums[places_[i] % shape_.channels];
      error += std::abs((white_ > 0 ? std::clamp(values[i] * gain, 0.0, white_) : values[i] * gain) - wanted_[i]);
      spread += std::abs(sum / count - wanted_[i]);
      reach += std::abs(values[i] * gain);
    }
    // A few wild values would make any error look small beside the spread.
    spread = std::fmin(spread, 4 * reach);
    return known * 4 >= values.size() && spread > 0 ? error / spread : HUGE_VAL;
  }

  Shape shape_;
  std::vector<Index> places_;
  std::vector<double> wanted_;
  double gain_ = 1;
  double white_ = 0;  ///< 0 where values are not clamped.
};

/// Pitches, strides and small shifts. Landmarks need exact values, so these are simply all tried.
void list_strides(const Problem& problem, Mistakes& out) {
  const Shape shape = problem.source.shape;
  const auto [width, height, depth] = shape.size;
  const auto add = [&](const Strides& strides) {
    if (strides == packed(shape)) return;
    out.push_back(mistake_of({shape, shape, strides, packed(shape)}, problem.value_bytes));
    out.push_back(mistake_of({shape, shape, packed(shape), strides}, problem.value_bytes));
  };
  list_usual_strides(problem, out);
  if (height == 1) return;
  constexpr Index max_extra_texels = 512;
  for (Index texels = std::max(width / 2 + 1, width - max_extra_texels);
       texels <= width + std::min(width, max_extra_texels); ++texels) {
    add(pitched(shape, texels * shape.channels));
  }
  if (shape.size != problem.target.shape.size) return;
  const Index far = std::min<Index>(8, std::min(width, height) / 8);
  for (Index y = -far; y <= far; ++y) {
    for (Index x = -far; x <= far; ++x) {
      if (x != 0 || y != 0) out.push_back(shift_mistake(shape, {x, y, 0}, problem.value_bytes));
    }
  }
}

Mistakes list_simple(const Problem& problem, bool with_filters) {
  Mistakes mistakes;
  list_flips(problem, mistakes);
  list_channel_orders(problem, mistakes);
  list_axis_orders(problem, mistakes);
  list_srgb(problem, mistakes);
  if (with_filters && problem.source.shape.size == problem.target.shape.size) list_half_texels(problem, mistakes);
  return mistakes;
}

/// Each mistake after `start`, best first.
std::vector<Fit> extend(const Fit& start, const Mistakes& mistakes, const View& source, const Scorer& scorer) {
  const View before = apply_all(start.chain, source);
  std::vector<Fit> fits(mistakes.size(), start);
  parallel_for(std::ssize(mistakes), 256, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      fits[i].chain.push_back(mistakes[i]);
      fits[i].residual = scorer.residual(mistakes[i].apply(before));
    }
  });
  std::ranges::stable_sort(fits, {},
                           [](const Fit& fit) { return fit.residual * (fit.chain.back().rarity > 0 ? 1.05 : 1); });
  return fits;
}

/// Where most values are exactly right, nothing blurred the data. A fit then has to keep them, and mend another.
bool respects_exact_values(const View& predicted, const Problem& problem) {
  if (!problem.aligned() || problem.source.scalar != problem.target.scalar) return true;
  const std::vector<double> values = predicted.gather(problem.probes);
  std::size_t right = 0;
  std::size_t spoiled = 0;
  bool mends = false;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto is_right = [&](double value) { return problem.source.slack.admits(value, problem.wanted[i]); };
    if (is_right(problem.given[i])) {
      ++right;
      spoiled += is_right(values[i]) || is_unknown(values[i]) ? 0 : 1;
    } else {
      mends = mends || is_right(values[i]);
    }
  }
  return 2 * right <= values.size() || (mends && 2 * spoiled <= right);
}

/// A mistake must not gain just by leaving the wrong values open: it has to beat the source where it predicts any.
bool beats_source(const Fit& fit, const Problem& problem, const Scorer& scorer) {
  const View& source = problem.source;
  const View predicted = apply_all(fit.chain, source);
  if (predicted.shape != source.shape) return true;
  if (!respects_exact_values(predicted, problem)) return false;
  const View masked = source.with([&](std::span<const Index> indices, double* values) {
    Batch<double> guessed;
    predicted.gather(indices, guessed.data());
    source.gather(indices, values);
    for (std::size_t i = 0; i < indices.size(); ++i) values[i] = is_unknown(guessed[i]) ? unknown : values[i];
  });
  return fit.residual < required_gain * scorer.residual(masked);
}

bool comparable(Shape source, Shape target) {
  constexpr Index min_side = 8;
  const auto is_picture = [](Shape shape) {
    return shape.size.depth == 1 && shape.channels <= 4 && std::min(shape.size.width, shape.size.height) >= min_side;
  };
  return source == target ? source.count() >= min_values : is_picture(source) && is_picture(target);
}

}  // namespace

std::optional<Fit> best_fit(const Problem& problem) {
  if (!comparable(problem.source.shape, problem.target.shape)) return std::nullopt;
  const Scorer scorer(problem);
  const double plain = scorer.residual(problem.source);
  Fit best{{}, plain, plain};
  const auto consider = [&](const std::vector<Fit>& fits, double to_beat) {
    if (!fits.empty() && fits.front().residual < std::min(required_gain * to_beat, best.residual) &&
        beats_source(fits.front(), problem, scorer))
      best = fits.front();
  };
  const Fit none = best;
  const Mistakes simple = list_simple(problem, true);
  Mistakes strides;
  list_strides(problem, strides);
  std::vector<Fit> starts;
  double best_single = plain;
  for (const Mistakes& mistakes : {simple, strides}) {
    const std::vector<Fit> fits = extend(none, mistakes, problem.source, scorer);
    consider(fits, plain);
    constexpr Index beam = 3;
    starts.insert(starts.end(), fits.begin(), fits.begin() + std::min(beam, std::ssize(fits)));
    if (!fits.empty()) best_single = std::min(best_single, fits.front().residual);
  }
  Mistakes flips;
  list_flips(problem, flips);
  std::ranges::move(extend(none, flips, problem.source, scorer), std::back_inserter(starts));
  for (const Fit& start : starts) {
    Problem rest = problem;
    rest.source = apply_all(start.chain, problem.source);
    // Two half texels the opposite way are any small blur.
    const bool filtered = start.chain.front().describe().front().id == "half-texel";
    consider(extend(start, list_simple(rest, !filtered), problem.source, scorer), best_single);
  }
  const double roughness = problem.target.length >= sample_values ? scorer.roughness(problem.target) : 0;
  return best.residual <= std::clamp(1.2 * roughness, max_smooth_residual, max_rough_residual) ? std::optional(best)
                                                                                               : std::nullopt;
}

}  // namespace texscope::solver
