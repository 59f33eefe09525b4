// The manual's links and paths lead somewhere, and every page is linked.
#include <gmock/gmock.h>

#include <set>

#include "tests/docs/page.hpp"

namespace texscope {
namespace {

std::filesystem::path target_of(const test::ManualPage& page, const std::string& link) {
  const std::string file = link.substr(0, link.find('#'));
  return file.empty() ? page.path : (page.path.parent_path() / file).lexically_normal();
}

std::vector<std::string> dead_ends_of(const test::ManualPage& page) {
  std::vector<std::string> dead;
  for (const std::string& link : page.links) {
    if (link.starts_with("https://")) continue;
    const std::filesystem::path target = target_of(page, link);
    const std::size_t hash = link.find('#');
    const auto has_heading = [&](const test::ManualPage& other) {
      return other.path == target && std::ranges::count(other.anchors, link.substr(hash + 1)) > 0;
    };
    if (hash == std::string::npos ? !exists(target) : std::ranges::none_of(test::manual_pages(), has_heading))
      dead.push_back(link);
  }
  for (const std::string& span : page.spans) {
    const std::string top = span.substr(0, span.find('/'));
    const std::set<std::string> folders = {"app", "assets", "core", "docs", "kernels", "packaging", "tests", "tools"};
    const auto is_plain = [](unsigned char letter) {
      return letter != ' ' && letter != '*' && std::isupper(letter) == 0;
    };
    const bool is_path = top != span && folders.contains(top) && std::ranges::all_of(span, is_plain);
    if (is_path && !std::filesystem::exists(span)) dead.push_back(span);
  }
  return dead;
}

TEST(Manual, ItsLinksAndPathsLeadSomewhere) {
  for (const test::ManualPage& page : test::manual_pages())
    EXPECT_THAT(dead_ends_of(page), testing::IsEmpty()) << page.path;
  const std::string wrong = "[a](diff.md#files), [`b`](gone.md), [c](diff.md#gone), `core/io` and `core/gone`";
  EXPECT_THAT(dead_ends_of(test::read_manual_page("docs/page.md", wrong)),
              testing::ElementsAre("gone.md", "diff.md#gone", "core/gone"));
}

TEST(Manual, EveryPageAndPictureIsLinked) {
  std::set<std::filesystem::path> linked;
  for (const test::ManualPage& page : test::manual_pages()) {
    for (const std::string& link : page.links) {
      if (target_of(page, link) != page.path) linked.insert(target_of(page, link));
    }
  }
  for (const auto& file : std::filesystem::recursive_directory_iterator("docs"))
    EXPECT_TRUE(file.is_directory() || linked.contains(file.path())) << file.path();
}

}  // namespace
}  // namespace texscope
