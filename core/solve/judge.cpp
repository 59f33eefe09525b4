// Picks probes, weighs the evidence for a prediction, and checks it in full.
#include "core/solve/judge.hpp"

#include <atomic>
#include <numeric>
#include <random>

#include "core/base/parallel.hpp"
#include "core/base/vectorized.hpp"
#include "core/solve/mistake.hpp"

namespace texscope::solver {
namespace {

constexpr Index spread_probes = 2048;
constexpr Index scanned_parts = 512;
/// A search tries some millions of predictions at most, so chance gives fewer bits than this.
constexpr double convincing_bits = 28;

/// A quick test, which leaves infinities and NaNs in doubt.
TEXSCOPE_VECTORIZED bool surely_admitted(const Batch<double>& guessed, const Batch<double>& seen, std::size_t count,
                                         Slack slack) {
  Index doubts = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double error = std::abs(guessed[i] - seen[i]);
    const bool near = (error <= slack.absolute + slack.relative * std::abs(guessed[i])) & (error < HUGE_VAL);
    doubts += near | is_unknown(guessed[i]) ? 0 : 1;
  }
  return doubts == 0;
}

/// The first place in [first, end) at which the actual value contradicts the prediction, or `nowhere`.
Index first_contradiction(const View& predicted, const View& actual, Index first, Index end) {
  Batch<Index> indices;
  Batch<double> guessed;
  Batch<double> seen;
  const Slack slack = predicted.slack;
  for (; first < end; first += batch_values) {
    const auto count = std::min<std::size_t>(batch_values, end - first);
    std::iota(indices.begin(), indices.end(), first);
    predicted.gather({indices.data(), count}, guessed.data());
    actual.gather({indices.data(), count}, seen.data());
    if (surely_admitted(guessed, seen, count, slack)) continue;
    for (std::size_t i = 0; i < count; ++i) {
      if (!slack.admits(guessed[i], seen[i]) && !is_unknown(guessed[i])) return indices[i];
    }
  }
  return nowhere;
}

/// One contradiction from each part of the data that has any, until there are `enough`.
std::vector<Index> contradictions(const View& predicted, const View& actual, Index enough) {
  const Index part = std::max<Index>(actual.length / scanned_parts + 1, 16);
  std::vector<Index> places((actual.length + part - 1) / part, nowhere);
  std::atomic<Index> found = 0;
  parallel_for(std::ssize(places), (1 << 16) / part + 1, [&](Index begin, Index end) {
    for (Index i = begin; i < end && found < enough; ++i) {
      places[i] = first_contradiction(predicted, actual, i * part, std::min((i + 1) * part, actual.length));
      if (places[i] != nowhere) ++found;
    }
  });
  std::erase(places, nowhere);
  return places;
}

std::vector<Index> pick_places(const View& expected, const View& actual) {
  std::mt19937_64 random(1);
  std::vector<Index> places;
  if (actual.length <= 2 * spread_probes) {
    places.resize(actual.length);
    std::iota(places.begin(), places.end(), 0);
  } else {
    if (expected.shape == actual.shape) places = contradictions(expected, actual, scanned_parts);
    for (Index i = 0; i < spread_probes; ++i) {
      places.push_back(i * actual.length / spread_probes +
                       static_cast<Index>(random() % (actual.length / spread_probes)));
      // A stride that is far too long leaves data only at the start.
      if (i % 16 == 0) places.push_back(static_cast<Index>(random() % (actual.length / 32)));
    }
  }
  std::ranges::shuffle(places, random);
  return places;
}

}  // namespace

