// The model and the GPU, run against each other on random scenarios. A recording of the GPU's side stands in for it in
// CI.
#include <gtest/gtest.h>

#include <atomic>
#include <fstream>
#include <mutex>
#include <numeric>
#include <sstream>
#include <thread>

#include "app/worker/machine.hpp"
#include "app/worker/worker.hpp"
#include "core/session/replay.hpp"
#include "tests/agreement/random_scenario.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/scenarios.hpp"

namespace texscope::test {
namespace {

/// A line for each seed: the seed, the calls that failed as step=result, a bar, and a digest of each check's texels.
constexpr const char* recording = "tests/data/agreement.txt";

std::uint64_t setting(const char* name, std::uint64_t fallback) {
  const char* const text = std::getenv(name);
  return text == nullptr ? fallback : std::stoull(text);
}

std::vector<std::uint64_t> chosen_seeds() {
  if (const char* const listed = std::getenv("TEXSCOPE_SEEDS")) {
    std::istringstream words(listed);
    return {std::istream_iterator<std::uint64_t>(words), {}};
  }
  std::vector<std::uint64_t> seeds(setting("TEXSCOPE_CASES", 600));
  std::iota(seeds.begin(), seeds.end(), setting("TEXSCOPE_FIRST_SEED", 0));
  return seeds;
}

Source source_of(std::uint64_t seed) { return {fmt::format("seed {}", seed), random_scenario(seed)}; }

std::string digest_of(const Image& image, const Image& undefined) {
  if (image.empty()) return " none";
  std::uint32_t digest = 1;
  for (std::int64_t i = 0; i < image.size.count(); ++i) {
    if (!undefined.empty() && undefined.value({i}, 0) != 0) continue;
    for (const std::byte byte : std::span(image.texel({i}), image.type.bytes()))
      digest = (digest ^ std::to_integer<std::uint32_t>(byte)) * 16777619;
  }
  return fmt::format(" {:08x}", digest);
}

std::string failure_of(const Place& origin, const std::string& result) {
  return result.empty() || origin.section != Section::step
             ? ""
             : fmt::format(" {}={}", origin.index + 1, result.substr(result.starts_with("cudaError") ? 9 : 0));
}

std::string line_of(std::uint64_t seed, const Report& report) {
  std::string line = fmt::to_string(seed);
  for (const CallRecord& call : report.calls) line += failure_of(call.origin, call.result);
  line += " |";
  for (const CheckResult& check : report.checks) line += digest_of(check.cuda->image, check.undefined);
  return line;
}

/// As much of the line as the model can tell: all of it, or up to the first call whose effect is undefined.
std::string predicted_line(std::uint64_t seed, const Trial& trial) {
  const std::vector<Event>& events = trial.trace.events;
  const std::size_t predictable = predictable_count(events);
  std::string line = fmt::to_string(seed);
  for (const Event& event : std::span(events).first(predictable))
    line += failure_of(event.origin, result_of(event.outcome));
  if (predictable < events.size()) return line;
  line += " |";
  for (const CheckResult& check : trial.checks) line += digest_of(check.model.image, check.undefined);
  return line;
}

bool is_fully_defined(const Trial& trial) {
  return std::ranges::all_of(
             trial.trace.events,
             [](const Event& event) { return event.outcome.undefined.empty() && !event.outcome.withheld; }) &&
         std::ranges::all_of(trial.checks, [](const CheckResult& check) { return check.undefined_texels == 0; });
}

struct Tally {
  std::mutex mutex;
  std::ofstream record;
  int count = 0;
  int refused = 0;
  int disagreeing = 0;

  void add(std::uint64_t seed, const Response& response) {
    const std::scoped_lock lock(mutex);
    const auto* report = std::get_if<Report>(&response);
    ASSERT_NE(report, nullptr) << "seed " << seed << ": " << std::get<Failure>(response).message;
    const std::string line = line_of(seed, *report);
    const bool stopped = std::ranges::any_of(report->checks, [](const CheckResult& check) {
      return check.cuda->missing.find("was not launched") != std::string::npos;
    });
    if (!stopped) record << line << '\n' << std::flush;
    ++count;
    refused += line.find('=') != std::string::npos ? 1 : 0;
    const auto mismatch = std::ranges::find(report->findings, "model-mismatch", &Finding::id);
    if (mismatch == report->findings.end()) return;
    constexpr int most_shown = 20;
    if (++disagreeing <= most_shown)
      ADD_FAILURE() << "seed " << seed << ", table " << mismatch->place->index + 1 << ": " << mismatch->message;
  }
};

void expect_agreement(bool faulting) {
  std::vector<std::uint64_t> seeds = chosen_seeds();
  std::erase_if(seeds, [&](std::uint64_t seed) { return may_fault(source_of(seed)) != faulting; });
  std::atomic<std::size_t> next = 0;
  Tally tally;
  if (const char* const path = std::getenv("TEXSCOPE_RECORD")) tally.record.open(path, std::ios::app);
  // Most of the time goes to NVRTC, so several workers share the GPU.
  const std::size_t most_workers = faulting ? 1 : std::min<std::size_t>(seeds.size() / 200 + 1, 8);
  std::vector<std::jthread> threads(std::clamp<std::size_t>(std::thread::hardware_concurrency() / 2, 1, most_workers));
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      Worker worker;
      for (std::size_t i = next++; i < seeds.size(); i = next++) {
        const RunRequest request{
            .source = source_of(seeds[i]), .device = DeviceChoice::cuda, .prove_fixes = false, .draw = false};
        tally.add(seeds[i], worker.ask(request));
      }
    });
  }
  threads.clear();
  fmt::print("{} scenarios: {} with a failed call, {} disagree\n", tally.count, tally.refused, tally.disagreeing);
  EXPECT_EQ(tally.count, seeds.size());
}

TEST(Agreement, TheModelMatchesTheGpu) {
  REQUIRE_GPU();
  expect_agreement(false);
}

TEST(KernelFaults, RandomScenariosAgree) {
  REQUIRE_GPU();
  expect_agreement(true);
}

TEST(Agreement, TheModelMatchesTheRecording) {
  const char* const other = std::getenv("TEXSCOPE_REPLAY");
  std::ifstream lines(other != nullptr ? other : recording);
  Machine machine;
  const Platform platform = machine.platform(DeviceChoice::model);
  int count = 0;
  int defined = 0;
  for (std::string line; std::getline(lines, line);) {
    const std::uint64_t seed = std::stoull(line);
    const Trial trial = run_on_model(source_of(seed), platform);
    const std::string predicted = predicted_line(seed, trial);
    defined += is_fully_defined(trial) ? 1 : 0;
    const bool complete = predicted.find('|') != std::string::npos;
    ++count;
    EXPECT_TRUE(complete ? line == predicted : line.starts_with(predicted + " "))
        << "GPU:   " << line << "\nmodel: " << predicted << "\n"
        << source_of(seed).text;
  }
  fmt::print("{} recorded scenarios: {} fully defined\n", count, defined);
  EXPECT_GE(count, 1000);
  EXPECT_GE(defined * 10, count * 8);
}

}  // namespace
}  // namespace texscope::test
