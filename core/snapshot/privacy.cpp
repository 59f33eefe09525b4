// Scrubs paths and names, and takes the user's own data and source out of a snapshot.
#include "core/snapshot/privacy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <functional>

#include "core/base/files.hpp"
#include "core/codegen/writer.hpp"
#include "core/explain/words.hpp"
#include "core/paste/paste.hpp"
#include "core/report/findings.hpp"
#include "core/scenario/outline.hpp"
#include "core/snapshot/archive.hpp"

namespace texscope::snapshot {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view path_mark = "<path>";
/// These name nobody, and would turn up in any message.
constexpr std::string_view common_names =
    " root user admin guest test dev build host localhost ubuntu debian linux docker gpu cuda nvidia mesa model data "
    "image ";

bool is_alphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

/// The length of the absolute path that starts `rest`, or 0. A folder that is known may have anything in its name.
std::size_t path_size(std::string_view rest, const Identity& identity) {
  constexpr std::string_view ends = " \t\r\n\"'`()[]<>,;:";
  std::size_t start = 0;
  for (const std::string& folder : identity.folders) {
    if (folder.size() > std::max<std::size_t>(start, 1) && rest.starts_with(folder) &&
        (rest.size() == folder.size() || !is_alphanumeric(rest[folder.size()])))
      start = folder.size();
  }
  const bool windows =
      rest.size() > 3 && std::isalpha(static_cast<unsigned char>(rest[0])) != 0 && rest.substr(1, 2) == ":\\";
  if (windows) start = 3;
  std::size_t end = std::min(rest.find_first_of(ends, start), rest.size());
  if (!windows) end = std::min(end, rest.find('\\', start));  // an escape, in JSON or TOML
  while (end > start && (rest[end - 1] == '.' || rest[end - 1] == '\\')) --end;
  const std::string_view path = rest.substr(0, end);
  const bool unix_like = path.starts_with("~/") || (path.size() > 2 && path[0] == '/' && path[1] != '/' &&
                                                    path[1] != '*' && path.find('/', 1) != std::string_view::npos);
  return start > 0 || unix_like ? end : 0;
}

std::string without_paths(std::string_view text, const Identity& identity) {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view before = text.substr(0, at);
    const bool may_start =
        (text[at] == '/' || text[at] == '~' || text.substr(at + 1).starts_with(":\\")) &&
        (at == 0 || words::contains(" \t\r\n\"'`([<=,;:@", before.substr(at - 1)) || before.ends_with("file://") ||
         before.ends_with("-I") || before.ends_with("-L") || before.ends_with("\\n"));
    const std::size_t size = may_start ? path_size(text.substr(at), identity) : 0;
    if (size == 0) {
      result += text[at++];
      continue;
    }
    const std::string_view path = text.substr(at, size);
    const std::string_view file = path.substr(path.find_last_of("/\\") + 1);
    result += path_mark;
    if (file.find('.', 1) != std::string_view::npos && std::ranges::count(identity.folders, path) == 0)
      result.append("/").append(file);
    at += size;
  }
  return result;
}

/// One part of a scenario that is the user's own: a `file` argument, or source that is written in the scenario.
struct OwnArgument {
  Place table;
  Entry entry;
  std::string what;     ///< "the kernel of step 5".
  std::string neutral;  ///< The name of its file in the snapshot.
};

bool is_built_in(const std::string& source) {
  return std::ranges::any_of(built_in_scenarios(), [&](const Source& each) {
    return source.size() > 40 && words::contains(each.text, source);
  });
}

