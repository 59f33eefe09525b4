// The scenario that is being edited: its text, what was parsed from it, its history and its file.
#include "core/document/document.hpp"

#include <charconv>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/files.hpp"

namespace texscope {

Document::Document(Source source, std::filesystem::path path)
    : source_(std::move(source)), path_(std::move(path)), saved_text_(source_.text) {
  parse();
  // Trust that nothing needs must not extend to whatever is pasted in later.
  if (source_.trusted && scenario_ && needs_trust(*scenario_).empty())
    source_.trusted = scenario_->source.trusted = false;
}

Document Document::load(const std::filesystem::path& path) {
  return Document(load_source(path), std::filesystem::absolute(path).lexically_normal());
}

void Document::parse() {
  outline_.reset();
  scenario_.reset();
  problem_.reset();
  try {
    scenario_ = parse_scenario(source_);
  } catch (const InputError& error) {
    problem_ = TextProblem{error.what()};
  }
  try {
    if (std::ssize(source_.text) <= max_scenario_bytes) outline_ = outline_of(source_.text);
  } catch (const InputError& error) {
    if (!problem_) problem_ = TextProblem{error.what()};
  }
  if (problem_) problem_ = locate(problem_->message);
}

TextProblem Document::locate(std::string_view error) const {
  TextProblem problem{std::string(error)};
  if (!error.starts_with(source_.name + ":")) return problem;
  error.remove_prefix(source_.name.size() + 1);
  std::from_chars(error.data(), error.data() + error.size(), problem.line);
  const std::size_t words = error.find(": ");
  if (problem.line == 0 || words == std::string_view::npos) return problem;
  problem.message = error.substr(words + 2);
  if (outline_) problem.place = place_at_line(*outline_, source_.text, problem.line);
  return problem;
}

void Document::set_text(std::string text, unsigned gesture) {
  if (text == source_.text) return;
  if (gesture == 0 || gesture != gesture_) undo_.push_back(std::move(source_.text));
  gesture_ = gesture;
  redo_.clear();
  std::size_t kept_bytes = 0;
  for (const std::string& each : undo_) kept_bytes += each.size();
  for (; kept_bytes > max_undo_bytes; undo_.pop_front()) kept_bytes -= undo_.front().size();
  source_.text = std::move(text);
  parse();
}

void Document::restore(std::deque<std::string>& from, std::deque<std::string>& to) {
  if (from.empty()) return;
  to.push_back(std::exchange(source_.text, std::move(from.back())));
  from.pop_back();
  end_gesture();
  parse();
}

void Document::trust() {
  source_.trusted = true;
  parse();
}

bool Document::changed_on_disk() const {
  try {
    return !path_.empty() && load_source(path_).text != saved_text_;
  } catch (const InputError&) {
    return false;  // Nothing is there to take in, or to lose by saving.
  }
}

void Document::resume(std::string text, std::size_t mark) {
  if (mark != saved_mark() && text != saved_text_) saved_text_.clear();
  set_text(std::move(text));
}

void Document::reload() {
  saved_text_ = load_source(path_).text;
  set_text(saved_text_);
}

void Document::save(const std::filesystem::path& path) {
  write_file(path, source_.text);
  path_ = std::filesystem::absolute(path).lexically_normal();
  source_.name = path_;
  source_.folder = path_.parent_path();
  saved_text_ = source_.text;
  end_gesture();
  parse();
}

}  // namespace texscope
