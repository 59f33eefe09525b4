// Takes pasted code through each stage, and writes the scenario.
#include "core/paste/paste.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/base/error.hpp"
#include "core/explain/words.hpp"
#include "core/paste/holdings.hpp"
#include "core/paste/kernel_writer.hpp"

namespace texscope::paste {
namespace {

using Says = Remark::What;

/// Lays out the structs that hold only numbers, and returns each one's source with that of what it needs.
std::vector<std::pair<std::string, std::string>> add_structs(Host& host) {
  constexpr std::size_t most = 32;
  const Unit& unit = host.unit;
  std::map<std::size_t, std::string> in_order;
  for (const auto& [name, aggregate] : unit.aggregates) in_order[aggregate.text.first] = name;
  std::string head;
  for (const Stmt& stmt : unit.statements) {
    const bool is_count = stmt.declared.size() == 1 && stmt.declared[0].initial.what == Expr::What::number;
    if (is_count && head.size() < 4000)
      head += fmt::format("#define {} {}\n", stmt.declared[0].name, stmt.declared[0].initial.text);
  }
  for (const auto& [alias, type] : unit.aliases) {
    if (type.pointers == 0 && parse_texel_type(type.name) && !parse_texel_type(alias) && head.size() < 8000)
      head += fmt::format("#define {} {}\n", alias, type.name);
  }
  std::vector<std::pair<std::string, std::string>> sources;
  std::string all;
  for (const auto& [first, name] : in_order) {
    const std::vector<Declarator>& fields = unit.aggregates.at(name).fields;
    const bool is_data = !fields.empty() && std::ranges::none_of(fields, [](const Declarator& field) {
      return field.type.pointers > 0 || field.type.name.starts_with("cuda");
    });
    if (!is_data || sources.size() >= most || all.size() > 20000 || parse_texel_type(name) ||
        std::ranges::count(unit.routines, name, &Routine::owner) > 8)
      continue;
    std::string text = struct_source(unit, name);
    const std::vector<std::string_view> used = words::identifiers(text);
    std::string needs;
    for (const std::string_view line : words::split(head, "\n")) {
      const std::vector<std::string_view> parts = words::split(line, " ");
      const bool is_field = parts.size() == 3 && std::ranges::count(fields, parts[1], &Declarator::name) > 0;
      if (parts.size() == 3 && !is_field && std::ranges::count(used, parts[1]) > 0) needs += fmt::format("{}\n", line);
    }
    text.insert(0, needs);
    try {
      StructLayout layout = parse_struct(all + text, "structs", name);
      if (layout.leaves.empty() || layout.leaves.size() > 256) continue;
      host.sketch.numbers.structs.push_back(std::move(layout));
      all += text;
      sources.emplace_back(name, text);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it is reported where its size is needed
    }
  }
  return sources;
}

/// Arguments that a fix leaves out are assumed from the data set that a resource is `like`.
void name_likes(Plan& plan) {
  Sketch& sketch = plan.sketch;
  for (DraftStep& step : sketch.steps) {
    const int block = step.item("name").block;
    if (block < 0 || plan.data.size() < 2 || find_step_spec(step.call)->find("like") == nullptr ||
        step.find("from") != nullptr)
      continue;
    std::string data = plan.shapes.contains(block) ? plan.shapes.at(block).data : "";
    for (const int other : sketch.blocks[block].neighbours)
      data = data.empty() && plan.shapes.contains(other) ? plan.shapes.at(other).data : data;
    step.set_text("like", data);
  }
}

/// A check reads its resource after the last step, so that has to outlive the steps.
void keep_checked(Plan& plan) {
  Sketch& sketch = plan.sketch;
  for (const DraftStep& check : plan.checks) {
    const int storage = sketch.storage_of(check.item("read").block);
    auto step = sketch.steps.rbegin();
    for (; step != sketch.steps.rend() && step->item("resource").block != storage &&
           std::ranges::count(step->blocks, storage) == 0;
         ++step)
      continue;
    const bool is_last_use = std::none_of(sketch.steps.rbegin(), step, [&](const DraftStep& later) {
      return std::ranges::any_of(later.read, [&](int block) { return sketch.storage_of(block) == storage; }) &&
             later.at.line > 0;
    });
    if (step != sketch.steps.rend() && step->find("resource") != nullptr && is_last_use && winds_down(sketch, *step))
      step->set_text("enabled", "false");
  }
}

std::vector<Entry> entries_of(const DraftStep& step) {
  std::vector<Entry> entries;
  for (const DraftArgument& argument : step.arguments) {
    Entry& made = entries.emplace_back(Entry{argument.key, {}, argument.is_list});
    for (const Item& item : argument.items) made.items.push_back(item.text);
  }
  return entries;
}

/// The variables that the tables use, directly or not, in the code's order.
std::vector<const Numbers::Definition*> used_variables(const Numbers& numbers, const std::string& tables) {
  std::set<std::string> used;
  std::vector<std::string> pending = {tables};
  while (!pending.empty()) {
    const std::string text = std::move(pending.back());
    pending.pop_back();
    for (const std::string_view word : words::identifiers(text)) {
      const Numbers::Definition* definition = numbers.find(std::string(word));
      if (definition != nullptr && definition->listed && used.insert(definition->name).second)
        pending.push_back(definition->text);
    }
  }
  std::vector<const Numbers::Definition*> ordered;
  for (const Numbers::Definition& definition : numbers.all()) {
    if (used.contains(definition.name)) ordered.push_back(&definition);
  }
  return ordered;
}

/// The ways to write a size that a fix may call for.
std::vector<std::string> size_expressions(Plan& plan) {
  std::vector<std::string> texts;
  for (const Numbers::Definition& definition : plan.sketch.numbers.all()) {
    if (definition.name.ends_with(".pitch")) texts.push_back(definition.name);
  }
  for (const auto& [block, shape] : plan.shapes) {
    const std::string size = plan.sketch.size_of({shape.texel});
    texts.insert(texts.end(), shape.sides.begin(), shape.sides.end());
    texts.insert(texts.end(),
                 {product({shape.sides[0], size}), product({product(shape.sides), size}), product(shape.sides)});
  }
  return texts;
}

std::string write_scenario(Plan& plan, const std::string& name, const std::string& code,
                           const std::vector<std::pair<std::string, std::string>>& structs) {
  Sketch& sketch = plan.sketch;
  std::vector<Edit> tables;
  std::string texts;
  const auto add = [&](Section section, const DraftStep& step) {
    InsertTable table{
        {section, std::numeric_limits<int>::max()}, entries_of(step), section == Section::data ? step.call : ""};
    for (const Entry& each : table.entries)
      texts += each.key == "source" && step.call == "kernel" ? "" : fmt::format("{} ", fmt::join(each.items, " "));
    if (section == Section::step) table.entries.insert(table.entries.begin(), entry("call", step.call));
    if (section == Section::step && step.at.line > 0)
      table.entries.push_back(entry("line", fmt::to_string(step.at.line)));
    tables.emplace_back(std::move(table));
  };
  for (const DraftStep& data : plan.data) add(Section::data, data);
  for (const DraftStep& step : sketch.steps) add(Section::step, step);
  for (const DraftStep& check : plan.checks) add(Section::check, check);

  std::vector<Edit> head = {SetArgument{{}, entry("title", std::filesystem::path(plain_text(name)).filename())}};
  for (const Numbers::Definition* variable : used_variables(sketch.numbers, texts)) {
    head.emplace_back(SetArgument{{Section::let}, entry(variable->name, variable->text)});
    texts += variable->text + " ";
    if (variable->unknown)
      sketch.remark(Says::assumed, variable->line,
                    fmt::format("`{}` has no value, and is taken to be {}", variable->name, variable->text));
  }
  std::string struct_text;
  for (const auto& [type, source] : structs | std::views::reverse) {
    if (std::ranges::count(words::identifiers(texts + struct_text), type) > 0) struct_text.insert(0, source);
  }
  if (!struct_text.empty()) head.emplace_back(SetArgument{{}, entry("structs", struct_text)});
  head.emplace_back(SetArgument{{}, entry("pasted", code.ends_with('\n') ? code : code + "\n")});

  std::ranges::stable_sort(sketch.remarks, {},
                           [](const Remark& remark) { return std::pair(remark.what, remark.line); });
  std::string text;
  const std::string remarks = to_text(sketch.remarks);
  for (const std::string_view line : words::split(remarks, "\n"))
    text += line.empty() ? "\n" : fmt::format("# {}\n", line);
  text = apply_edits(fmt::format("{}format = {}\n\n[let]\n", text, scenario_format), head);
  return apply_edits(text, tables);
}

void list_unread(Sketch& sketch, const Unit& unit, const std::string& text, const CodeText& code) {
  const std::vector<std::string_view> lines = words::split(text, "\n");
  const auto line_at = [&](int line) {
    return line >= 1 && line <= std::ssize(lines) ? words::trimmed(lines[line - 1]) : "";
  };
  for (const int line : unit.unread_lines) sketch.remark(Says::unread, line, "this is no C++ that texscope can read");
  for (const int line : code.prose_lines) {
    const bool has_call = std::ranges::any_of(words::identifiers(line_at(line)), [&](std::string_view word) {
      return is_api_name(word) && words::contains(line_at(line), std::string(word) + "(");
    });
    sketch.remark(has_call ? Says::unread : Says::passed, line,
                  has_call ? "a call within a sentence is not followed" : "prose");
  }
}

}  // namespace

Pasted read_pasted(std::string_view code, const std::string& name, bool trusted) {
  if (std::ssize(code) > max_pasted_bytes)
    throw InputError("{} has {} bytes, and the limit for pasted code is {}", name, code.size(), max_pasted_bytes);
  if (code.find('\0') != std::string_view::npos)
    throw InputError("{} holds zero bytes, so it is binary or UTF-16; save the source as UTF-8", name);
  Pasted made{.code = plain_text(code)};
  const CodeText text = without_prose(made.code);
  const Unit unit = parse_unit(text.code, name);
  Host host(unit, trusted);
  Sketch& sketch = host.sketch;
  const auto structs = add_structs(host);
  host.follow_program();
  list_unread(sketch, unit, made.code, text);
  if (sketch.steps.empty()) {
    std::erase_if(sketch.remarks, [](const Remark& remark) { return remark.what != Says::unread; });
    sketch.remarks.resize(std::min<std::size_t>(sketch.remarks.size(), 10));
    throw InputError("{} has no CUDA or GL call, and no kernel, that texscope can follow\n{}", name,
                     to_text(sketch.remarks));
  }
  Plan plan(sketch);
  try {
    add_generated_data(plan);
    supply_the_rest(plan);
    if (!add_own_checks(plan)) add_plain_checks(plan);
  } catch (const Unfollowed& failure) {
    throw InputError("{} can't be made a scenario: {}", name, failure.why);
  }
  // Says a step leaves out is assumed from the first data set.
  const auto leaves_out = [](const Remark& remark) { return remark.text.ends_with(" fits"); };
  if (plan.data.empty() && std::ranges::any_of(sketch.remarks, leaves_out))
    plan.data.emplace_back(DraftStep{sketch.numbers.fresh_name("pattern")})
        .set_text("texel", "uchar4")
        .set_texts("size", {"150", "90"});
  name_likes(plan);
  keep_checked(plan);
  made.scenario = write_scenario(plan, name, made.code, structs);
  for (const std::string& size : size_expressions(plan)) made.sizes.emplace(sketch.numbers.whole(size), size);
  for (int index = 0; index < std::ssize(sketch.blocks); ++index) {
    if (sketch.blocks[index].given && sketch.blocks[index].bytes.empty())
      made.unsized.insert(sketch.blocks[index].name);
    const int storage = sketch.storage_of(index);
    const std::vector<Sides>& own =
        sketch.blocks[sketch.blocks[index].sides.empty() || sketch.blocks[index].sides[0].of_threads ? storage : index]
            .sides;
    if (sketch.blocks[storage].kind == Kind::none ||
        (sketch.blocks[storage].kind == Kind::host && !plan.shapes.contains(storage)))
      continue;
    const bool states_sides =
        sketch.blocks[storage].kind != Kind::host && !own.empty() && !own[0].width_in_bytes && !own[0].of_threads;
    const std::vector<std::string> sides = states_sides ? own[0].texts : plan.shape_of(storage).sides;
    for (std::size_t axis = 0; axis < 3; ++axis)
      made.spellings[sketch.blocks[index].name + std::array{".width", ".height", ".depth"}[axis]] =
          axis < sides.size() ? grouped(renamed(sides[axis], sketch.spellings)) : "1";
  }
  for (const auto& [block, shape] : plan.shapes) {
    const std::string& own = sketch.blocks[block].bytes;
    made.spellings[sketch.blocks[block].name + ".bytes"] = grouped(
        renamed(own.empty() ? product({product(shape.sides), sketch.size_of({shape.texel})}) : own, sketch.spellings));
  }
  for (const auto& [variable, spelling] : sketch.spellings) made.spellings[variable] = spelling;
  for (const Numbers::Definition& variable : sketch.numbers.all()) made.lines[variable.name] = variable.line;
  const bool has_gaps = std::ranges::count(sketch.remarks, Says::unread, &Remark::what) > 0 ||
                        words::contains(made.code, "...") || words::contains(made.code, "\u2026");
  std::ranges::copy_if(sketch.flaws, std::back_inserter(made.flaws),
                       [&](const Flaw& flaw) { return !flaw.of_absence || !has_gaps; });
  made.data = std::move(plan.data);
  made.remarks = std::move(sketch.remarks);
  made.steps = std::move(sketch.steps);
  made.checks = std::move(plan.checks);
  return made;
}

bool is_source_name(const std::filesystem::path& path) {
  const std::string extension = words::lower(path.extension().string());
  return !extension.empty() && words::contains(".cu .cuh .cpp .cc .cxx .c .h .hpp .txt .md ", extension + " ");
}

std::string to_text(std::span<const Remark> remarks) {
  constexpr std::array headings = {"checked, since that is plainly meant",
                                   "to check the result, add a [[check]] that answers", "assumed", "not understood",
                                   "passed over, as they change no texture"};
  std::string text;
  std::map<std::string, std::vector<int>> passed;
  for (const Remark& remark : remarks) {
    if (&remark == remarks.data() || (&remark)[-1].what != remark.what)
      text += fmt::format("{}:\n", headings[static_cast<int>(remark.what)]);
    if (remark.what == Says::passed) passed[remark.text].push_back(remark.line);
    if (remark.what != Says::passed)
      text += remark.line > 0 ? fmt::format("  line {}: {}\n", remark.line, remark.text)
                              : fmt::format("  {}\n", remark.text);
  }
  for (const auto& [what, lines] : passed)
    text += fmt::format("  line{} {}: {}\n", lines.size() > 1 ? "s" : "", fmt::join(lines, ", "), what);
  return text;
}

}  // namespace texscope::paste
