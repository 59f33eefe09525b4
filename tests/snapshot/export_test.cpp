// Exports as a user does, from the command line and the window, with markers planted in all that must not get out.
#include <nlohmann/json.hpp>

#include "core/base/files.hpp"
#include "core/explain/words.hpp"
#include "core/io/npy.hpp"
#include "core/snapshot/archive.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/scenarios.hpp"
#include "tests/support/window.hpp"

namespace texscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// Every file's name and content.
std::string unpacked(const std::string& path) {
  snapshot::Archive archive(map_file(path), path, "manifest.json");
  std::string all;
  for (const std::string& file : archive.files())
    all.append("\n").append(file).append("\n").append(snapshot::text_of(archive.read(file)));
  return all;
}

/// One value everywhere, whose bytes spell "DATA" and whose digits are 1096040772.
Image marked_data(int width = 20) {
  const Image image = Image::zeroed({Scalar::u32, 1}, {width, 12});
  for (std::int64_t i = 0; i < image.size.count(); ++i) image.set({i}, 0, 0x41544144);
  return image;
}

const std::string broken_copy = replaced(pitched_copy, "\"src.pitch\"", "\"w * 4\"");

std::string on_own_file(const std::string& text, const std::string& file) {
  return replaced(text, "texel = \"float\"\nsize = [\"w\", \"h\"]\npattern = \"coordinates\"",
                  fmt::format("file = \"{}\"", file));
}

TEST(Scrubbing, TakesOutPathsAndNamesAndLeavesTheRest) {
  const snapshot::Identity identity{{"ann", "lab-pc7", "root"}, {"/home/ann/My Project"}};
  const auto clean = [&](const char* text) { return snapshot::scrubbed(text, identity); };
  EXPECT_EQ(clean("#3 in f() at /srv/secret/main.cu:12"), "#3 in f() at <path>/main.cu:12");
  EXPECT_EQ(clean(R"({"cwd":"/home/ann/My Project/x","a":1})"), R"({"cwd":"<path>","a":1})");
  EXPECT_EQ(clean(R"(see C:\Users\Bo\a.png, ~/secret/b and file:///srv/secret.)"),
            "see <path>/a.png, <path> and file://<path>.");
  EXPECT_EQ(clean("Ann@LAB-PC7.example cannot map"), "<name>@<name>.example cannot map");
  constexpr const char* harmless = "the root cause: w / 2/h, rows/columns, /* a/b */ // and https://example.org/a/b";
  EXPECT_EQ(clean(harmless), harmless);
}

class Export : public testing::Test {
 protected:
  Export() { std::filesystem::create_directory(folder.path("FOLDERMARK two")); }

  std::string write(const std::string& name, const std::string& text) const {
    return folder.write("FOLDERMARK two/" + name, text);
  }

  /// Returns what it printed on standard error.
  std::string run(std::vector<std::string> arguments, int status) const {
    arguments.insert(arguments.begin(),
                     {"env", "USER=USERMARK", "HOSTNAME=HOSTMARK", "SECRET=ENVMARK", "DISPLAY=ENVMARK:0",
                      "CUDA_VISIBLE_DEVICES=0", "__GLX_VENDOR_LIBRARY_NAME=/opt/ENVMARK/gl", program_path()});
    arguments.insert(arguments.end(), {"--snapshot", zip});
    const Output output = run_program(arguments);
    EXPECT_EQ(output.status, status) << output.err;
    return output.err;
  }

  /// Each with the text around it.
  static std::vector<std::string> found_in(const std::string& all, const std::vector<const char*>& markers) {
    std::vector<std::string> found;
    for (const char* marker : markers) {
      if (const std::size_t at = all.find(marker); at != std::string::npos)
        found.push_back(all.substr(at - std::min<std::size_t>(at, 60), 120));
    }
    return found;
  }

  Folder folder;
  std::string zip = folder.path("out.zip");
};

