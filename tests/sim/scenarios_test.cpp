// The simulations as scenarios: their mistakes, their input, their kernels, the live view's answers and the benchmark.
#include "tests/support/scenarios.hpp"

#include <gmock/gmock.h>

#include "app/cli/run_options.hpp"
#include "core/base/error.hpp"
#include "core/session/trial.hpp"
#include "core/sim/bench.hpp"
#include "kernels/compiler.hpp"
#include "kernels/simulation_source.hpp"
#include "tests/support/gpu.hpp"

namespace texscope::test {
namespace {

using testing::HasSubstr;

std::string small(const std::string& name) {
  return with_variable(with_variable(built_in(name), "w", name.starts_with("cloth") ? 12 : 4), "frames", 2);
}

/// The built-in cloth, with its state in arrays of halves.
std::string cloth_in_halves() {
  std::string text = replaced(small("cloth"), "GL_RGBA32F", "GL_RGBA16F");
  for (int array = 0; array < 2; ++array) {
    text = replaced(text, R"(format = "float4")", R"(format = "half4")");
    text = replaced(text, "value, next_surf, x * sizeof(float4)",
                    "make_half4(__float2half(value.x), __float2half(value.y), __float2half(value.z), "
                    "__float2half(value.w)), next_surf, x * sizeof(half4)");
  }
  text = replaced(replaced(text, R"(from = "sheet")", R"(from = "halves")"), "atol = 1e-05", R"(texel = "half4")");
  return replaced(text, "[data.expected]", R"toml([data.halves]
texel = "half4"
size = ["w", "h", 2]
expression = "sheet(x, y, z)"
[data.expected])toml");
}

std::string refusal(const std::string& text) try {
  run_text(text);
  return "";
} catch (const InputError& error) {
  return error.what();
}

TEST(Simulations, EachMistakeIsFoundAndMended) {
  EXPECT_TRUE(finds_and_mends(small("cloth-vanishes"), {"never-written"}));
  EXPECT_TRUE(finds_and_mends(small("cloth-frozen"), {"stale-copy"}));
  EXPECT_TRUE(finds_and_mends(small("cloth-pitch-ignored"), {"row-pitch"}));
  EXPECT_TRUE(finds_and_mends(small("cloth-layered-as-3d"), {"fetch-kind"}));
  EXPECT_TRUE(finds_and_mends(small("particles-giant-spheres"), {"element-stride"}));
  EXPECT_TRUE(finds_and_mends(small("particles-vertex-stride"), {"vertex-layout"}));
  const std::string three = small("cloth-three-mistakes");
  EXPECT_THAT(faults_of(run_text(three)), testing::UnorderedElementsAre("never-written", "row-pitch", "never-written"));
  EXPECT_TRUE(is_silent(fixed_text(three)));
}

TEST(Simulations, AStateKeptInHalvesIsNoFault) {
  EXPECT_TRUE(is_silent(cloth_in_halves()));
  const std::string unrounded = replaced(cloth_in_halves(), "wind = 1.5", "wind = 1.5\nkept_as = \"float\"");
  EXPECT_TRUE(run_on_model({"test", unrounded}, model_platform()).checks_fail());
}

TEST(Simulations, ClothCannotBeSteppedInPlace) {
  const std::string text =
      replaced(replaced(small("cloth"), "value, next_surf", "value, surf"), "value, next_surf", "value, surf");
  EXPECT_THAT(faults_of(run_text(text)), testing::Contains("in-place"));
}

TEST(Simulations, PassThroughLeavesTheShapeAlone) {
  const std::string moving = replaced(small("cloth"), R"(equals = "expected")", R"(equals = "sheet")");
  EXPECT_TRUE(run_on_model({"test", moving}, model_platform()).checks_fail());
  EXPECT_TRUE(is_silent(replaced(moving, "wind = 1.5", "pass_through = true")));
}

TEST(Simulations, BadInputIsRefusedWithItsCause) {
  const std::string cloth = small("cloth");
  const std::string particles = small("particles");
  EXPECT_THAT(refusal(replaced(cloth, "tex3D<float4>", "tex3D<float2>")), HasSubstr("has to give a float4"));
  EXPECT_THAT(refusal(replaced(cloth, "wind = 1.5", "wall_damping = 1")), HasSubstr("only for particles"));
  EXPECT_THAT(refusal(replaced(cloth, "simulate = \"cloth\"", "")), HasSubstr("only for a data set with `simulate`"));
  EXPECT_THAT(refusal(replaced(cloth, "\"0.1 / w\"", "0")), HasSubstr("`time_step` comes to 0"));
  EXPECT_THAT(refusal(replaced(cloth, "\"frames * substeps\"", "4000000000")), HasSubstr("`steps` comes to"));
  EXPECT_THAT(refusal(replaced(cloth, "call = \"cloth\"", "call = \"cloth\"\nphysics = \"sheet\"")),
              HasSubstr("no [data.sheet] with simulate"));
  EXPECT_THAT(refusal(replaced(particles, "radius = \"r\"", "radius = \"r / 2\"")), HasSubstr("sizes the grid"));
  EXPECT_THAT(refusal(replaced(particles, "start = \"spheres\"", "start = \"materials\"")),
              HasSubstr("has to be float4"));
  EXPECT_THAT(refusal(replaced(small("particles-giant-spheres"), "\"spheres\", \"materials\"", "\"spheres\"")),
              HasSubstr("4 channels in all"));
}

TEST(Simulations, TheirKernelsCompile) {
  for (const char* name : {"cloth", "particles"}) {
    const Trial trial = run_on_model({name, small(name)}, model_platform());
    const auto step = std::ranges::find(trial.trace.events, name, &Event::function);
    const Launch launch = with_simulation_source(*step->as<Launch>());
    EXPECT_EQ(compile(launch, name[0] == 'c' ? oldest_architecture : 90).errors, "");
  }
}

TEST(Simulations, TheGpuGivesTheModelsBits) {
  REQUIRE_GPU();
  Worker worker;
  const auto expect_same = [&](const std::string& text) {
    const auto report = ask<Report>(worker, RunRequest{{"test", text}, DeviceChoice::cuda, true, false, false});
    const CheckResult& check = report.checks.at(0);
    EXPECT_TRUE(compare(check.model.image, check.cuda->image, {}).equal()) << parse_scenario({"test", text}).title;
  };
  for (const char* name : {"cloth-vanishes", "cloth-frozen", "cloth-pitch-ignored", "cloth-layered-as-3d",
                           "cloth-three-mistakes", "particles-giant-spheres", "particles-vertex-stride"}) {
    expect_same(built_in(name));
  }
  // Long enough for chaos, and large enough for each shape of launch.
  expect_same(with_variable(built_in("cloth"), "frames", 200));
  expect_same(with_variable(built_in("particles"), "frames", 200));
  expect_same(with_variable(with_variable(built_in("cloth"), "frames", 1), "w", 701));
  for (const int side : {27, 43, 70})
    expect_same(with_variable(with_variable(built_in("particles"), "frames", 3), "w", side));
}

class Live : public testing::TestWithParam<DeviceChoice> {
 protected:
  void SetUp() override {
    if (GetParam() == DeviceChoice::cuda) {
      REQUIRE_GPU();
    }
  }

