// storage-replaced: a GL object's storage is specified again after registering.
#include "core/diagnose/binding/edits.hpp"
#include "core/events/gl_formats.hpp"

namespace texscope::binding {
namespace {

constexpr const char* storage_replaced_id = "storage-replaced";

class StorageReplaced {
 public:
  void operator()(const Scene& scene, Claims& claims) {
    if (const auto* data = scene.event.as<GlBufferData>()) uploads_[data->buffer] = data->from.has_value();
    if (const auto* image = scene.event.as<GlTexImage>()) uploads_[image->texture] = image->from.has_value();
    if (scene.poisoned() || is_gl(scene.event.call)) return;
    // Replacing storage and registering anew is right, so only a use of the old registration is at fault.
    const auto* map = scene.event.as<Map>();
    for (const Handle& handle : scene.handles) {
      const Resource& registration = scene.ledger.registration_of(handle.id);
      const Resource& object = scene.ledger[registration.parent];
      if (!registration.usable() || !object.usable() || registration.parent_serial == object.serial) continue;
      const bool maps = map != nullptr && !map->unmap;
      if (maps || (handle.touches() && find_claim(claims, storage_replaced_id, place_of(scene, object)) == nullptr))
        claims.add(claim_on(scene, registration, object));
    }
  }

 private:
  static Place place_of(const Scene& scene, const Resource& object) {
    return scene.history[object.id].storage.with("name");
  }

  static Fix update_instead(const Place& storage, const Resource& object) {
    if (object.kind == Kind::gl_buffer) {
      return {"Upload with glBufferSubData, which keeps the storage.", set(storage, "call", "glBufferSubData") +
                                                                           set(storage, "to", object.name) +
                                                                           leave_out(storage, {"name", "like"})};
    }
    const std::string function = fmt::format("glTexSubImage{}D", gl_target(object.gl_target).dimensions);
    return {fmt::format("Upload with {}, which keeps the storage.", function),
            set(storage, "call", function) + set(storage, "texture", object.name) +
                leave_out(storage, {"name", "like", "target", "internal_format", "min_filter", "mag_filter"})};
  }

  Claim claim_on(const Scene& scene, const Resource& registration, const Resource& object) {
    const Place storage = place_of(scene, object);
    const bool buffer = object.kind == Kind::gl_buffer;
    const ArrayShape& old = registration.shape;
    const bool same = buffer ? registration.size_bytes == object.size_bytes
                             : old.size == object.shape.size && old.format == object.shape.format;
    const std::string before = buffer ? fmt::format("{} B", registration.size_bytes)
                                      : fmt::format("{} {}", to_string(old.size), name_of(old.format));
    Claim claim{{.id = storage_replaced_id,
                 .severity = same ? Severity::warning : Severity::error,
                 .message = fmt::format(
                     "`{}` gets new storage ({}) at {}, after {} registered it. When {} uses `{}`, that still "
                     "stands for the old storage ({}).{}",
                     object.name, describe(object), step_name(storage), step_name(registration.origin),
                     step_name(scene.event.origin), registration.name, before,
                     same     ? " A driver may reuse storage of the same size, which hides this."
                     : buffer ? ""
                              : " NVIDIA's driver 580 refuses the new storage, with GL_INVALID_OPERATION."),
                 .facts = {{"resource", object.name}},
                 .place = storage}};
    if (buffer) {
      claim.finding.facts.push_back({"registered_bytes", registration.size_bytes});
      claim.finding.facts.push_back({"new_bytes", object.size_bytes});
    }
    if (same && uploads_[object.id]) claim.fixes.push_back(update_instead(storage, object));
    if (same && !uploads_[object.id])
      claim.fixes.push_back({fmt::format("Keep the storage that `{}` has.", object.name), remove(storage)});
    claim.fixes.push_back(
        {fmt::format("Unregister `{}` before {}, and register it again afterwards.", object.name, step_name(storage)),
         insert(storage, step("cudaGraphicsUnregisterResource", {{"resource", registration.name}})) +
             repeat(registration.origin, after(storage))});
    return claim;
  }

  std::map<Id, bool> uploads_;  ///< By object: whether its last storage came with contents.
};

}  // namespace

SceneRule storage_replaced_rule() { return StorageReplaced(); }

}  // namespace texscope::binding
