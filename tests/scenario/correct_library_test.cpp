// The built-in scenarios that are meant to be correct are so, and at other widths too.
#include <gmock/gmock.h>

#include "app/worker/worker.hpp"
#include "core/report/run_report.hpp"
#include "core/scenario/variables.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/scenarios.hpp"

namespace texscope {
namespace {

void expect_clean(Worker& worker, const Source& source, DeviceChoice device) {
  const Response response = worker.ask(RunRequest{source, device, false});
  if (const auto* failure = std::get_if<Failure>(&response)) FAIL() << failure->message;
  const auto& report = std::get<Report>(response);
  const bool modelled = std::ranges::count(report.findings, "model-mismatch", &Finding::id) == 0;
  EXPECT_TRUE((report.verdict == Verdict::pass || report.needs_gpu) && !has_fault(report.findings) && modelled)
      << to_text(source.name, report);
}

void expect_clean_library(DeviceChoice device) {
  Worker worker;
  int count = 0;
  for (const Source& source : built_in_scenarios()) {
    if (!parse_scenario(source).group.starts_with("Correct: ")) continue;
    ++count;
    expect_clean(worker, source, device);
    expect_clean(worker, with_variable(source, "w", "22"), device);
  }
  EXPECT_GE(count, 35);
}

TEST(CorrectScenarios, PassOnTheModel) { expect_clean_library(DeviceChoice::model); }

TEST(CorrectScenarios, PassOnTheGpu) {
  REQUIRE_GPU();
  expect_clean_library(DeviceChoice::cuda);
}

TEST(CorrectScenarios, ADrawIsComparedWithPickedBytesAsWithTheirDataSet) {
  const auto expecting = [](const char* values) {
    return fmt::format(R"toml(data.image = {{texel = "uchar4", size = [20, 12]}}
step = [{{call = "glTexImage2D", name = "picture", from = "image"}}, {{call = "draw", name = "screen", texture = "picture"}}]
check = [{{read = "screen", equals = "{}"}}])toml",
                       values);
  };
  EXPECT_TRUE(test::is_silent(expecting("image")));
  EXPECT_TRUE(test::is_silent(expecting("image(x, y)")));
  EXPECT_TRUE(test::is_silent(expecting("image(x, y) / 255.0")));
  EXPECT_EQ(test::faults_of(test::run_text(expecting("image(x, 11 - y)"))), std::vector<std::string>{"flip"});
}

}  // namespace
}  // namespace texscope