  /// Asks until the frame is reached, and keeps every frame's errors.
  static LiveFrame play(const std::string& text, std::int64_t frame, const LiveCamera& camera = {},
                        const std::vector<LiveParameter>& parameters = {}) {
    static Worker worker;
    LiveFrame result;
    std::vector<FrameError> errors;
    while (result.frame != frame) {
      result = ask<LiveFrame>(worker, LiveRequest{{"test", text}, GetParam(), frame, parameters, camera});
      errors.insert(errors.end(), result.errors.begin(), result.errors.end());
    }
    result.errors = errors;
    return result;
  }

  /// The pixels that differ between the expected half and the actual one.
  static int differing(const Image& picture) {
    int count = 0;
    const Extent half{picture.size.width / 2, picture.size.height};
    for (std::int64_t i = 0; i < half.count(); ++i) {
      const Position at = position_of(i, half);
      count += static_cast<int>(std::abs(picture.value(at, 2) - picture.value({at.x + half.width, at.y}, 2)) > 16);
    }
    return count;
  }

  const LiveCamera camera{.pixels = {256, 128}, .marks_wrong = false};
};

TEST_P(Live, ACorrectScenarioPlaysPastItsOwnFramesWithoutError) {
  for (const char* name : {"cloth", "particles"}) {
    const LiveFrame frame = play(small(name), 25, camera);
    EXPECT_EQ(frame.problem, "");
    EXPECT_THAT(frame.errors,
                testing::AllOf(testing::SizeIs(25), testing::Each(testing::Field(&FrameError::max_error, 0))));
    EXPECT_LT(differing(frame.picture), 20) << name;
  }
}

TEST_P(Live, AStateKeptInHalvesPlaysWithoutError) {
  const LiveFrame frame = play(cloth_in_halves(), 25, camera);
  EXPECT_EQ(frame.problem, "");
  EXPECT_THAT(frame.errors, testing::Each(testing::Field(&FrameError::max_error, 0)));
}

TEST_P(Live, AMistakeShowsInTheCountAndInThePicture) {
  for (const char* name : {"cloth-vanishes", "cloth-frozen", "cloth-three-mistakes", "particles-vertex-stride",
                           "particles-giant-spheres"}) {
    const LiveFrame frame = play(small(name), 4, camera);
    EXPECT_GT(frame.errors.back().wrong_count, frame.size.count() / 2) << name;
    EXPECT_GT(differing(frame.picture), 200) << name;
  }
}

TEST_P(Live, ParametersChangeBothSidesAndAnEarlierFrameStartsAgain) {
  const LiveCamera corner{.selected = 12 * 9 - 1};
  const std::string text = small("cloth");
  const float fallen = play(text, 2, corner).element->actual[1];
  EXPECT_LT(fallen, 0.45);
  const LiveFrame lifted = play(text, 8, corner, {{"gravity", -30}});
  EXPECT_GT(lifted.element->actual[1], 0.5);
  EXPECT_EQ(lifted.errors.back().max_error, 0);
  EXPECT_EQ(play(text, 2, corner).element->actual[1], fallen);
}

TEST_P(Live, APixelPicksTheSphereThatIsDrawnThere) {
  // The second has enough to be drawn by the compute shader.
  for (const int side : {4, 41}) {
    const std::string text = with_variable(with_variable(small("particles"), "w", side), "substeps", 1);
    const int last = side * side * side - 1;
    const std::array<float, 4> place = play(text, 1, {.selected = last}).element->expected;
    LiveCamera aimed{.orbit = {.distance = 1, .target = {place[0], place[1], place[2]}},
                     .pixels = {256, 128},
                     .pick = Position{192, 64}};
    EXPECT_EQ(play(text, 1, aimed).element->index, last);
    aimed.pick = {2, 2};
    EXPECT_FALSE(play(text, 1, aimed).element);
  }
}

TEST_P(Live, SaysWhatItLacks) {
  const auto complaint = [](const std::string& text) -> std::string {
    try {
      return play(text, 1).problem;
    } catch (const InputError& error) {
      return error.what();
    }
  };
  const std::string text = small("cloth");
  EXPECT_THAT(complaint(built_in("pitched-2d")), HasSubstr("no cloth or particles step"));
  EXPECT_THAT(complaint(replaced(text, R"(equals = "expected")", R"(equals = "sheet")")),
              HasSubstr("a [[check]] that equals it"));
  EXPECT_THAT(complaint(replaced(text, R"(extent = ["w")", R"(extent = ["w * 16")")),
              HasSubstr("cudaErrorInvalidValue"));
  EXPECT_THAT(complaint(replaced(text, "[[check]]", "[[step]]\ncall = 'kernel'\nsource = ''\n[[check]]")),
              HasSubstr("needs your trust"));
}

INSTANTIATE_TEST_SUITE_P(Devices, Live, testing::Values(DeviceChoice::model, DeviceChoice::cuda),
                         [](const auto& each) { return each.param == DeviceChoice::model ? "Model" : "Cuda"; });

TEST(Bench, WhatItTimesGivesTheRightResult) {
  for (const sim::BenchCase& each : sim::bench_cases({{"routes", "cloth", "particles"}, {50, 20}, {Scalar::f16, 2}})) {
    std::string text = each.source.text;
    if (each.as_graph || each.row.group.ends_with('6') || each.row.group.ends_with("128")) continue;
    if (each.timing != sim::BenchCase::Timing::each_pass)
      text = with_variable(with_variable(text, "w", 7), "substeps", 4);
    if (each.timing == sim::BenchCase::Timing::first_steps) text = with_variable(text, "n", 300);
    EXPECT_EQ(run_text(text).verdict, Verdict::pass) << each.row.group << ", " << each.row.name;
  }
}

TEST(Bench, RefusesWhatNoRouteTakes) {
  EXPECT_THROW(sim::bench_cases({{"route"}}), InputError);
  EXPECT_THROW(sim::bench_cases({{"routes"}, {64, 0}}), InputError);
  EXPECT_THROW(sim::bench_cases({{"routes"}, {64, 64}, {Scalar::f32, 3}}), InputError);
}

TEST(Bench, TimesEachRouteOnTheGpu) {
  REQUIRE_GPU();
  Worker worker;
  const auto report = ask<BenchReport>(worker, BenchRequest{{"routes"}, {100, 60}});
  EXPECT_THAT(report.rows, testing::AllOf(testing::SizeIs(7),
                                          testing::Each(testing::Field(&BenchRow::microseconds, testing::Gt(0)))));
}

}  // namespace
}  // namespace texscope::test
