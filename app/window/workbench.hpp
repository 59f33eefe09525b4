// The open scenario with its latest run. Panels draw this, and ask it for every change.
#pragma once

#include <deque>
#include <memory>

#include "app/snapshot/export.hpp"
#include "app/views/viewer.hpp"
#include "app/window/requests.hpp"
#include "core/document/document.hpp"

namespace texscope {

/// What the panels under the compare area show.
enum class DetailTab { memory, timeline, code, sweep, log };

struct LogLine {
  std::string time;
  Severity severity = Severity::note;
  std::string text;
};

class Workbench {
 public:
  Workbench(DeviceChoice device, const std::function<void()>& wake);

  /// Takes in what the worker has answered. For each frame.
  void deliver();
  /// Runs again if the scenario's file, or one that it reads, has changed. Returns whether one has.
  bool check_files();

  const Document& document() const { return document_; }
  /// Counts the documents that were opened.
  int opened_count() const { return opened_count_; }
  /// Counts the changes to the document, and the arrivals of results.
  int revision() const { return revision_; }
  /// Whether closing would lose something. Fixes applied to a built-in scenario are a click away, and don't count.
  bool has_unsaved_work() const;
  /// Replaces the document without asking.
  void open(Document document);
  void save(const std::filesystem::path& path);

  /// Shows a snapshot's result and selection in place of a run's, until run() or an edit.
  void open(std::shared_ptr<const snapshot::Opened> opened);
  /// The one that the document came from, or null.
  const std::shared_ptr<const snapshot::Opened>& snapshot() const { return snapshot_; }
  /// Why its scenario can't be run, or "".
  const std::string& snapshot_obstacle() const { return snapshot_obstacle_; }
  bool shows_snapshot() const { return shows_snapshot_; }
  void show_snapshot();
  /// Whether the report is this machine's run of the snapshot's own scenario.
  bool repeats_snapshot() const;
  snapshot::View view() const;

  /// Each change runs the scenario again. An edit that can't be made is logged, and returns false.
  bool edit(const std::vector<Edit>& edits, unsigned gesture = 0);
  void set_text(std::string text, unsigned gesture = 0);
  void end_gesture() { document_.end_gesture(); }
  void undo();
  void redo();
  void trust();
  /// What the document may do only after trust(), in words; empty when it can run.
  const std::vector<std::string>& awaits_trust() const { return awaits_trust_; }

  void run();
  void stop();
  bool running() const { return requests.pending(Lane::document) || requests.pending(Lane::fix); }
  DeviceChoice device() const { return device_; }
  void set_device(DeviceChoice device);

  /// The last run that gave a report, or null. It stays while later texts have a problem().
  const Report* report() const { return report_.get(); }
  /// A later run whose checks have failed, and whose cause is not there yet; or null.
  const Report* early_report() const { return early_ ? early_->report.get() : nullptr; }
  /// Most causes follow their verdict at once. So the views turn to it only when its cause keeps them waiting.
  bool shows_early_report() const { return early_ && early_->shown; }
  /// The report, unless its places may no longer be the document's.
  const Report* fitting_report() const;
  /// Whether the report is of exactly this text.
  bool up_to_date() const { return report_ && reported_text_ == document_.text(); }
  const std::optional<TextProblem>& problem() const { return document_.problem() ? document_.problem() : run_problem_; }

  /// The first fix that has edits, or null.
  const Fix* first_fix() const;
  void apply_fix(const Fix& fix);
  void apply_all_fixes();
  bool shows_fixed() const { return shows_fixed_; }
  void show_fixed(bool shown);

  /// Opens a table in the setup, and scrolls to it. A step's own code opens in the code panel too.
  void reveal(const Place& place);

  void note(Severity severity, std::string text);
  const std::deque<LogLine>& log() const { return log_; }

  Requests requests;
  Viewer viewer;
  DetailTab detail_tab = DetailTab::memory;
  std::optional<Place> selected;  ///< The table whose form is open.
  bool scroll_to_selected = false;
  std::optional<int> source_wanted;  ///< The step whose kernel or shader the code panel is to show.
  /// The text changed other than by typing, so a field that has the keyboard holds an old copy.
  bool fields_outdated = false;

 private:
  struct EarlyReport {
    std::shared_ptr<const Report> report;
    Source source;
    std::chrono::steady_clock::time_point since;
    bool shown = false;
  };

  ViewerHost host(const std::function<void()>& wake);
  void replace_document(Document document);
  void take_in_text();
  void changed();
  void present_snapshot(Report report);
  void show_early_report();
  void receive(Response response, const Source& source);
  void request_fixed();
  void watch_files();

  DeviceChoice device_;
  Document document_{Source{}};
  int opened_count_ = 0;
  int revision_ = 0;
  bool edited_by_hand_ = false;
  bool shows_fixed_ = false;
  std::vector<std::string> awaits_trust_;
  std::shared_ptr<const Report> report_;
  std::optional<EarlyReport> early_;
  std::string reported_text_;
  std::vector<std::string> reported_tables_;
  std::vector<std::string> tables_;
  std::optional<TextProblem> run_problem_;
  std::map<std::filesystem::path, std::filesystem::file_time_type> watched_;
  std::deque<LogLine> log_;
  std::shared_ptr<const snapshot::Opened> snapshot_;
  std::string snapshot_obstacle_;
  bool shows_snapshot_ = false;
};

}  // namespace texscope
