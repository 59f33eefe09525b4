// The whole window: its menus, its panels and their layout.
#include "app/window/main_window.hpp"

#include <fmt/format.h>
#include <imgui_internal.h>

#include <algorithm>
#include <array>
#include <utility>

#include "app/panels/add_menu.hpp"
#include "app/panels/log_panel.hpp"
#include "app/widgets/controls.hpp"
#include "app/widgets/frames.hpp"
#include "app/widgets/prose.hpp"
#include "app/widgets/status.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/document/recipes.hpp"
#include "core/explain/words.hpp"

namespace texscope {
namespace {

constexpr const char* first_scenario = "pitch-ignored";
constexpr const char* export_help = "Pack this result as a bug report, with the smallest program that shows the fault";

struct Tab {
  DetailTab tab;
  const char* label;
  const char* help;
};

constexpr auto detail_tabs = std::to_array<Tab>({
    {DetailTab::memory, "Memory", "The bytes, as they were written and as they are read (Ctrl+1)"},
    {DetailTab::timeline, "Timeline", "Which step touches which resource (Ctrl+2)"},
    {DetailTab::code, "Code", "The CUDA and GL calls that the setup stands for (Ctrl+3)"},
    {DetailTab::sweep, "Sweep", "Which values of a variable pass, and the rule that says so (Ctrl+4)"},
    {DetailTab::log, "Log", "Runs, refused calls and the drivers' messages (Ctrl+5)"},
});

/// Whatever has the name of no other kind of file is data, since a raw dump may be called anything. So is a .txt file,
/// which more often holds printed numbers than code.
bool is_data_file(const std::filesystem::path& path) {
  const std::string extension = words::lower(path.extension().string());
  return extension != ".toml" && (extension == ".txt" || !paste::is_source_name(path)) &&
         !snapshot::is_snapshot_file(path);
}

/// Two panels, one above the other, with a splitter between them.
void draw_column(const char* id, ImVec2 size, float& fraction, const std::function<void()>& upper,
                 const std::function<void()>& lower) {
  const float least = std::min(0.5F, px(40) / size.y);
  fraction = std::clamp(fraction, least, 1 - least);
  const ImVec2 at = ImGui::GetCursorScreenPos();
  const float height = std::round((size.y - gutter()) * fraction);
  ImGui::PushID(id);
  begin_panel("upper", {size.x, height});
  upper();
  ImGui::EndChild();
  ImGui::SetCursorScreenPos({at.x, at.y + height});
  splitter("splitter", 1, size.x, fraction, size.y);
  ImGui::SetCursorScreenPos({at.x, at.y + height + gutter()});
  begin_panel("lower", {size.x, std::max(1.F, size.y - height - gutter())});
  lower();
  ImGui::EndChild();
  ImGui::PopID();
  ImGui::SetCursorScreenPos({at.x + size.x, at.y});
}

}  // namespace

MainWindow::MainWindow(const WindowOptions& options, const std::function<void()>& wake)
    : preferences_(options.state_folder.empty() ? Preferences() : load_preferences(options.state_folder)),
      bench_(options.device, wake),
      files_(bench_, preferences_, options.state_folder),
      setup_(bench_, files_, [this](const std::string& variable) { sweep_.start(variable); }),
      findings_(bench_, [this](const Fix& fix) { code_.show_fix(fix); }),
      tools_(wake),
      live_(bench_, wake),
      snapshots_(bench_, files_, wake),
      watch_(files_, wake) {
  bench_.detail_tab = detail_tabs[std::clamp<int>(preferences_.detail_tab, 0, detail_tabs.size() - 1)].tab;
  options.snapshot ? bench_.open(options.snapshot) : open_at_start(options.files);
  if (options.trusted && !options.files.empty() && !tools_.open && !bench_.document().modified()) bench_.trust();
  opened_count_ = bench_.opened_count();
}

void MainWindow::open_at_start(const std::vector<std::string>& files) {
  const auto open = [this](const std::string& name) {
    if (snapshot::is_snapshot_file(name)) return files_.open_snapshot(name, snapshot::read(name));
    const Source source = find_source(name);
    return source.folder.empty() ? files_.open(source) : files_.open_file(name);
  };
  const bool recovered = files_.recover();
  std::error_code counts_as_missing;
  if (files.size() == 1 && !paste::is_source_name(files[0]) &&
      !(std::filesystem::exists(files[0], counts_as_missing) && is_data_file(files[0])))
    return open(files[0]);
  for (const std::string& file : files) {
    // This says what is wrong with the name. A pipe can be read only once.
    if (!std::filesystem::is_fifo(file, counts_as_missing)) map_file(file);
  }
  try {
    if (!recovered) open(preferences_.last_opened.empty() ? first_scenario : preferences_.last_opened);
  } catch (const InputError&) {
    open(first_scenario);  // Last time's file is gone.
  }
  if (!files.empty()) open_files(files);
}

void MainWindow::open_files(const std::vector<std::string>& paths) {
  const auto scenario = std::ranges::find_if_not(paths, is_data_file);
  if (scenario != paths.end())
    return paste::is_source_name(*scenario) ? paste_.show_file(*scenario) : files_.open_file(*scenario);
  if (paths.size() > 2) bench_.note(Severity::warning, "Only the first two files are compared.");
  tools_.open_data_files(paths);
}

void MainWindow::request_close() {
  files_.close([this] { closed_ = true; });
}

bool MainWindow::busy() const {
  return bench_.requests.busy() || bench_.viewer.busy() || tools_.busy() || live_.busy() || snapshots_.busy() ||
         watch_.busy();
}

std::string MainWindow::title() const {
  const std::string verdict = bench_.up_to_date() ? fmt::format(": {}", look_of(bench_.report()->verdict).word) : "";
  return fmt::format("{}{}{} - texscope", short_name(bench_.document()), bench_.document().modified() ? "*" : "",
                     verdict);
}

std::string MainWindow::complaint() const {
  if (tools_.open) return tools_.complaint();
  const std::optional<TextProblem>& problem = bench_.problem();
  if (!problem || problem->line == 0) return "";
  return fmt::format("{}:{}: {}", bench_.document().source().name, problem->line, problem->message);
}

std::vector<Action> MainWindow::make_actions() {
  constexpr ImGuiKeyChord ctrl = ImGuiMod_Ctrl;
  constexpr ImGuiKeyChord ctrl_shift = ImGuiMod_Ctrl | ImGuiMod_Shift;
  const auto can_fix = [this] { return bench_.up_to_date() && bench_.first_fix() != nullptr; };
  const auto zoom = [this](float step) {
    preferences_.zoom = std::clamp(preferences_.zoom + step, min_zoom, max_zoom);
  };
  std::vector<Action> actions = {
      {"File", "New scenario", ctrl | ImGuiKey_N, "Start with an empty scenario",
       [this] { files_.open(empty_scenario()); }},
      {"File", "Open...", ctrl | ImGuiKey_O, "Open a scenario or a data file. Files can also be dropped on the window.",
       [this] { files_.choose_file([this](const std::filesystem::path& path) { open_files({path}); }); }},
      {"File", "Paste code...", ctrl_shift | ImGuiKey_V, "Diagnose CUDA and GL source, even a fragment from a post",
       [this] { paste_.show(); }},
      {"File", "Save", ctrl | ImGuiKey_S, "Save the scenario, comments and all", [this] { files_.save(); }},
      {"File", "Save as...", ctrl_shift | ImGuiKey_S, "Save the scenario under another name",
       [this] { files_.save_as(); }},
      {"File", "Watch a program...", 0, "Run a program of your own, and see its mistakes",
       [this] { watch_.open_dialog(); }},
      {"File", "Export a snapshot...", ctrl_shift | ImGuiKey_E, export_help, [this] { start_export(); },
       [this] { return can_export(); }},
      {"Quit", "Quit", ctrl | ImGuiKey_Q, "Close the window", [this] { request_close(); }},
      {"Edit", "Undo", ctrl | ImGuiKey_Z, "Take back the last change", [this] { bench_.undo(); },
       [this] { return bench_.document().can_undo(); }},
      {"Edit", "Redo", ctrl_shift | ImGuiKey_Z, "Make the change again", [this] { bench_.redo(); },
       [this] { return bench_.document().can_redo(); }},
      {"Edit", "Apply the first fix", ctrl | ImGuiKey_Enter, "Edit the setup as the first finding says",
       [this] { bench_.apply_fix(*bench_.first_fix()); }, can_fix},
      {"Edit", "Apply all fixes", ctrl_shift | ImGuiKey_Enter, "Apply proven fixes until none is left",
       [this] { bench_.apply_all_fixes(); }, can_fix},
      {"Scenario", "Run again", ImGuiKey_F5, "Every edit runs by itself; this repeats the run",
       [this] { bench_.run(); }},
      {"Scenario", "Broken and fixed", ctrl | ImGuiKey_B, "Show the result with the fixes applied beside this one",
       [this] { bench_.show_fixed(!bench_.shows_fixed()); }},
      {"Scenario", "Next scenario", ctrl | ImGuiKey_J, "The next in the list", [this] { library_.open_neighbour(1); }},
      {"Scenario", "Previous scenario", ctrl | ImGuiKey_K, "The one before in the list",
       [this] { library_.open_neighbour(-1); }},
      {"Scenario", "Search by symptom", ctrl | ImGuiKey_F, "Search the built-in scenarios",
       [this] { library_.focus_search(); }},
      {"Scenario", "Run all listed", 0, "Run every built-in scenario that is listed", [this] { library_.run_all(); }},
      {"Panels", "Enlarge the lower panel", ctrl | ImGuiKey_E, "Give it the images' room, or give that back",
       [this] { enlarged_ = !enlarged_; }},
      {"Panels", "Forms or text", ctrl | ImGuiKey_T, "Switch how the setup is edited",
       [this] { setup_.toggle_text(); }}};
  for (const Tab& each : detail_tabs) {
    actions.push_back({"Panels", each.label, ctrl | (ImGuiKey_1 + static_cast<int>(each.tab)), each.help,
                       [this, &each] { bench_.detail_tab = each.tab; }});
  }
  actions.insert(
      actions.end(),
      {{"View", "Larger text", ctrl | ImGuiKey_Equal, "Scale the whole window up", [zoom] { zoom(0.125F); }},
       {"View", "Smaller text", ctrl | ImGuiKey_Minus, "Scale the whole window down", [zoom] { zoom(-0.125F); }},
       {"View", "Reset the layout", 0, "Give the panels and the text their first sizes",
        [this] {
          preferences_.layout = {};
          preferences_.zoom = 1;
        }},
       {"Help", "Keys", ImGuiKey_F1, "List the keys (also ?)", [this] { opens_key_list_ = true; }}});
  std::ranges::copy(setup_.row_actions(), std::back_inserter(actions));
  for (const ToolInfo& each : tool_infos)
    actions.push_back({"Tools", each.label, 0, each.help, [this, &each] { tools_.open = each.tool; }});
  yield_to_tools(actions);
  return actions;
}

/// While a tool hides the scenario, nothing edits that unseen, and whatever shows it brings it back.
void MainWindow::yield_to_tools(std::vector<Action>& actions) {
  for (Action& action : actions) {
    if (action.menu == "Edit" || action.menu == "Row")
      action.possible = [this, before = action] { return !tools_.open && before.enabled(); };
    if (action.menu != "Scenario" && action.menu != "Panels") continue;
    action.run = [this, run = action.run] {
      tools_.open.reset();
      run();
    };
  }
}

bool MainWindow::can_export() const {
  return tools_.open ? tools_.diff() != nullptr && !snapshots_.busy() : snapshots_.can_export();
}

void MainWindow::start_export() {
  snapshots_.open_dialog(tools_.open ? snapshot::draft_of(*tools_.diff()) : snapshots_.draft());
}

void MainWindow::draw_recent_files() {
  if (!ImGui::BeginMenu("Open recent", !preferences_.recent_files.empty())) return;
  std::string chosen;
  for (const std::string& file : preferences_.recent_files) {
    ImGui::PushID(file.c_str());
    if (ImGui::Selectable("##file", false, 0, {ImGui::CalcTextSize(file.c_str()).x, 0})) chosen = file;
    ImGui::SameLine(ImGui::GetStyle().WindowPadding.x);
    text(file);
    ImGui::PopID();
  }
  ImGui::EndMenu();
  if (!chosen.empty()) files_.open_file(chosen);
}

void MainWindow::draw_menu_bar() {
  const auto menu = [this](const char* name, const std::function<void()>& more = {}) {
    if (!ImGui::BeginMenu(name)) return;
    draw_menu_items(actions_, name);
    if (more) more();
    ImGui::EndMenu();
  };
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(12), px(7)});
  menu("File", [this] {
    draw_recent_files();
    ImGui::Separator();
    draw_menu_items(actions_, "Quit");
  });
  menu("Edit", [this] {
    ImGui::Separator();
    draw_menu_items(actions_, "Row");
  });
  ImGui::BeginDisabled(tools_.open.has_value());
  menu("Add", [this] { draw_add_menu(bench_); });
  ImGui::EndDisabled();
  menu("Scenario");
  menu("View", [this] {
    ImGui::Separator();
    draw_menu_items(actions_, "Panels");
  });
  menu("Tools");
  menu("Help");
  ImGui::PopStyleVar();
  const ImVec2 at(ImGui::GetCursorScreenPos().x, px(4));
  ImGui::SetCursorScreenPos(at);
  if (ImGui::BeginChild("controls", {std::max(ImGui::GetWindowWidth() - at.x - gutter(), 1.F), ImGui::GetFrameHeight()},
                        0, ImGuiWindowFlags_NoScrollbar)) {
    if (tools_.open) {
      ImGui::Dummy({});
      align_right(button_width("Export"));
    } else {
      draw_run_controls();
      ImGui::SameLine(0, px(6));
    }
    if (button("Export", export_help, can_export())) start_export();
  }
  ImGui::EndChild();
}

