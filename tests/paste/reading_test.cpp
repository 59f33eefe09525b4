// How pasted code is read: its markup, its unknowns, its kernels, its port, and what it may cost.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <filesystem>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/explain/words.hpp"
#include "core/paste/paste.hpp"
#include "core/repro/reproducer.hpp"
#include "core/session/engine.hpp"
#include "tests/support/program.hpp"
#include "tests/support/scenarios.hpp"

namespace texscope::paste {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

std::string posted(const std::string& file) { return read_text("tests/paste/snippets/" + file, max_pasted_bytes); }
Pasted pasted_from(const std::string& code, bool trusted = false) { return read_pasted(code, "post", trusted); }

std::string calls_of(const std::string& code) {
  std::string calls;
  for (const DraftStep& step : pasted_from(code).steps) calls += step.call + " ";
  return calls;
}

std::int64_t count_from(const char* variable, std::int64_t usual) {
  const char* text = std::getenv(variable);
  return text == nullptr ? usual : std::stoll(text);
}

TEST(PastedCode, MayEndWhereAStatementIsDue) {
  for (const char* end : {"if (d)", "for (int i = 0; i < 2; ++i)", "if (d) d = 0; else"})
    EXPECT_EQ(calls_of(std::string("float* d;\ncudaMalloc(&d, 64);\n") + end), "cudaMalloc ") << end;
}

TEST(PastedCode, ReadsTheSameHoweverItWasSaved) {
  const std::string code = posted("ref-bind-size-in-elements.txt");
  std::string windows = "\xEF\xBB\xBF";
  std::string quoted;
  for (const std::string_view line : words::split(code, "\n")) {
    windows += fmt::format(
        "{} // gr\xF6\xDF"
        "er\r\n",
        line);
    quoted += fmt::format("> \u00A0{}\n", line);
  }
  for (const std::string& form : {windows, quoted, "```cuda\n" + code + "```\nWhy is that so?"})
    EXPECT_EQ(calls_of(form), calls_of(code));
}

TEST(PastedCode, ListsWhatItDoesNotUnderstandAndGoesOn) {
  const Pasted pasted = pasted_from(R"(float* d;
cudaMalloc(&d, 400);
cudaMemcpy(d, h 400);
cudaGraphLaunch(graph, 0);
fillOnDevice(d);
cudaSetDevice(0);
cudaFree(d);)");
  EXPECT_EQ(pasted.steps.back().call, "cudaFree");
  const std::string remarks = to_text(pasted.remarks);
  for (const char* part : {"line 3: this is no C++", "line 4: texscope has no step for `cudaGraphLaunch`",
                           "line 5: `fillOnDevice` is not in the pasted code", "line 6: cudaSetDevice"})
    EXPECT_THAT(remarks, HasSubstr(part));
}

TEST(PastedCode, AnUnknownSizeIsAVariableThatCanBeSet) {
  const Pasted pasted = pasted_from(posted("driver-pitch-off-alignment.txt"));
  EXPECT_THAT(to_text(pasted.remarks), HasSubstr("`width` has no value, and is taken to be 150"));
  EXPECT_TRUE(test::is_silent(test::with_variable(pasted.scenario, "width", 160)));
}

TEST(PastedCode, AFieldThatIsNeverSetIsZeroButAReferenceClamps) {
  const Table object = parse_scenario({"", pasted_from(posted("object-pitch2d-correct.txt")).scenario}).steps.at(4);
  EXPECT_THAT(object.find("address")->entry.items, ElementsAre("wrap", "wrap", "wrap"));
  const Report reference = test::run_text(pasted_from(posted("ref-2d-pitch-correct.txt")).scenario);
  const auto address = std::ranges::find(reference.arguments, "address", [](auto& each) { return each.place.key; });
  EXPECT_EQ(address->value, "clamp");
}

TEST(PastedCode, AKernelThatTheModelCannotRunKeepsItsSourceOnlyWithTrust) {
  const std::string code = posted("ref-shared-memory-kernel.txt");
  const Scenario untrusted = parse_scenario({"", pasted_from(code).scenario});
  EXPECT_THAT(needs_trust(untrusted), IsEmpty());
  EXPECT_EQ(untrusted.steps.back().text("reads"), "source");
  EXPECT_EQ(untrusted.steps.back().text("writes"), "d_out");
  const std::string trusted = pasted_from(code, true).scenario;
  EXPECT_THAT(needs_trust(parse_scenario({"", trusted})), Not(IsEmpty()));
  const Report report = test::run_text(trusted);
  EXPECT_TRUE(report.needs_gpu);
  EXPECT_THAT(test::faults_of(report), Not(testing::Contains("kernel-compile")));
}

TEST(PastedCode, ThePortReplacesReferencesByObjects) {
  const std::string port = port_of(pasted_from(posted("ref-2d-pitch-correct.txt")));
  for (const char* part : {"-   14 | texture<float, 2> image;", "readBack(cudaTextureObject_t image, float* result",
                           "tex2D<float>(image, c + 0.5f", "pitchInBytes = srcPitch;",
                           "filterMode = cudaFilterModeLinear", "cudaAddressModeClamp", ">>>(image, dst, "})
    EXPECT_THAT(port, HasSubstr(part));
  EXPECT_THAT(port_of(pasted_from(posted("ref-pbo-correct.txt"))),
              HasSubstr("cudaGraphicsMapResources(1, &pbo_resource, 0);"));
  EXPECT_THAT(port_of(pasted_from(posted("object-pitch2d-correct.txt"))), IsEmpty());
}

TEST(RetiredCalls, ARunOfBytesGoesOnFromRowToRow) {
  EXPECT_EQ(test::run_text(R"toml(data.start = { texel = "uchar", size = [4, 3], expression = "0" }
data.run = { texel = "uchar", values = [1, 2, 3, 4, 5, 6, 7, 8] }
step = [{ call = "cudaMallocArray", name = "a" }, { call = "cudaMemcpyToArray", from = "start", to = "a" },
        { call = "cudaMemcpyToArray", from = "run", to = "a", to_at = [3, 0], bytes = 7 }]
check = [{ read = "a", size = [4, 3], values = [0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 0, 0] }])toml")
                .verdict,
            Verdict::pass);
}

TEST(PastedCode, AReproducerComesBackWithTheSameFindings) {
  const repro::Ask ask = [](const Request& request) { return respond(request, test::model_platform()); };
  const auto causes = [](const Report& report) {
    const std::vector<std::string> faults = test::faults_of(report);
    return std::set(faults.begin(), faults.end());
  };
  const std::int64_t stride = count_from("TEXSCOPE_PASTE_STRIDE", 12);
  for (std::int64_t index = 0; const Source& source : built_in_scenarios()) {
    if (!words::contains(source.text, R"(call = "fetch")") || index++ % stride != 0) continue;
    SCOPED_TRACE(source.name);
    const repro::Subject subject = repro::examine(source, DeviceChoice::model, ask);
    const std::string code = repro::make_reproducer(repro::shrink(subject, ask)).code;
    std::string bare;
    for (const std::string_view line : words::split(code, "\n"))
      bare += fmt::format("{}\n", line.substr(0, line.find("//")));
    EXPECT_EQ(causes(test::run_text(pasted_from(bare).scenario)), causes(subject.faulty.report));
  }
}

TEST(PastedCode, MangledSnippetsGiveAScenarioOrAMessage) {
  std::vector<std::string> all;
  for (const auto& file : std::filesystem::directory_iterator("tests/paste/snippets"))
    all.push_back(posted(file.path().filename()));
  std::ranges::sort(all);
  std::uint64_t state = count_from("TEXSCOPE_PASTE_SEED", 1);
  const auto below = [&](std::size_t end) {
    return (state = state * 6364136223846793005 + 1442695040888963407) / 65536 % end;
  };
  int scenarios = 0;
  const std::int64_t count = count_from("TEXSCOPE_PASTE_MANGLED", 150);
  for (std::int64_t i = 0; i < count; ++i) {
    std::string code = all[below(all.size())];
    for (std::size_t edits = 1 + below(4); edits > 0; --edits) {
      const std::string& other = below(2) == 0 ? code : all[below(all.size())];
      const std::vector<std::string_view> names = words::identifiers(code);
      const std::string_view name = names.empty() ? code : names[below(names.size())];
      const std::string piece = below(2) == 0 ? std::string(names.empty() ? "" : names[below(names.size())])
                                              : other.substr(below(other.size() + 1), below(30));
      code.replace(name.data() - code.data(), below(3) == 0 ? below(40) : name.size(), below(4) == 0 ? "" : piece);
    }
    SCOPED_TRACE(code);
    try {
      const Pasted pasted = pasted_from(code, i % 2 == 0);
      EXPECT_NO_THROW(port_of(pasted));
      ++scenarios;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr("post"));
    }
  }
  EXPECT_GT(scenarios, count * 3 / 4);
}

