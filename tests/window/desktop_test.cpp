// The program's own window, clicked under an X server, and its screenshots.
#include <gmock/gmock.h>

#include <cstring>
#include <fstream>
#include <thread>

#include "app/widgets/theme.hpp"
#include "app/window/main_window.hpp"
#include "core/io/data_file.hpp"
#include "tests/support/beside.hpp"
#include "tests/support/program.hpp"
#include "tests/support/screen.hpp"

namespace texscope {
namespace {

using test::Beside;
using test::eventually;
using testing::HasSubstr;

bool is_installed(const std::string& program) {
  return test::run_program({"sh", "-c", "command -v " + program}).status == 0;
}

/// The real window has no text to read, so a headless one of the same size tells where to click.
ImVec2 place_of(const std::string& help) {
  test::Screen screen(1280, 720);
  MainWindow window({.files = {"pointer-cast-to-array"}, .device = DeviceChoice::model});
  screen.show([&] { window.draw(); });
  return screen.control(help).center();
}

TEST(Desktop, TheRealWindowCarriesOnAfterScenariosThatKillItsWorker) {
  const bool has_display = std::getenv("TEXSCOPE_TEST_DISPLAY") != nullptr && std::getenv("DISPLAY") != nullptr;
  if (!is_installed("xdotool") || !(has_display || is_installed("Xvfb")))
    GTEST_SKIP() << "Xvfb or xdotool is not installed";
  const ImVec2 search = place_of("Search by symptom");
  const test::Folder folder;
  std::string display = has_display ? std::getenv("DISPLAY") : "";
  std::optional<Beside> server;
  if (!has_display) {
    server.emplace(std::vector<std::string>{"Xvfb", "-noreset", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0",
                                            "1280x720x24"},
                   folder.path("display"));
    ASSERT_TRUE(eventually([&] { return std::getline(std::ifstream(folder.path("display")), display).good(); }));
    display = ":" + display;
  }
  // Under GLX, a library that is unloaded at exit leaves 240 B behind.
  Beside program({"env", "-u", "WAYLAND_DISPLAY", "LSAN_OPTIONS=detect_leaks=0", "DISPLAY=" + display,
                  "XDG_STATE_HOME=" + folder.path("state"), test::program_path(), "--size", "1280x720"},
                 folder.path("output"));
  const auto xdotool = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"env", "DISPLAY=" + display, "xdotool"});
    const std::string out = test::run_program(words).out;
    return out.substr(0, out.find('\n'));
  };
  std::string window;
  ASSERT_TRUE(eventually([&] {
    window = xdotool({"search", "--onlyvisible", "--pid", std::to_string(program.id())});
    return !window.empty() || program.ended();
  }));
  ASSERT_FALSE(program.ended());
  const auto shows = [&](const std::string& title) {
    std::string last;
    const bool came = eventually([&] { return (last = xdotool({"getwindowname", window})) == title + " - texscope"; });
    return testing::AssertionResult(came) << "the title is " << last;
  };
  // `key ctrl+a` lets go of Ctrl first, and a slow frame then sees the letter alone.
  const auto with_ctrl = [&](const char* key) { xdotool({"keydown", "ctrl", "key", key, "keyup", "ctrl"}); };
  const auto open = [&](const std::string& name) {
    xdotool({"windowfocus", window, "mousemove", "--window", window, fmt::format("{:.0f}", search.x),
             fmt::format("{:.0f}", search.y), "click", "1"});
    with_ctrl("a");
    xdotool({"type", name});
    xdotool({"key", "Return"});
  };

  ASSERT_TRUE(shows("pitch-ignored: Fail"));
  for (const std::string killer : {"pointer-cast-to-array", "error-blamed-on-register"}) {
    open(killer);
    ASSERT_TRUE(shows(killer + ": Fail"));
    open("pbo-round-trip");
    ASSERT_TRUE(shows("pbo-round-trip: Pass"));
  }
  with_ctrl("q");
  ASSERT_TRUE(eventually([&] { return program.ended().has_value(); }));
  EXPECT_EQ(program.ended(), 0);
  EXPECT_EQ(load_preferences(folder.path("state/texscope")).last_opened, "pbo-round-trip");
}

int count_of(const Image& image, ImU32 color) {
  int count = 0;
  for (std::int64_t i = 0; i < image.size.count(); ++i) count += std::memcmp(image.texel({i}), &color, 3) == 0 ? 1 : 0;
  return count;
}

TEST(Desktop, AScreenshotNeedsNoDisplayAndWaitsForTheRun) {
  const test::Folder folder;
  const test::Output output =
      test::run_program({"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", test::program_path(), "two-textures",
                         "--size", "1280x720", "--screenshot", folder.path("a.png")});
  ASSERT_EQ(output.status, 0) << output.err;
  const Image image = read_data_file(folder.path("a.png"));
  EXPECT_EQ(image.size, (Extent{1280, 720}));
  EXPECT_GT(count_of(image, colors::raised), 10000) << "the verdict's card";
}

TEST(Desktop, BadArgumentsAndAMissingDisplayAreExplained) {
  const test::Output size = test::texscope({"--size", "12x", "--screenshot", "never.png"});
  EXPECT_EQ(size.status, 2);
  EXPECT_THAT(size.err, HasSubstr("WIDTHxHEIGHT"));
  const test::Output name = test::texscope({"pitch-ignord", "--screenshot", "never.png"});
  EXPECT_EQ(name.status, 2);
  EXPECT_THAT(name.err, HasSubstr("pitch-ignored"));
  const test::Folder folder;
  const test::Output display = test::run_program(
      {"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR=" + folder.path(""), test::program_path()});
  EXPECT_EQ(display.status, 3);
  EXPECT_THAT(display.err, HasSubstr("--screenshot"));
}

}  // namespace
}  // namespace texscope
