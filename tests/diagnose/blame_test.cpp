// The finding stands at the argument that is wrong, its fix changes no other, and nothing false is said under it.
#include <gmock/gmock.h>

#include "core/report/findings.hpp"
#include "tests/diagnose/brief_scenario.hpp"
#include "tests/support/scenarios.hpp"

namespace texscope::test {
namespace {

/// `lines` are correct. With the change there is one fault, at that argument, and its fix holds at another size too.
testing::AssertionResult blames(const std::string& lines, const Change& change, const std::string& id, int step,
                                const std::string& key, std::string_view texel = "float") {
  if (testing::AssertionResult silent = is_silent(varied(texel, lines, {})); !silent) return silent;
  const std::string text = varied(texel, lines, {change});
  const Report report = run_text(text);
  const Place place{Section::step, step - 1, key};
  const auto is_there = [&](const Edit& edit) {
    const auto* set = std::get_if<SetArgument>(&edit);
    const auto* splice = std::get_if<SpliceArgument>(&edit);
    const auto* removal = std::get_if<RemoveArgument>(&edit);
    return (set != nullptr && set->table.with(set->value.key) == place) ||
           (splice != nullptr && splice->place == place) || (removal != nullptr && removal->place == place);
  };
  if (faults_of(report) != std::vector{id} || report.findings[0].place != place || !report.findings[0].fix ||
      !report.findings[0].fix->proven || !std::ranges::all_of(report.findings[0].fix->edits, is_there))
    return testing::AssertionFailure() << to_text(report.findings);
  return is_silent(with_variable(with_variable(fixed_text(text), "w", 24), "h", 20)) << to_text(report.findings);
}

const std::string row_by_row = R"(
  cudaMallocArray; name=array; format=float; size=[w, h]
  repeat; count=h
  cudaMemcpy2DToArray; from=image + frame * w * 4; to=array; to_at=[0, frame]; from_pitch=w * 4; width_bytes=w * 4; height=1
  end
  check; read=array; equals=image)";

const std::string in_bands = R"(
  cudaMallocPitch; name=dev; width_bytes=w * 4; height=h
  repeat; count=h / 2
  cudaMemcpy2D; from=image + frame * w * 8; to=dev + frame * 2 * dev.pitch; to_pitch=dev.pitch; width_bytes=w * 4; height=2
  end
  check; read=dev; equals=image)";

const std::string in_two_steps = R"(
  cudaMalloc; name=dev; bytes=w * h * 4
  cudaMemcpy; from=image; to=dev; bytes=w * 12
  cudaMemcpy; from=image + 12 * w; to=dev + w * 12; bytes=w * (h - 3) * 4
  check; read=dev; equals=image)";

TEST(Blame, PassesOfABlockAreJudgedTogether) {
  EXPECT_TRUE(blames(row_by_row, {"count=h", "count=h - 2"}, "short-range", 2, "count"));
  EXPECT_TRUE(blames(row_by_row, {"count=h", "count=1"}, "short-range", 2, "count"));
  EXPECT_TRUE(blames(row_by_row, {"count=h", "count=w"}, "range-overrun", 2, "count"));
  EXPECT_TRUE(blames(row_by_row, {"frame * w * 4", "frame * w"}, "size-units", 3, "from"));
  EXPECT_TRUE(blames(row_by_row, {" + frame * w * 4", ""}, "offset", 3, "from"));
  EXPECT_TRUE(blames(row_by_row, {"[0, frame]", "[0, 0]"}, "offset", 3, "to_at"));
  EXPECT_TRUE(blames(row_by_row, {"[0, frame]", "[0, frame + 1]"}, "offset", 3, "to_at"));
  EXPECT_TRUE(blames(row_by_row, {"width_bytes=w * 4", "width_bytes=w"}, "size-units", 3, "width_bytes"));
  EXPECT_TRUE(blames(row_by_row, {"size=[w, h]", "size=[w, h - 1]"}, "range-overrun", 1, "size"));
  EXPECT_TRUE(blames(in_bands, {"2 * dev.pitch", "2 * w * 4"}, "row-pitch", 3, "to"));
  EXPECT_TRUE(blames(in_bands, {"height=2", "height=1"}, "short-range", 3, "height"));
  EXPECT_TRUE(blames(in_bands, {"count=h / 2", "count=h / 4"}, "short-range", 2, "count"));
}

TEST(Blame, PassesThatFillAGlTextureAreJudgedTogether) {
  const std::string lines = R"(
    glTexImage2D; name=picture; internal_format=GL_R32F; size=[w, h]
    repeat; count=h
    glTexSubImage2D; texture=picture; from=image + frame * w * 4; at=[0, frame]; size=[w, 1]
    end
    check; read=picture; equals=image)";
  EXPECT_TRUE(blames(lines, {"[0, frame]", "[0, 0]"}, "offset", 3, "at"));
  EXPECT_TRUE(blames(lines, {"count=h", "count=h - 1"}, "short-range", 2, "count"));
}