TEST_F(Export, LeavesOutTheUsersDataAndIdentityUnlessTheDataIsChosen) {
  const std::string data = write("FILEMARK.npy", encode_npy(to_array(marked_data())));
  const std::string text = replaced(on_own_file(broken_copy, data), "tex2D<float>", "tex2D<uint>");
  const std::string scenario =
      write("mine.toml",
            fmt::format("# By USERMARK on HOSTMARK, from {}\ntitle = 'See {}'\n{}", data, "/srv/FOLDERMARK/a", text));
  const std::vector<const char*> identity = {"USERMARK", "HOSTMARK",  "ENVMARK", "FOLDERMARK",
                                             "FILEMARK", "texscope-", "--trust"};

  EXPECT_THAT(run({"run", scenario, "--device", "model", "--trust", "--note", "from USERMARK"}, 1),
              HasSubstr("left out the file of data 1 and the results"));
  const std::string without = unpacked(zip);
  EXPECT_THAT(found_in(without, identity), testing::IsEmpty());
  EXPECT_THAT(found_in(without, {"DATADATA", "1096040772", "1.09604e", ".npy\n\x93"}), testing::IsEmpty());
  for (const char* part : {"\nrepro.cu\n// nvcc", "\nscreenshot.png\n", "\nissue.md\n", "\nreport.html\n",
                           "CUDA_VISIBLE_DEVICES", "row-pitch"})
    EXPECT_TRUE(words::contains(without, part)) << part;
  EXPECT_THAT(texscope({"run", zip}).err, HasSubstr("its author left out files"));

  run({"run", scenario, "--device", "model", "--trust", "--with-data"}, 1);
  const std::string with = unpacked(zip);
  EXPECT_THAT(found_in(with, identity), testing::IsEmpty());
  EXPECT_TRUE(words::contains(with, "DATADATA"));
  std::filesystem::remove(data);
  EXPECT_THAT(texscope({"run", zip, "--device", "model"}).out,
              HasSubstr("the same result as theirs (CPU model), value for value"));
}

TEST_F(Export, LeavesOutSourceAndWhatItsCompilerQuotes) {
  const std::string scenario = write("mine.toml", std::string(pitched_copy) + R"(
[[step]]
call = "kernel"
source = "__global__ void fetch() { CODEMARK(); }"
[[step]]
call = "glTexImage2D"
name = "picture"
[[step]]
call = "draw"
name = "screen"
texture = "picture"
shader = "void main() { CODEMARK(); }"
)");
  EXPECT_THAT(run({"run", scenario, "--device", "model", "--trust"}, 1),
              HasSubstr("the kernel of step 6, the shader of step 8"));
  EXPECT_THAT(found_in(unpacked(zip), {"CODEMARK", "FOLDERMARK"}), testing::IsEmpty());
  EXPECT_THAT(texscope({"show", zip}).out, HasSubstr("[kernel-compile]"));

  // With the source in it, nothing compiles that until it is trusted.
  snapshot::Snapshot draft = snapshot::draft_of(load_source(scenario), {});
  write_file(zip, snapshot::text_of(snapshot::pack(encode(made_safe(draft, {}, true)))));
  for (const char* command : {"run", "repro"})
    EXPECT_THAT(texscope({command, zip}).err, HasSubstr("needs your trust")) << command;
  EXPECT_THAT(texscope({"run", zip, "--trust", "--device", "model"}).out, HasSubstr("CODEMARK"));
}

