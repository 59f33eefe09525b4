// `texscope run --sweep`: runs a scenario at many values of a variable, and prints which of them work.
#include "app/cli/run_sweep.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "app/cli/progress.hpp"
#include "app/cli/run_options.hpp"
#include "app/platform/signals.hpp"
#include "core/base/error.hpp"
#include "core/report/findings.hpp"

namespace texscope {
namespace {

using Points = std::span<const SweepPoint>;

/// By PointResult.
constexpr std::string_view marks = "+.?!";
constexpr std::array<std::string_view, 4> result_names = {"pass", "fail", "unchecked", "bad_input"};

std::int64_t count(Points points, PointResult result) {
  return std::ranges::count(points, result, &SweepPoint::result);
}

/// After Ctrl-C, the points so far.
SweepChunk run_all(SweepRequest request, Worker& worker, const GentleInterrupt& interrupt) {
  const SweepRange range = request.range;
  Progress progress("sweeping");
  SweepChunk all;
  while (all.points.size() < range.values.size() && !interrupt.came()) {
    progress.say(fmt::format("{} of {}: sweeping {}", all.points.size() + 1, range.values.size(), range.variable));
    request.range = rest_of(range, all.points.size());
    Response response = worker.ask(request);
    if (interrupt.came()) break;
    throw_if_failure(response);
    auto& chunk = std::get<SweepChunk>(response);
    all.device = chunk.device;
    all.device_name = chunk.device_name;
    std::ranges::move(chunk.points, std::back_inserter(all.points));
  }
  return all;
}

std::string strip_of(Points points) {
  constexpr std::size_t per_line = 64;
  const std::size_t digits =
      std::max(fmt::formatted_size("{}", points.front().value), fmt::formatted_size("{}", points.back().value));
  std::string text;
  for (std::size_t first = 0; first < points.size(); first += per_line) {
    const Points line = points.subspan(first, std::min(per_line, points.size() - first));
    text += fmt::format("  {:>{}} ", line.front().value, digits);
    for (const SweepPoint& point : line) text += marks[static_cast<int>(point.result)];
    text += fmt::format(" {}\n", line.back().value);
  }
  std::string_view separator = "  ";
  for (std::size_t result = 0; result < marks.size(); ++result) {
    const std::int64_t times = count(points, static_cast<PointResult>(result));
    if (times == 0) continue;
    text += fmt::format("{}{} {}: {}", std::exchange(separator, "   "), marks[result], result_names[result], times);
  }
  return text + "\n";
}

/// A finding for each cause, in the words of the first point that has it.
std::vector<Finding> causes_of(const std::string& variable, Points points) {
  std::vector<Finding> findings;
  for (const SweepPoint& point : points) {
    if (point.cause.empty()) continue;
    const auto known = std::ranges::find(findings, point.cause, &Finding::id);
    if (known != findings.end()) {
      ++known->count;
      continue;
    }
    findings.push_back({point.cause,
                        point.result == PointResult::fail ? Severity::error : Severity::warning,
                        fmt::format("First at {} = {}: {}", variable, point.value, point.message),
                        {{"first_value", point.value}}});
  }
  return findings;
}

Verdict verdict_of(Points points) {
  if (count(points, PointResult::fail) > 0) return Verdict::fail;
  return count(points, PointResult::unchecked) > 0 ? Verdict::unchecked : Verdict::pass;
}

Json to_json(const std::string& variable, Points points) {
  const std::optional<std::string> rule = infer_rule(variable, points);
  Json json = {{"variable", variable}, {"rule", rule ? Json(*rule) : Json()}, {"points", Json::array()}};
  for (const SweepPoint& point : points) {
    Json each = {{"value", point.value}, {"result", result_names[static_cast<int>(point.result)]}};
    if (!point.cause.empty()) each["cause"] = point.cause;
    if (point.result == PointResult::bad_input) each["message"] = point.message;
    json["points"].push_back(std::move(each));
  }
  return json;
}

}  // namespace

ExitStatus print_sweep(const SweepRequest& request, bool json) {
  const std::string& variable = request.range.variable;
  Worker worker;
  const GentleInterrupt interrupt([&] { worker.cancel(); });
  const SweepChunk sweep = run_all(request, worker, interrupt);
  if (sweep.points.empty()) return ExitStatus::could_not_run;
  const bool whole = sweep.points.size() == request.range.values.size();
  const auto invalid = std::ranges::find(sweep.points, PointResult::bad_input, &SweepPoint::result);
  if (count(sweep.points, PointResult::bad_input) == std::ssize(sweep.points))
    throw InputError("no value of `{}` gives a valid scenario. At {}: {}", variable, invalid->value, invalid->message);
  const std::vector<Finding> findings = causes_of(variable, sweep.points);
  if (json) {
    Json document = {{"scenario", request.source.name}};
    document.update(to_json(verdict_of(sweep.points), sweep.device, findings));
    document.update({{"device_name", sweep.device_name}, {"sweep", to_json(variable, sweep.points)}});
    if (!whole) document["cancelled"] = true;
    fmt::print("{}", to_text(document));
  } else {
    fmt::print("{} on {}: {}\n{}{}", request.source.name, sweep.device_name, rule_text(variable, sweep.points),
               strip_of(sweep.points), to_text(findings));
    if (invalid != sweep.points.end())
      fmt::print("bad input, first at {} = {}\n  {}\n", variable, invalid->value, invalid->message);
    if (!whole)
      fmt::print("only the first {} of {} values have run\n", sweep.points.size(), request.range.values.size());
  }
  return findings.empty() ? ExitStatus::ok : ExitStatus::fault_found;
}

}  // namespace texscope
