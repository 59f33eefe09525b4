// launch-coverage: the grid rounds down, so the last columns or rows are never written.
#include <fmt/ranges.h>

#include "core/base/text.hpp"
#include "core/diagnose/layout/call_edits.hpp"

namespace texscope::layout_rules {
namespace {

constexpr const char* launch_coverage_id = "launch-coverage";

Finding finding_of(const Place& place, Extent covered, const std::array<Term, 3>& size, const std::string& reason) {
  constexpr std::array lines = {"columns", "rows", "slices"};
  constexpr std::array names = {"covered_width", "covered_height", "covered_depth"};
  Finding finding{.id = launch_coverage_id, .place = place};
  std::vector<std::string> missing;
  for (int axis = 0; axis < 3; ++axis) {
    finding.facts.push_back({names[axis], std::min(covered[axis], size[axis].value)});
    if (covered[axis] >= size[axis].value) continue;
    const bool linear = size[1].value == 1 && size[2].value == 1;
    missing.push_back(fmt::format("{} of {} {}", size[axis].value - covered[axis], size[axis].value,
                                  linear ? "elements" : lines[axis]));
  }
  finding.message = fmt::format("{}, so no thread gets to the last {}.", reason, listed(missing));
  return finding;
}

Fix rounded_up(const Scene& scene, const Launch& launch, const std::array<Term, 3>& size) {
  std::vector<std::string> items;
  for (int axis = 0; axis < Extent{size[0].value, size[1].value, size[2].value}.dimensions(); ++axis) {
    const Term block = scene.spelling.term(scene.at("block"), axis, launch.block[axis]);
    items.push_back(fmt::format("({} + {}) / {}", size[axis].text(), (block - Term::constant(1)).text(),
                                binding::grouped(block.text())));
  }
  return {fmt::format("Round the grid up: `{}`.", fmt::join(items, "`, `")),
          {SetArgument{scene.event.origin, list_entry("grid", items)}}};
}

/// Whether each side of the grid is the size divided by the block, and one of them is rounded down.
bool rounds_down(const Launch& launch, const std::array<Term, 3>& size) {
  constexpr std::int64_t fewest_blocks = 4;  // with fewer, nearly any size is within a block of it
  bool loses = false;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t rest = size[axis].value - capped_product({launch.grid[axis], launch.block[axis]});
    if (std::abs(rest) >= launch.block[axis]) return false;
    loses = loses || (rest > 0 && launch.grid[axis] >= fewest_blocks);
  }
  return loses && size[1].value > 1;
}

/// Fewer threads than there are elements in what they read, or room in what they write.
void judge_threads(const Scene& scene, const Launch& launch, const Walk& walk, Claims& claims) {
  std::array<Term, 3> size = walk.sides;
  if (std::ranges::any_of(walk.counters, &Counter::loops)) return;
  if (walk.by == By::pointer || walk.indexed()) {
    const Content* content = walk.writes ? nullptr : scene.contents.under(walk);
    if (content == nullptr || !content->type) return;
    size = content->size;
    if (walk.indexed() && walk.stride(0) < content->element_bytes())
      size[0] = content->row_bytes() / walk.axes[0].stride;
    if (launch.threads.dimensions() == 1 && walk.indexed())
      size = {size[0] * size[1] * size[2], Term::constant(1), Term::constant(1)};
  }
  const Extent threads = launch.threads;
  if (threads.width >= size[0].value && threads.height >= size[1].value && threads.depth >= size[2].value) return;
  Claim claim =
      claim_of(finding_of(scene.at("threads"), threads, size,
                          fmt::format("{} has {} threads for `{}`", actor(walk), to_string(threads), walk.name)),
               {with_threads(walk.origin, size)}, Certainty::suspected);
  claim.entails = {launch_coverage_id};
  claims.amend(std::move(claim));
}

}  // namespace

void launch_coverage(const Scene& scene, Claims& claims) {
  const auto* launch = scene.event.as<Launch>();
  if (launch == nullptr || !scene.event.outcome.ok()) return;
  const auto along = [&](int axis) { return capped_product({launch->grid[axis], launch->block[axis]}); };
  const Extent covered{along(0), along(1), along(2)};
  const std::string reason = fmt::format("The grid of {} blocks of {} has {} threads", to_string(launch->grid),
                                         to_string(launch->block), to_string(covered));
  std::array<Term, 3> threads;
  for (int axis = 0; axis < 3; ++axis)
    threads[axis] = scene.spelling.threads(scene.event.origin, axis, launch->threads[axis]);
  if (covered.width < threads[0].value || covered.height < threads[1].value || covered.depth < threads[2].value) {
    claims.add(claim_of(finding_of(scene.at("grid"), covered, threads, reason), {rounded_up(scene, *launch, threads)},
                        Certainty::presumed));
    return;
  }
  for (const Walk& walk : walks(scene)) {
    const bool opaque = walk.accesses.empty();
    const bool on_image = walk.by == By::texture || (walk.by == By::surface && !opaque);
    const bool unguarded = launch->threads == covered && std::ranges::none_of(walk.counters, &Counter::loops);
    const bool left_out = on_image && (opaque || (unguarded && walk.writes)) && rounds_down(*launch, walk.sides);
    if (!opaque && !left_out) judge_threads(scene, *launch, walk, claims);
    if (!left_out) continue;
    Claim claim =
        claim_of(finding_of(scene.at("grid"), covered, walk.sides, fmt::format("{} for `{}`", reason, walk.name)),
                 {rounded_up(scene, *launch, walk.sides)}, Certainty::presumed);
    claim.finding.severity = Severity::warning;
    claim.finding.guess = opaque;  // it may loop over the rest
    claims.add(std::move(claim));
    return;
  }
}

}  // namespace texscope::layout_rules
