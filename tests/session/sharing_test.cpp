// Storages and runs share bytes to save time and memory, and no result may show it.
#include <gtest/gtest.h>

#include "core/session/trial.hpp"
#include "tests/support/scenarios.hpp"
#include "tests/support/shorthand.hpp"

namespace texscope::test {
namespace {

/// `a` and `b` are whole copies of the data, which counts from 1. Then `step` puts zeros in `written`.
void expect_only_written(const std::string& step, const std::string& written, const std::string& other) {
  const Report report = run_text(from_shorthand(fmt::format(R"(
data image: texel = int | size = [64] | pattern = count
cudaMalloc: name = a | type = int | bytes = 256
cudaMalloc: name = b | type = int | bytes = 256
cudaMemcpy: from = image | to = a | bytes = 256
cudaMemcpy: from = a | to = b | bytes = 256
{}
check: read = {} | equals = x * 0 | size = [64]
check: read = {} | equals = x + 1 | size = [64]
check: read = {} | equals = image)",
                                                            step, written, other, other)));
  EXPECT_EQ(report.verdict, Verdict::pass) << step;
}

TEST(SharedBytes, AWriteAfterACopyChangesOneSide) {
  for (const auto& [written, other] : {std::pair{"a", "b"}, std::pair{"b", "a"}}) {
    expect_only_written(fmt::format("cudaMemset: to = {} | value = 0", written), written, other);
    expect_only_written(fmt::format("fetch: threads = [64] | read = {0}[x] - {1}[x] | write = {0}[x]", written, other),
                        written, other);
  }
}

Image expected_of(const std::string& data, const std::string& equals, int k = 0) {
  const std::string text = fmt::format(R"(
let: k = {}
data image: texel = float | size = [8] | {}
cudaMalloc: name = a | type = float | bytes = 32
cudaMemcpy: from = image | to = a | bytes = 32
check: read = a | equals = {})",
                                       k, data, equals);
  return run_on_model({"test", from_shorthand(text)}, model_platform()).checks[0].expected;
}

TEST(SharedBytes, DataIsUsedAgainOnlyIfNothingThatItDependsOnHasChanged) {
  const Image noise = expected_of("pattern = noise | seed = 1", "image");
  EXPECT_EQ(expected_of("pattern = noise | seed = 1", "image").bytes.data(), noise.bytes.data());
  EXPECT_NE(expected_of("pattern = noise | seed = 2", "image"), noise);

  const Image sum = expected_of("pattern = count", "image(x) + k", 10);
  EXPECT_EQ(sum.value({2}, 0), 13);
  EXPECT_EQ(expected_of("pattern = count", "image(x) + k", 10).bytes.data(), sum.bytes.data());
  EXPECT_EQ(expected_of("pattern = count", "image(x) + k", 20).value({2}, 0), 23);
  EXPECT_EQ(expected_of("pattern = count", "image(x) - k", 10).value({2}, 0), -7);
  EXPECT_EQ(expected_of("expression = x * 100", "image(x) + k", 10).value({2}, 0), 210);
}

}  // namespace
}  // namespace texscope::test
