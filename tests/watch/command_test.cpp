// `texscope watch` as a user runs it.
#include <gmock/gmock.h>
#include <tbb/parallel_for_each.h>

#include "core/base/files.hpp"
#include "core/io/npy.hpp"
#include "core/snapshot/snapshot.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/window.hpp"
#include "tests/watch/recordings.hpp"

namespace texscope::test {
namespace {

using namespace testing;

Output replay(const std::string& name, std::vector<std::string> options = {}) {
  options.insert(options.begin(), {"watch", "--replay", recording_path(name)});
  return texscope(options);
}

std::string text_of(const std::string& path) { return read_text(path, 1 << 20); }

TEST(WatchCommand, PassesOutputAndStatusThrough) {
  const Output output =
      texscope({"watch", "--", "sh", "-c", "echo \"$1\"; echo complaint >&2; exit 7", "sh", "--report a b"});
  EXPECT_EQ(output.status, 7);
  EXPECT_EQ(output.out, "--report a b\n");
  EXPECT_THAT(output.err, StartsWith("complaint\ntexscope: "));
}

TEST(WatchCommand, IsNoPassWhenNothingWasRecorded) {
  const Folder folder;
  const Output output = texscope({"watch", "--report", folder.path("r.json"), "--", "true"});
  EXPECT_EQ(output.status, 3);
  EXPECT_THAT(output.err, HasSubstr("Nothing was recorded"));
  EXPECT_THAT(text_of(folder.path("r.json")), HasSubstr("\"verdict\": \"unchecked\""));
}

TEST(WatchCommand, RefusesToShareCuptiWithAProfiler) {
  const Output output =
      run_program({"env", "CUDA_INJECTION64_PATH=/other/tool.so", program_path(), "watch", "--", "true"});
  EXPECT_EQ(output.status, 3);
  EXPECT_THAT(output.err, HasSubstr("profiler"));
}

TEST(WatchCommand, HandsAnInterruptOnAndStillReports) {
  const Output output = texscope({"watch", "--", "sh", "-c", "sleep 0.1; kill -TERM $PPID; exec sleep 20"});
  EXPECT_EQ(output.status, 128 + 15);
  EXPECT_THAT(output.err, HasSubstr("ended by: Terminated"));
}

TEST(WatchCommand, RefusesBadInputBeforeItRunsAnything) {
  const Folder folder;
  const std::string marker = folder.path("ran");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"watch"}, "give either a program"},
      {{"watch", "--", "no-such-program"}, "could not start no-such-program"},
      {{"watch", "--report", folder.path("none/r.json"), "--", "touch", marker}, "no such folder"},
      {{"watch", "--expect", "out", "--", "touch", marker}, "write it like"},
      {{"watch", "--replay", folder.write("text", "a text that is long enough")}, "is not a recording"},
      {{"watch", "--replay", folder.write("new", "texscope watch\n\2")}, "of format 2"},
      {{"watch", "--replay", folder.path("new"), "--record", folder.path("new")}, "would be lost"}};
  for (const auto& [arguments, words] : cases) {
    const Output output = texscope(arguments);
    EXPECT_EQ(output.status, 2) << words;
    EXPECT_THAT(output.err, HasSubstr(words));
  }
  EXPECT_FALSE(std::filesystem::exists(marker));
}

TEST(WatchCommand, SeesTheGlCallsOfAChildProcessAndChangesNothing) {
  const Folder folder;
  const std::vector<std::string> run = {program_path(), "run", "gl-3d-texture", "--device", "model"};
  std::vector<std::string> watched = {"watch", "--record", folder.path("r"), "--"};
  watched.insert(watched.end(), run.begin(), run.end());
  const Output output = texscope(watched);
  EXPECT_THAT(output.out, HasSubstr("pass"));
  std::vector<std::string> functions;
  watch::read_recording(folder.path("r"), [&](const watch::Record& record) {
    if (record.head.op == watch::Op::line) functions.emplace_back(record.tail<watch::SourceLine>());
  });
  EXPECT_THAT(functions, Contains(StartsWith("glTex")));
}

