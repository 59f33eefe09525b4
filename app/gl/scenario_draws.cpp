// Carries out the GL calls that run shaders.
#include <fmt/format.h>

#include <algorithm>

#include "app/gl/draw_shader.hpp"
#include "app/gl/gl_names.hpp"
#include "app/gl/scenario_gl.hpp"
#include "core/base/embedded.hpp"
#include "core/events/gl_formats.hpp"
#include "core/events/regions.hpp"

namespace texscope {
namespace {

std::string shader(std::string_view name, const std::string& definitions = "") {
  return fmt::format("#version 450 core\n{}{}", definitions, embedded(fmt::format("shaders/{}", name)));
}

std::string fragment_shader(const GlDraw& call) {
  if (!call.shader.empty())
    return call.shader.find("#version") == std::string::npos ? "#version 450 core\n#line 1\n" + call.shader
                                                             : call.shader;
  return draw_shader(call.sampler, call.lod.has_value());
}

/// "float", "uvec2".
std::string glsl_type(const std::string& prefix, std::int64_t channels) {
  if (channels > 1) return fmt::format("{}vec{}", prefix, channels);
  return prefix.empty() ? "float" : prefix == "u" ? "uint" : "int";
}

void set_size(GLuint program, Extent size) {
  glUniform3i(glGetUniformLocation(program, "size"), static_cast<GLint>(size.width), static_cast<GLint>(size.height),
              static_cast<GLint>(size.depth));
}

}  // namespace

std::string draw_shader(const std::string& sampler, bool with_lod) {
  const std::size_t stem = sampler.find("sampler");
  return shader("scenario_draw.frag",
                fmt::format("#define SAMPLER {}\n#define COLOR {}vec4\n#define SHAPE_{}\n{}", sampler,
                            sampler.substr(0, stem), sampler.substr(stem + 7), with_lod ? "#define WITH_LOD\n" : ""));
}

GLuint ScenarioGl::use_program(const GlSession::Stages& stages, const Context& context) {
  const GlSession::Program& program = session_.program(stages);
  context.outcome.compile_log = program.errors;
  glUseProgram(program.name);
  glBindVertexArray(vertex_array_);
  return program.name;
}

void ScenarioGl::attach(const Resource& image, std::int64_t level, std::int64_t slice) const {
  if (image.kind == Kind::gl_renderbuffer) {
    glNamedFramebufferRenderbuffer(framebuffer_, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, name_of(image.id));
  } else if (image.shape.kind == TextureKind::array_1d || image.shape.kind == TextureKind::array_2d) {
    glNamedFramebufferTexture(framebuffer_, GL_COLOR_ATTACHMENT0, name_of(image.id), static_cast<GLint>(level));
  } else {
    glNamedFramebufferTextureLayer(framebuffer_, GL_COLOR_ATTACHMENT0, name_of(image.id), static_cast<GLint>(level),
                                   static_cast<GLint>(slice));
  }
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
}

void ScenarioGl::perform(const GlDraw& call, const Context& context) {
  const GLuint program = use_program(
      {{GL_VERTEX_SHADER, shader("scenario_cover.vert")}, {GL_FRAGMENT_SHADER, fragment_shader(call)}}, context);
  if (program == 0) return;
  const Resource& target = context.ledger[call.target];
  const Extent size = target.shape.size;
  // llvmpipe keeps a draw's textures, deleted or not, until a later draw takes its place, which is the first that is
  // free. So a large draw waits for that place, and an empty one follows it.
  constexpr std::int64_t large_bytes = 16 << 20;
  const bool large = target.size_bytes >= large_bytes;
  if (large) glFinish();
  const auto unit = static_cast<GLuint>(call.bound_unit);
  glBindTextureUnit(unit, name_of(call.texture));
  glUniform1i(glGetUniformLocation(program, "source"), static_cast<GLint>(call.sampler_unit));
  glUniform1f(glGetUniformLocation(program, "lod"), static_cast<float>(call.lod.value_or(0)));
  set_size(program, size);
  glViewport(0, 0, static_cast<GLsizei>(size.width), static_cast<GLsizei>(size.height));
  for (GLint slice = 0; slice < std::max<std::int64_t>(size.depth, 1); ++slice) {
    attach(target, 0, slice);
    glUniform1i(glGetUniformLocation(program, "slice"), slice);
    glDrawArrays(GL_TRIANGLES, 0, 3);
  }
  glBindTextureUnit(unit, 0);
  glNamedFramebufferRenderbuffer(framebuffer_, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, spare_colour_);
  if (!large) return;
  glFinish();
  glDisable(GL_DEBUG_OUTPUT);  // It is not the user's draw.
  glDrawArrays(GL_TRIANGLES, 0, 3);
  glEnable(GL_DEBUG_OUTPUT);
}

void ScenarioGl::perform(const GlDrawArrays& call, const Context& context) {
  const std::string definitions = fmt::format("#define VALUE {}\n", glsl_type("", call.components));
  if (call.count == 0 || use_program({{GL_VERTEX_SHADER, shader("scenario_points.vert", definitions)}}, context) == 0)
    return;
  // A read past a buffer's end is undefined, and takes a software driver's process down.
  const Region all = region_of(call);
  const std::int64_t room_bytes = context.ledger[call.vertices.base].size_bytes - all.offset_bytes - all.size.width;
  const std::int64_t count =
      all.offset_bytes < 0 || room_bytes < 0 ? 0 : std::min(call.count, room_bytes / all.row_pitch_bytes + 1);
  if (count < call.count) context.outcome.undefined = "the draw reads past its vertex buffer";
  glNamedFramebufferRenderbuffer(framebuffer_, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, spare_colour_);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  glBindBuffer(GL_ARRAY_BUFFER, name_of(call.vertices.base));
  glVertexAttribPointer(0, static_cast<GLint>(call.components), gl_enum(call.type),
                        call.normalized ? GL_TRUE : GL_FALSE, static_cast<GLsizei>(call.stride_bytes),
                        std::bit_cast<const void*>(call.vertices.offset_bytes));
  glEnableVertexAttribArray(0);
  glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, name_of(call.target));
  glEnable(GL_RASTERIZER_DISCARD);
  glBeginTransformFeedback(GL_POINTS);
  glDrawArrays(GL_POINTS, 0, static_cast<GLsizei>(count));
  glEndTransformFeedback();
  glDisable(GL_RASTERIZER_DISCARD);
  glDisableVertexAttribArray(0);
  glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, 0);
  glBindBuffer(GL_ARRAY_BUFFER, 0);
}

