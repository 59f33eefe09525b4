// Drives the real panels with input events, against the real worker on the model.
#include <imgui_internal.h>

#include "core/base/files.hpp"
#include "core/document/library.hpp"
#include "tests/support/scenarios.hpp"
#include "tests/support/window.hpp"

namespace texscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST_F(Window, FirstStartShowsAFailureWithItsCauseAndFix) {
  start();
  EXPECT_EQ(window->title(), "pitch-ignored: Fail - texscope");
  EXPECT_THAT(seen(), HasSubstr("row-pitch"));
  screen->keep_shot("first");
  click("Apply fix");
  EXPECT_EQ(window->title(), "pitch-ignored*: Pass - texscope");
}

TEST_F(Window, AVerdictComesBeforeItsCause) {
  const std::string large = with_variable(with_variable(built_in("bgra-as-rgba"), "w", 2048), "h", 2048);
  start_on_file();
  window->open_files({folder.write("large.toml", large)});
  while (window->busy() && window->bench().early_report() == nullptr) screen->frames(1);
  EXPECT_THAT(seen(), AllOf(HasSubstr("Fail"), HasSubstr("Looking for the cause"), HasSubstr("of 4,194,304 differ")));
  screen->keep_shot("early-verdict");
  settle();
  EXPECT_THAT(seen(), AllOf(HasSubstr("channel-order"), Not(HasSubstr("Looking for"))));
  EXPECT_EQ(window->bench().early_report(), nullptr);
}

TEST_F(Window, ShowsAFixAsCodeAndBesideTheFailure) {
  start({folder.write("mine.toml", replaced(pitched_copy, "src.pitch", "w * 4"))});
  click("As code");
  screen->keep_shot("fix");
  click_control("Copy this code");
  EXPECT_THAT(ImGui::GetClipboardText(), testing::ContainsRegex("\n\\+[^\n]*cudaMemcpy2D"));
  click("Why this happens");
  screen->keep_shot("why");
  EXPECT_THAT(seen(), HasSubstr("Hide the explanation"));
  click("Broken and fixed");
  screen->keep_shot("broken-and-fixed");
  EXPECT_THAT(seen(), HasSubstr("Fixed"));
  click("Apply fix");
  EXPECT_EQ(verdict(), Verdict::pass);
  EXPECT_THAT(seen(), HasSubstr("This setup is right"));
  screen->keep_shot("fixed");
}

TEST_F(Window, PastedCodeIsDiagnosedAtItsOwnLine) {
  start();
  ImGui::SetClipboardText(read_text("tests/paste/snippets/ref-2d-bound-with-row-bytes.txt", 4096).c_str());
  click("File");
  click("Paste code...");
  EXPECT_THAT(seen(), HasSubstr("holds a test pattern"));
  screen->keep_shot("paste");
  click("Port");
  screen->keep_shot("paste-port");
  click("Diagnose");
  screen->keep_shot("pasted");
  EXPECT_THAT(seen(), HasSubstr("row-pitch"));
  EXPECT_EQ(fact_of(window->bench().report()->findings.at(0), "line"), 26);
  click("Apply fix");
  EXPECT_EQ(verdict(), Verdict::pass);
}

TEST_F(Window, A3dTextureTakesThreeClicks) {
  start();
  click("File");
  click("New scenario");
  screen->keep_shot("new");
  click("New 3D texture");
  EXPECT_EQ(verdict(), Verdict::pass);
  EXPECT_EQ(window->bench().report()->checks.at(0).size, (Extent{40, 30, 10}));
  screen->keep_shot("3d");
}

TEST_F(Window, BuildsA3dTextureCallByCall) {
  start();
  press(ImGuiMod_Ctrl | ImGuiKey_N);
  add("Data set", "");
  fill("size:", "9, 7, 5");
  add("Arrays", "cudaMalloc3DArray");
  add("Copies", "cudaMemcpy3D");
  add("Textures and surfaces", "cudaCreateTextureObject");
  screen->keep_shot("texture-form");
  add("Device memory", "cudaMalloc");
  add("Kernels", "fetch");
  EXPECT_EQ(verdict(), Verdict::unchecked);
  click("Add...");
  screen->keep_shot("add");
  click("Check");
  EXPECT_THAT(text(), HasSubstr("tex3D<float4>(tex, x + 0.5f, y + 0.5f, z + 0.5f)"));
  ASSERT_EQ(verdict(), Verdict::pass) << text();
  EXPECT_EQ(window->bench().report()->checks.at(0).size, (Extent{9, 7, 5}));
}

