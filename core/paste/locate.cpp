// Points a run's findings at the pasted lines.
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/explain/words.hpp"
#include "core/layout/tokens.hpp"
#include "core/paste/code_changes.hpp"
#include "core/scenario/outline.hpp"

namespace texscope::paste {
namespace {

int number_in(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// "step 4" as "line 23".
std::string with_lines(const Scenario& scenario, std::string text) {
  for (std::size_t at = text.find("tep "); at != std::string::npos; at = text.find("tep ", at + 1)) {
    const int step = number_in(std::string_view(text).substr(at + 4));
    if (at == 0 || step < 1 || step > std::ssize(scenario.steps) || (text[at - 1] != 's' && text[at - 1] != 'S'))
      continue;
    const std::string line = scenario.steps[step - 1].text("line");
    const std::string words = line.empty()                               ? "a call that texscope added"
                              : scenario.steps[step - 1].name == "fetch" ? "the launch on line " + line
                                                                         : "line " + line;
    const bool capital = text[at - 1] == 'S';
    text.replace(at - 1, 5 + fmt::to_string(step).size(), words);
    if (capital) text[at - 1] = static_cast<char>(std::toupper(words[0]));
  }
  return text;
}

/// The first item of the argument to blame that the fix changes.
std::size_t first_changed(const DraftStep& draft, const Finding& finding) {
  if (!finding.fix || !finding.place || finding.place->key != "threads") return 0;
  for (const Edit& edit : finding.fix->edits) {
    const auto* set = std::get_if<SetArgument>(&edit);
    for (std::size_t i = 0; set != nullptr && set->value.key == "threads" && i < set->value.items.size(); ++i) {
      if (set->value.items[i] != draft.item("threads", i).text) return i;
    }
  }
  return 0;
}

/// The line of the argument that is to blame, or else of its call. In a kernel, that of the code that the message
/// quotes.
int line_of(const Pasted& pasted, const Patch& code, const Scenario& scenario, const Finding& finding) {
  const Place place = finding.place.value_or(Place{});
  if (place.section == Section::check)
    return place.index < std::ssize(pasted.checks) ? pasted.checks[place.index].at.line : 0;
  if (place.section != Section::step) return 0;
  const DraftStep* draft = draft_of(pasted, scenario, place.index);
  if (draft == nullptr) return number_in(scenario.steps[place.index].text("line"));
  Spot at = draft->item(place.key, first_changed(*draft, finding)).at;
  std::size_t longest = 0;
  const std::vector<std::string_view> pieces = words::split(finding.message, "`");
  for (std::size_t i = 1; i < pieces.size() && draft->call == "fetch" && (place.key == "body" || place.key.empty());
       i += 2) {
    const std::size_t found = draft->item("body").text.find(pieces[i]);
    const auto anchor = std::ranges::find_if(draft->anchors, [&](const Anchor& each) {
      return std::cmp_less_equal(each.begin, found) && std::cmp_greater(each.end, found);
    });
    if (anchor == draft->anchors.end() || pieces[i].size() <= longest) continue;
    longest = pieces[i].size();
    at = anchor->at;
  }
  return at.begin >= 0 ? code.line_at(at.begin) : draft->at.line;
}

/// Whether the code lacks the step, and it is still as texscope supplied it.
bool is_supplied(const Pasted& pasted, const Table& step) {
  return std::ranges::any_of(pasted.steps, [&](const DraftStep& draft) {
    return draft.at.line == 0 && draft.call == step.name && draft.arguments.size() == step.arguments.size() &&
           std::ranges::all_of(step.arguments, [&](const Argument& argument) {
             const DraftArgument* own = draft.find(argument.entry.key);
             return own != nullptr && std::ranges::equal(own->items, argument.entry.items, {}, &Item::text);
           });
  });
}

/// Whether the finding is about what texscope made up: a call, the size of memory, or the blocks of a launch.
bool rests_on_a_guess(const Pasted& pasted, const Scenario& scenario, const Finding& finding) {
  if (!finding.place || finding.place->section != Section::step) return false;
  if (is_supplied(pasted, scenario.steps[finding.place->index])) return true;
  const DraftStep* draft = draft_of(pasted, scenario, finding.place->index);
  if (draft != nullptr && draft->guessed &&
      layout::is_one_of(finding.id, {"write-collision", "range-overrun", "row-pitch", "slice-pitch"}))
    return true;
  return finding.id == "range-overrun" && number_in(text_of_fact(finding, "start_bytes")) >= 0 &&
         std::ranges::any_of(scenario.steps, [&](const Table& step) {
           return step.text("name") == text_of_fact(finding, "resource") && is_supplied(pasted, step) &&
                  pasted.unsized.contains(step.text("name"));
         });
}

/// Such findings say nothing of the code, so they become notes. Returns whether there were any.
bool set_guesses_aside(const Pasted& pasted, const Scenario& scenario, std::vector<Finding>& findings) {
  bool any = false;
  for (Finding& finding : findings) {
    if (finding.severity == Severity::note || !rests_on_a_guess(pasted, scenario, finding)) continue;
    finding.severity = Severity::note;
    finding.message = "This could not be checked, as it rests on setup that texscope had to guess: " + finding.message;
    finding.fix.reset();
    any = true;
  }
  const auto is_cause = [](const Finding& each) {
    return each.severity == Severity::error && each.id != "earlier-error";
  };
  if (any && std::ranges::none_of(findings, is_cause))
    std::erase_if(findings, [](const Finding& each) { return each.id == "earlier-error"; });
  std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
  return any;
}

/// One cause in two arguments of a call, as when they are swapped, is one finding with one fix.
void join_twins(std::vector<Finding>& findings) {
  const auto sets_arguments = [](const Finding& finding) {
    return finding.place && finding.fix && finding.fix->proven &&
           std::ranges::all_of(finding.fix->edits,
                               [](const Edit& edit) { return std::holds_alternative<SetArgument>(edit); });
  };
  for (std::size_t i = findings.size(); i-- > 1;) {
    Finding& first = findings[i - 1];
    const Finding& second = findings[i];
    if (first.id != second.id || !sets_arguments(first) || !sets_arguments(second) ||
        first.place->with("") != second.place->with(""))
      continue;
    first.message += " " + second.message;
    first.fix->summary += " " + second.fix->summary;
    for (const Edit& edit : second.fix->edits) {
      const auto& later = std::get<SetArgument>(edit);
      std::erase_if(first.fix->edits, [&](const Edit& each) {
        return std::get<SetArgument>(each).table == later.table &&
               std::get<SetArgument>(each).value.key == later.value.key;
      });
      first.fix->edits.push_back(edit);
    }
    findings.erase(findings.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

void add_line(const Patch& code, int line, Finding& finding) {
  if (line > 0)
    finding.facts.insert(finding.facts.end(),
                         {{line_fact, line}, {code_fact, std::string(words::trimmed(code.line(line)))}});
}

std::vector<Finding> findings_of_flaws(const Pasted& pasted) {
  std::vector<Finding> findings;
  std::set<std::string> seen;
  for (const Flaw& flaw : pasted.flaws) {
    if (!seen.insert(fmt::format("{} {}", flaw.line, flaw.advice)).second) continue;
    Finding& finding =
        findings.emplace_back(Finding{.id = flaw.cause,
                                      .severity = flaw.certain ? Severity::error : Severity::warning,
                                      .message = flaw.message + " The rest is judged as if this were mended.",
                                      .fix = Fix{flaw.advice}});
    Patch patch(pasted.code);
    add_line(patch, flaw.line, finding);
    patch.replace(flaw.at, flaw.replacement);
    if (!patch.splices.empty()) finding.facts.push_back({change_fact, patch.to_text()});
  }
  return findings;
}

/// The code that the scenario was read from; nothing for any other.
std::optional<Pasted> pasted_in(const Source& source) {
  if (!words::contains(source.text, "pasted")) return std::nullopt;
  const std::string text = outline_of(source.text).at(Section::top).tables[0].text("pasted");
  return text.empty() ? std::nullopt : std::optional(read_pasted(text, source.name, source.trusted));
}

/// The pasted line behind a line of the scenario, and what stands there.
std::pair<int, std::string> origin_of(const Pasted& pasted, const Scenario& scenario, int line) {
  const Table* table = &scenario.variables;
  for (const std::vector<Table>* tables : {&scenario.data, &scenario.steps, &scenario.checks}) {
    for (const Table& each : *tables) table = each.at.line <= line && each.at.line > table->at.line ? &each : table;
  }
  const auto argument =
      std::ranges::find(table->arguments, line, [](const Argument& each) { return each.key_at.line; });
  const std::string key = argument == table->arguments.end() ? "" : argument->entry.key;
  const std::string shown =
      key.empty() || key == "body" ? "" : fmt::format("{} = {}", key, fmt::join(argument->entry.items, ", "));
  const auto index = static_cast<std::size_t>(table->place.index);
  if (table == &scenario.variables) return {pasted.lines.contains(key) ? pasted.lines.at(key) : 0, shown};
  if (table->place.section == Section::step) return {number_in(table->text("line")), shown};
  const std::vector<DraftStep>& drafts = table->place.section == Section::data ? pasted.data : pasted.checks;
  return {index < drafts.size() ? drafts[index].at.line : 0, shown};
}

/// What the verdict rests on, in a sentence.
std::string grounds_of(const Pasted& pasted) {
  const auto count = [&](Remark::What what, const char* one, const char* many) {
    const auto number = std::ranges::count(pasted.remarks, what, &Remark::what);
    return number == 0 ? "" : fmt::format("{} {}", number, number == 1 ? one : many);
  };
  std::vector<std::string> parts = {
      count(Remark::What::assumed, "assumption", "assumptions"),
      count(Remark::What::checked, "check that texscope inferred", "checks that texscope inferred")};
  std::erase(parts, "");
  const std::string unread = count(Remark::What::unread, "line was", "lines were");
  return fmt::format("This rests on the pasted code{}{}.{}", parts.empty() ? "" : ", with ", listed(parts),
                     unread.empty() ? "" : " " + unread + " not understood.");
}

}  // namespace

std::string text_of_fact(const Finding& finding, std::string_view name) {
  const auto fact = std::ranges::find(finding.facts, name, &Fact::name);
  return fact == finding.facts.end() ? ""
                                     : std::visit([](const auto& value) { return fmt::to_string(value); }, fact->value);
}

std::string located_error(const Source& source, const std::string& message) {
  const std::string_view rest = std::string_view(message).substr(std::min(source.name.size() + 1, message.size()));
  const std::size_t end = rest.find(": ");
  const std::optional<Pasted> pasted = pasted_in(source);
  if (!pasted || !message.starts_with(source.name + ":") || number_in(rest) < 1 || end == std::string_view::npos)
    return message;
  const auto [line, shown] = origin_of(*pasted, parse_scenario(source), number_in(rest));
  return fmt::format("{}{}{}{}", source.name, line > 0 ? fmt::format(":{}", line) : "", rest.substr(end),
                     shown.empty() ? "" : " (" + shown + ")");
}

void locate_findings(const Scenario& scenario, Report& report, const std::function<Report(const Source&)>& run) {
  const std::optional<Pasted> held = pasted_in(scenario.source);
  if (!held) return;
  const Pasted& pasted = *held;
  const Patch code(pasted.code);
  const bool guesses = set_guesses_aside(pasted, scenario, report.findings);
  join_twins(report.findings);
  std::set<std::tuple<std::string, int, int, std::string>> seen;
  std::vector<Finding> located = findings_of_flaws(pasted);
  for (Finding& finding : report.findings) {
    const int line = line_of(pasted, code, scenario, finding);
    // The passes of a loop that was unrolled have one line.
    const Place place = finding.place.value_or(Place{});
    const DraftStep* draft = place.section == Section::step ? draft_of(pasted, scenario, place.index) : nullptr;
    if (!seen.emplace(finding.id, line, draft != nullptr ? draft->at.begin : 0, place.key).second && line > 0) continue;
    add_line(code, line, finding);
    if (finding.fix && !finding.fix->edits.empty()) {
      Source fixed = scenario.source;
      try {
        fixed.text = apply_edits(fixed.text, finding.fix->edits);
        const std::string change = change_of(pasted, scenario, finding.fix->edits, parse_scenario(fixed), run(fixed));
        if (!change.empty()) finding.facts.push_back({change_fact, change});
      } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): an untested fix may make no scenario, and keeps
                                     // its words
      }
    }
    finding.message = with_lines(scenario, finding.message);
    if (finding.fix) finding.fix->summary = with_lines(scenario, finding.fix->summary);
    for (std::string& consequence : finding.consequences) consequence = with_lines(scenario, consequence);
    located.push_back(std::move(finding));
  }
  std::ranges::stable_sort(located, std::greater(), &Finding::severity);
  report.findings = std::move(located);
  const bool fails = std::ranges::count(report.findings, Severity::error, &Finding::severity) > 0;
  if (report.verdict == Verdict::unchecked && !report.needs_gpu)
    report.remark = fails ? "" : "Nothing says what the result should be.";
  if (guesses || !pasted.flaws.empty()) report.verdict = fails ? Verdict::fail : Verdict::unchecked;
  report.remark += (report.remark.empty() ? "" : " ") + grounds_of(pasted);
}

}  // namespace texscope::paste
