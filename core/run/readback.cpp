// The calls that bring a check's result to the host, and those that send it through interop to be drawn.
#include "core/run/readback.hpp"

#include <algorithm>

#include "core/events/gl_formats.hpp"
#include "core/steps/gl_pixels.hpp"

namespace texscope {
namespace {

std::int64_t next_event(const Step& step) { return step.ledger().event_count(); }

/// A host block for the texels; the calls that fill it follow.
Readback begin_readback(Step& step, TexelType type, Extent size, std::int64_t first_event) {
  const Readback readback{step.interpreter().new_id(), type, size, first_event};
  step.interpreter().stamp.name = "result";
  step.emit(AllocateHost{readback.host, Image::zeroed(type, size).bytes}, "host");
  step.interpreter().stamp.name.clear();
  return readback;
}

void take_context(Step& step) {
  if (!step.ledger().context_thread()) step.emit(MakeCurrent{}, "makeCurrent");
}

/// Packed texels at `to`, from memory by its pitch, or from an array.
Copy packing_copy(Step& step, Pointer from, Pointer to, TexelType type, Extent size) {
  const Resource& resource = step.ledger()[from.base];
  const std::int64_t row_bytes = size.width * type.bytes();
  Copy copy{Form::volume, {from, resource.kind == Kind::array}, {to, false, row_bytes, size.height}, size};
  if (copy.from.as_array) return copy;
  copy.size.width = row_bytes;
  const Intent& meant = step.intent(from.base);
  const bool pitched = resource.allocation.form != Form::flat;
  copy.from.pitch_bytes =
      step.integer("pitch_bytes", pitched ? resource.pitch_bytes : std::max(meant.pitch_bytes, row_bytes));
  copy.from.slice_rows = resource.allocation.form == Form::volume ? resource.allocation.size.height : size.height;
  if (copy.from.pitch_bytes == row_bytes && copy.from.slice_rows == size.height)
    return {Form::flat, {from}, {to}, {size.count() * type.bytes()}};
  return copy;
}

Extent overlap(Extent a, Extent b) {
  return {std::min(a.width, b.width), std::min(a.height, b.height), std::min(a.depth, b.depth)};
}

Readback read_gl_image(Step& step, const Resource& image, TexelType type, Extent size) {
  const int level = static_cast<int>(step.integer("level", 0, {0, 30}));
  const GlFormat& format = gl_format(image.gl_levels == 0 ? "GL_RGBA8" : image.gl_real_format);
  // GL converts to the type asked for. Floats keep their precision, unless a draw's are to be compared with integers.
  const bool rounds = format.reads == GlFormat::Reads::real && !is_float(type.scalar) && size_bytes(type.scalar) < 4;
  const bool scales = format.reads == GlFormat::Reads::normalized && type.scalar == Scalar::f32;
  type = {rounds || scales ? type.scalar : format.stored.scalar, std::min(type.channels, 4)};
  Readback readback = begin_readback(step, type, overlap(size, image.shape.level_size(level)), next_event(step));
  const GlPixels pixels = packed_pixels({readback.host}, type, format);
  step.emit(GlTexCopy{image.id, level, {}, readback.size, pixels, true}, "glGetTexImage");
  return readback;
}

Pointer level_of(Step& step, Pointer from) {
  if (step.ledger()[from.base].kind != Kind::mipmapped_array) return from;
  const Id level = step.interpreter().new_id();
  step.interpreter().stamp.name = step.ledger()[from.base].name;
  step.emit(GetLevel{level, from.base, step.integer("level")}, "cudaGetMipmappedArrayLevel");
  return {level};
}

}  // namespace

Readback read_back(Step& step, Pointer from, TexelType type, Extent size) {
  const std::int64_t first_event = next_event(step);
  from = level_of(step, from);
  const Resource& resource = step.ledger()[from.base];
  Readback readback;
  if (resource.kind == Kind::gl_buffer || resource.is_gl_image()) take_context(step);
  if (resource.is_gl_image() && resource.shape.kind != TextureKind::linear) {
    readback = read_gl_image(step, resource, type, size);
  } else if (step.ledger()[resource.storage].kind == Kind::gl_buffer && resource.kind != Kind::memory) {
    readback = begin_readback(step, type, size, first_event);
    step.emit(GlBufferCopy{{resource.storage, from.offset_bytes}, {readback.host}, size.count() * type.bytes(), true},
              "glGetBufferSubData");
  } else {
    const bool array = resource.kind == Kind::array && !resource.null;
    readback = begin_readback(step, array ? resource.shape.format : type,
                              array ? overlap(size, resource.shape.size) : size, first_event);
    step.emit(Synchronize{}, "cudaDeviceSynchronize");
    const Copy copy = packing_copy(step, from, {readback.host}, readback.type, readback.size);
    step.emit(copy, copy.form == Form::flat ? "cudaMemcpy" : "cudaMemcpy3D");
  }
  readback.last_event = next_event(step) - 1;
  return readback;
}

void show_in_gl(Step& step, std::int64_t max_texels, CheckPlan& plan) {
  plan.gl_added = true;
  const Readback& result = plan.result;
  Interpreter& interpreter = step.interpreter();
  if (!interpreter.trace.events[result.last_event].outcome.ok()) {
    plan.gl_missing = "There is no result to draw.";
    return;
  }
  if (result.size.count() > max_texels) {
    plan.gl_missing = "It was not drawn in this run.";
    return;
  }
  // What GL has no format for travels as plain words, and every shape as rows that any GL can hold.
  TexelType texel = result.type;
  if (size_bytes(texel.scalar) == 8) texel = {Scalar::u32, 1};
  if (texel.channels == 3 || texel.channels > 4) texel.channels = 1;
  constexpr std::int64_t max_side = 16384;
  const std::int64_t count = result.size.count() * result.type.bytes() / texel.bytes();
  const std::int64_t width =
      result.size.width <= max_side && count / result.size.width <= max_side ? result.size.width : max_side;
  const Extent size{width, (count + width - 1) / width};
  const GlFormat& format = gl_format_for(texel, true);

  const std::int64_t first_event = next_event(step);
  const auto [buffer, shared, mapped, texture, screen] = std::array{
      interpreter.new_id(), interpreter.new_id(), interpreter.new_id(), interpreter.new_id(), interpreter.new_id()};
  try {
    take_context(step);
    step.emit(GlCreate{buffer, Kind::gl_buffer}, "glGenBuffers");
  } catch (const RunError& error) {
    plan.gl_missing = error.what();  // a scenario without GL steps can do without GL
    return;
  }
  const Readback drawn = begin_readback(step, texel, size, first_event);
  step.emit(GlBufferData{buffer, size.count() * texel.bytes()}, "glBufferData");
  step.emit(Register{shared, buffer}, "cudaGraphicsGLRegisterBuffer");
  step.emit(Map{{shared}}, "cudaGraphicsMapResources");
  step.emit(GetMapped{mapped, shared}, "cudaGraphicsResourceGetMappedPointer");
  Copy copy = *interpreter.trace.events[result.last_event].as<Copy>();
  copy.to.pointer = {mapped};
  step.emit(copy, "cudaMemcpy");
  step.emit(Map{{shared}, true}, "cudaGraphicsUnmapResources");
  const auto make_texture = [&](Id id) {
    step.emit(GlCreate{id, Kind::gl_texture, "GL_TEXTURE_2D"}, "glGenTextures");
    step.emit(GlTexImage{id, format.name, size, 0, 1}, "glTexStorage2D");
  };
  // Each object comes late and goes early, since a software GL keeps them all in this process's memory.
  make_texture(texture);
  step.emit(GlTexParameters{texture, {"GL_NEAREST", "GL_NEAREST"}}, "glTexParameter");
  step.emit(GlTexCopy{texture, 0, {}, size, packed_pixels({buffer}, texel, format)}, "glTexSubImage2D");
  step.emit(Destroy{{shared}, Kind::registration}, "cudaGraphicsUnregisterResource");
  step.emit(Destroy{{buffer}, Kind::gl_buffer}, "glDeleteBuffers");
  make_texture(screen);
  step.emit(GlDraw{texture, screen, format.glsl_prefix() + "sampler2D"}, "draw");
  step.emit(Destroy{{texture}, Kind::gl_texture}, "glDeleteTextures");
  step.emit(GlTexCopy{screen, 0, {}, size, packed_pixels({drawn.host}, texel, format), true}, "glGetTexImage");
  plan.gl = {drawn.host, result.type, result.size, first_event, next_event(step) - 1};
}

}  // namespace texscope
