// Evaluates an expression over the logical data.
#include "core/run/formula.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/base/parallel.hpp"
#include "core/expr/evaluator.hpp"
#include "core/run/reuse.hpp"

namespace texscope {
namespace {

/// The texel that stands for number `index` along a side, or -1 for the border.
std::int64_t addressed(std::int64_t index, std::int64_t side, AddressMode mode) {
  if (index >= 0 && index < side) return index;
  if (mode == AddressMode::border) return -1;
  if (mode == AddressMode::clamp) return std::clamp<std::int64_t>(index, 0, side - 1);
  const std::int64_t twice = (index % (2 * side) + 2 * side) % (2 * side);
  return mode == AddressMode::wrap || twice < side ? twice % side : 2 * side - 1 - twice;
}

/// What a filtered value loses to its own precision, for a largest texel of `magnitude`.
double rounding_of(Scalar scalar, double magnitude) {
  if (is_float(scalar)) return magnitude * (scalar == Scalar::f16 ? 0x1p-10 : 0x1p-22);
  return std::exp2(8 * size_bytes(scalar) - 14);
}

class FormulaEvaluator : public Evaluator {
 public:
  FormulaEvaluator(const Program& program, const std::map<Word, Image>& data)
      : Evaluator(program, batch_lanes), data_(data) {}

  /// Each value of this sample() is moved by the most that the hardware could be off.
  const Node* nudged = nullptr;

 private:
  void reach_out(const Node& node, Lanes lanes) override {
    if (node.op == Op::access) return Evaluator::reach_out(node, lanes);
    const Image& image = data_.at(*values(node.children[0]));
    if (node.op == Op::data_at) return look_up(node, image, lanes);
    for (int lane = 0; lane < lanes.count; ++lane) {
      if (lanes.active(lane)) interpolate(node, image, lane);
    }
  }

  void look_up(const Node& node, const Image& image, Lanes lanes) {
    std::array<std::int64_t, batch_lanes> texels{};
    std::int64_t stride = 1;
    for (int axis = 0; axis + 1 < std::ssize(node.children); stride *= image.size[axis++]) {
      const Node& coordinate = node.children[axis + 1];
      const Word* const words = values(coordinate);
      const std::int64_t side = image.size[axis];
      for (int lane = 0; lane < lanes.count; ++lane) {
        const std::int64_t at = lanes.active(lane) ? from_word<std::int64_t>(words[lane]) : 0;
        if (at < 0 || at >= side) {
          throw ExpressionError(fmt::format("this comes to {}, but the data has 0 to {} on that axis", at, side - 1),
                                node.text, coordinate.begin);
        }
        texels[lane] += at * stride;
      }
    }
    visit_scalar(image.type.scalar, [&, channels = image.type.channels]<class T>(T value) {
      for (int c = 0; c < channels; ++c) {
        const std::byte* const first = image.bytes.data() + c * sizeof value;
        Word* const results = values(node, c);
        for (int lane = 0; lane < lanes.count; ++lane) {
          std::memcpy(&value, first + texels[lane] * channels * sizeof value, sizeof value);
          results[lane] = to_word(static_cast<double>(value));
        }
      }
    });
  }

  void interpolate(const Node& node, const Image& image, int lane) {
    const int axes = static_cast<int>(node.children.size()) - 1;
    std::array<std::array<std::int64_t, 2>, 3> sides{};
    std::array<double, 3> fractions{};
    for (int axis = 0; axis < axes; ++axis) {
      const double given = from_word<double>(values(node.children[axis + 1])[lane]);
      const double centred = std::isnan(given) ? 0 : std::clamp(given, -1e15, 1e15) - 0.5;
      const auto below = static_cast<std::int64_t>(std::floor(centred));
      fractions[axis] = centred - std::floor(centred);
      for (const int side : {0, 1})
        sides[axis][side] = addressed(below + side, image.size[axis], static_cast<AddressMode>(node.index));
    }
    for (int c = 0; c < image.type.channels; ++c) {
      double sum = 0;
      double low = HUGE_VAL;
      double high = -HUGE_VAL;
      for (int corner = 0; corner < 1 << axes; ++corner) {
        double weight = 1;
        for (int axis = 0; axis < axes; ++axis)
          weight *= (corner >> axis & 1) != 0 ? fractions[axis] : 1 - fractions[axis];
        if (weight == 0) continue;
        const Position at{sides[0][corner & 1], sides[1][corner >> 1 & 1], sides[2][corner >> 2]};
        const double value = at.x < 0 || at.y < 0 || at.z < 0 ? 0 : image.value(at, c);
        sum += weight * value;
        low = std::min(low, value);
        high = std::max(high, value);
      }
      // Each axis's weight is off by up to 1/512, and each product of weights is rounded to 1/256 again.
      if (&node == nudged) sum += (high - low) * axes / 256 + rounding_of(image.type.scalar, std::max(-low, high));
      values(node, c)[lane] = to_word(sum);
    }
  }

