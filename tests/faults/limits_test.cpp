// Input past each limit of docs/limits.md is refused by name, within 5 s of processor time and 1 GiB of memory.
#include <gmock/gmock.h>

#include "core/snapshot/archive.hpp"
#include "tests/support/program.hpp"

namespace texscope::test {
namespace {

using namespace std::string_literals;

class PastALimit : public testing::Test {
 protected:
  static testing::AssertionResult is_refused(std::vector<std::string> words, std::string_view reason) {
    words.insert(words.begin(), program_path());
#if !__has_feature(address_sanitizer)  // It reserves terabytes, and is many times slower.
    words.insert(words.begin(), {"prlimit", "--cpu=5", "--data=1073741824"});
#endif
    const Output output = run_program(words);
    return testing::AssertionResult(output.status == 2 && output.err.find(reason) != std::string::npos)
           << "status " << output.status << ": " << output.err.substr(0, 400);
  }

  testing::AssertionResult scenario_is_refused(const std::string& text, std::string_view reason) const {
    return is_refused({"run", folder.write("big.toml", "format = 1\n" + text), "--device", "model"}, reason);
  }

  /// It takes no room on the disk.
  std::string sparse(const std::string& name, std::int64_t bytes) const {
    std::filesystem::resize_file(folder.write(name, times(4096, "1 ")), bytes);
    return folder.path(name);
  }

  /// `{}` counts.
  static std::string times(int count, std::string_view piece) {
    std::string text;
    for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(piece), i, i + 1);
    return text;
  }