void MainWindow::draw_run_controls() {
  const Document& document = bench_.document();

  if (icon_button(Icon::undo, "Undo (Ctrl+Z)", document.can_undo())) bench_.undo();
  ImGui::SameLine(0, 0);
  if (icon_button(Icon::redo, "Redo (Ctrl+Shift+Z)", document.can_redo())) bench_.redo();
  ImGui::SameLine(0, px(14));
  const float device_width = px(160);
  const float run_width = px(64);
  const float controls_width = device_width + run_width + button_width("Export") + px(12);
  const ImVec2 at = ImGui::GetCursorScreenPos();
  ImGui::Dummy({draw_clipped({at.x, at.y + ImGui::GetStyle().FramePadding.y},
                             ImGui::GetContentRegionAvail().x - controls_width - px(12),
                             short_name(document) + (document.modified() ? " (edited)" : ""), colors::muted),
                ImGui::GetFrameHeight()});
  tooltip(document.path().empty() ? "This scenario has no file yet" : document.path().string());

  align_right(controls_width);
  constexpr std::array devices = {"Device: automatic", "Device: CUDA", "Device: model"};
  if (begin_choice("device", devices[static_cast<int>(bench_.device())], device_width,
                   "Where scenarios run: on the NVIDIA GPU, or on the CPU's model of it. Automatic takes the GPU if "
                   "there is one.")) {
    for (const DeviceChoice device : {DeviceChoice::automatic, DeviceChoice::cuda, DeviceChoice::model}) {
      if (ImGui::Selectable(devices[static_cast<int>(device)], device == bench_.device())) bench_.set_device(device);
    }
    ImGui::EndCombo();
  }
  ImGui::SameLine(0, px(6));
  // Most runs end at once, and a button that changed for each of them would flicker.
  if (!bench_.running()) running_since_ = ImGui::GetTime();
  const bool slow = ImGui::GetTime() - running_since_ > 0.3;
  if (ImGui::Button(slow ? "Stop" : "Run", {run_width, 0})) slow ? bench_.stop() : bench_.run();
  tooltip(slow ? "Give up this run" : "Run again (F5). Every edit runs by itself.");
}

