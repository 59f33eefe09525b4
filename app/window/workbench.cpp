// The open scenario with its latest run.
#include "app/window/workbench.hpp"

#include <fmt/chrono.h>
#include <magic_enum/magic_enum.hpp>

#include <ctime>

#include "core/base/error.hpp"
#include "core/document/own_source.hpp"
#include "core/document/recipes.hpp"

namespace texscope {
namespace {

constexpr std::size_t max_log_lines = 1000;

std::filesystem::file_time_type last_written(const std::filesystem::path& path) {
  std::error_code missing_reads_as_the_earliest_time;
  return std::filesystem::last_write_time(path, missing_reads_as_the_earliest_time);
}

/// While this stays the same, a place means the same table.
std::vector<std::string> table_names(const Document& document) {
  std::vector<std::string> names;
  if (!document.outline()) return names;
  for (const auto& [section, content] : *document.outline()) {
    for (const OutlineTable& table : content.tables) names.push_back(table.name + table.text("call"));
  }
  return names;
}

/// A watched program's scenario knows where its values lie, but not what they were.
void add_captured_bytes(const snapshot::Snapshot& shown, MemoryRequest& request) {
  const auto storage = std::ranges::find(shown.report.storages, request.storage, &StorageRecord::id);
  if (shown.kind != "watch" || storage == shown.report.storages.end()) return;
  request.caption = "Not captured: a test pattern stands in";
  for (const snapshot::Attachment& each : shown.attachments) {
    const auto* bytes = std::get_if<Bytes>(&each.content);
    if (bytes == nullptr || each.name != snapshot::captured_bytes_name(storage->name)) continue;
    request.captured = *bytes;
    request.caption = "Captured: " + each.about;
  }
}

}  // namespace

Workbench::Workbench(DeviceChoice device, const std::function<void()>& wake)
    : requests(wake), viewer(host(wake)), device_(device) {}

ViewerHost Workbench::host(const std::function<void()>& wake) {
  return {.ask =
              [this](Request request, Requests::Reply reply) {
                if (shows_snapshot_ && !snapshot_obstacle_.empty())
                  return reply(Failure{
                      true, "The snapshot can't show bytes or their history, because " + snapshot_obstacle_ + "."});
                if (auto* memory = std::get_if<MemoryRequest>(&request); memory != nullptr && shows_snapshot_)
                  add_captured_bytes(**snapshot_, *memory);
                requests.ask(Lane::views, std::move(request), std::move(reply));
              },
          .wake = wake,
          .open_place = [this](const Place& place) { reveal(place); },
          .bring_forward =
              [this](ViewerPanel panel) {
                if (panel == ViewerPanel::memory) detail_tab = DetailTab::memory;
                if (panel == ViewerPanel::timeline) detail_tab = DetailTab::timeline;
              }};
}

bool Workbench::has_unsaved_work() const {
  return document_.modified() && (edited_by_hand_ || !document_.path().empty());
}

void Workbench::open(Document document) {
  replace_document(std::move(document));
  changed();
}

void Workbench::replace_document(Document document) {
  snapshot_.reset();
  document_ = std::move(document);
  ++opened_count_;
  edited_by_hand_ = document_.modified();
  fields_outdated = true;
  selected.reset();
  report_.reset();
  early_.reset();
  run_problem_.reset();
  watched_.clear();
  requests.drop(Lane::sweep);
  viewer.show(nullptr, {});
}

void Workbench::open(std::shared_ptr<const snapshot::Opened> opened) {
  replace_document(Document((*opened)->scenario.value_or(Source{(*opened)->name, empty_scenario().text})));
  snapshot_ = std::move(opened);
  snapshot_obstacle_ = why_not_runnable(**snapshot_);
  show_snapshot();
  for (const std::string& line : (*snapshot_)->report.log) note(Severity::warning, line);
  note(Severity::note, "Opened a snapshot made by texscope " + (*snapshot_)->made_by);
}

void Workbench::show_snapshot() {
  stop();
  const snapshot::Snapshot& theirs = **snapshot_;
  if (theirs.scenario) document_.set_text(theirs.scenario->text);
  fields_outdated = shows_snapshot_ = true;
  take_in_text();
  // Forms and code are made from a run's arguments and kernels. A stranger's are not used: the model works them out.
  Report report = theirs.report;
  report.arguments.clear();
  if (document_.source().trusted) {
    // The consent was for the text that the user has read, and not for what the snapshot would make of it.
    report.possibilities.clear();
    report.possibility_text.clear();
    for (Finding& finding : report.findings) {
      if (finding.fix) finding.fix->edits.clear();
    }
  }
  viewer.show(nullptr, {});
  present_snapshot(report);
  if (!report.findings.empty() && report.findings[0].place) selected = report.findings[0].place;
  scroll_to_selected = true;
  if (theirs.view) {
    viewer.restore(*theirs.view);
    detail_tab = magic_enum::enum_cast<DetailTab>(theirs.view->tab).value_or(detail_tab);
    selected = theirs.view->place;
  }
  if (!document_.scenario() || !awaits_trust_.empty() || !snapshot_obstacle_.empty()) return;
  const RunRequest glance{.source = document_.source(),
                          .device = DeviceChoice::model,
                          .with_images = false,
                          .prove_fixes = false,
                          .draw = false};
  requests.ask(Lane::document, glance, [this, report](Response response) mutable {
    auto* ours = std::get_if<Report>(&response);
    if (ours == nullptr) return;
    report.arguments = std::move(ours->arguments);
    report.kernels = std::move(ours->kernels);
    const snapshot::View shown = viewer.view();
    present_snapshot(std::move(report));
    viewer.restore(shown);
  });
}

void Workbench::present_snapshot(Report report) {
  ++revision_;
  report_ = std::make_shared<const Report>(std::move(report));
  early_.reset();
  reported_text_ = document_.text();
  reported_tables_ = tables_;
  run_problem_.reset();
  viewer.show(report_, document_.source());
}

bool Workbench::repeats_snapshot() const {
  return snapshot_ && (*snapshot_)->scenario && !shows_snapshot_ && up_to_date() &&
         document_.text() == (*snapshot_)->scenario->text;
}

snapshot::View Workbench::view() const {
  snapshot::View shown = viewer.view();
  shown.tab = magic_enum::enum_name(detail_tab);
  shown.place = selected;
  return shown;
}

void Workbench::save(const std::filesystem::path& path) {
  const bool moves = path != document_.path();
  document_.save(path);
  ++revision_;
  note(Severity::note, fmt::format("Saved {}", path.string()));
  if (moves) changed();  // Its data files are now looked for in another folder.
}

bool Workbench::edit(const std::vector<Edit>& edits, unsigned gesture) {
  try {
    set_text(apply_edits(document_.text(), edits), gesture);
    return true;
  } catch (const InputError& error) {
    note(Severity::error, fmt::format("That edit cannot be made: {}", error.what()));
    return false;
  }
}

void Workbench::set_text(std::string text, unsigned gesture) {
  if (text == document_.text()) return;
  document_.set_text(std::move(text), gesture);
  edited_by_hand_ = true;
  fields_outdated = gesture == 0;
  changed();
}

void Workbench::undo() {
  document_.undo();
  fields_outdated = true;
  changed();
}

void Workbench::redo() {
  document_.redo();
  fields_outdated = true;
  changed();
}

void Workbench::trust() {
  document_.trust();
  changed();
}

void Workbench::set_device(DeviceChoice device) {
  device_ = device;
  run();
}

void Workbench::take_in_text() {
  ++revision_;
  tables_ = table_names(document_);
  awaits_trust_.clear();
  if (document_.scenario() && !document_.source().trusted) awaits_trust_ = needs_trust(*document_.scenario());
  watch_files();
}

void Workbench::changed() {
  take_in_text();
  run();
}

void Workbench::run() {
  stop();
  if (std::exchange(shows_snapshot_, false)) {
    reported_text_.clear();  // Their result stays in sight, but is not this machine's.
    ++revision_;
  }
  if (!document_.scenario() || !awaits_trust_.empty()) {
    run_problem_.reset();
    return;
  }
  const Source& source = document_.source();
  requests.ask(
      Lane::document, RunRequest{.source = source, .device = device_, .verdict_first = true},
      [this, source](Response response) { receive(std::move(response), source); },
      [this, source](Report report) {
        early_ = {std::make_shared<const Report>(std::move(report)), source, std::chrono::steady_clock::now(),
                  shows_early_report()};
        run_problem_.reset();
        if (early_->shown) show_early_report();
      });
}

void Workbench::stop() {
  for (const Lane lane : {Lane::document, Lane::fix, Lane::fixed}) requests.drop(lane);
}

void Workbench::deliver() {
  constexpr std::chrono::milliseconds blink(100);
  requests.deliver();
  if (early_ && !early_->shown && (!report_ || !running() || std::chrono::steady_clock::now() - early_->since > blink))
    show_early_report();
}

void Workbench::show_early_report() {
  early_->shown = true;
  viewer.show(early_->report, early_->source);
  // What is left of the last run is its words. Its pictures may be large, and it is no longer that of any text.
  reported_text_.clear();
  if (!report_) return;
  Report words = *report_;
  std::ranges::for_each(words.checks, drop_images);
  report_ = std::make_shared<const Report>(std::move(words));
}

void Workbench::receive(Response response, const Source& source) {
  ++revision_;
  if (const auto* failure = std::get_if<Failure>(&response)) {
    run_problem_ = document_.locate(failure->message);
    if (!failure->bad_input) note(Severity::error, failure->message);
    return;
  }
  const bool first = report_ == nullptr;
  report_ = std::make_shared<const Report>(std::get<Report>(std::move(response)));
  early_.reset();
  reported_text_ = source.text;
  reported_tables_ = tables_;
  run_problem_.reset();
  viewer.show(report_, source);
  if (repeats_snapshot()) viewer.show_fixed(std::shared_ptr<const Report>(snapshot_, &(*snapshot_)->report), "Theirs");
  for (const std::string& line : report_->log) note(Severity::warning, line);
  for (const CallRecord& call : report_->calls) {
    if (!call.result.empty()) note(Severity::warning, fmt::format("{}: {}", call.function, call.result));
  }
  note(Severity::note,
       fmt::format("Ran {} on {} in {:.0f} ms: {}", std::filesystem::path(source.name).filename().string(),
                   report_->device_name, report_->seconds * 1000, magic_enum::enum_name(report_->verdict)));
  if (first && !selected && has_fault(report_->findings) && report_->findings[0].place)
    reveal(*report_->findings[0].place);
  request_fixed();
}

const Report* Workbench::fitting_report() const { return tables_ == reported_tables_ ? report_.get() : nullptr; }

const Fix* Workbench::first_fix() const {
  if (!report_) return nullptr;
  for (const Finding& finding : report_->findings) {
    if (finding.fix && !finding.fix->edits.empty()) return &*finding.fix;
  }
  return nullptr;
}

void Workbench::apply_fix(const Fix& fix) {
  if (!up_to_date()) return;
  const bool by_hand = edited_by_hand_;
  if (edit(fix.edits)) note(Severity::note, "Applied the fix: " + fix.summary);
  edited_by_hand_ = by_hand;
}

void Workbench::apply_all_fixes() {
  requests.ask(Lane::fix, FixRequest{document_.source()}, [this](Response response) {
    if (const auto* failure = std::get_if<Failure>(&response)) return note(Severity::error, failure->message);
    auto& fixed = std::get<Fixed>(response);
    if (fixed.applied.empty()) return note(Severity::warning, "No fix is proven, so none was applied.");
    const bool by_hand = edited_by_hand_;
    set_text(std::move(fixed.text));
    edited_by_hand_ = by_hand;
    for (const std::string& summary : fixed.applied) note(Severity::note, "Applied the fix: " + summary);
  });
}

void Workbench::show_fixed(bool shown) {
  shows_fixed_ = shown;
  requests.drop(Lane::fixed);
  viewer.show_fixed(nullptr);
  request_fixed();
}

void Workbench::request_fixed() {
  if (!shows_fixed_ || !up_to_date() || first_fix() == nullptr) return;
  const auto show = [this](Response response) {
    if (const auto* failure = std::get_if<Failure>(&response)) return note(Severity::error, failure->message);
    viewer.show_fixed(std::make_shared<const Report>(std::get<Report>(std::move(response))));
  };
  requests.ask(Lane::fixed, FixRequest{document_.source()}, [this, show](Response response) {
    if (std::holds_alternative<Failure>(response)) return show(std::move(response));
    Source source = document_.source();
    source.text = std::get<Fixed>(std::move(response)).text;
    requests.ask(Lane::fixed, RunRequest{std::move(source), device_, true, false}, show);
  });
}

void Workbench::reveal(const Place& place) {
  selected = place;
  scroll_to_selected = true;
  if (place.section != Section::step || place.key.empty() || !document_.scenario()) return;
  const std::vector<Table>& steps = document_.scenario()->steps;
  if (place.index >= std::ssize(steps) || source_key(steps[place.index].name) != place.key) return;
  source_wanted = place.index;
  detail_tab = DetailTab::code;
}

void Workbench::note(Severity severity, std::string text) {
  const std::time_t now = std::time(nullptr);
  log_.push_back({fmt::format("{:%H:%M:%S}", *std::localtime(&now)), severity, std::move(text)});
  if (log_.size() > max_log_lines) log_.pop_front();
}

void Workbench::watch_files() {
  std::vector<std::filesystem::path> files;
  if (document_.scenario() && awaits_trust_.empty()) files = files_used(*document_.scenario());
  if (!document_.path().empty()) files.push_back(document_.path());
  watched_.clear();
  for (const std::filesystem::path& file : files) watched_[file] = last_written(file);
}

bool Workbench::check_files() {
  bool any = false;
  for (auto& [file, written] : watched_) {
    const auto now = last_written(file);
    if (std::exchange(written, now) == now || (file == document_.path() && !document_.changed_on_disk())) continue;
    note(Severity::note, fmt::format("{} has changed", file.string()));
    any = true;
  }
  if (!any) return false;
  if (!document_.modified() && document_.changed_on_disk()) {
    document_.reload();
    fields_outdated = true;
  }
  changed();
  return true;
}

}  // namespace texscope
