// Each cause's facts, data of other shapes, near misses, and the command.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "core/io/npy.hpp"
#include "core/io/text_numbers.hpp"
#include "core/solve/dump.hpp"
#include "core/solve/solve.hpp"
#include "tests/solve/mistaken_pairs.hpp"
#include "tests/support/program.hpp"

namespace texscope {
namespace {

using enum Scalar;
using test::painted;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::Not;
using Value = decltype(Fact::value);

template <class... Facts>
auto cause(const std::string& id, const Facts&... facts) {
  return testing::AllOf(Field(&Finding::id, id), Field(&Finding::facts, Contains(facts))...);
}
auto fact(const std::string& name, const Value& value) { return testing::FieldsAre(name, value); }

/// Smooth, with grain, and nowhere zero.
double scene(Position at, int channel) {
  const auto x = static_cast<double>(at.x);
  const auto y = static_cast<double>(at.y);
  return 0.5 + 0.3 * std::sin(x / 7 + channel * 2) * std::cos(y / 9 + channel) +
         0.002 * static_cast<double>((at.x * 37 + at.y * 101 + at.x * at.y) % 17);
}

constexpr Extent size{40, 30, 1};
const Image picture = painted({f32, 4}, size, scene);

std::vector<Finding> solved(const std::function<double(Position, int)>& value, Extent extent = size, int channels = 4) {
  return solve(picture, painted({f32, channels}, extent, value), {});
}

/// The picture in memory with rows of `written` texels, read with rows of `read`.
double repitched(Position at, int channel, std::int64_t written, std::int64_t read) {
  const Position from = position_of(at.y * read + at.x, {written, 1000, 1});
  return from.x < size.width && from.y < size.height ? scene(from, channel) : 0;
}

std::string_view content_of(const Image& image) {
  return {reinterpret_cast<const char*>(image.bytes.data()), image.bytes.span().size()};
}

TEST(Causes, BothSidesHaveAPitch) {
  const auto findings = solved([](Position at, int c) { return repitched(at, c, 64, 48); });
  ASSERT_THAT(findings,
              ElementsAre(cause("row-pitch", fact("written_pitch_bytes", 1024), fact("read_pitch_bytes", 768))));
  EXPECT_THAT(findings.front().ruled_out, testing::AllOf(Contains("offset"), Not(Contains("row-pitch"))));
}

TEST(Causes, FlipWithSwizzle) {
  EXPECT_THAT(solved([](Position at, int c) { return scene({at.x, 29 - at.y}, (c + 3) % 4); }),
              ElementsAre(cause("flip", fact("axis", "y")),
                          cause("channel-order", fact("order", "ARGB"), fact("permutation", "3,0,1,2"))));
}

TEST(Causes, ShiftWithClampedEdges) {
  EXPECT_THAT(solved([](Position at, int c) { return scene({std::max<std::int64_t>(at.x - 1, 0), at.y + 2}, c); }),
              ElementsAre(cause("offset", fact("offset_x_texels", -1), fact("offset_y_texels", 2),
                                fact("offset_bytes", 79 * 16))));
}

TEST(Causes, SecondPlaneStartsAfterCodedRows) {
  EXPECT_THAT(solved([](Position at, int c) {
                return at.y < 20 ? scene(at, c) : at.y < 24 ? 0 : scene({at.x, at.y - 4}, c);
              }),
              ElementsAre(cause("slice-pitch", fact("written_slice_rows", 24), fact("read_slice_rows", 20))));
}

TEST(Causes, GridRoundsDown) {
  EXPECT_THAT(solved([](Position at, int c) { return at.x < 32 && at.y < 16 ? scene(at, c) : 0; }),
              ElementsAre(cause("launch-coverage", fact("covered_width", 32), fact("covered_height", 16),
                                fact("block_x", 16))));
}

TEST(Causes, Conversions) {
  EXPECT_THAT(solved([](Position at, int c) { return scene(at, c) / 255; }),
              ElementsAre(cause("value-scale", fact("divisor", 255.0))));
  EXPECT_THAT(
      solved([](Position at, int c) { return c == 3 ? scene(at, c) : std::pow((scene(at, c) + 0.055) / 1.055, 2.4); }),
      ElementsAre(cause("srgb", fact("direction", "decoded"), fact("alpha", "kept"))));
  EXPECT_THAT(solved([](Position, int c) { return c == 3; }),
              ElementsAre(cause("constant-output", fact("value", "(0, 0, 0, 1)"))));
}

TEST(Causes, PaddingShowsInFlatData) {
  const Image ones = painted({f32, 1}, size, [](Position, int) { return 1; });
  EXPECT_THAT(solve(ones, painted({f32, 1}, size, [](Position at, int) { return index_of(at, size) % 128 < 40; }), {}),
              ElementsAre(cause("row-pitch", fact("written_pitch_bytes", 512))));
}

TEST(Causes, OtherShapesAreDiagnosed) {
  EXPECT_THAT(solved([](Position at, int c) { return at.x < 40 ? scene(at, c) : 0; }, {64, 30, 1}),
              ElementsAre(cause("row-pitch", fact("written_pitch_bytes", 1024))));
  EXPECT_THAT(solved([](Position at, int c) { return scene({at.y, at.x}, c); }, {30, 40, 1}),
              ElementsAre(cause("axis-order", fact("written_order", "cyx"))));
  EXPECT_THAT(solved([](Position at, int) { return scene({at.x, at.y}, static_cast<int>(at.z)); }, {40, 30, 4}, 1),
              ElementsAre(cause("planar", fact("plane_bytes", 4800))));
  EXPECT_THAT(solved(scene, size, 3), ElementsAre(cause("channel-count", fact("read_channels", 3))));
  EXPECT_THAT(solved(scene, {40, 7, 1}), ElementsAre(cause("short-range", fact("valid_bytes", 4480))));
}

TEST(Causes, RescaledPictureGivesAGuess) {
  const Image screenshot = painted(
      {u8, 3}, {100, 75, 1}, [](Position at, int c) { return 255 * scene({at.x * 2 / 5, 29 - at.y * 2 / 5}, c); });
  EXPECT_THAT(solve(picture, screenshot, {}),
              ElementsAre(testing::AllOf(cause("flip", fact("axis", "y")), Field(&Finding::guess, true))));
}

TEST(Causes, LocalDamageIsUnexplainedAndLocated) {
  EXPECT_THAT(solved([](Position at, int c) { return at.x >= 10 && at.x < 14 && at.y == 29 ? 0 : scene(at, c); }),
              ElementsAre(cause("unexplained", fact("wrong_values", 16), fact("min_x", 10), fact("max_x", 13),
                                fact("min_y", 29))));
}

double counted(Position at, int) { return static_cast<double>(index_of(at, size) + 1); }

TEST(Causes, ARampOfIntegersShiftsByWholeTexels) {
  for (const std::int64_t by : {-1, 1}) {
    const Image shifted = painted({i32, 1}, size, [=](Position at, int c) {
      return counted({std::clamp<std::int64_t>(at.x + by, 0, size.width - 1), at.y}, c);
    });
    EXPECT_THAT(solve(painted({i32, 1}, size, counted), shifted, {}),
                ElementsAre(cause("offset", fact("offset_x_texels", by))));
  }
}

TEST(Causes, WhatSaysLittleMoreThanEqualIsNoCause) {
  for (const auto& [expected, wrong] : {std::pair(painted({i32, 1}, {256, 1, 1}, counted), 0.0),
                                        {painted({f32, 1}, {100, 60, 1}, scene), 0.0},
                                        {painted({f32, 4}, size, scene), 7.0}}) {
    const Image actual = painted(expected.type, expected.size,
                                 [&](Position at, int c) { return at == Position{} ? wrong : expected.value(at, c); });
    EXPECT_THAT(solve(expected, actual, {}), ElementsAre(cause("unexplained"))) << name_of(expected.type);
  }
  EXPECT_THAT(solve(parse_numbers("1 2 3", "").image, parse_numbers("1 2 4", "").image, {}),
              ElementsAre(cause("unexplained")));
  EXPECT_THAT(solve(parse_numbers("3 1 5000 0.001 2", "").image, parse_numbers("3 1 5000 0.009 2", "").image, {}),
              ElementsAre(cause("unexplained")));
}

TEST(Causes, DamageToTrivialDataGetsNoCause) {
  using Paint = std::function<double(Position, int)>;
  const Paint ones = [](Position, int) { return 1; };
  const Paint checkers = [](Position at, int) { return (at.x / 4 + at.y / 4) % 2; };
  const auto zeroed = [](const Paint& paint, bool (*where)(Position)) {
    return std::pair<Paint, Paint>(paint, [=](Position at, int c) { return where(at) ? 0 : paint(at, c); });
  };
  int number = 0;
  for (const auto& [expected, actual] : {
           zeroed(ones, [](Position at) { return at.y == 15; }),
           zeroed(ones, [](Position at) { return at.y == 0; }),
           zeroed(ones, [](Position at) { return at.x == 17; }),
           zeroed(counted, [](Position at) { return at.x % 2 == 1; }),
           zeroed(counted, [](Position at) { return at.x == 0; }),
           zeroed(checkers, [](Position at) { return at.x < 4 && at.y / 4 == 1; }),
           {counted, [](Position at, int c) { return counted(at, c) + 0.125; }},
           {counted, [](Position at, int c) { return at == Position{39, 29} ? -7 : counted(at, c); }},
       }) {
    EXPECT_THAT(solve(painted({f32, 1}, size, expected), painted({f32, 1}, size, actual), {}),
                ElementsAre(cause("unexplained")))
        << number;
    ++number;
  }
}

TEST(Causes, AFlatCornerInCommonIsNoBound) {
  const auto with_corner = [](int first_channel) {
    return painted({f32, 4}, size, [=](Position at, int c) {
      return at.x < 12 && at.y < 8 ? 0.3 + c / 9.0 : scene(at, first_channel + c);
    });
  };
  EXPECT_THAT(solve(with_corner(0), with_corner(5), {}), ElementsAre(cause("unexplained")));
}

TEST(Causes, ShortRowsThenAnotherPitch) {
  const auto cut_and_moved = [](Position at, int c) {
    return (at.y * size.width + at.x) % 64 < 10 ? repitched(at, c, 64, size.width) : 0;
  };
  EXPECT_THAT(solved(cut_and_moved), ElementsAre(cause("row-pitch", fact("written_pitch_bytes", 1024)),
                                                 cause("short-range", fact("valid_row_bytes", 160))));
}

TEST(Causes, SmallErrorsAreNoConversionsThatCancelOut) {
  const Image dark = painted({f32, 1}, size, [](Position at, int c) { return scene(at, c) / 30; });
  const Image off =
      painted({f32, 1}, size, [&](Position at, int c) { return dark.value(at, c) * (1 + 1e-3 * scene(at, 1)); });
  EXPECT_THAT(solve(dark, off, {}), ElementsAre(cause("unexplained")));
}

TEST(Causes, OneValueThatDoesNotFitMakesItAGuess) {
  const auto findings =
      solved([](Position at, int c) { return at == Position{17, 11} && c == 2 ? 0.99 : scene({at.x, 29 - at.y}, c); });
  EXPECT_THAT(findings, ElementsAre(Field(&Finding::guess, true)));
}

TEST(Comparing, FloatsAreScreenedWithoutLosingAny) {
  const Image expected = painted({f32, 3}, {4099, 3, 1}, scene);
  const Image actual = painted({f32, 3}, expected.size, [](Position at, int c) { return scene(at, c) + 1e-5; });
  actual.set({700, 1}, 1, scene({700, 1}, 1) + 5e-4);
  const Comparison close = compare(expected, actual, {.absolute = 1e-3});
  EXPECT_TRUE(close.equal());
  EXPECT_EQ(close.worst, (Position{700, 1}));
  EXPECT_NEAR(close.max_error, 5e-4, 1e-7);
  for (const double wrong : {0.0, static_cast<double>(NAN), HUGE_VAL}) {
    actual.set({4098, 2}, 2, wrong);
    const Comparison comparison = compare(expected, actual, {.relative = 1e-2});
    EXPECT_EQ(comparison.wrong_texels, 1);
    EXPECT_EQ(comparison.first_wrong, (Position{4098, 2}));
  }
}

TEST(Dump, FourFloatsAndTwoZerosAreARecord) {
  const DumpGuess guess = guess_dump(parse_numbers("0.1 0.7 0.3 1.5 0 0 0.9 0.2 0.4 1.1 0 0 0.5 0.8 0.6 1.2 0 0", ""));
  EXPECT_THAT(guess.findings,
              ElementsAre(cause("element-stride", fact("written_stride_bytes", 24), fact("padding_bytes", 8))));
}

TEST(Dump, TypeWidthAndPitchOfRawBytes) {
  for (const TexelType type : {TexelType{f32, 4}, {f32, 1}, {u8, 4}, {u8, 3}, {u8, 1}, {u16, 1}, {f16, 2}, {f64, 1}}) {
    SCOPED_TRACE(name_of(type));
    const double white = type.scalar == u8 ? 255 : type.scalar == u16 ? 65535 : 1;
    const Image dump =
        painted(type, {128, 60, 1}, [&](Position at, int c) { return at.x < 100 ? white * scene(at, c) : 0; });
    const RawLayout layout = guess_dump({{{u8, 1}, {dump.bytes.size(), 1, 1}, dump.bytes}, DataFormat::raw}).layout;
    EXPECT_EQ(name_of(layout.type), name_of(type));
    EXPECT_EQ(layout.pitch_bytes, dump.row_bytes());
    EXPECT_EQ(layout.width, 100);
  }
}

TEST(Dump, APictureThatIsRightGetsNoGuess) { EXPECT_THAT(guess_dump({picture}).findings, testing::IsEmpty()); }

TEST(DiffCommand, StatusToleranceAndRawDumps) {
  const test::Folder folder;
  const std::string expected = folder.path("expected.npy");
  write_npy(expected, picture);
  const std::string dump = folder.write("dump.raw", content_of(painted({f32, 4}, {64, 30, 1}, [](Position at, int c) {
                                          return at.x < 40 ? scene(at, c) + 1e-4 : 0;
                                        })));

  const test::Output found = test::texscope({"diff", expected, dump, "--atol", "1e-3", "--json"});
  EXPECT_EQ(found.status, 1);
  const auto report = nlohmann::json::parse(found.out);
  EXPECT_EQ(report["verdict"], "fail");
  EXPECT_EQ(report["findings"][0]["facts"]["written_pitch_bytes"], 1024);

  EXPECT_EQ(test::texscope({"diff", expected, dump, "--pitch", "1024", "--rtol", "1e-2"}).status, 0);
  EXPECT_EQ(test::texscope({"diff", expected, dump, "--type", "RGBA32F", "--size", "40x30", "--pitch", "1024"}).status,
            1);
  EXPECT_EQ(test::texscope({"diff", expected, dump, "--size", "40x99"}).status, 2);
  EXPECT_EQ(test::texscope({"diff", expected, folder.path("missing.npy")}).status, 2);
  EXPECT_THAT(test::texscope({"diff", dump}).out,
              testing::HasSubstr("--type float4 --size 40x30 --stride 16 --pitch 1024"));
}

}  // namespace
}  // namespace texscope