TEST_F(Window, BreaksAPitchReadsTheFindingFixesItAndUndoes) {
  start_on_file();
  ASSERT_EQ(verdict(), Verdict::pass);
  click_row("cudaMemcpy2D");
  EXPECT_THAT(seen(), HasSubstr("= 512 bytes"));
  EXPECT_THAT(seen(), HasSubstr("bytes, assumed"));
  fill("to_pitch:", "w * 4");
  const std::string broken = text();
  EXPECT_THAT(broken, HasSubstr("to_pitch = \"w * 4\"  # from cudaMallocPitch"));
  EXPECT_EQ(verdict(), Verdict::fail);
  EXPECT_THAT(seen(), HasSubstr("Rows are written at one stride"));
  EXPECT_THAT(screen->control("to_pitch:").text, HasSubstr("512")) << "the blamed field carries the finding";
  screen->keep_shot("broken");

  click("Apply fix");
  EXPECT_EQ(verdict(), Verdict::pass);
  press(ImGuiMod_Ctrl | ImGuiKey_Z);
  EXPECT_EQ(text(), broken);
  EXPECT_EQ(verdict(), Verdict::fail);
  click_control("Undo");
  EXPECT_EQ(text(), pitched_copy);
  click_control("Redo");
  EXPECT_EQ(text(), broken);
}

TEST_F(Window, AFixReplacesTheTextOfTheFieldThatHasTheKeyboard) {
  start_on_file();
  click_row("cudaMemcpy2D");
  screen->click_control("to_pitch:");
  screen->press(ImGuiMod_Ctrl | ImGuiKey_A);
  screen->type("80");
  settle();
  press(ImGuiMod_Ctrl | ImGuiKey_Enter);
  EXPECT_EQ(verdict(), Verdict::pass) << seen();
}

TEST_F(Window, BadInputKeepsTheLastResultAndSaysWhere) {
  start_on_file();
  fill("w:", "20 * nope");
  EXPECT_THAT(seen(), HasSubstr("line 5"));
  EXPECT_THAT(seen(), HasSubstr("nope"));
  EXPECT_EQ(window->bench().report()->checks.at(0).size.width, 20);
  screen->keep_shot("bad-input");
  fill("w:", "24");
  EXPECT_EQ(window->bench().report()->checks.at(0).size.width, 24);

  click("Text");
  click("My own notes");
  screen->press(ImGuiKey_Home);
  screen->type("[");
  settle();
  screen->keep_shot("text");
  EXPECT_FALSE(window->bench().document().outline());
  press(ImGuiKey_Backspace);
  EXPECT_EQ(verdict(), Verdict::pass);
}

TEST_F(Window, ReordersDisablesDuplicatesAndDeletesSteps) {
  start_on_file();
  screen->drag(row("cudaMalloc").center(), row("cudaMallocPitch").center());
  settle();
  EXPECT_EQ(calls(), "cudaMalloc cudaMallocPitch cudaMemcpy2D cudaCreateTextureObject fetch ");
  click_row("cudaMalloc", ImGuiMouseButton_Right);
  click("Duplicate");
  EXPECT_THAT(text(), HasSubstr("name = \"out2\""));
  click_row("cudaMalloc", ImGuiMouseButton_Right);
  click("Delete");
  EXPECT_THAT(text(), Not(HasSubstr("out2")));
  EXPECT_EQ(verdict(), Verdict::pass);
  click_row("cudaMemcpy2D", ImGuiMouseButton_Right);
  click("Disable");
  EXPECT_THAT(seen(), HasSubstr("never-written"));

  click_row("cudaMemcpy2D");
  press(ImGuiMod_Ctrl | ImGuiKey_Slash);
  EXPECT_EQ(verdict(), Verdict::pass);
  press(ImGuiMod_Ctrl | ImGuiKey_DownArrow);
  screen->click_control("to_pitch:");
  press(ImGuiKey_Delete);
  EXPECT_THAT(calls(), HasSubstr("cudaCreateTextureObject cudaMemcpy2D fetch")) << "a field keeps its Delete";
  press(ImGuiKey_Enter);
  press(ImGuiKey_Delete);
  EXPECT_THAT(calls(), Not(HasSubstr("cudaMemcpy2D")));
}

