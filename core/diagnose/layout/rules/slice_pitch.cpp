// slice-pitch: slices or planes start at the wrong distance.
#include <cmath>

#include "core/diagnose/layout/clashes.hpp"

namespace texscope::layout_rules {
namespace {

Finding finding_of(std::string words, const Place& place, std::int64_t written, std::int64_t read, std::int64_t pitch) {
  Finding finding{.id = "slice-pitch",
                  .message = std::move(words),
                  .facts = {{"written_slice_bytes", written}, {"read_slice_bytes", read}},
                  .place = place};
  if (pitch == 0 || written % pitch != 0 || read % pitch != 0) return finding;
  finding.message += fmt::format(" They are written {} rows apart, and read {} apart.", written / pitch, read / pitch);
  finding.facts.push_back({"written_slice_rows", written / pitch});
  finding.facts.push_back({"read_slice_rows", read / pitch});
  return finding;
}

/// A reader that looks for a later plane right behind the rows that it knows of.
void judge_planes(const Scene& scene, const Reading& reading, Claims& claims) {
  const Walk& walk = reading.walk;
  const Content& content = reading.content;
  const std::int64_t pitch = content.stride[1].value;
  const std::int64_t slice = content.stride[2].value;
  const int planes = content.arrangement == Arrangement::nv12 ? 2 : content.planes;
  if (planes == 1 || content.size[2].value > 1 || is_check(walk)) return;
  std::int64_t assumed = pitch * content.size[1].value;
  std::vector<Fix> fixes;
  if (has_coordinates(walk)) {
    const auto rows = static_cast<double>(content.size[1].value);
    const std::int64_t slice_rows = slice / pitch;
    const auto gap = static_cast<double>(slice_rows) - rows;
    fixes = {{fmt::format("Look for each plane {} rows after the one before.", slice_rows),
              rewrite_operands(walk, [&](int axis, const Operand& v) {
                const double plane = std::floor(v.min / texel_step(walk, 1) / rows);
                return axis == 1 && gap > 0 ? moved_coordinate(walk, 1, v, plane * gap) : "";
              })}};
  } else if (walk.indexed() && walk.spread_bytes >= assumed / 2 && walk.spread_bytes % (planes - 1) == 0) {
    assumed = walk.spread_bytes / (planes - 1);
    fixes = {reindexed(walk, {walk.axes, [&](std::int64_t first) {
                                return content.stride[2] * Term::constant(first / assumed) +
                                       Term::constant(first % assumed);
                              }})};
  } else {
    const std::int64_t start = walk.offset_bytes - content.offset_bytes;
    if (start % slice < content.row_bytes().value) return;
    if (start == content.row_bytes().value * content.size[1].value) assumed = start;
    if (start <= 0 || start / assumed == 0 || start % assumed >= content.row_bytes().value) return;
    fixes = {starting_at(
        scene, walk,
        content.stride[2] * Term::constant(start / assumed) + Term::constant(content.offset_bytes + start % assumed))};
  }
  if (assumed == slice || fixes[0].edits.empty()) return;
  const std::string words = fmt::format("The planes of `{}` lie {} B apart, but {} takes them to be {} B apart.",
                                        scene.ledger[walk.storage].name, slice, actor(walk), assumed);
  Claim claim = claim_of(finding_of(words, walk.origin, slice, assumed, pitch), std::move(fixes),
                         presumed_if(!has_coordinates(walk)));
  claim.entails = {"base-alignment"};
  raise(walk, std::move(claim), claims);
}

/// One slice of pitched memory, copied at the place that it would have without padding.
void judge_slice_copy(const Scene& scene, const Walk& walk, Claims& claims) {
  const Resource& memory = scene.ledger[walk.storage];
  const Extent size = memory.allocation.size;
  const std::int64_t packed_bytes = capped_product({size.width, size.height});
  const std::int64_t slice = capped_product({memory.pitch_bytes, size.height});
  if (walk.by != By::copy || memory.allocation.form != Form::volume || walk.count(1) != size.height ||
      walk.count(2) > 1 || walk.row_bytes().value != size.width || walk.stride(1) != memory.pitch_bytes ||
      walk.offset_bytes != packed_bytes || slice == packed_bytes)
    return;
  const std::string words =
      fmt::format("The slices of `{}` lie {} B apart, but {} takes the second to start at byte {}.", memory.name, slice,
                  actor(walk), packed_bytes);
  const Term start = Term::named(
      slice, fmt::format("{0}{1}.pitch * {1}.ysize", scene.event.frame == 1 ? "frame * " : "", memory.name));
  claims.amend(claim_of(
      finding_of(words, walk.origin, walk.writes ? packed_bytes : slice, walk.writes ? slice : packed_bytes, 0),
      {starting_at(scene, walk, start)}, Certainty::presumed));
}

}  // namespace

void slice_pitch(const Scene& scene, Claims& claims) {
  for (Clash& clash : clashes(scene, 2)) {
    const std::int64_t pitch = clash.blamed->count(1) > 1 ? clash.blamed->stride(1) : 0;
    claims.amend(claim_of(finding_of(clash.words, clash.place, clash.written_bytes, clash.read_bytes, pitch),
                          std::move(clash.fixes), clash.certainty));
  }
  for (const Reading& reading : readings(scene)) judge_planes(scene, reading, claims);
  for (const Walk& walk : walks(scene)) judge_slice_copy(scene, walk, claims);
}

}  // namespace texscope::layout_rules