  Folder folder;
};

TEST_F(PastALimit, FilesAreRefusedUnread) {
  EXPECT_TRUE(is_refused({"run", sparse("a.toml", (4 << 20) + 1)}, "the limit is 4194304"));
  EXPECT_TRUE(is_refused({"import", sparse("a.cu", (256 << 10) + 1)}, "the limit is 262144"));
  EXPECT_TRUE(is_refused({"layout", sparse("a.h", (1 << 20) + 1)}, "the limit is 1048576"));
  EXPECT_TRUE(is_refused({"explain", sparse("a.log", (8 << 20) + 1)}, "the limit is 8388608"));
  EXPECT_TRUE(is_refused({"diff", sparse("a.csv", (64 << 20) + 1)}, "the limit is 64 MiB"));
  EXPECT_TRUE(is_refused({"diff", sparse("a.raw", (4LL << 30) + 1)}, "the limit is 4294967296"));
  EXPECT_TRUE(is_refused({"show", sparse("a.zip", 3LL << 30)}, "the limit is"));
}

TEST_F(PastALimit, HeadersAreNotBelieved) {
  const std::string shape = "{'descr': '<f8', 'fortran_order': True, 'shape': (4294967296, 4294967296, 2)}";
  const std::string npy = "\x93NUMPY\1\0"s + static_cast<char>(shape.size()) + '\0' + shape + "12345678";
  EXPECT_TRUE(is_refused({"diff", folder.write("a.npy", npy)}, "don't fill the shape"));
  EXPECT_TRUE(is_refused({"diff", folder.write("a.pfm", "PF 4000000000 4000000000 -1\n1234")}, "is cut short"));
  // 100000 x 100000 texels of RGBA.
  const std::string png =
      "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\x01\x86\xa0\0\x01\x86\xa0\x08\x06\0\0\0\xa8\x52\x0b\xc8\0\0\0\0IDAT"s;
  EXPECT_TRUE(is_refused({"diff", folder.write("a.png", png)}, "limit of 4 GiB"));
  EXPECT_TRUE(is_refused({"diff", sparse("a.raw", 64), folder.path("a.raw"), "--type", "float4", "--size",
                          "4000000000x4000000000x4000000000"},
                         "the dump has 64 B"));
}

TEST_F(PastALimit, ASnapshotIsNotUnpacked) {
  const auto zip_of = [&](std::int64_t bytes) {
    return std::string(snapshot::text_of(snapshot::pack({{"manifest.json", Bytes::zeroed(bytes)}})));
  };
  EXPECT_TRUE(is_refused({"show", folder.write("a.zip", zip_of((32 << 20) + 1))}, "the limit is 33554432"));
  std::string claiming = zip_of(1000);
  constexpr std::size_t size_in_directory = 24;
  claiming.replace(claiming.rfind("PK\1\2") + size_in_directory, 4, "\0\0\0\xf0"s);
  EXPECT_TRUE(is_refused({"show", folder.write("a.zip", claiming)}, "more than 2 GiB"));
}

TEST_F(PastALimit, AScenariosTextIsRefused) {
  EXPECT_TRUE(scenario_is_refused(times(10001, "[[step]]\n"), "at most 10000"));
  EXPECT_TRUE(scenario_is_refused("[let]\n" + times(10001, "v{} = 1\n"), "at most 10000"));
  EXPECT_TRUE(scenario_is_refused(times(10001, "[data.d{}]\n"), "at most 10000"));
  EXPECT_TRUE(scenario_is_refused("[data.a]\nvalues = [" + times(65537, "1,") + "]", "1 to 65536 values"));
  EXPECT_TRUE(scenario_is_refused("title = " + times(100000, "["), "nested"));
  EXPECT_TRUE(scenario_is_refused(times(500000, "a.") + "a = 1", "nested"));
  EXPECT_TRUE(scenario_is_refused("[let]\nw = \"" + times(100000, "-(") + "1\"", "100"));
  EXPECT_TRUE(scenario_is_refused("[let]\n" + times(200, "v{} = \"v{}\"\n"), "more than 100 deep"));
  EXPECT_TRUE(scenario_is_refused(times(17, "[[step]]\ncall = \"repeat\"\ncount = 1\n"), "at most 16 deep"));
}

TEST_F(PastALimit, AScenariosWorkIsRefused) {
  const std::string step = "[[step]]\ncall = ";
  const std::string data = "[data.image]\ntexel = \"float4\"\n";
  const std::string start = data + "size = 4\n" + step + "\"cudaMalloc\"\nname = \"out\"\n";
  const std::string fetch = start + step + "\"fetch\"\n";
  EXPECT_TRUE(scenario_is_refused(data + "size = [2147483647, 2147483647, 2147483647]", "limit of 4 GiB"));
  EXPECT_TRUE(scenario_is_refused(step + "\"cudaMalloc\"\nname = \"a\"\nbytes = 4294967297", "limit of 4 GiB"));
  EXPECT_TRUE(scenario_is_refused(fetch + "threads = [65536, 65536]\nbody = \"out[0] = 1;\"", "threads are above"));
  EXPECT_TRUE(scenario_is_refused(fetch + "body = \"for (int i = 0; i < 1; i += 0) {}\"", "65536 times"));
  EXPECT_TRUE(scenario_is_refused(step + "\"repeat\"\ncount = 200001\n" + step + "\"end\"", "from 0 to 200000"));
  const std::string launch = step + "\"fetch\"\nthreads = [4096, 4096]\nbody = \"out[0] = 1;\"\n";
  EXPECT_TRUE(scenario_is_refused(start + step + "\"repeat\"\ncount = 150000\n" + launch + launch + step + "\"end\"",
                                  "more than 200000 calls"));
  EXPECT_TRUE(is_refused({"run", "pitch-ignored", "--sweep", "w=0..2147483647"}, "at most 16384"));
}

TEST_F(PastALimit, AllocationsAreRefusedBeforeTheyAreTouched) {
  const std::string five = times(5, "[[step]]\ncall = \"cudaMalloc\"\nname = \"a{}\"\nbytes = 4e9\n");
  EXPECT_THAT(texscope({"run", folder.write("a.toml", "format = 1\n" + five), "--device", "model"}).err,
              testing::HasSubstr("limit of 16 GiB"));
}

TEST_F(PastALimit, DataSetsCountTogether) {
  const std::string shape = "{'descr': '<f4', 'fortran_order': False, 'shape': (1000000000,)}      ";
  const std::string header = "\x93NUMPY\1\0"s + static_cast<char>(shape.size()) + '\0' + shape;
  std::filesystem::resize_file(folder.write("a.npy", header), header.size() + 4'000'000'000);
  const std::string five = times(5, "[data.d{}]\nfile = 'a.npy'\n");
  EXPECT_THAT(texscope({"run", folder.write("a.toml", "format = 1\n" + five), "--device", "model"}).err,
              testing::HasSubstr("limit of 16 GiB in all"));
}

TEST_F(PastALimit, ADivisionThatCCannotDoIsLocated) {
  EXPECT_TRUE(scenario_is_refused("[let]\nw = \"8 / (1 - 1)\"", "big.toml:3:10: division by zero"));
  EXPECT_TRUE(scenario_is_refused("[let]\nw = \"(1 << 31) % -1\"", "big.toml:3:18: the type's lowest value"));
}

TEST_F(PastALimit, SourceIsRefused) {
  const auto header = [&](const std::string& text) { return folder.write("a.h", text); };
  EXPECT_TRUE(is_refused({"layout", header("struct A { char a[1 << 30][1 << 30][1 << 30]; };")}, "limit"));
  EXPECT_TRUE(is_refused({"layout", header("struct A { char a[" + times(100000, "(") + "1]; };")}, "64"));
  EXPECT_TRUE(is_refused({"layout", header(times(40, "#define M{0} M{1} M{1}\n") + "struct A { M0 };")}, "expand"));
  EXPECT_TRUE(is_refused({"import", header(times(2001, "cudaMalloc(&p{}, 4);\n"))}, "2000"));
  EXPECT_TRUE(is_refused({"diff", folder.write("a.txt", times(100000, "["))}, "more than 16 deep"));
}

}  // namespace
}  // namespace texscope::test
