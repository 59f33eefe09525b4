// Lays the panes out, moves their camera, and draws their images.
#include "app/views/image_panes.hpp"

#include <fmt/format.h>

#include "app/views/overlays.hpp"
#include "app/widgets/frames.hpp"

namespace texscope {
namespace {

constexpr std::int64_t cheap_pane_texels = 1 << 15;
constexpr double zoom_per_step = 1.25;

float header_height() { return std::round(em(1.35F)); }
float pane_gap() { return std::round(em(0.25F)); }

struct Grid {
  int columns = 1;
  ImVec2 pane;  ///< The size of one, with its header.
  Sheet sheet;

  ImVec2 canvas() const { return ImMax(pane - ImVec2(0, header_height()), ImVec2(1, 1)); }
  double fitting_zoom() const {
    const ImVec2 room = ImMax(canvas() - ImVec2(em(0.4F), em(sheet.slices > 1 ? 1.6F : 0.4F)), ImVec2(1, 1));
    return std::min(room.x / static_cast<double>(sheet.width()), room.y / static_cast<double>(sheet.height()));
  }
};

/// The one that shows the image largest, among those whose panes are not slivers.
Grid best_grid(ImVec2 region, int panes, Extent size, const ViewState& view) {
  Grid best;
  double best_score = -1;
  for (int columns = 1; columns <= panes; ++columns) {
    const int rows = (panes + columns - 1) / columns;
    const ImVec2 count(static_cast<float>(columns), static_cast<float>(rows));
    const ImVec2 gap(pane_gap(), pane_gap());
    Grid grid{columns, ImFloor((region + gap) / count - gap)};
    const ImVec2 canvas = grid.canvas();
    grid.sheet = view.all_slices ? Sheet::all_slices(size, canvas.x / canvas.y) : Sheet::one_slice(size, view.slice);
    const double score = grid.fitting_zoom() * std::min(1.0F, canvas.y / em(7)) * std::min(1.0F, canvas.x / em(11));
    if (score > best_score) {
      best = grid;
      best_score = score;
    }
  }
  return best;
}

Placement placement_in(const ImRect& canvas, const Camera& camera) {
  return {std::round(canvas.GetCenter().x - camera.centre_x * camera.zoom),
          std::round(canvas.GetCenter().y - camera.centre_y * camera.zoom), camera.zoom};
}

/// Keeps the point that is `anchor` from the pane's middle where it is.
void zoom_about(Camera& camera, double zoom, ImVec2 anchor, const Grid& grid) {
  const double fitting = grid.fitting_zoom();
  zoom = std::clamp(zoom, std::min(1.0, fitting / 2), std::max<double>(fitting, em(14)));
  camera.centre_x += anchor.x / camera.zoom - anchor.x / zoom;
  camera.centre_y += anchor.y / camera.zoom - anchor.y / zoom;
  camera.zoom = zoom;
  camera.fitted = false;
}

void move_camera(ViewState& view, const Grid& grid, int channels) {
  using enum CameraMove;
  Camera& camera = view.camera;
  const auto width = static_cast<double>(grid.sheet.width());
  const auto height = static_cast<double>(grid.sheet.height());
  if (camera.fitted) camera = {true, width / 2, height / 2, grid.fitting_zoom()};
  const CameraMove move = std::exchange(view.move, none);
  if (move == zoom_in) zoom_about(camera, camera.zoom * 2, {}, grid);
  if (move == zoom_out) zoom_about(camera, camera.zoom / 2, {}, grid);
  if (move == zoom_to_values) zoom_about(camera, readable_zoom(view.channel, channels), {}, grid);
  if (move != none && !camera.fitted && view.pinned && grid.sheet.shows(view.pinned->z)) {
    const SheetPoint pin = grid.sheet.point_of(*view.pinned);
    const auto follow = [&](double& centre, std::int64_t texel, float pixels) {
      const double slack = move == reveal_pin ? std::max(0.0, pixels / camera.zoom * 0.45 - 0.5) : 0;
      centre = std::clamp(centre, static_cast<double>(texel) + 0.5 - slack, static_cast<double>(texel) + 0.5 + slack);
    };
    follow(camera.centre_x, pin.x, grid.canvas().x);
    follow(camera.centre_y, pin.y, grid.canvas().y);
  }
  camera.centre_x = std::clamp(camera.centre_x, 0.0, width);
  camera.centre_y = std::clamp(camera.centre_y, 0.0, height);
}

void handle_mouse(const char* name, const ImRect& canvas, const Grid& grid, ViewState& view, int channels) {
  ImGui::SetNextItemAllowOverlap();
  const bool clicked = canvas_item(name, canvas);
  const ImGuiIO& io = ImGui::GetIO();
  Camera& camera = view.camera;
  if (ImGui::IsItemActive() &&
      (ImGui::IsMouseDragging(ImGuiMouseButton_Left) || ImGui::IsMouseDown(ImGuiMouseButton_Middle))) {
    camera = {false, camera.centre_x - io.MouseDelta.x / camera.zoom, camera.centre_y - io.MouseDelta.y / camera.zoom,
              camera.zoom};
    ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeAll);
  }
  if (!ImGui::IsItemHovered()) return;
  const ImVec2 anchor = io.MousePos - canvas.GetCenter();
  if (const float turn = take_wheel().y; turn != 0) {
    zoom_about(camera, camera.zoom * std::pow(zoom_per_step, turn), anchor, grid);
  }
  view.hovered = grid.sheet.texel_at(placement_in(canvas, camera).to_sheet(io.MousePos));
  if (clicked && view.hovered && io.MouseClickedLastCount[ImGuiMouseButton_Left] < 2) {
    view.pin(*view.hovered, CameraMove::none);
  }
  if (!ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) return;
  if (view.all_slices && view.hovered) {
    view.all_slices = false;
    camera.fitted = true;
  } else if (camera.zoom < readable_zoom(view.channel, channels) && view.hovered) {
    view.move = CameraMove::zoom_to_values;
  } else {
    camera.fitted = true;
  }
}

/// The cells that the canvas shows, rounded outwards so that a small pan needs no new ones.
PatchArea visible_area(const PaneFrame& frame, const ImRect& canvas) {
  constexpr std::int64_t margin_cells = 64;
  constexpr double min_cell_pixels = 0.75;  // The shader reads two cells for a pixel, and so skips none of these.
  const Placement placement = placement_in(canvas, frame.view.camera);
  const double pixels = placement.zoom * ImGui::GetIO().DisplayFramebufferScale.x;
  const std::int64_t step = std::llround(std::ceil(min_cell_pixels / pixels));
  const auto span = [&](std::int64_t low, std::int64_t high, std::int64_t texels) {
    const std::int64_t cells = (texels + step - 1) / step;
    const std::int64_t begin = std::clamp<std::int64_t>(low / step / margin_cells * margin_cells, 0, cells);
    return std::pair(begin, std::clamp((high / step / margin_cells + 1) * margin_cells, begin, cells) - begin);
  };
  const SheetPoint min = placement.to_sheet(canvas.Min);
  const SheetPoint max = placement.to_sheet(canvas.Max);
  const auto [column, columns] = span(min.x, max.x, frame.sheet.width());
  const auto [row, rows] = span(min.y, max.y, frame.sheet.height());
  return {frame.sheet, step, column, row, columns, rows, frame.view.channel};
}

void drag_wipe(const ImRect& canvas, float split, ViewState& view) {
  canvas_item("Wipe line", {split - em(0.4F), canvas.Min.y, split + em(0.4F), canvas.Max.y});
  if (ImGui::IsItemHovered() || ImGui::IsItemActive()) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  if (ImGui::IsItemActive()) view.wipe = ImSaturate((ImGui::GetIO().MousePos.x - canvas.Min.x) / canvas.GetWidth());
  ImDrawList& list = *ImGui::GetWindowDrawList();
  for (const auto& [color, extra] : {std::pair(IM_COL32_BLACK, 1.0F), std::pair(IM_COL32_WHITE, 0.0F)}) {
    const float half = std::round(em(0.06F)) + extra;
    list.AddRectFilled({split - half, canvas.Min.y}, {split + half, canvas.Max.y}, color);
    list.AddCircleFilled({split, canvas.GetCenter().y}, em(0.35F) + extra, color);
  }
}

/// What goes into each pane.
std::vector<int> layers_of(const PicturePair& pair, const ViewState& view) {
  if (pair.set->pictures.size() == 1) return {0};
  if (view.mode == CompareMode::difference && !view.flip_held) return {difference_layer};
  if (view.mode != CompareMode::side_by_side) {
    return {(view.mode == CompareMode::flip && view.flipped) != view.flip_held ? pair.first : pair.second};
  }
  std::vector<int> layers = pair.shown();
  if (view.flip_held && layers.size() > 1) std::swap(layers[0], layers[1]);
  layers.push_back(difference_layer);
  return layers;
}

}  // namespace