void MainWindow::draw_compare() {
  draw_verdict_line(bench_);
  if (enlarged_) return;
  snapshots_.draw_bar();
  if (bench_.report() != nullptr && !bench_.shows_snapshot() && gl_notice_.draw(*bench_.report()))
    tools_.open = Tool::doctor;
  if (draw_summary(bench_)) setup_.show_problem();
  if (ImGui::BeginChild("compare") && (bench_.shows_snapshot() || (!draw_start_page(bench_) && !live_.draw())))
    bench_.viewer.draw_compare();
  ImGui::EndChild();
}

void MainWindow::draw_details() {
  for (const Tab& each : detail_tabs) {
    if (each.tab != DetailTab::memory) ImGui::SameLine(0, px(2));
    if (toggle_button(each.label, bench_.detail_tab == each.tab, each.help)) bench_.detail_tab = each.tab;
  }
  preferences_.detail_tab = static_cast<int>(bench_.detail_tab);
  align_right(ImGui::GetFrameHeight());
  if (icon_button(enlarged_ ? Icon::down : Icon::up,
                  enlarged_ ? "Show the images again (Ctrl+E)" : "Enlarge this panel (Ctrl+E)"))
    enlarged_ = !enlarged_;
  if (bench_.detail_tab == DetailTab::code) return code_.draw();
  if (bench_.detail_tab == DetailTab::log) return draw_log(bench_);
  if (ImGui::BeginChild(ImGui::GetID(preferences_.detail_tab))) {
    if (bench_.detail_tab == DetailTab::sweep) sweep_.draw();
    if (bench_.detail_tab == DetailTab::memory)
      bench_.viewer.draw_memory();
    else if (bench_.detail_tab == DetailTab::timeline)
      bench_.viewer.draw_timeline();
  }
  ImGui::EndChild();
}

