// map-state: a resource is used by CUDA while unmapped, or mapped or unmapped twice.
#include <algorithm>

#include "core/diagnose/binding/edits.hpp"

namespace texscope::binding {
namespace {

constexpr const char* map_state_id = "map-state";

/// One mistake makes several calls go wrong, until the next map that works. They are one finding.
class MapState {
 public:
  void operator()(const Scene& scene, Claims& claims) {
    if (scene.poisoned() || is_gl(scene.event.call)) return;
    const auto* map = scene.event.as<Map>();
    if (const Refusal* refusal = scene.refused(map_state_id)) return judge_refusal(scene, *refusal, claims);
    if (map != nullptr && scene.event.outcome.ok()) return note_map(scene, *map, claims);
    for (const Handle& handle : scene.handles) {
      Id culprit = Id::none;
      if (!handle.touches() || scene.ledger.staleness(handle.id, &culprit) != Staleness::unmapped) continue;
      const Resource& registration = scene.ledger[culprit];
      if (open_.contains(culprit)) {
        note_later_use(scene, handle, registration, claims);
      } else if (!scene.ledger[handle.id].null && !scene.history[culprit].map_failed) {
        judge_use(scene, handle, registration, claims);
      }
    }
  }

 private:
  void open(const Resource& registration, Claim claim, Claims& claims) {
    claim.finding.facts.push_back({"resource", registration.name});
    open_[registration.id] = *claim.finding.place;
    claims.add(std::move(claim));
  }

  static const Resource& refused_registration(const Scene& scene) {
    if (const auto* flags = scene.event.as<SetMapFlags>()) return scene.ledger[flags->registration];
    if (const auto* destroy = scene.event.as<Destroy>()) return scene.ledger[destroy->target.base];
    const auto* map = scene.event.as<Map>();
    const bool wants_mapped = map == nullptr || map->unmap;
    const auto found = std::ranges::find_if(
        scene.handles, [&](const Handle& handle) { return scene.ledger[handle.id].mapped != wants_mapped; });
    return scene.ledger[found == scene.handles.end() ? Id::none : found->id];
  }

  static std::vector<Fix> refusal_fixes(const Scene& scene, const Resource& registration) {
    const Place& origin = scene.event.origin;
    const Past& past = scene.history[registration.id];
    const std::string& name = registration.name;
    const auto* map = scene.event.as<Map>();
    if (scene.event.as<Destroy>())
      return {
          {fmt::format("Unmap `{}` before unregistering it.", name), insert_map(scene, origin, registration, true)}};
    if (scene.event.as<SetMapFlags>()) return {{"Set the flags before the map.", move(origin, past.mapped)}};
    std::vector<Fix> fixes;
    if (map == nullptr) {
      if (is_step(past.mapped) && past.unmapped.index > origin.index)
        fixes.push_back(
            {fmt::format("Map `{}` each time, before {}.", name, step_name(origin)), move(past.mapped, origin)});
      fixes.push_back({fmt::format("Map `{}` first.", name), insert_map(scene, origin, registration, false)});
      return fixes;
    }
    if (origin != (map->unmap ? past.unmapped : past.mapped) && map->registrations.size() == 1)
      fixes.push_back({fmt::format("{} `{}` only once.", map->unmap ? "Unmap" : "Map", name), remove(origin)});
    if (map->unmap) return fixes;
    if (is_step(past.used))
      fixes.push_back({fmt::format("Unmap `{}` after {}.", name, step_name(past.used)),
                       insert_map(scene, after(past.used), registration, true)});
    fixes.push_back(
        {fmt::format("Unmap `{}` before mapping it again.", name), insert_map(scene, origin, registration, true)});
    return fixes;
  }

