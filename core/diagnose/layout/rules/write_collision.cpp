// write-collision: several threads write the same element.
#include <algorithm>

#include "core/diagnose/layout/call_edits.hpp"

namespace texscope::layout_rules {
namespace {

/// An element of its own for each thread, in the order of x, y and z.
Fix one_each(const Scene& scene, const Walk& walk) {
  Axes axes;
  int count = 0;
  for (int thread = 0; thread < 3; ++thread) {
    if (walk.threads[thread].value > 1) axes[count++] = {{}, walk.threads[thread], thread};
  }
  if (walk.by != By::pointer || count == 0 || std::ranges::any_of(walk.counters, &Counter::loops)) return {};
  const bool steps_by_x = walk.indexed() && walk.axes[0].thread == 0;
  axes = packed(axes, steps_by_x ? walk.axes[0].stride : Term::size_of(*walk.type));
  if (const Resource& storage = scene.ledger[walk.storage]; storage.pitch_bytes > 0 && storage.kind == Kind::memory) {
    const Content shape = shape_content(storage, scene.ledger, scene.spelling);
    axes[1].stride = shape.stride[1];
    axes[2].stride = storage.allocation.form == Form::volume ? shape.stride[2] : shape.stride[1] * axes[1].count;
  }
  Walk by_threads = walk;
  by_threads.counters.clear();
  return reindexed(by_threads, {axes, [](std::int64_t first) { return Term::constant(first); }});
}

/// The thread's coordinate that the node divides, or takes the remainder of; otherwise -1.
int divided_thread(const Kernel& kernel, const Node& node, Op op) {
  if (node.op != op || node.children[0].op != Op::variable) return -1;
  const int variable = node.children[0].index;
  return kernel.variables[variable].role == Variable::Role::thread ? variable : -1;
}

/// Finds `y / 16 * 16 + x % 16`, which is blockIdx.y with threadIdx.x, where the kernel never uses the right one.
std::optional<std::pair<std::string, Fix>> mixed_axes(const Walk& walk) {
  if (!walk.kernel) return std::nullopt;
  const Kernel& kernel = *walk.kernel;
  const auto uses = [&](Op op, int thread) {
    bool found = false;
    for_each_node(kernel.body, [&](const Node& node) { found |= divided_thread(kernel, node, op) == thread; });
    return found;
  };
  std::optional<std::pair<std::string, Fix>> mixed;
  for_each_node(kernel.body, [&](const Node& sum) {
    for (int side = 0; side < 2 && sum.op == Op::add; ++side) {
      const Node& within = sum.children[side];
      const Node& start = sum.children[1 - side];
      const int thread = divided_thread(kernel, within, Op::remainder);
      if (thread < 0 || start.op != Op::multiply) continue;
      for (const Node& quotient : start.children) {
        const int block = divided_thread(kernel, quotient, Op::divide);
        if (block < 0 || block == thread || (uses(Op::remainder, block) && uses(Op::divide, thread))) continue;
        const bool thread_is_wrong = !uses(Op::remainder, block);
        const char axis = "xyz"[thread_is_wrong ? block : thread];
        const std::string size = as_factor(kernel.snippet((thread_is_wrong ? quotient : within).children[1]).text);
        const char* const name = thread_is_wrong ? "threadIdx" : "blockIdx";
        mixed = {fmt::format(" `{}` puts blockIdx.{} and threadIdx.{} together, and {}.{} is never used.",
                             kernel.snippet(sum).text, "xyz"[block], "xyz"[thread], name, axis),
                 {fmt::format("Use {}.{} there.", name, axis),
                  binding::splice(walk.origin, kernel.snippet(thread_is_wrong ? within : quotient),
                                  fmt::format("{} {} {}", axis, thread_is_wrong ? '%' : '/', size))}};
      }
    }
  });
  return mixed;
}

}  // namespace

void write_collision(const Scene& scene, Claims& claims) {
  for (const Walk& walk : walks(scene)) {
    const std::int64_t collisions = walk.total(&Access::collision_count);
    if (collisions == 0) continue;
    std::string reason;
    for (int thread = 0; thread < 3 && walk.indexed() && walk.counters.empty(); ++thread) {
      if (walk.threads[thread].value > 1 && std::ranges::count(walk.axes, thread, &WalkAxis::thread) == 0)
        reason = fmt::format(" The index does not depend on {}.", "xyz"[thread]);
    }
    std::vector<Fix> fixes = {one_each(scene, walk)};
    if (const auto mixed = mixed_axes(walk)) {
      reason = mixed->first;
      fixes = {mixed->second};
    }
    const bool spills = walk.indexed() && walk.count(1) > 1 && walk.stride(1) < walk.row_bytes().value;
    if (reason.empty() && spills && walk.counters.empty()) {
      reason = fmt::format(" Its rows start {} B apart, and each covers {} B.", walk.stride(1), walk.row_bytes().value);
      std::array<Term, 3> threads = walk.threads;
      threads[walk.axes[0].thread] = walk.axes[1].stride / walk.axes[0].stride;
      fixes.push_back(with_threads(walk.origin, threads));
    }
    Claim claim = claim_of(
        {.id = "write-collision",
         .message = fmt::format(
             "{} writes of `{}` go to an element that another thread writes too, and any of them may survive.{}",
             collisions, walk.accesses[0].code.text, reason),
         .facts = {{"colliding_writes", collisions}},
         .place = walk.origin},
        std::move(fixes), Certainty::presumed);
    claim.generic = spills && walk.stride(1) > walk.stride(0);
    claim.generic = claim.generic || (walk.indexed() && walk.spread_bytes >= walk.stride(0));
    claims.add(std::move(claim));
  }
}

}  // namespace texscope::layout_rules