TEST(Blame, StepsBetweenTheSameStoragesAreJudgedTogether) {
  EXPECT_TRUE(blames(in_two_steps, {"w * h * 4", "w * h"}, "size-units", 1, "bytes"));
  EXPECT_TRUE(blames(in_two_steps, {"dev + w * 12", "dev"}, "offset", 3, "to"));
  EXPECT_TRUE(blames(in_two_steps, {"image + 12 * w", "image + 3 * w"}, "size-units", 3, "from"));
  EXPECT_TRUE(blames(in_two_steps, {"(h - 3) * 4", "(h - 4) * 4"}, "short-range", 3, "bytes"));
  EXPECT_TRUE(blames(in_two_steps, {"bytes=w * 12", "bytes=w * 3"}, "size-units", 2, "bytes"));
}

TEST(Blame, PiecesThatNoArgumentExplainsGetNoEdit) {
  const Report report = run_text(varied("float", row_by_row, {{"height=1", "height=1; enabled=frame != 5"}}));
  ASSERT_FALSE(faults_of(report).empty());
  for (const Finding& finding : report.findings) EXPECT_FALSE(finding.fix) << to_text(report.findings);
}

TEST(Blame, ABorderAroundTheDataStays) {
  const std::string lines = R"(
    cudaMallocPitch; name=dev; width_bytes=(w + 4) * 4; height=h + 4
    cudaMemcpy2D; from=image; to=dev + 2 * dev.pitch + 8; to_pitch=dev.pitch; width_bytes=w * 4; height=h
    cudaCreateTextureObject; name=tex; source=dev; format=float; size=[w + 4, h + 4]
    cudaMalloc; name=out; type=float
    fetch; read=tex2D<float>(tex, x + 2, y + 2); write=out[y * w + x]
    check; read=out; equals=image)";
  EXPECT_TRUE(blames(lines, {"pitch + 8", "pitch + 2"}, "size-units", 2, "to"));
  EXPECT_TRUE(blames(lines, {"2 * dev.pitch + 8", "8"}, "offset", 2, "to"));
  EXPECT_TRUE(blames(lines, {"x + 2, y + 2", "x, y"}, "offset", 5, "read"));
}

TEST(Blame, ChannelsThatAreFetchedOneByOneNeedAWiderTexture) {
  const std::string lines = R"(
    cudaMallocPitch; name=dev; width_bytes=w * 8; height=h
    cudaMemcpy2D; from=image; to=dev
    cudaCreateTextureObject; name=tex; source=dev; format=float; size=[2 * w, h]
    cudaMalloc; name=out; type=float2
    fetch; read=make_float2(tex2D<float>(tex, 2 * x, y), tex2D<float>(tex, 2 * x + 1, y)); write=out[y * w + x]
    check; read=out; equals=image)";
  const Change narrow = {"[2 * w, h]", "[w, h]"};
  EXPECT_TRUE(blames(lines, narrow, "short-range", 3, "size", "float2"));
  EXPECT_THAT(run_text(varied("float2", lines, {narrow})).findings.at(0).consequences, testing::IsEmpty());
}

TEST(Blame, SamplerSettingsAndDivisorsAreNamed) {
  const std::string lines = R"(
    cudaMallocArray; name=array; format=float; size=[w, h]
    cudaMemcpy2DToArray; from=image; to=array
    cudaCreateTextureObject; name=tex; source=array; filter=linear; address=clamp; normalized_coords=true
    cudaMalloc; name=out; type=float
    fetch; read=tex2D<float>(tex, (x + 0.25f) / w, (y + 0.5f) / h); write=out[y * w + x]
    check; read=out; equals=sample(image, x + 0.25, y + 0.5))";
  EXPECT_TRUE(blames(lines, {"filter=linear", "filter=point"}, "setting-ignored", 3, "filter"));
  EXPECT_TRUE(blames(lines, {"address=clamp", "address=wrap"}, "setting-ignored", 3, "address"));
  EXPECT_TRUE(blames(lines, {"0.5f) / h", "0.5f) / w"}, "coordinate-range", 5, "read"));
}

TEST(Blame, NothingFalseFollowsFromARightCause) {
  const Report narrow = run_text(varied("float", R"(
    cudaMallocPitch; name=dev; width_bytes=w * 4; height=h
    cudaMemcpy2D; from=image; from_pitch=w * 4; to=dev; width_bytes=w; height=h
    cudaMallocArray; name=array; format=float; size=[w, h]
    cudaMemcpy2DToArray; from=dev; to=array; width_bytes=w * 4; height=h
    cudaCreateTextureObject; name=tex; source=array
    cudaMalloc; name=out; type=float
    fetch; read=tex2D<float>(tex, x, y); write=out[y * w + x]
    check; read=out; equals=image)",
                                        {}));
  ASSERT_THAT(faults_of(narrow), testing::ElementsAre("size-units"));
  EXPECT_THAT(narrow.findings[0].consequences, testing::IsEmpty());

  const Report surface = run_text(varied("float", R"(
    cudaMallocArray; name=array; format=float; size=[w, h]; flags=surface
    cudaMemcpy2DToArray; from=image; to=array
    cudaCreateSurfaceObject; name=surf; array=array
    fetch; read=surf2Dread<float>(surf, x, y) + 1.0f; write=surf2Dwrite(value, surf, x * 4, y)
    check; read=array; equals=image(x, y) + 1)",
                                         {}));
  ASSERT_EQ(surface.findings.at(0).id, "surface-x-bytes");
  EXPECT_THAT(surface.findings[0].consequences, testing::IsEmpty());
}

}  // namespace
}  // namespace texscope::test
