// Reads a scenario's TOML into tables, and checks them against the specs.
#include "core/scenario/scenario.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/expr/parser.hpp"
#include "core/scenario/spec.hpp"
#include "core/scenario/toml.hpp"

namespace texscope {
namespace {

constexpr std::size_t max_tables = 10000;

TextPosition position(const toml::source_region& region) {
  return {static_cast<int>(region.begin.line), static_cast<int>(region.begin.column)};
}

std::string folded(std::string_view word) {
  std::string plain;
  for (const unsigned char letter : word) {
    if (letter != '_') plain += static_cast<char>(std::tolower(letter));
  }
  return plain;
}

using Members = std::vector<std::pair<const toml::key*, const toml::node*>>;

/// toml++ sorts keys by name.
Members in_file_order(const toml::table& table) {
  Members members;
  for (const auto& [key, node] : table) members.emplace_back(&key, &node);
  std::ranges::sort(members,
                    [](const auto& a, const auto& b) { return a.first->source().begin < b.first->source().begin; });
  return members;
}

class Reader {
 public:
  explicit Reader(Scenario& scenario) : scenario_(scenario) {
    std::string_view rest = scenario.source.text;
    for (std::size_t end = 0; end != std::string_view::npos; rest.remove_prefix(end + 1)) {
      end = rest.find('\n');
      lines_.push_back(rest.substr(0, end));
    }
  }

  void read(const toml::table& root) {
    const toml::node* format = root.get("format");
    if (format != nullptr && format->is_string())
      fail(*format, fmt::format("write `format = {}`, without quotes", scenario_format));
    if (format != nullptr && format->value<int>() != scenario_format) {
      fail(*format,
           fmt::format("this texscope reads `format = {}`; a higher one needs a newer release", scenario_format));
    }
    Table top{.at = {1, 1}};
    for (const auto& [key, node] : in_file_order(root)) {
      if (*key == "let") {
        read_variables(as_table(*node, "[let]"));
      } else if (*key == "data") {
        read_data(as_table(*node, "[data.NAME]"));
      } else if (*key == "step" || *key == "check") {
        read_list(*key == "step" ? Section::step : Section::check, *node);
      } else {
        top.arguments.push_back(argument(*key, *node, top_spec(), {"let", "data", "step", "check"}));
      }
    }
    read_top(top);
    check_blocks();
  }

 private:
  [[noreturn]] void fail(const toml::node& node, const std::string& message) const {
    fail_at(scenario_.source, position(node.source()), message);
  }

  const toml::table& as_table(const toml::node& node, std::string_view header) const {
    if (!node.is_table()) fail(node, fmt::format("this is written as a table: {}", header));
    if (node.as_table()->size() > max_tables) fail(node, fmt::format("{} has at most {} entries", header, max_tables));
    return *node.as_table();
  }

