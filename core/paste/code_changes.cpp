// Writes fixes and ports as changes to the pasted lines.
#include "core/paste/code_changes.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/codegen/writer.hpp"
#include "core/explain/words.hpp"
#include "core/expr/functions.hpp"
#include "core/paste/calls.hpp"

namespace texscope::paste {
namespace {

using Texts = std::vector<std::string>;

/// The C++ of one step, in the code's own names.
Texts code_of(const Pasted& pasted, std::span<const CodeLine> program, int step) {
  std::map<std::string, std::string> names = pasted.spellings;
  for (const auto& [name, spelling] : pasted.spellings) {
    if (name.find('.') != std::string::npos) names.try_emplace(boost::replace_all_copy(name, ".", "_"), spelling);
  }
  Texts lines;
  bool in_kernel = false;
  for (const CodeLine& line : program) {
    if (line.origin != Place{Section::step, step} || line.text.empty()) continue;
    const bool was_in_kernel = in_kernel;
    in_kernel = line.text.starts_with("__global__") || (in_kernel && line.text != "}");
    const std::string_view text = in_kernel ? line.text : words::trimmed(line.text);
    if (!text.starts_with("//")) lines.push_back(in_kernel || was_in_kernel ? std::string(text) : renamed(text, names));
  }
  return lines;
}

/// The code has declared its own variables, but for a reference that becomes an object.
Texts without_declarations(const Pasted& pasted, Texts lines, bool binds) {
  std::erase_if(lines, [&](const std::string& line) {
    const std::size_t space = line.rfind(' ');
    const auto is_declared = [&](const auto& name) { return line.substr(space + 1) == name.second + ";"; };
    return space != std::string::npos && line.find_first_of("=(") == std::string::npos &&
           !(binds && words::contains(line, "Object_t")) && std::ranges::any_of(pasted.spellings, is_declared);
  });
  return lines;
}

std::string spelled(const Pasted& pasted, const Parameter& parameter, const std::string& text) {
  static const std::map<std::string, std::string> prefixes = {{"address", "cudaAddressMode"},
                                                              {"filter", "cudaFilterMode"},
                                                              {"mip_filter", "cudaFilterMode"},
                                                              {"kind", "cudaMemcpy"},
                                                              {"resource", "cudaResourceType"}};
  if (parameter.key == "read_mode")
    return text == "element" ? "cudaReadModeElementType" : "cudaReadModeNormalizedFloat";
  if (parameter.kind == ValueKind::choice)
    return prefixes.contains(parameter.key) ? prefixes.at(parameter.key) + codegen::camel_case(text) : text;
  if (parameter.kind == ValueKind::type)
    return fmt::format("cudaCreateChannelDesc<{}>()", text == "uchar" ? "unsigned char" : text);
  // The pitch of an allocation that the fix makes has the name that its code gives it.
  std::map<std::string, std::string> names = pasted.spellings;
  for (const std::string_view word : words::identifiers(text))
    names.try_emplace(fmt::format("{}.pitch", word), fmt::format("{}_pitch", word));
  return renamed(text, names);
}

class ChangeWriter {
 public:
  ChangeWriter(const Pasted& pasted, const Scenario& scenario, const Scenario& fixed, const Report& report)
      : patch(pasted.code),
        pasted_(pasted),
        scenario_(scenario),
        fixed_(fixed),
        report_(report),
        program_(host_code(fixed, report)) {}

  /// Step `index` of the fixed scenario is new, and stands before `before` of the first.
  void add(int index, int before, const DraftStep* moved) {
    const Texts lines = moved != nullptr && moved->at.begin >= 0
                            ? patch.lines_of(moved->at)
                            : without_declarations(pasted_, code_of(pasted_, program_, index), false);
    for (int next = before; next < std::ssize(scenario_.steps); ++next) {
      const DraftStep* draft = draft_of(pasted_, scenario_, next);
      if (draft != nullptr && draft->call != "end" && draft->call != "host") return patch.insert(draft->at, lines);
      if (draft != nullptr && draft->call == "end") break;
    }
    for (int last = std::min(before, static_cast<int>(scenario_.steps.size())) - 1; last >= 0; --last) {
      if (const DraftStep* draft = draft_of(pasted_, scenario_, last)) return patch.insert(draft->at, lines, true);
    }
  }

