// The Interop rules: forms of each mistake, and the correct programs that are nearest to them.
#include <gmock/gmock.h>

#include "tests/diagnose/brief_scenario.hpp"
#include "tests/support/scenarios.hpp"

namespace texscope::test {
namespace {

constexpr const char* shared_image = R"(
  glTexImage2D; name=picture
  cudaGraphicsGLRegisterImage; name=shared; object=picture
  cudaGraphicsMapResources; resource=shared
  cudaGraphicsSubResourceGetMappedArray; name=texels; resource=shared
  cudaMemcpy2DToArray; from=image; to=texels
  cudaGraphicsUnmapResources; resource=shared
  draw; name=screen; texture=picture
  check; read=picture; equals=image; gl=screen)";

constexpr const char* shared_buffer = R"(
  cudaMalloc; name=src
  cudaMemcpy; from=image; to=src
  glBufferData; name=pbo
  cudaGraphicsGLRegisterBuffer; name=shared; object=pbo
  cudaGraphicsMapResources; resource=shared
  cudaGraphicsResourceGetMappedPointer; name=out; resource=shared; type=float4
  fetch; read=src[y * w + x]; write=out[y * w + x]
  cudaGraphicsUnmapResources; resource=shared
  glTexImage2D; name=picture; from=pbo
  check; read=picture; equals=image)";

const std::string map = "cudaGraphicsMapResources; resource=shared";
const std::string unmap = "cudaGraphicsUnmapResources; resource=shared";

std::string on_image(Changes changes, std::string_view texel = "float4") {
  return varied(texel, shared_image, changes);
}
std::string on_buffer(Changes changes) { return varied("float4", shared_buffer, changes); }

/// Puts `lines` before the step that starts with `step`.
Change before(const std::string& step, const std::string& lines) { return {step, lines + "\n" + step}; }
Change with(const std::string& step, const std::string& arguments) { return {step, step + "; " + arguments}; }

TEST(InteropRules, WrongGpu) {
  const auto on = [](const std::string& renderer) {
    return on_image({before("glTexImage2D", "makeCurrent; renderer=" + renderer)});
  };
  EXPECT_TRUE(says_and_mends(on("AMD Radeon Graphics"), "wrong-gpu", "__NV_PRIME_RENDER_OFFLOAD=1"));
  EXPECT_TRUE(says_and_mends(on("llvmpipe (LLVM 15.0.6, 256 bits)"), "wrong-gpu", "software renderer"));
  EXPECT_TRUE(says_and_mends(on("D3D12 (NVIDIA GeForce RTX 3060)"), "wrong-gpu", "WSL"));
  EXPECT_TRUE(is_silent(on("NVIDIA GeForce RTX 3060/PCIe/SSE2")));
}

TEST(InteropRules, GlContext) {
  const std::string id = "gl-context";
  EXPECT_TRUE(says_and_mends(on_image({with("object=picture", "thread=1")}), id, "current on thread 0"));
  EXPECT_TRUE(says_and_mends(on_image({with(map, "thread=1"), with(unmap, "thread=1")}), id, "called on thread 1"));
  EXPECT_TRUE(says_and_mends(on_image({before(map, "makeCurrent; release=true")}), id, "not current on any thread"));
  EXPECT_TRUE(says_and_mends(on_image({with("draw", "thread=2")}), id, "a GL call does nothing"));
  EXPECT_TRUE(is_silent(on_buffer({with("fetch", "thread=1")})));  // a kernel needs no context
}

TEST(InteropRules, GlFormat) {
  const std::string id = "gl-format";
  EXPECT_TRUE(says_and_mends(on_image({with("name=picture", "internal_format=GL_RGB10_A2")}, "uchar4"), id,
                             "`picture` has the format GL_RGB10_A2"));
  EXPECT_TRUE(says_and_mends(on_image({with("name=picture", "internal_format=GL_DEPTH_COMPONENT32F")}, "float"), id,
                             "cudaErrorInvalidValue"));
  EXPECT_TRUE(says_and_mends(on_image({with("object=picture", "target=GL_TEXTURE_3D")}), id, "not a GL_TEXTURE_3D"));
  EXPECT_TRUE(is_silent(on_image({with("name=picture", "target=GL_TEXTURE_RECTANGLE")})));
}

TEST(InteropRules, GlNoStorage) {
  const std::string id = "gl-no-storage";
  EXPECT_TRUE(says_and_mends(on_buffer({{"glBufferData", "glGenBuffers"}}), id, "no memory is short"));
  EXPECT_TRUE(says_and_mends(on_buffer({with("name=pbo", "bytes=0")}), id, "gives it is 0"));
  EXPECT_TRUE(says_and_mends(on_image({{"glTexImage2D", "glGenTextures"}, before(map, "glTexImage2D; name=picture")}),
                             id, "`picture` has no storage yet"));
  EXPECT_TRUE(is_silent(on_buffer({before("glBufferData", "glGenBuffers; name=pbo")})));
}

