// Holds the views, and carries their selection over from one run to the next.
#include "app/views/viewer.hpp"

#include <fmt/format.h>
#include <magic_enum/magic_enum.hpp>

#include "app/views/check_sheet.hpp"
#include "app/views/inspector_view.hpp"
#include "app/views/memory_view.hpp"
#include "app/views/timeline_view.hpp"
#include "app/widgets/status.hpp"
#include "core/session/check_words.hpp"

namespace texscope {
namespace {

constexpr std::string_view nothing_yet = "Nothing has run yet.";

/// What the first finding's step writes, if it blames the writing; otherwise the next reading from that step on, or the
/// run's first. Host memory doesn't count: a writer's and a reader's layouts meet on the device.
void select_suspect(ViewContext& context) {
  const Report& report = *context.report;
  context.selection.event = report.calls.empty() ? 0 : report.calls.back().event;
  context.selection.storage = report.storages.empty() ? Id::none : report.storages.back().id;
  const auto select_first = [&](std::span<const CallRecord> calls, bool StorageState::* touched) {
    for (const CallRecord& call : calls) {
      for (const StorageState& state : call.storages) {
        const StorageRecord* storage = context.storage(state.storage);
        if (!(state.*touched) || storage == nullptr || storage->kind == Kind::host) continue;
        context.selection.event = call.event;
        context.selection.storage = state.storage;
        return true;
      }
    }
    return false;
  };
  const Place blamed = report.findings.empty() ? Place{} : report.findings[0].place.value_or(Place{});
  const std::span from_there(std::ranges::find(report.calls, blamed.with(""), &CallRecord::origin), report.calls.end());
  const bool blames_writing = blamed.key == "write" || blamed.key.starts_with("to");
  if (!select_first(from_there, blames_writing ? &StorageState::written : &StorageState::read)) {
    if (!select_first(report.calls, &StorageState::read)) select_first(report.calls, &StorageState::written);
  }
}

/// An edit renumbers storages and events, so they are found again by name and by step.
void select_again(ViewContext& context, const StorageRecord* storage, const CallRecord* call) {
  const Report& report = *context.report;
  if (storage == nullptr || call == nullptr) return;
  const auto same_storage = std::ranges::find(report.storages, storage->name, &StorageRecord::name);
  const auto same_call = std::ranges::find_if(report.calls, [&](const CallRecord& each) {
    return each.origin == call->origin && each.function == call->function && each.frame == call->frame;
  });
  if (same_storage != report.storages.end()) context.selection.storage = same_storage->id;
  if (same_call != report.calls.end()) context.selection.event = same_call->event;
}

bool has_same_pictures(const Report& a, const Report& b) {
  const auto memory = [](const CheckResult& check) { return check.expected.bytes.data(); };
  return !a.checks.empty() && memory(a.checks[0]) != nullptr &&
         std::ranges::equal(a.checks, b.checks, {}, memory, memory);
}

bool check_button(const Report& report, const CheckResult& check, bool on) {
  const std::string name = "     " + check_label(report, check);
  const bool pressed = toggle_button(name.c_str(), on,
                                     fmt::format("Check {} {}: {} {} (C for the next)", check.place.index + 1,
                                                 outcome_word(check), check.resource, demand_of(check, check.intent)));
  draw_icon(look_of(verdict_of(check)).icon, ImGui::GetItemRectMin() + ImVec2(em(0.85F), ImGui::GetFrameHeight() / 2),
            look_of(verdict_of(check)).color);
  return pressed;
}

/// Steps through the checks that read other mip levels of the same resource, if there are any.
void draw_level_slider(ViewContext& context) {
  const Report& report = *context.report;
  const CheckResult& shown = report.checks[context.selection.check];
  std::map<int, int> check_of_level = {{level_of(report, shown).value_or(0), context.selection.check}};
  for (int i = 0; i < std::ssize(report.checks); ++i) {
    const CheckResult& check = report.checks[i];
    if (check.resource == shown.resource) check_of_level.emplace(level_of(report, check).value_or(0), i);
  }
  if (check_of_level.size() < 2) return;
  int level = level_of(report, shown).value_or(0);
  flow(em(7));
  ImGui::SetNextItemWidth(em(7));
  if (ImGui::SliderInt("##level", &level, check_of_level.begin()->first, check_of_level.rbegin()->first, "level %d",
                       ImGuiSliderFlags_AlwaysClamp)) {
    context.choose_check(check_of_level.lower_bound(level)->second);
  }
  tooltip("The mip level, of those that have a check");
}

/// A button for each check, or a list where those would take too much room. Returns whether one was chosen.
bool draw_check_choice(ViewContext& context, bool shows_one) {
  const Report& report = *context.report;
  float width = 0;
  for (const CheckResult& check : report.checks) width += text_width(check_label(report, check)) + em(2.6F);
  const bool listed = width > ImGui::GetWindowWidth() / 2;
  ImGui::SameLine();
  if (listed && !begin_choice("check", check_label(report, report.checks[context.selection.check]),
                              "The check to show (C for the next)")) {
    return false;
  }
  bool chosen = false;
  for (int i = 0; i < std::ssize(report.checks); ++i) {
    if (!listed && i > 0) ImGui::SameLine(0, 1);
    ImGui::PushID(i);
    if (check_button(report, report.checks[i], shows_one && i == context.selection.check)) {
      context.choose_check(i);
      chosen = true;
    }
    ImGui::PopID();
  }
  if (listed && chosen) ImGui::CloseCurrentPopup();
  if (listed) ImGui::EndCombo();
  return chosen;
}

}  // namespace

struct Viewer::State {
  explicit State(ViewerHost host) : context(std::move(host)), memory(context.background) {}