void MainWindow::draw_panels(ImVec2 size) {
  Layout& layout = preferences_.layout;
  const float least = std::min(0.25F, px(220) / size.x);
  if (layout.left == 0) layout.left = std::min(0.26F, px(400) / size.x);
  if (layout.right == 0) layout.right = std::min(0.25F, px(400) / size.x);
  layout.left = std::clamp(layout.left, least, 0.42F);
  layout.right = std::clamp(layout.right, least, std::min(0.42F, 0.72F - layout.left));
  const float left = std::round(size.x * layout.left);
  const float right = std::round(size.x * layout.right);
  const auto divide = [&](const char* id, float& fraction, float span) {
    const ImVec2 at = ImGui::GetCursorScreenPos();
    splitter(id, 0, size.y, fraction, span);
    ImGui::SetCursorScreenPos({at.x + gutter(), at.y});
  };
  draw_column("left", {left, size.y}, layout.library, [this] { library_.draw(); }, [this] { setup_.draw(); });
  divide("left splitter", layout.left, size.x);
  float verdict_only = px(41) / size.y;
  draw_column(
      "middle", {size.x - left - right - 2 * gutter(), size.y}, enlarged_ ? verdict_only : layout.compare,
      [this] { draw_compare(); }, [this] { draw_details(); });
  divide("right splitter", layout.right, -size.x);
  draw_column(
      "right", {right, size.y}, layout.findings, [this] { findings_.draw(); },
      [this] {
        caption("Texel");
        if (ImGui::BeginChild("texel")) bench_.viewer.draw_inspector();
        ImGui::EndChild();
      });
}

