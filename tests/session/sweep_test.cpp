// Sweeps: the range's forms, the inferred rule, and the command.
#include "core/session/sweep.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <random>

#include "core/base/error.hpp"
#include "core/session/sweep_run.hpp"
#include "tests/support/program.hpp"
#include "tests/support/scenarios.hpp"

namespace texscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string rule(std::string_view range, const std::function<bool(std::int64_t)>& passes) {
  std::vector<SweepPoint> points;
  for (const std::int64_t value : parse_sweep(range).values)
    points.push_back({value, passes(value) ? PointResult::pass : PointResult::fail});
  return rule_text("w", points);
}

TEST(Sweep, ReadsRangesStepsAndLists) {
  EXPECT_THAT(parse_sweep("w=-1..2").values, ElementsAre(-1, 0, 1, 2));
  EXPECT_THAT(parse_sweep("w=16..50:16").values, ElementsAre(16, 32, 48));
  EXPECT_THAT(parse_sweep("w = 640, 512, 1 .. 2, 512").values, ElementsAre(1, 2, 512, 640));
  EXPECT_EQ(parse_sweep(" width =1").variable, "width");
  EXPECT_EQ(parse_sweep("w=1..16384").values.size(), max_sweep_points);
}

TEST(Sweep, SaysWhatIsWrongWithARange) {
  const std::map<std::string, std::string> cases = {
      {"1..4", "NAME=VALUES"},         {"w=", "whole numbers"},
      {"w=1.5", "`1.5` is not one"},   {"w=1,", "whole numbers"},
      {"w=9..1", "write 1..9"},        {"w=1..9:0", "1 or more"},
      {"w=1..16385", "at most 16384"}, {"w=-2147483648..2147483647", "at most 16384"},
      {"w=1:4", "`1:4` is not one"},   {"w=1..99999999999", "fit an int"}};
  for (const auto& [text, message] : cases)
    EXPECT_THAT([&] { parse_sweep(text); }, ThrowsMessage<InputError>(HasSubstr(message))) << text;
}

TEST(Sweep, StatesTheSimplestRule) {
  const char* const all = "w=1..1024";
  EXPECT_EQ(rule(all, [](auto) { return true; }), "passes at every w that was tried");
  EXPECT_EQ(rule(all, [](auto) { return false; }), "fails at every w that was tried");
  EXPECT_EQ(rule(all, [](auto w) { return w % 32 == 0; }), "passes when w is a multiple of 32");
  EXPECT_EQ(rule(all, [](auto w) { return w % 512 == 0; }), "passes when w is a multiple of 512");
  EXPECT_EQ(rule(all, [](auto w) { return w % 3 != 0; }), "fails when w is a multiple of 3");
  EXPECT_EQ(rule(all, [](auto w) { return w % 2 == 0; }), "passes when w is even");
  EXPECT_EQ(rule(all, [](auto w) { return w % 2 == 1; }), "passes when w is odd");
  EXPECT_EQ(rule(all, [](auto w) { return w <= 300; }), "passes when w is at most 300");
  EXPECT_EQ(rule(all, [](auto w) { return w > 300; }), "passes when w is at least 301");
  EXPECT_EQ(rule(all, [](auto w) { return w > 100 && w <= 128; }), "passes when w is from 101 to 128");
  EXPECT_EQ(rule(all, [](auto w) { return (w & (w - 1)) == 0; }), "passes when w is a power of two");
  EXPECT_EQ(rule(all, [](auto w) { return w % 8 == 5; }), "passes when w % 8 is 5");
  EXPECT_EQ(rule(all, [](auto w) { return w % 32 < 8; }), "passes when w % 32 is from 0 to 7");
  EXPECT_EQ(rule(all, [](auto w) { return w != 640; }), "fails only when w is 640");
  EXPECT_EQ(rule(all, [](auto w) { return w % 4 == 0 || w == 1; }), "passes when w is a multiple of 4, and at 1");
  EXPECT_EQ(rule(all, [](auto w) { return w % 4 == 0 && w != 8; }), "passes when w is a multiple of 4, but not at 8");
  EXPECT_EQ(rule(all, [](auto w) { return w % 16 == 0 && w < 600; }),
            "passes when w is a multiple of 16 and at most 592");
  EXPECT_EQ(rule("w=16..1024:16", [](auto w) { return w % 128 == 0; }), "passes when w is a multiple of 128");
}