  void change(const Table& old, int index) {
    const Table& now = fixed_.steps[index];
    const DraftStep* draft = draft_of(pasted_, scenario_, old.place.index);
    if (draft == nullptr) return;
    Patch changed = patch;
    // Storage of another kind goes in other fields of the descriptor.
    bool in_place = old.name == now.name &&
                    (now.name != "cudaCreateTextureObject" || pasted_.spellings.contains(now.text("source")) ||
                     now.text("source") == old.text("source") || old.text("resource") == now.text("resource"));
    if (now.name == "fetch" && !draft->guarded && !(same_items(old, now, "threads") && same_items(old, now, "grid")))
      add_guard(changed, *draft, now);
    for (const Parameter& parameter : find_step_spec(now.name)->parameters) {
      const Argument* after = now.find(parameter.key);
      if (!in_place || same_items(old, now, parameter.key)) continue;
      is_whole &= !varies(*draft, parameter.key);
      if (parameter.key == "body") {
        in_place = old.text("body") == draft->item("body").text && change_body(changed, *draft, now.text("body"));
      } else if (parameter.key != "like") {
        in_place = change_argument(changed, *draft, parameter,
                                   after != nullptr ? after->entry.items : assumed(now, parameter));
      }
    }
    if (in_place) {
      std::swap(patch.splices, changed.splices);
    } else if (now.name == "fetch") {
      is_whole = false;
    } else {
      patch.remove_lines(draft->at);
      patch.insert(draft->at,
                   without_declarations(pasted_, code_of(pasted_, program_, index), now.name.starts_with("cudaBind")),
                   true);
    }
  }

  Patch patch;
  bool is_whole = true;  ///< False once a part of the fix can't be written as code.

 private:
  static bool same_items(const Table& a, const Table& b, const std::string& key) {
    return a.find(key) == nullptr || b.find(key) == nullptr ? a.find(key) == b.find(key)
                                                            : a.find(key)->entry.items == b.find(key)->entry.items;
  }

  /// Whether the code gives the argument other values at other times, as a loop does, which one change would undo.
  bool varies(const DraftStep& draft, const std::string& key) const {
    const Item& item = draft.item(key);
    return item.at.begin >= 0 && std::ranges::any_of(pasted_.steps, [&](const DraftStep& other) {
             return other.at.begin == draft.at.begin && other.item(key).at.begin == item.at.begin &&
                    renamed(other.item(key).text, pasted_.spellings) != renamed(item.text, pasted_.spellings);
           });
  }

  /// A fetch step keeps to its `threads`, which the kernel now has to do too.
  void add_guard(Patch& into, const DraftStep& draft, const Table& step) const {
    Texts tests;
    const Texts bounds = step.find("threads") != nullptr ? step.find("threads")->entry.items
                                                         : assumed(step, *find_step_spec("fetch")->find("threads"));
    for (std::size_t axis = 0; axis < bounds.size(); ++axis)
      tests.push_back(in_kernel(draft, fmt::format("{} >= {}", "xyz"[axis], bounds[axis])));
    const auto first = std::ranges::find(draft.anchors, 0, &Anchor::begin);
    if (first != draft.anchors.end())
      into.insert(first->at, {fmt::format("if ({}) return;", fmt::join(tests, " || "))});
  }

  /// What the run took for an argument that the fix leaves out.
  Texts assumed(const Table& step, const Parameter& parameter) const {
    const auto noted = std::ranges::find(report_.arguments, step.place.with(parameter.key), &ArgumentValue::place);
    Texts texts;
    for (const std::string_view value :
         words::split(noted == report_.arguments.end() ? "0" : std::string_view(noted->value), ", ")) {
      const auto known = parameter.kind == ValueKind::integer
                             ? pasted_.sizes.find(std::strtoll(std::string(value).c_str(), nullptr, 10))
                             : pasted_.sizes.end();
      texts.emplace_back(known == pasted_.sizes.end() || known->first < 2 ? value : known->second);
    }
    for (std::size_t axis = 0; parameter.key == "grid" && step.find("threads") && step.find("block") &&
                               axis < std::min(texts.size(), step.find("block")->entry.items.size());
         ++axis) {
      const std::string& block = step.find("block")->entry.items[axis];
      texts[axis] = fmt::format(
          "div_up({}, {})",
          step.find("threads")->entry.items[std::min(axis, step.find("threads")->entry.items.size() - 1)], block);
    }
    return texts;
  }

