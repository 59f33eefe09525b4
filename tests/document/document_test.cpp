// The document's history, file, recovery and errors, and what the window remembers.
#include "core/document/document.hpp"

#include <gmock/gmock.h>

#include "core/base/error.hpp"
#include "core/document/forms.hpp"
#include "core/document/library.hpp"
#include "core/document/preferences.hpp"
#include "core/document/recovery.hpp"
#include "tests/support/program.hpp"

namespace texscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* two_steps = R"(format = 1
[data.image]
size = [4, 4]
[[step]]
call = "cudaMalloc"
name = "a"
[[step]]
call = "cudaMallocArray"
name = "b"
size = ["w", "h"]
)";

TEST(Document, UndoesAGestureAsOneChange) {
  Document document({"test", "0"});
  document.set_text("1", 7);
  document.set_text("12", 7);
  document.end_gesture();
  document.set_text("123", 7);
  document.undo();
  EXPECT_EQ(document.text(), "12");
  document.undo();
  EXPECT_FALSE(document.modified());
  EXPECT_FALSE(document.can_undo());
  document.redo();
  EXPECT_EQ(document.text(), "12");
  document.set_text("x");
  EXPECT_FALSE(document.can_redo());
}

TEST(Document, LocatesAProblemAndKeepsItsForms) {
  const Document document({"a:b.toml", std::string(two_steps) + "formt = \"float\"\n"});
  ASSERT_TRUE(document.problem());
  EXPECT_EQ(document.problem()->line, 11);
  EXPECT_EQ(document.problem()->place, (Place{Section::step, 1, "formt"}));
  EXPECT_THAT(document.problem()->message, testing::StartsWith("unknown key"));
  EXPECT_EQ(line_of(document.outline().value(), document.text(), {Section::step, 1, "name"}), 9);
  EXPECT_FALSE(Document({"x", "format = "}).outline());
}

TEST(Document, NoticesOtherProgramsAndSurvivesAFailedSave) {
  const test::Folder folder;
  Document document = Document::load(folder.write("a.toml", two_steps));
  EXPECT_FALSE(document.changed_on_disk());
  folder.write("a.toml", "format = 1\n");
  EXPECT_TRUE(document.changed_on_disk());
  document.reload();
  EXPECT_FALSE(document.modified());
  document.undo();
  EXPECT_THROW(document.save(folder.path("missing/b.toml")), RunError);
  EXPECT_TRUE(document.modified());
  EXPECT_EQ(document.path(), folder.path("a.toml"));
}

TEST(Document, KeepsNoTrustThatNothingNeeded) {
  EXPECT_FALSE(Document({.name = "built-in", .text = two_steps, .trusted = true}).source().trusted);
}

TEST(Recovery, GivesBackWorkUntilItIsCleared) {
  const test::Folder folder;
  Document document = Document::load(folder.write("a.toml", two_steps));
  document.trust();
  document.set_text("half typed \xFF");
  Recovery(folder.path("state")).keep(document);

  const Recovery next(folder.path("state"));
  const Document recovered = next.recover().value();
  EXPECT_EQ(recovered.text(), document.text());
  EXPECT_EQ(recovered.path(), document.path());
  EXPECT_TRUE(recovered.modified());
  EXPECT_FALSE(recovered.source().trusted);
  EXPECT_FALSE(recovered.changed_on_disk());
  folder.write("a.toml", "# later work");
  EXPECT_TRUE(next.recover().value().changed_on_disk());
  folder.write("state/unsaved-0", document.path().string() + '\0' + "1 without a mark");
  EXPECT_EQ(next.recover().value().text(), "1 without a mark");
  next.clear();
  EXPECT_FALSE(next.recover());
}

TEST(Preferences, RoundTripAndFallBackToTheDefaults) {
  const test::Folder folder;
  Preferences preferences;
  preferences.layout.left = 0.3F;
  for (int i = 0; i < 12; ++i) preferences.note_recent(std::to_string(i));
  preferences.note_recent("5");
  save_preferences(folder.path("state"), preferences);
  EXPECT_EQ(load_preferences(folder.path("state")).layout.left, 0.3F);
  EXPECT_THAT(load_preferences(folder.path("state")).recent_files,
              ElementsAre("5", "11", "10", "9", "8", "7", "6", "4", "3", "2"));
  folder.write("state/window.json", R"({"zoom": "large")");
  EXPECT_EQ(load_preferences(folder.path("state")).zoom, 1);
}

TEST(Forms, OfferOnlyWhatExistsAtThatPlace) {
  const Outline outline = outline_of(two_steps);
  const Parameter& source = *find_step_spec("cudaMemcpy3D")->find("from");
  EXPECT_THAT(choices_for(outline, {Section::step, 1}, source), ElementsAre("image", "a"));
  EXPECT_THAT(choices_for(outline, {Section::step, 2}, *find_step_spec("cudaFreeArray")->find("resource")),
              ElementsAre("b"));
}

TEST(Forms, SplitListsOutsideBracketsAndRemoveWhatIsEmptied) {
  const Outline outline = outline_of(two_steps);
  const auto typed = [&](const char* text) {
    return apply_edits(two_steps, field_edits(outline.at(Section::step).tables[1], {Section::step, 1, "size"},
                                              *find_step_spec("cudaMallocArray")->find("size"), text));
  };
  EXPECT_THAT(typed("min(w, 4), 8"), HasSubstr(R"x(size = ["min(w, 4)", 8])x"));
  EXPECT_THAT(typed(" "), testing::EndsWith("name = \"b\"\n"));
}

TEST(Library, FindsScenariosByTheirOwnWordsFirstAndThenByTheirCauses) {
  const std::vector<Scenario> library = {{.title = "Sheared", .shows = {"row-pitch"}},
                                         {.title = "Right"},
                                         {.title = "Other", .symptoms = {"Diagonal stripes"}}};
  EXPECT_THAT(search_library(library, "STRIPES, diagonal"), ElementsAre(2, 0));
  EXPECT_THAT(search_library(library, ""), ElementsAre(0, 1, 2));
  EXPECT_THAT(search_library(library, "zebra"), ElementsAre());
  const std::vector<Scenario> refused = {{.shows = {"flip"}}, {.shows = {"pitch-alignment"}}};
  EXPECT_THAT(search_library(refused, "invalid argument"), ElementsAre(1));
}

}  // namespace
}  // namespace texscope
