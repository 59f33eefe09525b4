// Works the tools through the whole window.
#include "core/base/parallel.hpp"
#include "core/io/npy.hpp"
#include "core/io/png.hpp"
#include "core/run/patterns.hpp"
#include "tests/support/window.hpp"
#include "tests/views/viewer_screen.hpp"

namespace texscope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

double scenery(Position at, int channel) {
  const auto x = static_cast<double>(at.x);
  const auto y = static_cast<double>(at.y);
  return channel == 3 ? 255
                      : 128 + 60 * std::sin(x / (5 + 3 * channel) + std::sin(y / 9)) +
                            50 * std::cos(y / (14 - 4 * channel) + x * x / 4000);
}

class ToolsTest : public Window {
 protected:
  std::string settled() {
    settle();
    return seen();
  }

  void open_tool(std::string_view name) {
    start();
    screen->click("Tools");
    screen->click(name);
    settle();
  }

  std::string replace_text(std::string_view field, const std::string& text) {
    screen->click_control(field);
    screen->press(ImGuiMod_Ctrl | ImGuiKey_A);
    screen->type(text);
    return settled();
  }

  const Image picture = image_of({Scalar::u8, 4}, {120, 80}, scenery);
};

TEST_F(ToolsTest, TwoDroppedFilesAreComparedAndTheCauseIsNamed) {
  write_png(folder.path("meant.png"), picture);
  write_png(folder.path("got.png"),
            image_of(picture.type, picture.size, [](Position at, int c) { return scenery({at.x, 79 - at.y}, c); }));
  start();
  window->open_files({folder.path("meant.png"), folder.path("got.png")});
  EXPECT_THAT(settled(), AllOf(HasSubstr("flip"), HasSubstr("of 9,600 differ")));
  screen->press(ImGuiKey_M);
  screen->keep_shot("tool-diff");
  EXPECT_TRUE(screen->has_control(fmt::format("Actual x: {}", picture.value({0, 79}, 0))));

  screen->click("Set the tolerance");
  EXPECT_THAT(replace_text("How far a value may be off, times", "300"), HasSubstr("The two match"));
  screen->click("Back to the scenario");
  EXPECT_THAT(settled(), Not(HasSubstr("meant.png")));
}

TEST(LongWork, EndsAtItsNextLoopOnceItIsStopped) {
  std::stop_source source;
  int loops = 0;
  const auto work = [&] {
    for (loops = 0; loops < 5; ++loops) {
      parallel_for(64, 1, [&](std::int64_t, std::int64_t) {});
      if (loops == 1) source.request_stop();
    }
  };
  EXPECT_FALSE(run_until_stopped(source.get_token(), work));
  EXPECT_EQ(loops, 2);
  EXPECT_TRUE(run_until_stopped({}, work));
  EXPECT_EQ(loops, 5);
}

TEST_F(ToolsTest, TheSearchForACauseCanBeStoppedAndTakenUpAgain) {
  for (const int seed : {1, 2})
    write_npy(folder.path(fmt::format("{}.npy", seed)),
              make_pattern(Pattern::noise, {Scalar::f32, 4}, {1024, 1024}, seed));
  start();
  window->open_files({folder.path("1.npy"), folder.path("2.npy")});
  do {
    screen->frames(1);
  } while (window->busy() && !screen->has_control("Give up the search"));
  click_control("Give up the search");
  screen->keep_shot("tool-stopped");
  EXPECT_THAT(seen(), AllOf(HasSubstr("was stopped"), Not(HasSubstr("unexplained"))));
  click_control("Compare the two, and");
  EXPECT_THAT(seen(), HasSubstr("unexplained"));
}

