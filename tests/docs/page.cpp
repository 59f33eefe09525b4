// Reads the Markdown of the manual.
#include "tests/docs/page.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <sstream>
#include <utility>

#include "core/base/files.hpp"

namespace texscope::test {
namespace {

std::vector<std::string> pieces_of(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  std::istringstream stream(text);
  for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
  return pieces;
}

/// As GitHub derives it.
std::string anchor_of(std::string_view heading) {
  std::string anchor;
  for (const unsigned char letter : heading.substr(heading.find(' ') + 1)) {
    if (letter == ' ') anchor += '-';
    if (std::isalnum(letter) != 0 || letter == '-' || letter == '_') anchor += static_cast<char>(std::tolower(letter));
  }
  return anchor;
}

bool is_command(std::string_view code) {
  return code.starts_with("./dev ") || code.starts_with("TEXSCOPE_") || code.find("texscope ") != std::string::npos ||
         code.find("texscope_tests ") != std::string::npos;
}

void read_prose(const std::string& prose, ManualPage& page) {
  bool is_code = true;
  for (const std::string& piece : pieces_of(prose, '`')) {
    is_code = !is_code;
    if (is_code) {
      page.spans.push_back(piece);
      if (is_command(piece)) page.commands.push_back({piece, true});
      continue;
    }
    for (std::size_t at = 0; (at = piece.find("](", at)) != std::string::npos; at += 2)
      page.links.push_back(piece.substr(at + 2, piece.find(')', at) - at - 2));
  }
}

void read_block(const std::string& heading, const std::string& body, ManualPage& page) {
  const std::vector<std::string> words = pieces_of(heading, ' ');
  if (words.size() > 1) {
    page.files[words[1]] = body;
  } else if (heading == "cpp") {
    page.snippets.push_back(body);
  } else if (heading == "json") {
    // Without a command of its own, it lands on one that prints no JSON, and so is reported.
    if (page.commands.empty()) page.commands.push_back({"texscope --version"});
    page.commands.back().json = body;
  } else if (body.starts_with("$ ")) {
    for (const std::string& line : pieces_of(body, '\n')) {
      if (line.starts_with("$ ")) {
        page.commands.push_back({line.substr(2)});
      } else {
        page.commands.back().output.push_back(line);
      }
    }
  } else {
    std::string command;
    for (const std::string& line : pieces_of(body, '\n')) {
      command += line;
      if (command.ends_with('\\')) {
        command.pop_back();
        continue;
      }
      if (!command.empty() && (heading == "sh" || is_command(command))) page.commands.push_back({command});
      command.clear();
    }
  }
}

bool lines_match(std::span<const std::string> shown, std::span<const std::string> lines) {
  if (shown.empty()) return std::ranges::all_of(lines, &std::string::empty);
  const std::string& first = shown[0];
  if (first.ends_with("...") && first.find_first_not_of(' ') == first.size() - 3)
    return lines_match(shown.subspan(1), lines) || (!lines.empty() && lines_match(shown, lines.subspan(1)));
  if (lines.empty()) return first.empty() && lines_match(shown.subspan(1), lines);
  const bool same =
      first == lines[0] || (first.ends_with("...") && lines[0].starts_with(first.substr(0, first.size() - 3)));
  return same && lines_match(shown.subspan(1), lines.subspan(1));
}

}  // namespace

ManualPage read_manual_page(const std::filesystem::path& path, const std::string& markdown) {
  ManualPage page{path};
  const std::vector<std::string> lines = pieces_of(markdown + "\n\n", '\n');
  std::string paragraph;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string& line = lines[i];
    const bool fenced = line.starts_with("```");
    if (fenced || line.empty()) read_prose(std::exchange(paragraph, {}), page);
    std::string body;
    if (fenced) {
      while (lines.at(++i) != "```") body += lines[i] + '\n';
      read_block(line.substr(3), body, page);
    } else if (paragraph.empty() && line.starts_with("    ")) {
      for (; lines[i].starts_with("    "); ++i) body += lines[i].substr(4) + '\n';
      --i;
      read_block("", body, page);
    } else if (!line.empty()) {
      if (line.starts_with('#')) page.anchors.push_back(anchor_of(line));
      paragraph += line + ' ';
    }
  }
  return page;
}

const std::vector<ManualPage>& manual_pages() {
  static const std::vector<ManualPage> all = [] {
    std::set<std::filesystem::path> paths;
    for (const char* folder : {".", "docs", "assets/causes", "assets/retired"}) {
      for (const auto& file : std::filesystem::directory_iterator(folder)) {
        if (file.path().extension() == ".md") paths.insert(file.path().lexically_normal());
      }
    }
    std::vector<ManualPage> pages;
    pages.reserve(paths.size());
    for (const auto& path : paths) pages.push_back(read_manual_page(path, read_text(path, 1 << 20)));
    return pages;
  }();
  return all;
}

bool shows_output(const std::vector<std::string>& shown, const std::string& output) {
  return lines_match(shown, pieces_of(output, '\n'));
}

}  // namespace texscope::test
