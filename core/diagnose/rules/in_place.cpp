// in-place: a kernel reads what other threads of the same launch write.
#include <algorithm>

#include "core/diagnose/binding/edits.hpp"

namespace texscope::binding {
namespace {

/// The kernel reads a second storage, which gets a copy of the first before each launch.
std::vector<Fix> snapshot_fixes(const Scene& scene, const Handle& read) {
  const Resource& through = scene.ledger[read.id];
  const Resource& source = scene.copyable(read.id);
  if (source.kind != Kind::memory && source.kind != Kind::array) return {};
  const Place& launch = scene.event.origin;
  const std::string copy = fresh_name(scene, source.name, "_before");
  NewStep allocation = clone_step(scene, source, copy);
  Edits edits;
  if (through.kind == Kind::memory) {
    allocation.push_back(entry("type", name_of(read.access->type)));
    edits = insert(after(source.origin), allocation) + rename_in_kernel(scene, through.id, copy, true);
  } else if (through.kind == Kind::texture) {
    edits = insert(through.origin, allocation) + set(through.origin, "source", copy);
  } else {
    allocation.push_back(entry("flags", "surface"));
    const std::string surface = fresh_name(scene, through.name, "_before");
    edits = insert(through.origin, allocation) +
            insert(through.origin, step("cudaCreateSurfaceObject", {{"name", surface}, {"array", copy}})) +
            rename_in_kernel(scene, through.id, surface, true);
  }
  return {{fmt::format("Read from a second buffer, which gets a copy of `{}` before each launch.", source.name),
           edits + insert(launch, clone_copy(source, source.name, copy))}};
}

}  // namespace

SceneRule in_place_rule() {
  return [](const Scene& scene, Claims& claims) {
    for (const Handle& read : scene.handles) {
      const Resource& through = scene.ledger[read.id];
      if (!read.reads() || through.null || !scene.event.as<Launch>() || !scene.event.outcome.ok()) continue;
      // Which of the two accesses is marked depends on which the model ran first.
      const auto write = std::ranges::find_if(scene.handles, [&](const Handle& each) {
        if (!each.writes() || scene.ledger[each.id].storage != through.storage) return false;
        return read.certain ? read.access->races || each.access->races : through.kind == Kind::texture;
      });
      if (write == scene.handles.end()) continue;
      // Accesses off their alignment straddle other threads' bytes, and fault before any race.
      if (read.certain && read.access->misaligned_count + write->access->misaligned_count > 0) continue;
      const std::string& storage = scene.storage_of(read.id).name;
      const bool cached = through.kind == Kind::texture;
      Claim claim{{.id = "in-place",
                   .message = fmt::format(
                       "The kernel {} `{}` through `{}` while it writes the same storage through `{}`. Threads run in "
                       "any order{}, so a read may get the old value or the new.",
                       read.certain ? "reads" : "may read", storage, scene.name(read), scene.name(*write),
                       cached ? ", and the texture cache doesn't see the launch's writes" : ""),
                   .facts = {{"resource", storage}},
                   .place = scene.at(read.key),
                   .guess = !read.certain}};
      if (scene.event.frame > 0 && cached && find_claim(claims, "in-place", scene.at(read.key)) == nullptr)
        claim.finding.message +=
            " The first pass was sound: swapping pointers doesn't change what a texture object reads.";
      claim.suspicion = !read.certain;
      if (read.certain) claim.fixes = snapshot_fixes(scene, read);
      return claims.add(std::move(claim));
    }
  };
}

}  // namespace texscope::binding
