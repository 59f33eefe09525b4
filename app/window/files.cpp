// Opening, saving and closing, with the questions that keep work from being lost.
#include "app/window/files.hpp"

#include <utility>

#include "app/widgets/controls.hpp"
#include "app/widgets/frames.hpp"
#include "core/base/error.hpp"

namespace texscope {

namespace fs = std::filesystem;

constexpr const char* recovered_title = "Your unsaved work is back";

std::string short_name(const Document& document) { return fs::path(document.source().name).filename(); }

Files::Files(Workbench& bench, Preferences& preferences, const fs::path& state_folder)
    : bench_(bench), preferences_(preferences) {
  try {
    if (!state_folder.empty()) recovery_.emplace(state_folder);
  } catch (const RunError& error) {
    bench_.note(Severity::warning, error.what());
  }
}

void Files::attempt(const std::string& failure, const std::function<void()>& action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    bench_.note(Severity::error, error.what());
    question_ = Question{failure, error.what()};
  }
}

bool Files::recover() {
  std::optional<Document> work;
  attempt("Unsaved work could not be recovered", [&] { work = recovery_ ? recovery_->recover() : std::nullopt; });
  if (!work) return false;
  bench_.open(std::move(*work));
  question_ = Question{recovered_title,
                       "texscope did not close properly last time. This is the scenario "
                       "as you left it. It has not been saved."};
  return true;
}

void Files::when_work_is_safe(std::function<void()> action) {
  if (!bench_.has_unsaved_work()) return action();
  const bool unseen = question_ && question_->title == recovered_title;
  question_ = Question{
      fmt::format("Save the changes to {}?", short_name(bench_.document())),
      unseen ? "texscope did not close properly last time, and they were left unsaved. They are lost otherwise."
             : "They are lost otherwise.",
      {{"Save", "Save, and then go on", [this, action] { save(action); }},
       {"Discard", "Go on without saving", std::move(action)}}};
}

void Files::open(const Source& source) {
  when_work_is_safe([this, source] {
    bench_.open(Document(source));
    preferences_.last_opened = source.name;
  });
}

void Files::open_snapshot(const fs::path& path, snapshot::Snapshot read) {
  when_work_is_safe([this, path, opened = std::make_shared<const snapshot::Opened>(std::move(read))] {
    bench_.open(opened);
    if (path.empty()) return;  // It comes straight from a watched program.
    preferences_.note_recent(fs::absolute(path));
    preferences_.last_opened = fs::absolute(path);
  });
}

void Files::open_file(const fs::path& path) {
  if (snapshot::is_snapshot_file(path))
    return attempt("The snapshot could not be opened", [&] { open_snapshot(path, snapshot::read(path)); });
  when_work_is_safe([this, path] {
    attempt("The file could not be opened", [&] {
      bench_.open(Document::load(path));
      preferences_.note_recent(bench_.document().path());
      preferences_.last_opened = bench_.document().path();
    });
  });
}

void Files::close(std::function<void()> closed) {
  when_work_is_safe([this, closed = std::move(closed)] {
    if (recovery_) recovery_->clear();
    recovery_.reset();
    closed();
  });
}

fs::path Files::folder() const {
  return preferences_.recent_files.empty() ? "." : fs::path(preferences_.recent_files[0]).parent_path();
}

void Files::choose_file(std::function<void(fs::path)> chosen) {
  dialog_.open(FileDialog::Purpose::open, folder(), std::move(chosen));
}

void Files::save_file(const std::string& name, std::function<void(const fs::path&)> write) {
  dialog_.open(FileDialog::Purpose::save, folder() / name, [this, write = std::move(write)](const fs::path& path) {
    attempt("The file could not be saved", [&] { write(path); });
  });
}

void Files::write(const fs::path& path, const std::function<void()>& saved) {
  attempt("The scenario could not be saved", [&] {
    bench_.save(path);
    preferences_.note_recent(bench_.document().path());
    preferences_.last_opened = bench_.document().path();
    if (saved) saved();
  });
}

void Files::save(std::function<void()> saved) {
  const fs::path path = bench_.document().path();
  if (path.empty()) return save_as(std::move(saved));
  if (!bench_.document().changed_on_disk()) return write(path, saved);
  question_ =
      Question{fmt::format("{} has changed on disk", short_name(bench_.document())),
               "Another program wrote to it after it was opened here.",
               {{"Save as...", "Keep both versions", [this, saved] { save_as(saved); }},
                {"Overwrite", "Lose the other program's changes", [this, path, saved] { write(path, saved); }}}};
}

void Files::save_as(std::function<void()> saved) {
  const Document& document = bench_.document();
  dialog_.open(
      FileDialog::Purpose::save,
      document.path().empty() ? folder() / (fs::path(short_name(document)).stem().string() + ".toml") : document.path(),
      [this, saved = std::move(saved)](const fs::path& path) { write(path, saved); });
}

void Files::draw_question() {
  if (!question_) return;
  if (!ImGui::IsPopupOpen("question")) ImGui::OpenPopup("question");
  if (!begin_dialog("question", question_->title, 440)) return;
  wrapped_text(question_->text, colors::muted);
  ImGui::Spacing();
  std::function<void()> chosen;
  for (const Answer& answer : question_->answers) {
    const bool first = &answer == question_->answers.data();
    if ((first ? primary_button : button)(answer.label, answer.help, true)) chosen = answer.act;
    ImGui::SameLine();
  }
  if (cancel_button(question_->answers.empty() ? "OK" : "Cancel") || chosen) {
    ImGui::CloseCurrentPopup();
    question_.reset();
  }
  ImGui::EndPopup();
  if (chosen) chosen();
}

void Files::keep_work() {
  if (!recovery_ || std::exchange(kept_revision_, bench_.revision()) == bench_.revision()) return;
  if (!bench_.has_unsaved_work()) return recovery_->clear();
  try {
    recovery_->keep(bench_.document());
  } catch (const RunError& error) {
    bench_.note(Severity::warning, fmt::format("Unsaved work would not survive a crash: {}", error.what()));
  }
}

void Files::draw() {
  draw_question();
  dialog_.draw();
  keep_work();
}

}  // namespace texscope
