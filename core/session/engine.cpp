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

/// Answers that came out the same become one, which is then kept and sent once.
void merge_images(CheckResult& check) {
  std::vector<Image*> images = {&check.model.image, &check.gl.image};
  if (check.cuda) images.push_back(&check.cuda->image);
  for (Image* image : images)
    *image = **std::ranges::find_if(images, [&](const Image* other) { return *other == *image; });
}

/// A trial with the GPU's answers in its checks, and its events as the GPU saw them.
struct GpuRun {
  Trial trial;
  std::vector<Event> events;
};

GpuRun run_on_gpu(const Trial& modelled, const std::optional<Crash>& crash, const Platform& platform) {
  GpuRun real{modelled};
  real.events = crash ? replay_crash(real.trial, platform, *crash) : replay_on_device(real.trial, platform);
  std::ranges::for_each(real.trial.checks, merge_images);
  return real;
}

/// Brings the model's findings in line with what the GPU did.
void reconcile(const Trial& modelled, GpuRun& real, const std::optional<Crash>& crash, const Platform& platform,
               Report& report) {
  auto& [trial, events] = real;
  if (crash) {
    report.remark = fmt::format("The process died in {} at {}: {}.", events.back().function,
                                to_string(events.back().origin), crash->how);
  }
  std::optional<Finding> mismatch = find_mismatch(trial, modelled.checks, events);
  // Only the GPU knows what came of the user's own kernel, and what the model alone gets wrong is no fault.
  if (modelled.needs_gpu && !crash) trial.trace.events = events;
  if (modelled.needs_gpu || (mismatch && !trial.checks_fail())) report.findings = diagnose(trial, platform, false);
  const bool failed = trial.checks_fail() || std::ranges::any_of(events, [](const Event& event) {
                        return !event.added && !event.outcome.ok();
                      });
  if (failed && !has_fault(report.findings)) {
    // The model saw nothing wrong, so the GPU's own result is all there is to go by.
    if (mismatch) mismatch->severity = Severity::error;
    if (!mismatch) report.findings = diagnose(trial, platform, false);
  }
  if (mismatch) report.findings.push_back(std::move(*mismatch));
}

/// Whether the driver will still be fit to prove fixes after it has made these calls.
bool is_harmless(std::span<const Event> events) {
  return std::ranges::all_of(events,
                             [](const Event& event) { return event.outcome.ok() && event.outcome.undefined.empty(); });
}

/// Fills in all that follows from the trial and the findings so far.
void sum_up(const Trial& trial, bool with_images, const Platform& platform, Report& report) {
  report.verdict = verdict_of(trial, report.findings);
  report.needs_gpu = trial.needs_gpu;
  if (report.verdict == Verdict::unchecked) {
    report.remark = trial.needs_gpu ? "The kernel compiles, but only an NVIDIA GPU can run it."
                                    : "It has no [[check]], so nothing says what the result should be.";
  }
  report.gl_renderer = platform.gl_renderer();
  report.checks = trial.checks;
  if (!with_images) std::ranges::for_each(report.checks, drop_images);
  report.arguments = trial.trace.arguments;
  report.kernels = trial.trace.kernels;
}

}  // namespace

Report run(const RunRequest& request, const Platform& platform) {
  const auto start = std::chrono::steady_clock::now();
  Report report{.device = platform.make_device ? "cuda" : "model", .device_name = platform.device_name};
  // Nobody sees the picture of a run without images, so a large one isn't worth the time to draw.
  const InterpretOptions options{.max_drawn_texels = !request.draw ? 0 : request.with_images ? 1 << 26 : 1 << 20};
  const auto logged = [&](const auto& action) {
    platform.take_log();
    auto result = action();
    report.log = platform.take_log();
    return result;
  };
  const auto model = [&](const Source& source) {
    return logged([&] { return run_on_model(source, platform, options); });
  };
  Trial modelled = model(request.source);
  report.possibilities = list_possibilities(modelled);
  if (!report.possibilities.empty()) {
    modelled = model(try_possibilities(request.source, modelled.scenario.observed, platform, report));
    report.possibility_text = modelled.scenario.source.text;
  }
  std::ranges::for_each(modelled.checks, merge_images);
  const bool cause_last =
      request.verdict_first && modelled.checks_fail() && (!platform.make_device || is_harmless(modelled.trace.events));
  if (!cause_last) report.findings = diagnose(modelled, platform, request.prove_fixes);
  std::optional<GpuRun> real;
  if (platform.make_device) real = logged([&] { return run_on_gpu(modelled, request.crash, platform); });
  const Trial& trial = real ? real->trial : modelled;
  record_timeline(real ? real->events : trial.trace.events, platform.limits, report);
  const bool told = cause_last && trial.checks_fail();
  if (told) {
    sum_up(trial, request.with_images, platform, report);
    platform.tell_verdict(report);
  }
  if (cause_last) report.findings = diagnose(modelled, platform, request.prove_fixes);
  if (real) reconcile(modelled, *real, request.crash, platform, report);
  sum_up(trial, request.with_images && !told, platform, report);
  paste::locate_findings(trial.scenario, report, [&](const Source& fixed) {
    Trial mended = run_on_model(fixed, platform);
    return Report{.arguments = std::move(mended.trace.arguments), .kernels = std::move(mended.trace.kernels)};
  });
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