TEST(InteropRules, StorageReplaced) {
  const std::string id = "storage-replaced";
  const std::string again = "glBufferData; name=pbo";
  EXPECT_TRUE(says_and_mends(on_buffer({with("name=pbo", "bytes=1024"), before(map, again)}), id, "(1024 B)"));
  EXPECT_TRUE(warns_and_mends(on_image({before(map, "glTexImage2D; name=picture; from=image")}), id, "hides this"));
  EXPECT_TRUE(is_silent(on_image({before(map, "glTexSubImage2D; texture=picture; from=image")})));
  EXPECT_TRUE(is_silent(on_buffer({before(map, "cudaGraphicsUnregisterResource; resource=shared\n" + again +
                                                   "\ncudaGraphicsGLRegisterBuffer; name=shared; object=pbo")})));
}

TEST(InteropRules, StaleHandle) {
  const Change loop = before(map, "repeat; count=2");
  const Change end = {unmap, unmap + "\nend"};
  EXPECT_TRUE(warns_and_mends(on_image({loop, end, with("name=texels", "enabled=frame == 0")}), "stale-handle",
                              "`texels` comes from an earlier map"));
  EXPECT_TRUE(warns_and_mends(on_buffer({before("fetch", unmap + "\n" + map)}), "stale-handle", "another pointer"));
  EXPECT_TRUE(is_silent(on_image({loop, end})));
}

TEST(InteropRules, GlSync) {
  const Change stream = before("glBufferData", "cudaDeviceSynchronize\ncudaStreamCreate; name=work; non_blocking=true");
  const Change on_work = with("fetch", "stream=work");
  EXPECT_TRUE(says_and_mends(on_buffer({stream, on_work}), "gl-sync", "the non-blocking stream `work`"));
  EXPECT_TRUE(is_silent(on_buffer({stream, on_work, with(map, "stream=work"), with(unmap, "stream=work")})));
  EXPECT_TRUE(is_silent(on_buffer({stream, on_work, before(unmap, "cudaStreamSynchronize; stream=work")})));
  // A blocking stream and the default one wait for each other.
  EXPECT_TRUE(is_silent(on_buffer({before("glBufferData", "cudaStreamCreate; name=work"), on_work})));
}

TEST(InteropRules, MapState) {
  const std::string id = "map-state";
  EXPECT_TRUE(says_and_mends(on_image({before(map, map)}), id, "It was mapped at step 3"));
  EXPECT_TRUE(says_and_mends(on_image({before(unmap, unmap)}), id, "It was unmapped at step 6"));
  EXPECT_TRUE(says_and_mends(on_image({{map, ""}}), id, "Nothing has mapped it yet"));
  EXPECT_TRUE(says_and_mends(on_buffer({{map, ""}, {unmap, ""}}), id, "cudaErrorNotMapped"));
  EXPECT_TRUE(warns_and_mends(on_buffer({{unmap, ""}, before("fetch", unmap)}), id, "`out` is used by step 8"));
  EXPECT_TRUE(says_and_mends(on_image({{unmap, "cudaGraphicsUnregisterResource; resource=shared"}}), id,
                             "It was mapped at step 3"));
  EXPECT_TRUE(is_silent(on_image({before(map, map + "\n" + unmap)})));
}

TEST(InteropRules, StillMapped) {
  const std::string id = "still-mapped";
  EXPECT_TRUE(says_and_mends(on_image({{unmap, ""}}), id, "GL reads `picture` at step 6"));
  EXPECT_TRUE(says_and_mends(on_buffer({{unmap, ""}, before("check", unmap)}), id, "step 5 mapped `shared`"));
  EXPECT_TRUE(says_and_mends(on_image({{unmap, ""}, before(map, "repeat; count=2"), before("check", "end")}), id,
                             "nothing has unmapped it"));
  EXPECT_TRUE(is_silent(on_buffer({before(unmap, "glTexImage2D; name=other; from=image")})));
}

TEST(InteropRules, MapKind) {
  const std::string id = "map-kind";
  EXPECT_TRUE(says_and_mends(on_image({{"SubResourceGetMappedArray", "ResourceGetMappedPointer"}}), id,
                             "`picture` is an image"));
  EXPECT_TRUE(says_and_mends(on_image({{"RegisterImage", "RegisterBuffer"}}), id, "`picture` is a GL texture"));
  EXPECT_TRUE(
      says_and_mends(on_buffer({{"ResourceGetMappedPointer", "SubResourceGetMappedArray"},
                                {"; type=float4", ""},
                                {"fetch; read=src[y * w + x]; write=out[y * w + x]", "cudaMemcpy; from=src; to=out"}}),
                     id, "`pbo` is a buffer"));
  EXPECT_TRUE(is_silent(on_image({{"SubResourceGetMappedArray; name=texels; resource=shared",
                                   "ResourceGetMappedMipmappedArray; name=levels; resource=shared\n"
                                   "cudaGetMipmappedArrayLevel; name=texels; array=levels"}})));
}

