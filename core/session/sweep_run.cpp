// Runs the points of a sweep.
#include "core/session/sweep_run.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/scenario/variables.hpp"
#include "core/session/engine.hpp"

namespace texscope {
namespace {

using Clock = std::chrono::steady_clock;
/// How long the caller waits for the next points.
constexpr std::chrono::milliseconds chunk_time(100);

SweepPoint point_of(std::int64_t value, const Report& report) {
  if (report.needs_gpu) throw RunError("the scenario has a kernel of its own, so only an NVIDIA GPU can sweep it");
  SweepPoint point{value, report.verdict == Verdict::pass   ? PointResult::pass
                          : report.verdict == Verdict::fail ? PointResult::fail
                                                            : PointResult::unchecked};
  const auto first =
      std::ranges::find_if(report.findings, [](const Finding& finding) { return finding.severity != Severity::note; });
  if (first != report.findings.end()) {
    point.cause = first->id;
    point.message = first->message;
  }
  return point;
}

/// The model may know why; that the process died is certain either way.
SweepPoint crashed(SweepPoint point, const Crash& crash) {
  point.result = PointResult::fail;
  if (point.cause.empty()) point.cause = "model-mismatch";
  point.message = fmt::format("The process died: {}. {}", crash.how, point.message);
  return point;
}

SweepPoint run_point(const SweepRequest& request, std::int64_t value, const Platform& platform) try {
  const RunRequest each{.source = with_variable(request.source, request.range.variable, fmt::to_string(value)),
                        .with_images = false,
                        .draw = false};
  const SweepPoint point = point_of(value, run(each, platform));
  return request.crash ? crashed(point, *request.crash) : point;
} catch (const InputError& error) {
  return {value, PointResult::bad_input, "", error.what()};
}

/// What a point that runs beside others gets for GL and the compiler, of which the process has one.
struct NotShared {};

/// Runs the values side by side on the model. Returns the points up to the first that has to run alone.
std::vector<SweepPoint> run_together(const SweepRequest& request, std::span<const std::int64_t> values,
                                     const Limits& limits) {
  const Platform bare{.limits = limits,
                      .make_gl = []() -> std::unique_ptr<Gl> { throw NotShared(); },
                      .compile_errors = [](const Launch&) -> std::string { throw NotShared(); }};
  std::vector<SweepPoint> points(values.size());
  std::vector<char> alone(values.size());
  parallel_for(std::ssize(values), 1, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      try {
        points[i] = run_point(request, values[i], bare);
      } catch (const NotShared&) {
        alone[i] = 1;
      }
    }
  });
  points.resize(std::ranges::find(alone, 1) - alone.begin());
  return points;
}

/// How many of the values after the first to run side by side, now that the first took `time`. Only small runs gain by
/// that, and large ones would need the memory of them all. So it stops at values that may make a run much larger.
std::size_t companions_of(std::span<const std::int64_t> values, Clock::duration time) {
  if (time > chunk_time / 4) return 0;
  const auto like_it = [&](std::int64_t value) { return std::abs(value) <= 2 * std::abs(values[0]) + 16; };
  const std::size_t alike = std::ranges::find_if_not(values, like_it) - values.begin() - 1;
  return std::min<std::size_t>(alike, chunk_time * std::thread::hardware_concurrency() / (time + Clock::duration(1)));
}

}  // namespace

SweepChunk run_sweep(const SweepRequest& request, const Platform& platform) {
  const auto deadline = Clock::now() + chunk_time;
  SweepChunk chunk{.device = platform.make_device ? "cuda" : "model", .device_name = platform.device_name};
  bool harmed = false;
  bool shareable = !platform.make_device;
  Platform watched = platform;
  watched.reached = [&](std::int64_t event) { platform.reached(event < 0 ? event : std::ssize(chunk.points)); };
  watched.retire = [&] {
    harmed = true;
    platform.retire();
  };
  watched.make_gl = [&] {
    shareable = false;
    return platform.make_gl();
  };
  if (request.crash) watched.make_device = nullptr;
  while (chunk.points.size() < request.range.values.size() && (chunk.points.empty() || Clock::now() < deadline)) {
    const auto rest = std::span(request.range.values).subspan(chunk.points.size());
    const auto start = Clock::now();
    chunk.points.push_back(run_point(request, rest[0], watched));
    if (harmed || request.crash) break;
    if (!shareable || chunk.points.back().result == PointResult::bad_input) continue;
    const auto others = rest.subspan(1, companions_of(rest, Clock::now() - start));
    std::ranges::move(run_together(request, others, platform.limits), std::back_inserter(chunk.points));
  }
  return chunk;
}

}  // namespace texscope
