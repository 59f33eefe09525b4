// Changes to the pasted code, and how they are shown.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/explain/words.hpp"
#include "core/paste/code_changes.hpp"

namespace texscope::paste {

Patch::Patch(const std::string& code) : code_(code), starts_{0} {
  for (std::size_t at = code.find('\n'); at != std::string::npos; at = code.find('\n', at + 1))
    starts_.push_back(static_cast<int>(at) + 1);
  starts_.push_back(static_cast<int>(code.size()));
}

int Patch::line_at(int offset) const {
  return static_cast<int>(std::upper_bound(starts_.begin(), starts_.end() - 1, offset) - starts_.begin());
}

std::string_view Patch::line(int number) const {
  if (number < 1 || number >= std::ssize(starts_)) return "";
  return std::string_view(code_).substr(starts_[number - 1], starts_[number] - starts_[number - 1]);
}

std::pair<int, int> Patch::whole_lines(Spot at) const {
  const int first = std::clamp(at.begin < 0 ? at.line : line_at(at.begin), 1, static_cast<int>(starts_.size()) - 1);
  return {starts_[first - 1], starts_[at.begin < 0 ? first : line_at(std::max(at.end - 1, at.begin))]};
}

void Patch::replace(Spot at, std::string text) {
  const Splice made{at.begin, at.end, std::move(text)};
  const bool clashes = std::ranges::any_of(splices, [&](const Splice& other) {
    return (other.begin < made.end && made.begin < other.end) || (other.begin == made.begin && other.text == made.text);
  });
  if (at.begin >= 0 && !clashes) splices.push_back(made);
}

void Patch::insert(Spot at, const std::vector<std::string>& lines, bool after) {
  const auto [begin, end] = whole_lines(at);
  const std::string indent =
      code_.substr(begin, std::min<std::size_t>(code_.find_first_not_of(" \t", begin), end) - begin);
  std::string text;
  for (const std::string& each : lines) text += indent + each + "\n";
  replace({0, after ? end : begin, after ? end : begin}, text);
}

std::vector<std::string> Patch::lines_of(Spot at) const {
  const auto [begin, end] = whole_lines(at);
  std::vector<std::string> lines;
  for (const std::string_view each :
       words::split(words::trimmed(std::string_view(code_).substr(begin, end - begin)), "\n"))
    lines.emplace_back(words::trimmed(each));
  return lines;
}

void Patch::remove_lines(Spot at) {
  const auto [begin, end] = whole_lines(at);
  replace({0, begin, end}, "");
}

std::string Patch::to_text() const {
  std::vector<Splice> sorted = splices;
  std::ranges::stable_sort(sorted, {},
                           [](const Splice& splice) { return std::pair(splice.begin, splice.end > splice.begin); });
  const auto adds_lines = [&](const Splice& splice) {
    return splice.begin == splice.end && splice.text.ends_with('\n');
  };
  std::string text;
  const auto write = [&](char sign, int number, std::string_view lines) {
    if (lines.empty()) return;
    if (lines.ends_with('\n')) lines.remove_suffix(1);
    for (const std::string_view each : words::split(lines, "\n"))
      text += fmt::format("{} {:>4} | {}\n", sign, number > 0 ? fmt::to_string(number++) : "", each);
  };
  for (auto splice = sorted.begin(); splice != sorted.end();) {
    if (adds_lines(*splice)) {
      // The line that follows shows where they go, unless they stand in for lines that went.
      const bool follows_change = splice != sorted.begin() && splice[-1].end == splice->begin;
      const int next = line_at(splice->begin);
      const bool is_last = splice + 1 == sorted.end() || line_at(splice[1].begin) != next;
      const bool ends_code = words::trimmed(line(next)).empty() || std::cmp_equal(splice->begin, code_.size());
      if (ends_code && !follows_change) write(' ', line_at(splice->begin - 1), line(line_at(splice->begin - 1)));
      write('+', 0, splice->text);
      if (is_last && !ends_code && (!follows_change || adds_lines(splice[-1]))) write(' ', next, line(next));
      ++splice;
      continue;
    }
    auto [begin, end] = whole_lines({0, splice->begin, splice->end});
    std::string changed;
    int done = begin;
    for (; splice != sorted.end() && splice->begin < end && !adds_lines(*splice); done = splice++->end) {
      changed += code_.substr(done, splice->begin - done) + splice->text;
      end = std::max(end, whole_lines({0, splice->begin, splice->end}).second);
    }
    write('-', line_at(begin), std::string_view(code_).substr(begin, end - begin));
    write('+', line_at(begin), changed + code_.substr(done, end - done));
  }
  return text;
}

}  // namespace texscope::paste
