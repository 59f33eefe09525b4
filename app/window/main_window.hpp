// The whole window: its menus, its panels and their layout. It knows nothing of GLFW.
#pragma once

#include "app/live/live_panel.hpp"
#include "app/panels/code_panel.hpp"
#include "app/panels/findings_panel.hpp"
#include "app/panels/library_panel.hpp"
#include "app/panels/paste_dialog.hpp"
#include "app/panels/setup_panel.hpp"
#include "app/panels/snapshot_panel.hpp"
#include "app/panels/summary_panel.hpp"
#include "app/panels/sweep_panel.hpp"
#include "app/panels/watch_panel.hpp"
#include "app/views/tools/tools.hpp"
#include "app/window/actions.hpp"
#include "app/window/files.hpp"

namespace texscope {

struct WindowOptions {
  std::vector<std::string> files;  ///< A scenario, a built-in scenario's name, or data files.
  DeviceChoice device = DeviceChoice::automatic;
  std::filesystem::path state_folder;                ///< Empty to remember nothing.
  bool trusted = false;                              ///< Of the scenario in `files`.
  std::shared_ptr<const snapshot::Opened> snapshot;  ///< Is shown in place of `files`.
};

/// Drawing needs a Gui, which then has to outlive it.
class MainWindow {
 public:
  /// `wake` is called, on any thread, when a frame should be drawn. Throws InputError when a file can't be read.
  explicit MainWindow(const WindowOptions& options, const std::function<void()>& wake = {});

  void draw();
  /// Takes in changed files between frames. Returns whether one should be drawn.
  bool poll() { return bench_.check_files(); }
  /// Whether results are still to come.
  bool busy() const;

  /// As when they are dropped on the window: a scenario, or one or two data files.
  void open_files(const std::vector<std::string>& paths);
  /// Asks about unsaved work first; closed() tells when that is settled.
  void request_close();
  bool closed() const { return closed_; }

  /// Of the window's own context, which is the one that the user's programs get by default.
  void set_desktop_gl(std::string vendor, std::string renderer) {
    gl_notice_ = {std::move(vendor), std::move(renderer)};
  }

  std::string title() const;
  /// What is wrong with the scenario or the data files that it shows, or "".
  std::string complaint() const;
  Preferences& preferences() { return preferences_; }
  const Workbench& bench() const { return bench_; }

 private:
  void open_at_start(const std::vector<std::string>& files);
  std::vector<Action> make_actions();
  void yield_to_tools(std::vector<Action>& actions);
  bool can_export() const;
  void start_export();
  void draw_menu_bar();
  void draw_recent_files();
  void draw_run_controls();
  void draw_panels(ImVec2 size);
  void draw_compare();
  void draw_details();
  void draw_status_bar();

  Preferences preferences_;
  Workbench bench_;
  Files files_;
  LibraryPanel library_{bench_, files_};
  SweepPanel sweep_{bench_};
  SetupPanel setup_;
  CodePanel code_{bench_, files_};
  PasteDialog paste_{[this](const Source& source) { files_.open(source); }};
  FindingsPanel findings_;
  GlNotice gl_notice_;
  Tools tools_;
  LivePanel live_;
  SnapshotPanel snapshots_;
  WatchPanel watch_;
  std::vector<Action> actions_ = make_actions();
  int opened_count_ = 0;
  bool enlarged_ = false;
  bool opens_key_list_ = false;
  bool closed_ = false;
  double running_since_ = 0;
};

}  // namespace texscope
