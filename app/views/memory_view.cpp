// The memory view: its controls, its scrolling and its selection.
#include "app/views/memory_view.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/inspect/value_text.hpp"

namespace texscope {
namespace {

constexpr float grid_font = 0.85F;

const ByteLayout* first_layout(const std::optional<StorageUse>& use) {
  return use && !use->layouts.empty() ? use->layouts.data() : nullptr;
}

std::int64_t pitch_of(const std::optional<StorageUse>& use) {
  return first_layout(use) == nullptr ? 0 : first_layout(use)->pitch_bytes();
}

/// Of the storage, or of what the reader takes it to be if that is more.
std::int64_t extent_bytes(const MemoryReport& memory) {
  const ByteLayout* reader = first_layout(memory.reader);
  return std::max(memory.size_bytes, reader == nullptr ? 0 : std::min(reader->end_bytes(), 4 * max_block_bytes));
}

/// The size of the smallest value that is written or read, which a box has to have room for.
std::int64_t value_bytes(const MemoryReport& memory) {
  int smallest = memory.value_bytes > 0 ? memory.value_bytes : 8;
  if (const ByteLayout* reader = first_layout(memory.reader); reader != nullptr && reader->typed) {
    smallest = std::min(smallest, size_bytes(reader->type.scalar));
  }
  return smallest;
}

/// For memory without rows: the most bytes that fit and that keep the writer's records, and if possible the reader's
/// elements too, in columns.
std::int64_t fitting_row_bytes(const MemoryReport& memory, std::int64_t room_bytes) {
  const std::int64_t record = std::max<std::int64_t>(memory.record_bytes, 1);
  const ByteLayout* reader = first_layout(memory.reader);
  const std::int64_t both =
      reader == nullptr ? record : std::lcm(record, std::max<std::int64_t>(reader->stride_bytes[0], 1));
  const std::int64_t unit = both <= room_bytes ? both : record;
  return std::max(unit, room_bytes / unit * unit);
}

/// The window to ask for: what is in sight with a margin, rounded so that a short scroll needs no new one.
ByteWindow with_margin(const ByteWindow& sight) {
  constexpr std::int64_t row_block = 16;
  constexpr std::int64_t column_block = 64;
  const std::int64_t row = sight.offset_bytes / sight.pitch_bytes;
  const std::int64_t column = sight.offset_bytes % sight.pitch_bytes / sight.step_bytes;
  const std::int64_t first_row = std::max<std::int64_t>(row / row_block - 1, 0) * row_block;
  const std::int64_t first_column = std::max<std::int64_t>(column / column_block - 1, 0) * column_block;
  const std::int64_t row_columns = (sight.pitch_bytes + sight.step_bytes - 1) / sight.step_bytes;
  return {first_row * sight.pitch_bytes + first_column * sight.step_bytes, sight.pitch_bytes, sight.step_bytes,
          (sight.rows / row_block + 4) * row_block,
          std::min((sight.columns / column_block + 4) * column_block, row_columns - first_column)};
}

void draw_storage_choice(ViewContext& context, const StorageRecord& current) {
  if (!begin_choice("storage", current.name, "The storage to show: " + current.description)) return;
  for (const StorageRecord& storage : context.report->storages) {
    ImGui::PushID(static_cast<int>(storage.id));
    if (ImGui::Selectable("##item", storage.id == current.id)) context.selection.storage = storage.id;
    ImGui::PopID();
    ImGui::SameLine(0, 0);
    text(storage.name);
    ImGui::SameLine();
    text(storage.description, colors::muted);
  }
  ImGui::EndCombo();
}

void draw_call_choice(ViewContext& context) {
  ImGui::SameLine(0, px(2));
  if (icon_button(Icon::left, "As it was one call earlier ([)")) context.step_call(-1);
  const CallRecord* call = context.selected_call();
  ImGui::SameLine(0, 0);
  const bool all_listed = context.report->call_count == std::ssize(context.report->calls);
  text(call != nullptr ? "after " + place_text(call->origin)
       : all_listed    ? "at the end"
                       : fmt::format("after call {}", context.selection.event + 1));
  tooltip(call == nullptr ? "After the calls in the timeline"
                          : fmt::format("After {}, in frame {}", call->function, call->frame));
  ImGui::SameLine(0, 0);
  if (icon_button(Icon::right, "As it was one call later (])")) context.step_call(1);
}

std::string layout_text(const ByteLayout& layout) {
  std::string words = layout.typed ? fmt::format("{} {}", to_string(layout.size), name_of(layout.type))
                                   : fmt::format("{} bytes", to_string(layout.size));
  if (layout.size.width > 1 && layout.stride_bytes[0] != layout.type.bytes()) {
    words += fmt::format(", {} B apart", layout.stride_bytes[0]);
  }
  if (layout.size.height > 1) words += fmt::format(", rows {} B apart", layout.stride_bytes[1]);
  if (layout.size.depth > 1) words += fmt::format(", slices {} B apart", layout.stride_bytes[2]);
  if (layout.offset_bytes != 0) words += fmt::format(", from byte {}", layout.offset_bytes);
  return words;
}

/// One line on a band: its place as a small figure, who wrote or reads, and how.
void draw_use(ViewContext& context, const ImRect& line, const MemoryReport& memory, bool upper) {
  const std::optional<StorageUse>& use = upper ? memory.writer : memory.reader;
  const ImVec2 corner = ImFloor(line.Min + ImVec2(0, em(0.15F)));
  for (const bool top : {true, false}) {
    const ImVec2 min = corner + ImVec2(0, top ? 0 : std::round(em(0.42F)));
    ImGui::GetWindowDrawList()->AddRectFilled(min, min + ImFloor(ImVec2(em(0.8F), em(0.36F))),
                                              top == upper ? colors::text : colors::border);
  }
  ImGui::SetCursorScreenPos(line.Min + ImVec2(em(1.1F), 0));
  text(use ? (upper ? "Written by" : "Read by") : upper ? "Never written" : "Never read", colors::muted);
  tooltip(upper ? "The upper band of each row: what the bytes are"
                : "The lower band of each row: what the reader takes them for");
  if (!use) return;
  ImGui::SameLine(0, em(0.25F));
  ImGui::PushID(upper ? "writer" : "reader");
  if (link(place_text(use->call.origin), "Open it in the setup")) context.open_place(use->call.origin);
  ImGui::PopID();
  std::string words = use->call.function;
  for (const ByteLayout& layout : use->layouts)
    words += (&layout == use->layouts.data() ? ": " : "; ") + layout_text(layout);
  if (upper && !use->layouts[0].typed && memory.record_bytes > 0) {
    const ByteSource& source = memory.sources[0];
    words += fmt::format(" from {}, {} elements of {} B", source.name, to_string(source.size), memory.record_bytes);
  }
  const ImRect rest(ImGui::GetItemRectMax().x + em(0.3F), line.Min.y, line.Max.x, line.Min.y + em());
  tooltip_area(rest, words + "\nThrough " + use->through);
  draw_text(rest, colors::text, words);
}

/// Offsets down the left, and within the row along the top.
void draw_rulers(const ByteGrid& grid, float left, std::int64_t unit_columns) {
  const ByteWindow& sight = grid.sight;
  const auto every = static_cast<std::int64_t>(std::ceil(em(1.1F) / grid.row_height));
  for (std::int64_t row = 0; row < sight.rows; row += every) {
    const float top = grid.cells(row, 0, 0).Min.y;
    draw_text({left, top, grid.box.Min.x - em(0.4F), top + em()}, colors::muted,
              std::to_string((sight.offset_bytes / sight.pitch_bytes + row) * sight.pitch_bytes), 1);
  }
  while (static_cast<float>(unit_columns) * grid.column_width < em(4)) unit_columns *= 2;
  for (std::int64_t column = 0; column < sight.columns; column += unit_columns) {
    const float x = grid.cells(0, column, column).Min.x;
    if (x + em(3) > grid.box.Max.x) break;
    draw_text({x, grid.box.Min.y - em(1.1F), grid.box.Max.x, grid.box.Min.y}, colors::muted,
              fmt::format("+{}", sight.offset_bytes % sight.pitch_bytes + column * sight.step_bytes));
  }
}

/// Picks the element that the reader has there, or else the value. A check's own texel becomes the pin.
void pick(ViewContext& context, const MemoryReport& memory, std::int64_t offset) {
  Selection& selection = context.selection;
  ByteSpan span{selection.storage, selection.event, offset, 1};
  const std::optional<ByteLabel> read = reader_label(memory, offset);
  if (const ByteLayout* layout = read ? &memory.reader->layouts[read->source] : nullptr;
      layout != nullptr && layout->typed) {
    span.offset_bytes = layout->offset_of(read->element);
    span.size_bytes = layout->type.bytes();
    const auto check = std::ranges::find(context.report->checks, memory.reader->call.origin, &CheckResult::place);
    if (check != context.report->checks.end() && check->size == layout->size) {
      return context.pin(static_cast<int>(check - context.report->checks.begin()), read->element);
    }
  } else if (const auto index = index_in_window(memory, offset); index && memory.labels[*index].has_value()) {
    span.offset_bytes -= memory.labels[*index].byte;
    span.size_bytes = size_bytes(memory.labels[*index].scalar);
  }
  selection.bytes = span;
  context.bring_forward(ViewerPanel::inspector);
}

/// The bytes of a storage that a history passes through.
std::vector<ByteSpan> spans_in(const std::shared_ptr<const Response>& answer, Id storage) {
  std::vector<ByteSpan> spans;
  if (const auto* history = std::get_if<History>(answer.get())) {
    for (const Hop& hop : history->hops) {
      if (hop.kind == Hop::Kind::bytes && hop.span.storage == storage) spans.push_back(hop.span);
    }
  }
  return spans;
}

void draw_caption(const MemoryReport& memory) {
  if (memory.caption.empty()) return;
  flow(text_width(memory.caption));
  ImGui::AlignTextToFramePadding();
  text(memory.caption, colors::muted);
}

/// The answer's MemoryReport. Without one it says why not, in the rest of the window.
const MemoryReport* report_or_excuse(const std::shared_ptr<const Response>& answer) {
  const auto* memory = std::get_if<MemoryReport>(answer.get());
  if (memory != nullptr && memory->size_bytes > 0) return memory;
  placeholder(!answer             ? "Reading…"
              : memory != nullptr ? "It holds no bytes at this point."
                                  : std::get<Failure>(*answer).message);
  return nullptr;
}

}  // namespace

void MemoryView::draw(ViewContext& context, bool with_keys) {
  const StorageRecord* storage = context.storage(context.selection.storage);
  if (storage == nullptr) return placeholder("This scenario allocates nothing.");
  draw_storage_choice(context, *storage);
  draw_call_choice(context);
  draw_modes();
  if (storage_ != context.selection.storage) {
    storage_ = context.selection.storage;
    rows_ = columns_ = {};
    chosen_row_bytes_ = 0;
    followed_history_ = nullptr;
  }
  const Subject subject{context.report_number, storage_, context.selection.event};
  if (as_picture_) return draw_picture(context, subject, with_keys);
  const auto answer = context.ask(outline_, subject, MemoryRequest{context.source, storage_, context.selection.event});
  if (const MemoryReport* memory = report_or_excuse(answer)) {
    draw_row_length(*memory);
    draw_caption(*memory);
    draw_bytes(context, subject, *memory);
  }
}

void MemoryView::forget() {
  storage_ = Id::none;
  outline_ = {};
  window_ = {};
  picture_ = {};
}

void MemoryView::draw_modes() {
  constexpr std::array<std::pair<const char*, const char*>, 4> modes = {{
      {"Layout", "Name each value: its channel or field, and its texel"},
      {"Values", "Each value as it was written, over the value that the reader gets"},
      {"Hex", "The bytes in hexadecimal"},
      {"Overview", "Whole rows. Each row of the data is a ramp from light to dark"},
  }};
  flow(em(17));
  for (std::size_t i = 0; i < modes.size(); ++i) {
    const auto mode = static_cast<ByteText>(i);
    if (toggle_button(modes[i].first, !as_picture_ && mode == mode_, modes[i].second)) {
      mode_ = mode;
      as_picture_ = false;
      followed_history_ = nullptr;
    }
    ImGui::SameLine(0, 1);
  }
  if (toggle_button("Picture", as_picture_, "The storage as an image, as its reader takes it")) as_picture_ = true;
}

void MemoryView::draw_row_length(const MemoryReport& memory) {
  const std::string length = fmt::format("{} B a row", row_bytes_);
  flow(text_width(length) + em(1.8F));
  if (!begin_choice("row", length, "Bytes in each row of this view")) return;
  if (ImGui::Selectable("Automatic", chosen_row_bytes_ == 0)) chosen_row_bytes_ = 0;
  for (const auto& [whose, pitch] :
       {std::pair("writer", pitch_of(memory.writer)), std::pair("reader", pitch_of(memory.reader))}) {
    if (pitch > 0 &&
        ImGui::Selectable(fmt::format("The {}'s pitch, {} B", whose, pitch).c_str(), chosen_row_bytes_ == pitch)) {
      chosen_row_bytes_ = pitch;
    }
  }
  std::int64_t typed = row_bytes_;
  const std::int64_t step = value_bytes(memory);
  ImGui::SetNextItemWidth(em(10));
  if (ImGui::InputScalar("##bytes", ImGuiDataType_S64, &typed, &step)) {
    chosen_row_bytes_ = std::clamp<std::int64_t>(typed, 1, extent_bytes(memory));
  }
  tooltip("Any other length, in bytes");
  ImGui::EndCombo();
}

void MemoryView::follow_history(ViewContext& context) {
  const std::shared_ptr<const Response> history = context.history();
  if (!history || std::exchange(followed_history_, history) == history || context.selection.wanted_in_sight) return;
  if (const std::vector<ByteSpan> spans = spans_in(history, storage_); !spans.empty()) {
    context.selection.wanted_in_sight = spans.front();
  }
}

ByteGrid MemoryView::place_grid(const ImRect& region, const MemoryReport& memory, ViewContext& context) {
  const float bar = ImGui::GetStyle().ScrollbarSize;
  const std::int64_t total_bytes = extent_bytes(memory);
  const float gutter = text_width(std::to_string(total_bytes)) + em(0.6F);
  const bool overview = mode_ == ByteText::overview;
  ByteGrid grid{{region.Min + ImVec2(gutter, em(1.2F)), region.Max - ImVec2(bar + px(2), 0)}};
  grid.box.Min = ImFloor(grid.box.Min);
  grid.row_height = std::round(em(overview ? 0.9F : memory.reader ? 2.75F : 1.5F));
  const float width = std::max(grid.box.GetWidth(), 1.0F);
  const std::int64_t unit_bytes = value_bytes(memory);
  const float value_width = em(pitch_of(memory.reader) > 0 ? 4.2F : 3.5F);
  grid.column_width = mode_ == ByteText::hex ? em(1.5F) : value_width / static_cast<float>(unit_bytes);
  const auto fitting_rows = [&] {
    return std::max<std::int64_t>(1, std::llround(std::floor(grid.box.GetHeight() / grid.row_height + 0.12F)));
  };
  const std::int64_t room_bytes = std::max<std::int64_t>(1, std::llround(std::floor(width / grid.column_width)));

  std::int64_t row_bytes = chosen_row_bytes_;
  for (const std::int64_t pitch : {pitch_of(memory.reader), pitch_of(memory.writer)})
    row_bytes = row_bytes > 0 ? row_bytes : pitch;
  if (row_bytes == 0) {
    const std::int64_t share = (total_bytes + fitting_rows() - 1) / fitting_rows() + memory.record_bytes;
    row_bytes = fitting_row_bytes(memory, overview ? std::max(share, room_bytes) : room_bytes);
  }
  if (row_bytes_ > 0 && row_bytes != row_bytes_) rows_.first = rows_.first * row_bytes_ / row_bytes;
  if (std::exchange(row_bytes_, row_bytes) != row_bytes) context.background.note_waiting();
  const std::int64_t step_bytes = overview ? std::llround(std::ceil(static_cast<float>(row_bytes) * px(2) / width)) : 1;
  const std::int64_t row_columns = (row_bytes + step_bytes - 1) / step_bytes;
  const std::int64_t columns =
      overview ? row_columns : std::min(row_columns, std::max(room_bytes / unit_bytes, std::int64_t{1}) * unit_bytes);
  const float even_width = width / static_cast<float>(columns);
  grid.column_width = overview ? even_width : std::min(even_width, 1.8F * grid.column_width);
  if (columns < row_columns) grid.box.Max.y -= bar;

  const std::int64_t rows = fitting_rows();
  const std::int64_t total_rows = (total_bytes + row_bytes - 1) / row_bytes;
  const std::int64_t visible_units = std::max<std::int64_t>(columns / unit_bytes, 1);
  if (const auto span = std::exchange(context.selection.wanted_in_sight, std::nullopt)) {
    rows_.reveal(span->offset_bytes / row_bytes, rows);
    columns_.reveal((span->offset_bytes + span->size_bytes - 1) % row_bytes / unit_bytes, visible_units);
    columns_.reveal(span->offset_bytes % row_bytes / unit_bytes, visible_units);
  }
  rows_.bar(ImGuiAxis_Y, {region.Max.x - bar, grid.box.Min.y, region.Max.x, grid.box.Max.y}, rows, total_rows);
  columns_.bar(ImGuiAxis_X, {grid.box.GetBL(), {grid.box.Max.x, region.Max.y}}, visible_units,
               columns < row_columns ? (row_bytes + unit_bytes - 1) / unit_bytes : 0);
  const std::int64_t first_byte = columns_.first * unit_bytes;
  grid.sight = {rows_.first * row_bytes + first_byte, row_bytes, step_bytes, std::min(rows, total_rows - rows_.first),
                std::min(columns, row_columns - first_byte)};
  return grid;
}

void MemoryView::draw_bytes(ViewContext& context, const Subject& subject, const MemoryReport& memory) {
  ImRect region = remaining_region();
  ImRect footer = region;
  const bool has_footer = region.GetHeight() > em(5.5F);
  if (has_footer) {
    const UseFont small(Font::regular, 0.88F);
    footer.Min.y = std::max(region.Min.y, region.Max.y - std::round(em(2.1F)));
    region.Max.y = footer.Min.y - px(3);
  }
  // Until this storage's outline is there, the last one's stands in, but nothing is scrolled or asked by it.
  const bool current = outline_.key() == subject;
  if (current) follow_history(context);
  const auto wanted = current ? std::nullopt : std::exchange(context.selection.wanted_in_sight, std::nullopt);
  const UseFont mono(Font::mono, grid_font);
  const ByteGrid grid = place_grid(region, memory, context);
  if (wanted) context.selection.wanted_in_sight = wanted;

  const ByteWindow window = with_margin(grid.sight);
  const auto answer = current ? context.ask(window_, {subject, window},
                                            MemoryRequest{context.source, storage_, context.selection.event, window})
                              : window_.peek(context.background, {subject, window});
  const auto* bytes = std::get_if<MemoryReport>(answer.get());
  const bool clicked = canvas_item("Bytes", grid.box);
  const ImVec2 wheel = take_wheel();
  rows_.first -= std::llround(wheel.y * (ImGui::GetIO().KeyShift ? 0.0F : mode_ == ByteText::overview ? 4.0F : 1.0F));
  columns_.first -= std::llround(4 * (wheel.x + (ImGui::GetIO().KeyShift ? wheel.y : 0)));
  if (wheel.x != 0 || wheel.y != 0) context.background.note_waiting();
  ImGui::GetWindowDrawList()->AddRectFilled(grid.box.Min, grid.box.Max, colors::canvas);
  draw_rulers(grid, region.Min.x, mode_ == ByteText::overview ? 1 : value_bytes(memory));
  if (bytes != nullptr) {
    draw_byte_rows(grid, *bytes, mode_);
    for (const ByteSpan& span : spans_in(context.history(), storage_)) outline_bytes(grid, span);
    if (const auto offset = ImGui::IsItemHovered() ? grid.offset_at(ImGui::GetIO().MousePos) : std::nullopt) {
      tooltip(describe_byte(*bytes, *offset));
      if (clicked && current) pick(context, *bytes, *offset);
    }
  } else if (answer) {
    draw_message(grid.box, std::get<Failure>(*answer).message);
  }

  if (!has_footer) return;
  const UseFont small(Font::regular, 0.88F);
  const float legend_left = footer.Max.x - std::clamp(0.2F * footer.GetWidth(), em(8), em(24));
  draw_use(context, {footer.Min, {legend_left, footer.Max.y}}, memory, true);
  draw_use(context, {{footer.Min.x, footer.Min.y + std::round(em(1.05F))}, {legend_left, footer.Max.y}}, memory, false);
  ImGui::SetCursorScreenPos({legend_left, footer.Min.y});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(0, 0));
  if (ImGui::BeginChild("Legend", {0, footer.GetHeight()}, 0, ImGuiWindowFlags_NoScrollbar) && bytes != nullptr)
    draw_byte_legend(*bytes);
  ImGui::EndChild();
  ImGui::PopStyleVar();
}

void MemoryView::draw_picture(ViewContext& context, const Subject& subject, bool with_keys) {
  const auto answer =
      context.ask(picture_, subject, MemoryRequest{context.source, storage_, context.selection.event, {}, true});
  const MemoryReport* memory = report_or_excuse(answer);
  if (memory == nullptr) return;
  draw_caption(*memory);
  if (std::exchange(shown_picture_, answer) != answer) {
    const Picture picture{{context.storage(storage_)->name, "As its reader takes it.", "", memory->picture}};
    if (!picture_view_.set() || picture_view_.set()->size != memory->picture.size) picture_view_.reset();
    picture_view_.show(std::make_shared<const PictureSet>(pictures_of({picture}, {})));
  }
  picture_view_.draw(with_keys);
}

}  // namespace texscope
