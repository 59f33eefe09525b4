// Scenarios as editors save them, and as people paste them from a page.
#include <gmock/gmock.h>

#include "core/base/error.hpp"
#include "core/scenario/scenario.hpp"

namespace texscope {
namespace {

TEST(SavedScenario, ReadsWithAByteOrderMarkAndCrlf) {
  EXPECT_EQ(parse_scenario({"saved", "\ufeffformat = 1\r\n\r\ntitle = \"Rows\"\r\n"}).title, "Rows");
}

TEST(SavedScenario, WhatIsNoTomlNamesItsCause) {
  for (const auto& [text, reason] :
       {std::pair("format = 1\rtitle = \"Rows\"\r", "LF or CRLF"),
        std::pair("```toml\nformat = 1\n```", "remove the ```"), std::pair("format\u00a0= 1\n", "no-break space"),
        std::pair("format = \"1\"\n", "without quotes"), std::pair("format = 1\ngr\u00f6sse = 3\n", "saw '\u00f6'"),
        std::pair("format = 1\ntitle = \u201cRows\u201d\n", "typographic quote")}) {
    EXPECT_THAT([&] { parse_scenario({"saved", text}); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(reason)));
  }
}

}  // namespace
}  // namespace texscope