  /// Picked bytes stay in the inspector until the pin moves.
  void notice_pin() {
    const std::optional<Position> pin = context.compare.view().pinned;
    if (std::exchange(last_pin, pin) != pin) context.selection.bytes.reset();
  }

  void draw_checks() {
    if (toggle_button("All checks", shows_sheet, "Every check, and so every mip level, at once (Shift+C)"))
      shows_sheet = !shows_sheet;
    if (draw_check_choice(context, !shows_sheet)) shows_sheet = false;
    if (!shows_sheet) {
      draw_level_slider(context);
      ImGui::SameLine();
      ImGui::SeparatorEx(ImGuiSeparatorFlags_Vertical);
    } else if (const std::optional<int> clicked = sheet.draw(context)) {
      context.choose_check(*clicked);
      shows_sheet = false;
    }
  }

  ViewContext context;
  MemoryView memory;
  TimelineView timeline;
  CheckSheet sheet;
  bool shows_sheet = false;
  std::optional<Position> last_pin;
  std::optional<Position> suggested_pin;        ///< While the pin is still here, it follows each run's first mismatch.
  std::pair<Id, std::int64_t> suggested_bytes;  ///< Likewise, the storage and the event follow its suspect.
  int picture_keys_frame = -2;                  ///< The last in which the memory view's picture had the keys.
};

Viewer::Viewer(ViewerHost host) : state_(std::make_unique<State>(std::move(host))) {}
Viewer::~Viewer() = default;

void Viewer::show(std::shared_ptr<const Report> report, Source source) {
  ViewContext& context = state_->context;
  const bool same = report && context.report && context.source.name == source.name;
  const bool chosen = same && state_->suggested_bytes != std::pair(context.selection.storage, context.selection.event);
  const StorageRecord* storage = chosen ? context.storage(context.selection.storage) : nullptr;
  const CallRecord* call = chosen ? context.selected_call() : nullptr;
  const std::shared_ptr<const Report> previous = std::exchange(context.report, std::move(report));
  ++context.report_number;
  context.source = std::move(source);
  const bool had_fixed = std::exchange(context.fixed, nullptr) != nullptr;
  context.selection = {.check = context.selection.check};
  if (!same) context.compare.reset();
  if (!same) state_->memory.forget();
  state_->shows_sheet = state_->shows_sheet && same;
  if (!context.report) return context.compare.show(nullptr);

  if (!context.report->possibility_text.empty()) context.source.text = context.report->possibility_text;
  const std::vector<CheckResult>& checks = context.report->checks;
  const auto failed = std::ranges::find(checks, false, &CheckResult::passed);
  if (!same) context.selection.check = failed == checks.end() ? 0 : static_cast<int>(failed - checks.begin());
  // A run's findings follow its pictures, which need not be prepared again.
  if (!same || had_fixed || !has_same_pictures(*previous, *context.report))
    context.choose_check(context.selection.check);
  select_suspect(context);
  if (!chosen) state_->suggested_bytes = {context.selection.storage, context.selection.event};
  select_again(context, storage, call);
  ViewState& view = context.compare.view();
  if (checks.empty() || (view.pinned && view.pinned != state_->suggested_pin)) return;
  if (const auto first = checks[context.selection.check].actual().comparison.first_wrong) {
    view.pin(*first, CameraMove::none);
    state_->suggested_pin = first;
  }
}

snapshot::View Viewer::view() const {
  const Selection& selection = state_->context.selection;
  const ViewState& view = state_->context.compare.view();
  snapshot::View saved{selection.check,  view.pinned,       std::string(magic_enum::enum_name(view.mode)),
                       view.first_label, view.second_label, view.flipped,
                       view.wipe,        view.channel};
  if (view.range) std::tie(saved.black, saved.white) = std::pair(view.range->low, view.range->high);
  if (!view.camera.fitted) saved.zoom = view.camera.zoom;
  std::tie(saved.centre_x, saved.centre_y, saved.slice, saved.all_slices) =
      std::tuple(view.camera.centre_x, view.camera.centre_y, view.slice, view.all_slices);
  std::tie(saved.event, saved.storage) = std::pair(selection.event, selection.storage);
  return saved;
}

void Viewer::restore(const snapshot::View& saved) {
  ViewContext& context = state_->context;
  context.choose_check(saved.check);
  if (std::ranges::count(context.report->calls, saved.event, &CallRecord::event) > 0)
    context.selection.event = saved.event;
  if (context.storage(saved.storage) != nullptr) context.selection.storage = saved.storage;
  ViewState& view = context.compare.view();
  view = {magic_enum::enum_cast<CompareMode>(saved.mode).value_or(view.mode),
          saved.first,
          saved.second,
          saved.flipped,
          false,
          static_cast<float>(saved.wipe),
          saved.channel};
  if (saved.black && saved.white && *saved.black < *saved.white) view.range = {*saved.black, *saved.white};
  view.camera = {!saved.zoom, saved.centre_x, saved.centre_y, saved.zoom.value_or(1)};
  std::tie(view.slice, view.all_slices) = std::pair(saved.slice, saved.all_slices);
  if (saved.pinned && context.compare.set() && contains(context.compare.set()->size, *saved.pinned))
    view.pinned = saved.pinned;
}

void Viewer::show_fixed(std::shared_ptr<const Report> report, std::string label) {
  ViewContext& context = state_->context;
  context.fixed_label = std::move(label);
  context.fixed = std::move(report);
  context.choose_check(context.selection.check);
}

void Viewer::select_texel(int check, Position at) {
  state_->shows_sheet = false;
  state_->context.pin(check, at);
}

void Viewer::select_place(const Place& place) {
  ViewContext& context = state_->context;
  if (!context.report) return;
  const std::vector<CheckResult>& checks = context.report->checks;
  const auto call = std::ranges::find(context.report->calls, place.with(""), &CallRecord::origin);
  const auto check = std::ranges::find(checks, place.with(""), &CheckResult::place);
  if (call != context.report->calls.end()) context.selection.event = call->event;
  if (check != checks.end() && check - checks.begin() != context.selection.check) {
    context.choose_check(static_cast<int>(check - checks.begin()));
  }
}

void Viewer::draw_compare() {
  ViewContext& context = state_->context;
  if (!context.report) return placeholder(nothing_yet);
  const auto checks = static_cast<int>(context.report->checks.size());
  if (keys_are_free()) {
    if (ImGui::IsKeyPressed(ImGuiKey_LeftBracket)) context.step_call(-1);
    if (ImGui::IsKeyPressed(ImGuiKey_RightBracket)) context.step_call(1);
    if (ImGui::IsKeyPressed(ImGuiKey_C, false) && checks > 1) {
      state_->shows_sheet = ImGui::GetIO().KeyShift && !state_->shows_sheet;
      if (!ImGui::GetIO().KeyShift) context.choose_check((context.selection.check + 1) % checks);
    }
  }
  if (checks == 0) {
    return placeholder(
        "There is nothing to compare until the scenario has a check. Meanwhile, Memory shows any "
        "buffer or array as bytes or as a picture.");
  }
  if (checks > 1) state_->draw_checks();
  if (checks > 1 && state_->shows_sheet) return;
  context.compare.draw(state_->picture_keys_frame < ImGui::GetFrameCount() - 1);
  state_->notice_pin();
}

void Viewer::draw_inspector() {
  state_->context.report ? draw_texel_inspector(state_->context) : placeholder(nothing_yet);
}

void Viewer::draw_memory() {
  const bool with_keys = state_->memory.shows_picture() && ImGui::IsWindowHovered(ImGuiHoveredFlags_ChildWindows);
  if (with_keys) state_->picture_keys_frame = ImGui::GetFrameCount();
  state_->context.report ? state_->memory.draw(state_->context, with_keys) : placeholder(nothing_yet);
}

void Viewer::draw_timeline() {
  state_->context.report ? state_->timeline.draw(state_->context) : placeholder(nothing_yet);
}

bool Viewer::busy() const { return state_->context.background.waiting(); }

std::span<const ViewerKey> Viewer::keys() {
  static constexpr auto keys = std::to_array<ViewerKey>({
      {"1, 2, 3, 4", "Side by side, wipe, flip, difference"},
      {"Space", "Hold to see the other image"},
      {"F", "Fit the image to its pane"},
      {"V", "Zoom in until the values show"},
      {"+, -", "Zoom in and out"},
      {"Arrows", "Move the pinned texel; with Shift, by 10"},
      {"Page Up, Page Down", "Previous and next slice"},
      {"S", "All slices at once"},
      {"M, Shift+M", "Next and previous mismatch"},
      {"R, G, B, A", "One channel alone, in grey; again for all"},
      {"H", "Fit the range to the values; again to reset it"},
      {"C, Shift+C", "Next check; all checks at once"},
      {"[, ]", "Previous and next call, in Memory and Timeline"},
  });
  return keys;
}

}  // namespace texscope
