// `cmake --install` gives a tree that works wherever it is moved, without the environment that it was built in.
#include <gmock/gmock.h>

#include <set>
#include <sstream>

#include "tests/support/program.hpp"

namespace texscope {
namespace {

namespace fs = std::filesystem;

/// The libraries that any process started, from the loader's account.
std::set<fs::path> libraries_in(const std::string& log) {
  constexpr std::string_view mark = "calling init: ";
  std::set<fs::path> libraries;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (const std::size_t at = line.find(mark); at != std::string::npos)
      libraries.insert(fs::path(line.substr(at + mark.size())).lexically_normal());
  }
  return libraries;
}

TEST(Install, TheMovedTreeNeedsOnlyItselfAndTheSystem) {
  const fs::path build = fs::path(test::program_path()).parent_path();
  if (!fs::exists(build / "cmake_install.cmake")) GTEST_SKIP() << "the tests are not in their build folder";
  if (!fs::exists("/usr/share/glvnd/egl_vendor.d")) GTEST_SKIP() << "the system has no GL";
  const test::Folder folder;
  const test::Output installed = test::run_program(
      {"sh", "-c",
       R"sh("$(sed -n 's/^CMAKE_COMMAND:INTERNAL=//p' "$0/CMakeCache.txt")" --install "$0" --prefix "$1")sh", build,
       folder.path("first")});
  ASSERT_EQ(installed.status, 0) << installed.err;
  const fs::path tree = folder.path("moved here");
  fs::rename(folder.path("first"), tree);

  const test::Output output =
      test::run_program({"env", "-u", "LD_LIBRARY_PATH", "LD_DEBUG=libs", "LD_DEBUG_OUTPUT=" + folder.path("log"),
                         tree / "bin/texscope", "run", "own-kernel", "pbo-round-trip", "--device", "model"});
  EXPECT_THAT(output.out, testing::HasSubstr("pbo-round-trip: PASS")) << output.err;
  std::set<std::string> ours;
  for (const fs::path& library :
       libraries_in(test::run_program({"sh", "-c", "cat \"$0\".*", folder.path("log")}).out)) {
    if (library.parent_path() == tree / "libexec/texscope") {
      ours.insert(library.filename());
    } else {
      EXPECT_THAT(library.string(), testing::ContainsRegex("^(/usr)?/lib"));
    }
  }
  EXPECT_THAT(ours, testing::Contains(testing::StartsWith("libnvrtc-builtins")));
  EXPECT_THAT(ours, testing::Each(testing::Not(testing::ContainsRegex("^lib(GL|EGL|X|c\\.)"))));
  const test::Output recorder =
      test::run_program({"sh", "-c", R"(cd "$0" && ls libcupti.so.* && grep -c '\$ORIGIN' libtexscope_watch.so)",
                         tree / "libexec/texscope"});
  EXPECT_EQ(recorder.status, 0) << recorder.err;
  for (const char* file : {"applications/texscope.desktop", "icons/hicolor/scalable/apps/texscope.svg",
                           "man/man1/texscope.1", "doc/texscope/docs/install.md"})
    EXPECT_TRUE(fs::exists(tree / "share" / file)) << file;
}

TEST(Install, TheBuiltProgramTakesNoLibraryFromTheCurrentFolder) {
  const test::Folder folder;
  folder.write("libc.so.6", "from a stranger");
  const test::Output output =
      test::run_program({"env", "-u", "LD_LIBRARY_PATH", "-C", folder.path(""), test::program_path(), "--version"});
  EXPECT_THAT(output.err, testing::Not(testing::HasSubstr("libc.so.6")));
}

}  // namespace
}  // namespace texscope
