// Turns toml++'s lines and columns into byte ranges.
#include "core/scenario/outline.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/scenario/toml.hpp"

namespace texscope {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

class OutlineReader {
 public:
  explicit OutlineReader(std::string_view text) : text_(text) {
    for (std::size_t at = line_begin(text, 0); at < text.size(); at = next_line(text, at)) {
      lines_.push_back(characters_.size());
      for (std::size_t i = at, end = next_line(text, at); i < end; ++i) {
        if ((text[i] & 0xC0) != 0x80) characters_.push_back(i);
      }
    }
    lines_.push_back(characters_.size());
    characters_.push_back(text.size());
  }

  Outline read(const toml::table& root) {
    Outline outline;
    if (const auto* variables = root["let"].as_table()) outline[Section::let].tables.push_back(table(*variables));
    if (const auto* data = root["data"].as_table()) {
      for (const auto& [name, node] : *data) add_table(outline[Section::data], node, name.str());
    }
    read_list(outline[Section::step], root["step"].as_array());
    read_list(outline[Section::check], root["check"].as_array());
    OutlineTable top{TableStyle::header, {line_begin(text_, 0), line_begin(text_, 0)}, fields(root, true)};
    if (!top.fields.empty()) top.range.end = next_line(text_, top.fields.back().value.end);

    std::ranges::sort(value_ends_);
    for (const Section section : {Section::let, Section::data, Section::step, Section::check}) {
      auto& tables = outline[section].tables;
      std::ranges::sort(tables, {}, [](const OutlineTable& each) { return each.range.begin; });
      for (OutlineTable& each : tables) include_comments(each);
    }
    outline[Section::top].tables.push_back(std::move(top));
    return outline;
  }

 private:
  /// Columns count code points, and a byte order mark isn't one of them.
  std::size_t offset(toml::source_position at) const {
    const std::size_t line = std::min<std::size_t>(at.line, lines_.size()) - 1;
    return characters_[std::min(lines_[line] + at.column - 1, characters_.size() - 1)];
  }

  TextRange range(const toml::node& node) const { return {offset(node.source().begin), offset(node.source().end)}; }

  OutlineItem item(const toml::node& node) const {
    const TextRange where = range(node);
    return {where, node.is_string() ? node.as_string()->get()
                                    : std::string(text_.substr(where.begin, where.end - where.begin))};
  }

  std::vector<OutlineField> fields(const toml::table& parent, bool is_top) {
    std::vector<OutlineField> result;
    for (const auto& [key, node] : parent) {
      if (node.is_table() || (is_top && (key == "step" || key == "check"))) continue;
      OutlineField field{std::string(key.str()), offset(key.source().begin), range(node), {}, node.is_array()};
      if (field.is_list) {
        for (const toml::node& element : *node.as_array()) field.items.push_back(item(element));
      } else {
        field.items.push_back(item(node));
      }
      value_ends_.push_back(field.value.end);
      result.push_back(std::move(field));
    }
    std::ranges::sort(result, {}, &OutlineField::key_begin);
    return result;
  }

  OutlineTable table(const toml::table& node) {
    OutlineTable result{TableStyle::braces, range(node), fields(node, false)};
    if (node.is_inline()) return result;
    const std::size_t begin = line_begin(text_, result.range.begin);
    result.style = text_[text_.find_first_not_of(" \t", begin)] == '[' ? TableStyle::header : TableStyle::dotted;
    result.range = {begin, next_line(text_, result.fields.empty() ? begin : result.fields.back().value.end)};
    return result;
  }

  void add_table(OutlineSection& section, const toml::node& node, std::string_view name = {}) {
    if (node.is_table()) section.tables.emplace_back(table(*node.as_table())).name = name;
  }

  void read_list(OutlineSection& section, const toml::array* list) {
    if (list == nullptr) return;
    for (const toml::node& node : *list) add_table(section, node);
    if (section.tables.empty() || section.tables[0].style == TableStyle::braces) {
      section.list_begin = range(*list).begin + 1;
    }
  }

  /// A line that starts with # is no comment when it ends a multi-line string.
  void include_comments(OutlineTable& each) const {
    if (each.style != TableStyle::header) return;
    const auto after = std::ranges::upper_bound(value_ends_, each.range.begin);
    const std::size_t floor = after == value_ends_.begin() ? line_begin(text_, 0) : next_line(text_, *(after - 1));
    while (each.range.begin > floor) {
      const std::size_t above = line_begin(text_, each.range.begin - 1);
      if (text_[text_.find_first_not_of(" \t", above)] != '#') break;
      each.range.begin = above;
    }
  }

  std::string_view text_;
  std::vector<std::size_t> characters_;  ///< The offset of each code point.
  std::vector<std::size_t> lines_;       ///< The number of each line's first code point.
  std::vector<std::size_t> value_ends_;
};

}  // namespace

Outline outline_of(std::string_view text) {
  try {
    return OutlineReader(text).read(parse_toml(text));
  } catch (const toml::parse_error& error) {
    const toml::source_position at = error.source().begin;
    throw InputError("line {}, column {}: {}", at.line, at.column, error.description());
  }
}

const OutlineField* OutlineTable::find(std::string_view key) const {
  const auto found = std::ranges::find(fields, key, &OutlineField::key);
  return found == fields.end() ? nullptr : &*found;
}

std::string OutlineTable::text(std::string_view key) const {
  const OutlineField* field = find(key);
  return field == nullptr || field->items.empty() ? "" : field->items[0].text;
}

std::optional<Place> place_at_line(const Outline& outline, std::string_view text, int line) {
  std::size_t begin = 0;
  for (int i = 1; i < line; ++i) begin = next_line(text, begin);
  const std::size_t end = next_line(text, begin);
  for (const auto& [section, content] : outline) {
    for (int index = 0; index < std::ssize(content.tables); ++index) {
      const OutlineTable& table = content.tables[index];
      if (table.range.begin >= end || table.range.end <= begin) continue;
      const auto field = std::ranges::find_if(
          table.fields, [&](const OutlineField& each) { return each.key_begin < end && each.value.end > begin; });
      return Place{section, index, field == table.fields.end() ? "" : field->key};
    }
  }
  return std::nullopt;
}

int line_of(const Outline& outline, std::string_view text, const Place& place) {
  const auto& tables = outline.at(place.section).tables;
  if (place.index >= std::ssize(tables)) return 0;
  const OutlineField* field = tables[place.index].find(place.key);
  const std::size_t offset = field != nullptr ? field->key_begin : tables[place.index].range.begin;
  return 1 + static_cast<int>(std::ranges::count(text.substr(0, offset), '\n'));
}

std::size_t line_begin(std::string_view text, std::size_t offset) {
  const std::size_t newline = text.substr(0, offset).rfind('\n');
  if (newline != std::string_view::npos) return newline + 1;
  return text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
}

std::size_t next_line(std::string_view text, std::size_t offset) {
  const std::size_t newline = text.find('\n', offset);
  return newline == std::string_view::npos ? text.size() : newline + 1;
}

}  // namespace texscope
