// Runs the commands that the manual shows, and holds the man page to the command line. See docs/architecture.md.
#define CLI11_COMPILE  // as in app/, which has the definitions
#include "app/cli/commands.hpp"

#include <CLI/CLI.hpp>
#include <fnmatch.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <regex>

#include "core/base/files.hpp"
#include "core/io/npy.hpp"
#include "core/io/png.hpp"
#include "tests/docs/page.hpp"
#include "tests/support/program.hpp"

namespace texscope {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

/// These need a GPU or minutes, and are only parsed. So is whatever has a PLACEHOLDER, or is not texscope's.
constexpr std::array parsed_only = {"texscope watch * -- *", "texscope watch -- *", "texscope bench*",
                                    "texscope doctor*", "* --device cuda*"};

/// The real command line, which throws RuntimeError where it would run a command.
struct IdleCommandLine {
  IdleCommandLine() {
    add_commands(app, status);
    app.parse_complete_callback([] { throw CLI::RuntimeError(0); });
  }

  bool has_option(const std::string& name) {
    const auto has = [&](CLI::App* command) { return command->get_option_no_throw(name) != nullptr; };
    return has(&app) || std::ranges::any_of(app.get_subcommands({}), has);
  }

  ExitStatus status = ExitStatus::ok;
  CLI::App app;
};

/// The first group of each match.
std::vector<std::string> matches_in(const std::string& text, const std::regex& pattern) {
  return {std::sregex_token_iterator(text.begin(), text.end(), pattern, 1), {}};
}

Image manual_picture(TexelType type, Extent size) {
  const Image image = Image::zeroed(type, size);
  for (std::int64_t i = 0; i < size.count(); ++i) {
    for (int channel = 0; channel < type.channels; ++channel)
      image.set(position_of(i, size), channel, static_cast<double>((i * i / 7 + i * 3 + channel * 60) % 251 + 1));
  }
  return image;
}

std::string with_pitch(const Image& image, std::int64_t pitch_bytes) {
  std::string bytes(pitch_bytes * image.size.height, '\0');
  for (std::int64_t y = 0; y < image.size.height; ++y)
    std::memcpy(&bytes[y * pitch_bytes], image.texel({0, y}), image.row_bytes());
  return bytes;
}

/// The files that the pages show, and those that their reader is taken to have.
void write_readers_files(const test::Folder& folder) {
  const Image expected = manual_picture({Scalar::f32, 4}, {21, 16});
  const Image actual = Image::zeroed(expected.type, expected.size);
  std::memcpy(actual.bytes.data(), with_pitch(expected, 512).data(), actual.bytes.size());
  write_npy(folder.path("expected.npy"), expected);
  write_npy(folder.path("actual.npy"), actual);
  write_npy(folder.path("image.npy"), expected);
  write_npy(folder.path("coordinates.npy"), manual_picture({Scalar::f32, 2}, {5}));
  const Image frame = manual_picture({Scalar::u8, 4}, {640, 480});
  write_png(folder.path("expected.png"), frame);
  folder.write("frame.raw", with_pitch(frame, 3072));
  folder.write("pasted.txt", "1 2 3 4 0 0 5 6 7 8 0 0 9 10 11 12 0 0 13 14 15 16 0 0\n");
  for (const char* program : {"cpu", "gpu"})
    std::filesystem::permissions(folder.write(program, "#!/bin/sh\necho 1 2 3 4\n"), std::filesystem::perms::owner_all);
  for (const test::ManualPage& page : test::manual_pages()) {
    for (const auto& [name, content] : page.files) folder.write(name, content);
  }
}

/// Members and elements may be left out, and "..." stands for anything.
bool shows_json(const nlohmann::json& shown, const nlohmann::json& actual) {
  if (shown == "...") return true;
  if (!shown.is_structured() || shown.type() != actual.type()) return shown == actual;
  for (const auto& item : shown.items()) {
    const auto fits = [&](const nlohmann::json& other) { return shows_json(item.value(), other); };
    if (shown.is_array() ? std::none_of(actual.begin(), actual.end(), fits)
                         : !actual.contains(item.key()) || !fits(actual[item.key()]))
      return false;
  }
  return true;
}

bool names_a_test(const std::string& pattern) {
  const testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  for (int i = 0; i < tests.total_test_suite_count(); ++i) {
    const testing::TestSuite& suite = *tests.GetTestSuite(i);
    for (int j = 0; j < suite.total_test_count(); ++j) {
      const std::string name = fmt::format("{}.{}", suite.name(), suite.GetTestInfo(j)->name());
      if (fnmatch(pattern.c_str(), name.c_str(), 0) == 0) return true;
    }
  }
  return false;
}

/// What is wrong with the names in a command for developers.
std::string unknown_name_in(const std::string& command) {
  static const std::regex verb(R"(\./dev ([a-z-]+))"), filter(R"(--gtest_filter=['"]?([\w.*/]+))"),
      variable(R"((TEXSCOPE_\w+)=)");
  static const std::string dev = read_text("dev", 1 << 20);
  static const std::string variables =
      test::run_program({"sh", "-c", "grep -rhoE 'TEXSCOPE_\\w+' app core kernels tests tools packaging dev"}).out;
  for (const std::string& name : matches_in(command, verb)) {
    if (dev.find("\n" + name + ")") == std::string::npos) return "./dev has no " + name;
  }
  for (const std::string& name : matches_in(command, filter)) {
    if (!names_a_test(name)) return "no test is called " + name;
  }
  for (const std::string& name : matches_in(command, variable)) {
    if (variables.find(name + '\n') == std::string::npos) return "nothing reads " + name;
  }
  return "";
}