Judge::Judge(View expected, View actual) : expected_(std::move(expected)), actual_(std::move(actual)) {
  std::vector<Index> places = pick_places(expected_, actual_);
  add_probes(places);
  std::vector<Index> order(places.size());
  std::iota(order.begin(), order.end(), 0);
  // Three in four of the first probes are the telling ones. The others keep padding and flat areas in view.
  std::ranges::stable_partition(
      order, [&](Index i) { return facts_[i].novelty > 0 ? facts_[i].by_wrong || i % 4 == 0 : i % 8 == 0; });
  const std::vector<Probe> unsorted = facts_;
  std::vector<double> values;
  for (std::size_t i = 0; i < order.size(); ++i) {
    probes_[i] = places[order[i]];
    facts_[i] = unsorted[order[i]];
    if (facts_[i].novelty > 0) values.push_back(facts_[i].actual);
  }
  double alike = 1;
  for (std::size_t i = 1; i < values.size(); ++i) alike += expected_.slack.admits(values[i - 1], values[i]) ? 1 : 0;
  bits_per_value_ = std::clamp(std::log2(static_cast<double>(values.size() + 1) / alike), 0.5, 5.0);
  values.clear();
  for (const Probe& probe : facts_) values.push_back(probe.actual);
  max_slack_ =
      std::max(1.5 * expected_.slack.absolute + (range_of(values).whole ? 1.1 : 0), range_of(values).amplitude() / 32);
}

void Judge::add_probes(std::span<const Index> places) {
  const bool aligned = expected_.shape == actual_.shape && expected_.length == actual_.length;
  const auto gather_back = [&](const View& view, Index distance) {
    std::vector<Index> indices(places.begin(), places.end());
    for (Index& index : indices) index = std::max(index - distance, nowhere);
    return view.gather(indices);
  };
  const std::vector<double> actual = actual_.gather(places);
  const std::vector<double> left = gather_back(actual_, actual_.shape.channels);
  const std::vector<double> above = gather_back(actual_, actual_.shape.row());
  const std::vector<double> expected = expected_.gather(places);
  const std::vector<double> expected_left = gather_back(expected_, actual_.shape.channels);
  std::vector<Probe> facts;
  facts.reserve(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    const bool wrong = !aligned || !expected_.slack.admits(expected[i], actual[i]);
    const double novelty = same(left[i], actual[i]) ? 0 : same(above[i], actual[i]) ? 0.25 : 1;
    facts.push_back({actual[i], aligned ? expected[i] : unknown, wrong,
                     wrong || !expected_.slack.admits(expected_left[i], left[i]), novelty,
                     std::abs(actual[i] - left[i])});
  }
  probes_.insert(probes_.begin(), places.begin(), places.end());
  facts_.insert(facts_.begin(), facts.begin(), facts.end());
}

Judge::Gain Judge::gain_of(std::span<const double> predicted) const {
  Gain gain;
  std::vector<double> first_gained(actual_.shape.channels, unknown);
  for (std::size_t i = 0; i < predicted.size(); ++i) {
    const Probe& probe = facts_[i];
    if (is_unknown(predicted[i])) continue;
    const double own = expected_.slack.admits(predicted[i], probe.actual) ? 0 : std::abs(predicted[i] - probe.actual);
    const double plain = probe.wrong ? std::fmin(std::abs(probe.expected - probe.actual), HUGE_VAL) : 0;
    gain.own_error += own;
    gain.plain_error += plain;
    if (own >= plain) continue;
    double& first = first_gained[probes_[i] % actual_.shape.channels];
    if (is_unknown(first)) first = probe.actual;
    gain.any = true;
    gain.varied = gain.varied || !same(first, probe.actual);
  }
  return gain;
}

bool Judge::damage_recurs() const {
  Index first = actual_.length;
  Index last = 0;
  for (std::size_t i = 0; i < probes_.size(); ++i) {
    if (facts_[i].wrong) std::tie(first, last) = std::pair(std::min(first, probes_[i]), std::max(last, probes_[i]));
  }
  for (std::size_t i = 0; i < probes_.size(); ++i) {
    if (!facts_[i].wrong && probes_[i] > first && probes_[i] < last) return true;
  }
  return false;
}

