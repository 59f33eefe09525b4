// Full disks, and files that are something else or change underfoot.
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <future>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/io/npy.hpp"
#include "tests/support/window.hpp"
#include "tests/watch/recordings.hpp"

namespace texscope::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// The next attempt to replace `file` finds no space.
void fill_disk_under(const std::string& file) { fs::create_symlink("/dev/full", file + ".partial"); }

/// `$0` is the program, and `$1` is `file`.
Output shell(const std::string& line, const std::string& file = "") {
  return run_program({"bash", "-o", "pipefail", "-c", line, program_path(), file});
}

TEST(FullDisk, EveryCommandSaysSoAndKeepsTheOldFile) {
  const Folder folder;
  const std::string file = folder.path("repro.cu");
  const std::string recording = recording_path("cuda13.rows_in_texels.fault");
  write_npy(folder.path("a.npy"), Image::zeroed({Scalar::f32, 1}, {8, 8}));
  const std::vector<std::vector<std::string>> commands = {
      {"run", "pitch-ignored", "--device", "model", "--save", file},
      {"repro", "pitch-ignored", "--device", "model", "--whole", "--out", folder.path("")},
      {"import", "tests/paste/snippets/object-three-channels.txt", "--out", file},
      {"sample", folder.path("a.npy"), "--at", "1,1", "--out", file},
      {"watch", "--replay", recording, "--report", file},
      {"watch", "--replay", recording, "--scenario", file},
      {"watch", "--replay", recording, "--record", file},
      {"--device", "model", "--size", "640x480", "--screenshot", file}};
  for (const std::vector<std::string>& words : commands) {
    SCOPED_TRACE(fmt::to_string(fmt::join(words, " ")));
    fill_disk_under(folder.write("repro.cu", "// nvcc the old one"));
    const Output output = texscope(words);
    EXPECT_EQ(output.status, 3);
    EXPECT_THAT(output.err, HasSubstr("repro.cu: No space left on device"));
    EXPECT_EQ(read_text(file, 100), "// nvcc the old one");
    EXPECT_FALSE(fs::exists(file + ".partial"));
    EXPECT_EQ(words[0] == "watch", output.out.find("error [") != std::string::npos) << "a program's verdict is kept";
  }
}

TEST(FullDisk, UnderStandardOutputIsNoSuccess) {
  for (const std::string command : {"--version", "list --json", "run two-textures --device model"}) {
    const Output output = shell("\"$0\" " + command + " >/dev/full");
    EXPECT_EQ(output.status, 3) << command;
    EXPECT_THAT(output.err, HasSubstr("cannot write to standard output"));
  }
}

TEST(FullDisk, ALimitOnFileSizesIsAnErrorAndNoSignal) {
  const Folder folder;
  const std::string file = folder.write("mine", "the old one");
  const std::string limited = "prlimit --fsize=500 \"$0\" run pitch-ignored --device model ";
  // The second fails at the shared memory for the worker's pictures.
  for (const std::string option : {R"(--save "$1")", R"(--snapshot "$1.zip")"}) {
    const Output output = shell(limited + option + " 2>&1 | cat", file);
    EXPECT_EQ(output.status, 3);
    EXPECT_THAT(output.out, HasSubstr("File too large"));
  }
  EXPECT_EQ(read_text(file, 100), "the old one");
}

TEST_F(Window, AFullDiskKeepsTheFileAndTheEdits) {
  start_on_file();
  fill_disk_under(folder.path("state/unsaved-0"));
  fill("h:", "13");
  fill_disk_under(folder.path("mine.toml"));
  press(ImGuiMod_Ctrl | ImGuiKey_Q);
  click("Save");
  EXPECT_THAT(seen(), HasSubstr("No space left"));
  EXPECT_FALSE(window->closed());
  EXPECT_EQ(read_text(folder.path("mine.toml"), 1 << 20), pitched_copy);
  click("OK");
  press(ImGuiMod_Ctrl | ImGuiKey_S);
  EXPECT_THAT(read_text(folder.path("mine.toml"), 1 << 20), HasSubstr("h = 13"));
}

TEST_F(Window, AFullDiskFailsAnExportWhichCanThenBeRepeated) {
  start_on_file();
  fill_disk_under(folder.path("mine-snapshot.zip"));
  click("Export");
  fill("What you want its reader", "My long note");
  click("Export...");
  press(ImGuiKey_Enter);
  EXPECT_THAT(seen(), testing::AllOf(HasSubstr("Nothing was written"), HasSubstr("No space left")));
  EXPECT_FALSE(fs::exists(folder.path("mine-snapshot.zip")));
  click("Export...");
  press(ImGuiKey_Enter);
  EXPECT_THAT(texscope({"show", folder.path("mine-snapshot.zip")}).out, HasSubstr("My long note"));
}

TEST_F(Window, AFullDiskLeavesAKernelInItsStep) {
  start_on_file();
  for (const char* label : {"Code", "Source", "Edit this kernel"}) click(label);
  const std::string before = text();
  fill_disk_under(folder.path("kernel.cu"));
  click("Move to a file...");
  press(ImGuiKey_Enter);
  EXPECT_THAT(seen(), HasSubstr("No space left"));
  EXPECT_EQ(text(), before);
}