std::string run_shown(const test::ShownCommand& shown, std::string command, bool opens_window,
                      const test::Folder& folder) {
  if (opens_window) command += " --size 640x480 --screenshot window.png";
  // The pages show what the model gives.
  const test::Output output = test::run_program({"env", "-C", folder.path(""), "CUDA_VISIBLE_DEVICES=", "bash", "-c",
                                                 R"(texscope() { "$0" "$@"; }; )" + command, test::program_path()});
  if (output.status > 1) return fmt::format("it exits with {}: {}", output.status, output.err);
  if (!shown.output.empty() && !test::shows_output(shown.output, output.out)) return "it prints\n" + output.out;
  if (!shown.json.empty() &&
      !shows_json(nlohmann::json::parse(shown.json), nlohmann::json::parse(output.out, {}, false)))
    return "its JSON is\n" + output.out;
  return "";
}

/// Empty if there is none.
std::string fault_of(const test::ShownCommand& shown, const test::Folder& folder) {
  static const std::regex call(R"((?:^|[ /])texscope (.*?)(?: +[#|>&].*)?$)"), brackets(R"([\[\]])"),
      placeholder(R"((^| )([A-Z]+(\.[a-z]+|\.\.\.)?( |$)|\[))");
  if (std::string fault = unknown_name_in(shown.text); !fault.empty()) return fault;
  const bool is_ours = shown.text.starts_with("texscope ");
  if (!shown.in_prose && !is_ours && test::run_program({"bash", "-nc", shown.text}).status != 0)
    return "bash can't parse it";
  const std::vector<std::string> arguments = matches_in(shown.text, call);
  if (arguments.empty() || !(is_ours || shown.text.find("/texscope ") != std::string::npos)) return "";

  IdleCommandLine line;
  try {
    line.app.parse(std::regex_replace(arguments[0], brackets, ""));
  } catch (const CLI::Success&) {
    return run_shown(shown, shown.text, false, folder);
  } catch (const CLI::RuntimeError&) {  // NOLINT(bugprone-empty-catch): it was accepted
  } catch (const CLI::ParseError& error) {
    const bool only_named = shown.in_prose && line.app.get_subcommands().size() == 1 &&
                            line.app.get_subcommands()[0]->get_name() == arguments[0];
    return only_named ? "" : error.what();
  }
  const auto fits = [&](const char* pattern) { return fnmatch(pattern, shown.text.c_str(), 0) == 0; };
  const bool opens_window = line.app.get_subcommands().empty();
  const bool only_named = shown.in_prose && !opens_window && arguments[0].find(' ') == std::string::npos;
  if (!is_ours || only_named || std::regex_search(arguments[0], placeholder) || std::ranges::any_of(parsed_only, fits))
    return "";
  return run_shown(shown, "texscope " + arguments[0], opens_window && line.app.count("--screenshot") == 0, folder);
}

