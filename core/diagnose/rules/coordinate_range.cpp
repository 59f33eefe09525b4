// coordinate-range: normalized and texel coordinates are confused.
#include <algorithm>
#include <cmath>

#include "core/diagnose/binding/edits.hpp"
#include "core/expr/functions.hpp"

namespace texscope::binding {
namespace {

constexpr const char* coordinate_range_id = "coordinate-range";

enum class Doubt { none, possible, sure };

/// The most that the coordinate moves between neighbouring threads, where that is known.
std::optional<double> step_of(const Operand& operand) {
  if (!operand.affine) return std::nullopt;
  return std::abs(std::ranges::max(operand.affine->step, {}, [](double step) { return std::abs(step); }));
}

/// Tiling also passes 1, but in small steps.
Doubt counts_texels(const Operand& operand, double size) {
  const double reach = std::max(-operand.min, operand.max);
  const std::optional<double> step = step_of(operand);
  if (reach <= 1.25) return Doubt::none;
  if (step >= 0.5 && reach > 4 && reach >= size / 2 && size > 4) return Doubt::sure;
  return (step ? *step >= 0.25 : reach >= size / 4) ? Doubt::possible : Doubt::none;
}

Doubt is_fraction(const Operand& operand, double size) {
  const std::optional<double> step = step_of(operand);
  if (size < 2 || operand.min < -0.5 || operand.max > 1.25 || operand.max == operand.min || step >= 1.0)
    return Doubt::none;
  // A rotation takes the corners past 1.
  const bool inside = operand.max <= 1 || size >= 32;
  return step && size >= 8 && operand.max - operand.min > 0.75 && inside && *step * size >= 0.25 ? Doubt::sure
                                                                                                 : Doubt::possible;
}

/// `x / w` on ints is zero for every thread.
void judge_division(const Scene& scene, const Access& access, const Resource& texture, Claims& claims) {
  std::optional<Claim> claim;
  for (int axis = 0; axis < coordinate_count(access.fetch); ++axis) {
    const Operand& operand = access.operands[axis];
    if (operand.affine || operand.max != 0 || operand.min != 0 || access.count < 2 || texture.shape.size[axis] < 2)
      continue;
    const std::string& text = operand.code.text;
    const std::size_t slash = text.rfind('/');
    if (!claim) {
      claim = {{.id = coordinate_range_id,
                .message = fmt::format(
                    "`{}` is 0 for every thread, so all read one edge of `{}`. A division of integers is cut to a "
                    "whole number before it becomes a float.",
                    text, access.handle.text),
                .facts = {{"axis", axis}},
                .place = scene.at(access.code.key)},
               {{"Divide in floating point, from the texel's centre."}},
               slash == std::string::npos};
    }
    const std::string right =
        slash == std::string::npos
            ? fmt::format("({} + 0.5f) / {}", "xyz"[axis], side_name(access.handle.text, axis))
            : fmt::format("({} + 0.5f) {}", text.substr(0, text.find_last_not_of(' ', slash - 1) + 1),
                          text.substr(slash));
    claim->fixes[0].edits = claim->fixes[0].edits + splice(scene.event.origin, operand.code, right);
  }
  if (claim) claims.add(std::move(*claim));
}

/// A coordinate that counts the texels of its own axis, and is divided by the size of another.
void judge_divisor(const Scene& scene, const Access& access, const Resource& texture, Claims& claims) {
  const Extent& size = texture.shape.size;
  for (int axis = 0; axis < coordinate_count(access.fetch); ++axis) {
    const Operand& operand = access.operands[axis];
    const double step = step_of(operand).value_or(0);
    const std::string& text = operand.code.text;
    const std::size_t slash = text.rfind('/');
    if (step == 0 || slash == std::string::npos ||
        std::abs((operand.max - operand.min) / step + 1 - static_cast<double>(size[axis])) > 0.25)
      continue;
    for (int other = 0; other < 3; ++other) {
      if (size[other] < 2 || size[other] == size[axis] || std::abs(1 / step - static_cast<double>(size[other])) > 0.25)
        continue;
      constexpr std::array sides = {"width", "height", "depth"};
      const std::string right = fmt::format("{} / (float){}", text.substr(0, text.find_last_not_of(' ', slash - 1) + 1),
                                            side_name(access.handle.text, axis));
      return claims.add(
          {{.id = coordinate_range_id,
            .message =
                fmt::format("`{}` divides by {}, the {} of `{}`, but runs along its {} of {}.", operand.code.text,
                            size[other], sides[other], access.handle.text, sides[axis], size[axis]),
            .facts = {{"axis", axis}, {"min", operand.min}, {"max", operand.max}, {"size_texels", size[axis]}},
            .place = scene.at(access.code.key)},
           {{fmt::format("Fetch at `{}`.", right), splice(scene.event.origin, operand.code, right)}},
           true});
    }
  }
}

void judge(const Scene& scene, const Access& access, const Resource& texture, Claims& claims) {
  const bool flagged = texture.texture.state.normalized_coordinates;
  const bool normalized = flagged || texture.shape.levels > 1;
  std::array<Doubt, 3> doubts{};
  for (int axis = 0; axis < coordinate_count(access.fetch); ++axis)
    doubts[axis] = (normalized ? counts_texels : is_fraction)(access.operands[axis],
                                                              static_cast<double>(texture.shape.size[axis]));
  const int axis = static_cast<int>(std::ranges::max_element(doubts) - doubts.begin());
  if (normalized && doubts[axis] != Doubt::sure) judge_divisor(scene, access, texture, claims);
  if (doubts[axis] == Doubt::none) return normalized ? judge_division(scene, access, texture, claims) : void();

  const Operand& operand = access.operands[axis];
  const std::int64_t size = texture.shape.size[axis];
  const std::string takes = !normalized ? fmt::format("takes coordinates in texels, from 0 to {}", size)
                            : flagged
                                ? "takes normalized coordinates, from 0 to 1"
                                : "has mip levels, and so takes coordinates from 0 to 1 even without normalizedCoords";
  Claim claim{{.id = coordinate_range_id,
               .message = fmt::format(
                   "`{}` {}, but `{}` runs from {:.4g} to {:.4g}. {}", access.handle.text, takes, operand.code.text,
                   operand.min, operand.max,
                   normalized ? "Nearly every fetch falls outside it." : "Every fetch falls in the first texel."),
               .facts = {{"axis", axis}, {"min", operand.min}, {"max", operand.max}, {"size_texels", size}},
               .place = scene.at(access.code.key)}};
  claim.suspicion = doubts[axis] == Doubt::possible;
  const Fix flag{normalized ? "Turn normalizedCoords off." : "Set normalizedCoords.",
                 set(texture.origin, "normalized_coords", normalized ? "false" : "true")};
  const char* scale =
      normalized ? "Divide the coordinates by the texture's size." : "Multiply the coordinates by the texture's size.";
  const std::array wrong = {doubts[0] != Doubt::none, doubts[1] != Doubt::none, doubts[2] != Doubt::none};
  claim.fixes = {flag,
                 {scale, scale_coordinates(scene, texture.id, normalized)},
                 {scale, scale_coordinates(scene, texture.id, normalized, wrong)}};
  claims.add(std::move(claim));
}

}  // namespace

SceneRule coordinate_range_rule() {
  return [](const Scene& scene, Claims& claims) {
    for (const Access* access : scene.accesses()) {
      const Resource& texture = scene.ledger[access->resource];
      const TextureKind kind = texture.shape.kind;
      if (access->kind == AccessKind::fetch && !texture.null && !is_cube(kind) && fetch_fits(access->fetch, kind))
        judge(scene, *access, texture, claims);
    }
  };
}

}  // namespace texscope::binding
