// Carries out the GL calls that make objects and move data.
#include "app/gl/scenario_gl.hpp"

#include <limits>

#include "app/gl/gl_names.hpp"
#include "core/events/gl_formats.hpp"
#include "core/events/regions.hpp"
#include "core/steps/gl_pixels.hpp"

namespace texscope {
namespace {

/// For the calls that take the size of the client's memory, whose range was checked before they got here.
constexpr GLsizei any_size = std::numeric_limits<GLsizei>::max();

struct Box {
  GLint x, y, z;
  GLsizei width, height, depth;

  Box(Position at, Extent size)
      : x(static_cast<GLint>(at.x)),
        y(static_cast<GLint>(at.y)),
        z(static_cast<GLint>(at.z)),
        width(static_cast<GLsizei>(size.width)),
        height(static_cast<GLsizei>(size.height)),
        depth(static_cast<GLsizei>(size.depth)) {}
};

void set_pixel_store(const GlPixels& pixels, bool pack) {
  glPixelStorei(pack ? GL_PACK_ALIGNMENT : GL_UNPACK_ALIGNMENT, static_cast<GLint>(pixels.alignment));
  glPixelStorei(pack ? GL_PACK_ROW_LENGTH : GL_UNPACK_ROW_LENGTH, static_cast<GLint>(pixels.row_length));
  glPixelStorei(pack ? GL_PACK_IMAGE_HEIGHT : GL_UNPACK_IMAGE_HEIGHT, static_cast<GLint>(pixels.image_height));
}

std::byte* advanced(const std::byte* data, std::int64_t bytes) {
  return std::bit_cast<std::byte*>(std::bit_cast<std::intptr_t>(data) + bytes);  // it may be an offset into a buffer
}

/// Face by face: NVIDIA's driver 580 overruns the client's memory when a whole cube map is moved in one call.
void transfer_faces(GLuint texture, GLint level, const Box& box, const GlPixels& pixels, std::byte* data, bool read) {
  const GLenum format = gl_enum(pixels.format);
  const GLenum type = gl_enum(pixels.type);
  const std::int64_t face_bytes = region_of(pixels, {box.width, box.height}).slice_pitch_bytes;
  glBindTexture(GL_TEXTURE_CUBE_MAP, texture);
  for (GLint i = 0; i < box.depth; ++i, data = advanced(data, face_bytes)) {
    const GLenum face = box.z + i < 6 ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + box.z + i : GL_NONE;
    GLint side = 0;
    glGetTexLevelParameteriv(face, level, GL_TEXTURE_WIDTH, &side);
    if (!read) {
      glTexSubImage2D(face, level, box.x, box.y, box.width, box.height, format, type, data);
    } else if (box.x == 0 && box.y == 0 && box.width == side && box.height == side) {
      glGetTexImage(face, level, format, type, data);
    } else {
      glGetTextureSubImage(texture, level, box.x, box.y, box.z + i, box.width, box.height, 1, format, type, any_size,
                           data);
    }
  }
  glBindTexture(GL_TEXTURE_CUBE_MAP, 0);
}

void transfer(GLuint texture, TextureKind kind, GLint level, const Box& box, const GlPixels& pixels, std::byte* data,
              bool read) {
  const GLenum format = gl_enum(pixels.format);
  const GLenum type = gl_enum(pixels.type);
  if (kind == TextureKind::cube) {
    transfer_faces(texture, level, box, pixels, data, read);
  } else if (read) {
    glGetTextureSubImage(texture, level, box.x, box.y, box.z, box.width, box.height, box.depth, format, type, any_size,
                         data);
  } else if (kind == TextureKind::array_1d) {
    glTextureSubImage1D(texture, level, box.x, box.width, format, type, data);
  } else if (kind == TextureKind::array_2d) {
    glTextureSubImage2D(texture, level, box.x, box.y, box.width, box.height, format, type, data);
  } else {
    glTextureSubImage3D(texture, level, box.x, box.y, box.z, box.width, box.height, box.depth, format, type, data);
  }
}

/// The texture is bound to `target`.
void specify(GLenum target, int dimensions, const GlTexImage& call, const GlPixels& pixels, const std::byte* data) {
  const Box box({}, call.size);
  const GLenum internal = gl_enum(call.internal_format);
  if (call.levels) {
    const auto levels = static_cast<GLsizei>(*call.levels);
    if (dimensions == 1) return glTexStorage1D(target, levels, internal, box.width);
    if (dimensions == 2) return glTexStorage2D(target, levels, internal, box.width, box.height);
    return glTexStorage3D(target, levels, internal, box.width, box.height, box.depth);
  }
  const auto with = [&](auto function, GLenum to, const std::byte* from, auto... sides) {
    function(to, static_cast<GLint>(call.level), static_cast<GLint>(internal), sides..., 0, gl_enum(pixels.format),
             gl_enum(pixels.type), from);
  };
  if (dimensions == 1) return with(glTexImage1D, target, data, box.width);
  if (dimensions == 3) return with(glTexImage3D, target, data, box.width, box.height, box.depth);
  if (target != GL_TEXTURE_CUBE_MAP) return with(glTexImage2D, target, data, box.width, box.height);
  const std::int64_t face_bytes = call.from ? region_of(pixels, call.size).slice_pitch_bytes : 0;
  for (int face = 0; face < 6; ++face) {
    with(glTexImage2D, GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, advanced(data, face * face_bytes), box.width, box.height);
  }
}

/// A driver may answer with the unsized format that it was asked for, so the channels' bits decide.
std::string real_format_of(GLenum target, const GlTexImage& call) {
  const GlFormat& asked = gl_format(call.internal_format);
  if (asked.sized == asked.name || target == GL_RENDERBUFFER) return asked.sized;
  const GLenum image = target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X : target;
  GLint bits = 0;
  GLint type = 0;
  glGetTexLevelParameteriv(image, static_cast<GLint>(call.level), GL_TEXTURE_RED_SIZE, &bits);
  glGetTexLevelParameteriv(image, static_cast<GLint>(call.level), GL_TEXTURE_RED_TYPE, &type);
  const Scalar scalar = type == GL_FLOAT ? (bits == 16 ? Scalar::f16 : Scalar::f32)
                        : bits == 16     ? Scalar::u16
                                         : Scalar::u8;
  return gl_format_for({scalar, asked.channels}).name;
}

}  // namespace

ScenarioGl::ScenarioGl(GlSession& session) : session_(session) {
  glCreateFramebuffers(1, &framebuffer_);
  glCreateVertexArrays(1, &vertex_array_);
  glCreateRenderbuffers(1, &spare_colour_);
  glNamedRenderbufferStorage(spare_colour_, GL_RGBA8, 1, 1);
}

ScenarioGl::~ScenarioGl() {
  while (!objects_.empty()) remove(objects_.begin()->first, objects_.begin()->second.first);
  for (const auto& [id, fence] : fences_) glDeleteSync(fence);
  glDeleteFramebuffers(1, &framebuffer_);
  glDeleteVertexArrays(1, &vertex_array_);
  glDeleteRenderbuffers(1, &spare_colour_);
}

unsigned ScenarioGl::name_of(Id object) const {
  const auto found = objects_.find(object);
  return found == objects_.end() ? 0 : found->second.second;
}

unsigned ScenarioGl::enumerant(const std::string& name) const { return gl_enum(name); }

Outcome ScenarioGl::execute(const Call& call, const Ledger& ledger, std::byte* host) {
  Outcome outcome;
  while (glGetError() != GL_NO_ERROR) {
  }
  // GL gives a deleted name to the next new object, so using one could hit anything.
  bool deleted = false;
  for (const Effect& effect : effects_of({call}, ledger)) deleted = deleted || ledger[effect.through].destroyed;
  if (deleted) return {.gl_error = "GL_INVALID_OPERATION"};
  std::visit([&](const auto& each) { perform(each, {ledger, host, outcome}); }, call);
  if (const GLenum error = glGetError(); error != GL_NO_ERROR) outcome.gl_error = gl_name(error);
  glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
  return outcome;
}

void ScenarioGl::perform(const GlCreate& call, const Context& /*context*/) {
  GLuint name = 0;
  if (call.kind == Kind::gl_buffer) glCreateBuffers(1, &name);
  if (call.kind == Kind::gl_texture) glCreateTextures(gl_enum(call.target), 1, &name);
  if (call.kind == Kind::gl_renderbuffer) glCreateRenderbuffers(1, &name);
  objects_[call.id] = {call.kind, name};
}

void ScenarioGl::remove(Id id, Kind kind) {
  const GLuint name = name_of(id);
  (kind == Kind::gl_buffer    ? glDeleteBuffers
   : kind == Kind::gl_texture ? glDeleteTextures
                              : glDeleteRenderbuffers)(1, &name);
  objects_.erase(id);
}

void ScenarioGl::perform(const Destroy& call, const Context& /*context*/) { remove(call.target.base, call.as); }

void ScenarioGl::perform(const GlBufferData& call, const Context& context) {
  const bool filled = call.from && context.host != nullptr;
  // Measured on NVIDIA's driver 580: a glClearNamedBufferData here can land after the next glNamedBufferSubData.
  const Bytes zeros = filled ? Bytes() : Bytes::zeroed(call.size_bytes);
  glNamedBufferData(name_of(call.buffer), call.size_bytes,
                    filled ? context.host + call.from->offset_bytes : zeros.data(), GL_DYNAMIC_DRAW);
}

void ScenarioGl::perform(const GlBufferCopy& call, const Context& context) {
  if (context.host == nullptr) return;
  std::byte* const host = context.host + call.host.offset_bytes;
  if (call.to_host)
    return glGetNamedBufferSubData(name_of(call.buffer.base), call.buffer.offset_bytes, call.size_bytes, host);
  glNamedBufferSubData(name_of(call.buffer.base), call.buffer.offset_bytes, call.size_bytes, host);
}

std::byte* ScenarioGl::bind_pixels(const GlPixels& pixels, bool pack, const Context& context) const {
  set_pixel_store(pixels, pack);
  glBindBuffer(pack ? GL_PIXEL_PACK_BUFFER : GL_PIXEL_UNPACK_BUFFER, name_of(pixels.pointer.base));
  return advanced(context.host, pixels.pointer.offset_bytes);
}

void ScenarioGl::zero(const Resource& image, const GlTexImage& call, const std::string& real_format) {
  const GlFormat& format = gl_format(real_format);
  if (image.kind == Kind::gl_renderbuffer) {
    Resource made = image;
    made.gl_real_format = real_format;
    made.gl_levels = 1;
    made.shape = {TextureKind::array_2d, format.stored, call.size};
    return upload(made, Bytes::zeroed(made.shape.bytes()).data());
  }
  const GlPixels pixels = packed_pixels({}, format.stored, format);
  for (std::int64_t level = call.level; level < call.levels.value_or(call.level + 1); ++level) {
    glClearTexImage(name_of(image.id), static_cast<GLint>(level), gl_enum(pixels.format), gl_enum(pixels.type),
                    nullptr);
  }
}

void ScenarioGl::perform(const GlTexImage& call, const Context& context) {
  const Resource& image = context.ledger[call.texture];
  const GlFormat& format = gl_format(call.internal_format);
  const GLenum target = gl_enum(image.gl_target);
  if (image.kind == Kind::gl_renderbuffer) {
    const Box box({}, call.size);
    glNamedRenderbufferStorage(name_of(image.id), gl_enum(format.sized), box.width, box.height);
  } else {
    glBindTexture(target, name_of(image.id));
    specify(target, gl_target(image.gl_target).dimensions, call,
            call.from.value_or(packed_pixels({}, format.stored, format)),
            call.from ? bind_pixels(*call.from, false, context) : nullptr);
  }
  if (const GLenum error = glGetError(); error != GL_NO_ERROR) {
    context.outcome.gl_error = gl_name(error);
  } else {
    context.outcome.real_format = real_format_of(target, call);
    if (!call.from && call.size.count() > 0) zero(image, call, context.outcome.real_format);
  }
  if (image.kind == Kind::gl_texture) glBindTexture(target, 0);
}

void ScenarioGl::perform(const GlTexCopy& call, const Context& context) {
  const Resource& image = context.ledger[call.texture];
  const Box box(call.at, call.size);
  std::byte* const data = bind_pixels(call.pixels, call.read, context);
  if (call.size.width == 0 || call.size.height == 0 || call.size.depth == 0) return;
  if (image.kind == Kind::gl_texture) {
    return transfer(name_of(image.id), gl_target(image.gl_target).kind, static_cast<GLint>(call.level), box,
                    call.pixels, data, call.read);
  }
  attach(image, 0, 0);
  glReadPixels(box.x, box.y, box.width, box.height, gl_enum(call.pixels.format), gl_enum(call.pixels.type), data);
}

void ScenarioGl::perform(const GlTexParameters& call, const Context& context) {
  const GlSampler& old = context.ledger[call.texture].gl_sampler;
  const auto set = [&](GLenum parameter, std::int64_t value) {
    glTextureParameteri(name_of(call.texture), parameter, static_cast<GLint>(value));
  };
  if (call.sampler.min_filter != old.min_filter) set(GL_TEXTURE_MIN_FILTER, gl_enum(call.sampler.min_filter));
  if (call.sampler.mag_filter != old.mag_filter) set(GL_TEXTURE_MAG_FILTER, gl_enum(call.sampler.mag_filter));
  for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R}) {
    if (call.sampler.wrap != old.wrap) set(axis, gl_enum(call.sampler.wrap));
  }
  if (call.sampler.base_level != old.base_level) set(GL_TEXTURE_BASE_LEVEL, call.sampler.base_level);
  if (call.sampler.max_level != old.max_level) set(GL_TEXTURE_MAX_LEVEL, call.sampler.max_level);
}

