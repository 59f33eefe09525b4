// stream-order: work on one stream, with nothing ordering it after work on the same bytes on another.
#include <algorithm>
#include <cmath>

#include "core/diagnose/binding/edits.hpp"
#include "core/expr/functions.hpp"

namespace texscope::binding {
namespace {

/// The texels, from the first to one past the last, that a coordinate reaches.
std::pair<std::int64_t, std::int64_t> reach(const Operand& operand, const Resource& object, int axis) {
  const auto size = static_cast<double>(object.shape.size[axis]);
  const SamplerState& state = object.texture.state;
  const bool fetched = object.kind == Kind::texture && object.shape.kind != TextureKind::linear;
  const double scale = fetched && state.normalized_coordinates     ? size
                       : object.kind == Kind::surface && axis == 0 ? 1.0 / object.shape.format.bytes()
                                                                   : 1;
  const bool filtered = fetched && state.filter == FilterMode::linear;
  const double first = std::floor(operand.min * scale - (filtered ? 0.5 : 0));
  const double last = filtered ? std::ceil(operand.max * scale - 0.5) : std::floor(operand.max * scale);
  const bool may_wrap = fetched && state.normalized_coordinates && (first < 0 || last >= size);
  if (may_wrap || !(first <= last)) return {0, object.shape.size[axis]};
  return {static_cast<std::int64_t>(std::clamp(first, 0.0, std::max(size - 1, 0.0))),
          static_cast<std::int64_t>(std::clamp(last, 0.0, std::max(size - 1, 0.0))) + 1};
}

/// An effect bounds a kernel's accesses loosely. This is close enough to tell tiles apart that streams share out.
Region tight_region(const Access& access, const Resource& object, Extent threads) {
  Region region = whole_region(object);
  if (access.kind == AccessKind::load || access.kind == AccessKind::store) {
    const Operand& offset = access.operands[0];
    const auto first = static_cast<std::int64_t>(offset.min);
    region = {first, {static_cast<std::int64_t>(offset.max) - first + access.type.bytes()}};
    const std::int64_t row_bytes = threads.width * access.type.bytes();
    if (offset.affine && offset.affine->exact && offset.affine->step[0] == access.type.bytes() &&
        offset.affine->step[1] > static_cast<double>(row_bytes) && threads.depth == 1 &&
        access.count == threads.count())
      region = {first, {row_bytes, threads.height}, static_cast<std::int64_t>(offset.affine->step[1])};
  } else if (object.shape.levels == 1 && !is_cube(object.shape.kind) &&
             access.fetch == natural_fetch(object.shape.kind)) {
    std::array<std::int64_t, 3> first{};
    std::array<std::int64_t, 3> count = {1, 1, 1};
    for (int k = 0; k < std::ssize(access.operands) - (access.lod ? 1 : 0); ++k) {
      const bool layer = k > 0 && k == coordinate_count(access.fetch);
      const int axis = layer ? 2 : k;
      Resource plain;
      plain.shape = object.shape;
      const auto [begin, end] = reach(access.operands[k], layer ? plain : object, axis);
      first[axis] = begin;
      count[axis] = end - begin;
    }
    const std::int64_t texel_bytes = object.shape.format.bytes();
    region.offset_bytes = region.row_start(first[1], first[2]) + first[0] * texel_bytes;
    region.size = {count[0] * texel_bytes, count[1], count[2]};
  }
  return region.moved(object.offset_bytes);
}

class StreamOrder {
 public:
  void operator()(const Scene& scene, Claims& claims) {
    const std::optional<Id> stream = stream_of(scene.event.call);
    if (!stream || !scene.event.outcome.ok()) return;
    std::map<Key, std::vector<Region>> now;
    for (const Effect& effect : scene.effects) {
      std::vector<Region>& regions = now[{effect.storage, *stream, effect.writes}];
      if (!scene.event.as<Launch>() || !effect.certain) regions.push_back(effect.region);
    }
    for (const Access* access : scene.accesses()) {
      const Resource& object = scene.ledger[access->resource];
      if (object.null) continue;
      now[{object.storage, *stream, access->writes()}].push_back(
          tight_region(*access, object, scene.event.as<Launch>()->threads));
    }
    for (const Hazard& hazard : scene.hazards) {
      if (hazard.earlier.stream == gl_queue || !meet(last_[key_of(hazard.earlier)], now[key_of(hazard.later)]))
        continue;
      claims.add(claim_on(scene, hazard));
      break;
    }
    for (auto& [key, regions] : now) {
      if (!regions.empty()) last_[key] = std::move(regions);
    }
  }

 private:
  /// The storage, the stream, and whether it is a write.
  using Key = std::tuple<Id, Id, bool>;

  static Key key_of(const Use& use) { return {use.effect.storage, use.stream, use.effect.writes}; }

  static bool meet(std::span<const Region> first, std::span<const Region> second) {
    return std::ranges::any_of(first, [&](const Region& a) {
      return std::ranges::any_of(second, [&](const Region& b) { return overlap(a, b); });
    });
  }

  static Claim claim_on(const Scene& scene, const Hazard& hazard) {
    const Use& earlier = hazard.earlier;
    const Use& later = hazard.later;
    const std::string& name = scene.ledger[later.effect.storage].name;
    const bool with_default = earlier.stream == Id::none || later.stream == Id::none;
    NewStep wait = step("cudaStreamSynchronize", {});
    if (earlier.stream != Id::none) wait.push_back(entry("stream", scene.ledger[earlier.stream].name));
    return {
        {.id = "stream-order",
         .message = fmt::format(
             "`{}` is {} at {} on {}, and {} at {} on {}, with nothing to order the two.{}", name,
             earlier.effect.writes ? "written" : "read", step_name(earlier.origin), scene.stream_words(earlier.stream),
             later.effect.writes ? "written" : "read", step_name(later.origin), scene.stream_words(later.stream),
             with_default ? " A non-blocking stream and the default one don't wait for each other, and even "
                            "cudaMemcpy may return before its copy is done."
                          : ""),
         .facts = {{"resource", name}, {"earlier_step", earlier.origin.index + 1}},
         .place = scene.at("stream")},
        {{fmt::format("Run {} on {} too.", step_name(later.origin), scene.stream_words(earlier.stream)),
          set_stream(scene, later.origin, earlier.stream)},
         {fmt::format("Wait for {} before {}.", scene.stream_words(earlier.stream), step_name(later.origin)),
          insert(later.origin, wait)},
         {fmt::format("Wait for the device before {}.", step_name(later.origin)),
          insert(later.origin, step("cudaDeviceSynchronize", {}))}}};
  }

  std::map<Key, std::vector<Region>> last_;
};

}  // namespace

SceneRule stream_order_rule() { return StreamOrder(); }

}  // namespace texscope::binding
