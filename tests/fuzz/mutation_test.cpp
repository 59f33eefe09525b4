// Every fuzz target on seeded mutations of its seeds. TEXSCOPE_MUTATIONS sets how many each gets.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/fuzz/targets.hpp"

namespace texscope::test {
namespace {

void mutate(std::string& text, const std::string& other, std::mt19937& random) {
  constexpr std::array extremes = {"0",    "-1", "2147483647", "-2147483648", "4294967296", "9223372036854775807",
                                   "1e308"};
  const std::size_t at = random() % (text.size() + 1);
  const std::size_t length = 1 + random() % 12;
  const std::size_t digit = text.find_first_of("0123456789", at);
  switch (random() % 5) {
    case 0: text.erase(at, length); break;
    case 1: text.insert(at, other.substr(random() % (other.size() + 1), length)); break;
    case 2: text.replace(at, 1, 1, static_cast<char>(random())); break;
    case 3: text.replace(std::min(digit, text.size()), 1, 1, static_cast<char>('0' + random() % 10)); break;
    default: text.replace(std::min(digit, text.size()), 1, extremes.at(random() % extremes.size()));
  }
}

class Mutations : public testing::TestWithParam<FuzzTarget> {};

TEST_P(Mutations, AreReadOrRefused) {
  const char* asked = std::getenv("TEXSCOPE_MUTATIONS");
  const int count = asked != nullptr ? std::stoi(asked) : 100;
  const std::vector<std::string> seeds = GetParam().seeds();
  std::mt19937 random(1);
  int accepted = 0;
  for (int i = 0; i < count; ++i) {
    std::string input = seeds[random() % seeds.size()];
    for (int change = 0; change <= i % 3; ++change) mutate(input, seeds[random() % seeds.size()], random);
    ASSERT_NO_THROW(accepted += GetParam().accepts(input) ? 1 : 0) << fmt::format("{:?}", input);
  }
  EXPECT_GT(accepted, count / 50) << "the seeds no longer get past the parser";
}

INSTANTIATE_TEST_SUITE_P(Parsers, Mutations, testing::ValuesIn(fuzz_targets().begin(), fuzz_targets().end()),
                         [](const auto& each) { return std::string(each.param.name); });

}  // namespace
}  // namespace texscope::test