bool has_layer(const PicturePair& pair, int layer) {
  return layer == difference_layer ? pair.mismatches.has_value() : !pair.image(layer).empty();
}

Patch layer_patch(const PicturePair& pair, int layer, const PatchArea& area) {
  const PictureSet& set = *pair.set;
  const auto undefined = [&](int picture) { return set.pictures[picture].has_undefined ? set.undefined : Image{}; };
  if (layer != difference_layer) return value_patch(pair.image(layer), undefined(layer), area);
  return difference_patch(pair.image(pair.first), pair.image(pair.second), pair.tolerance, *pair.mismatches,
                          undefined(pair.second), area);
}

Shading layer_shading(const PicturePair& pair, int layer, int channel, Interval range) {
  if (layer != difference_layer)
    return {channel == all_channels ? std::min(3, pair.image(layer).type.channels) : 1, range};
  const double largest = pair.mismatches->comparison().max_error;
  const double span = range.high - range.low;
  return {0, {0, largest > 0 ? std::min(largest, span) : span}};
}

void ImagePanes::draw(const ImRect& region, const std::shared_ptr<const PicturePair>& pair, ViewState& view,
                      Interval range) {
  const std::vector<int> layers = layers_of(*pair, view);
  const int channels = pair->set->channels();
  const Grid grid = best_grid(region.GetSize(), static_cast<int>(layers.size()), pair->set->size, view);
  std::vector<ImRect> canvases;
  move_camera(view, grid, channels);
  view.hovered.reset();
  for (int i = 0; i < std::ssize(layers); ++i) {
    const std::div_t place = std::div(i, grid.columns);
    const ImVec2 corner = region.Min + (grid.pane + ImVec2(pane_gap(), pane_gap())) *
                                           ImVec2(static_cast<float>(place.rem), static_cast<float>(place.quot));
    canvases.emplace_back(corner + ImVec2(0, header_height()), corner + grid.pane);
    handle_mouse(fmt::format("Pane {}", i + 1).c_str(), canvases.back(), grid, view, channels);
  }

  const PaneFrame frame{pair, view, range, grid.sheet};
  marks_ = 0;
  sheet_ = grid.sheet;
  placement_ = placement_in(canvases[0], view.camera);
  for (int i = 0; i < std::ssize(layers); ++i) draw_pane(frame, canvases[i], layers[i]);
}