TEST_F(Window, SavesAndReopensWithCommentsAndLayout) {
  start_on_file();
  fill("h:", "13");
  const float edge = screen->control("Run every built-in").max.x + 12;
  screen->drag({edge, 300}, {edge + 60, 300});
  EXPECT_NEAR(screen->control("Run every built-in").max.x + 12, edge + 60, 3);
  press(ImGuiMod_Ctrl | ImGuiMod_Shift | ImGuiKey_S);
  screen->keep_shot("save");
  screen->type("copy.toml");
  press(ImGuiKey_Enter);
  std::string expected = pitched_copy;
  EXPECT_EQ(read_text(folder.path("copy.toml"), 1 << 20), expected.replace(expected.find("h = 12"), 6, "h = 13"));

  press(ImGuiMod_Ctrl | ImGuiKey_N);
  click("File");
  click("Open recent");
  click("mine.toml");
  EXPECT_EQ(text(), pitched_copy);
  window->open_files({folder.path("copy.toml")});
  settle();
  save_preferences(folder.path("state"), window->preferences());
  start();
  EXPECT_EQ(window->bench().report()->checks.at(0).size.height, 13);
  EXPECT_NEAR(screen->control("Run every built-in").max.x + 12, edge + 60, 3);
}

TEST_F(Window, UnsavedWorkSurvivesACrashAndClosingAsks) {
  start_on_file();
  fill("h:", "13");
  start();  // The window goes without being closed.
  EXPECT_THAT(text(), HasSubstr("h = 13"));
  click("OK");
  press(ImGuiMod_Ctrl | ImGuiKey_Q);
  screen->keep_shot("close");
  click("Cancel");
  EXPECT_FALSE(window->closed());
  press(ImGuiMod_Ctrl | ImGuiKey_Q);
  click("Discard");
  EXPECT_TRUE(window->closed());
  start();
  EXPECT_THAT(text(), Not(HasSubstr("h = 13")));
}

TEST_F(Window, RecoveredWorkDoesNotOverwriteLaterWork) {
  start_on_file();
  fill("h:", "13");
  const std::string later = std::string(pitched_copy) + "# an hour of work\n";
  folder.write("mine.toml", later);
  start({"pitch-ignored"});
  EXPECT_THAT(seen(), HasSubstr("did not close properly"));
  click("Save");
  EXPECT_THAT(seen(), HasSubstr("has changed on disk"));
  EXPECT_EQ(read_text(folder.path("mine.toml"), 1 << 20), later);
}

TEST_F(Window, FollowsFilesOnDiskAndAsksBeforeOverwritingThem) {
  start_on_file();
  rewrite("mine.toml", std::string(pitched_copy) + "# theirs\n");
  EXPECT_THAT(text(), HasSubstr("# theirs"));
  fill("h:", "13");
  rewrite("mine.toml", pitched_copy);
  press(ImGuiMod_Ctrl | ImGuiKey_S);
  EXPECT_THAT(seen(), HasSubstr("has changed on disk"));
  click("Overwrite");
  EXPECT_THAT(read_text(folder.path("mine.toml"), 1 << 20), HasSubstr("h = 13"));
}

TEST_F(Window, AKernelFromAFileWaitsForConsentButOnesOwnDoesNot) {
  start_on_file();
  click("Code");
  screen->keep_shot("code");
  click("Source");
  click("Edit this kernel");
  EXPECT_THAT(calls(), testing::EndsWith("kernel "));
  EXPECT_EQ(verdict(), Verdict::unchecked);
  screen->keep_shot("kernel");
  press(ImGuiMod_Ctrl | ImGuiKey_S);

  start({folder.path("mine.toml")});
  EXPECT_EQ(window->bench().report(), nullptr);
  click("Read step 5");
  screen->keep_shot("trust");
  EXPECT_THAT(seen(), HasSubstr("__global__"));
  EXPECT_EQ(window->bench().report(), nullptr);
  click("Trust and run");
  EXPECT_EQ(verdict(), Verdict::unchecked);
}

bool is_beside(const Screen& screen, std::string_view code, std::string_view message) {
  return std::ranges::any_of(screen.find_all(message), [&](const Sight& error) {
    return std::ranges::any_of(screen.find_all(code), [&](const Sight& line) {
      return std::abs(line.min.y - error.min.y) < 3 && line.max.x < error.min.x;
    });
  });
}