std::vector<OwnArgument> own_arguments(const Scenario& scenario) {
  std::vector<OwnArgument> all;
  for (const std::vector<Table>* section : {&scenario.data, &scenario.steps, &scenario.checks}) {
    for (const Table& table : *section) {
      const bool is_code = table.place.section == Section::step;
      const char* code_key = table.name == "kernel" ? "source" : "shader";
      const Argument* argument = table.find("file") != nullptr ? table.find("file")
                                 : is_code                     ? table.find(code_key)
                                                               : nullptr;
      if (argument == nullptr || (argument->entry.key != "file" && is_built_in(argument->entry.items[0]))) continue;
      // The extension tells a raw dump from text, and says nothing about its owner.
      std::string extension = !is_code                 ? fs::path(argument->entry.items[0]).extension().string()
                              : table.name == "kernel" ? ".cu"
                                                       : ".frag";
      if (!is_plain_name("a" + extension) || extension.size() > 5) extension.clear();
      const std::string place = to_string(table.place);
      std::string stem = place;
      std::ranges::replace(stem, ' ', '-');
      all.push_back({table.place, argument->entry,
                     fmt::format("the {} of {}",
                                 !is_code                 ? "file"
                                 : table.name == "kernel" ? "kernel"
                                                          : "shader",
                                 place),
                     stem + extension});
    }
  }
  return all;
}

using Clean = std::function<std::string(std::string)>;

/// Scrubs the comments, the title and the description. What runs is scrubbed only in its own comments.
std::string scrubbed_scenario(const std::string& text, const Clean& clean) {
  std::map<std::size_t, std::pair<std::size_t, std::string>> values;  // By their start: the end, and the new text.
  for (const auto& [section, content] : outline_of(text)) {
    for (const OutlineTable& table : content.tables) {
      for (const OutlineField& field : table.fields) {
        for (const OutlineItem& item : field.items) {
          const bool is_prose =
              section == Section::top && (field.key == "title" || field.key == "description" || field.key == "pasted" ||
                                          field.key == "group" || field.key == "symptoms");
          if (section == Section::top && !is_prose && field.key != "structs") continue;
          const std::string old = text.substr(item.range.begin, item.range.end - item.range.begin);
          const std::string cleaned = field.key == "file" ? old : clean(old);
          const bool harmless = is_prose || codegen::without_comments(cleaned) == codegen::without_comments(old);
          values[item.range.begin] = {item.range.end, harmless ? cleaned : old};
        }
      }
    }
  }
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    if (const auto value = values.find(at); value != values.end() && value->second.first > at) {
      result += value->second.second;
      at = value->second.first;
    } else if (text[at] == '#') {
      const std::size_t end = std::min(text.find('\n', at), text.size());
      result += "#" + clean(text.substr(at + 1, end - at - 1));
      at = end;
    } else {
      result += text[at++];
    }
  }
  return result;
}

/// Source that is left out becomes a file that isn't there, so that the scenario still reads, and says what it lacks.
std::string safe_scenario(const Source& source, const Clean& clean, bool with_data) {
  std::vector<Edit> edits;
  std::vector<Edit> additions;
  const Scenario scenario = parse_scenario(source);
  for (const OwnArgument& own : own_arguments(scenario)) {
    if (own.entry.key != "file" && with_data) continue;
    additions.emplace_back(SetArgument{own.table, entry("file", own.neutral)});
    const Table* step = own.table.section == Section::step ? &scenario.steps[own.table.index] : nullptr;
    for (const char* key : {"source", "shader"}) {
      if (step != nullptr && step->find(key) != nullptr) edits.emplace_back(RemoveArgument{own.table.with(key)});
    }
  }
  return scrubbed_scenario(apply_edits(apply_edits(source.text, additions), edits), clean);
}

/// These quote values or lines of source.
void withhold_quotations(Finding& finding) {
  static const std::map<std::string_view, std::string_view> plain = {
      {"constant-output", "Every texel has the same value, so the data cannot tell why."},
      {"unexplained", "No known cause reproduces the data."},
      {"kernel-compile", "The kernel or shader does not compile, so it never runs."}};
  if (!plain.contains(finding.id) || (finding.id == "unexplained" && finding.severity == Severity::note)) return;
  finding.message = plain.at(finding.id);
  finding.consequences.clear();
  std::erase_if(finding.facts, [](const Fact& fact) {
    return !std::holds_alternative<std::int64_t>(fact.value) && fact.name != "likely_causes";
  });
}

