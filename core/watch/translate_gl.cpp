// Translates the records about interop. A GL object enters the events when it is registered, as GL describes it then.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/events/gl_formats.hpp"
#include "core/watch/translator.hpp"

namespace texscope::watch {
namespace {

template <class Entries>
bool has_name(const Entries& entries, const std::string& name) {
  return std::ranges::any_of(entries, [&](const auto& entry) { return entry.name == name; });
}

bool is_among(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::count(names, name) > 0;
}

}  // namespace

void Translator::translate_gl(const Record& record) {
  const auto known = [&](const GlName& name) {
    const auto found = gl_objects_.find(name);
    return found == gl_objects_.end() ? Id::none : found->second.id;
  };
  switch (record.head.op) {
    case Op::registration: return register_object(record.body<NewRegistration>());
    case Op::map_flags: {
      const auto call = record.body<NewMapFlags>();
      const Id id = handles_[{Space::registration, call.registration}];
      if (id != Id::none && call.flags <= 2) emit(SetMapFlags{id, static_cast<MapFlags>(call.flags)}, outcome());
      return;
    }
    case Op::mapping: return map(record.body<Mapping>(), record.tail<Mapping>());
    case Op::mapped: return get_mapped(record.body<NewMapped>());
    case Op::gl_context:
      foreign_renderer_ = record.body<GlContextFacts>().nvidia != 0 ? "" : record.tail<GlContextFacts>();
      return;
    case Op::gl_object: {
      const auto facts = record.body<GlObjectFacts>();
      gl_objects_[facts.object].facts = facts;
      if (known(facts.object) != Id::none && head_.site != 0) synchronize_object(facts.object);
      return;
    }
    case Op::gl_storage: {
      const auto call = record.body<GlStorage>();
      gl_objects_[call.object].storage = {site_, call};
      return;
    }
    case Op::gl_delete: {
      const GlName name = record.body<GlDelete>().object;
      if (const Id id = known(name); id != Id::none) emit(Destroy{{id}, ledger_[id].kind}, {}), handles_.retire(id);
      gl_objects_.erase(name);
      return;
    }
    case Op::gl_use: return use(known(record.body<GlUse>().object), record.body<GlUse>().writes != 0);
    case Op::gl_sample: return sample(record.body<GlSample>());
    case Op::gl_vertices: return draw_vertices(record.body<GlVertices>());
    case Op::gl_pixels: return transfer_pixels(record.body<GlPixelTransfer>());
    case Op::gl_finish: return emit(GlSync{}, {});
    default: return;
  }
}

void Translator::imply_context(bool current) {
  if (current != (ledger_.context_thread() == static_cast<int>(head_.thread))) imply(MakeCurrent{current});
}

/// Emits what brings the ledger's object up to GL's last description. None for an object that texscope doesn't model.
Id Translator::synchronize_object(const GlName& name) {
  GlState& state = gl_objects_[name];
  const GlObjectFacts facts = state.facts.value_or(GlObjectFacts{});
  const bool is_buffer = name.what == GlName::What::buffer;
  const std::string format = gl_names_(static_cast<unsigned>(facts.format));
  const std::string target = is_buffer ? "" : gl_names_(static_cast<unsigned>(facts.target));
  if (!is_buffer && (!has_name(gl_targets(), target) || (facts.levels != 0 && !has_name(gl_formats(), format))))
    return state.id = Id::none;

  const int caller = site_;
  const auto call = std::exchange(state.storage, std::nullopt);
  if (call) site_ = call->first;
  if (state.id == Id::none) {
    const Kind kind = is_buffer                            ? Kind::gl_buffer
                      : name.what == GlName::What::texture ? Kind::gl_texture
                                                           : Kind::gl_renderbuffer;
    state.id = handles_.make(site_, kind);
    const char* noun = is_buffer ? "buffer" : kind == Kind::gl_texture ? "texture" : "renderbuffer";
    imply(GlCreate{state.id, kind, target}, fmt::format("gl_{}_{}", noun, name.number));
  }
  const Resource& object = ledger_[state.id];
  Extent size = bounded(facts.size);
  if (target == "GL_TEXTURE_CUBE_MAP") size.depth = 6;
  if (is_buffer) {
    if (call || object.size_bytes != size.width) emit(GlBufferData{state.id, size.width}, {});
  } else if (facts.levels != 0) {
    const std::string asked = call ? gl_names_(static_cast<unsigned>(call->second.format)) : format;
    const Outcome result{.real_format = gl_format(format).sized};
    GlTexImage image{state.id, has_name(gl_formats(), asked) ? asked : format, size};
    if (facts.immutable_levels != 0) image.levels = std::min<Word>(facts.immutable_levels, 31);
    if (call || object.shape.size != size) emit(image, result);
    for (image.level = 1; image.level < object.shape.levels && image.level < 31; ++image.level) {
      image.size = object.shape.level_size(static_cast<int>(image.level));
      if (((facts.levels & ~Word{object.gl_levels}) >> image.level & 1) != 0) emit(image, result, {.implied = true});
    }
  }
  site_ = caller;
  return state.id;
}

void Translator::register_object(const NewRegistration& call) {
  handles_.forget({Space::registration, call.handle});
  const bool has_context = call.object.context != 0;
  const bool is_buffer = call.object.what == GlName::What::buffer;
  const std::string target = gl_names_(static_cast<unsigned>(call.target));
  imply(MakeCurrent{has_context, has_context ? foreign_renderer_ : ""});
  if (!has_context) imply_context(false);
  std::optional<GlObjectFacts>& facts = gl_objects_[call.object].facts;
  if (!facts && outcome().ok()) return;
  const bool described = facts.has_value();
  if (!facts) facts.emplace();
  if (facts->target == 0) facts->target = call.target;
  const Id object = synchronize_object(call.object);
  const bool has_other_cause = !has_context || !foreign_renderer_.empty();
  if (object == Id::none || (!is_buffer && !has_name(gl_targets(), target)) || (!described && !has_other_cause)) {
    if (outcome().ok() || is_sticky(outcome().status)) return;
    const std::string error = name_of(outcome().status);
    return report({.id = described ? "gl-format" : "refused-call",
                   .message = fmt::format("{} fails with {}. GL object {} has the target {} and the format {}.",
                                          sites_[site_].function, error, call.object.number, target,
                                          gl_names_(static_cast<unsigned>(facts->format))),
                   .facts = {{"error", error}}});
  }
  Register made{.object = object,
                .flags = static_cast<MapFlags>(std::min<Word>(call.flags & 3, 2)),
                .surface = (call.flags & 4) != 0,
                .gather = (call.flags & 8) != 0};
  if (!is_buffer) made.image_target = target;
  const Id id = make(made, Kind::registration, outcome());
  if (call.handle != 0) handles_.name({Space::registration, call.handle}, id);
}

void Translator::map(const Mapping& call, std::string_view handles) {
  Map made{{}, call.unmap != 0, stream(call.stream)};
  for (; handles.size() >= sizeof(Word); handles.remove_prefix(sizeof(Word))) {
    Word handle = 0;
    std::memcpy(&handle, handles.data(), sizeof handle);
    if (const Id id = handles_[{Space::registration, handle}]; id != Id::none) made.registrations.push_back(id);
  }
  if (made.registrations.empty()) return;
  imply_context(call.gl_context != 0 || outcome().ok());
  emit(made, outcome());
}

void Translator::get_mapped(const NewMapped& call) {
  using What = Release::What;
  const Id registration = handles_[{Space::registration, call.registration}];
  const Handles::Key key{Space::array, call.handle};
  const bool is_memory = call.what == What::memory;
  if (registration == Id::none || (outcome().ok() && call.level >= 32))
    return is_memory ? handles_.place(call.handle, call.size_bytes, Id::none) : handles_.forget(key);
  Id& last = mapped_[{registration, call.what, call.layer, call.level}];
  const Id known = is_memory ? handles_.at(call.handle).value_or(Pointer{}).base : handles_[key];
  if (outcome().ok() && known == last && known != Id::none && ledger_[known].event > ledger_[registration].event &&
      ledger_.staleness(known) == Staleness::fresh)
    return;
  Outcome result = outcome();
  result.size_bytes = bounded(call.size_bytes);
  const Kind kind = is_memory ? Kind::memory : call.what == What::array ? Kind::array : Kind::mipmapped_array;
  const Id id = make(GetMapped{{}, registration, kind, bounded(call.layer), bounded(call.level)}, kind, result);
  if (!result.ok()) return;
  handles_.retire(std::exchange(last, id));
  is_memory ? handles_.place(call.handle, call.size_bytes, id) : handles_.name(key, id);
}

/// A compute shader's event says no more than that an object is read or written.
void Translator::use(Id object, bool writes) {
  const Resource& used = ledger_[object];
  if (!used.usable() || used.size_bytes == 0) return;
  const bool is_image = used.is_gl_image();
  imply_context(true);
  emit(GlCompute{writes ? Id::none : object, writes ? object : Id::none,
                 is_image ? used.shape.size : Extent{used.size_bytes / 4}, is_image ? used.gl_real_format : "GL_R32F"},
       {});
}

void Translator::sample(const GlSample& call) {
  Id id = gl_objects_[call.object].id;
  if (id == Id::none) {
    // It is not registered, but was filled from a buffer that is.
    id = synchronize_object(call.object);
    use(id, true);
  }
  const std::string target = gl_names_(static_cast<unsigned>(call.sampler_target));
  if (!ledger_[id].is_gl_image() || !has_name(gl_targets(), target)) return;
  imply_context(true);
  imply(GlTexParameters{
      id,
      {gl_names_(static_cast<unsigned>(call.min_filter)), gl_names_(static_cast<unsigned>(call.mag_filter)),
       GlSampler().wrap, bounded(call.base_level), bounded(call.max_level)}});
  const std::string prefix = call.sampler_prefix == 0 ? "" : call.sampler_prefix == 'i' ? "i" : "u";
  emit(GlDraw{id, Id::none, prefix + "sampler" + gl_target(target).sampler, bounded(call.bound_unit),
              bounded(call.sampler_unit)},
       {});
}

void Translator::draw_vertices(const GlVertices& call) {
  const Id id = gl_objects_[call.object].id;
  const std::string type = gl_names_(static_cast<unsigned>(call.type));
  if (id == Id::none || call.count == 0 || call.count >> 31 != 0 || call.first != 0 || call.components - 1 >= 4 ||
      !is_among(gl_pixel_types(), type))
    return use(id, false);
  imply_context(true);
  emit(GlDrawArrays{{id, bounded(call.offset_bytes)},
                    Id::none,
                    bounded(call.components),
                    type,
                    false,
                    bounded(call.stride_bytes),
                    bounded(call.count)},
       {});
}

void Translator::transfer_pixels(const GlPixelTransfer& call) {
  const Id id = gl_objects_[call.object].id;
  const GlPixels pixels{{id, bounded(call.offset_bytes)},
                        gl_names_(static_cast<unsigned>(call.format)),
                        gl_names_(static_cast<unsigned>(call.type)),
                        std::max<std::int64_t>(bounded(call.alignment), 1),
                        bounded(call.row_length)};
  if (id == Id::none || !is_among(gl_pixel_formats(), pixels.format) || !is_among(gl_pixel_types(), pixels.type))
    return use(id, call.packs != 0);
  imply_context(true);
  emit(GlTexCopy{Id::none, 0, {}, bounded(call.size), pixels, call.packs != 0}, {});
}

}  // namespace texscope::watch
