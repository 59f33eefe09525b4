// host-pointer: host memory where device memory is needed.
#include <algorithm>
#include <set>

#include "core/diagnose/binding/edits.hpp"

namespace texscope::binding {
namespace {

constexpr const char* host_pointer_id = "host-pointer";

/// Device memory that was last filled from this host memory, or null.
const Resource* device_copy_of(const Scene& scene, const Resource& host) {
  const auto& all = scene.ledger.resources();
  const auto found = std::ranges::find_if(all, [&](const Resource& each) {
    return each.kind == Kind::memory && each.usable() && scene.copies[each.id].source == host.id;
  });
  return found == all.end() ? nullptr : &*found;
}

std::vector<Fix> host_call_fixes(const Scene& scene) {
  const Place& origin = scene.event.origin;
  if (scene.event.as<Destroy>()) return {{"Don't free host memory with cudaFree.", remove(origin)}};
  if (const auto* copy = scene.event.as<Copy>()) {
    const auto where = [&](const CopySide& side) {
      return scene.ledger[side.pointer.base].kind == Kind::host ? "host" : "device";
    };
    const std::string kind = fmt::format("{}_to_{}", where(copy->from), where(copy->to));
    return {{fmt::format("Copy from the {} to the {}, or pass cudaMemcpyDefault.", where(copy->from), where(copy->to)),
             set(origin, "kind", kind)}};
  }
  const Resource* device = scene.handles.empty() ? nullptr : device_copy_of(scene, scene.ledger[scene.handles[0].id]);
  if (device != nullptr) return {{fmt::format("Set `{}` instead.", device->name), set(origin, "to", device->name)}};
  return {{"Clear host memory with memset.", remove(origin)}};
}

/// `point_at` gives the edits that put device memory in the place of the host's.
std::vector<Fix> device_fixes(const Scene& scene, const Resource& host, std::optional<TexelType> stores,
                              const std::function<Edits(const std::string&)>& point_at) {
  const Place& origin = scene.event.origin;
  std::vector<Fix> fixes;
  if (const Resource* device = device_copy_of(scene, host); device != nullptr && !stores)
    fixes.push_back(
        {fmt::format("Use `{}`, the device's copy of `{}`.", device->name, host.name), point_at(device->name)});
  const std::string memory = fresh_name(scene, host.name, "_device");
  NewStep allocation = clone_step(scene, host, memory);
  if (stores && !host.layout) allocation.push_back(entry("type", name_of(*stores)));
  Edits edits = insert(origin, allocation) + point_at(memory);
  if (host.layout || !stores) edits = edits + insert(origin, clone_copy(host, host.name, memory));
  if (stores) edits = edits + insert(after(origin), clone_copy(host, memory, host.name));
  fixes.push_back(
      {fmt::format("Allocate device memory, use that, and copy {} `{}`.", stores ? "it back to" : "it from", host.name),
       edits});
  return fixes;
}

Claim claim_on(const Scene& scene, const Resource& host, const std::string& key, const std::string& use) {
  return {{.id = host_pointer_id,
           .message = fmt::format("`{}` is host memory ({}), but {}. The GPU can't reach pageable memory, and raises "
                                  "cudaErrorIllegalAddress.",
                                  host.name, describe(host), use),
           .facts = {{"resource", host.name}},
           .place = scene.at(key)}};
}

void judge_texture(const Scene& scene, const Resource& host, Claims& claims) {
  Claim claim = claim_on(
      scene, host, "source",
      fmt::format("the texture `{}` is made over it, which CUDA lets pass until the first fetch", scene.event.name));
  claim.fixes = device_fixes(scene, host, std::nullopt,
                             [&](const std::string& name) { return set(scene.event.origin, "source", name); });
  claims.add(std::move(claim));
}

/// A launch that stores to host memory.
struct HostStore {
  Place claim;
  Edits renames;  ///< Of that memory in the kernel, with the new name left open.
};

/// A later download to that memory, of device memory that nothing has written, tells what the kernel was meant to get.
void offer_download_source(const Scene& scene, const Copy& copy, const HostStore& store, Claims& claims) {
  const Resource& device = scene.ledger[copy.from.pointer.base];
  if (device.kind != Kind::memory || is_step(scene.history[device.id].written)) return;
  Edits edits = store.renames;
  for (Edit& edit : edits) std::get<SpliceArgument>(edit).text = device.name;
  amend(claims, host_pointer_id, store.claim,
        {fmt::format("Give the kernel `{}`, which {} copies to the host.", device.name, step_name(scene.event.origin)),
         edits});
}

void judge_host_launch(const Scene& scene, std::map<Id, HostStore>& host_stores, Claims& claims) {
  std::set<Id> seen;
  for (const Handle& handle : scene.handles) {
    const Resource& host = scene.ledger[handle.id];
    if (host.kind != Kind::host || !seen.insert(host.id).second) continue;
    std::optional<TexelType> stores;
    for (const Access* access : scene.accesses()) {
      if (access->resource == host.id && access->writes()) stores = access->type;
    }
    Claim claim = claim_on(scene, host, handle.key,
                           !handle.certain ? "the kernel is given it"
                           : stores        ? "the kernel writes to it"
                                           : "the kernel reads it");
    if (stores) host_stores[host.id] = {scene.at(handle.key), rename_in_kernel(scene, host.id, "")};
    if (handle.certain)
      claim.fixes = device_fixes(scene, host, stores,
                                 [&](const std::string& name) { return rename_in_kernel(scene, host.id, name); });
    claims.add(std::move(claim));
  }
}

}  // namespace

SceneRule host_pointer_rule() {
  return [host_stores = std::map<Id, HostStore>()](const Scene& scene, Claims& claims) mutable {
    if (const auto* copy = scene.event.as<Copy>()) {
      if (const auto store = host_stores.extract(copy->to.pointer.base))
        offer_download_source(scene, *copy, store.mapped(), claims);
    }
    const auto* texture = scene.event.as<CreateTexture>();
    if (const Refusal* refusal = scene.refused(host_pointer_id)) {
      Claim claim = refusal_claim(scene, *refusal);
      claim.fixes = host_call_fixes(scene);
      claims.add(std::move(claim));
    } else if (texture != nullptr && scene.event.outcome.ok() &&
               scene.ledger[texture->source.base].kind == Kind::host) {
      judge_texture(scene, scene.ledger[texture->source.base], claims);
    } else if (scene.event.as<Launch>() && !scene.poisoned()) {
      judge_host_launch(scene, host_stores, claims);
    }
  };
}

}  // namespace texscope::binding
