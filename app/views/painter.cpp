// Draws patches through shaders/view_image.
#include "app/views/painter.hpp"

#include <glad/glad.h>

#include <cstring>
#include <limits>

#include "core/base/embedded.hpp"
#include "core/base/error.hpp"

namespace texscope {
namespace {

/// What the callback needs when the frame is rendered.
struct Quad {
  GLuint program = 0;
  GLuint texture = 0;
  ImVec2 min;
  ImVec2 max;
  ImVec4 cells;
  Shading shading;
  float pattern_pixels = 0;
};

GLuint build_program() {
  const GLuint program = glCreateProgram();
  for (const auto& [stage, name] : {std::pair{GL_VERTEX_SHADER, "shaders/view_image.vert"},
                                    std::pair{GL_FRAGMENT_SHADER, "shaders/view_image.frag"}}) {
    const GLuint shader = glCreateShader(stage);
    const char* source = embedded(name).data();
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
  }
  glLinkProgram(program);
  GLint linked = GL_FALSE;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  if (linked == GL_TRUE) return program;
  std::array<char, 1024> log{};
  glGetProgramInfoLog(program, log.size(), nullptr, log.data());
  throw RunError("the image shader does not build: {}", log.data());
}

float narrowed(double value) {
  constexpr double largest = std::numeric_limits<float>::max();
  return static_cast<float>(std::clamp(value, -largest, largest));
}

/// Runs inside ImGui's renderer, whose vertex array, viewport and blending it uses.
void draw_quad(const ImDrawList* /*list*/, const ImDrawCmd* command) {
  Quad quad;
  std::memcpy(&quad, command->UserCallbackData, sizeof quad);  // ImGui does not align its copy.
  const ImVec2 display = ImGui::GetDrawData()->DisplaySize;
  const auto uniform = [&](const char* name) { return glGetUniformLocation(quad.program, name); };
  glDisable(GL_SCISSOR_TEST);
  glUseProgram(quad.program);
  glBindTexture(GL_TEXTURE_2D, quad.texture);
  glUniform4f(uniform("corners"), 2 * quad.min.x / display.x - 1, 1 - 2 * quad.min.y / display.y,
              2 * quad.max.x / display.x - 1, 1 - 2 * quad.max.y / display.y);
  glUniform4f(uniform("cells"), quad.cells.x, quad.cells.y, quad.cells.z, quad.cells.w);
  glUniform1i(uniform("channels"), quad.shading.channels);
  glUniform2f(uniform("range"), narrowed(quad.shading.range.low), narrowed(quad.shading.range.high));
  glUniform1f(uniform("pattern_pixels"), quad.pattern_pixels);
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

}  // namespace

/// Painters share one, since it takes a while to build. It goes with the last of them, and so before the context does.
struct Painter::Program {
  Program() = default;
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() { glDeleteProgram(name); }

  GLuint name = build_program();
};

Painter::Painter() {
  static std::weak_ptr<const Program> shared;
  program_ = shared.lock();
  if (!program_) shared = program_ = std::make_shared<const Program>();
  glGenTextures(1, &texture_);
  glBindTexture(GL_TEXTURE_2D, texture_);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

Painter::~Painter() { glDeleteTextures(1, &texture_); }

void Painter::paint(const std::shared_ptr<const Patch>& patch, const Placement& placement, const Shading& shading) {
  const PatchArea& area = patch->area;
  if (patch->cells.empty()) return;
  if (patch != uploaded_) {
    glBindTexture(GL_TEXTURE_2D, texture_);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, static_cast<GLsizei>(area.columns), static_cast<GLsizei>(area.rows), 0,
                 GL_RGBA, GL_FLOAT, patch->cells.data());
    uploaded_ = patch;
  }
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const SheetPoint first{area.column * area.step, area.row * area.step};
  const SheetPoint end{std::min(first.x + area.columns * area.step, area.sheet.width()),
                       std::min(first.y + area.rows * area.step, area.sheet.height())};
  ImVec2 min = placement.to_screen(first);
  ImVec2 max = placement.to_screen(end);
  min = {std::max(min.x, list.GetClipRectMin().x), std::max(min.y, list.GetClipRectMin().y)};
  max = {std::min(std::max(max.x, min.x + 1), list.GetClipRectMax().x),
         std::min(std::max(max.y, min.y + 1), list.GetClipRectMax().y)};
  if (min.x >= max.x || min.y >= max.y) return;

  const auto cell = [&](double texel, std::int64_t origin) {
    return static_cast<float>((texel - static_cast<double>(origin)) / static_cast<double>(area.step));
  };
  const ImVec4 cells(cell(placement.sheet_x(min.x), first.x), cell(placement.sheet_y(min.y), first.y),
                     cell(placement.sheet_x(max.x), first.x), cell(placement.sheet_y(max.y), first.y));
  const float pattern_pixels = 2 * std::round(ImGui::GetFontSize() * ImGui::GetIO().DisplayFramebufferScale.x / 4);
  Quad quad{program_->name, texture_, min, max, cells, shading, pattern_pixels};
  list.AddCallback(draw_quad, &quad, sizeof quad);
  list.AddCallback(ImDrawCallback_ResetRenderState, nullptr);
}

}  // namespace texscope