TEST_F(Export, LeavesOutTheCodeThatAScenarioWasReadFrom) {
  const std::string code = read_text("tests/paste/snippets/object-three-channels.txt", 1 << 16);
  const std::string file =
      write("mine.cu", "// COMMENTMARK\n" + code + "\n__device__ void KERNELMARK(float* p) { p[0] = 42.4242f; }\n");
  const std::vector<const char*> markers = {"COMMENTMARK", "KERNELMARK", "42.4242"};
  const auto first = [&] { return nlohmann::json::parse(texscope({"show", zip, "--json"}).out)["findings"][0]; };

  run({"run", file, "--device", "model", "--with-data"}, 1);
  EXPECT_EQ(found_in(unpacked(zip), markers).size(), markers.size());
  const nlohmann::json quoting = first();
  EXPECT_TRUE(quoting["facts"].contains("code"));

  EXPECT_THAT(run({"run", file, "--device", "model"}, 1), HasSubstr("left out the code that"));
  EXPECT_THAT(found_in(unpacked(zip), markers), testing::IsEmpty());
  EXPECT_TRUE(words::contains(unpacked(zip), "\nrepro.cu\n// nvcc"));
  EXPECT_FALSE(first()["facts"].contains("code"));
  EXPECT_EQ(first()["id"], quoting["id"]);
  EXPECT_TRUE(nlohmann::json::parse(texscope({"run", zip, "--device", "model", "--json"}).out)["snapshot"]["same"]);
  EXPECT_THAT(texscope({"repro", file, "--device", "model", "--out", folder.path("bug")}).out,
              HasSubstr("shows " + quoting["id"].get<std::string>()));
}

TEST_F(Export, IsNotRunWithoutTheCodeThatAFindingRestsOn) {
  const std::string file = write("mine.cu", R"(int main() {
  float *h = (float*)malloc(400), *d;
  cudaMalloc(&d, 400);
  cudaMemcpy(&d, h, 400, cudaMemcpyHostToDevice);
})");
  run({"run", file, "--device", "model"}, 1);
  EXPECT_THAT(texscope({"run", zip, "--device", "model"}).err, HasSubstr("left out the code"));
  run({"run", file, "--device", "model", "--with-data"}, 1);
  EXPECT_THAT(texscope({"run", zip, "--device", "model"}).out, HasSubstr("gives the same result"));
}

TEST_F(Export, OfTwoFilesHasTheCauseButNotTheValues) {
  const Image expected = marked_data();
  expected.set({0}, 0, 1);
  run({"diff", write("FILEMARK.npy", encode_npy(to_array(expected))),
       write("b.npy", encode_npy(to_array(marked_data())))},
      1);
  EXPECT_THAT(found_in(unpacked(zip), {"FILEMARK", "FOLDERMARK", "DATADATA", "109604077", "1.09604"}),
              testing::IsEmpty());
  const Output shown = texscope({"show", zip, "--json"});
  EXPECT_EQ(shown.status, 1);
  const auto json = nlohmann::json::parse(shown.out);
  EXPECT_EQ(json["verdict"], "fail");
  EXPECT_EQ(json["checks"][0]["model"]["wrong_texels"], 1);
  EXPECT_EQ(json["findings"].size(), 1);
}

TEST_F(Export, AttachmentsAreScrubbedOrLeftOut) {
  const snapshot::Snapshot draft{
      .kind = "watch",
      .name = "/srv/secret/app",
      .attachments = {{"calls.txt", "the calls", std::string("at /srv/secret/a.cu:3"), false},
                      {"a.npy", "a capture", marked_data()}}};
  const snapshot::Snapshot safe = made_safe(draft, {}, false);
  EXPECT_EQ(safe.name, "app");
  ASSERT_EQ(safe.attachments.size(), 1);
  EXPECT_EQ(std::get<std::string>(safe.attachments[0].content), "at <path>/a.cu:3");
  EXPECT_THAT(safe.left_out, ElementsAre("a capture"));
  EXPECT_EQ(made_safe(draft, {}, true).attachments.size(), 2);
}

TEST_F(Export, AFullDiskLosesNothingAndNoOtherFileIsReplaced) {
  folder.write("out.zip", "the old one");
  std::filesystem::create_symlink("/dev/full", zip + ".partial");
  const std::string scenario = write("mine.toml", pitched_copy);
  EXPECT_THAT(run({"run", scenario, "--device", "model"}, 3), HasSubstr("No space left"));
  EXPECT_EQ(read_text(zip, 100), "the old one");
  zip = scenario;
  EXPECT_THAT(run({"run", scenario, "--device", "model"}, 2), HasSubstr("is no snapshot"));
  EXPECT_EQ(read_text(scenario, max_scenario_bytes), pitched_copy);
}

