// The one engine behind the window, the command line and the tests.
#include "core/session/engine.hpp"

#include <algorithm>
#include <chrono>

#include "core/base/error.hpp"
#include "core/base/overloaded.hpp"
#include "core/diagnose/diagnosis.hpp"
#include "core/inspect/inspector.hpp"
#include "core/paste/paste.hpp"
#include "core/report/findings.hpp"
#include "core/scenario/spec.hpp"
#include "core/session/possibilities.hpp"
#include "core/session/replay.hpp"
#include "core/session/sweep_run.hpp"
#include "core/session/timeline.hpp"
#include "core/sim/bench.hpp"

namespace texscope {
namespace {

/// Runs every possibility, and returns the source of the one to show: the first that gives the user's symptom.
Source try_possibilities(const Source& source, const std::string& observed, const Platform& platform, Report& report) {
  const auto source_of = [&](const Possibility& possibility) {
    Source edited = source;
    edited.text = apply_edits(source.text, possibility.edits);
    return edited;
  };
  for (Possibility& possibility : report.possibilities) {
    const Trial trial = run_on_model(source_of(possibility), platform);
    const std::vector<Finding> findings = diagnose(trial, platform, false);
    possibility.symptom = symptom_of(trial);
    possibility.cause = has_fault(findings) ? findings.front().id : "";
    possibility.matches = possibility.symptom == observed;
  }
  auto shown = std::ranges::find(report.possibilities, true, &Possibility::matches);
  const bool matched = shown != report.possibilities.end();
  if (!matched)
    shown = std::ranges::max_element(report.possibilities, {},
                                     [](const Possibility& each) { return each.symptom != "correct"; });
  report.remark =
      fmt::format("{}This run takes it that {}.",
                  matched || observed.empty() ? "" : fmt::format("No possibility gives {}. ", observed), shown->label);
  return source_of(*shown);
}

Verdict verdict_of(const Trial& trial, std::span<const Finding> findings) {
  if (trial.checks_fail() || std::ranges::count(findings, Severity::error, &Finding::severity) > 0)
    return Verdict::fail;
  return !checks_the_result(trial.scenario) || trial.needs_gpu ? Verdict::unchecked : Verdict::pass;
}

/// Returns the events as the GPU saw them.
std::vector<Event> run_on_gpu(const RunRequest& request, const Platform& platform, Trial& trial, Report& report) {
  const bool opaque = trial.needs_gpu;
  const std::vector<CheckResult> modelled_checks = trial.checks;
  std::vector<Event> events =
      request.crash ? replay_crash(trial, platform, *request.crash) : replay_on_device(trial, platform);
  if (request.crash) {
    report.remark = fmt::format("The process died in {} at {}: {}.", events.back().function,
                                to_string(events.back().origin), request.crash->how);
  }
  std::optional<Finding> mismatch = find_mismatch(trial, modelled_checks, events);
  // Only the GPU knows what came of the user's own kernel, and what the model alone gets wrong is no fault.
  if (opaque && !request.crash) trial.trace.events = events;
  if (opaque || (mismatch && !trial.checks_fail())) report.findings = diagnose(trial, platform, false);
  const bool failed = trial.checks_fail() || std::ranges::any_of(events, [](const Event& event) {
                        return !event.added && !event.outcome.ok();
                      });
  if (failed && !has_fault(report.findings)) {
    // The model saw nothing wrong, so the GPU's own result is all there is to go by.
    if (mismatch) mismatch->severity = Severity::error;
    if (!mismatch) report.findings = diagnose(trial, platform, false);
  }
  if (mismatch) report.findings.push_back(std::move(*mismatch));
  return events;
}

void drop_images(CheckResult& check) {
  check.expected = check.undefined = check.tolerance.per_value = check.model.image = check.gl.image = {};
  if (check.cuda) check.cuda->image = {};
}

/// Answers that came out the same become one, which is then kept and sent once.
void merge_images(CheckResult& check) {
  std::vector<Image*> images = {&check.model.image, &check.gl.image};
  if (check.cuda) images.push_back(&check.cuda->image);
  for (Image* image : images)
    *image = **std::ranges::find_if(images, [&](const Image* other) { return *other == *image; });
}

}  // namespace

Report run(const RunRequest& request, const Platform& platform) {
  const auto start = std::chrono::steady_clock::now();
  Report report{.device = platform.make_device ? "cuda" : "model", .device_name = platform.device_name};
  // Nobody sees the picture of a run without images, so a large one isn't worth the time to draw.
  const InterpretOptions options{.max_drawn_texels = !request.draw ? 0 : request.with_images ? 1 << 26 : 1 << 20};
  Trial trial = run_on_model(request.source, platform, options);
  report.possibilities = list_possibilities(trial);
  if (!report.possibilities.empty()) {
    trial =
        run_on_model(try_possibilities(request.source, trial.scenario.observed, platform, report), platform, options);
    report.possibility_text = trial.scenario.source.text;
  }
  report.findings = diagnose(trial, platform, request.prove_fixes);
  if (platform.make_device) {
    platform.take_log();  // the model's GL calls are about to be made again
    record_timeline(run_on_gpu(request, platform, trial, report), platform.limits, report);
  } else {
    record_timeline(trial.trace.events, platform.limits, report);
  }
  report.verdict = verdict_of(trial, report.findings);
  report.needs_gpu = trial.needs_gpu;
  if (report.verdict == Verdict::unchecked) {
    report.remark = trial.needs_gpu ? "The kernel compiles, but only an NVIDIA GPU can run it."
                                    : "It has no [[check]], so nothing says what the result should be.";
  }
  paste::locate_findings(trial.scenario, report, [&](const Source& fixed) {
    Trial mended = run_on_model(fixed, platform);
    return Report{.arguments = std::move(mended.trace.arguments), .kernels = std::move(mended.trace.kernels)};
  });
  report.gl_renderer = platform.gl_renderer();
  report.log = platform.take_log();
  report.checks = std::move(trial.checks);
  std::ranges::for_each(report.checks, request.with_images ? merge_images : drop_images);
  report.arguments = std::move(trial.trace.arguments);
  report.kernels = std::move(trial.trace.kernels);
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return report;
}

Response respond(const Request& request, const Platform& platform) {
  Inspector own;
  Inspector& inspector = platform.inspector != nullptr ? *platform.inspector : own;
  if (!std::holds_alternative<MemoryRequest>(request) && !std::holds_alternative<HistoryRequest>(request))
    inspector.forget();
  try {
    return std::visit(Overloaded{
                          [&](const RunRequest& each) -> Response { return run(each, platform); },
                          [&](const SweepRequest& each) -> Response { return run_sweep(each, platform); },
                          [&](const FixRequest& each) -> Response { return fix_all(each.source, platform); },
                          [&](const MemoryRequest& each) -> Response { return inspector.answer(each, platform); },
                          [&](const HistoryRequest& each) -> Response { return inspector.answer(each, platform); },
                          [&](const LiveRequest& each) -> Response { return platform.play(each, platform); },
                          [&](const BenchRequest& each) -> Response { return sim::run_bench(each, platform); },
                      },
                      request);
  } catch (const InputError& error) {
    return Failure{true, error.what()};
  } catch (const std::bad_alloc&) {
    return Failure{false, "out of memory"};
  } catch (const std::exception& error) {
    return Failure{false, error.what()};
  }
}

}  // namespace texscope