  bool change_argument(Patch& into, const DraftStep& draft, const Parameter& parameter, Texts texts) const {
    const std::string& key = parameter.key;
    if (key == "flags") {
      for (std::string& flag : texts)
        flag = flag == "0" ? flag
                           : (draft.call.starts_with("cudaMalloc") ? "cudaArray" : "cudaGraphicsRegisterFlags") +
                                 codegen::camel_case(flag == "surface"  ? "surface_load_store"
                                                     : flag == "gather" ? "texture_gather"
                                                                        : flag);
      if (!draft.anchors.empty()) into.replace(draft.anchors[0].at, fmt::to_string(fmt::join(texts, " | ")));
      return !draft.anchors.empty();
    }
    if (key == "threads" && !draft.guarded) return true;
    if (key == "address" && texts.size() == 1) texts.resize(2, texts[0]);
    for (std::size_t i = 0; i < texts.size(); ++i) {
      const Item& item = draft.item(key, i);
      if (item.text == texts[i] || (item.text.empty() && i > 0 && texts[i] == "1")) continue;
      std::string text = spelled(pasted_, parameter, texts[i]);
      if (const std::size_t comma = text.rfind(", "); text.starts_with("div_up(") && text.ends_with(')')) {
        const std::string divisor = grouped(text.substr(comma + 2, text.size() - comma - 3));
        text = fmt::format("({0} + {1} - 1) / {1}", text.substr(7, comma - 7), divisor);
      }
      std::string field = item.field.empty() && draft.spellings.contains(key) ? draft.spellings.at(key) : item.field;
      if (item.field.empty() && field.ends_with("[0]")) field[field.size() - 2] = static_cast<char>('0' + i);
      const std::string_view written =
          item.at.begin < 0 ? "" : std::string_view(pasted_.code).substr(item.at.begin, item.at.end - item.at.begin);
      const bool is_bound = key == "threads" && (item.at.begin < draft.at.begin || item.at.end > draft.at.end);
      if (const std::size_t mark = written.find_first_of("<>");
          is_bound && mark != std::string_view::npos && item.text.ends_with(" + 1")) {
        // The guard lets one thread too many work.
        if (item.text != texts[i] + " + 1") return false;
        std::string strict(written);
        into.replace(item.at, words::contains(written, "=") ? strict.erase(mark + 1, 1) : strict.insert(mark + 1, "="));
      } else if (is_bound && !written.empty()) {
        into.replace(item.at, in_kernel(draft, texts[i]));
      } else if (!written.empty()) {
        into.replace(item.at, parameter.kind == ValueKind::type && !words::contains(written, "(") ? texts[i] : text);
      } else if (!field.empty()) {
        into.insert(draft.at, {fmt::format("{} = {};", field, text)});
      } else if (key == "alignment" || key == "row_length" || key.ends_with("_filter")) {
        const std::string name = key == "alignment"    ? "ALIGNMENT"
                                 : key == "row_length" ? "ROW_LENGTH"
                                 : key == "min_filter" ? "MIN_FILTER"
                                                       : "MAG_FILTER";
        into.insert(
            draft.at,
            {key.ends_with("_filter")
                 ? fmt::format("glTexParameteri({}, GL_TEXTURE_{}, {});", draft.item("target").text, name, text)
                 : fmt::format("glPixelStorei(GL_{}_{}, {});", draft.find("from") ? "UNPACK" : "PACK", name, text)});
      } else {
        return false;
      }
    }
    return true;
  }

  /// A piece of a fetch's body, in the kernel's own names.
  std::string in_kernel(const DraftStep& draft, std::string text) const {
    if (draft.spellings.contains(text)) return draft.spellings.at(text);
    std::map<std::string, std::string> names;
    for (const auto& [name, spelling] : draft.spellings) {
      if (name.starts_with('(')) boost::replace_all(text, "(" + name + ")", spelling);
      if (name.starts_with('(') || name.starts_with('<')) boost::replace_all(text, name, spelling);
      names[name] = spelling;
    }
    for (const auto& [name, spelling] : pasted_.spellings) {
      if (name.find('.') != std::string::npos) names.try_emplace(name, renamed(spelling, draft.spellings));
      names.try_emplace(name, spelling);
    }
    return renamed(text, names);
  }

