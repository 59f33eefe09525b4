// What holds other items: panels, the splitters between them, cards, dialogs and the rows of lists.
#pragma once

#include <imgui.h>

#include <string_view>

#include "app/widgets/icons.hpp"

namespace texscope {

/// For large areas: a software GL clears one many times faster than it blends a rectangle over it.
void fill_opaque(ImVec2 min, ImVec2 max, ImU32 color);

/// Each is ended by ImGui::EndChild().
void begin_panel(const char* id, ImVec2 size);
/// As wide as the region, and as tall as its content.
void begin_card(const char* id, ImU32 background);

/// The width of a splitter, and so the gap between panels.
float gutter();
/// A bar across `axis` (0 for x, 1 for y) that moves `fraction` by 1 when it is dragged `span` pixels.
void splitter(const char* id, int axis, float length, float& fraction, float span);

/// A centred modal pop-up, `width` wide at scale 1. If it returns true, end it by ImGui::EndPopup().
bool begin_dialog(const char* id, std::string_view title, float width);
/// Closes the pop-up, as does Escape.
bool cancel_button(const char* label);

/// A row to click: an icon, a text, and after it a quieter one. Rows need an ID of their own from PushID.
bool list_row(Icon which, ImU32 icon_color, std::string_view content, bool selected, std::string_view detail = {});

/// Moves to where an item of `width` ends at the region's right edge, on the same line.
void align_right(float width);

}  // namespace texscope