ImVec2 ImagePanes::screen_position(Position at) const {
  const auto half = static_cast<float>(placement_.zoom / 2);
  return placement_.to_screen(sheet_.point_of(at)) + ImVec2(half, half);
}

void ImagePanes::draw_pane(const PaneFrame& frame, const ImRect& canvas, int layer) {
  const PicturePair& pair = *frame.pair;
  const bool wiped = frame.view.mode == CompareMode::wipe && pair.set->pictures.size() > 1;
  const float split = std::round(canvas.Min.x + (wiped ? frame.view.wipe * canvas.GetWidth() : 0));
  ImRect header(canvas.Min - ImVec2(0, header_height()), canvas.GetTR());
  fill_opaque(canvas.Min, canvas.Max, colors::canvas);
  if (wiped) {
    const int other = layer == pair.first ? pair.second : pair.first;
    draw_picture_header({header.Min, {header.GetCenter().x, header.Max.y}}, pair, other);
    draw_layer(frame, canvas, {canvas.Min, {split, canvas.Max.y}}, other);
    header.Min.x = header.GetCenter().x;
  }
  draw_picture_header(header, pair, layer);
  draw_layer(frame, canvas, {{split, canvas.Min.y}, canvas.Max}, layer);

  ImGui::PushClipRect(canvas.Min, canvas.Max, true);
  if (layer == difference_layer ? pair.mismatches.has_value() : wiped || !pair.image(layer).empty()) {
    const Placement placement = placement_in(canvas, frame.view.camera);
    if (frame.sheet.slices > 1) draw_slice_labels(frame, placement, canvas);
    if (const auto errors = layer == pair.first ? nullptr : patch_of(frame, canvas, difference_layer)) {
      if (layer == difference_layer || layer == pair.second) draw_spots(*errors, placement);
    }
    draw_selection(frame, placement);
  }
  if (wiped) drag_wipe(canvas, split, frame.view);
  ImGui::PopClipRect();
}

