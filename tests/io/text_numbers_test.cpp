// Numbers as people print, paste and export them.
#include "core/io/text_numbers.hpp"

#include <gmock/gmock.h>

#include "core/base/error.hpp"
#include "core/solve/diff.hpp"
#include "tests/solve/mistaken_pairs.hpp"

namespace texscope {
namespace {

using test::values_of;
using testing::ElementsAre;

Image parsed(std::string_view text) { return parse_numbers(text, "pasted").image; }

TEST(TextNumbers, OneTableInManySpellings) {
  for (const std::string_view text : {
           "1,2.5,-3\n4,5,6\n",
           "\ufeff1,2.5,-3\r\n\r\n4,5,6\r\n",
           "Frame 12 of the run\nr;g;b\n1;2,5;-3\n4;5;6\n;;\n",
           "\"1\",\"2,5\",\"-3\"\n\"4\",\"5\",\"6\"",
           "# width=3\n1\t2.5\t\u22123\r4\t5\t6",
           ",0,1,2\n0,1,2.5,-3\n1,4,5,6\n",
           "[[ 1.   2.5 -3. ]\n [ 4.   5.\n   6. ]]",
           ">>> a\narray([[ 1. ,  2.5, -3. ],\n       [ 4. ,  5. ,  6. ]], shape=(2, 3), dtype=float32)",
           "tensor([[ 1.0000,  2.5000, -3.0000],\n        [ 4.0000,  5.0000,  6.0000]], device='cuda:0')",
           "float a[2][3] = {{1.f, 2.5f, -3.f}, {4.f, 5.f, 0x6}};",
           "Using device 0: NVIDIA H100\nout[1] = (4, 5, 6)\nout[0] = (1, 2.5, -3)\nTest passed\n",
           "i,r,g,b,remarks\n0,1,2.5,-3,ok\n1,4,5,6,not checked\n",
           "i,r,g,b\npx,V,V,V\n0,1,2.5,-3\n1,4,5,6\n",
           "1\t2,50\t-3\n4\t5\t6\n",
           "Row 0: 1 2.5 -3\nRow 1: 4 5 6\n",
           "i=0 x=1 y=2.5 z=-3\ni=1 x=4 y=5 z=6\n",
           "thread 1 read 4 5 6\nthread 0 read 1 2.5 -3\n",
           "2027-01-04\n 1.00 2.50-3.00\n 4.00 5.00 6.00\n",
           "Rows 0-1\n1e+00 25e-01-30e-01\n4 5 6\n",
           "0-9,10-19,20-29\n1,2.5,-3\n4,5,6\n",
           "grid (4, 4, 1)\n1,00 2,50 -3,00\n4,00 5,00 6,00\n",
           "0,1,2\n1.0,2.5,-3.0\n4.0,5.0,6.0\n",
           "(0, 0): 1e0 25e-1 -3E+00\n(1, 0): 4 5 6",
       }) {
    SCOPED_TRACE(text);
    const Image image = parsed(text);
    EXPECT_EQ(image.type, (TexelType{Scalar::f32, 3}));
    EXPECT_THAT(values_of(image), ElementsAre(1, 2.5, -3, 4, 5, 6));
  }
}

TEST(TextNumbers, RowsAndBracketsGiveTheShape) {
  EXPECT_EQ(parsed("1 2 3 4 5\n6 7 8 9 0").size, (Extent{5, 2, 1}));
  EXPECT_EQ(parsed("1 2 3 4 5\n6 7").size, (Extent{7, 1, 1}));
  const Image tuples = parsed("(1,2) (3,4) (5,6)\n(1,2) (3,4) (5,6)");
  EXPECT_EQ(tuples.size, (Extent{3, 2, 1}));
  EXPECT_EQ(tuples.type, (TexelType{Scalar::i32, 2}));
}

TEST(TextNumbers, NegativeNumbersThatRunTogether) {
  EXPECT_THAT(values_of(parsed("-11.00-12.00\n  1.00  2.00")), ElementsAre(-11, -12, 1, 2));
  EXPECT_THAT(values_of(parsed("-100-200\n  12-300")), ElementsAre(-100, -200, 12, -300));
}

TEST(TextNumbers, DigitsTellDecimalCommasFromPairs) {
  EXPECT_THAT(values_of(parsed("1,0625\n2,5")), ElementsAre(1.0625, 2.5));
  EXPECT_THAT(values_of(parsed("1,2500 2,5000")), ElementsAre(1.25, 2.5));
  EXPECT_THAT(values_of(parsed("1,25\n2,5")), ElementsAre(1, 25, 2, 5));
  EXPECT_THAT(values_of(parsed("1,25 2,-5")), ElementsAre(1, 25, 2, -5));
}

TEST(TextNumbers, LinesAreSortedByAllTheirIndices) {
  for (const std::string_view text : {
           "a[1][0] = 3\na[0][1] = 2\na[1][1] = 4\na[0][0] = 1",
           "a[0][0] = 1\na[1][0] = 3\na[0][1] = 2\na[1][1] = 4",
           "a[1][0][0] = 4\na[0][1][0] = 3\na[0][0][1] = 2\na[0][0][0] = 1",
           "tex2D(0.5, 1.5) = 3\ntex2D(1.5, 0.5) = 2\ntex2D(0.5, 0.5) = 1\ntex2D(1.5, 1.5) = 4",
           "x=0 y=1 v=3\nx=1 y=0 v=2\nx=0 y=0 v=1\nx=1 y=1 v=4",
           "block 1 thread 0: 3\nblock 0 thread 1: 2\nblock 0 thread 0: 1\nblock 1 thread 1: 4",
           "thread (0,1) got: 3\nthread (1,0) got: 2\nthread (0,0) got: 1\nthread (1,1) got: 4",
           "(0, 0): 1\n(0, 1): 2\n(1, 0): 3\n(1, 1): 4",
           "at(-1) = 2\nat(-2) = 1\nat(3) = 4\nat(0) = 3",
           "at(0.125) = 1\nat(0.25) = 2\nat(0.5) = 3\nat(0.75) = 4",
       }) {
    EXPECT_THAT(values_of(parsed(text)), ElementsAre(1, 2, 3, 4)) << text;
  }
}

TEST(TextNumbers, TheOtherFileTellsWhatIsData) {
  const auto verdict = [](std::string_view a, std::string_view b) {
    return diff(parse_numbers(a, "a"), parse_numbers(b, "b")).verdict;
  };
  EXPECT_EQ(verdict("7 9 8\n5 3 4", "0,1,2\n7,9,8\n5,3,4"), Verdict::pass);
  EXPECT_EQ(verdict("0,1,2\n7,9,8\n5,3,4", "7 9 8\n5 3 6"), Verdict::fail);
  EXPECT_EQ(verdict("0.0 1.0 2.0\n0.5 1.5 2.5", "0,1,2\n0.5,1.5,2.5"), Verdict::pass);
  EXPECT_EQ(verdict("7 9 8", "N = 3\na[2] = 8\na[0] = 7\na[1] = 9\nsum: 24"), Verdict::pass);
  EXPECT_EQ(verdict("out = 1\n2\n3", "out = 5\n2\n3"), Verdict::fail);
  EXPECT_EQ(verdict("-0.5 7.25 3.5", "-0,5\n7,25\n3,5"), Verdict::pass);
  EXPECT_EQ(verdict("7 9 8", "2 8\n0 7\n1 9"), Verdict::pass);
  EXPECT_EQ(verdict("0 1 5\n1 0 9\n0 0 7\n1 1 3", "7 9\n5 3"), Verdict::pass);
  EXPECT_EQ(verdict("0 7\n1 9\n2 8", "1 7\n2 9\n3 8"), Verdict::fail);
}

TEST(TextNumbers, ValuesThatAreNotFinite) {
  EXPECT_THAT(values_of(parsed("inf -1.#INF00 -nan(ind) NaN")),
              ElementsAre(HUGE_VAL, -HUGE_VAL, testing::IsNan(), testing::IsNan()));
}

TEST(TextNumbers, PrintedDigitsGiveThePrecision) {
  EXPECT_NEAR(parse_numbers("0.333 12.667", "").precision.absolute, 5e-4, 1e-6);
  EXPECT_NEAR(parse_numbers("3.333e-09 1.267e+01", "").precision.relative, 5e-4, 1e-6);
  EXPECT_EQ(parse_numbers("0.5 1", "").precision.absolute, 0);
  EXPECT_EQ(parsed("0.1234567890123456").type.scalar, Scalar::f64);
}

TEST(TextNumbers, WhatWouldShiftTheValuesIsRefusedWithItsLine) {
  for (const auto& [text, reason] : std::initializer_list<std::pair<const char*, const char*>>{
           {"1,2,3\n4,,6\n", "pasted:2: a cell is empty"},
           {"1,2,3\n4,5\n7,8,9", "pasted:2: this row has 2 values"},
           {"1,2,3\n4,N/A,6\n7,8,9", "pasted:2: `N/A` is not a number"},
           {"[[1 2 ... 9]\n [1 2 ... 9]]", "pasted:1: `...` stands for"},
           {"#DIV/0!,2,3\n4,5,6", "pasted:1: `#DIV/0!` is not a number"},
           {"1,(2),3\n4,5,6", "pasted:1: a cell is in parentheses"},
           {"1.234,5;2,5\n4,5;6,5", "pasted:1: `1.234,5` is not a number"},
           {"2,5;1.234,5\n4,5;6,5", "pasted:1: `1.234,5` is not a number"},
           {"\t2\t3\n4\t5\t6\n7\t8\t9", "pasted:2: this row has 3 values"},
           {"about 1\t2\t3\n4\t5\t6", "pasted:1: `about` is not a number"},
           {"1\t2\t3\n4\t2,877\t6", "pasted:2: the comma in `2,877` may part thousands"},
           {"1,2,3\n4,5,N/A\n7,8,N/A", "pasted:2: `N/A` is not a number"},
           {"100.00200.00300.00\n1 2 3\n4 5 6", "pasted:1: `100.00200.00300.00` is not a number"},
           {"1 2 3\n4 5 6\n7.0.0 8.0.0 9.0.0", "pasted:3: `7.0.0` is not a number"},
           {"5%,20%,30%\n4,5,6", "pasted:1: `5%` is not a number"},
           {"result 1 2 3\n4 5 6\n7 8 9", "pasted:1: this line is mostly numbers"},
           {"out = 1 2 3\n4 5 6 7\n8 9 1 2", "pasted:1: this line is mostly numbers"},
           {"1 2 3 row sum: 6\n4 5 6\n7 8 9", "pasted:1: `row` is not a number"},
           {"1,5 2,5\n3,5 4,5", "pasted:1: `1,5` may be two integers"},
           {"[[1 2]\n [3", "never closed"},
           {"nothing here", "no numbers"}}) {
    EXPECT_THAT([&] { parsed(text); }, testing::ThrowsMessage<InputError>(testing::HasSubstr(reason)));
  }
}

}  // namespace
}  // namespace texscope