TEST(InteropRules, RegisterFlags) {
  const std::string id = "register-flags";
  const Change surface = before(unmap, "cudaCreateSurfaceObject; name=surf; array=texels");
  const Change discards = with("object=pbo", "flags=write_discard");
  EXPECT_TRUE(warns_and_mends(on_buffer({with("object=pbo", "flags=read_only")}), id, "step 7 writes it"));
  EXPECT_TRUE(warns_and_mends(on_image({surface}), id, "cudaGraphicsRegisterFlagsSurfaceLoadStore"));
  EXPECT_TRUE(says_and_mends(on_buffer({with("name=pbo", "from=image"), discards, {"read=src", "read=out"}}), id,
                             "each map may drop its contents"));
  EXPECT_TRUE(is_silent(on_image({surface, with("object=picture", "flags=surface")})));
  EXPECT_TRUE(is_silent(on_buffer({with("name=pbo", "from=image"), discards})));
}

TEST(InteropRules, GlIncomplete) {
  const std::string id = "gl-incomplete";
  const Change mipmapped = with("name=picture", "min_filter=GL_NEAREST_MIPMAP_LINEAR");
  EXPECT_TRUE(says_and_mends(on_image({mipmapped}), id, "(GL's default)"));
  EXPECT_TRUE(says_and_mends(on_image({with("name=picture", "mag_filter=GL_LINEAR")}, "uint4"), id, "GL_RGBA32UI"));
  EXPECT_TRUE(is_silent(on_image({mipmapped, {"glTexImage2D", "glTexStorage2D"}})));
  EXPECT_TRUE(is_silent(on_image({mipmapped, before("draw", "glTexParameter; texture=picture; max_level=0")})));
}

TEST(InteropRules, GlBinding) {
  const std::string id = "gl-binding";
  EXPECT_TRUE(says_and_mends(on_image({with("draw", "unit=2; sampler_unit=0")}), id, "bound to unit 2"));
  EXPECT_TRUE(says_and_mends(on_image({with("draw", "sampler=sampler2D")}, "uint4"), id, "takes a usampler2D"));
  EXPECT_TRUE(says_and_mends(on_image({with("draw", "sampler=sampler2DRect")}), id, "another target"));
  EXPECT_TRUE(is_silent(on_image({with("draw", "unit=2; sampler_unit=2")})));
}

std::vector<std::string> notes_on(const std::string& text) {
  const Report report = run_text(text);
  EXPECT_EQ(report.verdict, Verdict::pass);
  std::vector<std::string> notes;
  notes.reserve(report.findings.size());
  for (const Finding& finding : report.findings) notes.push_back(finding.id + ": " + finding.message);
  return notes;
}

TEST(InteropRules, AvoidableCopy) {
  const auto is_one_note = [](const char* words) {
    return testing::ElementsAre(testing::AllOf(testing::StartsWith("avoidable-copy"), testing::HasSubstr(words)));
  };
  const auto through_host = [](const std::string& frames) {
    return on_buffer(
        {before("glBufferData", "host; name=staging"),
         {"glTexImage2D; name=picture; from=pbo", "glTexImage2D; name=picture\nrepeat; count=" + frames + R"(
                        cudaMemcpy; from=src; to=staging
                        glTexSubImage2D; texture=picture; from=staging
                        end)"}});
  };
  EXPECT_THAT(notes_on(through_host("2")), is_one_note("3072 B go from `src` through the host"));
  EXPECT_THAT(notes_on(through_host("1")), testing::IsEmpty());
  EXPECT_THAT(notes_on(on_image({before("cudaGraphicsGLRegisterImage", "repeat; count=2"),
                                 before("draw", "cudaGraphicsUnregisterResource; resource=shared\nend")})),
              is_one_note("registered again in each frame"));
}

TEST(InteropRules, GlErrorsNameTheirArgument) {
  const Report report =
      run_text(on_image({before("draw", "glTexSubImage2D; texture=picture; from=image; format=GL_RGBA_INTEGER")}));
  ASSERT_THAT(faults_of(report), testing::SizeIs(1));
  EXPECT_THAT(report.findings[0].message, testing::HasSubstr("GL_RGBA32F is no integer format"));
  EXPECT_THAT(report.findings[0].message, testing::HasSubstr("not GL_RGBA_INTEGER"));
}

}  // namespace
}  // namespace texscope::test
