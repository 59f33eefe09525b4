// What a user gives in passing: files as other programs save them, data with nothing in it, and a name left empty.
#include "core/solve/diff.hpp"
#include "tests/support/window.hpp"

namespace texscope::test {
namespace {

using testing::HasSubstr;

std::string utf16(std::string_view text) {
  std::string wide = "\xff\xfe";
  for (const char letter : text) wide += {letter, '\0'};
  return wide;
}

TEST(OddInput, Utf16IsNamedWhateverTheFileIsCalled) {
  const Folder folder;
  for (const auto& [command, name] :
       {std::pair("run", "a.toml"), {"explain", "a.log"}, {"diff", "a.dat"}, {"diff", "A.CSV"}, {"import", "a.cu"}}) {
    const Output output = texscope({command, folder.write(name, utf16("1, 2, 3\r\n"))});
    EXPECT_EQ(output.status, 2) << name;
    EXPECT_THAT(output.err, HasSubstr("UTF-16")) << name;
  }
}

TEST(OddInput, AnExtensionCountsInCapitalsToo) {
  const Folder folder;
  EXPECT_EQ(open_data_file(folder.write("FRAME.RAW", "1 2 3 4")).format, DataFormat::raw);
  EXPECT_THAT(texscope({"diff", folder.write("FRAME.BMP", "BM\1\2\3")}).err, HasSubstr("doesn't read .bmp"));
}

TEST(OddInput, AnEmptyNameIsNoSuccess) {
  const Folder folder;
  EXPECT_EQ(texscope({"diff", folder.write("a.csv", "1, 2, 3"), ""}).status, 2);
}

TEST(OddInput, AScreenshotOfBadInputIsWrittenAndIsNoSuccess) {
  const Folder folder;
  for (const std::string& file : {folder.write("a.toml", "format = 1\n[oops"), folder.write("a.npy", "\x93NUMPY")}) {
    const Output output = texscope({file, "--device", "model", "--size", "640x480", "--screenshot", file + ".png"});
    EXPECT_EQ(output.status, 2);
    EXPECT_THAT(output.err, testing::HasSubstr(file));
    EXPECT_TRUE(std::filesystem::exists(file + ".png"));
  }
}

TEST(OddInput, TwoConstantImagesDiffer) {
  const auto filled = [](double value) {
    const Image image = Image::zeroed({Scalar::f32, 1}, {8, 8});
    image.store(0, std::vector(64, value));
    return image;
  };
  EXPECT_EQ(diff(filled(NAN), filled(HUGE_VAL), {}).findings.at(0).id, "constant-output");
}

TEST(OddInput, IntegersDifferBeyondWhatADoubleHolds) {
  const auto image_of = [](std::int64_t value) {
    return Image{{Scalar::i64, 1}, {1}, Bytes::copy_of(std::as_bytes(std::span(&value, 1)))};
  };
  constexpr std::int64_t large = std::int64_t{1} << 53;
  EXPECT_EQ(diff(image_of(large), image_of(large + 1), {}).verdict, Verdict::fail);
  EXPECT_EQ(diff(image_of(large + 1), image_of(large + 1), {}).verdict, Verdict::pass);
}

TEST_F(Window, OpensASourceFileAsCodeAndNotAsNumbers) {
  start({folder.write("post.cu", "float* d; cudaMalloc(&d, 64);")});
  EXPECT_THAT(seen(), HasSubstr("cudaMalloc(&d, 64)"));
}

}  // namespace
}  // namespace texscope::test
