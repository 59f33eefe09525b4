// Correct code raises no alarm, however much of it is left out, and a fault is laid at the code that has it.
#include <gmock/gmock.h>

#include "core/paste/paste.hpp"
#include "tests/support/scenarios.hpp"

namespace texscope::paste {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Correct, with pitched memory on both sides.
const std::string pitched_program =
    R"(__global__ void dim(cudaTextureObject_t in, float* dst, size_t step, int cols, int rows) {
  int c = blockIdx.x * blockDim.x + threadIdx.x;
  int r = blockIdx.y * blockDim.y + threadIdx.y;
  if (c >= cols || r >= rows) return;
  float* line = (float*)((char*)dst + r * step);
  line[c] = 0.5f * tex2D<float>(in, c + 0.5f, r + 0.5f);
}
int main() {
  const int across = 70, down = 37;
  std::vector<float> image(across * down), result(across * down);
  float *src, *dst_gpu;
  size_t src_step, dst_step;
  cudaMallocPitch(&src, &src_step, across * sizeof(float), down);
  cudaMallocPitch(&dst_gpu, &dst_step, across * sizeof(float), down);
  cudaMemcpy2D(src, src_step, image.data(), across * 4, across * 4, down, cudaMemcpyHostToDevice);
  cudaResourceDesc what = {};
  what.resType = cudaResourceTypePitch2D;
  what.res.pitch2D.devPtr = src;
  what.res.pitch2D.desc = cudaCreateChannelDesc<float>();
  what.res.pitch2D.width = across;
  what.res.pitch2D.height = down;
  what.res.pitch2D.pitchInBytes = src_step;
  cudaTextureDesc how = {};
  cudaTextureObject_t object = 0;
  cudaCreateTextureObject(&object, &what, &how, nullptr);
  dim<<<dim3((across + 7) / 8, (down + 7) / 8), dim3(8, 8)>>>(object, dst_gpu, dst_step, across, down);
  cudaMemcpy2D(result.data(), across * 4, dst_gpu, dst_step, across * 4, down, cudaMemcpyDeviceToHost);
})";

/// Correct, with a reference over linear memory.
const std::string linear_program = R"(texture<float> samples;
__global__ void negate(float* out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = -tex1Dfetch(samples, i);
}
int main() {
  const int count = 300, capacity = 300;
  float values[capacity], *in, *out;
  cudaMalloc(&in, capacity * sizeof(float));
  cudaMalloc(&out, capacity * sizeof(float));
  cudaMemcpy(in, values, count * sizeof(float), cudaMemcpyHostToDevice);
  cudaBindTexture(0, samples, in, count * sizeof(float));
  negate<<<3, 128>>>(out, count);
})";

Report judged(const std::string& code) { return test::run_text(read_pasted(code, "post.cu", false).scenario); }

std::string lone_kernel(const std::string& statement) {
  return "__global__ void k(cudaTextureObject_t t, float* out, int w, int h, int depth, int layer) {\n"
         "int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n"
         "if (x >= w || y >= h) return;\n" +
         statement + "\n}";
}

TEST(PastedCorrectCode, ALoneKernelGetsTheSetupThatItsFetchTakes) {
  for (const char* statement :
       {"out[y * w + x] = tex3D<float>(t, x, y, layer);", "out[y * w + x] = tex2DLayered<float>(t, x, y, layer);",
        "out[y * w + x] = tex1DLayered<float>(t, x, y);", "out[y * w + x] = texCubemap<float>(t, 1.0f, x, y);",
        "out[y * w + x] = tex1D<float>(t, x);",
        "for (int z = 0; z < depth; ++z) out[(z * h + y) * w + x] = tex3D<float>(t, x, y, z);"}) {
    const Report report = judged(lone_kernel(statement));
    EXPECT_THAT(report.findings, IsEmpty()) << statement;
    EXPECT_NE(report.verdict, Verdict::fail) << statement;
  }
}

TEST(PastedCorrectCode, SuppliedMemoryHasTheChannelsThatTheKernelStepsOver) {
  EXPECT_THAT(judged(lone_kernel("out[3 * (y * w + x) + 2] = tex2D<float>(t, x, y);")).findings, IsEmpty());
}

