// Keeps track of resources as events go by.
#include "core/events/ledger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/events/gl_formats.hpp"
#include "core/events/regions.hpp"

namespace texscope {

Extent ArrayShape::level_size(int level) const {
  const auto halved = [&](std::int64_t side) { return std::max<std::int64_t>(side >> level, 1); };
  return {halved(size.width), halved(size.height), kind == TextureKind::array_3d ? halved(size.depth) : size.depth};
}

std::int64_t ArrayShape::level_offset_bytes(int level) const {
  std::int64_t offset = 0;
  for (int below = 0; below < level; ++below) {
    const Extent each = level_size(below);
    offset += capped_product({each.width, each.height, each.depth, format.bytes()});
  }
  return offset;
}

int ArrayShape::most_levels() const {
  const std::int64_t side = std::max({size.width, size.height, kind == TextureKind::array_3d ? size.depth : 1});
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(side)));
}

ArrayShape shape_of(const AllocateArray& call) {
  using enum TextureKind;
  const Extent asked = call.size;
  ArrayShape shape{.format = call.format, .surface = call.flags.surface, .gather = call.flags.gather};
  shape.size = {asked.width, std::max<std::int64_t>(asked.height, 1), std::max<std::int64_t>(asked.depth, 1)};
  if (call.flags.cubemap) {
    shape.kind = call.flags.layered ? layered_cube : cube;
  } else if (call.flags.layered) {
    shape.kind = asked.height == 0 ? layered_1d : layered_2d;
  } else {
    shape.kind = asked.depth > 0 ? array_3d : asked.height > 0 ? array_2d : array_1d;
  }
  // Documented: the count of levels is clamped.
  shape.levels = static_cast<int>(
      std::max<std::int64_t>(std::min<std::int64_t>(call.mip_levels.value_or(1), shape.most_levels()), 1));
  return shape;
}

struct Ledger::Update {
  Ledger& ledger;
  const Event& event;

  Resource& at(Id id) const {
    const auto index = static_cast<std::size_t>(id);
    if (index >= ledger.resources_.size()) ledger.resources_.resize(index + 1);
    return ledger.resources_[index];
  }

  bool took_effect() const { return event.outcome.ok(); }

  Resource& make(Id id, Kind kind) const {
    return at(id) = {id, kind, event.name, event.origin, ledger.event_count_, !took_effect()};
  }

  Resource& own(Id id, Kind kind, std::int64_t size_bytes) const {
    Resource& made = make(id, kind);
    made.storage = id;
    made.size_bytes = made.null ? 0 : size_bytes;
    return made;
  }

  Resource& derive(Id id, Kind kind, Id from) const {
    Resource& made = make(id, kind);
    const Resource& parent = at(from);
    made.parent = from;
    made.parent_serial = parent.serial;
    made.storage = parent.storage;
    made.offset_bytes = parent.offset_bytes;
    made.size_bytes = parent.size_bytes;
    made.shape = parent.shape;
    return made;
  }

  static void narrow_to_level(Resource& array, std::int64_t level) {
    array.offset_bytes += array.shape.level_offset_bytes(static_cast<int>(level));
    array.shape.size = array.shape.level_size(static_cast<int>(level));
    array.shape.levels = 1;
    array.size_bytes = array.shape.bytes();
  }

  void operator()(const AllocateHost& call) const {
    Resource& made = own(call.id, Kind::host, call.content.size());
    made.layout = call.layout;
    if (call.layout) made.pitch_bytes = call.layout->row_pitch_bytes;
  }

  void operator()(const Allocate& call) const {
    const std::int64_t row_bytes = call.form == Form::flat ? call.size.width : event.outcome.pitch_bytes;
    Resource& made = own(call.id, Kind::memory, capped_product({row_bytes, call.size.height, call.size.depth}));
    made.null = made.size_bytes == 0;
    made.pitch_bytes = event.outcome.pitch_bytes;
    made.allocation = call;
  }

  void operator()(const AllocateArray& call) const {
    const ArrayShape shape = shape_of(call);
    Resource& made = own(call.id, call.mip_levels ? Kind::mipmapped_array : Kind::array, shape.bytes());
    made.shape = shape;
    made.null = made.null || call.size.width == 0;
  }

  void operator()(const GetLevel& call) const {
    Resource& made = derive(call.id, Kind::array, call.mipmapped);
    if (!made.null) narrow_to_level(made, call.level);
  }