  void judge_refusal(const Scene& scene, const Refusal& refusal, Claims& claims) {
    const Resource& registration = refused_registration(scene);
    const Past& past = scene.history[registration.id];
    if (past.map_failed && !open_.contains(registration.id)) return;
    if (registration.mapped && scene.history[registration.parent].drawn_mapped) return;  // still-mapped has said it
    if (const auto found = open_.find(registration.id); found != open_.end()) {
      return follow_up(scene, claims, map_state_id, found->second,
                       fmt::format("{} at {} fails with {}.", scene.event.function, step_name(scene.event.origin),
                                   name_of(scene.event.outcome.status)));
    }
    const Place& last = registration.mapped ? past.mapped : past.unmapped;
    Claim claim = refusal_claim(
        scene, refusal,
        is_step(last) ? fmt::format("It was {}mapped at {}.", registration.mapped ? "" : "un", step_name(last))
                      : "Nothing has mapped it yet.");
    claim.fixes = refusal_fixes(scene, registration);
    open(registration, std::move(claim), claims);
  }

  void judge_use(const Scene& scene, const Handle& handle, const Resource& registration, Claims& claims) {
    const Place& origin = scene.event.origin;
    const Past& past = scene.history[registration.id];
    const std::string& object = scene.ledger[registration.parent].name;
    Claim claim{{.id = map_state_id,
                 .severity = Severity::warning,
                 .message = fmt::format(
                     "`{}` is used by {} after {} unmapped `{}`. It leads to `{}` only while that is mapped. This "
                     "often works, but it is undefined, and nothing orders it against GL.",
                     scene.name(handle), step_name(origin), step_name(past.unmapped), registration.name, object),
                 .facts = {{"unmapped_by_step", past.unmapped.index + 1}},
                 .place = scene.at(handle.key)}};
    if (past.unmapped.index < origin.index) {
      claim.fixes.push_back(unmap_later(scene, registration));
    } else {
      Edits edits = move(past.mapped, origin);
      for (const Place& each : steps_from_map(scene, {&handle.id, 1})) edits = edits + move(each, origin);
      claim.fixes.push_back(
          {fmt::format("Map `{}` each time, before {}.", registration.name, step_name(origin)), edits});
    }
    open(registration, std::move(claim), claims);
    amend(claims, map_state_id, open_[registration.id], map_around(scene, handle, registration), true);
  }

  static Fix unmap_later(const Scene& scene, const Resource& registration) {
    return {fmt::format("Unmap `{}` after {}.", registration.name, step_name(scene.event.origin)),
            move(scene.history[registration.id].unmapped, after(scene.event.origin))};
  }

  /// From the first call that went wrong, up to this one.
  Fix map_around(const Scene& scene, const Handle& handle, const Resource& registration) {
    const Place& first = open_[registration.id];
    Edits edits = insert_map(scene, first, registration, false);
    if (!scene.ledger[handle.id].null) {
      for (const Place& each : steps_from_map(scene, {&handle.id, 1})) edits = edits + repeat(each, first);
    }
    return {fmt::format("Map `{}` before {}, get its {} from that map, and unmap it after {}.", registration.name,
                        step_name(first), registration.registration.image_target ? "array" : "pointer",
                        step_name(scene.event.origin)),
            edits + insert_map(scene, after(scene.event.origin), registration, true)};
  }

  void note_later_use(const Scene& scene, const Handle& handle, const Resource& registration, Claims& claims) {
    const Place first = open_[registration.id];
    const Place& origin = scene.event.origin;
    follow_up(scene, claims, map_state_id, first,
              fmt::format("`{}` leads nowhere at {}.", scene.name(handle), step_name(origin)));
    if (!is_step(origin) || origin.index <= first.index) return;
    amend(claims, map_state_id, first, map_around(scene, handle, registration), true);
    const Place& unmapped = scene.history[registration.id].unmapped;
    if (is_step(unmapped) && unmapped.index < first.index)
      amend(claims, map_state_id, first, unmap_later(scene, registration));
  }

  void note_map(const Scene& scene, const Map& map, Claims& claims) {
    for (const Id id : map.registrations) {
      const auto first = open_.extract(id);
      if (first.empty() || map.unmap || scene.event.origin.index < first.mapped().index) continue;
      amend(claims, map_state_id, first.mapped(),
            {fmt::format("Map `{}` before {}.", scene.ledger[id].name, step_name(first.mapped())),
             move(scene.event.origin, first.mapped())},
            true);
    }
  }

  std::map<Id, Place> open_;  ///< By registration: the first call that went wrong.
};

}  // namespace

SceneRule map_state_rule() { return MapState(); }

}  // namespace texscope::binding
