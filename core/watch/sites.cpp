// The places in a program that calls come from.
#include "core/watch/sites.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <sstream>

namespace texscope::watch {
namespace {

constexpr std::string_view word_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

/// "image" for "frame.buffers->image[2], ...".
std::string last_member(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of("( "), text.size()));
  text = text.substr(0, text.find_first_not_of(fmt::format("{}.->", word_letters)));
  const std::string name(text.substr(text.find_last_not_of(word_letters) + 1));
  return name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ? "" : name;
}

}  // namespace

std::string Site::where() const {
  if (file.empty()) return "an unknown place";
  return line == 0 ? file : fmt::format("{}:{}", file, line);
}

int Sites::add(const Site& site) {
  const auto [entry, is_new] = indices_.try_emplace(site, static_cast<int>(sites_.size()));
  if (is_new) sites_.push_back(&entry->first);
  return entry->second;
}

int Sites::add(const Record& source_line) {
  Site site{.line = source_line.body<SourceLine>().line};
  std::istringstream lines{std::string(source_line.tail<SourceLine>())};
  for (std::string* field : {&site.function, &site.file, &site.statement}) std::getline(lines, *field);
  for (std::string caller; std::getline(lines, caller);) site.callers.push_back(caller);
  return add(site);
}

const Site& Sites::operator[](int index) const {
  static const Site unknown;
  return index >= 0 && index < std::ssize(sites_) ? *sites_[index] : unknown;
}

std::string Sites::variable_at(int index) const {
  const Site& site = (*this)[index];
  const std::string_view text = site.statement;
  if (site.file.ends_with(".py")) return text.find(" = ") < text.find('(') ? last_member(text) : "";
  const std::size_t call = text.find(site.function);
  const std::size_t address = text.find('&', call);
  return call != std::string_view::npos && address < text.find(',', call) ? last_member(text.substr(address + 1)) : "";
}

std::string Sites::reword(std::string_view text) const {
  constexpr std::string_view step = "tep ";
  std::string result;
  for (std::size_t at = 0; (at = text.find(step, 1)) != std::string_view::npos;) {
    int number = 0;
    const auto [end, error] = std::from_chars(text.data() + at + step.size(), text.data() + text.size(), number);
    const bool names_step = error == std::errc() && (text[at - 1] == 's' || text[at - 1] == 'S');
    result += text.substr(0, names_step ? at - 1 : at + step.size());
    if (names_step) {
      const std::string& file = (*this)[number - 1].file;
      result += (*this)[number - 1].where().substr((*this)[number - 1].line == 0 ? 0 : file.rfind('/') + 1);
    }
    text.remove_prefix(names_step ? end - text.data() : at + step.size());
  }
  return result.append(text);
}

Finding Sites::reword(Finding finding) const {
  finding.message = reword(finding.message);
  for (std::string& consequence : finding.consequences) consequence = reword(consequence);
  if (finding.fix && finding.fix->summary.empty()) finding.fix.reset();
  if (finding.fix) finding.fix = {reword(finding.fix->summary)};
  for (Fact& fact : finding.facts) {
    const auto* step = std::get_if<std::int64_t>(&fact.value);
    if (step == nullptr || !fact.name.ends_with("_step")) continue;
    fact = {fact.name.substr(0, fact.name.size() - 5), (*this)[static_cast<int>(*step) - 1].where()};
  }
  if (!finding.place || finding.place->section != Section::step) return finding;
  const Site& site = (*this)[finding.place->index];
  finding.place = Place{Section::top, 0, site.where()};
  finding.facts.push_back({"function", site.function});
  if (site.line != 0) {
    finding.facts.push_back({"file", site.file});
    finding.facts.push_back({"line", static_cast<std::int64_t>(site.line)});
  }
  if (!site.callers.empty()) finding.facts.push_back({"called_from", fmt::to_string(fmt::join(site.callers, ", "))});
  if (!site.statement.empty()) finding.facts.push_back({"statement", site.statement});
  return finding;
}

}  // namespace texscope::watch