TEST_F(Window, AKernelIsEditedInPlaceOrInItsFileWithErrorsAtTheirLines) {
  start_on_file();
  click("Code");
  click("Source");
  press(ImGuiMod_Ctrl | ImGuiKey_E);
  click("Edit this kernel");
  screen->click_control("Each change is compiled");
  screen->press(ImGuiMod_Ctrl | ImGuiKey_Home);
  screen->type("\n__device__ int a = nope;\n");
  settle();
  screen->keep_shot("kernel-error");
  EXPECT_TRUE(is_beside(*screen, "int a = nope;", "identifier \"nope\" is undefined")) << seen();

  click("Move to a file...");
  press(ImGuiKey_Enter);
  EXPECT_THAT(text(), HasSubstr("file = \"kernel.cu\""));
  EXPECT_THAT(text(), Not(HasSubstr("nope")));
  const std::string code = read_text(folder.path("kernel.cu"), 1 << 20);
  rewrite("kernel.cu", "\n\n" + replaced(code, "nope", "other"));
  screen->keep_shot("kernel-file");
  EXPECT_TRUE(is_beside(*screen, "int a = other;", "identifier \"other\" is undefined")) << seen();
  rewrite("kernel.cu", replaced(code, "nope", "1"));
  EXPECT_THAT(seen(), HasSubstr("The kernel compiles"));
}

TEST_F(Window, AGeneratedShaderBecomesOnesOwn) {
  start({"gl-mip-levels"});
  click("Code");
  click("Source");
  click_control("The step whose code");
  click("Shader of step");
  click("Edit this shader");
  EXPECT_THAT(text(), HasSubstr("textureLod"));
  EXPECT_EQ(verdict(), Verdict::pass);
  screen->click_control("Each change is compiled");
  screen->press(ImGuiMod_Ctrl | ImGuiKey_End);
  screen->type("float f() { return nope; }");
  settle();
  screen->keep_shot("shader-error");
  EXPECT_TRUE(is_beside(*screen, "float f()", "undeclared")) << seen();
}

TEST_F(Window, ASweepStatesItsRuleAndFollowsTheFix) {
  start_on_file();
  click_row("cudaMemcpy2D");
  fill("to_pitch:", "w * 4");
  screen->scroll(screen->control("to_pitch:").center(), 10);
  click_control("Sweep or delete w");
  click("Sweep its values");
  screen->keep_shot("sweep");
  EXPECT_THAT(seen(), HasSubstr("Passes only when w is 128"));
  fill("The values to try", "64..640:64");
  EXPECT_THAT(seen(), HasSubstr("Passes when w is a multiple of 128"));
  click_control("w = 256: Pass");
  EXPECT_THAT(text(), HasSubstr("w = 256  # not a power of two"));
  EXPECT_EQ(verdict(), Verdict::pass);
  click_control("w = 192: Fail");
  click("Apply fix");
  EXPECT_THAT(seen(), HasSubstr("Passes at every w that was tried"));
  fill("The values to try", "9..1");
  EXPECT_THAT(seen(), HasSubstr("is empty"));
}

TEST_F(Window, FollowsAPickedTexelBackToItsSource) {
  start();
  click("Timeline");
  const Sight header = screen->control("Model, ");
  screen->click({header.center().x, header.max.y + px(60)});
  settle();
  fill("The pinned texel's x", "2");
  fill("The pinned texel's y", "1");
  screen->scroll(screen->control("Copy the values").center(), -2);
  EXPECT_THAT(seen(), HasSubstr("image (14, 1)"));
  screen->scroll(screen->find("image (14, 1)").center(), -2);
  click("state + 544");
  screen->keep_shot("history");
  EXPECT_EQ(window->bench().detail_tab, DetailTab::memory);
  EXPECT_THAT(seen(), HasSubstr("rows 320 B apart"));
}

TEST_F(Window, MipLevelsHaveASliderAndAContactSheet) {
  start();
  press(ImGuiMod_Ctrl | ImGuiKey_N);
  click("New mipmapped array");
  EXPECT_THAT(seen(), HasSubstr("All 6,144 are equal"));
  const Sight slider = screen->control("The mip level, of");
  screen->click({slider.max.x - 4, slider.center().y});
  settle();
  screen->keep_shot("mip-slider");
  EXPECT_THAT(seen(), HasSubstr("All 384 are equal"));
  click("All checks");
  screen->keep_shot("mip-sheet");
  click_control("pyramid, level 1: expected");
  EXPECT_THAT(seen(), HasSubstr("All 1,536 are equal"));
}

TEST_F(Window, OneOfThePossibilitiesBecomesTheSetup) {
  start({"host-application"});
  screen->keep_shot("possibilities");
  EXPECT_THAT(seen(), HasSubstr("your symptom"));
  click_control("Make this the scenario's setup");
  EXPECT_TRUE(window->bench().report()->possibilities.empty());
  EXPECT_THAT(text(), testing::ContainsRegex("kind = \"(pointer|array)\""));
}

