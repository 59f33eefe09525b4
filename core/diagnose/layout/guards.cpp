// Tells a wrong guard from an allocation that is too small.
#include "core/diagnose/layout/guards.hpp"

#include <algorithm>

#include "core/diagnose/layout/kernel_edits.hpp"

namespace texscope::layout_rules {
namespace {

using ThreadCounts = std::array<Term, 3>;

Extent extent_of(const ThreadCounts& counts) { return {counts[0].value, counts[1].value, counts[2].value}; }

/// The threads that the storage has room for, at the walk's strides; nothing if its size is no whole number of them.
std::optional<ThreadCounts> threads_with_room(const Scene& scene, const Walk& walk) {
  if (walk.by == By::surface) return walk.sides;
  if (!walk.indexed() || !walk.counters.empty() || walk.offset_bytes != 0 || walk.spread_bytes >= walk.stride(0))
    return std::nullopt;
  const Resource& storage = scene.ledger[walk.storage];
  const Content shape = shape_content(storage, scene.ledger, scene.spelling);
  ThreadCounts threads = walk.threads;
  Term room = shape.bytes();
  for (int axis = 2; axis >= 0; --axis) {
    const WalkAxis& along = walk.axes[axis];
    if (along.thread < 0) continue;
    if (room.value % along.stride.value != 0) return std::nullopt;
    threads[along.thread] = room / along.stride;
    room = axis == 1 && along.stride.value == storage.pitch_bytes ? shape.size[0] : along.stride;
  }
  return threads;
}

/// The sides of something of that size that the kernel reads, with its x along the rows.
std::optional<ThreadCounts> read_of_size(const Scene& scene, Extent size) {
  for (const Walk& read : walks(scene)) {
    if (read.writes || read.accesses.empty()) continue;
    const std::optional<Affine>& u = read.accesses[0].operands[0].affine;
    if (!read.indexed() && u && u->step[0] > 0 && extent_of(read.sides) == size) return read.sides;
    const Content* content = read.indexed() ? scene.contents.under(read) : nullptr;
    if (content == nullptr || !content->type) continue;
    for (const ThreadCounts& sides :
         {content->size, ThreadCounts{content->count(), Term::constant(1), Term::constant(1)}}) {
      if (extent_of(sides) == size) return sides;
    }
  }
  return std::nullopt;
}

/// A guard that turns a thread away only if all of its coordinates are outside.
std::optional<BadGuard> wrongly_joined(const Walk& walk) {
  for (const Statement& statement : walk.kernel->body) {
    if (statement.what != Statement::What::branch) continue;
    const Statement& then = statement.children[0];
    const bool leaves = (then.children.size() == 1 ? then.children[0] : then).what == Statement::What::leave;
    const Node& condition = statement.nodes[0];
    const Snippet code = walk.kernel->snippet(condition);
    const std::string_view wrong = leaves ? "&&" : "||";
    const std::string_view right = leaves ? "||" : "&&";
    if (condition.op != (leaves ? Op::logical_and : Op::logical_or) || code.text.find(right) != std::string::npos)
      continue;
    std::string text = code.text;
    for (std::size_t at = text.find(wrong); at != std::string::npos; at = text.find(wrong, at))
      text.replace(at, 2, right);
    return BadGuard{
        walk.origin,
        fmt::format("The guard `{}` lets a thread work while any one of its coordinates is inside.", code.text),
        {fmt::format("Join its tests with `{}`.", right), binding::splice(walk.origin, code, text)}};
  }
  return std::nullopt;
}

}  // namespace

std::optional<BadGuard> bad_guard(const Scene& scene, const Walk& walk) {
  const auto* launch = scene.event.as<Launch>();
  std::optional<ThreadCounts> room = launch != nullptr && walk.kernel ? threads_with_room(scene, walk) : std::nullopt;
  if (!room || read_of_size(scene, launch->threads)) return std::nullopt;
  const Extent threads = launch->threads;
  const Extent meant = extent_of(*room);
  const std::optional<ThreadCounts> source = read_of_size(scene, meant);
  if (source) room = source;
  bool off_by_one = true;
  bool unguarded = true;
  bool grid_suits = true;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t launched = capped_product({launch->grid[axis], launch->block[axis]});
    const std::string text = walk.threads[axis].text();
    const bool one_more = threads[axis] == meant[axis] + 1 && text.ends_with(" + 1");
    if (one_more) (*room)[axis] = Term::named(meant[axis], text.substr(0, text.size() - 4));
    if (threads[axis] == meant[axis]) (*room)[axis] = walk.threads[axis];
    off_by_one &= one_more || threads[axis] == meant[axis];
    unguarded &= threads[axis] == launched || threads[axis] == meant[axis];
    grid_suits &= launched >= meant[axis] && launched - meant[axis] < launch->block[axis];
  }
  if (threads == meant) return std::nullopt;
  const auto of_threads = [&](const char* why) {
    return BadGuard{walk.origin.with("threads"),
                    fmt::format("{} threads work on its {} elements: {}.", to_string(threads), to_string(meant), why),
                    with_threads(walk.origin, *room)};
  };
  if (off_by_one) return of_threads("the guard is off by one");
  if (Extent{threads.height, threads.width, threads.depth} == meant && (grid_suits || source)) {
    room = {walk.threads[1], walk.threads[0], walk.threads[2]};
    return of_threads("the width and the height are swapped");
  }
  if (!unguarded || !grid_suits) return std::nullopt;
  return wrongly_joined(walk).value_or(of_threads("no guard stops the rest of the last blocks"));
}

}  // namespace texscope::layout_rules
