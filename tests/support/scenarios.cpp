// Runs scenarios on the model inside the test's own process.
#include "tests/support/scenarios.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

#include "app/worker/machine.hpp"
#include "core/diagnose/diagnosis.hpp"
#include "core/report/findings.hpp"
#include "core/session/engine.hpp"

namespace texscope::test {
namespace {

Source source_of(const std::string& text) {
  const bool complete = text.find("format = 1\n") != std::string::npos;
  return {.name = "test", .text = complete ? text : "format = 1\n" + text, .trusted = true};
}

}  // namespace

const Platform& model_platform() {
  // Never destroyed, since the GL driver's own handlers may run first at exit.
  static auto* const machine = new Machine;
  static const Platform platform = machine->platform(DeviceChoice::model);
  return platform;
}

std::string built_in(const std::string& name) { return find_source(name).text; }

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  const std::size_t at = text.find(from);
  if (at == std::string::npos) throw std::invalid_argument(fmt::format("the scenario has no `{}`", from));
  return text.replace(at, from.size(), to);
}

std::string with_variable(const std::string& text, const std::string& name, std::int64_t value) {
  const Edit edit = SetArgument{{Section::let}, entry(name, fmt::to_string(value))};
  return apply_edits(text, {&edit, 1});
}

Report run_text(const std::string& text) {
  return run({.source = source_of(text), .device = DeviceChoice::model, .with_images = false}, model_platform());
}

std::string fixed_text(const std::string& text) { return fix_all(source_of(text), model_platform()).text; }

bool may_fault(const Source& source) {
  if (source.text.find("fetch") == std::string::npos) return false;
  return std::ranges::any_of(run_on_model(source, model_platform()).trace.events, [](const Event& event) {
    const auto* const launch = event.as<Launch>();
    return launch && launch->kernel && (event.outcome.fault != Status::success || !event.outcome.undefined.empty());
  });
}

std::vector<std::string> faults_of(const Report& report) {
  std::vector<std::string> ids;
  for (const Finding& finding : report.findings) {
    if (finding.severity != Severity::note) ids.push_back(finding.id);
  }
  return ids;
}

std::int64_t fact_of(const Finding& finding, std::string_view name) {
  const auto found = std::ranges::find(finding.facts, name, &Fact::name);
  if (found == finding.facts.end()) throw std::invalid_argument(fmt::format("{} has no {}", finding.id, name));
  return std::get<std::int64_t>(found->value);
}

testing::AssertionResult is_silent(const std::string& text) {
  const Report report = run_text(text);
  if (report.verdict != Verdict::fail && !has_fault(report.findings)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "expected no fault, but got:\n" << to_text(report.findings) << text;
}

testing::AssertionResult finds(const std::string& text, const std::vector<std::string>& ids) {
  const Report report = run_text(text);
  if (faults_of(report) == ids) return testing::AssertionSuccess();
  return testing::AssertionFailure() << fmt::format("expected {}, but got:\n{}", ids, to_text(report.findings));
}

testing::AssertionResult finds_and_mends(const std::string& text, const std::vector<std::string>& ids) {
  if (testing::AssertionResult found = finds(text, ids); !found) return found;
  return is_silent(fixed_text(text)) << "\nThat is after the fixes.";
}

}  // namespace texscope::test