TEST(PastedCode, DepthAndWorkAreBounded) {
  const auto repeated = [](std::string_view part, int times) {
    std::string text;
    while (times-- > 0) text += part;
    return text;
  };
  std::string doubling = "void f0() { cudaDeviceSynchronize(); }\n";
  for (int i = 1; i < 23; ++i) doubling += fmt::format("void f{}() {{ f{}(); f{}(); }}\n", i, i - 1, i - 1);
  for (const std::string& code :
       {repeated("(", 50000), repeated("{", 50000), repeated("a<", 20000), "x = 1" + repeated("+1", 50000),
        repeated("if (a) ", 20000), repeated("[]{", 5000), doubling, std::string(max_pasted_bytes + 1, ' '),
        std::string("#define A A A\nvoid f() { f(); }"), std::string("a\0b", 3)})
    EXPECT_THROW(pasted_from(code), InputError) << code.substr(0, 40);
}

TEST(ImportCommand, WritesAScenarioThatRunsAsTheSourceDoes) {
  const test::Folder folder;
  const std::string source = folder.write("post.cu", posted("ref-bind-size-in-elements.txt"));
  const test::Output imported = test::texscope({"import", source, "--out", folder.path("post.toml")});
  EXPECT_EQ(imported.status, 0);
  EXPECT_THAT(imported.out, HasSubstr("`h_out` should equal `h_in`"));
  EXPECT_THAT(imported.out, HasSubstr("cudaCreateTextureObject(&texRef"));
  const test::Output text = test::texscope({"run", folder.path("post.toml")});
  EXPECT_EQ(text.status, 1);
  EXPECT_THAT(text.out, HasSubstr("error [size-units] at line 22"));
  EXPECT_THAT(text.out, HasSubstr("+   22 |     cudaBindTexture(0, texRef, d_in, N * sizeof(float));"));
  const auto json = nlohmann::json::parse(test::texscope({"run", source, "--json", "--fix", "--set", "N=77"}).out);
  EXPECT_EQ(json["verdict"], "pass");
  EXPECT_EQ(json["reading"]["checked"][0]["line"], 26);
}

