// range-overrun: a binding, copy or store reaches past its allocation.
#include <algorithm>

#include "core/diagnose/layout/guards.hpp"
#include "core/diagnose/layout/sizes.hpp"

namespace texscope::layout_rules {
namespace {

constexpr const char* range_overrun_id = "range-overrun";

bool is_long(const Sizes::Side& side) { return side.given.value > side.fitting.value; }

/// The threads that would stay within the storage, and within each row.
Fix guard(const Scene& scene, const Walk& walk) {
  std::array<Term, 3> threads = walk.threads;
  if (walk.by == By::surface) return with_threads(walk.origin, walk.sides);
  if (!walk.indexed() || !walk.counters.empty()) return {};
  // Fewer rows would only hide a wrong pitch.
  const std::int64_t pitch_bytes = scene.ledger[walk.storage].pitch_bytes;
  if (pitch_bytes > 0 && walk.count(1) > 1 && walk.stride(1) > pitch_bytes) return {};
  const Content* read = walk.writes ? nullptr : scene.contents.under(walk);
  if (walk.stride(0) != (read != nullptr ? read->element_bytes() : walk.type->bytes() + walk.spread_bytes)) return {};
  Term room =
      read != nullptr ? read->bytes() : shape_content(scene.ledger[walk.storage], scene.ledger, scene.spelling).bytes();
  for (int axis = 2; axis >= 0; --axis) {
    const WalkAxis& along = walk.axes[axis];
    if (along.thread < 0) continue;
    const Term most = room / along.stride;
    if (most.value > 0 && most.value < along.count.value) threads[along.thread] = most;
    room = along.stride;
  }
  if (std::ranges::equal(threads, walk.threads, {}, &Term::value, &Term::value)) return {};
  return with_threads(walk.origin, threads);
}

/// A stencil's neighbours stay within a run of elements.
Fix clamped(const Scene& scene, const Walk& walk) {
  if (walk.by != By::pointer || walk.writes || walk.count(1) > 1 || walk.accesses.size() < 2) return {};
  const std::string last = fmt::format("(int)({}.bytes / sizeof({})) - 1", walk.name, name_of(*walk.type));
  const auto room = static_cast<double>(scene.ledger[walk.through].size_bytes);
  return {fmt::format("Clamp the indices of `{}`.", walk.name), rewrite_operands(walk, [&](int, const Operand& index) {
            return index.min < 0 || index.max >= room ? fmt::format("clamp({}, 0, {})", index.code.text, last) : "";
          })};
}

std::string words_for(const Scene& scene, const Walk& walk) {
  const Resource& storage = scene.ledger[walk.storage];
  const Refusal* refusal = scene.refused(range_overrun_id);
  if (refusal != nullptr && refusal->key == walk.origin.key)
    return fmt::format("At {}: {}", actor(walk), binding::refusal_claim(scene, *refusal).finding.message);
  if (walk.by == By::surface) {
    return fmt::format("{} threads of {} leave `{}`, which is {}. That raises cudaErrorIllegalAddress.",
                       walk.total(&Access::outside_count), actor(walk), walk.name, describe(storage));
  }
  if (walk.offset_bytes >= 0 && walk.end_bytes <= storage.size_bytes)
    return fmt::format("{} covers rows of {} B, but `{}` has a pitch of {} B.", actor(walk), walk.row_bytes().value,
                       storage.name, storage.pitch_bytes);
  return fmt::format("{} {} bytes {} to {} of `{}`, which has {} B.", actor(walk),
                     walk.by == By::binding ? "covers"
                     : walk.writes          ? "writes"
                                            : "reads",
                     walk.offset_bytes, walk.end_bytes, storage.name, storage.size_bytes);
}

void judge(const Scene& scene, const Walk& walk, Claims& claims) {
  const Resource& storage = scene.ledger[walk.storage];
  const std::optional<Sizes> allocation = allocation_sizes(scene, walk);
  const std::optional<Sizes> transfer = transfer_sizes(scene, walk);
  const Fix enlarge = allocation ? allocation->fitted(&Sizes::Side::is_short) : Fix{};
  const Fix shrink = walk.in_kernel() ? guard(scene, walk) : transfer ? transfer->fitted(is_long) : Fix{};
  const bool blames_allocation = !enlarge.edits.empty() && (shrink.edits.empty() || is_sound(scene, walk));
  const int axis = blames_allocation
                       ? static_cast<int>(std::ranges::find_if(allocation->sides, &Sizes::Side::is_short) -
                                          allocation->sides.begin())
                       : 0;
  const Place place = blames_allocation ? allocation->place(axis) : walk.origin;
  Claim claim =
      claim_of({.id = range_overrun_id,
                .message = words_for(scene, walk),
                .facts = {{"start_bytes", walk.offset_bytes},
                          {"end_bytes", walk.end_bytes},
                          {"allocation_bytes", storage.size_bytes},
                          {"resource", storage.name}},
                .place = place},
               blames_allocation ? std::vector{enlarge, shrink} : std::vector{shrink, enlarge}, Certainty::sure);
  if (std::optional<BadGuard> bad = bad_guard(scene, walk)) {
    claim.finding.message += " " + bad->words;
    claim.finding.place = bad->place;
    claim.fixes = {std::move(bad->fix)};
  }
  if (Fix clamp = clamped(scene, walk); !clamp.edits.empty()) claim.fixes.insert(claim.fixes.begin(), std::move(clamp));
  if (const Claim* root = binding::find_claim(claims, "size-units", place); root != nullptr && !root->suspicion) {
    claim.follows = root->event;
    claim.finding.place = walk.origin;
  }
  claim.generic = true;
  // CUDA makes such a texture, and nothing goes wrong until a fetch goes there.
  if (walk.by == By::binding) claim.finding.severity = Severity::warning;
  raise(walk, std::move(claim), claims);
}

void judge_gl_image(const Scene& scene, const GlTexCopy& call, Claims& claims) {
  const Resource& image = scene.ledger[call.texture];
  const Extent size = image.shape.level_size(static_cast<int>(call.level));
  const Place& origin = scene.event.origin;
  if (scene.event.outcome.ok() || image.gl_levels == 0 || !binding::is_step(origin)) return;
  Sizes transfer{origin};
  Sizes allocation{scene.history[image.id].storage.with("")};
  for (int axis = 0; axis < 3; ++axis) {
    const Term given = scene.spelling.term(origin.with("size"), axis, call.size[axis]);
    const Term side = scene.spelling.term(allocation.step.with("size"), axis, size[axis]);
    transfer.sides.push_back({"size", given, side - Term::constant(call.at[axis])});
    allocation.sides.push_back({"size", side, given + Term::constant(call.at[axis])});
  }
  if (std::ranges::none_of(transfer.sides, is_long)) return;
  const Refusal refusal{.cause = range_overrun_id,
                        .key = "size",
                        .why = fmt::format("{} texels from {} reach past `{}`, which is {}.", to_string(call.size),
                                           to_string(call.at, size), image.name, to_string(size))};
  Claim claim = binding::refusal_claim(scene, refusal);
  claim.fixes = {transfer.fitted([](const Sizes::Side&) { return true; }),
                 allocation.fitted([](const Sizes::Side&) { return true; })};
  claim.generic = true;
  claims.add(std::move(claim));
}

}  // namespace

void range_overrun(const Scene& scene, Claims& claims) {
  for (const Walk& walk : walks(scene)) {
    if (overruns(scene, walk)) judge(scene, walk, claims);
  }
  if (const auto* call = scene.event.as<GlTexCopy>()) judge_gl_image(scene, *call, claims);
}

}  // namespace texscope::layout_rules