std::string faults_of(const test::ManualPage& page, const test::Folder& folder) {
  std::string faults;
  for (const test::ShownCommand& shown : page.commands) {
    if (const std::string fault = fault_of(shown, folder); !fault.empty())
      faults += fmt::format("{}: `{}`: {}\n", page.path.string(), shown.text, fault);
  }
  return faults;
}

TEST(Manual, ItsCommandsWorkAndPrintWhatItShows) {
  const test::Folder folder;
  write_readers_files(folder);
  std::size_t count = 0;
  for (const test::ManualPage& page : test::manual_pages()) {
    const std::string faults = faults_of(page, folder);
    EXPECT_TRUE(faults.empty()) << faults;
    count += page.commands.size();
  }
  EXPECT_GT(count, 80);
}

TEST(Manual, AWrongPageIsCaught) {
  const test::Folder folder;
  const auto faults = [&](const std::string& text) {
    return faults_of(test::read_manual_page("page.md", text), folder);
  };
  const std::string sample = "```console\n$ texscope sample 4,5,6 --at 0.75 --filter linear\n";
  EXPECT_THAT(faults(sample + "tex1D(0.75) = 4.25\n...\n```"), IsEmpty());
  EXPECT_THAT(faults(sample + "tex1D(0.75) = 4.5\n...\n```"), HasSubstr("it prints"));
  EXPECT_THAT(faults(sample + "tex1D(0.75) = 4.25\n```"), HasSubstr("it prints"));
  EXPECT_THAT(faults("    texscope sample 4,5 --at 1 --json\n\n```json\n{\"count\": 2}\n```"), HasSubstr("its JSON"));
  EXPECT_THAT(faults("Try `texscope run\npitch-forgotten`."), HasSubstr("exits with 2"));
  EXPECT_THAT(faults("    texscope diff missing.npy"), HasSubstr("exits with 2"));
  EXPECT_THAT(faults("`texscope watch --reprot F.json -- ./app`"), HasSubstr("--reprot"));
  EXPECT_THAT(faults("```sh\nperf stat build/texscope run --device gpu\n```"), HasSubstr("--device"));
  EXPECT_THAT(faults("```sh\necho 'open\n```"), HasSubstr("bash"));
  EXPECT_THAT(faults("`./dev tset`"), HasSubstr("no tset"));
  EXPECT_THAT(faults("`./dev test --gtest_filter='Nothing.*'`"), HasSubstr("no test"));
  EXPECT_THAT(faults(fmt::format("`TEXSCOPE_{}=1 ./dev test`", "UNREAD")), HasSubstr("nothing reads"));
}

TEST(Manual, TheOptionsThatItNamesExist) {
  const std::regex option("^(--[a-z-]+)");
  IdleCommandLine line;
  for (const test::ManualPage& page : test::manual_pages()) {
    for (const std::string& span : page.spans) {
      for (const std::string& name : matches_in(span, option))
        EXPECT_TRUE(name == "--gtest" || line.has_option(name)) << page.path << " has " << name;
    }
  }
}

TEST(Manual, TheManPageHasEveryCommandAndNoOptionThatIsGone) {
  const std::string man = std::regex_replace(read_text("packaging/texscope.1", 1 << 20), std::regex(R"(\\-)"), "-");
  IdleCommandLine line;
  std::vector<std::string> commands;
  for (const CLI::App* command : line.app.get_subcommands({})) commands.push_back(command->get_name());
  const std::size_t start = man.find(".SH COMMANDS");
  const std::string section = man.substr(start, man.find("\n.SH", start) - start);
  EXPECT_THAT(matches_in(section, std::regex(R"(\.TP\n\\fB([a-z]+))")), testing::UnorderedElementsAreArray(commands));
  for (const std::string& name : matches_in(man, std::regex("(--[a-z][a-z-]*)")))
    EXPECT_TRUE(line.has_option(name)) << name;
}

}  // namespace
}  // namespace texscope