  const std::map<Word, Image>& data_;
};

void fill(const Program& program, const Node& root, const std::map<Word, Image>& data,
          std::span<const Node* const> samples, const Formula& formula, std::int64_t begin, std::int64_t end) {
  FormulaEvaluator evaluator(program, data);
  const int channels = formula.values.type.channels;
  const auto evaluate = [&](int count, const Node* nudged) {
    evaluator.nudged = nudged;
    evaluator.evaluate(root, {count});
    std::vector<double> values(static_cast<std::size_t>(count) * channels);
    for (int c = 0; c < channels; ++c) {
      const Word* const words = evaluator.values(root, root.type.is_scalar() ? 0 : c);
      visit_scalar(root.type.texel.scalar, [&]<class T>(T) {
        for (int i = 0; i < count; ++i) values[i * channels + c] = static_cast<double>(from_word<T>(words[i]));
      });
    }
    return values;
  };
  for (std::int64_t first = begin; first < end; first += batch_lanes) {
    const int count = static_cast<int>(std::min<std::int64_t>(batch_lanes, end - first));
    evaluator.set_threads(formula.values.size, first, count);
    const std::vector<double> values = evaluate(count, nullptr);
    formula.values.store(first * channels, values);
    if (samples.empty()) continue;
    std::vector<double> slack(values.size());
    for (const Node* sample : samples) {
      const std::vector<double> moved = evaluate(count, sample);
      for (std::size_t i = 0; i < slack.size(); ++i) slack[i] += std::abs(moved[i] - values[i]);
    }
    formula.slack.store(first * channels, slack);
  }
}

}  // namespace

Formula evaluate_formula(Step& step, const std::string& key, std::optional<TexelType> type, Extent size) {
  Program program;
  ContextScope scope(step.interpreter(), Context::values);
  try {
    const Node root = Parser(program, scope, true).expression({key, 0, step.table().text(key)});
    if (!root.type.is_number()) step.fail(key, fmt::format("this gives a {}, not a value", name_of(root.type)));
    TexelType own = root.type.texel;
    if (own.scalar == Scalar::f64) own.scalar = Scalar::f32;
    if (type && own.channels != 1 && own.channels != type->channels) {
      step.fail(key,
                fmt::format("this gives {} channels, and a {} has {}", own.channels, name_of(*type), type->channels));
    }
    std::map<Word, Image> data;
    std::vector<const Node*> samples;
    std::vector<Image> inputs;
    std::string recipe = fmt::format("formula of {} {}", to_string(size), name_of(type.value_or(own)));
    for_each_node(root, [&](const Node& node) {
      recipe +=
          fmt::format(", {} {} {} {} {}", static_cast<int>(node.op), name_of(node.type), node.index,
                      node.op == Op::variable ? program.variables[node.index].value : node.value, node.children.size());
      if (node.op == Op::data_sample) samples.push_back(&node);
      if (node.type.of != Type::Class::data) return;
      const Word index = program.variables[node.index].value;
      data[index] = inputs.emplace_back(step.interpreter().data(static_cast<int>(index)).values);
    });
    const std::vector<Image> made = reused(std::move(recipe), inputs, [&] {
      Formula formula{Image::zeroed(type.value_or(own), size)};
      if (!samples.empty()) formula.slack = Image::zeroed({Scalar::f32, formula.values.type.channels}, size);
      parallel_for(size.count(), 1 << 14,
                   [&](auto begin, auto end) { fill(program, root, data, samples, formula, begin, end); });
      return std::vector{formula.values, formula.slack};
    });
    const bool picks = root.op == Op::data_at && inputs.size() == 1;
    return {made[0], made[1], picks ? std::optional(inputs[0].type) : std::nullopt};
  } catch (const ExpressionError& error) {
    step.fail(error, program);
  }
}

}  // namespace texscope