  /// Where the kernel is only to work on another resource, the launch passes that.
  bool change_passed(Patch& into, const DraftStep& draft, const std::string& body) const {
    const std::string& old = draft.item("body").text;
    const std::vector<std::string_view> before = words::identifiers(old);
    const std::vector<std::string_view> after = words::identifiers(body);
    const auto [from, to] = std::ranges::mismatch(before, after);
    if (from == before.end() || to == after.end()) return false;
    const auto passed = draft.passed.find(std::string(*from));
    if (passed == draft.passed.end() || passed->second.begin < 0 ||
        renamed(old, {{passed->first, std::string(*to)}}) != body)
      return false;
    into.replace(passed->second, renamed(*to, pasted_.spellings));
    return true;
  }

  /// In each line that differs, replaces the least piece of the kernel that holds the difference.
  bool change_body(Patch& into, const DraftStep& draft, const std::string& body) const {
    if (change_passed(into, draft, body)) return true;
    const std::string& old = draft.item("body").text;
    const std::vector<std::string_view> before = words::split(old, "\n");
    const std::vector<std::string_view> after = words::split(body, "\n");
    for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
      if (before[i] == after[i]) continue;
      const auto same = static_cast<int>(std::ranges::mismatch(before[i], after[i]).in1 - before[i].begin());
      const auto same_end = static_cast<int>(
          std::mismatch(before[i].rbegin(), before[i].rend() - same, after[i].rbegin(), after[i].rend() - same).first -
          before[i].rbegin());
      const auto start = static_cast<int>(before[i].data() - old.data());
      const int end = start + static_cast<int>(before[i].size());
      const Anchor* least = nullptr;
      for (const Anchor& anchor : draft.anchors) {
        const bool holds =
            anchor.begin >= start && anchor.begin <= start + same && anchor.end >= end - same_end && anchor.end <= end;
        if (holds && (least == nullptr || anchor.end - anchor.begin <= least->end - least->begin)) least = &anchor;
      }
      if (least == nullptr) return false;
      std::string text =
          in_kernel(draft, std::string(after[i].substr(least->begin - start,
                                                       after[i].size() - (end - least->end) - (least->begin - start))));
      if (text.ends_with(';') && pasted_.code[least->at.end - 1] != ';') text.pop_back();
      into.replace(least->at, text);
    }
    return before.size() == after.size();
  }

  const Pasted& pasted_;
  const Scenario& scenario_;
  const Scenario& fixed_;
  const Report& report_;
  std::vector<CodeLine> program_;
};

/// A reference's declaration goes, and each kernel that uses it takes an object and names the type that it fetches.
void port_kernels(const Pasted& pasted, Patch& patch) {
  const CodeText text = without_prose(pasted.code);
  const Unit unit = parse_unit(text.code, "");
  std::map<std::string, const Declarator*> references;
  for (const Stmt& stmt : unit.statements) {
    for (const Declarator& declared : stmt.declared) {
      if ((declared.type.name != "texture" && declared.type.name != "surface") || declared.type.arguments.empty())
        continue;
      references[declared.name] = &declared;
      patch.remove_lines(stmt.at);
    }
  }
  std::map<std::string, std::string> arguments;
  for (const Routine& routine : unit.routines) {
    std::map<std::string, std::string> used;
    for_each_expr(routine.body, [&](const Expr& expr) {
      for (std::size_t i = 1; expr.what == Expr::What::call && is_function(expr.callee()) &&
                              i < std::min<std::size_t>(expr.parts.size(), 3);
           ++i) {
        const auto reference = references.find(expr.parts[i].text);
        if (reference == references.end()) continue;
        const TypeName& type = reference->second->type;
        used[reference->first] = type.name == "texture" ? "cudaTextureObject_t" : "cudaSurfaceObject_t";
        if (type.name == "texture" && expr.parts[0].type.arguments.empty())
          patch.replace(expr.parts[0].at, fmt::format("{}<{}>", expr.callee(), type_fetched_from(type)));
      }
    });
    const auto lexemes = std::span(unit.lexemes).subspan(routine.text.first, routine.text.end - routine.text.first);
    const auto open =
        std::ranges::search(lexemes, std::array<std::string_view, 2>{routine.name, "("}, {}, &Lexeme::text);
    std::string parameters;
    for (const auto& [name, type] : used) {
      parameters += fmt::format("{} {}, ", type, name);
      arguments[routine.name] += name + ", ";
    }
    if (open.empty() || used.empty() || open[1].at.begin < 0) continue;
    patch.replace({0, open[1].at.end, open[1].at.end},
                  parameters.substr(0, parameters.size() - (routine.parameters.empty() ? 2 : 0)));
  }
  const auto pass = [&](const Expr& expr) {
    const bool calls = expr.what == Expr::What::launch || expr.what == Expr::What::call;
    const std::size_t first = expr.what == Expr::What::launch ? 2 : 1;
    if (!calls || !arguments.contains(expr.callee()) || expr.at.begin < 0) return;
    const std::string& added = arguments.at(expr.callee());
    const int at = expr.parts.size() > first ? expr.parts[first].at.begin : expr.at.end - 1;
    patch.replace({0, at, at}, added.substr(0, added.size() - (expr.parts.size() > first ? 0 : 2)));
  };
  for (const Stmt& stmt : unit.statements) for_each_expr(stmt, pass);
  for (const Routine& routine : unit.routines) for_each_expr(routine.body, pass);
  // The fields of a reference are now those of the descriptor.
  for (std::size_t i = 0; i + 2 < unit.lexemes.size(); ++i) {
    const Lexeme& lexeme = unit.lexemes[i];
    if (references.contains(std::string(lexeme.text)) && unit.lexemes[i + 1].text == "." &&
        words::trimmed(patch.line(lexeme.at.line)).starts_with(lexeme.text))
      patch.remove_lines(lexeme.at);
  }
}

}  // namespace

