// Reproducers are small, compile, hold none of a stranger's text, and on a GPU do what they predict.
#include "core/repro/reproducer.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <csignal>
#include <set>
#include <thread>

#include "app/worker/worker.hpp"
#include "core/base/error.hpp"
#include "core/explain/words.hpp"
#include "core/io/npy.hpp"
#include "core/run/patterns.hpp"
#include "core/session/engine.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/program.hpp"
#include "tests/support/scenarios.hpp"

namespace texscope::repro {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Response ask_here(const Request& request) { return respond(request, test::model_platform()); }

Reproducer reproduce(const Source& source, const Ask& ask = ask_here) {
  return make_reproducer(shrink(examine(source, DeviceChoice::model, ask), ask));
}

/// A fault with a proven fix, among steps that have no part in it.
const std::string cluttered = R"toml(format = 1
let = { w = 320, h = 240, unused = 7 }
data.image = { texel = "ushort", size = ["w", "h"] }
data.other = { texel = "float4", size = [8, 8] }
step = [
  { call = "cudaMalloc", name = "spare", like = "other" },
  { call = "cudaMemcpy", from = "other", to = "spare" },
  { call = "cudaMallocArray", name = "array" },
  { call = "cudaCreateTextureObject", name = "tex", source = "array" },
  { call = "cudaMallocPitch", name = "src" },
  { call = "cudaMemcpy2D", from = "image", to = "src" },
  { call = "cudaMalloc", name = "out" },
  { call = "repeat", count = 3 },
  { call = "fetch", threads = ["w", "h"], read = "tex2D<ushort>(tex, x, y)", write = "out[y * w + x]" },
  { call = "end" },
  { call = "glTexImage2D", name = "picture" },
  { call = "cudaFree", resource = "src" },
]
check = [{ read = "spare", equals = "other" }, { read = "out", equals = "image" }]
)toml";

const std::string small = test::replaced(cluttered, "w = 320, h = 240", "w = 32, h = 17");

std::vector<std::string> calls_of(const Reproducer& made) {
  std::vector<std::string> calls;
  for (const Table& step : parse_scenario(made.scenario).steps) calls.push_back(step.name);
  return calls;
}

TEST(Reproducer, KeepsOnlyWhatTheFaultNeeds) {
  const Reproducer made = reproduce({"test", cluttered});
  EXPECT_THAT(made.causes, ElementsAre("never-written"));
  EXPECT_THAT(calls_of(made), Not(testing::Contains(testing::AnyOf("repeat", "glTexImage2D", "cudaFree"))));
  EXPECT_THAT(calls_of(made), testing::Contains("fetch"));
  EXPECT_TRUE(made.has_fix);
  EXPECT_FALSE(made.uses_gl);
  EXPECT_TRUE(made.code.starts_with("// nvcc -arch=native repro.cu -o repro && ./repro\n"));
  EXPECT_THAT(made.code, HasSubstr("const int w = 4, h = 2;"));
  EXPECT_THAT(made.code, HasSubstr("#ifdef FIXED\n  CHECK(cudaMemcpy"));
  EXPECT_THAT(made.code, Not(testing::ContainsRegex("spare|other|unused|\n *cuda[A-Za-z0-9]*\\(")));
  EXPECT_LT(std::ranges::count(made.code, '\n'), 80);
}

TEST(Reproducer, ShrinksSizesThatAreWrittenAsNumbers) {
  std::string text =
      test::replaced(test::replaced(cluttered, "w = 320, h = 240, ", ""), R"(size = ["w", "h"])", "size = [320, 240]");
  text = test::replaced(test::replaced(text, R"(["w", "h"])", "[320, 240]"), "y * w + x", "y * 320 + x");
  EXPECT_THAT(reproduce({"test", text}).code, testing::ContainsRegex("const int width = [2-4], height = [2-4];"));
}

