// Draws a tile for each check.
#include "app/views/check_sheet.hpp"

#include <fmt/format.h>

#include "app/views/overlays.hpp"
#include "app/widgets/status.hpp"
#include "core/inspect/value_text.hpp"
#include "core/report/findings.hpp"
#include "core/session/check_words.hpp"

namespace texscope {
namespace {

/// A tile is three square panes under a heading.
float tile_height(float width) { return width / 3 + em(1.9F); }

int column_count(ImVec2 region, int tiles) {
  const auto height = [&](int columns) {
    const int rows = (tiles + columns - 1) / columns;
    return static_cast<float>(rows) * tile_height(region.x / static_cast<float>(columns));
  };
  int columns = 1;
  while (height(columns) > region.y && region.x / static_cast<float>(columns + 1) >= em(11)) ++columns;
  return columns;
}

}  // namespace

std::optional<int> level_of(const Report& report, const CheckResult& check) {
  const auto level = [&](const CheckResult& each) {
    const auto found = std::ranges::find(report.arguments, each.place.with("level"), &ArgumentValue::place);
    return found == report.arguments.end() ? 0 : std::stoi(found->value);
  };
  const bool has_levels = std::ranges::any_of(
      report.checks, [&](const CheckResult& each) { return each.resource == check.resource && level(each) > 0; });
  return has_levels ? std::optional(level(check)) : std::nullopt;
}

std::string check_label(const Report& report, const CheckResult& check) {
  const std::optional<int> level = level_of(report, check);
  return level ? fmt::format("{}, level {}", check.resource, *level) : check.resource;
}

CheckSheet::Thumbnails CheckSheet::reduce(const CheckResult& check, int side_pixels) {
  const auto set = std::make_shared<const PictureSet>(pictures_of(check, nullptr));
  const PicturePair pair(set, 0, set->actual);
  const Extent size = check.size;
  const std::int64_t step = (std::max(size.width, size.height) + side_pixels - 1) / side_pixels;
  const PatchArea area{.sheet = Sheet::one_slice(size, check.actual().comparison.first_wrong.value_or(Position{}).z),
                       .step = step,
                       .columns = (size.width + step - 1) / step,
                       .rows = (size.height + step - 1) / step};
  Thumbnails made;
  const std::array layers = {pair.first, pair.second, difference_layer};
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (!has_layer(pair, layers[i])) continue;
    made.patches[i] = std::make_shared<const Patch>(layer_patch(pair, layers[i], area));
    made.shadings[i] = layer_shading(pair, layers[i], all_channels, shown_range(pair, {}));
  }
  return made;
}

void CheckSheet::draw_tile(ViewContext& context, int index, const ImRect& box) {
  const CheckResult& check = context.report->checks[index];
  const ImRect head(box.Min + ImVec2(em(1.4F), em(0.15F)), {box.Max.x - em(0.4F), box.Min.y + em(1.35F)});
  draw_icon(look_of(verdict_of(check)).icon, {box.Min.x + em(0.8F), head.GetCenter().y},
            look_of(verdict_of(check)).color);
  const float taken = draw_text(head, colors::text, check_label(*context.report, check)).Max.x;
  draw_text({{taken + em(0.5F), head.Min.y}, head.Max}, colors::muted, to_string(check.size), 1);

  const ImRect panes(box.Min.x + em(0.3F), head.Max.y, box.Max.x - em(0.3F), box.Max.y - em(0.3F));
  if (check.size.height == 1)
    return draw_message(panes, check.actual().missing.empty() ? to_string(check.actual().comparison, check.size)
                                                              : check.actual().missing);
  const float width = panes.GetWidth() / 3;
  const int side = std::max(1, static_cast<int>(std::min(width - em(0.2F), panes.GetHeight())));
  Tile& tile = tiles_[index];
  const auto& thumbnails =
      tile.thumbnails.get(context.background, {context.report_number, side}, false,
                          [report = context.report, index, side] { return reduce(report->checks[index], side); });
  for (std::size_t i = 0; thumbnails && i < tile.painters.size(); ++i) {
    const std::shared_ptr<const Patch>& patch = thumbnails->patches[i];
    if (!patch) continue;
    const ImVec2 size(static_cast<float>(patch->area.sheet.width()), static_cast<float>(patch->area.sheet.height()));
    const float zoom = std::min((width - em(0.2F)) / size.x, panes.GetHeight() / size.y);
    const ImVec2 centre(panes.Min.x + width * (static_cast<float>(i) + 0.5F), panes.GetCenter().y);
    const ImVec2 corner = ImFloor(centre - size * zoom / 2);
    const Placement placement{corner.x, corner.y, zoom};
    tile.painters[i].paint(patch, placement, thumbnails->shadings[i]);
    draw_spots(*patch, placement);
  }
}

std::optional<int> CheckSheet::draw(ViewContext& context) {
  const std::vector<CheckResult>& checks = context.report->checks;
  const auto count = static_cast<int>(checks.size());
  tiles_.erase(tiles_.lower_bound(count), tiles_.end());
  std::optional<int> clicked;
  const ImVec2 room = ImGui::GetContentRegionAvail() - ImVec2(ImGui::GetStyle().ScrollbarSize, 0);
  const int columns = column_count(room, count);
  const float width = std::floor(room.x / static_cast<float>(columns));
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(0, 0));
  ImGui::BeginChild("sheet");
  for (int i = 0; i < count; ++i) {
    if (i % columns != 0) ImGui::SameLine();
    ImGui::PushID(i);
    if (ImGui::InvisibleButton("tile", ImMax(ImVec2(width, std::floor(tile_height(width))), ImVec2(1, 1)))) clicked = i;
    ImGui::PopID();
    if (!ImGui::IsItemVisible()) continue;
    const ImRect box(ImGui::GetItemRectMin(), ImGui::GetItemRectMax() - ImVec2(px(4), px(4)));
    ImGui::GetWindowDrawList()->AddRectFilled(box.Min, box.Max,
                                              ImGui::IsItemHovered() ? colors::border : colors::raised, px(4));
    tooltip(fmt::format("{}: expected, {} and their difference. Click to open it.",
                        check_label(*context.report, checks[i]), checks[i].actual().label));
    draw_tile(context, i, box);
  }
  ImGui::EndChild();
  ImGui::PopStyleVar();
  return clicked;
}

}  // namespace texscope
