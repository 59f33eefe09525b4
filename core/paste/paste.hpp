// CUDA and GL source as people post it, read as a scenario. Nothing in it is compiled or run.
#pragma once

#include <functional>
#include <set>

#include "core/paste/draft.hpp"
#include "core/scenario/scenario.hpp"
#include "core/session/report.hpp"

namespace texscope::paste {

constexpr std::int64_t max_pasted_bytes = 256 << 10;

struct Pasted {
  std::string scenario;  ///< Its text, which holds the code too.
  std::string code;      ///< With a web page's escapes undone.
  std::vector<Remark> remarks;
  std::vector<Flaw> flaws;
  std::vector<DraftStep> data;
  std::vector<DraftStep> steps;
  std::vector<DraftStep> checks;
  std::map<std::string, std::string> spellings;  ///< The scenario's names as the code has them.
  std::set<std::string> unsized;                 ///< The storage whose size the code doesn't give.
  std::map<std::string, int> lines;              ///< Where each variable gets its value.
  std::map<std::int64_t, std::string> sizes;     ///< How the code would write some numbers.
};

/// With `trusted`, a kernel that the model can't run keeps its source, and the scenario then needs trust.
/// Throws InputError for code that has no call to follow, or is past a limit.
Pasted read_pasted(std::string_view code, const std::string& name, bool trusted);

/// Whether the file's name is that of C, C++ or CUDA source, or of plain text.
bool is_source_name(const std::filesystem::path& path);

/// The remarks as lines: what is checked, what is asked, what is assumed, and what was not understood.
std::string to_text(std::span<const Remark> remarks);

/// The changes that replace the retired calls and texture references, as a diff; empty if there are none.
std::string port_of(const Pasted& pasted);

/// For a scenario that holds `pasted` code: gives each finding the facts below, words its steps as lines, and says what
/// the verdict rests on. `run` runs a scenario on the model.
void locate_findings(const Scenario& scenario, Report& report, const std::function<Report(const Source&)>& run);

/// An error's message about the scenario of pasted code, with the code's line in place of the scenario's position.
std::string located_error(const Source& source, const std::string& message);

constexpr const char* line_fact = "line";
constexpr const char* code_fact = "code";
/// The fix, as lines that start with "-" or "+" and a line number.
constexpr const char* change_fact = "change";

/// Empty where the finding has no such fact.
std::string text_of_fact(const Finding& finding, std::string_view name);

}  // namespace texscope::paste
