// The layout of pasted structs: against nvcc, against GLSL's rules, and what is refused.
#include "core/layout/structs.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/base/error.hpp"
#include "tests/layout/nvcc_structs.hpp"

namespace texscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

StructLayout only_struct_of(std::string_view source) { return parse_struct(source, "a.h", "S"); }

std::vector<std::int64_t> offsets(const StructLayout& layout, std::int64_t StructField::* offset) {
  std::vector<std::int64_t> result;
  result.reserve(layout.fields.size());
  for (const StructField& field : layout.fields) result.push_back(field.*offset);
  return result;
}

std::string refusal(std::string_view source) {
  try {
    return fmt::format("laid out in {} bytes", only_struct_of(source).size_bytes);
  } catch (const InputError& error) {
    return error.what();
  }
}

std::string repeated(std::string_view text, int times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

TEST(Structs, MatchNvcc) {
  for (const test::CompiledStruct& compiled : test::compiled_structs()) {
    SCOPED_TRACE(compiled.name);
    const StructLayout layout = parse_struct(test::compiled_source(), "compiled.cu", compiled.name);
    EXPECT_EQ(layout.size_bytes, compiled.size_bytes);
    EXPECT_EQ(layout.align_bytes, compiled.align_bytes);
    const auto leaf = std::ranges::find(layout.leaves, compiled.last_path, &StructLeaf::path);
    ASSERT_NE(leaf, layout.leaves.end());
    EXPECT_EQ(leaf->offset_bytes, compiled.last_offset_bytes);
  }
}

TEST(Structs, ABackslashCarriesACommentOn) {
  for (const char* end : {"\\\n", "\\\r\n", "\\ \t\n", "\\\\\n", "\\\n float more; \\\n"}) {
    const std::string source = fmt::format("struct S {{ float a; // C:{} double b;\n char c; }};", end);
    EXPECT_THAT(offsets(only_struct_of(source), &StructField::offset_bytes), ElementsAre(0, 4)) << source;
  }
  EXPECT_EQ(only_struct_of("struct S { float a; // C:\\tmp\n float b; // \\\n\n float c; };").size_bytes, 12);
  EXPECT_EQ(only_struct_of("#define N 2 \\ \n + 1\nauto s = \"\\\r\n/*\";\nstruct S { char a[N]; };").size_bytes, 3);
}

TEST(Structs, ReadsAHeaderAsPeopleSaveIt) {
  const StructLayout layout = only_struct_of(
      "\xEF\xBB\xBF#ifndef S_H\r\n#define S_H\r\n#include <glm/glm.hpp>\r\n"
      "#define N \\\r\n (2 + 1) // don't\r\n"
      "#if defined(__CUDACC__)\r\n#define ALIGN(n) __align__(n)\r\n#else\r\n#define ALIGN(n)\r\n#endif\r\n"
      "#ifdef USE_DOUBLE\r\ntypedef double real;\r\n#else\r\ntypedef float real;\r\n#endif\r\n"
      "template <class T> struct Box { T value; };\r\nstruct Bad { virtual void f(); };\r\n"
      "__global__ void k(struct Bad* b) { const int N2 = 9; puts(\"struct S { /* }\"); }\r\n"
      "using namespace glm;\r\ntypedef struct S S;\r\n"
      "struct ALIGN(16) S { /* } */ GLubyte a;\xC2\xA0real b[N]; vec3 c; Bad* d; };\r\n#endif");
  EXPECT_THAT(offsets(layout, &StructField::offset_bytes), ElementsAre(0, 4, 16, 32));
  EXPECT_EQ(layout.size_bytes, 48);
  EXPECT_EQ(layout.std140_size_bytes, 0);
  EXPECT_THAT(layout.assumed_undefined, ElementsAre("USE_DOUBLE"));
}

TEST(Structs, FollowsGlslRules) {
  const StructLayout layout = only_struct_of(
      "struct In { float2 a; }; struct S { float a; float3 b; float c; float d[2]; glm::mat3 e; bool f; In g; };");
  EXPECT_THAT(offsets(layout, &StructField::offset_bytes), ElementsAre(0, 4, 16, 20, 28, 64, 72));
  EXPECT_THAT(offsets(layout, &StructField::std140_offset_bytes), ElementsAre(0, 16, 28, 32, 64, 112, 128));
  EXPECT_THAT(offsets(layout, &StructField::std430_offset_bytes), ElementsAre(0, 16, 28, 32, 48, 96, 104));
  EXPECT_EQ(layout.std140_size_bytes, 144);
  EXPECT_EQ(layout.std430_size_bytes, 112);
}

TEST(Structs, ListsEveryStructOnce) {
  const std::string source = "typedef struct A { int a; } B; namespace n { typedef struct { B b; } C; } enum E {};";
  EXPECT_THAT(struct_names(source, "a.h"), ElementsAre("A", "n::C"));
  EXPECT_EQ(parse_structs(source, "a.h").at(1).leaves.at(0).path, "b.a");
  EXPECT_EQ(parse_struct(source, "a.h", "B").size_bytes, 4);
  EXPECT_THROW(parse_structs("struct A { Unknown a; };", "a.h"), InputError);
}

TEST(Structs, RefusesByNameAndLine) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"struct S {\n Vec v; };", "a.h:2: unknown type or macro `Vec`"},
      {"struct T {\n\n int a : 3; };\nstruct S { T t; };", "a.h:3: `a` is a bit-field"},
      {"template <int N> struct S { int a[N]; };", "`S` is a template"},
      {"struct S { std::vector<std::pair<int, int>> v; };", "`std::vector<std::pair<int, int>>` is a template"},
      {"struct S { virtual ~S(); };", "virtual function"},
      {"struct A {}; struct B {}; struct S : A, B {};", "several bases"},
      {"struct S { int a[N]; };", "`N` is not a known constant"},
      {"void f() { const int N = 2; } struct S { int a[N]; };", "`N` is not a known constant"},
      {"struct ALIGN(16) S { int a; };", "unknown macro `ALIGN`"},
      {"struct S { ALIGN(N) int a; };", "`ALIGN`"},
      {"struct S { int a ALIGN(16); };", "`ALIGN`"},
      {"struct S { FIELDS(x); };", "`FIELDS`"},
      {"struct S { FIELDS; };", "`FIELDS`"},
      {"struct S { int a; } ALIGN(16);", "`ALIGN`"},
      {"__align__(16) struct S { int a; };", "put it after `struct`"},
      {"typedef __align__(16) struct { int a; } S;", "put it after `struct`"},
      {"_Pragma(\"pack(1)\") struct S { char a; int b; };", "write `#pragma pack`"},
      {"struct S { vec3 v; };", "write `glm::vec3`"},
      {"struct B { B() = default; int a; char b; }; struct S : B { char c; };", "depends on the compiler"},
      {"struct S { alignas(3) int a; };", "power of two"},
      {"struct S { int a[1 / 0]; };", "divides by zero"},
      {"struct S { int a[(0u - 1) > 5 ? 3 : 7]; };", "with an unsigned one"},
      {"struct S { int a[-1 < sizeof(int) ? 3 : 7]; };", "with an unsigned one"},
      {"struct S { int a[]; };", "has no size"},
      {"struct S { int a; ", "the text ends"},
      {"namespace a { struct S {}; } namespace b { struct S {}; }", "`a::S` and `b::S`"},
      {"struct T {};", "defines no struct `S`"},
      {std::string("s\0t\0", 4), "UTF-16"},
      {"struct S { int a[1LL << 62][1LL << 62]; };", "limit"},
      {"struct S { int a[(1LL << 62) * 4]; };", "overflows"},
      {"struct S { int a[" + repeated("(", 9000) + "; };", "limit"},
      {"struct S {" + repeated("struct {", 3000) + repeated("};", 3001), "limit"},
      {repeated("{", 9000), "limit"},
      {"#define D(x) x x x x x x x x\n" + repeated("D(", 12) + "1" + repeated(")", 12), "limit"},
      {repeated(" ", max_struct_source_bytes + 1), "limit"}};
  for (const auto& [source, message] : cases) EXPECT_THAT(refusal(source), HasSubstr(message)) << source.substr(0, 80);
}

TEST(Structs, CutOffCodeDoesNotBlockAnEarlierStruct) {
  const std::string source = test::compiled_source();
  for (std::size_t length = source.find("struct Sphere"); length < source.size(); length += 7) {
    EXPECT_EQ(parse_struct(source.substr(0, length), "a.h", "Two").size_bytes, 30);
  }
}

}  // namespace
}  // namespace texscope
