// The scenario that is being edited: its text, what was parsed from it, its history and its file.
#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "core/scenario/outline.hpp"
#include "core/scenario/scenario.hpp"

namespace texscope {

/// Why a text could not be run, and where.
struct TextProblem {
  std::string message;
  int line = 0;  ///< 0 when it has no place.
  std::optional<Place> place;
};

constexpr std::size_t max_undo_bytes = 64 << 20;

class Document {
 public:
  /// `path` is empty for a text that has no file. Any text will do: what is wrong with it is its problem().
  explicit Document(Source source, std::filesystem::path path = {});
  static Document load(const std::filesystem::path& path);

  const Source& source() const { return source_; }
  const std::string& text() const { return source_.text; }
  const std::filesystem::path& path() const { return path_; }
  /// Present whenever the text is TOML, so that forms still work while an expression is half typed.
  const std::optional<Outline>& outline() const { return outline_; }
  /// Present unless there is a problem().
  const std::optional<Scenario>& scenario() const { return scenario_; }
  const std::optional<TextProblem>& problem() const { return problem_; }
  /// Takes the place out of an error that starts with "name:line:column:".
  TextProblem locate(std::string_view error) const;

  /// Changes in a row with the same `gesture`, unless it is 0, are undone as one.
  void set_text(std::string text, unsigned gesture = 0);
  void end_gesture() { gesture_ = 0; }
  bool can_undo() const { return !undo_.empty(); }
  bool can_redo() const { return !redo_.empty(); }
  void undo() { restore(undo_, redo_); }
  void redo() { restore(redo_, undo_); }

  void trust();
  bool modified() const { return source_.text != saved_text_; }
  /// Whether another program has changed the file since it was loaded or saved.
  bool changed_on_disk() const;
  /// Stands for the file's text as it was loaded or saved.
  std::size_t saved_mark() const { return std::hash<std::string>()(saved_text_); }
  /// Takes up edits that were made to the file when it had that mark. If it has another now, it has changed_on_disk().
  void resume(std::string text, std::size_t mark);
  /// Takes the file's text, as a change that can be undone.
  void reload();
  /// Throws RunError, and then stays as it was.
  void save(const std::filesystem::path& path);

 private:
  void parse();
  void restore(std::deque<std::string>& from, std::deque<std::string>& to);

  Source source_;
  std::filesystem::path path_;
  std::string saved_text_;
  std::optional<Outline> outline_;
  std::optional<Scenario> scenario_;
  std::optional<TextProblem> problem_;
  std::deque<std::string> undo_;
  std::deque<std::string> redo_;
  unsigned gesture_ = 0;
};

}  // namespace texscope