  /// Where a value's own first character is, past any quotes.
  TextPosition inside(const toml::node& node) const {
    TextPosition at = position(node.source());
    if (!node.is_string()) return at;
    const std::string_view line = lines_[at.line - 1];
    const std::string_view rest = line.substr(std::min<std::size_t>(at.column - 1, line.size()));
    if (!rest.starts_with(R"(""")") && !rest.starts_with("'''")) return {at.line, at.column + 1};
    const bool opens_alone = rest.substr(3).empty() || rest.substr(3) == "\r";
    return opens_alone ? TextPosition{at.line + 1, 1} : TextPosition{at.line, at.column + 3};
  }

  void add_items(Argument& argument, const toml::node& node) const {
    if (const toml::array* list = node.as_array()) {
      argument.entry.is_list = true;
      for (const toml::node& item : *list) add_items(argument, item);
      return;
    }
    std::string text;
    if (const auto* word = node.as_string()) {
      text = word->get();
    } else if (const auto* real = node.as_floating_point()) {
      text = fmt::to_string(real->get());
      if (text.find_first_of(".en") == std::string::npos) text += ".0";
    } else if (node.is_integer() || node.is_boolean()) {
      text = node.is_integer() ? fmt::to_string(node.as_integer()->get()) : fmt::to_string(node.as_boolean()->get());
    } else {
      fail(node, fmt::format("`{}` takes a number or a string", argument.entry.key));
    }
    argument.entry.items.push_back(std::move(text));
    argument.item_at.push_back(inside(node));
  }

  void check_item(const Parameter& parameter, std::string& item, TextPosition at) const {
    std::string problem;
    if (parameter.kind == ValueKind::choice) {
      const std::string* choice = find_choice(parameter, item);
      if (choice != nullptr) item = *choice;
      if (choice == nullptr)
        problem = fmt::format("`{}` is no {}{}", item, parameter.key, suggestion(item, parameter.choices));
    } else if (parameter.kind == ValueKind::name) {
      problem = name_objection(item);
    }
    if (!problem.empty()) fail_at(scenario_.source, at, problem);
  }

  Argument argument(const toml::key& key, const toml::node& node, const TableSpec& spec,
                    std::vector<std::string> also = {}) const {
    Argument made{{std::string(key)}, position(key.source())};
    const Parameter* parameter = spec.find(key);
    if (parameter == nullptr) {
      for (const Parameter& each : spec.parameters) also.push_back(each.key);
      fail_at(scenario_.source, made.key_at,
              fmt::format("unknown key `{}` in {}{}", key.str(), spec.name, suggestion(key, also)));
    }
    add_items(made, node);
    const auto count = std::ssize(made.entry.items);
    if (count > parameter->max_items ||
        (count == 0 && parameter->kind != ValueKind::choice && parameter->kind != ValueKind::text) ||
        (made.entry.is_list && parameter->max_items == 1)) {
      fail(node, parameter->max_items == 1
                     ? fmt::format("`{}` takes one value, not a list", key.str())
                     : fmt::format("`{}` takes 1 to {} values, not {}", key.str(), parameter->max_items, count));
    }
    for (std::ptrdiff_t i = 0; i < count; ++i) check_item(*parameter, made.entry.items[i], made.item_at[i]);
    return made;
  }

  Table table(const toml::table& from, const TableSpec& spec, Place place, std::string name) const {
    Table made{std::move(place), std::move(name), position(from.source())};
    for (const auto& [key, node] : in_file_order(from)) {
      if (made.place.section != Section::step || *key != "call") made.arguments.push_back(argument(*key, *node, spec));
    }
    for (const Parameter& parameter : spec.parameters) {
      if (parameter.required() && made.find(parameter.key) == nullptr) {
        fail(from, fmt::format("{} needs `{}`: {}", spec.name, parameter.key, parameter.help));
      }
    }
    return made;
  }

  void check_name(const toml::key& key) const {
    const std::string objection = key == "frame" ? "`frame` counts the passes of a repeat block" : name_objection(key);
    if (!objection.empty()) fail_at(scenario_.source, position(key.source()), objection);
  }

  void read_variables(const toml::table& variables) {
    scenario_.variables.at = position(variables.source());
    for (const auto& [key, node] : in_file_order(variables)) {
      check_name(*key);
      if (node->is_array()) fail(*node, "a variable has one value; --sweep tries several");
      add_items(scenario_.variables.arguments.emplace_back(Argument{{std::string(*key)}, position(key->source())}),
                *node);
    }
  }

  void read_data(const toml::table& sets) {
    for (const auto& [key, node] : in_file_order(sets)) {
      const toml::table& set = as_table(*node, "[data.NAME]");
      check_name(*key);
      const Place place{Section::data, static_cast<int>(scenario_.data.size())};
      scenario_.data.push_back(table(set, data_spec(), place, std::string(*key)));
    }
  }

  const TableSpec& spec_of_step(const toml::table& step) const {
    const auto call = step["call"].value<std::string>();
    if (!call) fail(step, R"(a step needs its call, such as call = "cudaMalloc")");
    if (const TableSpec* spec = find_step_spec(*call)) return *spec;
    std::vector<std::string> calls;
    for (const TableSpec& spec : step_specs()) calls.push_back(spec.name);
    if (call->ends_with("Async")) fail(*step.get("call"), "leave out Async, and give the step a `stream`");
    fail(*step.get("call"), fmt::format("unknown call `{}`{}", *call, suggestion(*call, calls)));
  }

  void read_list(Section section, const toml::node& node) {
    const bool steps = section == Section::step;
    const char* const header = steps ? "[[step]]" : "[[check]]";
    if (!node.is_array()) fail(node, fmt::format("each is written with double brackets: {}", header));
    if (node.as_array()->size() > max_tables)
      fail(node, fmt::format("a scenario has at most {} of {}", max_tables, header));
    std::vector<Table>& tables = steps ? scenario_.steps : scenario_.checks;
    for (const toml::node& item : *node.as_array()) {
      const toml::table& from = as_table(item, header);
      const TableSpec& spec = steps ? spec_of_step(from) : check_spec();
      tables.push_back(table(from, spec, {section, static_cast<int>(tables.size())}, spec.name));
    }
  }

  void read_top(const Table& top) {
    const auto items = [&](const char* key) {
      return top.find(key) ? top.find(key)->entry.items : std::vector<std::string>();
    };
    if (top.find("format") == nullptr) {
      fail_at(scenario_.source, top.at, fmt::format("a scenario starts with `format = {}`", scenario_format));
    }
    scenario_.title = top.text("title");
    scenario_.description = top.text("description");
    scenario_.group = top.text("group");
    scenario_.observed = top.text("observed");
    scenario_.symptoms = items("symptoms");
    scenario_.shows = items("shows");
    if (const Argument* structs = top.find("structs")) {
      // The blank lines make the struct parser's line numbers those of the file.
      const std::string text = std::string(structs->item_at[0].line - 1, '\n') + structs->entry.items[0];
      scenario_.structs = parse_structs(text, scenario_.source.name);
    }
  }

  void check_blocks() const {
    constexpr std::size_t max_nesting = 16;
    std::vector<TextPosition> open;
    for (const Table& step : scenario_.steps) {
      if (step.name == "repeat") open.push_back(step.at);
      if (open.size() > max_nesting)
        fail_at(scenario_.source, step.at, fmt::format("repeats nest at most {} deep", max_nesting));
      if (step.name != "end") continue;
      if (open.empty()) fail_at(scenario_.source, step.at, "this `end` has no `repeat` before it");
      open.pop_back();
    }
    if (!open.empty()) fail_at(scenario_.source, open.back(), R"(this `repeat` needs a later step with call = "end")");
  }

  Scenario& scenario_;
  std::vector<std::string_view> lines_;
};

/// Adds the usual reason to toml++'s account, which says only what it saw.
std::string with_hint(const toml::parse_error& error, const std::string& text) {
  std::istringstream lines(text);
  std::string line;
  for (unsigned number = 0; number < error.source().begin.line; ++number) std::getline(lines, line);
  const std::string_view description = error.description();
  const std::string evidence = line.append(description);
  constexpr const char* of_value = R"(a line is key = value, with any expression in quotes: "w * 4")";
  constexpr std::array<std::pair<const char*, const char*>, 6> hints = {{
      {"\u00a0", "the line has a no-break space, as from a web page; type a plain one"},
      {"\u201c", "the line has a typographic quote; type a plain one"},
      {R"(after '\r')", "save the file with LF or CRLF line ends"},
      {"saw '`'", "remove the ``` lines around the scenario"},
      {"parsing value", of_value},
      {"key-value pair", of_value},
  }};
  for (const auto& [seen, hint] : hints) {
    if (evidence.find(seen) != std::string::npos) return fmt::format("{} ({})", description, hint);
  }
  return std::string(description);
}

}  // namespace

const std::string* find_choice(const Parameter& parameter, std::string_view word) {
  const std::string wanted = folded(word);
  const std::string* best = nullptr;
  for (const std::string& choice : parameter.choices) {
    if (folded(choice) == wanted) return &choice;
    const bool inside = wanted.starts_with("cuda") && wanted.find(folded(choice)) != std::string::npos;
    if (inside && (best == nullptr || choice.size() > best->size())) best = &choice;
  }
  return best;
}

const Argument* Table::find(std::string_view key) const {
  const auto found =
      std::ranges::find_if(arguments, [&](const Argument& argument) { return argument.entry.key == key; });
  return found == arguments.end() ? nullptr : &*found;
}

std::string Table::text(std::string_view key) const {
  const Argument* argument = find(key);
  return argument == nullptr || argument->entry.items.empty() ? "" : argument->entry.items[0];
}

void fail_at(const Source& source, TextPosition at, const std::string& message) {
  throw InputError("{}:{}:{}: {}", source.name, at.line, at.column, message);
}

Scenario parse_scenario(Source source) {
  Scenario scenario{std::move(source)};
  scenario.variables.place = {Section::let};
  try {
    Reader(scenario).read(parse_toml(scenario.source.text));
  } catch (const toml::parse_error& error) {
    fail_at(scenario.source, position(error.source()), with_hint(error, scenario.source.text));
  }
  return scenario;
}

}  // namespace texscope