void withhold_results(Report& report) {
  for (CheckResult& check : report.checks) {
    check.expected = check.undefined = check.tolerance.per_value = {};
    for (Answer* answer : {&check.model, &check.gl, check.cuda ? &*check.cuda : &check.gl}) {
      answer->image = {};
      // Beside a result of zeros, the largest error is one of the values.
      answer->comparison.max_error = NAN;
      answer->comparison.worst = {};
    }
  }
  std::ranges::for_each(report.findings, withhold_quotations);
  // GL's debug output repeats its compiler's messages.
  std::erase_if(report.log, [](const std::string& line) {
    return words::contains(words::lower(line), "shader") || words::contains(line, "error C") ||
           words::contains(line, "): error");
  });
}

void clean_report(Report& report, const Clean& clean) {
  const auto all = [&](std::initializer_list<std::string*> texts) {
    for (std::string* text : texts) *text = clean(std::move(*text));
  };
  all({&report.remark, &report.device_name, &report.gl_renderer});
  for (std::string& line : report.log) all({&line});
  for (CallRecord& call : report.calls) all({&call.note, &call.origin.key});
  for (StorageRecord& storage : report.storages) all({&storage.name, &storage.description, &storage.origin.key});
  for (ArgumentValue& argument : report.arguments) all({&argument.value});
  for (CheckResult& check : report.checks) {
    all({&check.intent, &check.resource});
    for (Answer* answer : {&check.model, &check.gl, check.cuda ? &*check.cuda : &check.gl})
      all({&answer->detail, &answer->missing});
  }
  for (Finding& finding : report.findings) {
    all({&finding.message});
    if (finding.place) all({&finding.place->key});
    if (finding.fix) all({&finding.fix->summary});
    for (std::string& consequence : finding.consequences) all({&consequence});
    for (Fact& fact : finding.facts) {
      if (auto* text = std::get_if<std::string>(&fact.value)) all({text});
    }
  }
}

bool has_images(const Report& report) {
  return std::ranges::any_of(
      report.checks, [](const CheckResult& check) { return !check.expected.empty() || !check.actual().image.empty(); });
}

constexpr const char* own_results = "the results and their pictures";

bool has_pasted_code(const Source& source) { return without_pasted_code(source).text != source.text; }

void withhold_pasted_code(Snapshot& draft) {
  draft.scenario = without_pasted_code(*draft.scenario);
  std::string& taken = draft.report.possibility_text;
  if (!taken.empty()) taken = without_pasted_code({.text = taken}).text;
  for (Finding& finding : draft.report.findings) {
    std::erase_if(finding.facts,
                  [](const Fact& fact) { return fact.name == paste::code_fact || fact.name == paste::change_fact; });
  }
}

}  // namespace

std::string scrubbed(std::string text, const Identity& identity) {
  text = without_paths(text, identity);
  for (const std::string& name : identity.names) {
    const std::string wanted = words::lower(name);
    if (wanted.size() < 3 || words::contains(common_names, " " + wanted + " ")) continue;
    const std::string lower = words::lower(text);
    std::string result;
    std::size_t copied = 0;
    for (std::size_t at = lower.find(wanted); at != std::string::npos; at = lower.find(wanted, at + wanted.size())) {
      // A short name may be part of any word.
      if (wanted.size() < 7 &&
          ((at > 0 && is_alphanumeric(lower[at - 1])) || is_alphanumeric(lower[at + wanted.size()])))
        continue;
      result.append(text, copied, at - copied).append("<name>");
      copied = at + wanted.size();
    }
    text = result.append(text, copied);
  }
  return text;
}