TEST_F(Window, SearchesTheLibraryAndCarriesOnAfterACrash) {
  start();
  press(ImGuiMod_Ctrl | ImGuiKey_F);
  screen->type("pointer-cast-to-array");
  press(ImGuiKey_Enter);
  EXPECT_THAT(seen(), HasSubstr("array-vs-pointer"));
  screen->keep_shot("crash");
  click("Log");
  screen->keep_shot("log");
  fill("Search by symptom", "stripes");
  const std::string first = window->title();
  click_control("Next scenario");
  EXPECT_NE(window->title(), first);
  EXPECT_TRUE(verdict());
  press(ImGuiMod_Ctrl | ImGuiKey_K);
  EXPECT_EQ(window->title(), first);
  screen->type("?");
  EXPECT_THAT(seen(), HasSubstr("Ctrl+Shift+Z Redo"));
  screen->keep_shot("keys");
}

/// $TEXSCOPE_TEST_ACTIONS sets how long it goes on, and $TEXSCOPE_TEST_SEED which way.
TEST_F(Window, RandomInputBreaksNothingAndCanAllBeUndone) {
  const auto setting = [](const char* name, int otherwise) {
    return std::getenv(name) != nullptr ? std::stoi(std::getenv(name)) : otherwise;
  };
  auto state = static_cast<std::uint32_t>(setting("TEXSCOPE_TEST_SEED", 1));
  const auto below = [&](std::size_t count) { return ((state = state * 1664525 + 1013904223) >> 8) % count; };
  const std::array<ImGuiKeyChord, 14> keys = {ImGuiKey_Enter,
                                              ImGuiKey_Escape,
                                              ImGuiKey_Delete,
                                              ImGuiKey_M,
                                              ImGuiKey_V,
                                              ImGuiKey_S,
                                              ImGuiKey_RightBracket,
                                              ImGuiMod_Shift | ImGuiKey_C,
                                              ImGuiMod_Ctrl | ImGuiKey_D,
                                              ImGuiMod_Ctrl | ImGuiKey_Z,
                                              ImGuiMod_Ctrl | ImGuiKey_A,
                                              ImGuiMod_Ctrl | ImGuiKey_UpArrow,
                                              ImGuiMod_Ctrl | ImGuiKey_Enter,
                                              ImGuiKey_Backspace};
  const std::array typed = {"0", "1", "-", "w", " + 1", ",", "\"", "%s##", "("};
  const std::vector<Source> library = built_in_scenarios();
  const Source& first = library[below(library.size())];
  start({first.name});
  for (int action = setting("TEXSCOPE_TEST_ACTIONS", 60); action > 0; --action) {
    const Sight control = screen->controls().empty() ? Sight() : screen->controls()[below(screen->controls().size())];
    const ImVec2 anywhere(static_cast<float>(below(1280)), static_cast<float>(80 + below(640)));
    switch (below(8)) {
      case 0: screen->press(keys[below(keys.size())]); break;
      case 1: screen->type(typed[below(typed.size())]); break;
      case 2: screen->scroll(anywhere, below(2) == 0 ? 3 : -3); break;
      case 3: screen->drag(anywhere, anywhere + ImVec2(0, below(2) == 0 ? 30 : 0)); break;
      default: screen->click(control.center(), below(8) == 0 ? ImGuiMouseButton_Right : ImGuiMouseButton_Left);
    }
    // No dialog is answered, so no file is written and no work is discarded.
    if (ImGui::GetTopMostPopupModal() != nullptr) screen->press(ImGuiKey_Escape);
    if (action % 4 == 0) settle();
    ASSERT_EQ(GImGui->ErrorCountCurrentFrame, 0);
    ASSERT_EQ(GImGui->DebugDrawIdConflictsId, 0) << seen();
  }
  const std::string name = window->bench().document().source().name;
  screen->click(ImVec2(640, 715));
  screen->click(ImVec2(640, 715));
  for (int i = 0; i < 1000 && window->bench().document().can_undo(); ++i) screen->press(ImGuiMod_Ctrl | ImGuiKey_Z);
  EXPECT_EQ(text(), find_source(name).text);
}

TEST_F(Window, RunAllTablesTheScenariosThatAreListed) {
  const std::vector<Scenario> library = load_library();
  const std::vector<int> found = search_library(library, "stripes");
  ASSERT_GE(found.size(), 3);
  start();
  screen->click_control("Search by symptom");
  screen->type("stripes");
  click("Run these");
  EXPECT_THAT(seen(), HasSubstr(fmt::format("{0} of {0} ran", found.size())));
  EXPECT_THAT(seen(), HasSubstr("; 0 did not do as described"));
  screen->keep_shot("run-all");
  screen->click_control(library[found[1]].title);
  EXPECT_EQ(window->bench().document().source().name, library[found[1]].source.name);
}

}  // namespace
}  // namespace texscope::test
