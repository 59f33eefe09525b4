// offset: everything is displaced by some bytes or texels.
#include <cmath>

#include "core/diagnose/layout/call_edits.hpp"

namespace texscope::layout_rules {
namespace {

constexpr const char* offset_id = "offset";

Finding displaced(const Walk& walk, const std::string& words, std::int64_t offset_bytes) {
  return {.id = offset_id,
          .message = words,
          .facts = {{"offset_bytes", offset_bytes}, {"distance_bytes", std::abs(offset_bytes)}},
          .place = walk.origin};
}

/// A texture that has a border around the data is meant to, but the copy may have missed the middle.
void judge_border(const Scene& scene, const Reading& reading, Claims& claims) {
  const auto& [walk, content] = reading;
  const std::int64_t columns = walk.count(0) - content.size[0].value;
  const std::int64_t rows = walk.count(1) - content.rows().value;
  if (!content.writer || content.writer->by != By::copy || columns < 0 || columns % 2 != 0 || rows % 2 != 0) return;
  const Term middle = Term::constant(walk.offset_bytes) + Term::constant(rows / 2) * walk.axes[1].stride +
                      Term::constant(columns / 2) * walk.axes[0].stride;
  if (middle.value == content.offset_bytes) return;
  const Walk& writer = *content.writer;
  const std::string words =
      fmt::format("{} writes `{}` from byte {}, but what lies inside the border of {} starts at byte {}.",
                  actor(writer), writer.name, content.offset_bytes, actor(walk), middle.value);
  claims.amend(claim_of(displaced(writer, words, middle.value - content.offset_bytes),
                        {starting_at(scene, writer, middle)}, Certainty::suspected));
}

/// A reader that starts before the data, or takes all of its length from a later start.
bool judge_start(const Scene& scene, const Reading& reading, Claims& claims) {
  const auto& [walk, content] = reading;
  const std::int64_t offset = walk.offset_bytes - content.offset_bytes;
  const bool takes_all = walk.end_bytes - walk.offset_bytes - walk.spread_bytes >=
                         content.end_bytes() - content.offset_bytes - content.element_bytes() + 1;
  const bool with_header = !walk.in_kernel() && walk.form == Form::flat && walk.by != By::pixels &&
                           walk.end_bytes >= content.end_bytes() && offset < 0;
  if (offset == 0 || (offset > 0 && (!takes_all || walk.end_bytes <= content.end_bytes())) || with_header) return false;
  if (walk.by == By::binding && offset < 0 && walk.end_bytes >= content.end_bytes() && content.has_rows() &&
      walk.count(1) > content.rows().value) {
    judge_border(scene, reading, claims);
    return false;
  }
  const std::string& name = scene.ledger[walk.storage].name;
  if (!is_check(walk)) {
    const std::string words = fmt::format("The data in `{}` starts at byte {}, but {} reads from byte {}.", name,
                                          content.offset_bytes, actor(walk), walk.offset_bytes);
    raise(walk,
          claim_of(displaced(walk, words, offset), {starting_at(scene, walk, Term::constant(content.offset_bytes))},
                   Certainty::suspected),
          claims);
  }
  if (content.writer && content.writer->offset_bytes == content.offset_bytes && content.offset_bytes > 0 &&
      walk.offset_bytes >= 0) {
    const Walk& writer = *content.writer;
    const std::string words = fmt::format("{} writes `{}` from byte {}, but {} reads it from byte {}.", actor(writer),
                                          name, content.offset_bytes, actor(walk), walk.offset_bytes);
    claims.amend(claim_of(displaced(writer, words, offset),
                          {starting_at(scene, writer, Term::constant(walk.offset_bytes))}, Certainty::suspected));
  }
  return true;
}

/// A write that would fit if it started at the start.
void judge_write(const Scene& scene, const Walk& walk, Claims& claims) {
  const Resource& handle = scene.ledger[walk.through];
  const std::int64_t offset = walk.offset_bytes - handle.offset_bytes;
  if (offset == 0 || !overruns(scene, walk) || walk.end_bytes - walk.offset_bytes > handle.size_bytes) return;
  const std::string words =
      fmt::format("{} writes `{}` from byte {}, not from its start.", actor(walk), walk.name, offset);
  raise(walk,
        claim_of(displaced(walk, words, -offset), {starting_at(scene, walk, Term::constant(handle.offset_bytes))},
                 Certainty::suspected),
        claims);
}

/// Coordinates of a surface that span no more than it has, but start elsewhere than at 0.
void judge_surface(const Walk& walk, Claims& claims) {
  std::int64_t offset = 0;
  const Edits edits = rewrite_operands(walk, [&](int axis, const Operand& operand) -> std::string {
    const std::int64_t first = std::llround(operand.min);
    const std::int64_t unit = axis == 0 ? walk.type->bytes() : 1;
    if (first == 0 || operand.max - operand.min != static_cast<double>((walk.sides[axis].value - 1) * unit)) return "";
    offset += axis == 0 ? first : first * walk.stride(axis);
    return fmt::format("{} {} {}", operand.code.text, first > 0 ? '-' : '+', std::abs(first));
  });
  if (edits.empty() || walk.accesses.size() > 1) return;
  const std::string words = fmt::format("`{}` covers as many texels as `{}` has, but starts {} B off its first.",
                                        walk.accesses[0].code.text, walk.name, offset);
  claims.add(claim_of(displaced(walk, words, walk.writes ? -offset : offset),
                      {{"Count the coordinates from 0.", edits}}, Certainty::suspected));
}

std::vector<Fix> moved_fetches(const Walk& walk, const Finding& shown) {
  std::array<double, 3> by = {shown_number(shown, "offset_x_texels"), shown_number(shown, "offset_y_texels"),
                              shown_number(shown, "offset_z_texels")};
  if (by == std::array<double, 3>{}) {
    const double texels = shown_number(shown, "offset_texels");
    const auto width = static_cast<double>(walk.threads[0].value);
    by = {texels - std::round(texels / width) * width, std::round(texels / width)};
  }
  const auto moved = [&](const auto& texels) {
    return Fix{fmt::format("Move the coordinates of `{}` back.", walk.name),
               rewrite_operands(walk, [&](int axis, const Operand& operand) {
                 return moved_coordinate(walk, axis, operand, texels(axis, operand));
               })};
  };
  const auto backwards = [](int axis, const Operand& operand) {
    return operand.affine && operand.affine->step[axis] < 0;
  };
  return {moved([&](int axis, const Operand& operand) { return backwards(axis, operand) ? by[axis] : -by[axis]; }),
          moved([&](int axis, const Operand& operand) {
            return walk.accesses.size() > 1 ? 0 : -std::floor(operand.min / texel_step(walk, axis));
          })};
}

/// Where the data says by how much, any reader can be moved back.
void suspect_reader(const Scene& scene, const Reading& reading, Claims& claims) {
  const auto& [walk, content] = reading;
  if (has_coordinates(walk)) {
    suspect_on_data(
        {.id = offset_id,
         .message = fmt::format("The fetch is `{}`.", walk.accesses[0].code.text),
         .place = walk.origin},
        [walk](const Finding& shown) { return moved_fetches(walk, shown); }, claims);
    return;
  }
  if (is_check(walk) || walk.by == By::vertices || (walk.in_kernel() && !walk.indexed())) return;
  const Fix to_start =
      walk.offset_bytes > content.offset_bytes ? starting_at(scene, walk, Term::constant(content.offset_bytes)) : Fix{};
  suspect_on_data(
      {.id = offset_id,
       .message =
           fmt::format("{} reads `{}` from byte {}.", actor(walk), scene.ledger[walk.storage].name, walk.offset_bytes),
       .place = walk.origin},
      [walk, to_start, handle = scene.ledger[walk.through], element = content.element_bytes(),
       pitch = content.stride[1].value, spelling = scene.spelling](const Finding& shown) {
        const auto fact = [&](const char* name) { return std::llround(shown_number(shown, name)); };
        const std::int64_t shift = fact("offset_x_texels") * element + fact("offset_y_texels") * pitch;
        const std::int64_t start = walk.offset_bytes - (shift != 0 ? shift : fact("offset_bytes"));
        if (start < 0 || start == walk.offset_bytes) return std::vector{to_start};
        return std::vector{starting_at(handle, spelling, walk, Term::constant(start)), to_start};
      },
      claims);
}

}  // namespace

void offset(const Scene& scene, Claims& claims) {
  for (const Reading& reading : readings(scene)) {
    const bool placed = reading.walk.indexed() || (!reading.walk.in_kernel() && reading.walk.by != By::vertices);
    if (!placed || !judge_start(scene, reading, claims)) suspect_reader(scene, reading, claims);
  }
  for (const Walk& walk : walks(scene)) {
    if (walk.by == By::surface) judge_surface(walk, claims);
    if (walk.writes && !is_check(walk)) judge_write(scene, walk, claims);
  }
}

}  // namespace texscope::layout_rules