const DraftStep* draft_of(const Pasted& pasted, const Scenario& scenario, int step) {
  const Table& table = scenario.steps.at(step);
  const auto same = [&](const std::string& line, const std::string& call) {
    return line == table.text("line") && call == table.name;
  };
  auto earlier = std::count_if(scenario.steps.begin(), scenario.steps.begin() + step,
                               [&](const Table& each) { return same(each.text("line"), each.name); });
  const DraftStep* found = nullptr;
  for (const DraftStep& draft : pasted.steps) {
    if (draft.at.line > 0 && same(fmt::to_string(draft.at.line), draft.call) && earlier-- >= 0) found = &draft;
  }
  return found;
}

std::string change_of(const Pasted& pasted, const Scenario& scenario, std::span<const Edit> edits,
                      const Scenario& fixed, const Report& report) {
  ChangeWriter writer(pasted, scenario, fixed, report);
  const int count = static_cast<int>(scenario.steps.size());
  // A fix that was found in stages moves a step by removing it and inserting its copy.
  const auto original_of = [&](const Table& step) -> const DraftStep* {
    const auto same = std::ranges::find_if(scenario.steps, [&](const Table& each) {
      return each.name == step.name &&
             std::ranges::equal(each.arguments, step.arguments,
                                [](const Argument& a, const Argument& b) { return a.entry.items == b.entry.items; });
    });
    return same == scenario.steps.end() ? nullptr : draft_of(pasted, scenario, same->place.index);
  };
  for (int step = 0, index = 0; step <= count; ++step) {
    bool stays = step < count;
    for (const Edit& edit : edits) {
      const auto* insert = std::get_if<InsertTable>(&edit);
      const auto* move = std::get_if<MoveTable>(&edit);
      const auto* removal = std::get_if<RemoveTable>(&edit);
      if ((insert != nullptr && std::min(insert->before.index, count) == step) ||
          (move != nullptr && std::min(move->before, count) == step)) {
        writer.add(index, step, original_of(fixed.steps.at(index)));
        ++index;
      }
      stays &= (removal == nullptr || removal->table.index != step) &&
               (move == nullptr || move->keep_original || move->table.index != step);
    }
    if (stays) writer.change(scenario.steps[step], index++);
    if (const DraftStep* draft = step < count && !stays ? draft_of(pasted, scenario, step) : nullptr)
      writer.patch.remove_lines(draft->at);
  }
  return writer.is_whole ? writer.patch.to_text() : "";
}

std::string port_of(const Pasted& pasted) {
  const Scenario scenario = parse_scenario({"pasted code", pasted.scenario});
  const std::vector<CodeLine> program = host_code(scenario, {});
  Patch patch(pasted.code);
  std::set<int> ported;
  for (int index = 0; index < std::ssize(pasted.steps); ++index) {
    const DraftStep& draft = pasted.steps[index];
    if (find_step_spec(draft.call)->group != retired_group || draft.at.line == 0 ||
        !ported.insert(draft.at.line).second)
      continue;

    patch.remove_lines(draft.at);
    patch.insert(draft.at,
                 without_declarations(pasted, code_of(pasted, program, index), draft.call.starts_with("cudaBind")),
                 true);
  }
  port_kernels(pasted, patch);
  return patch.to_text();
}

}  // namespace texscope::paste