  void operator()(const CreateTexture& call) const {
    Resource& made = derive(call.id, Kind::texture, call.source.base);
    made.texture = call;
    made.offset_bytes += call.source.offset_bytes;
    if (call.type == ResourceType::linear) {
      made.shape = {TextureKind::linear, call.format, {call.size_bytes / call.format.bytes()}};
      made.size_bytes = made.shape.size.width * call.format.bytes();
    } else if (call.type == ResourceType::pitch_2d) {
      made.shape = {TextureKind::pitched, call.format, call.size};
      made.pitch_bytes = call.pitch_bytes;
      made.size_bytes =
          Region{0, {call.size.width * call.format.bytes(), call.size.height}, call.pitch_bytes}.end_bytes();
    }
  }

  void operator()(const CreateSurface& call) const { derive(call.id, Kind::surface, call.array); }
  void operator()(const CreateStream& call) const { make(call.id, Kind::stream).non_blocking = call.non_blocking; }
  void operator()(const CreateEvent& call) const { make(call.id, Kind::event); }

  void operator()(const Destroy& call) const {
    Resource& target = at(call.target.base);
    // Measured: after a failure to unregister, a second try crashes.
    if ((!took_effect() && target.kind != Kind::registration) || target.null) return;
    if (target.kind == Kind::registration && !target.destroyed) --at(target.parent).registrations;
    target.destroyed = true;
    if (target.kind == Kind::registration && target.mapped) target.mapped = at(target.parent).mapped = false;
  }

  void operator()(const Register& call) const {
    Resource& made = derive(call.id, Kind::registration, call.object);
    made.registration = call;
    if (made.usable()) ++at(call.object).registrations;
    made.shape.surface = call.surface;
    made.shape.gather = call.gather;
    made.shape.levels = std::max(std::countr_one(at(call.object).gl_levels), 1);
    if (call.image_target) made.size_bytes = made.shape.bytes();
  }

  void operator()(const SetMapFlags& call) const {
    if (took_effect()) at(call.registration).registration.flags = call.flags;
  }

  void operator()(const Map& call) const {
    if (!took_effect()) return;
    for (const Id id : call.registrations) {
      Resource& registration = at(id);
      registration.mapped = at(registration.parent).mapped = !call.unmap;
      registration.map_stream = call.stream;
      if (!call.unmap) ++registration.serial;
    }
  }

  void operator()(const GetMapped& call) const {
    Resource& made = derive(call.id, call.as, call.registration);
    if (made.null || call.as != Kind::array) return;
    narrow_to_level(made, call.level);
    if (made.shape.kind == TextureKind::layered_2d || made.shape.kind == TextureKind::cube) {
      made.shape.kind = TextureKind::array_2d;
      made.shape.size.depth = 1;
      made.size_bytes = made.shape.bytes();
      made.offset_bytes += call.layer * made.size_bytes;
    }
  }

  void operator()(const GlCreate& call) const { own(call.id, call.kind, 0).gl_target = call.target; }

  void operator()(const GlBufferData& call) const {
    if (!took_effect()) return;
    Resource& buffer = at(call.buffer);
    buffer.size_bytes = call.size_bytes;
    buffer.event = ledger.event_count_;
    ++buffer.serial;
  }

  void operator()(const GlTexImage& call) const {
    if (!took_effect()) return;
    Resource& texture = at(call.texture);
    if (call.level > 0) {
      const int level = static_cast<int>(call.level);
      const bool fits = level < texture.shape.levels && texture.shape.level_size(level) == call.size &&
                        event.outcome.real_format == texture.gl_real_format;
      texture.gl_levels = fits ? texture.gl_levels | 1U << level : texture.gl_levels & ~(1U << level);
      return;
    }
    texture.gl_format = call.internal_format;
    texture.gl_real_format = event.outcome.real_format;
    texture.gl_immutable = call.levels.has_value();
    texture.shape = {gl_target(texture.gl_target).kind, gl_format(texture.gl_real_format).stored, call.size};
    texture.shape.levels = static_cast<int>(call.levels.value_or(texture.shape.most_levels()));
    texture.gl_levels = call.size.count() == 0 ? 0 : (1U << call.levels.value_or(1)) - 1;
    texture.size_bytes = texture.gl_levels == 0 ? 0 : texture.shape.bytes();
    texture.event = ledger.event_count_;
    ++texture.serial;
  }

