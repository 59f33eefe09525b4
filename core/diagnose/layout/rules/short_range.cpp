// short-range: only the first bytes, or the first bytes of each row, are bound or copied.
#include <algorithm>

#include "core/diagnose/layout/sizes.hpp"

namespace texscope::layout_rules {
namespace {

constexpr const char* short_range_id = "short-range";

void judge_range(const Scene& scene, const Walk& walk, Claims& claims) {
  const std::optional<Sizes> sizes = transfer_sizes(scene, walk);
  if (!sizes || sizes->has_unit_error() || (walk.writes && walk.by == By::copy && !walk.as_array)) return;
  const auto side = std::ranges::find_if(sizes->sides, &Sizes::Side::is_short);
  if (side == sizes->sides.end() || side->given.value == 0) return;
  const int axis = static_cast<int>(side - sizes->sides.begin());
  const bool of_row = axis == 0 && sizes->sides.size() > 1;
  const std::int64_t valid = side->given.value * side->unit_bytes;
  const std::int64_t total = capped_product({side->fitting.value, side->unit_bytes});
  // Fetches that go on past the binding, into data that is there.
  const bool missed = walk.by == By::binding && std::ranges::any_of(walks(scene), [&](const Walk& fetch) {
                        const Content* content = scene.contents.under(fetch);
                        return fetch.name == walk.name && fetch.by == By::texture &&
                               fetch.total(&Access::outside_count) > 0 && content != nullptr &&
                               fetch.offset_bytes >= 0 && fetch.end_bytes == content->end_bytes();
                      });
  raise(walk,
        claim_of({.id = short_range_id,
                  .message = fmt::format("{}, so only the first {} B of the {} B that {}{} are {}.",
                                         sizes->given_words(axis), valid, total, sizes->subject,
                                         of_row                                 ? " in each row"
                                         : axis == 1 && sizes->sides.size() > 2 ? " in each slice"
                                                                                : "",
                                         walk.by == By::binding    ? "bound"
                                         : walk.by == By::set      ? "set"
                                         : walk.by == By::vertices ? "drawn"
                                                                   : "copied"),
                  .facts = {{of_row ? "valid_row_bytes" : "valid_bytes", valid},
                            {of_row ? "row_bytes" : "total_bytes", total}},
                  .place = sizes->place(axis)},
                 {sizes->fitted(&Sizes::Side::is_short)}, presumed_if(missed)),
        claims);
}

/// A texture of single numbers whose fetches step from texel to texel of the data has the format that is meant. Then
/// it is its width that counts the wrong thing.
void judge_channel_width(const Scene& scene, const Reading& reading, Claims& claims) {
  const auto& [walk, content] = reading;
  if (walk.by != By::binding || misfit_of(reading) != Misfit::channel_count || walk.type->channels != 1) return;
  const bool by_channel = std::ranges::any_of(walks(scene), [&](const Walk& fetch) {
    return fetch.by == By::texture && fetch.name == walk.name && fetch.stride(0) == content.element_bytes();
  });
  if (!by_channel) return;
  for (Claim& claim : claims.all) {
    if (claim.finding.place != walk.described_at) continue;
    // Claims are never removed. One that waits for the data, and gets no fix from it, is never reported.
    claim.suspicion = true;
    claim.fixes.clear();
    claim.fixes_for = [](const Finding&) { return std::vector<Fix>(); };
  }
  const Sizes sizes{walk.origin.with(""),
                    {{"size", walk.sides[0], walk.sides[0] * Term::constant(content.type->channels)},
                     {"size", walk.sides[1], walk.sides[1]}}};
  raise(
      walk,
      claim_of({.id = short_range_id,
                .message = fmt::format("{}, but `{}` reads each of the {} channels as a texel of its own, so only the "
                                       "first {} B of the {} B in each row are bound.",
                                       sizes.given_words(0), walk.name, content.type->channels, walk.row_bytes().value,
                                       content.row_bytes().value),
                .facts = {{"valid_row_bytes", walk.row_bytes().value}, {"row_bytes", content.row_bytes().value}},
                .place = sizes.place(0)},
               {sizes.fitted(&Sizes::Side::is_short)}, Certainty::presumed),
      claims);
}

}  // namespace

void short_range(const Scene& scene, Claims& claims) {
  for (const Walk& walk : walks(scene)) judge_range(scene, walk, claims);
  for (const Reading& reading : readings(scene)) {
    judge_channel_width(scene, reading, claims);
    confirm_short_writer(reading, short_range_id, claims);
  }
}

}  // namespace texscope::layout_rules
