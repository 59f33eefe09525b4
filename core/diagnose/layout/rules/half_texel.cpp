// half-texel: a filter reads at the edges of texels, where their centres were meant.
#include <algorithm>
#include <cmath>

#include "core/diagnose/layout/kernel_edits.hpp"
#include "core/expr/functions.hpp"

namespace texscope::layout_rules {
namespace {

constexpr double slack = 1e-3;

bool is_whole(double value) { return std::abs(value - std::round(value)) < slack; }

/// A coordinate's start and its step from thread to thread, in texels.
struct Motion {
  double start = 0;
  double step = 0;
  std::string counter;  ///< The thread's coordinate, or the loop, that moves it.
  Term count;
};

/// The loop that moves an operand which is the same for all threads; or none.
std::vector<Counter> loop_behind(const Walk& walk, const Operand& operand, std::optional<Affine>& form) {
  if (!walk.kernel || form->exact || form->step != std::array<double, 3>{}) return {};
  for (const Access& access : walk.accesses) {
    for (std::size_t i = 0; i < access.operands.size(); ++i) {
      if (access.operands[i].code != operand.code) continue;
      const Node& node = node_of(*walk.kernel, access).children[i + 1];
      std::vector<Counter> counters = counters_of(*walk.kernel, node, walk.threads);
      const std::optional<Affine> counted = counted_form(*walk.kernel, node, counters);
      if (counters.size() != 1 || !counters[0].loops || !counted) return {};
      form = counted;
      return counters;
    }
  }
  return {};
}

std::optional<Motion> motion_of(const Walk& walk, int axis, const Operand& operand) {
  std::optional<Affine> form = operand.affine;
  if (!form) return std::nullopt;
  const std::vector<Counter> loop = loop_behind(walk, operand, form);
  const auto thread =
      std::ranges::max_element(form->step, {}, [](double step) { return std::abs(step); }) - form->step.begin();
  return Motion{form->base / texel_step(walk, axis), form->step[thread] / texel_step(walk, axis),
                loop.empty() ? std::string(1, "xyz"[thread]) : loop[0].text,
                loop.empty() ? walk.threads[thread] : loop[0].count};
}

bool on_edges(const std::optional<Motion>& motion) {
  return motion && is_whole(motion->start) && is_whole(motion->step);
}

/// Moves each coordinate by what `texels` makes of its motion.
Fix moved(const Walk& walk, const char* summary,
          const std::function<double(int axis, const std::optional<Motion>&)>& texels) {
  const int count = coordinate_count(walk.accesses[0].fetch);
  return {fmt::format(fmt::runtime(summary), walk.name), rewrite_operands(walk, [&](int axis, const Operand& operand) {
            return axis < count && walk.sides[axis].value > 1
                       ? moved_coordinate(walk, axis, operand, texels(axis, motion_of(walk, axis, operand)))
                       : "";
          })};
}

/// For n threads over the whole texture, thread i belongs at (i + 0.5) / n.
Fix at_centres(const Walk& walk) {
  const int count = coordinate_count(walk.accesses[0].fetch);
  return {fmt::format("Fetch from `{}` at the centres, adding 0.5f to {} before any scaling.", walk.name,
                      count == 3 ? "x, y and z" : "the thread's x and y"),
          rewrite_operands(walk, [&](int axis, const Operand& operand) -> std::string {
            const std::optional<Motion> motion = motion_of(walk, axis, operand);
            if (axis >= count || !motion || motion->step < 0 || walk.accesses.size() > 1) return "";
            // One slice that all threads read has a centre too.
            if (motion->step == 0)
              return on_edges(motion) && walk.sides[axis].value > 1 ? moved_coordinate(walk, axis, operand, 0.5) : "";
            const Term& threads = motion->count;
            const auto side = static_cast<double>(walk.sides[axis].value);
            const double reach = motion->step * static_cast<double>(threads.value);
            if (std::abs(motion->start) > std::max(motion->step, 1.0) ||
                std::abs(reach - side) > 2 * std::max(motion->step, 1.0))
              return "";
            if (!walk.normalized && threads.value == walk.sides[axis].value)
              return fmt::format("{} + 0.5f", motion->counter);
            return fmt::format("({} + 0.5f){} / {}", motion->counter,
                               walk.normalized ? "" : " * " + as_factor(walk.sides[axis].text()),
                               binding::grouped(threads.text()));
          })};
}

/// A table's keys from 0 to 1 belong at the centres of its first and last texels.
Fix between_centres(const Walk& walk) {
  if (!walk.normalized) return {};
  return {fmt::format("Map 0 and 1 to the centres of the first and the last texel of `{}`.", walk.name),
          rewrite_operands(walk, [&](int axis, const Operand& operand) {
            const std::string side = binding::grouped(walk.sides[axis].text());
            return walk.sides[axis].value == 1
                       ? ""
                       : fmt::format("({} * ({} - 1) + 0.5f) / {}", as_factor(operand.code.text), side, side);
          })};
}

std::vector<Fix> fixes_for(const Walk& walk) {
  const auto edge_by = [](double texels) {
    return [texels](int, const std::optional<Motion>& motion) {
      return !motion || on_edges(motion) ? (motion && motion->step < 0 ? -texels : texels) : 0;
    };
  };
  return {at_centres(walk),
          moved(walk, "Add half a texel to the coordinates of `{}`.", edge_by(0.5)),
          moved(walk, "Take half a texel off the coordinates of `{}`.", edge_by(-0.5)),
          moved(walk, "Add half a texel to every coordinate of `{}`.", [](int, const auto&) { return 0.5; }),
          moved(walk, "Take half a texel off every coordinate of `{}`.", [](int, const auto&) { return -0.5; }),
          between_centres(walk)};
}

}  // namespace

void half_texel(const Scene& scene, Claims& claims) {
  for (const Walk& walk : walks(scene)) {
    if (!has_coordinates(walk)) continue;
    const Access& access = walk.accesses[0];
    const bool filters = scene.ledger[walk.through].texture.state.filter == FilterMode::linear;
    Finding finding{
        .id = "half-texel", .message = fmt::format("The fetch is `{}`.", access.code.text), .place = walk.origin};
    std::string axes;
    bool blurs = false;
    for (int axis = 0; axis < coordinate_count(access.fetch); ++axis) {
      const std::optional<Motion> motion = motion_of(walk, axis, access.operands[axis]);
      if (!motion || motion->step == 0 || !is_whole(motion->start) || walk.sides[axis].value == 1) continue;
      // A point fetch on an edge is sound in texels, but a normalized one falls to either side of it.
      if (!filters && !walk.normalized) continue;
      if (axes.empty()) {
        finding.message =
            fmt::format("`{}` starts at the edge of a texel of `{}`, where {}. The centre of texel i lies at {}.",
                        access.operands[axis].code.text, walk.name,
                        filters ? "linear filtering blends two neighbours" : "rounding picks either neighbour",
                        walk.normalized ? fmt::format("(i + 0.5) / {}", walk.sides[axis].value) : "i + 0.5");
      }
      axes += "xyz"[axis];
      finding.facts.push_back(
          {fmt::format("shift_{}_texels", "xyz"[axis]), motion->start >= 1 - slack && motion->step > 0 ? 0.5 : -0.5});
      blurs = blurs || (filters && std::abs(std::abs(motion->step) - 1) < slack && walk.accesses.size() == 1);
    }
    if (!axes.empty()) {
      finding.facts.push_back({"axis", axes});
      claims.add(claim_of(std::move(finding), fixes_for(walk), presumed_if(blurs)));
    } else {
      suspect_on_data(std::move(finding), [walk](const Finding&) { return fixes_for(walk); }, claims);
    }
  }
}

}  // namespace texscope::layout_rules