  void operator()(const GlGenerateMipmap& call) const {
    Resource& texture = at(call.texture);
    const std::int64_t levels = std::min<std::int64_t>(texture.shape.levels, texture.gl_sampler.max_level + 1);
    if (took_effect() && texture.gl_levels != 0) texture.gl_levels |= (1U << levels) - 1;
  }

  void operator()(const GlTexParameters& call) const {
    if (took_effect()) at(call.texture).gl_sampler = call.sampler;
  }

  void operator()(const GlTexBuffer& call) const {
    if (!took_effect()) return;
    Resource& texture = at(call.texture);
    const GlFormat& format = gl_format(call.internal_format);
    texture.parent = texture.storage = call.buffer;
    texture.size_bytes = at(call.buffer).size_bytes;
    texture.gl_format = texture.gl_real_format = format.name;
    texture.shape = {TextureKind::linear, {format.stored.scalar, format.channels}};
    texture.shape.size = {texture.size_bytes / texture.shape.format.bytes()};
    texture.gl_levels = 1;
  }

  void operator()(const GlSync& call) const {
    if (call.what == GlSync::What::fence) make(call.fence, Kind::gl_fence);
  }

  void operator()(const MakeCurrent& call) const {
    if (!event.outcome.ok()) return;
    if (call.foreign_renderer) ledger.foreign_renderer_ = *call.foreign_renderer;
    if (call.current) {
      ledger.context_thread_ = event.thread;
    } else if (ledger.context_thread_ == event.thread) {
      ledger.context_thread_.reset();
    }
  }

  void operator()(const auto& /*changes contents at most*/) const {}
};

void Ledger::apply(const Event& event) {
  std::visit(Update{*this, event}, event.call);
  ++event_count_;
}

const Resource& Ledger::operator[](Id id) const {
  const auto index = static_cast<std::size_t>(id);
  return resources_[index < resources_.size() ? index : 0];
}

Staleness Ledger::staleness(Id id, Id* culprit) const {
  for (const Resource* link = &(*this)[id]; link->id != Id::none; link = &(*this)[link->parent]) {
    const Resource& parent = (*this)[link->parent];
    const auto because = [&](const Resource& resource, Staleness reason) {
      if (culprit != nullptr) *culprit = resource.id;
      return reason;
    };
    if (link->destroyed) return because(*link, Staleness::destroyed);
    if (parent.kind == Kind::registration && !parent.destroyed) {
      if (!parent.mapped) return because(parent, Staleness::unmapped);
      if (link->parent_serial != parent.serial) return because(*link, Staleness::earlier_map);
    }
    if (link->kind == Kind::registration && link->parent_serial != parent.serial) {
      return because(parent, Staleness::storage_replaced);
    }
  }
  return Staleness::fresh;
}

const Resource& Ledger::registration_of(Id id) const {
  const Resource& resource = (*this)[id];
  return resource.kind == Kind::registration || resource.id == Id::none ? resource : registration_of(resource.parent);
}

std::string describe(const Resource& resource) {
  const ArrayShape& shape = resource.shape;
  if (resource.is_gl_image()) {
    if (resource.gl_levels == 0) return "no storage";
    std::string text = fmt::format("{} {}", to_string(shape.size), resource.gl_format);
    if (resource.gl_real_format != resource.gl_format || gl_format(resource.gl_format).channels == 3) {
      text += fmt::format(", really {} ({})", resource.gl_real_format, name_of(shape.format));
    }
    return text;
  }
  if (resource.is_array() || resource.kind == Kind::texture || resource.kind == Kind::surface) {
    return fmt::format("{} {}{}", to_string(shape.size), name_of(shape.format),
                       shape.levels > 1 ? fmt::format(", {} levels", shape.levels) : "");
  }
  if (const auto& layout = resource.layout) {
    return fmt::format("{} {}", to_string(layout->size), layout->record ? layout->record->name : name_of(layout->type));
  }
  return fmt::format("{} B{}", resource.size_bytes,
                     resource.pitch_bytes > 0 ? fmt::format(" in rows of {} B", resource.pitch_bytes) : "");
}

std::string describe(Kind kind) {
  constexpr std::array<const char*, 14> words = {
      "nothing",          "host memory",       "device memory", "an array",      "a mipmapped array",
      "a texture object", "a surface object",  "a stream",      "an event",      "a GL buffer",
      "a GL texture",     "a GL renderbuffer", "a GL fence",    "a registration"};
  return words[static_cast<std::size_t>(kind)];
}

}  // namespace texscope