void ImagePanes::draw_layer(const PaneFrame& frame, const ImRect& canvas, const ImRect& clip, int layer) {
  const PicturePair& pair = *frame.pair;
  const std::shared_ptr<const Patch> patch = patch_of(frame, canvas, layer);
  const bool difference = layer == difference_layer;
  if (!has_layer(pair, layer)) {
    return draw_message(clip, difference ? pair.why_not_comparable() : pair.set->pictures[layer].missing);
  }
  if (!patch) return draw_message(clip, "Preparing…");

  const Placement placement = placement_in(canvas, frame.view.camera);
  ImGui::PushClipRect(clip.Min, clip.Max, true);
  const ImVec2 end = placement.to_screen(SheetPoint{frame.sheet.width(), frame.sheet.height()});
  if (frame.sheet.slices == 1) {
    ImGui::GetWindowDrawList()->AddRect(placement.to_screen(0, 0) - ImVec2(1, 1), end + ImVec2(1, 1),
                                        with_alpha(IM_COL32_WHITE, 0.18F));
  }
  layers_[layer].painter.paint(patch, placement, layer_shading(pair, layer, patch->area.channel, frame.range));
  marks_ |= difference ? patch->marks & ~mark::not_finite : patch->marks;
  if (!difference) draw_spots(*patch, placement);
  draw_texel_values(frame, placement, clip, layer);
  ImGui::PopClipRect();
}

std::shared_ptr<const Patch> ImagePanes::patch_of(const PaneFrame& frame, const ImRect& canvas, int layer) {
  const std::shared_ptr<const PicturePair>& pair = frame.pair;
  if (!has_layer(*pair, layer)) return nullptr;
  const PatchArea area = visible_area(frame, canvas);
  const auto make = [pair, area, layer] { return layer_patch(*pair, layer, area); };
  const auto& patch = layers_[layer].patch.get(background_, {pair, area}, area.texels() <= cheap_pane_texels, make);
  // An older one stands in while it lies where the new one will, which keeps a pan or a change of slice from blinking.
  const bool fits = patch && patch->area.sheet.size == area.sheet.size && patch->area.sheet.slices == area.sheet.slices;
  return fits ? patch : nullptr;
}

}  // namespace texscope