TEST_F(ToolsTest, AComparisonIsExported) {
  write_png(folder.path("meant.png"), picture);
  write_png(folder.path("got.png"),
            image_of(picture.type, picture.size, [](Position at, int c) { return scenery({119 - at.x, at.y}, c); }));
  start();
  window->open_files({folder.path("meant.png"), folder.path("got.png")});
  settle();
  click("Export");
  click("Export...");
  fill("A name in this folder", folder.path("pair.zip"));
  screen->keep_shot("tool-export");
  EXPECT_THAT(test::texscope({"show", folder.path("pair.zip")}).out, HasSubstr("[flip]"));
}

TEST_F(ToolsTest, ADumpIsGuessedAndFollowsItsSliders) {
  const std::string bytes(reinterpret_cast<const char*>(picture.bytes.data()), picture.bytes.size());
  start({folder.write("frame.raw", bytes)});
  screen->keep_shot("tool-dump");
  EXPECT_TRUE(screen->has_control("frame.raw, 120 x 80 uchar4"));
  screen->click_control("Width + 1");
  settle();
  EXPECT_TRUE(screen->has_control("frame.raw, 121 x 79 uchar4"));
  screen->press(ImGuiKey_LeftBracket);
  EXPECT_THAT(settled(), HasSubstr("483 B"));
  screen->click("Back to the guess");
  screen->press(ImGuiKey_Period);
  settle();
  screen->press(ImGuiKey_RightArrow);
  EXPECT_TRUE(screen->has_control(fmt::format("frame.raw x: {}", picture.value({0, 0}, 1)))) << "one byte on";
}

TEST_F(ToolsTest, PastedNumbersAreComparedAndABadFileSaysWhy) {
  open_tool("Data files");
  screen->keep_shot("tool-empty");
  for (const auto& [numbers, side] :
       {std::pair("1 2 3 4 5 6", "Expected: take"), std::pair("1 2 3 4 9 6", "Actual: take")}) {
    ImGui::SetClipboardText(numbers);
    screen->click_control(side);
    settle();  // the buttons move when the first file is shown
  }
  EXPECT_THAT(settled(), HasSubstr("1 of 6 differ first at (4)"));
  window->open_files({folder.write("broken.npy", "nothing")});
  EXPECT_THAT(settled(), HasSubstr("does not start as a .npy file does"));
}

TEST_F(ToolsTest, AStructIsLaidOutAsItIsTyped) {
  open_tool("Struct layout");
  screen->keep_shot("tool-struct");
  EXPECT_THAT(replace_text("Paste a struct", "struct P { char c; double d; float f[3]; };"),
              HasSubstr("P: 32 B, aligned to 8, with 11 B of padding"));
  EXPECT_THAT(replace_text("Paste a struct", "struct P { float a, b, c; };"), HasSubstr("x [0].a [1].b y [0].b [1].c"));
  EXPECT_THAT(replace_text("Paste a struct", "struct P { Mystery m; };"), testing::ContainsRegex("source:1:.*Mystery"));
}

TEST_F(ToolsTest, TheDoctorReportsThisMachineAndHidesNoEdit) {
  start_on_file();
  fill("h:", "13");
  click("Tools");
  click("Doctor");
  screen->keep_shot("tool-doctor");
  EXPECT_THAT(seen(), AllOf(HasSubstr("headless GL"), HasSubstr("OpenGL 4.")));
  press(ImGuiMod_Ctrl | ImGuiKey_Z);
  EXPECT_THAT(text(), HasSubstr("h = 13"));
  press(ImGuiMod_Ctrl | ImGuiKey_1);
  EXPECT_THAT(seen(), HasSubstr("This setup is right"));
}

TEST_F(ToolsTest, AnErrorIsExplained) {
  open_tool("Explain");
  EXPECT_THAT(replace_text("Type an error's name", "cudaGraphicsMapResources failed: cudaErrorAlreadyMapped"),
              AllOf(HasSubstr("(208)"), HasSubstr("the likeliest first map-state")));
  screen->click("diagonal stripes");
  settle();
  screen->keep_shot("tool-explain");
  EXPECT_THAT(screen->text(), HasSubstr("the likeliest first row-pitch"));
}

}  // namespace
}  // namespace texscope::test
