// What holds other items: panels, the splitters between them, cards, dialogs and the rows of lists.
#include "app/widgets/frames.hpp"

#include <glad/glad.h>

#include <imgui_internal.h>

#include <algorithm>
#include <cmath>

#include "app/widgets/controls.hpp"

namespace texscope {
namespace {

/// Runs inside ImGui's renderer, which sets its own scissor before each draw.
void clear_clip_rect(const ImDrawList* /*list*/, const ImDrawCmd* command) {
  const ImDrawData& data = *ImGui::GetDrawData();
  const ImVec4 clip = command->ClipRect;
  const auto x = [&](float at) { return static_cast<GLint>(at * data.FramebufferScale.x); };
  const auto y = [&](float at) { return static_cast<GLint>((data.DisplaySize.y - at) * data.FramebufferScale.y); };
  const ImVec4 color = ImGui::ColorConvertU32ToFloat4(*static_cast<const ImU32*>(command->UserCallbackData));
  glScissor(x(clip.x), y(clip.w), x(clip.z) - x(clip.x), y(clip.y) - y(clip.w));
  glClearBufferfv(GL_COLOR, 0, &color.x);
}

}  // namespace

void fill_opaque(ImVec2 min, ImVec2 max, ImU32 color) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.PushClipRect(min, max, true);
  list.AddCallback(clear_clip_rect, &color, sizeof color);
  list.PopClipRect();
}

void begin_panel(const char* id, ImVec2 size) {
  const ImVec2 min = ImFloor(ImGui::GetCursorScreenPos());
  const ImVec2 max = min + ImFloor(size);
  const float rounding = ImGui::GetStyle().ChildRounding;
  const ImVec2 end(0, std::min(std::ceil(rounding) + 2, (max.y - min.y) / 2));
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(min, {max.x, min.y + 2 * end.y}, colors::panel, rounding);
  list.AddRectFilled({min.x, max.y - 2 * end.y}, max, colors::panel, rounding);
  fill_opaque(min + end, max - end, colors::panel);
  ImGui::BeginChild(id, size, ImGuiChildFlags_AlwaysUseWindowPadding);
}

void begin_card(const char* id, ImU32 background) {
  ImGui::PushStyleColor(ImGuiCol_ChildBg, background);
  ImGui::BeginChild(id, {0, 0}, ImGuiChildFlags_AutoResizeY | ImGuiChildFlags_AlwaysUseWindowPadding,
                    ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
  ImGui::PopStyleColor();
}

float gutter() { return px(5); }

void splitter(const char* id, int axis, float length, float& fraction, float span) {
  ImGui::InvisibleButton(id, axis == 0 ? ImVec2(gutter(), length) : ImVec2(length, gutter()));
  tooltip("Drag to resize the panels");
  if (ImGui::IsItemHovered() || ImGui::IsItemActive()) {
    ImGui::SetMouseCursor(axis == 0 ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
    ImGui::GetWindowDrawList()->AddRectFilled(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(),
                                              with_alpha(colors::accent, 0.4F), gutter());
  }
  if (ImGui::IsItemActive()) {
    fraction += (ImGui::GetMousePos()[axis] - ImGui::GetItemRectMin()[axis] - gutter() / 2) / span;
  }
}

bool begin_dialog(const char* id, std::string_view title, float width) {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const float fitting = std::min(px(width), screen.x * 0.95F);
  ImGui::SetNextWindowPos({screen.x / 2, screen.y / 2}, ImGuiCond_Always, {0.5, 0.5});
  ImGui::SetNextWindowSizeConstraints({fitting, 0}, {fitting, screen.y * 0.95F});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(18), px(14)});
  const bool open = ImGui::BeginPopupModal(
      id, nullptr, ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_AlwaysAutoResize);
  ImGui::PopStyleVar();
  if (!open) return false;
  const UseFont bold(Font::bold, 1.15F);
  wrapped_text(title);
  ImGui::Spacing();
  return true;
}

bool cancel_button(const char* label) {
  const bool pressed = button(label, "Close this (Esc)") || ImGui::IsKeyPressed(ImGuiKey_Escape, false);
  if (pressed) ImGui::CloseCurrentPopup();
  return pressed;
}

bool list_row(Icon which, ImU32 icon_color, std::string_view content, bool selected, std::string_view detail) {
  const ImVec2 at = ImGui::GetCursorScreenPos();
  const float size = ImGui::GetFontSize();
  const float right = at.x + ImGui::GetContentRegionAvail().x;
  const bool pressed = ImGui::Selectable("##row", selected);
  if (!ImGui::IsItemVisible()) return pressed;
  draw_icon(which, {at.x + size / 2, at.y + size / 2}, icon_color);
  float x = at.x + size + px(5);
  x += draw_clipped({x, at.y}, right - x, content, colors::text) + size;
  if (right - x > 2 * size) draw_clipped({x, at.y}, right - x, detail, colors::muted);
  return pressed;
}

void align_right(float width) {
  ImGui::SameLine();
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(0.F, ImGui::GetContentRegionAvail().x - width));
}

}  // namespace texscope