TEST(ImportCommand, AnErrorInASizeCitesTheLineOfTheSource) {
  const test::Folder folder;
  const std::string source =
      folder.write("post.cu", "int n = 8;\nfloat h[n];\ncudaMemcpy(d, h, 4 * n, cudaMemcpyHostToDevice);");
  const test::Output output = test::texscope({"run", source, "--set", "n=0"});
  EXPECT_EQ(output.status, 2);
  EXPECT_THAT(output.err, HasSubstr("post.cu:2: each side of data is at least 1 (size = n)"));
}

TEST(ImportCommand, RefusesProseAndNeverOverwritesTheSource) {
  const test::Folder folder;
  const test::Output prose = test::texscope({"run", folder.write("post.txt", "My texture is all black. Why?\n")});
  EXPECT_EQ(prose.status, 2);
  EXPECT_THAT(prose.err, HasSubstr("has no CUDA or GL call"));
  const std::string source = folder.write("post.cu", "cudaDeviceSynchronize();");
  EXPECT_EQ(test::texscope({"import", source, "--out", source}).status, 2);
  EXPECT_EQ(test::texscope({"run", source, "--save", source}).status, 2);
  EXPECT_EQ(read_text(source, 100), "cudaDeviceSynchronize();");
}

}  // namespace
}  // namespace texscope::paste