TEST(Sweep, ClaimsNoMoreThanThePointsShow) {
  EXPECT_EQ(rule("w=512,640", [](auto w) { return w == 512; }), "passes only when w is 512");
  std::mt19937 random(1);
  for (int i = 0; i < 10; ++i)
    EXPECT_EQ(rule("w=1..64", [&](auto) { return random() % 2 == 0; }), "no simple rule fits");
  const std::vector<SweepPoint> points = {
      {0, PointResult::bad_input}, {1, PointResult::unchecked}, {2, PointResult::unchecked}};
  EXPECT_EQ(rule_text("w", points), "runs without an error at every w that was tried");
}

/// Rows are written packed, into memory whose pitch is a multiple of 512 B, which is 32 float4.
constexpr std::string_view packed_rows = R"toml(format = 1
let = {w = 8}
data.image = {texel = "float4", size = ["w", 4], pattern = "noise"}
step = [{call = "cudaMallocPitch", name = "rows", width_bytes = "w * 16", height = 4},
        {call = "cudaMemcpy2D", from = "image", to = "rows", to_pitch = "w * 16"},
        {call = "cudaMalloc", name = "out", bytes = "w * 4 * 16"},
        {call = "cudaMemcpy2D", from = "rows", to = "out", from_pitch = "rows.pitch", to_pitch = "w * 16"}]
check = [{read = "out", equals = "image"}]
)toml";

TEST(Sweep, NamesTheProvenCauseOfEachPoint) {
  // From the data alone, the edge that is repeated looks like a range that is too short.
  const auto json =
      nlohmann::json::parse(test::texscope({"run", "wrap-acts-as-clamp", "--sweep", "shift=0,1,60", "--json"}).out);
  ASSERT_EQ(json["findings"].size(), 1U);
  EXPECT_EQ(json["findings"][0]["id"], "setting-ignored");
  EXPECT_EQ(json["findings"][0]["count"], 2);
}

TEST(Sweep, PointsThatRunSideBySideAreThoseOfSingleRuns) {
  // Only some of the last one's points need GL.
  const std::string with_gl =
      test::replaced(std::string(packed_rows), "step = [",
                     R"(step = [{call = "glBufferData", name = "b", bytes = 4, enabled = "w % 5 == 0"},)");
  for (const std::string& text : {std::string(packed_rows), with_gl}) {
    SweepRequest request{{"test", text}, parse_sweep("w=0..70")};
    for (std::size_t done = 0; !request.range.values.empty(); request.range = rest_of(request.range, done)) {
      const SweepChunk chunk = run_sweep(request, test::model_platform());
      for (done = 0; const SweepPoint& point : chunk.points) {
        ASSERT_EQ(point.value, request.range.values.at(done++));
        const SweepPoint alone = run_sweep({request.source, {"w", {point.value}}}, test::model_platform()).points.at(0);
        EXPECT_EQ(point.result, alone.result) << point.value;
        EXPECT_EQ(point.message, alone.message);
        EXPECT_EQ(point.result == PointResult::bad_input, point.value == 0) << point.message;
      }
    }
  }
}

TEST(Sweep, CommandFindsTheWidthsThatWork) {
  const test::Folder folder;
  const std::string file = folder.write("rows.toml", packed_rows);
  const test::Output text = test::texscope({"run", file, "--sweep", "w=0..96:8"});
  EXPECT_EQ(text.status, 1) << text.err;
  EXPECT_THAT(text.out, HasSubstr("passes when w is a multiple of 32\n   0 !...+...+...+ 96\n"));

  const auto json = nlohmann::json::parse(test::texscope({"run", file, "--sweep", "w=32,40", "--json"}).out);
  EXPECT_EQ(json["verdict"], "fail");
  EXPECT_EQ(json["sweep"]["points"][0]["result"], "pass");
  EXPECT_EQ(json["sweep"]["points"][1]["cause"], json["findings"][0]["id"]);

  EXPECT_EQ(test::texscope({"run", file, "--sweep", "w=32,64"}).status, 0);
  const test::Output unknown = test::texscope({"run", file, "--sweep", "q=1..4"});
  EXPECT_EQ(unknown.status, 2);
  EXPECT_THAT(unknown.err, HasSubstr("no variable `q`"));
}

}  // namespace
}  // namespace texscope
