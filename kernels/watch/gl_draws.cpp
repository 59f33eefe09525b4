// Finds the registered objects that a draw samples, takes vertices from, or draws into.
#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "kernels/watch/gl_state.hpp"

namespace texscope::watch {
namespace {

using What = GlName::What;

struct SamplerType {
  GLenum type;
  GLenum target;
  GLenum binding;
  char prefix;
};

// clang-format off
#define SAMPLERS(shape, target)                                                   \
  {GL_SAMPLER_##shape, GL_TEXTURE_##target, GL_TEXTURE_BINDING_##target, 0},       \
  {GL_INT_SAMPLER_##shape, GL_TEXTURE_##target, GL_TEXTURE_BINDING_##target, 'i'}, \
  {GL_UNSIGNED_INT_SAMPLER_##shape, GL_TEXTURE_##target, GL_TEXTURE_BINDING_##target, 'u'}
constexpr std::array<SamplerType, 15> sampler_types = {{
    SAMPLERS(2D, 2D), SAMPLERS(3D, 3D), SAMPLERS(CUBE, CUBE_MAP), SAMPLERS(2D_ARRAY, 2D_ARRAY),
    SAMPLERS(2D_RECT, RECTANGLE)}};
// clang-format on

constexpr GLint searched_units = 16;

GLint of_unit(GLenum what, GLint unit) {
  GLint value = 0;
  REAL(glGetIntegeri_v)(what, unit, &value);
  return value;
}

void record_sample(const Head& head, const SamplerType& sampler, GLint sampler_unit, GLint bound_unit) {
  const GLuint texture = of_unit(sampler.binding, bound_unit);
  const GlName object = named(What::texture, texture);
  if (!is_registered(object) && !is_fed(object)) return;
  const GLuint overrides = of_unit(GL_SAMPLER_BINDING, bound_unit);
  const auto parameter = [&](GLenum what, bool of_sampler) {
    GLint value = 0;
    of_sampler ? REAL(glGetSamplerParameteriv)(overrides, what, &value)
               : REAL(glGetTextureParameteriv)(texture, what, &value);
    return word(value);
  };
  record(head, ask_about(object));
  record(head,
         GlSample{object, sampler.target, word(sampler.prefix), word(sampler_unit), word(bound_unit),
                  parameter(GL_TEXTURE_MIN_FILTER, overrides != 0), parameter(GL_TEXTURE_MAG_FILTER, overrides != 0),
                  parameter(GL_TEXTURE_BASE_LEVEL, false), parameter(GL_TEXTURE_MAX_LEVEL, false)});
}

void record_samplers(const Head& head, GLuint program) {
  GLint linked = GL_FALSE;
  GLint uniforms = 0;
  REAL(glGetProgramiv)(program, GL_LINK_STATUS, &linked);
  if (linked == GL_TRUE) REAL(glGetProgramiv)(program, GL_ACTIVE_UNIFORMS, &uniforms);
  std::vector<std::pair<const SamplerType*, GLint>> samplers;
  for (GLint index = 0; index < uniforms; ++index) {
    std::array<char, 256> name{};
    GLint length = 0;
    GLenum type = 0;
    REAL(glGetActiveUniform)(program, index, name.size(), nullptr, &length, &type, name.data());
    const auto* sampler = std::ranges::find(sampler_types, type, &SamplerType::type);
    const GLint location = sampler == sampler_types.end() ? -1 : REAL(glGetUniformLocation)(program, name.data());
    if (location >= 0) REAL(glGetUniformiv)(program, location, &samplers.emplace_back(sampler, 0).second);
  }
  for (const auto& [sampler, unit] : samplers) {
    if (unit < 0 || unit >= gl_integer(GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS)) continue;
    record_sample(head, *sampler, unit, unit);
    // The only sampler finds nothing, and a registered texture is on another unit.
    if (samplers.size() > 1 || of_unit(sampler->binding, unit) != 0) continue;
    for (GLint other = 0; other < searched_units; ++other) record_sample(head, *sampler, unit, other);
  }
}

void record_fixed_texture(const Head& head) {
  const GLint unit = gl_integer(GL_ACTIVE_TEXTURE) - GL_TEXTURE0;
  if (unit >= gl_integer(GL_MAX_TEXTURE_UNITS)) return;
  for (const SamplerType& sampler : sampler_types) {
    if (sampler.prefix == 0 && sampler.target != GL_TEXTURE_2D_ARRAY && REAL(glIsEnabled)(sampler.target) == GL_TRUE)
      record_sample(head, sampler, unit, unit);
  }
}

void record_vertices(const Head& head, GLint first, GLsizei count) {
  for (GLint index = std::min(gl_integer(GL_MAX_VERTEX_ATTRIBS), 16); index-- > 0;) {
    const auto attribute = [&](GLenum what) {
      GLint value = 0;
      REAL(glGetVertexAttribiv)(index, what, &value);
      return value;
    };
    if (attribute(GL_VERTEX_ATTRIB_ARRAY_ENABLED) == 0) continue;
    const GlName object = named(What::buffer, attribute(GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING));
    if (!is_registered(object)) continue;
    const GLint binding = attribute(GL_VERTEX_ATTRIB_BINDING);
    GLint64 offset_bytes = 0;
    REAL(glGetInteger64i_v)(GL_VERTEX_BINDING_OFFSET, binding, &offset_bytes);
    const bool per_instance = attribute(GL_VERTEX_ATTRIB_ARRAY_DIVISOR) != 0;
    record(head,
           GlVertices{object, word(attribute(GL_VERTEX_ATTRIB_ARRAY_SIZE)),
                      word(attribute(GL_VERTEX_ATTRIB_ARRAY_TYPE)), word(of_unit(GL_VERTEX_BINDING_STRIDE, binding)),
                      word(offset_bytes + attribute(GL_VERTEX_ATTRIB_RELATIVE_OFFSET)), word(first),
                      per_instance ? 0 : word(count)});
  }
}

void record_fixed_vertices(const Head& head, GLint first, GLsizei count) {
  const GlName object = named(What::buffer, gl_integer(GL_VERTEX_ARRAY_BUFFER_BINDING));
  if (REAL(glIsEnabled)(GL_VERTEX_ARRAY) == GL_FALSE || !is_registered(object)) return;
  void* offset_bytes = nullptr;
  REAL(glGetPointerv)(GL_VERTEX_ARRAY_POINTER, &offset_bytes);
  record(head, GlVertices{object, word(gl_integer(GL_VERTEX_ARRAY_SIZE)), word(gl_integer(GL_VERTEX_ARRAY_TYPE)),
                          word(gl_integer(GL_VERTEX_ARRAY_STRIDE)), word(offset_bytes), word(first), word(count)});
}

/// Asking takes far longer than a draw.
bool is_due(std::uint32_t site) {
  constexpr int first_draws = 256;
  constexpr int draws_while_mapped = 20000;
  struct Draws {
    std::mutex mutex;
    std::map<std::uint32_t, int> asked;
  };
  auto& draws = lasting<Draws>();
  const std::scoped_lock lock(draws.mutex);
  int& asked = draws.asked[site];
  if (asked >= (any_mapped() ? draws_while_mapped : first_draws)) return false;
  ++asked;
  return true;
}

}  // namespace

void record_attachment(const Head& head, GLenum framebuffer) {
  const bool draws = framebuffer == GL_DRAW_FRAMEBUFFER;
  if (gl_integer(draws ? GL_DRAW_FRAMEBUFFER_BINDING : GL_READ_FRAMEBUFFER_BINDING) == 0) return;
  const GLint attachment = gl_integer(draws ? GL_DRAW_BUFFER0 : GL_READ_BUFFER);
  if (attachment == GL_NONE) return;
  const auto parameter = [&](GLenum what) {
    GLint value = 0;
    REAL(glGetFramebufferAttachmentParameteriv)(framebuffer, attachment, what, &value);
    return value;
  };
  const GLint type = parameter(GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE);
  if (type == GL_NONE) return;
  const GlName object =
      named(type == GL_TEXTURE ? What::texture : What::renderbuffer, parameter(GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME));
  if (is_registered(object)) record(head, GlUse{object, word(draws)});
}

void record_draw(const char* function, GLint first, GLsizei count, bool takes_vertices) {
  const Head head{.site = current_site(function)};
  if (!is_due(head.site)) return;
  const GLuint program = gl_integer(GL_CURRENT_PROGRAM);
  if (program != 0) {
    record_samplers(head, program);
  } else if (has_fixed_functions()) {
    record_fixed_texture(head);
  }
  if (takes_vertices && has_fixed_functions()) record_fixed_vertices(head, first, count);
  if (takes_vertices && gl_integer(GL_VERTEX_ARRAY_BINDING) + word(has_fixed_functions()) != 0)
    record_vertices(head, first, count);
  record_attachment(head, GL_DRAW_FRAMEBUFFER);
}

}  // namespace texscope::watch