void MainWindow::draw_status_bar() {
  const UseFont small(Font::regular, 0.9F);
  const ImVec2 at = ImGui::GetCursorScreenPos();
  const float width = ImGui::GetContentRegionAvail().x - px(12);
  const Report* report = bench_.report();
  std::string device = report == nullptr || report->device_name.empty() ? "" : "Device: " + report->device_name;
  if (report != nullptr && !report->gl_renderer.empty()) device += "  ·  GL: " + report->gl_renderer;
  const float device_width = std::min(ImGui::CalcTextSize(device.c_str()).x, width / 2);
  draw_clipped({at.x + width - device_width, at.y}, device_width, device, colors::muted);
  if (bench_.running() && ImGui::GetTime() - running_since_ > 0.3) {
    draw_clipped(at, width / 2, fmt::format("Running, {:.0f} s", ImGui::GetTime() - running_since_), colors::accent);
  } else if (!bench_.log().empty() && (!tools_.open || bench_.log().back().severity != Severity::note)) {
    const LogLine& line = bench_.log().back();
    draw_clipped(at, width - device_width - px(20), line.text,
                 line.severity == Severity::note ? colors::muted : look_of(line.severity).color);
  }
  ImGui::Dummy({width, ImGui::GetFontSize()});
}

void MainWindow::draw() {
  bench_.deliver();
  live_.deliver();
  run_pressed(actions_);
  if (std::exchange(bench_.fields_outdated, false) && ImGui::GetIO().WantTextInput) {
    // Otherwise ImGui would write the field's old copy back.
    ImGui::ClearActiveID();
    GImGui->InputTextDeactivatedState.ID = 0;
  }
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(screen);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
  ImGui::PushStyleVarY(ImGuiStyleVar_FramePadding, px(7));
  ImGui::PushStyleColor(ImGuiCol_MenuBarBg, colors::canvas);
  ImGui::Begin("texscope", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoBackground |
                   ImGuiWindowFlags_MenuBar | ImGuiWindowFlags_NoScrollWithMouse |
                   ImGuiWindowFlags_NoBringToFrontOnFocus);
  ImGui::PopStyleColor();
  ImGui::PopStyleVar(4);
  const float top = ImGui::GetCursorPosY();
  ImGui::PushStyleVarY(ImGuiStyleVar_FramePadding, px(7));
  const bool has_menus = ImGui::BeginMenuBar();
  ImGui::PopStyleVar();
  if (has_menus) {
    ImGui::SetCursorPosX(px(8));
    draw_menu_bar();
    ImGui::EndMenuBar();
  }
  const float bottom = screen.y - px(22);
  ImGui::SetCursorPos({gutter(), top});
  const ImVec2 size(std::max(screen.x - 2 * gutter(), px(200)), std::max(bottom - top, px(100)));
  if (std::exchange(opened_count_, bench_.opened_count()) != opened_count_) {
    tools_.open.reset();
    enlarged_ = false;
  }
  tools_.open ? tools_.draw(size) : draw_panels(size);
  ImGui::SetCursorPos({px(12), bottom + px(3)});
  draw_status_bar();

  library_.draw_results();
  draw_key_list(actions_, std::exchange(opens_key_list_, false));
  snapshots_.draw_dialog();
  watch_.draw_dialog();
  paste_.draw();
  files_.draw();
  ImGui::End();
}

}  // namespace texscope