TEST(FullDisk, KeepsTheOldPreferences) {
  const Folder folder;
  save_preferences(folder.path(""), {.zoom = 2});
  fill_disk_under(folder.path("window.json"));
  EXPECT_THROW(save_preferences(folder.path(""), {}), RunError);
  EXPECT_EQ(load_preferences(folder.path("")).zoom, 2);
}

TEST_F(Window, ShowsADataFileThatItsProgramThenWritesAnew) {
  for (const char* name : {"a.npy", "b.npy"}) write_npy(folder.path(name), Image::zeroed({Scalar::f32, 1}, {99, 99}));
  start({folder.path("a.npy"), folder.path("b.npy")});
  fs::resize_file(folder.path("b.npy"), 0);
  click("Set the tolerance");
  EXPECT_THAT(seen(), HasSubstr("The two match"));
}

/// Its data is the file a.npy beside it.
constexpr const char* on_a_file = "format = 1\ndata.image = {file = 'a.npy'}\n";

TEST(WrittenFiles, NeverReplaceWhatIsRead) {
  const Folder folder;
  const std::string data = folder.write("a.npy", encode_npy(to_array(Image::zeroed({Scalar::f32, 1}, {8, 8}))));
  const std::string scenario = folder.write("a.toml", on_a_file);
  const std::string code = folder.write("repro.cu", "cudaMalloc(&p, 4);");
  const std::string zip = folder.path("a.zip");
  fs::copy_file("tests/data/version-1.zip", zip);
  fs::create_symlink(data, folder.path("link"));
  const std::vector<std::pair<std::string, std::vector<std::string>>> cases = {
      {data, {"sample", data, "--at", "1,1", "--out", folder.path("link")}},
      {data, {data, "--screenshot", data}},
      {data, {scenario, "--device", "model", "--size", "640x480", "--screenshot", data}},
      {data, {"run", scenario, "--save", data}},
      {data, {"watch", "--expect", "out=" + data, "--report", data, "--", "true"}},
      {data, {"watch", "--record", data, "--", "cat", data}},
      {zip, {"run", zip, "--save", zip}},
      {code, {"run", code, "--save", code}},
      {code, {"import", code, "--out", code}},
      {code, {"repro", "pitch-ignored", "--out", folder.path("")}}};
  for (const auto& [file, words] : cases) {
    SCOPED_TRACE(fmt::to_string(fmt::join(words, " ")));
    const Bytes before = Bytes::copy_of(map_file(file).span());
    const Output output = texscope(words);
    EXPECT_EQ(output.status, 2);
    EXPECT_THAT(output.err, HasSubstr("name another"));
    EXPECT_TRUE(map_file(file) == before);
  }
}

TEST(WrittenFiles, AScenarioSavedElsewhereNamesTheFilesThatItLacksThere) {
  const Folder folder;
  const Folder other;
  write_npy(folder.path("a.npy"), Image::zeroed({Scalar::f32, 1}, {8, 8}));
  const std::string scenario = folder.write("a.toml", on_a_file);
  EXPECT_EQ(texscope({"run", scenario, "--device", "model", "--save", scenario}).err, "");
  EXPECT_THAT(texscope({"run", scenario, "--device", "model", "--save", other.path("b.toml")}).err,
              HasSubstr(other.path("a.npy") + ", which is not there"));
}

TEST(WrittenFiles, KeepTheirModeAndTheirLinks) {
  const Folder folder;
  fs::permissions(folder.write("private", "old"), fs::perms::owner_all);
  fs::create_symlink("private", folder.path("link"));
  write_file(folder.path("link"), "new");
  EXPECT_EQ(read_text(folder.path("private"), 100), "new");
  EXPECT_EQ(fs::status(folder.path("private")).permissions(), fs::perms::owner_all);
}

TEST(WrittenFiles, MayBePipesOrWhatTheShellAppendsTo) {
  const Folder folder;
  const std::string pipe = folder.path("pipe");
  mkfifo(pipe.c_str(), 0600);
  auto received = std::async(std::launch::async, [&] { return read_text(pipe, 100); });
  write_file(pipe, "through");
  ASSERT_TRUE(fs::is_fifo(pipe));
  EXPECT_EQ(received.get(), "through");

  const std::string log = folder.write("log", "earlier\n");
  shell(R"("$0" import tests/paste/snippets/object-three-channels.txt --out /dev/stdout >>"$1")", log);
  EXPECT_THAT(read_text(log, 1 << 20), testing::AllOf(testing::StartsWith("earlier"), HasSubstr("format = 1")));
}

TEST(WrittenFiles, ARecordingSurvivesAProgramThatIsMisspelt) {
  const Folder folder;
  const std::string file = folder.write("calls.rec", "the old one");
  EXPECT_EQ(texscope({"watch", "--record", file, "--", folder.path("absent")}).status, 2);
  EXPECT_EQ(read_text(file, 100), "the old one");
}

TEST(ReadFiles, MayBePipes) {
  EXPECT_EQ(shell(R"("$0" diff <(echo 1 2 3) <(echo 1,2,3))").status, 0);
  EXPECT_EQ(shell(R"("$0" diff <(echo 1 2 3) <(echo 1,2,4))").status, 1);
  EXPECT_THAT(shell(R"("$0" run <(yes))").err, HasSubstr("which is the limit"));
  EXPECT_THAT(texscope({"diff", "/dev/zero"}).err, HasSubstr("neither a file nor a pipe"));
}

}  // namespace
}  // namespace texscope::test