void ScenarioGl::perform(const GlGenerateMipmap& call, const Context& /*context*/) {
  glGenerateTextureMipmap(name_of(call.texture));
}

void ScenarioGl::perform(const GlTexBuffer& call, const Context& /*context*/) {
  glTextureBuffer(name_of(call.texture), gl_enum(call.internal_format), name_of(call.buffer));
}

void ScenarioGl::perform(const GlSync& call, const Context& /*context*/) {
  constexpr GLuint64 minute_in_nanoseconds = 60'000'000'000;
  switch (call.what) {
    case GlSync::What::finish: return glFinish();
    case GlSync::What::fence: fences_[call.fence] = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0); return;
    case GlSync::What::wait: glClientWaitSync(fences_[call.fence], GL_SYNC_FLUSH_COMMANDS_BIT, minute_in_nanoseconds);
  }
}

void ScenarioGl::move_levels(const Resource& object, std::byte* bytes, bool down) {
  const ArrayShape& shape = object.shape;
  const GlPixels pixels = packed_pixels({}, shape.format, gl_format(object.gl_real_format));
  set_pixel_store(pixels, down);
  if (object.kind == Kind::gl_texture) {
    for (int level = 0; level < shape.levels; ++level) {
      if ((object.gl_levels >> level & 1) == 0) continue;
      transfer(name_of(object.id), shape.kind, level, {{}, shape.level_size(level)}, pixels,
               bytes + shape.level_offset_bytes(level), down);
    }
    return;
  }
  // A renderbuffer has no transfers of its own, so its bytes pass through a texture.
  const Box box({}, shape.size);
  GLuint between = 0;
  glCreateTextures(GL_TEXTURE_2D, 1, &between);
  glTextureStorage2D(between, 1, gl_enum(object.gl_real_format), box.width, box.height);
  glTextureParameteri(between, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTextureParameteri(between, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  if (down)
    glCopyImageSubData(name_of(object.id), GL_RENDERBUFFER, 0, 0, 0, 0, between, GL_TEXTURE_2D, 0, 0, 0, 0, box.width,
                       box.height, 1);
  transfer(between, TextureKind::array_2d, 0, box, pixels, bytes, down);
  if (!down)
    glCopyImageSubData(between, GL_TEXTURE_2D, 0, 0, 0, 0, name_of(object.id), GL_RENDERBUFFER, 0, 0, 0, 0, box.width,
                       box.height, 1);
  glDeleteTextures(1, &between);
}

void ScenarioGl::download(const Resource& object, std::byte* bytes) {
  if (object.kind == Kind::gl_buffer) return glGetNamedBufferSubData(name_of(object.id), 0, object.size_bytes, bytes);
  if (object.gl_levels != 0) move_levels(object, bytes, true);
}

void ScenarioGl::upload(const Resource& object, const std::byte* bytes) {
  if (object.kind == Kind::gl_buffer) return glNamedBufferSubData(name_of(object.id), 0, object.size_bytes, bytes);
  if (object.gl_levels != 0) move_levels(object, const_cast<std::byte*>(bytes), false);
}

}  // namespace texscope
