// Commands that are interrupted, killed, or lose their worker, GL or driver.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <sys/stat.h>

#include <csignal>
#include <fstream>
#include <regex>

#include "core/base/files.hpp"
#include "tests/support/beside.hpp"
#include "tests/support/program.hpp"

namespace texscope::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::vector<pid_t> children_of(pid_t parent) {
  std::ifstream list(fmt::format("/proc/{0}/task/{0}/children", parent));
  return {std::istream_iterator<pid_t>(list), {}};
}

/// One that has ended and waits to be collected has no command line.
bool is_running(pid_t id) { return std::ifstream(fmt::format("/proc/{}/cmdline", id)).get() != EOF; }

/// A command whose standard error is a terminal.
class OnATerminal : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(unlockpt(terminal_), 0); }
  void TearDown() override { close(terminal_); }

  void start(std::vector<std::string> words) {
    fs::create_directory(folder.path("tmp"));
    words.insert(words.begin(), {"env", "TMPDIR=" + folder.path("tmp"), program_path()});
    command.emplace(words, folder.path("out"), ptsname(terminal_));
  }

  /// Its data is a pipe that nobody writes to.
  std::string hanging_scenario() const {
    mkfifo(folder.path("never.npy").c_str(), 0600);
    return folder.write("hangs.toml", "format = 1\n[data.image]\nfile = \"never.npy\"\n");
  }

  testing::AssertionResult shows(const std::string& pattern) {
    const bool came = eventually([&] {
      std::array<char, 4096> piece{};
      shown_.append(piece.data(), std::max<ssize_t>(read(terminal_, piece.data(), piece.size()), 0));
      return std::regex_search(shown_, std::regex(pattern));
    });
    return testing::AssertionResult(came) << "the terminal shows " << shown_;
  }

  int wait_status() {
    return eventually([&] { return command->ended().has_value(); }) ? *command->ended() : -1;
  }
  void press_ctrl_c() const { kill(-command->id(), SIGINT); }

  Folder folder;
  std::optional<Beside> command;

 private:
  int terminal_ = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  std::string shown_;
};

TEST_F(OnATerminal, ALongRunShowsItsProgressAndCtrlCEndsItWithItsWorker) {
  start({"run", "two-textures", hanging_scenario(), "--device", "model"});
  ASSERT_TRUE(shows(R"(2 of 2: running .*, \d+ s)"));
  const pid_t worker = children_of(command->id()).at(0);
  press_ctrl_c();
  EXPECT_TRUE(shows("texscope: cancelled"));
  EXPECT_EQ(wait_status(), SIGINT);
  EXPECT_TRUE(eventually([&] { return !is_running(worker); }));
  EXPECT_THAT(read_text(folder.path("out"), 1 << 20), HasSubstr("two-textures"));
}

TEST_F(OnATerminal, CtrlCInASweepGivesTheValuesSoFar) {
  start({"run", "pitch-ignored", "--sweep", "w=1..16000", "--device", "model", "--json"});
  ASSERT_TRUE(shows(R"((\d\d|[2-9]) of 16000: sweeping w)"));
  press_ctrl_c();
  EXPECT_EQ(wait_status(), SIGINT);
  const auto report = nlohmann::json::parse(read_text(folder.path("out"), 1 << 20));
  EXPECT_EQ(report.at("cancelled"), true);
  EXPECT_EQ(report.at("sweep").at("points").at(0).at("value"), 1);
}

TEST_F(OnATerminal, AKilledWorkerIsReported) {
  start({"repro", hanging_scenario(), "--out", folder.path("")});
  ASSERT_TRUE(eventually([&] { return !children_of(command->id()).empty(); }));
  kill(children_of(command->id()).at(0), SIGKILL);
  EXPECT_TRUE(shows("the worker process stopped: Killed"));
  EXPECT_EQ(wait_status(), W_EXITCODE(3, 0));
}

TEST_F(OnATerminal, AKilledCommandLeavesNoProcessAndNoneOfASnapshotsFiles) {
  start({"run", "tests/data/version-1.zip", hanging_scenario(), "--device", "model"});
  ASSERT_TRUE(shows("2 of 2"));
  ASSERT_FALSE(fs::is_empty(folder.path("tmp")));
  const std::vector<pid_t> children = children_of(command->id());
  kill(command->id(), SIGKILL);
  EXPECT_TRUE(eventually([&] { return std::ranges::none_of(children, is_running); }));
  EXPECT_TRUE(fs::is_empty(folder.path("tmp")));
}

TEST(KilledWatch, LeavesNoSharedMemory) {
  const Output output = texscope({"watch", "--", "sh", "-c", "env | grep -o '/dev/shm/[^:]*'; kill -KILL $PPID"});
  EXPECT_EQ(output.status, 128 + SIGKILL);
  ASSERT_THAT(output.out, HasSubstr("texscope"));
  EXPECT_TRUE(eventually([&] { return !fs::exists(output.out.substr(0, output.out.find('\n'))); }));
}

Output run_without(const std::string& setting, std::vector<std::string> words) {
  words.insert(words.begin(), {"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", setting, program_path()});
  return run_program(words);
}

TEST(WithoutGl, OnlyWhatNeedsItIsRefused) {
  const std::string no_gl = "__EGL_VENDOR_LIBRARY_FILENAMES=/nowhere.json";
  const Output plain = run_without(no_gl, {"run", "pitch-ignored", "--device", "model"});
  EXPECT_EQ(plain.status, 1);
  EXPECT_THAT(plain.out, HasSubstr("[row-pitch]"));
  const Folder folder;
  for (const std::vector<std::string>& words : {std::vector<std::string>{"run", "pbo-round-trip", "--device", "model"},
                                                {"--screenshot", folder.path("a.png")}}) {
    const Output output = run_without(no_gl, words);
    EXPECT_EQ(output.status, 3);
    EXPECT_THAT(output.err, HasSubstr("install Mesa"));
  }
}

TEST(WithoutAGpu, OnlyWhatNeedsOneIsRefused) {
  const std::string no_gpu = "CUDA_VISIBLE_DEVICES=";
  EXPECT_THAT(run_without(no_gpu, {"run", "two-textures"}).out, HasSubstr("model"));
  const Output demanded = run_without(no_gpu, {"run", "two-textures", "--device", "cuda"});
  EXPECT_EQ(demanded.status, 3);
  EXPECT_THAT(demanded.err, HasSubstr("--device model needs no GPU"));
  const Output bench = run_without(no_gpu, {"bench"});
  EXPECT_EQ(bench.status, 3);
  EXPECT_THAT(bench.err, HasSubstr("GPU"));
}

}  // namespace
}  // namespace texscope::test
