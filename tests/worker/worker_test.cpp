// The worker process can die, hang or be cancelled, and the next request is still answered.
#include "app/worker/worker.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <future>
#include <thread>

#include "core/report/run_report.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/scenarios.hpp"

namespace texscope::test {
namespace {

using testing::HasSubstr;

/// Those that the main thread started, the newest last.
std::vector<pid_t> children() {
  std::ifstream list(fmt::format("/proc/self/task/{}/children", getpid()));
  return {std::istream_iterator<pid_t>(list), {}};
}

RunRequest request(const std::string& name, DeviceChoice device = DeviceChoice::model) {
  return {find_source(name), device};
}

bool passes(Worker& worker, DeviceChoice device = DeviceChoice::model) {
  return std::get<Report>(worker.ask(request("pbo-round-trip", device))).verdict == Verdict::pass;
}

TEST(WorkerProcess, StaysWarmAndLeavesNothingBehind) {
  const std::vector<pid_t> before = children();
  {
    Worker worker;
    ASSERT_TRUE(passes(worker));
    const std::vector<pid_t> first = children();
    ASSERT_EQ(first.size(), before.size() + 1);
    EXPECT_TRUE(passes(worker));
    EXPECT_EQ(children(), first);
  }
  EXPECT_EQ(children(), before);
}

TEST(WorkerProcess, PicturesOutliveIt) {
  const Report report = std::get<Report>(Worker().ask(request("two-textures")));
  EXPECT_FALSE(report.checks[0].expected.empty());
  EXPECT_TRUE(report.checks[0].expected.bytes == report.checks[0].model.image.bytes);
}

TEST(WorkerProcess, AnAnswerHasThePicturesThatCameWithItsVerdict) {
  Report early;
  const Response answer = Worker().ask(
      RunRequest{.source = find_source("pitch-ignored"), .device = DeviceChoice::model, .verdict_first = true},
      [&](Report report) { early = std::move(report); });
  const auto& report = std::get<Report>(answer);
  EXPECT_THAT(faults_of(report), testing::ElementsAre("row-pitch"));
  ASSERT_FALSE(report.checks.at(0).model.image.empty());
  EXPECT_EQ(early.checks.at(0).model.image.bytes.data(), report.checks[0].model.image.bytes.data());
}

/// Stops the worker, asks it something, and has `disturb` deal with it meanwhile.
std::string failure_after(Worker& worker, const std::function<void(pid_t)>& disturb) {
  EXPECT_TRUE(passes(worker));
  const pid_t child = children().back();
  kill(child, SIGSTOP);
  RunRequest large = request("two-textures");
  large.source.text.append(1 << 20, '\n');  // More than a socket holds, so that sending it blocks too.
  auto answer = std::async(std::launch::async, [&] { return worker.ask(large); });
  while (answer.wait_for(std::chrono::milliseconds(200)) != std::future_status::ready) disturb(child);
  const std::string message = std::get<Failure>(answer.get()).message;
  EXPECT_TRUE(passes(worker));
  return message;
}

TEST(WorkerProcess, IsReplacedWhenKilled) {
  Worker worker;
  EXPECT_THAT(failure_after(worker, [](pid_t child) { kill(child, SIGKILL); }), HasSubstr("Killed"));
}

TEST(WorkerProcess, IsReplacedWhenCancelled) {
  Worker worker;
  EXPECT_THAT(failure_after(worker, [&](pid_t) { worker.cancel(); }), HasSubstr("cancelled"));
}

TEST(WorkerProcess, IsReplacedWhenItHangs) {
  Worker worker(std::chrono::seconds(3));
  EXPECT_THAT(failure_after(worker, [](pid_t) {}), HasSubstr("no answer in 3 s"));
}

/// A difference in any call's result, or in a byte that CUDA defines, would be a further finding: model-mismatch.
void expect_the_same_on_both_devices(Worker& worker, const Source& source) {
  const auto ids_of = [](const Report& report) {
    std::string ids;
    for (const Finding& finding : report.findings) ids += finding.id + " ";
    return ids;
  };
  const auto run_on = [&](DeviceChoice device) {
    const Response response =
        worker.ask(RunRequest{.source = source, .device = device, .with_images = false, .verdict_first = true});
    if (const auto* failure = std::get_if<Failure>(&response)) throw std::runtime_error(failure->message);
    return std::get<Report>(response);
  };
  const Report real = run_on(DeviceChoice::cuda);
  const Report model = run_on(DeviceChoice::model);
  EXPECT_EQ(real.device, "cuda");
  EXPECT_EQ(ids_of(real), ids_of(model)) << to_text(source.name, real);
  EXPECT_EQ(real.verdict, model.needs_gpu ? Verdict::pass : model.verdict) << to_text(source.name, real);
}

TEST(WorkerProcess, EveryBuiltInGivesTheSameOnTheGpu) {
  REQUIRE_GPU();
  Worker worker;
  for (const Source& source : built_in_scenarios()) {
    SCOPED_TRACE(source.name);
    EXPECT_NO_THROW(expect_the_same_on_both_devices(worker, source));
  }
  EXPECT_TRUE(passes(worker, DeviceChoice::cuda));
}

TEST(KernelFaults, ALostContextCostsOnlyItsOwnRun) {
  REQUIRE_GPU();
  Worker worker;
  // Without GL, which may stall after the fault.
  RunRequest run{.source = find_source("own-kernel"), .device = DeviceChoice::cuda, .draw = false};
  RunRequest faulting = run;
  faulting.source.text = replaced(run.source.text, "out[y * h + x]", "out[1LL << 40]");
  const Report lost = std::get<Report>(worker.ask(faulting));
  EXPECT_EQ(lost.verdict, Verdict::fail);
  EXPECT_THAT(lost.checks.at(0).actual().missing, HasSubstr("context was lost"));
  EXPECT_EQ(std::get<Report>(worker.ask(run)).verdict, Verdict::pass);
}

}  // namespace
}  // namespace texscope::test