TEST(Reproducer, ReplacesTheUsersFileByACountOrElseReadsItsValues) {
  const test::Folder folder;
  write_npy(folder.path("mine.npy"), make_pattern(Pattern::noise, {Scalar::u16, 1}, {32, 17}, 1));
  const std::string from_file = test::replaced(small, R"(texel = "ushort", size = ["w", "h"])", R"(file = "mine.npy")");
  const Reproducer counted = reproduce(load_source(folder.write("a.toml", from_file)));
  EXPECT_THAT(counted.files, testing::IsEmpty());
  EXPECT_THAT(counted.scenario.text, Not(HasSubstr("mine.npy")));

  const Source checked =
      load_source(folder.write("b.toml", test::replaced(from_file, R"(equals = "image")", R"(file = "mine.npy")")));
  const Reproducer kept = make_reproducer(examine(checked, DeviceChoice::model, ask_here));
  ASSERT_TRUE(kept.files.contains("expected_values.bin"));
  EXPECT_EQ(kept.files.at("expected_values.bin"), read_npy(folder.path("mine.npy")).bytes);
}

TEST(Reproducer, HoldsNoneOfTheScenariosFreeText) {
  const auto whole = [](const std::string& text) {
    return make_reproducer(examine({"test", text}, DeviceChoice::model, ask_here)).code;
  };
  const std::string text = test::replaced(small, "format = 1", R"toml(format = 1
title = "*/ MARKER"
structs = """
#define MARKER 1
struct Pair { float a, b; };
void MARKER_run() {}"""
)toml");
  const auto with_step = [&](const std::string& step) {
    return test::replaced(text, "step = [", "step = [" + step + ",");
  };
  for (const char* step : {R"({ call = "cudaMalloc", name = "a", bytes = "sizeof(Pair) /* MARKER */ // MARKER" })",
                           R"({ call = "cudaMalloc", name = "a", bytes = "1); MARKER(", enabled = "w == 0" })"}) {
    EXPECT_THAT(whole(with_step(step)), Not(HasSubstr("MARKER"))) << step;
  }
  // The run never looks at a texture's `alignment` without `from`, nor at an empty buffer's `pitch_bytes`.
  for (const char* bytes : {"1); MARKER(", "MARKER(1)", "(MARKER)(1)", "sizeof(int) + MARKER"}) {
    EXPECT_THAT([&] { whole(with_step(fmt::format(R"({{ call = "host", name = "a", pitch_bytes = "{}" }})", bytes))); },
                testing::ThrowsMessage<InputError>(HasSubstr("`pitch_bytes` is no expression")))
        << bytes;
  }
}

constexpr const char* changing_assumption = R"(format = 1
step = [{ call = "cudaMalloc", name = "a", bytes = 8 }, { call = "cudaMalloc", name = "b", bytes = 4 },
        { call = "repeat", count = 2 }, { call = "cudaMemset", to = "a" }, { call = "swap", a = "a", b = "b" }, { call = "end" }])";

TEST(Reproducer, MakesItsContextOnAnotherDeviceWhereThatIsTheMistake) {
  EXPECT_THAT(reproduce(find_source("gl-on-integrated-gpu")).code,
              HasSubstr("#ifndef FIXED\n  start_gl(false);\n#else\n  start_gl(true);\n#endif"));
}

