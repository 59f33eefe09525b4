// What a page of the manual shows: its commands with their output, its files, its links and its headings.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace texscope::test {

struct ShownCommand {
  std::string text;
  bool in_prose = false;
  /// The lines below it in a `console` block.
  std::vector<std::string> output;
  /// The `json` block that follows it.
  std::string json;
};

struct ManualPage {
  std::filesystem::path path;
  std::vector<ShownCommand> commands;
  /// Fenced blocks with a name after their language.
  std::map<std::string, std::string> files;
  /// The `cpp` blocks.
  std::vector<std::string> snippets;
  /// Every piece of code in the prose.
  std::vector<std::string> spans;
  std::vector<std::string> links;
  std::vector<std::string> anchors;
};

ManualPage read_manual_page(const std::filesystem::path& path, const std::string& markdown);
/// The pages at the repository's root and in docs/, and those of causes and retired calls.
const std::vector<ManualPage>& manual_pages();

/// A shown line of `...` stands for any lines, and one that ends in `...` for any that begins like it.
bool shows_output(const std::vector<std::string>& shown, const std::string& output);

}  // namespace texscope::test