TEST(PastedCorrectCode, WhatRestsOnAGuessedSizeIsNotAnError) {
  const Report report = judged(lone_kernel("out[(y + 3) * w + x] = tex2D<float>(t, x, y);"));
  EXPECT_THAT(test::faults_of(report), IsEmpty());
  EXPECT_EQ(report.verdict, Verdict::unchecked);
  EXPECT_THAT(report.findings.at(0).message, HasSubstr("could not be checked"));
}

TEST(PastedCorrectCode, AMissingLaunchGetsTheSizesAndThePitchOfItsMemory) {
  EXPECT_EQ(judged(pitched_program).verdict, Verdict::pass);
  const Report report = judged(test::replaced(pitched_program, "  dim<<<", "  // dim<<<"));
  EXPECT_THAT(report.findings, IsEmpty());
  EXPECT_EQ(report.verdict, Verdict::pass);
}

TEST(PastedCorrectCode, RoomToSpareIsNeitherChannelsNorAShortCopy) {
  for (const std::string capacity : {"512", "600", "900", "1200"}) {
    const Report report = judged(test::replaced(linear_program, "capacity = 300", "capacity = " + capacity));
    EXPECT_THAT(report.findings, IsEmpty()) << capacity;
    EXPECT_EQ(report.verdict, Verdict::pass) << capacity;
  }
}

TEST(PastedCorrectCode, FramesInOneBufferAreNotChannels) {
  EXPECT_THAT(judged(R"(float* clip = new float[3 * 32 * 20];
cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
cudaMallocArray(&array, &format, 32, 20);
for (int i = 0; i < 3; ++i) cudaMemcpy2DToArray(array, 0, 0, clip + i * 32 * 20, 128, 128, 20, cudaMemcpyHostToDevice);)")
                  .findings,
              IsEmpty());
}

TEST(PastedCorrectCode, ADownloadMayTakeMoreThanTheKernelWrote) {
  const std::string code =
      test::replaced(linear_program, "(out, count);",
                     "(out, count / 4);\ncudaMemcpy(values, out, sizeof(values), cudaMemcpyDeviceToHost);");
  EXPECT_THAT(judged(code).findings, IsEmpty());
}

/// The code has one fault, at that line, and the change that mends it has `change` in it.
void expect_fault(const std::string& code, const char* cause, int line, const char* change) {
  SCOPED_TRACE(change);
  Report report = judged(code);
  std::erase_if(report.findings, [](const Finding& each) { return each.id == "earlier-error"; });
  ASSERT_THAT(test::faults_of(report), ElementsAre(cause));
  EXPECT_NE(report.verdict, Verdict::pass);
  EXPECT_EQ(test::fact_of(report.findings[0], line_fact), line);
  EXPECT_THAT(text_of_fact(report.findings[0], change_fact), HasSubstr(change));
}

void expect_undone(const char* right, const char* wrong, const char* cause, int line) {
  expect_fault(test::replaced(pitched_program, right, wrong), cause, line, right);
}

TEST(PastedFaults, AWrongGuardOrIndexIsBlamedAndNotTheAllocation) {
  expect_undone("c >= cols || r >= rows", "c > cols || r > rows", "range-overrun", 4);
  expect_undone("c >= cols || r >= rows", "c >= cols && r >= rows", "range-overrun", 4);
  expect_undone("blockDim.y + threadIdx.y", "blockDim.y + threadIdx.x", "write-collision", 3);
  expect_undone("dst_step, across, down);", "dst_step, down, across);", "range-overrun", 26);
  expect_fault(test::replaced(pitched_program, "&dst_step, across * sizeof(float), down",
                              "&dst_step, across * sizeof(float), down - 1"),
               "range-overrun", 14, "across * sizeof(float), down);");
}

TEST(PastedFaults, AMissingGuardIsWrittenInTheKernelsOwnNames) {
  const std::string code = test::replaced(linear_program, "values[capacity]", "values[count]");
  expect_fault(test::replaced(code, "if (i < count) ", "assert(count > 0); "), "range-overrun", 13,
               "if (i >= count) return;");
}