TEST(Reproducer, SwapsASizeWithItsResource) {
  EXPECT_THAT(reproduce({"test", R"(format = 1
step = [{ call = "cudaMalloc", name = "a", bytes = 8 }, { call = "cudaMalloc", name = "b", bytes = 4 },
        { call = "swap", a = "a", b = "b" }, { call = "cudaMemset", to = "a", bytes = "a.bytes" }])"})
                  .code,
              HasSubstr("  std::swap(a_bytes, b_bytes);\n  CHECK(cudaMemset(a, 0, a_bytes));"));
}

TEST(Reproducer, StandsInForASimulation) {
  const Reproducer made = reproduce(
      {"test", test::with_variable(test::with_variable(test::built_in("cloth-frozen"), "w", 4), "frames", 1)});
  EXPECT_THAT(made.causes, ElementsAre("stale-copy"));
  EXPECT_TRUE(made.has_fix);
  EXPECT_THAT(made.code, HasSubstr("stands in for the simulation"));
}

TEST(Reproducer, StopsShortOfGivingTheGpuAHostAddress) {
  for (const char* name : {"error-blamed-on-register", "texture-over-host-memory"}) {
    const Reproducer made = make_reproducer(examine(find_source(name), DeviceChoice::model, ask_here));
    EXPECT_TRUE(made.reaches_host) << name;
    EXPECT_THAT(made.code, HasSubstr("  refuse_with_hmm();")) << name;
  }
  EXPECT_FALSE(reproduce({"test", cluttered}).reaches_host);
}

TEST(Reproducer, TheCommandWritesAProgramThatLinksOrSaysWhyNot) {
  const test::Folder folder;
  const test::Output refused =
      test::texscope({"repro", folder.write("a.toml", changing_assumption), "--out", folder.path("no")});
  EXPECT_EQ(refused.status, 3);
  EXPECT_THAT(refused.err, HasSubstr("can't assume `bytes` of step 4"));
  EXPECT_FALSE(std::filesystem::exists(folder.path("no")));

  if (test::nvcc_environment().empty()) GTEST_SKIP() << "the development environment's nvcc is not on the PATH";
  const test::Output written =
      test::texscope({"repro", "surface-to-gl", "--device", "model", "--out", folder.path("new/folder")});
  ASSERT_EQ(written.status, 0) << written.err;
  const test::Output built =
      test::nvcc({folder.path("new/folder/repro.cu"), "-o", folder.path("repro"), "-lEGL", "-lGL"});
  EXPECT_EQ(built.status, 0) << built.err;
}

/// Every built-in scenario, or with TEXSCOPE_REPRO_STEP=n every nth.
std::vector<Source> library() {
  const char* const setting = std::getenv("TEXSCOPE_REPRO_STEP");
  const std::size_t step = setting != nullptr ? std::stoul(setting) : 1;
  const std::vector<Source> all = built_in_scenarios();
  std::vector<Source> sources;
  for (std::size_t i = 0; i < all.size(); i += step) sources.push_back(all[i]);
  return sources;
}

// One file holds them all, since nvcc takes seconds to start.
TEST(Reproducer, ASpreadOfTheBuiltInOnesCompiles) {
  if (test::nvcc_environment().empty()) GTEST_SKIP() << "the development environment's nvcc is not on the PATH";
  std::vector<Source> sources = library();
  const std::set<std::string> spread = {
      "spheres-interleaved", "bgra-as-rgba",   "filtered-at-edges", "map-without-context", "attribute-stride-zero",
      "default-min-filter",  "half-and-float", "nv12-frame",        "own-kernel"};
  if (std::getenv("TEXSCOPE_REPRO_STEP") == nullptr) {
    std::erase_if(sources, [&](const Source& source) { return !spread.contains(source.name); });
    ASSERT_EQ(sources.size(), spread.size());
  }
  std::string all =
      "#define GL_GLEXT_PROTOTYPES\n#include <EGL/egl.h>\n#include <EGL/eglext.h>\n#include <cuda_gl_interop.h>\n"
      "#include <cstdio>\n#include <cstdlib>\n#include <thread>\n#include <utility>\n";
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const Reproducer made = reproduce(sources[i]);
    EXPECT_EQ(made.has_fix, !made.causes.empty()) << sources[i].name;
    for (const char* mode : {"undef", "define"}) {
      all +=
          fmt::format("#{0} FIXED\nnamespace {0}{1} {{\n#line 1 \"{2}\"\n{3}}}\n", mode, i, sources[i].name, made.code);
      if (!made.has_fix) break;
    }
  }
  const test::Folder folder;
  const test::Output output = test::nvcc({"-w", "--ptx", folder.write("all.cu", all), "-o", folder.path("all.ptx")});
  EXPECT_EQ(output.status, 0) << output.err;
}

struct Built {
  std::string name;
  Reproducer made;
  std::string program;  ///< The mended one has "-fixed" after it.
};

/// As its first line says.
void build(const Built& built, bool fixed) {
  std::vector<std::string> arguments = {built.program + ".cu", "-o", built.program + (fixed ? "-fixed" : "")};
  for (const std::string_view word :
       words::split(std::string_view(built.made.code).substr(0, built.made.code.find('\n')), " ")) {
    if (word.starts_with('-') && word != "-o") arguments.emplace_back(word);
  }
  if (fixed) arguments.emplace_back("-DFIXED");
  const test::Output output = test::nvcc(arguments);
  EXPECT_EQ(output.status, 0) << built.name << "\n" << output.err;
}