TEST(WatchCommand, ReportsTheCauseTheLineAndTheNumbers) {
  const Folder folder;
  const Output output = replay("cuda13.upload_pitch.fault", {"--report", folder.path("r.json")});
  const std::int64_t line = marked_cases().at("upload_pitch").line;
  EXPECT_EQ(output.status, 1);
  EXPECT_THAT(output.out, HasSubstr(fmt::format(
                              "error [row-pitch] at tests/watch/programs/cuda_cases.cu:{}\n  | cudaMemcpy2D(", line)));
  EXPECT_THAT(output.out, Not(HasSubstr("step ")));
  EXPECT_THAT(text_of(folder.path("r.json")),
              AllOf(HasSubstr("\"written_pitch_bytes\": 400"), HasSubstr("\"read_pitch_bytes\": 512"),
                    HasSubstr(fmt::format("\"line\": {}", line))));
  EXPECT_EQ(replay("cuda13.upload_pitch.fixed").status, 0);
}

/// What the program `upload_pitch` uploads, as ramp.npy, and upside down as flipped.npy.
void write_ramps(const Folder& folder) {
  const Image ramp = Image::zeroed({Scalar::f32}, {100, 20});
  const Image flipped = Image::zeroed(ramp.type, ramp.size);
  for (std::int64_t i = 0; i < ramp.size.count(); ++i) {
    ramp.set({i % 100, i / 100}, 0, static_cast<double>(i + 1));
    flipped.set({i % 100, 19 - i / 100}, 0, static_cast<double>(i + 1));
  }
  write_npy(folder.path("ramp.npy"), ramp);
  write_npy(folder.path("flipped.npy"), flipped);
}

TEST(WatchCommand, ComparesAResourceWithAFile) {
  const Folder folder;
  write_ramps(folder);
  for (const std::string name : {"out", "texture", "image"}) {
    EXPECT_EQ(replay("cuda13.upload_pitch.fixed", {"--expect", name + "=" + folder.path("ramp.npy")}).status, 0)
        << name;
    const Output output = replay("cuda13.upload_pitch.fixed", {"--expect", name + "=" + folder.path("flipped.npy")});
    EXPECT_EQ(output.status, 1);
    EXPECT_THAT(output.out, HasSubstr("error [flip]"));
  }
  EXPECT_EQ(replay("cupy.floor_division.fixed", {"--expect", "result=" + folder.path("ramp.npy")}).status, 0);
  const Output unknown = replay("cuda13.upload_pitch.fixed", {"--expect", "textur=" + folder.path("ramp.npy")});
  EXPECT_EQ(unknown.status, 2);
  EXPECT_THAT(unknown.err, HasSubstr("did you mean `texture`"));
}

TEST(WatchCommand, WritesAScenarioThatShowsTheSameCause) {
  const Folder folder;
  const std::string file = folder.path("calls.toml");
  for (const std::string name :
       {"kernel_ignores_pitch", "rows_in_texels", "tex3d_on_layers", "two_streams", "no_mip_levels"}) {
    replay("cuda13." + name + ".fault", {"--scenario", file});
    EXPECT_THAT(texscope({"run", file, "--device", "model"}).out,
                HasSubstr("error [" + marked_cases().at(name).cause + "]"));
  }
  replay("cuda13.graph_of_nothing.fixed", {"--scenario", file});
  EXPECT_EQ(texscope({"run", file, "--device", "model"}).status, 0);
}

TEST(WatchCommand, PacksDataAndSourceOnlyWhenAsked) {
  const Folder folder;
  const std::string file = folder.path("s.zip");
  for (const bool with_data : {false, true}) {
    std::vector<std::string> options = {"--snapshot", file};
    if (with_data) options.emplace_back("--with-data");
    ASSERT_EQ(replay("cuda13.upload_pitch.fault", options).status, 1);
    const snapshot::Snapshot saved = snapshot::read(file);
    ASSERT_THAT(saved.report.findings, ElementsAre(Field(&Finding::id, "row-pitch")));
    EXPECT_EQ(std::ranges::count(saved.report.findings[0].facts, "statement", &Fact::name), with_data ? 1 : 0);
    EXPECT_THAT(saved.report.calls,
                Contains(AllOf(Field(&CallRecord::function, "cudaMemcpy2D"),
                               Field(&CallRecord::origin, saved.report.findings[0].place.value()))));
    const Image& texture = saved.report.checks.at(0).actual().image;
    // The second row starts 512 B into rows that were packed.
    EXPECT_EQ(texture.empty() ? 0 : texture.value({0, 1}, 0), with_data ? 129 : 0);
  }
}