TEST(PastedFaults, AWrongPitchIsNotMendedByDroppingRows) {
  const std::string inner = test::replaced(pitched_program, "r >= rows", "r >= rows - 1");
  expect_fault(test::replaced(inner, "(float*)((char*)dst + r * step)", "dst + (r + 1) * step"), "row-pitch", 5,
               "(char*)dst + r * step + step");
}

TEST(PastedFaults, AChangeIsNotShownWhereALoopGivesTheArgumentSeveralValues) {
  const Report report = judged(R"(cudaStream_t lane[2];
for (int i = 0; i < 2; ++i) cudaStreamCreate(&lane[i]);
for (int i = 0; i < 2; ++i) {
  cudaMemcpyAsync(d, h, 64, cudaMemcpyHostToDevice, lane[i]);
  cudaMemcpyAsync(back, d, 64, cudaMemcpyDeviceToHost, lane[1 - i]);
  cudaDeviceSynchronize();
})");
  ASSERT_THAT(test::faults_of(report), ElementsAre("stream-order"));
  EXPECT_THAT(text_of_fact(report.findings[0], change_fact), testing::Not(HasSubstr("lane[0]);")));
}

TEST(PastedFaults, SwappedPitchesAreMendedInOneChange) {
  expect_undone("across * 4, dst_gpu, dst_step", "dst_step, dst_gpu, across * 4", "row-pitch", 27);
}

TEST(PastedFaults, AHostPointerIsReplacedAtTheLaunch) {
  expect_undone("(object, dst_gpu, ", "(object, result.data(), ", "host-pointer", 5);
}

TEST(PastedFaults, HalfATexelIsAddedToALoopsCoordinateToo) {
  const std::string code = R"(texture<float, 3> volume;
__global__ void k(float* out) {
  for (int z = 0; z < 4; ++z) out[(z * 6 + threadIdx.y) * 8 + threadIdx.x] = tex3D(volume, threadIdx.x + 0.5f, threadIdx.y + 0.5f, z);
}
cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
cudaMalloc3DArray(&array, &format, make_cudaExtent(8, 6, 4));
load(array);
volume.filterMode = cudaFilterModeLinear;
cudaBindTextureToArray(volume, array);
k<<<1, dim3(8, 6)>>>(out);)";
  expect_fault(code, "half-texel", 3, "z + 0.5f)");
  expect_fault(test::replaced(code, "threadIdx.x + 0.5f", "threadIdx.x"), "half-texel", 3,
               "threadIdx.x + 0.5f, threadIdx.y + 0.5f, z + 0.5f)");
}

TEST(PastedFaults, SomeShowOnlyInTheSource) {
  expect_fault(test::replaced(linear_program, "cudaMemcpy(in", "cudaMemcpy(&in"), "host-pointer", 11,
               "cudaMemcpy(in, ");
  expect_undone("cudaTextureDesc how = {};", "cudaTextureDesc how;", "refused-call", 23);
  const std::string uncreated =
      test::replaced(pitched_program, "cudaCreateTextureObject", "// cudaCreateTextureObject");
  expect_fault(uncreated, "never-written", 26, "");
  expect_fault(test::replaced(linear_program, "cudaBindTexture", "// cudaBindTexture"), "never-written", 13, "");
  EXPECT_THAT(test::faults_of(judged(test::replaced(uncreated, "// cudaCreateTextureObject", "create"))), IsEmpty());
}

TEST(PastedFaults, GlCallsNeedTheWindowFirst) {
  const std::string setup = "void setup() {\nglGenBuffers(1, &vbo);\n}\n";
  expect_fault(setup + R"(int main() { setup(); glutCreateWindow("a"); })", "gl-context", 2, "");
  EXPECT_THAT(judged(setup + R"(int main() { glutCreateWindow("a"); setup(); glutCreateWindow("b"); })").findings,
              IsEmpty());
}

}  // namespace
}  // namespace texscope::paste
