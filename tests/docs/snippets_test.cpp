// The code on the pages of causes and of retired calls compiles.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <fstream>

#include "tests/docs/page.hpp"
#include "tests/support/program.hpp"

namespace texscope {
namespace {

std::string names_given_to(const std::string& page) {
  std::ifstream lines("tests/data/snippet-names.txt");
  std::string names;
  for (std::string line; std::getline(lines, line);) {
    const std::size_t colon = line.find(':');
    if (!line.starts_with('#') && (' ' + line.substr(0, colon) + ' ').find(' ' + page + ' ') != std::string::npos)
      names += line.substr(colon + 1) + '\n';
  }
  return names;
}

TEST(Manual, TheCausesSnippetsCompile) {
  if (test::nvcc_environment().empty()) GTEST_SKIP() << "the development environment's nvcc is not on the PATH";
  std::string all = "#include <glad/glad.h>\n#include <cuda_gl_interop.h>\n#include <cstdint>\n#include <cstdio>\n";
  all += "namespace pages {\n" + names_given_to("*");
  int count = 0;
  for (const test::ManualPage& page : test::manual_pages()) {
    if (!page.path.string().starts_with("assets/")) continue;
    for (const std::string& code : page.snippets) {
      // A snippet may mix lines of the host with lines of a kernel, which nvcc allows in a function that nothing calls.
      const char* opening = code.find("__global__") != std::string::npos ? "namespace"
                            : code.find("<<<") != std::string::npos      ? "void snippet()"
                                                                         : "inline __host__ __device__ void snippet()";
      all += fmt::format("namespace n{} {{\n{}{} {{\n#line 1 \"{}\"\n{}}}}}\n", count++,
                         names_given_to(page.path.stem()), opening, page.path.string(), code);
    }
  }
  EXPECT_GT(count, 50);
  const test::Folder folder;
  const test::Output output =
      test::nvcc({"-w", "--ptx", folder.write("all.cu", all + "}"), "-o", folder.path("all.ptx")});
  EXPECT_EQ(output.status, 0) << output.err;
}

}  // namespace
}  // namespace texscope