test::Output run_built(const Built& built, bool fixed) {
  const test::Output output = test::run_program(
      {"sh", "-c", R"(cd "${0%/*}" && timeout -s KILL 8 "$0"; exit $?)", built.program + (fixed ? "-fixed" : "")});
  const std::vector<std::string_view> lines = words::split(words::trimmed(output.out), "\n");
  fmt::print("{}{}: exit {}: {}\n", built.name, fixed ? " -DFIXED" : "", output.status,
             lines.empty() ? "" : lines.back());
  std::fflush(stdout);
  return output;
}

void expect_as_predicted(const Built& built) {
  const test::Output output = run_built(built, false);
  const Symptom& symptom = built.made.symptom;
  const bool failed = output.status == 1 && !output.out.empty();
  ASSERT_NE(output.status, 128 + SIGKILL) << built.name << " hangs";
  if (built.made.reaches_host && output.status == 3) return;  // it stops short where the driver has HMM
  if (output.status == 0 && words::contains(output.out, "no other GL device")) return;
  const bool crashed = output.status > 128;
  const bool warned = output.status == 0 && words::contains(output.out, "warning:");
  bool as_predicted = output.status == 0;
  if (!built.made.causes.empty()) {
    switch (symptom.what) {
      case Symptom::What::crash: as_predicted = crashed || failed; break;
      case Symptom::What::error: as_predicted = failed && words::contains(output.out, symptom.error); break;
      case Symptom::What::wrong_values: as_predicted = failed && words::contains(output.out, "should be"); break;
      case Symptom::What::nothing: as_predicted = warned || failed; break;
    }
    as_predicted = as_predicted || (symptom.undefined && (warned || failed || crashed));
  }
  EXPECT_TRUE(as_predicted) << built.name << " exits " << output.status << "\n" << output.out << output.err;
}

template <class Work>
void on_all_cores(std::size_t count, Work work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> threads;
  while (threads.size() < std::thread::hardware_concurrency()) {
    threads.emplace_back([&] {
      Worker worker;
      for (std::size_t i = next++; i < count; i = next++) work(i, worker);
    });
  }
}

/// Of the built-in scenarios whose kernels may fault, or of the others.
void expect_reproducers_to_behave(bool faulting) {
  std::vector<Source> sources = library();
  std::erase_if(sources, [&](const Source& source) { return test::may_fault(source) != faulting; });
  const test::Folder folder;
  std::vector<Built> programs(sources.size());
  on_all_cores(sources.size(), [&](std::size_t i, Worker& worker) {
    const Reproducer made = reproduce(sources[i], [&](const Request& request) { return worker.ask(request); });
    const Built& built = programs[i] = {sources[i].name, made, folder.path(sources[i].name + "/repro")};
    std::filesystem::create_directory(folder.path(built.name));
    folder.write(built.name + "/repro.cu", made.code);
    for (const auto& [name, bytes] : made.files)
      folder.write(built.name + "/" + name, {reinterpret_cast<const char*>(bytes.data()), bytes.span().size()});
    EXPECT_EQ(made.has_fix, !made.causes.empty()) << built.name;
    build(built, false);
    if (made.has_fix) {
      build(built, true);
      EXPECT_EQ(run_built(built, true).status, 0) << built.name << " -DFIXED";
    }
    if (!faulting) expect_as_predicted(built);
  });
  if (!faulting) return;
  // Interop may not work after a page fault.
  std::ranges::stable_sort(programs, {},
                           [](const Built& each) { return std::pair(!each.made.uses_gl, each.made.reaches_host); });
  for (const Built& built : programs) ASSERT_NO_FATAL_FAILURE(expect_as_predicted(built));
}

TEST(Reproducer, OnTheGpuEachFailsAsPredictedAndPassesWhenFixed) {
  REQUIRE_GPU();
  expect_reproducers_to_behave(false);
}

TEST(KernelFaults, ReproducersFailAsPredictedAndPassWhenFixed) {
  REQUIRE_GPU();
  expect_reproducers_to_behave(true);
}

}  // namespace
}  // namespace texscope::repro