void ScenarioGl::perform(const GlCompute& call, const Context& context) {
  const GlFormat& format = gl_format(call.format);
  const std::string prefix = format.glsl_prefix();
  std::string qualifier = format.name.substr(3);
  std::ranges::transform(qualifier, qualifier.begin(),
                         [](char letter) { return static_cast<char>(std::tolower(letter)); });
  std::string definitions = fmt::format(
      "#define COLOR {}\n#define ELEMENT {}\n#define CHANNELS {}\n#define FORMAT {}\n", glsl_type(prefix, 4),
      glsl_type(prefix, format.channels), std::string_view("xyzw").substr(0, format.channels), qualifier);
  for (const GLuint binding : {0, 1}) {
    const Resource& object = context.ledger[binding == 0 ? call.from : call.to];
    if (object.kind == Kind::gl_buffer) {
      glBindBufferBase(GL_SHADER_STORAGE_BUFFER, binding, name_of(object.id));
      continue;
    }
    const GlTarget& target = gl_target(object.gl_target);
    const char* const at = target.kind == TextureKind::linear     ? "index"
                           : target.kind == TextureKind::array_1d ? "at.x"
                           : target.kind == TextureKind::array_2d ? "at.xy"
                                                                  : "at";
    definitions += fmt::format("#define {0}_IMAGE {1}image{2}\n#define {0}_AT {3}\n", binding == 0 ? "FROM" : "TO",
                               prefix, target.sampler, at);
    glBindImageTexture(binding, name_of(object.id), 0, GL_TRUE, 0, binding == 0 ? GL_READ_ONLY : GL_WRITE_ONLY,
                       gl_enum(call.format));
  }
  if (const GLuint program = use_program({{GL_COMPUTE_SHADER, shader("scenario_copy.comp", definitions)}}, context)) {
    set_size(program, call.size);
    const auto groups = [](std::int64_t side) { return static_cast<GLuint>((side + 15) / 16); };
    glDispatchCompute(groups(call.size.width), groups(call.size.height), static_cast<GLuint>(call.size.depth));
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
  }
  glBindImageTextures(0, 2, nullptr);
  glBindBuffersBase(GL_SHADER_STORAGE_BUFFER, 0, 2, nullptr);
}

}  // namespace texscope