std::optional<double> Judge::weigh(const View& predicted, int causes, bool only_bounds) const {
  if (predicted.shape != actual_.shape || predicted.length != actual_.length || predicted.slack.absolute > max_slack_) {
    return std::nullopt;
  }
  // Conversions that cancel out would explain any small difference by their slack alone.
  const auto fits_anyway = [&](const Probe& probe) {
    return !is_unknown(probe.expected) && predicted.slack.admits(probe.expected, probe.actual);
  };
  if (causes > 1 && std::ranges::all_of(facts_, fits_anyway)) return std::nullopt;
  // A ramp that is off by a constant is also one that was reversed and negated.
  const auto off_alike = [&](const Probe& probe) {
    return expected_.slack.admits(probe.expected + (facts_[0].actual - facts_[0].expected), probe.actual);
  };
  if (causes > 1 && std::isfinite(facts_[0].actual - facts_[0].expected) && std::ranges::all_of(facts_, off_alike))
    return std::nullopt;
  const std::vector<double> values = predicted.gather(probes_);
  const Index channels = actual_.shape.channels;
  // Places that the prediction leaves open are blank if each channel holds one value there.
  std::vector<double> blank(channels, unknown);
  double open = 0;
  double open_and_wrong = 0;
  double stray = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Probe& probe = facts_[i];
    if (!is_unknown(values[i])) {
      if (!predicted.slack.admits(values[i], probe.actual)) return std::nullopt;
      continue;
    }
    double& usual = blank[probes_[i] % channels];
    if (is_unknown(usual)) usual = probe.actual;
    open += 1;
    open_and_wrong += probe.wrong ? 1 : 0;
    stray += same(usual, probe.actual) ? 0 : 1;
  }
  const Gain gain = gain_of(values);
  // Rounding may leave a prediction about as far off as the expected data is. Beyond that, "equal" says more.
  if (gain.own_error > 2 * gain.plain_error) return std::nullopt;
  // Two mistakes that cancel out only move a gap or a blank about, which fits any damage there.
  if (causes > 1 && !gain.varied) return std::nullopt;
  // On a ramp of integers, half a texel rounds to a whole one. What needs no rounding is the better explanation.
  const double sharpness = gain.own_error > 0 ? 1 - 0.6 * std::min(gain.own_error / gain.plain_error, 0.5) : 1;
  double bits = 0;
  double not_blank = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (is_unknown(values[i])) continue;
    // A step that is lost in the slack is predicted by anything flat.
    const bool lost = facts_[i].step <= predicted.slack.absolute;
    // Unrelated pictures may share a flat corner, so only changes within a bound speak for it.
    const bool telling = only_bounds ? probes_[i] % actual_.shape.row() >= channels : facts_[i].by_wrong;
    // Two mistakes have many ways to put zeros where zeros are.
    if (!lost && telling && (causes == 1 || facts_[i].actual != 0)) bits += facts_[i].novelty * bits_per_value_;
    if (!same(blank[probes_[i] % channels], facts_[i].actual)) not_blank += 1;
  }
  const auto all = static_cast<double>(values.size());
  const double known = 1 - open / all;
  const bool convincing = bits >= convincing_bits;
  const bool all_wrong_where_open = open >= 8 && open_and_wrong >= 0.7 * open;
  // Two causes have so many ways to fit a corner of the data that they must account for more of it.
  const bool broad = causes == 1 ? known >= 1.0 / 20 : known >= 0.2 || (known >= 0.1 && bits >= 8 * convincing_bits);
  if (only_bounds) return convincing && all_wrong_where_open && broad ? std::optional(known) : std::nullopt;
  // In flat data a mistake shows only by its gaps. They must be wrong, and recur: one gap fits any damage there.
  if (!gain.any && !(all_wrong_where_open && damage_recurs())) return std::nullopt;
  if (stray == 0) {
    const bool enough = convincing || not_blank >= (causes > 1 ? 12 : 8) || (causes == 1 && known >= 0.5);
    return enough ? std::optional(sharpness * (known + 0.9 * (1 - known))) : std::nullopt;
  }
  const bool enough =
      (convincing && (broad || (causes == 1 && bits >= 4 * convincing_bits))) ||
      (causes == 1 && known >= 0.5 && (bits >= convincing_bits / 2 || (all_wrong_where_open && bits > 0)));
  return enough ? std::optional(sharpness * known) : std::nullopt;
}

bool Judge::verify(const View& predicted) {
  const std::vector<Index> places = contradictions(predicted, actual_, 32);
  add_probes(places);
  return places.empty();
}

}  // namespace texscope::solver