std::string faults_program() { return std::filesystem::path(program_path()).replace_filename("watch_faults"); }

/// The C++ cases whose mistake may make a kernel fault, or the others.
void expect_named_and_twins_untouched(bool faulting) {
  const std::set<std::string> risky = {"bound_past_the_end", "byte_pitch_on_floats", "error_comes_late",
                                       "pool_memory_freed",  "surface_x_in_texels",  "texture_destroyed"};
  const auto check = [&](const std::pair<std::string, Marked>& each) {
    const auto& [name, mark] = each;
    if (mark.python || risky.contains(name) != faulting) return;
    const Output plain = run_program({faults_program(), name, "fixed"});
    const Output twin = texscope({"watch", "--", faults_program(), name, "fixed"});
    EXPECT_EQ(twin.status, 0) << twin.err;
    EXPECT_EQ(twin.out, plain.out) << name;
    EXPECT_THAT(texscope({"watch", "--", faults_program(), name, "fault"}).err,
                ContainsRegex(fmt::format("\\[{}\\] at [^ ]*\\.cu:{}[^0-9]", mark.cause, mark.line)));
  };
  const std::map<std::string, Marked> cases = marked_cases();
  if (faulting) {
    std::ranges::for_each(cases, check);
  } else {
    tbb::parallel_for_each(cases, check);
  }
}

TEST(WatchOnTheGpu, NamesEachMistakeAndLeavesItsTwinAsItIs) {
  REQUIRE_GPU();
  expect_named_and_twins_untouched(false);
}

TEST(KernelFaults, AreNamedInAWatchedProgram) {
  REQUIRE_GPU();
  expect_named_and_twins_untouched(true);
}

TEST(WatchOnTheGpu, WarnsBeforeACrashAndFollowsChildProcesses) {
  REQUIRE_GPU();
  const Output output =
      texscope({"watch", "--", "sh", "-c", R"("$0" upload_pitch fault; "$0" pointer_as_array fault; echo after >&2)",
                faults_program()});
  EXPECT_THAT(output.err, ContainsRegex("may crash.*after.*\\[row-pitch\\]"));
}

TEST(WatchOnTheGpu, ComparesAResourceWithAFile) {
  REQUIRE_GPU();
  const Folder folder;
  write_ramps(folder);
  const auto expecting = [&](const char* file) {
    return texscope({"watch", "--expect", "out=" + folder.path(file), "--", faults_program(), "upload_pitch", "fixed"});
  };
  EXPECT_EQ(expecting("ramp.npy").status, 0);
  EXPECT_THAT(expecting("flipped.npy").err, HasSubstr("error [flip]"));
}

TEST_F(Window, OnTheGpuOpensAWatchedProgramsFindings) {
  REQUIRE_GPU();
  start();
  click("File");
  click("Watch a program...");
  fill("The command", faults_program() + " upload_pitch fault");
  screen->keep_shot("watch-live");
  EXPECT_THAT(seen(), AllOf(HasSubstr("row-pitch"), HasSubstr("cuda_cases.cu")));
}

TEST(WatchOnTheGpu, CapturesAChosenLaunch) {
  REQUIRE_GPU();
  const Folder folder;
  texscope({"watch", "--launch", "400", "--snapshot", folder.path("s.zip"), "--with-data", "--", faults_program(),
            "never_filled", "fixed"});
  const CheckResult texture = snapshot::read(folder.path("s.zip")).report.checks.at(0);
  EXPECT_THAT(texture.actual().detail, EndsWith("at launch 400"));
  EXPECT_EQ(texture.actual().image.value({2, 1}, 0), 103);
}

}  // namespace
}  // namespace texscope::test
