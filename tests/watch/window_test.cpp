// File > Watch a program.
#include "tests/support/window.hpp"

#include "tests/watch/recordings.hpp"

namespace texscope::test {
namespace {

using testing::HasSubstr;

TEST_F(Window, WatchesACommandAndSaysWhenItRecordedNothing) {
  start();
  click("File");
  click("Watch a program...");
  fill("The command", "touch '" + folder.path("ran") + "'; exit 5");
  screen->keep_shot("watch");
  EXPECT_TRUE(std::filesystem::exists(folder.path("ran")));
  EXPECT_THAT(seen(), HasSubstr("Nothing was recorded"));
}

TEST_F(Window, ShowsAWatchedProgramsOwnBytesOrSaysThatItDoesNot) {
  const std::string file = folder.path("s.zip");
  std::vector<std::string> command = {"watch", "--replay", recording_path("cuda13.upload_pitch.fault"), "--snapshot",
                                      file};
  ASSERT_EQ(texscope(command).status, 1);
  start({file});
  EXPECT_THAT(seen(), HasSubstr("a test pattern stands in"));

  command.emplace_back("--with-data");
  ASSERT_EQ(texscope(command).status, 1);
  start({file});
  click("Values");
  screen->keep_shot("watch-memory");
  EXPECT_THAT(seen(), HasSubstr("Captured: the bytes of image after launch 1"));
  // The program uploads 1, 2, 3, ..., and the second row starts 512 B into them.
  EXPECT_THAT(seen(), HasSubstr("129"));
}

}  // namespace
}  // namespace texscope::test