TEST_F(Export, OnTheGpuWorksAfterTheWorkerHasCrashed) {
  REQUIRE_GPU();
  EXPECT_EQ(texscope({"run", "pointer-cast-to-array", "--device", "cuda", "--snapshot", zip}).status, 1);
  const snapshot::Snapshot read = snapshot::read(zip);
  EXPECT_EQ(read.report.calls.back().result, "crashed");
  EXPECT_THAT(read.left_out, testing::IsEmpty());
  EXPECT_THAT(texscope({"show", zip}).out, testing::ContainsRegex("GPU: NVIDIA.*Driver: .*The process died"));
}

TEST_F(Window, ExportsASnapshotThatOpensAsItsAuthorSawItAndRunsHere) {
  folder.write("mine.npy", encode_npy(to_array(marked_data())));
  start({folder.write("mine.toml", replaced(on_own_file(broken_copy, "mine.npy"), "tex2D<float>", "tex2D<uint>"))});
  click("Wipe");
  press(ImGuiKey_RightArrow);
  click("Timeline");
  const snapshot::View view = window->bench().view();
  click("Export");
  EXPECT_THAT(seen(), HasSubstr("Without the file of data 1, mine.npy"));
  click("Include my own data");
  fill("What you want its reader", "Only at this width %s");
  screen->keep_shot("export");
  click("Export...");
  press(ImGuiKey_Enter);
  EXPECT_THAT(seen(), HasSubstr("Wrote"));
  screen->keep_shot("exported");
  click("Done");
  click("Memory");

  std::filesystem::remove(folder.path("mine.npy"));
  start({folder.path("mine-snapshot.zip")});
  screen->keep_shot("opened");
  EXPECT_TRUE(window->bench().shows_snapshot());
  EXPECT_THAT(seen(), HasSubstr("Their note: Only at this width %s"));
  EXPECT_THAT(seen(), HasSubstr("row-pitch"));
  const snapshot::View restored = window->bench().view();
  EXPECT_EQ(restored.pinned, view.pinned);
  EXPECT_EQ(restored.pinned.value().x, 1);
  EXPECT_EQ(std::tie(restored.mode, restored.tab, restored.event, restored.place),
            std::tie(view.mode, view.tab, view.event, view.place));

  click("Run here");
  click("Side by side");
  screen->keep_shot("run-here");
  EXPECT_THAT(seen(), HasSubstr("gives the same result as theirs"));
  EXPECT_THAT(seen(), HasSubstr("Theirs"));
  click("Apply fix");
  EXPECT_EQ(verdict(), Verdict::pass);
  click("Back to theirs");
  EXPECT_EQ(verdict(), Verdict::fail);
}

TEST_F(Window, OpensASnapshotWithoutCompilingItsSourceAndRefusesADamagedOne) {
  const Source source{"a", std::string(pitched_copy) +
                               "[[step]]\ncall = 'kernel'\nsource = '__global__ void fetch() { CODEMARK(); }'\n"};
  const snapshot::Snapshot theirs = made_safe(snapshot::draft_of(source, run_text(broken_copy)), {}, true);
  const std::string zip(snapshot::text_of(snapshot::pack(encode(theirs))));
  start({folder.write("theirs.zip", zip)});
  screen->keep_shot("untrusted-snapshot");
  click("Run here");
  press(ImGuiKey_F5);
  EXPECT_THAT(seen(), Not(HasSubstr("kernel-compile")));
  click("Trust and run");
  EXPECT_THAT(seen(), HasSubstr("kernel-compile"));
  EXPECT_THAT(seen(), HasSubstr("not the same result"));

  window->open_files({folder.write("cut.zip", zip.substr(0, zip.size() / 2))});
  settle();
  EXPECT_THAT(seen(), HasSubstr("cut short"));
}

}  // namespace
}  // namespace texscope::test
