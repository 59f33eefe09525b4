// Works out what each place in a kernel will touch.
#include "core/model/kernel_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/expr/affine.hpp"
#include "core/expr/functions.hpp"
#include "core/texture/addressing.hpp"

namespace texscope {
namespace {

bool is_plain(AccessKind kind) { return kind == AccessKind::load || kind == AccessKind::store; }

Access describe_access(const Kernel& kernel, const Node& node) {
  const Site& site = kernel.sites[node.index];
  Access access{site.kind, to_pointer(kernel.variables[site.handle].value).base,
                site.type, site.fetch,
                site.lod,  kernel.snippet(node)};
  const Node* handle = node.children.data();
  while (handle->op != Op::variable) handle = handle->children.data();
  access.handle = kernel.snippet(*handle);
  const std::size_t first = is_plain(site.kind) ? 0 : 1;
  for (std::size_t i = first; i < node.children.size() - (access.writes() ? 1 : 0); ++i) {
    const Node& value = node.children[i];
    const bool indexed = value.op == Op::offset;
    constexpr double far = std::numeric_limits<double>::infinity();
    Operand operand{kernel.snippet(indexed ? value.children[1] : value), far, -far, affine_form(kernel, value)};
    if (operand.affine) operand.affine->base += static_cast<double>(node.value);
    access.operands.push_back(std::move(operand));
  }
  return access;
}

void view_texture(Target& target) {
  const Resource& resource = *target.resource;
  const ArrayShape& shape = resource.shape;
  const std::byte* base = target.bytes;
  if (target.size_bytes < resource.size_bytes) {
    if (resource.size_bytes > max_block_bytes) {
      target.storage = nullptr;
      target.undefined = fmt::format("`{}` reaches far past its allocation", resource.name);
      return;
    }
    target.padded = Bytes::zeroed(resource.size_bytes);
    base = std::copy_n(target.bytes, target.size_bytes, target.padded.data()) - target.size_bytes;
  }
  target.texture = {
      shape.kind, shape.format, resource.texture.type == ResourceType::mipmapped_array, {}, resource.texture.state};
  for (int level = 0; level < shape.levels; ++level) {
    const Extent size = shape.level_size(level);
    const Region region =
        shape.kind == TextureKind::pitched ? whole_region(resource) : region_of(shape, level, {}, size);
    target.texture.levels.push_back(
        {base + region.offset_bytes, size, region.row_pitch_bytes, region.slice_pitch_bytes});
  }
}

/// Says why the target leads nowhere, if it does.
std::string dead_end(Target& target, const Ledger& ledger, const Memory& memory) {
  const Resource& resource = *target.resource;
  const Resource& storage = ledger[resource.storage];
  const bool plain = is_plain(target.site.kind);
  if (storage.kind == Kind::host || (plain && (resource.null || resource.kind != Kind::memory))) {
    target.fault = Status::illegal_address;
    return fmt::format("`{}` is {}", plain ? resource.name : storage.name,
                       resource.null ? "null" : describe(plain ? resource.kind : storage.kind));
  }
  if (resource.null) return fmt::format("`{}` is null", resource.name);
  if (resource.shape.kind == TextureKind::pitched && resource.size_bytes == 0)
    return fmt::format("`{}` is empty", resource.name);
  Id culprit = Id::none;
  if (ledger.staleness(resource.id, &culprit) == Staleness::destroyed || !memory.contains(storage.id)) {
    return fmt::format("`{}` has been destroyed", ledger[culprit == Id::none ? storage.id : culprit].name);
  }
  const Resource& registration = ledger.registration_of(resource.id);
  if (registration.id != Id::none && registration.parent_serial != storage.serial) {
    return fmt::format("`{}` got new storage after it was registered", storage.name);
  }
  // A misfit that the texture unit was measured to answer, such as tex2DLayered of a 2D array, has a known result.
  const bool answered = target.site.kind == AccessKind::fetch &&
                        answers({resource.shape.kind, resource.shape.format}, {.kind = target.site.fetch});
  if (!plain && !answered && !fetch_fits(target.site.fetch, resource.shape.kind)) {
    target.undefined = fmt::format("{} does not fit `{}`",
                                   function_name(target.site.kind, target.site.fetch, target.site.lod), resource.name);
    if (target.site.kind != AccessKind::fetch) return target.undefined;
  }
  return "";
}

void resolve(Target& target, const Ledger& ledger, Memory& memory, bool writes) {
  const Resource& resource = *target.resource;
  if (std::string reason = dead_end(target, ledger, memory); !reason.empty()) {
    target.undefined = std::move(reason);
    return;
  }
  target.storage = &memory.at(resource.storage);
  const Bytes& bytes = target.storage->bytes();
  const bool starts_inside = resource.offset_bytes >= 0 && resource.offset_bytes < bytes.size();
  target.bytes = bytes.data() + (starts_inside ? resource.offset_bytes : 0);
  target.size_bytes = starts_inside ? std::min(resource.size_bytes, bytes.size() - resource.offset_bytes) : 0;
  target.defined = !writes && target.size_bytes == resource.size_bytes &&
                   target.storage->defined.contains(whole_region(resource).moved(resource.offset_bytes));
  if (target.site.kind == AccessKind::fetch) {
    view_texture(target);
  } else if (resource.kind == Kind::surface && target.site.type.bytes() != resource.shape.format.bytes()) {
    target.undefined =
        fmt::format("`{}` holds {}, not {}", resource.name, name_of(resource.shape.format), name_of(target.site.type));
  }
}

}  // namespace

KernelPlan::KernelPlan(const Kernel& kernel, const Ledger& ledger, Memory& memory) : targets(kernel.sites.size()) {
  for_each_node(kernel.body, [&](const Node& node) {
    if (node.op != Op::access || targets[node.index].node != nullptr) return;
    const Access& access = accesses.emplace_back(describe_access(kernel, node));
    Target& target = targets[node.index];
    target = {&node, kernel.sites[node.index], static_cast<int>(accesses.size()) - 1, &ledger[access.resource]};
    // Shared bytes move when they become writable, so that comes before any target takes their address.
    if (access.writes() && memory.contains(target.resource->storage)) memory[target.resource->storage].writable();
  });
  for (Target& target : targets) {
    if (target.node == nullptr) continue;
    const bool writes = accesses[target.access].writes();
    resolve(target, ledger, memory, writes);
    if (writes && target.storage != nullptr) logs[target.resource->storage].storage = target.storage;
  }
  for (Target& target : targets) {
    if (target.storage == nullptr || !logs.contains(target.resource->storage)) continue;
    WriteLog& log = *(target.log = &logs[target.resource->storage]);
    log.also_read = log.also_read || !accesses[target.access].writes();
    const TexelType type = target.site.kind == AccessKind::fetch ? target.texture.format : target.site.type;
    log.grain_bytes = std::min(log.grain_bytes, alignment_bytes(type));
  }
}

}  // namespace texscope
