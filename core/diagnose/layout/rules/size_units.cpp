// size-units: a size, extent or offset counts elements where the call wants bytes, or the reverse.
#include "core/diagnose/layout/sizes.hpp"

namespace texscope::layout_rules {
namespace {

constexpr const char* size_units_id = "size-units";

Claim claim_for(const Sizes& sizes, int axis, Certainty certainty) {
  const Sizes::Side& side = sizes.sides[axis];
  const std::int64_t factor = sizes.unit_factor(axis);
  const char* const unit = axis == 2 ? "slices" : axis == 1 ? "rows" : side.unit_bytes > 1 ? "texels" : "B";
  const std::string reason =
      side.is_short() ? fmt::format("It counts {} of {} B, where bytes are wanted.",
                                    factor == sizes.element_bytes ? "elements" : "values", factor)
      : axis == 0 && side.unit_bytes == 1
          ? fmt::format("The size of {} B is in it twice.", factor)
          : fmt::format("It has a factor of {} as if it were bytes, but counts {}.", factor, unit);
  const Fix fix = sizes.fitted(
      [&](const Sizes::Side& each) { return sizes.unit_factor(static_cast<int>(&each - sizes.sides.data())) != 0; });
  return claim_of(
      {.id = size_units_id,
       .message = fmt::format("{}, but {} {} {}{}. {}", sizes.given_words(axis), sizes.subject, side.fitting.value,
                              unit, axis == 0 && sizes.sides.size() > 1 ? " a row" : "", reason),
       .facts = {{"given_bytes", capped_product({side.given.value, side.unit_bytes})},
                 {"needed_bytes", capped_product({side.fitting.value, side.unit_bytes})},
                 {"factor", factor}},
       .place = sizes.place(axis)},
      {fix}, certainty);
}

std::optional<int> wrong_axis(const std::optional<Sizes>& sizes) {
  for (int axis = 0; sizes && axis < std::ssize(sizes->sides); ++axis) {
    if (sizes->unit_factor(axis) != 0) return axis;
  }
  return std::nullopt;
}

void judge_transfer(const Scene& scene, const Walk& walk, Claims& claims) {
  const std::optional<Sizes> sizes = transfer_sizes(scene, walk);
  const std::optional<int> axis = wrong_axis(sizes);
  if (!axis) return;
  const Sizes::Side& side = sizes->sides[*axis];
  // A copy that is longer than its target may well be right, and a quarter of a flat buffer may be one of four parts.
  const Content* content = walk.writes ? nullptr : scene.contents.under(walk);
  const bool of_data = content != nullptr && (content->type || side.is_short() || overruns(scene, walk));
  const bool whole_rows = sizes->sides.size() > 1 && sizes->sides[1].fits() && sizes->sides[1].given.value > 1;
  // More than the data does no harm while it stays within the allocations.
  const bool leaves = !scene.event.outcome.ok() ||
                      std::ranges::any_of(walks(scene), [&](const Walk& each) { return overruns(scene, each); });
  const bool likely = sizes->element_bytes > 0 &&
                      (side.is_short() ? whole_rows || (walk.by == By::binding && of_data) : of_data && leaves);
  Claim claim = claim_for(*sizes, *axis, presumed_if(likely));
  // A pitch that was worked out from the same number is wrong with it.
  for (const Walk& each : walks(scene)) {
    const bool same_call = each.origin.with("") == walk.origin.with("") && !each.as_array && each.by == By::copy;
    if (same_call && *axis == 0 && each.count(1) > 1 && each.stride(1) == side.given.value && side.unit_bytes == 1)
      claim.entails = {"row-pitch"};
  }
  claim.entails.emplace_back(size_units_id);
  raise(walk, std::move(claim), claims);
}

void judge_allocation(const Scene& scene, const Walk& walk, Claims& claims) {
  const std::optional<Sizes> sizes = allocation_sizes(scene, walk);
  const std::optional<int> axis = wrong_axis(sizes);
  if (!axis || !is_sound(scene, walk)) return;
  const bool is_short = sizes->sides[*axis].is_short();
  if (!is_short && !walk.as_array) return;
  Claim claim = claim_for(*sizes, *axis, is_short && !is_check(walk) ? Certainty::sure : Certainty::suspected);
  if (is_short && !overruns(scene, walk)) {
    claim.finding.severity = Severity::warning;
    claim.finding.message += " It fits only by the padding that the pitch happens to have.";
  }
  claims.amend(std::move(claim));
}

/// The pointer of a 2D or 3D copy that starts so many bytes into a row, where so many elements were meant.
void judge_column(const Scene& scene, const Walk& walk, const Term& element, Claims& claims) {
  const Resource& handle = scene.ledger[walk.through];
  const std::int64_t start = walk.offset_bytes - handle.offset_bytes;
  const std::int64_t pitch = walk.stride(1);
  const std::int64_t given = pitch > 0 && walk.by == By::copy ? start % pitch : 0;
  if (given <= 0 || given * element.value + walk.row_bytes().value > pitch) return;
  const Term rows = Term::constant(start / pitch) * walk.axes[1].stride;
  std::vector<Fix> fixes;
  const std::string text = scene.spelling.text(walk.origin);
  if (const std::size_t plus = text.rfind('+');
      plus != std::string::npos && text.find_first_of("*.)", plus) == std::string::npos)
    fixes.push_back(setting(walk.origin, fmt::format("{} * {}", text, element.text())));
  fixes.push_back(
      starting_at(scene, walk, Term::constant(handle.offset_bytes) + rows + Term::constant(given) * element));
  raise(walk,
        claim_of({.id = size_units_id,
                  .message = fmt::format(
                      "`{}` of {} is {} B into a row of `{}`. It counts elements of {} B, where bytes are wanted.",
                      walk.origin.key, step_name(walk.origin), given, handle.name, element.value),
                  .facts = {{"given_bytes", given}, {"needed_bytes", given * element.value}, {"factor", element.value}},
                  .place = walk.origin},
                 std::move(fixes), Certainty::suspected),
        claims);
}

/// An offset of so many texels that is given as so many bytes, or scaled twice.
void judge_offset(const Scene& scene, const Walk& walk, Claims& claims) {
  const Content* content = scene.contents.under(walk.by == By::copy ? scene.contents.walks().front() : walk);
  if (walk.in_kernel() || is_check(walk) || content == nullptr || !content->type || content->element_bytes() == 1)
    return;
  const Term element = content->record ? content->stride[0] : Term::size_of(*content->type);
  const auto* copy = scene.event.as<Copy>();
  const std::int64_t corner = copy != nullptr ? (walk.writes ? copy->to : copy->from).at.x : 0;
  const std::int64_t start = walk.offset_bytes - scene.ledger[walk.through].offset_bytes;
  const Place place = corner > 0 ? walk.origin.with(walk.origin.key + "_at") : walk.origin;
  if (corner <= 0 && walk.form != Form::flat) return judge_column(scene, walk, element, claims);
  const std::int64_t given = corner > 0 ? corner : start;
  if (given <= 0) return;
  const bool too_far = overruns(scene, walk) && given % element.value == 0;
  const Term term = corner > 0 ? scene.spelling.term(place, 0, given) : Term::constant(given);
  const Term fitting = too_far ? term / element : term * element;
  Fix fix = starting_at(scene, walk, fitting);
  if (corner > 0) {
    std::vector<std::string> items(scene.spelling.items(place).begin(), scene.spelling.items(place).end());
    if (!items.empty()) items[0] = fitting.text();
    fix = {fmt::format("Set the x of `{}` to `{}`.", place.key, fitting.text()),
           {SetArgument{place.with(""), list_entry(place.key, items)}}};
  }
  raise(walk,
        claim_of(
            {.id = size_units_id,
             .message =
                 too_far
                     ? fmt::format(
                           "`{}` of {} is {} into `{}`, which has the size of an element, {} B, in it once too often.",
                           place.key, step_name(place), given, scene.ledger[walk.through].name, element.value)
                     : fmt::format("`{}` of {} is {} B into `{}`. It counts elements of {} B, where bytes are wanted.",
                                   place.key, step_name(place), given, scene.ledger[walk.through].name, element.value),
             .facts = {{"given_bytes", given}, {"needed_bytes", fitting.value}, {"factor", element.value}},
             .place = place},
            {fix}, Certainty::suspected),
        claims);
}

/// cudaMemcpyToArray and cudaMemcpyFromArray take one count, which arrives as the whole rows that it spans.
void judge_run(const Scene& scene, Claims& claims) {
  const auto* copy = scene.event.as<Copy>();
  const std::string& function = scene.event.function;
  if (copy == nullptr || !(function.starts_with("cudaMemcpyToArray") || function.starts_with("cudaMemcpyFromArray")))
    return;
  const CopySide& side = copy->to.as_array ? copy->to : copy->from;
  const Resource& array = scene.ledger[side.pointer.base];
  const std::int64_t row_bytes = array.shape.size.width * array.shape.format.bytes();
  const std::int64_t needed_bytes = row_bytes * array.shape.size.height;
  if (!array.is_array() || needed_bytes == 0 || side.at.x != 0 || side.at.y != 0) return;
  for (const TexelType unit : {array.shape.format, TexelType{array.shape.format.scalar, 1}}) {
    const std::int64_t given_bytes = needed_bytes / unit.bytes();
    const std::int64_t first_bytes = given_bytes < row_bytes ? given_bytes : given_bytes - given_bytes % row_bytes;
    if (unit.bytes() == 1 || copy->size.width * copy->size.height != first_bytes) continue;
    const Term given = scene.spelling.term(scene.at("bytes"), 0, given_bytes);
    const Sizes sizes{scene.event.origin,
                      {{"bytes", given, given * Term::size_of(unit)}},
                      fmt::format("`{}` holds", array.name),
                      array.shape.format.bytes(),
                      size_bytes(unit.scalar)};
    return claims.add(claim_for(sizes, 0, Certainty::presumed));
  }
}

/// Where no layout is known, a texture's format tells that the copy which filled it counted texels.
void judge_filling(const Scene& scene, const Reading& reading, Claims& claims) {
  const auto& [walk, content] = reading;
  if (walk.by != By::binding || content.type || !content.writer || scene.event.as<CreateTexture>()) return;
  const Walk& copy = *content.writer;
  const bool flat = copy.form == Form::flat;
  const Term bound = flat ? walk.row_bytes() * walk.axes[1].count : walk.row_bytes();
  const Sizes sizes{copy.origin.with(""),
                    {{flat                      ? "bytes"
                      : copy.form == Form::rows ? "width_bytes"
                                                : "extent",
                      copy.axes[0].count, bound}},
                    actor(walk) + " covers",
                    walk.type->bytes(),
                    size_bytes(walk.type->scalar)};
  const Resource& storage = scene.ledger[walk.storage];
  const bool all = flat ? bound.value == storage.size_bytes : copy.count(1) == walk.count(1) && walk.count(1) > 1;
  if (all && copy.offset_bytes == walk.offset_bytes && sizes.sides[0].is_short() && sizes.has_unit_error() &&
      scene.contents.written_bytes(walk.storage) == copy.end_bytes)
    claims.amend(claim_for(sizes, 0, Certainty::presumed));
}

}  // namespace

void size_units(const Scene& scene, Claims& claims) {
  judge_run(scene, claims);
  for (const Walk& walk : walks(scene)) {
    judge_allocation(scene, walk, claims);
    judge_transfer(scene, walk, claims);
    judge_offset(scene, walk, claims);
  }
  for (const Reading& reading : readings(scene)) {
    judge_filling(scene, reading, claims);
    confirm_short_writer(reading, size_units_id, claims);
  }
}

}  // namespace texscope::layout_rules