Source without_pasted_code(Source source) {
  if (outline_of(source.text).at(Section::top).tables[0].find("pasted") == nullptr) return source;
  const std::string text = apply_edits(source.text, std::array<Edit, 1>{RemoveArgument{Place{}.with("pasted")}});
  std::string_view rest = text;
  while (rest.starts_with('#') && rest.find('\n') != std::string_view::npos) rest.remove_prefix(rest.find('\n') + 1);
  source.text = rest;
  return source;
}

std::vector<std::string> own_parts(const Snapshot& draft) {
  std::vector<std::string> parts;
  if (draft.scenario) {
    for (const OwnArgument& own : own_arguments(parse_scenario(*draft.scenario)))
      parts.push_back(own.entry.key == "file" ? fmt::format("{}, {}", own.what, own.entry.items[0]) : own.what);
  }
  if ((draft.own_results || !parts.empty()) && has_images(draft.report)) parts.emplace_back(own_results);
  if (draft.scenario && has_pasted_code(*draft.scenario)) parts.emplace_back(pasted_code);
  for (const Attachment& attachment : draft.attachments) {
    if (attachment.own) parts.push_back(attachment.about);
  }
  return parts;
}

Snapshot made_safe(Snapshot draft, Identity identity, bool with_data) {
  const auto leave_out = [&](const std::string& what) {
    if (std::ranges::count(draft.left_out, what) == 0) draft.left_out.push_back(what);
  };
  std::vector<OwnArgument> own;
  const Clean clean = [&](std::string text) {
    for (const OwnArgument& each : own) {
      const std::string file = each.entry.key == "file" ? fs::path(each.entry.items[0]).filename().string() : "";
      if (words::contains(file, ".")) replace_all(text, file, each.neutral);
    }
    return scrubbed(std::move(text), identity);
  };
  draft.files.clear();
  if (draft.scenario && !with_data && has_pasted_code(*draft.scenario)) {
    leave_out(pasted_code);
    withhold_pasted_code(draft);
  }
  if (draft.scenario) {
    Source& source = *draft.scenario;
    own = own_arguments(parse_scenario(source));
    identity.folders.push_back(source.folder);
    for (const OwnArgument& each : own) {
      const bool is_file = each.entry.key == "file";
      const fs::path path = is_file ? resolve_file(source, each.entry.items[0]) : "";
      std::error_code counts_as_missing;
      if (!with_data || (is_file && !fs::exists(path, counts_as_missing))) {
        leave_out(each.what);
      } else if (is_file) {
        draft.files[each.neutral] = map_file(path, max_snapshot_bytes);
      }
    }
    std::string& taken = draft.report.possibility_text;
    if (!taken.empty()) taken = safe_scenario({source.name, taken}, clean, with_data);
    source = {"scenario.toml", safe_scenario(source, clean, with_data)};
  }
  draft.own_results = draft.own_results || !own.empty();
  if (draft.own_results && !with_data) {
    if (has_images(draft.report)) leave_out(own_results);
    withhold_results(draft.report);
    if (draft.view) draft.view->black = draft.view->white = std::nullopt;
  }
  draft.report.kernels.clear();
  std::erase_if(draft.report.arguments, [](const ArgumentValue& argument) { return !argument.assumed; });
  std::erase_if(draft.attachments, [&](const Attachment& attachment) {
    if (attachment.own && !with_data) leave_out(attachment.about);
    return attachment.own && !with_data;
  });

  for (CheckResult& check : draft.report.checks) {
    for (const OwnArgument& each : own) {
      if (each.table == check.place) check.intent = each.neutral;
    }
  }
  clean_report(draft.report, clean);
  draft.name = clean(fs::path(draft.name).filename());
  draft.note = clean(std::string(words::trimmed(draft.note)));
  for (std::string& part : draft.left_out) part = clean(part);
  for (MachineLine& line : draft.machine) line.value = clean(line.value);
  for (Attachment& attachment : draft.attachments) {
    attachment.about = clean(attachment.about);
    if (auto* text = std::get_if<std::string>(&attachment.content)) *text = clean(std::move(*text));
  }
  return draft;
}

}  // namespace texscope::snapshot
